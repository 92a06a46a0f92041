// A function's C beside its instructions.

const KEYWORDS = new Set(("break case const continue default do else enum extern for goto if inline " +
  "return sizeof static struct switch typedef union volatile while").split(" "));
const TYPE = /^(void|char|short|int|long|float|double|signed|unsigned|bool8?|__int128|\w+_t)$/;
// Comments, literals, numbers and words. What lies between them is punctuation.
const TOKEN = /(\/\/.*|\/\*.*?\*\/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\d[\w.]*|[A-Za-z_]\w*)/;

function wordNode(word, before) {
  if (KEYWORDS.has(word)) return span("keyword", word);
  if (TYPE.test(word)) return span("type", word);
  if (/(\.|->)$/.test(before)) return word;
  if (file.functionNamed.has(word)) return link({ f: file.functionNamed.get(word).address }, word);
  if (file.globalNamed.has(word))
    return link({ view: "data", at: file.globalNamed.get(word).address }, word);
  if (file.structLine.has(word)) return link({ view: "types", line: file.structLine.get(word) }, word);
  return span("word", word);
}

function highlight(line) {
  return line.split(TOKEN).map((token, i, tokens) => {
    if (i % 2 === 0) return token;
    if (token[0] === "/") return span("comment", token);
    if (/^["']/.test(token)) return span("string", token);
    return /^\d/.test(token) ? span("number", token) : wordNode(token, tokens[i - 1]);
  });
}

function linesOfC(text) {
  return text.trimEnd().split("\n").map((line, i) =>
    html("div", { class: "line", "data-line": i + 1 }, span("gutter", i + 1), highlight(line)));
}

const findingText = (finding) => `${finding.rule} (CWE-${finding.cwe}): ${finding.message}`;

function placeOfTarget(fn, target) {
  if (file.functionAt.has(target)) return { f: target };
  if (bodyOf(fn).placeOf.has(target)) return { f: fn.address, at: target };
  if (file.stringAt.has(target)) return { view: "strings", at: target };
  return file.globalAt.has(target) ? { view: "data", at: target } : null;
}

function instructionRow(fn, { address, text, target, name, line, starts }) {
  const place = target && placeOfTarget(fn, target);
  const [, mnemonic, operands] = /^(\S*)(.*)/.exec(text);
  return html("div", { class: starts ? "line starts" : "line", "data-at": address, "data-line": line },
    span("gutter", address.slice(2)), span("keyword", mnemonic), operands,
    name && span("comment", "  ; ", place ? link(place, name) : name));
}

function functionHeading(fn) {
  return html("h2", {}, fn.name, span("faint", ` at ${fn.address}, ${plural(fn.size, "byte")}`));
}

function codeView(fn) {
  const body = bodyOf(fn), lines = body.c ? linesOfC(body.c) : [];
  const rows = lines.map((line) => [line]);
  const above = [];
  for (const finding of fn.findings) {
    const line = body.instructions[body.placeOf.get(finding.address)]?.line;
    (rows[line - 1] ?? above).push(html("div", { class: "finding" }, findingText(finding)));
  }
  return [
    functionHeading(fn),
    body.remark && html("pre", { class: "remark " + fn.verdict }, body.remark.trimEnd()),
    html("div", { class: "panes" },
      html("div", { class: "code scroll", id: "c" }, above, rows),
      html("div", { class: "code scroll" }, body.instructions.map((each) => instructionRow(fn, each)))),
    referencesBar(body.references),
  ];
}
