// The views of the whole file.

const ROWS_AT_ONCE = 300, PLACES_IN_ROW = 4;

// A table with a search box, which grows as it is scrolled. It starts with the row at `at`, if any.
function searchable(label, items, textOf, cellsOf, at) {
  const box = html("input", { type: "search", placeholder: label, "aria-label": label, value: at });
  const rows = html("div", { class: "rows scroll" });
  let found;
  const grow = () => rows.append(...found.splice(0, ROWS_AT_ONCE).map((item) => html("div", {}, cellsOf(item))));
  box.oninput = () => {
    const wanted = box.value.toLowerCase();
    found = items.filter((item) => item.address === wanted || textOf(item).toLowerCase().includes(wanted));
    rows.replaceChildren();
    grow();
  };
  rows.onscroll = () => rows.scrollTop + 2 * rows.clientHeight > rows.scrollHeight && grow();
  box.oninput();
  return [box, rows];
}

function users(references, most, place) {
  const more = references.length - most;
  return html("span", {}, references.slice(0, most).map(referenceLink), more > 0 && link(place, `${more} more`));
}

function stringsView(at) {
  return searchable("Search strings", file.strings, (each) => each.text, ({ address, text, references }) => {
    const place = { view: "strings", at: address };
    return [link(place, address), span("string", text.replaceAll("\n", "\\n").replaceAll("\t", "\\t")),
      users(references, address === at ? Infinity : PLACES_IN_ROW, place)];
  }, at);
}

function dataView(at) {
  const global = file.globalAt.get(at);
  if (global)
    return [html("h2", {}, global.name, span("faint", global.kind === "import" ? " is imported" : ` at ${at}`)),
      html("div", { class: "code scroll" }, linesOfC(global.c)), referencesBar(global.references)];
  return searchable("Search data and imports", file.globals, (each) => each.name, (each) => {
    const place = { view: "data", at: each.address };
    const declaration = each.c.split("\n").find((line) => !line.startsWith("//")) ?? "";
    return [link(place, each.kind === "import" ? "import" : each.address),
      html("span", {}, highlight(declaration.slice(0, 200))), users(each.references, PLACES_IN_ROW, place)];
  });
}

function typesView() {
  return html("div", { class: "code scroll" }, linesOfC(file.declarations));
}

function findingsView() {
  if (!file.scan) return html("p", {}, "This file was not scanned.");
  const rows = file.scan.findings.map((finding) => {
    const fn = file.functionAt.get(finding.function);
    return html("div", {}, span("faint", finding.address), html("span", {}, findingText(finding)),
      fn ? link({ f: fn.address, at: finding.address }, fn.name) : span("faint", "not on this page"));
  });
  return html("div", { class: "scroll" }, html("div", { class: "rows" }, rows), html("pre", {}, file.scan.report));
}

function triageView() {
  return file.triage ? html("pre", { class: "scroll" }, file.triage) : html("p", {}, "This file has no triage.");
}
