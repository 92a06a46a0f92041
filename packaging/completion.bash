# Commands, options and their choices come from the command's own help. Anything else is a file name.
_assay() {
    local word=${COMP_WORDS[COMP_CWORD]} last=${COMP_WORDS[COMP_CWORD - 1]} choices= help
    # Bash splits --format=json at the sign.
    if [ "$word" = = ]; then
        word=
    elif [ "$last" = = ]; then
        last=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    if [ "$COMP_CWORD" = 1 ]; then
        choices=$("$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    elif [ "$COMP_CWORD" = 2 ] && [ "$last" = bench ]; then
        choices=$("$1" help bench | sed -n '/^Usage:/,/^$/s/^  assay bench \([a-z]*\) .*/\1/p')
    elif [[ $word = -* || $last = --* ]]; then
        local names=1
        [ "${COMP_WORDS[1]}" != bench ] || names=2
        help=$("$1" help "${COMP_WORDS[@]:1:names}" 2>/dev/null)
        if [[ $word = -* ]]; then
            choices=$(sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p' <<<"$help")
        elif [[ $help =~ " $last="([a-z0-9|-]+)" " ]]; then
            choices=${BASH_REMATCH[1]//|/ }
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _assay assay
