# Runs each line that starts with `assay ` in a block of the README or the docs, or in a command's
# help. The files that they name are small stand-ins, made below; give a new example one there.
# `refine` talks to a scripted model, and of `bench` only the options and the manifests are checked.
set -u
root=$TESTS/..

make_stand_ins() {
    mkdir -p src include build samples parts
    echo 'int parse_header(const char *text);' | tee shop.h >include/parse.h
    echo 'int parse_header(const char *text) { return *text == 7; }' | tee parse.c mine.c >guess.c
    { cat parse.c && echo 'int unlink(const char *); int main(int n, char **a) { return unlink(*a); }'; } >src/main.c
    gcc -O1 src/main.c -o program && gcc -O1 -fPIC -c parse.c && gcc -shared parse.o -o lib.so && ar rc lib.a parse.o || return
    local name
    for name in FILE FILE-OR-SOURCES FILE-OR-FOLDER shop build/server samples/one sample.exe new.exe; do
        cp program "$name"
    done
    for name in libshop.so libparse.so libparse-1.0.so libparse-1.1.so old.dll new.dll samples/two; do
        cp lib.so "$name"
    done
    printf '\0\10\0\40\11\0\0\10\160\107' >flash.bin
    echo '# None yet.' >shop.notes
    echo '[{"directory": "..", "file": "src/main.c", "command": "gcc -c src/main.c"}]' >build/compile_commands.json
    echo '{"schema_version": 1, "inputs": ["src"], "variants": [{"name": "release"}]}' >builds.json
    echo '[{"say": "```c\n{function}\n```"}]' >script.json
    "$ASSAY" inspect samples --shard 1/1 -o parts/1.shard && "$ASSAY" merge parts -o reports.jsonl &&
        "$ASSAY" scan src --baseline assay.baseline --update-baseline >/dev/null 2>&1 &&
        cp assay.baseline quality.baseline
}

assay() {
    local words=() word last= status
    for word; do
        case $last$word in
        --endpoint) last=$word ;;
        --endpoint*) last= ;;
        /usr/*.a) words+=(lib.a) ;;
        /usr/*.so*) words+=(lib.so) ;;
        /usr/*) words+=(program) ;;
        0x1337) words+=(main) ;;
        bench/*.json) [ -f "$root/$word" ] || echo "$word is missing" >>"$failures" ;;
        *) words+=("$word") ;;
        esac
    done
    case $1 in
    bench) "$ASSAY" "${words[@]}" --help ;;
    refine)
        python3 -S "$root/bench/peers/scripted_model.py" script.json "$ASSAY" "${words[@]}" \
            --endpoint '{endpoint}' --rounds 1 --inputs 5
        ;;
    *) "$ASSAY" "${words[@]}" ;;
    esac </dev/null 2>errors
    status=$?
    [[ $status = [013] ]] || echo "status $status: $(cat errors)" >>"$failures"
}

dot() {
    grep -q ^digraph
}

in_page() {
    awk '/^```/ { is_fenced = !is_fenced } is_fenced || /^    / { sub(/^ +/, ""); print }' "$1"
}

in_help() {
    "$ASSAY" help "$@" | sed -n '/^Example:/,/^$/s/^  //p'
}

# A page's examples share a folder, since one may read what another wrote.
run_all() {
    local line
    rm -rf work && cp -a stand-ins work && cd work || exit
    # With no -r, a backslash joins lines.
    while read line; do
        [[ $line = "assay "* ]] || continue
        : >"$failures"
        eval "$line" >/dev/null </dev/null || echo "it failed" >>"$failures"
        [ -s "$failures" ] && echo "FAILED in $1: $line: $(cat "$failures")" || echo "ran $line"
    done
    cd ..
}

failures=$PWD/failures
mkdir stand-ins && (cd stand-ins && make_stand_ins) || exit
for page in "$root/README.md" "$root"/docs/*.md; do
    in_page "$page" | grep -q '^assay ' && run_all "${page##*/}" < <(in_page "$page")
done
for command in $("$ASSAY" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
    run_all "the help of $command" < <(in_help "$command")
done
