// The list of functions, the tabs and the keys. All that is shown follows from the part of the
// page's address after #, so links can be shared and the browser's history works.

const ROW_HEIGHT = 22;
const VIEWS = new Map([
  ["code", { title: "Code", ofFunction: codeView }],
  ["graph", { title: "Graph", ofFunction: graphView }],
  ["strings", { title: "Strings", ofFile: stringsView }],
  ["data", { title: "Data", ofFile: dataView }],
  ["types", { title: "Types", ofFile: typesView }],
  ["findings", { title: "Findings", ofFile: findingsView }],
  ["triage", { title: "Triage", ofFile: triageView }],
]);

// `drawn` names what the main part holds, so that moving within it draws nothing.
const now = { view: "code", fn: null, line: 0, at: null, drawn: null, listed: [], cursor: -1 };
const byId = (id) => document.getElementById(id);
const all = (selector) => [...byId("main").querySelectorAll(selector)];
const placeOfFunction = (fn) => ({ view: now.view === "graph" && "graph", f: fn.address });

// Only the rows in sight exist.
function drawList() {
  const first = Math.floor(byId("list").scrollTop / ROW_HEIGHT), rows = byId("rows");
  const shown = now.listed.slice(first, first + Math.ceil(innerHeight / ROW_HEIGHT));
  rows.style.height = now.listed.length * ROW_HEIGHT + "px";
  rows.style.paddingTop = first * ROW_HEIGHT + "px";
  rows.replaceChildren(...shown.map((fn, i) => html("a",
    { href: linkTo(placeOfFunction(fn)), title: fn.name, class: first + i === now.cursor ? "chosen" : undefined },
    html("span", {}, fn.name), fn.findings.length && span("differs", plural(fn.findings.length, "finding")),
    fn.verdict ? span(fn.verdict, fn.verdict) : span("faint", fn.size))));
}

function moveCursor(index) {
  const list = byId("list"), top = index * ROW_HEIGHT;
  now.cursor = index;
  drawList();
  if (index >= 0 && (top < list.scrollTop || top + ROW_HEIGHT > list.scrollTop + list.clientHeight))
    list.scrollTop = top - list.clientHeight / 2;
  drawList();
}

function search() {
  const words = byId("search").value.toLowerCase().split(" ").filter(Boolean);
  now.listed = file.functions.filter((fn) => {
    const text = `${fn.name} ${fn.address} ${fn.verdict ?? ""} ${fn.findings.length ? "findings" : ""}`;
    return words.every((word) => text.toLowerCase().includes(word));
  });
  byId("count").textContent = (words.length ? `${now.listed.length} of ` : "") + plural(file.functions.length, "function");
  moveCursor(words.length ? 0 : now.listed.indexOf(now.fn));
}

function drawTabs() {
  byId("tabs").replaceChildren(...[...VIEWS].map(([name, view]) => {
    const count = name === "findings" && file.scan?.findings.length;
    const place = view.ofFunction ? { f: now.fn?.address, at: now.at } : {};
    return html("a", { href: linkTo({ view: name, ...place }), "aria-current": name === now.view ? "page" : undefined },
      view.title, count && span("differs", ` ${count}`));
  }));
}

function markPlace(isNew) {
  const body = now.fn && VIEWS.get(now.view).ofFunction && bodyOf(now.fn);
  let isChosen = ({ line, at }) => Number(line) === now.line || at === now.at;
  if (body) {
    now.line ||= body.instructions[body.placeOf.get(now.at)]?.line ?? 0;
    now.at ??= body.instructions.find((each) => each.line === now.line)?.address;
    const block = body.blocks.find((each) => each.instructions.some(({ address }) => address === now.at));
    if (now.view === "graph") isChosen = ({ at }) => at === (block?.address ?? now.fn.address);
  }
  for (const pane of all(".scroll")) {
    const rows = [...pane.querySelectorAll("[data-line], [data-at]")];
    const chosen = rows.filter((row) => row.classList.toggle("chosen", Boolean(
      isChosen({ line: row.dataset.line, at: row.dataset.at ?? "" }))));
    const first = chosen.find((row) => row.dataset.at === now.at) ?? chosen[0], left = pane.scrollLeft;
    first?.scrollIntoView({ block: isNew ? "center" : "nearest", inline: "center" });
    if (now.view !== "graph") pane.scrollLeft = left;
  }
}

function show() {
  const place = new URLSearchParams(location.hash.slice(1)), name = place.get("f");
  const named = file.functionAt.get(name) ?? file.functionNamed.get(name);
  now.view = VIEWS.has(place.get("view")) ? place.get("view") : "code";
  const view = VIEWS.get(now.view), at = place.get("at") ?? undefined;
  const usual = file.functionNamed.get("main") ?? file.functions[0];
  now.fn = name ? named : view.ofFile ? now.fn ?? usual : usual;
  now.line = Number(place.get("line")) || 0;
  now.at = view.ofFunction && at;
  const drawn = [now.view, view.ofFile ? at : now.fn?.address, zoom].join(), isNew = drawn !== now.drawn;
  if (isNew) {
    byId("main").replaceChildren();
    fill(byId("main"), {}, [view.ofFile ? view.ofFile(at)
      : now.fn ? view.ofFunction(now.fn) : html("p", {}, "This page has no such function.")]);
  }
  now.drawn = drawn;
  document.title = visible(`${view.ofFunction && now.fn ? now.fn.name : view.title} - ${file.file}`);
  markPlace(isNew);
  drawTabs();
  moveCursor(now.listed.indexOf(now.fn));
}

// Moving within a view leaves no step in the history.
function choose(place) {
  history.replaceState(null, "", linkTo(now.view === "code" ? { f: now.fn.address, ...place } : { view: now.view, ...place }));
  show();
}

function click({ target }) {
  const row = target.closest(".line");
  if (!row || !["code", "types"].includes(now.view)) return;
  const word = target.matches(".word") && target.textContent;
  for (const each of all(".word")) each.classList.toggle("same", each.textContent === word);
  // Before a link is followed too, so that going back returns to its line.
  choose(row.dataset.at ? { at: row.dataset.at } : { line: row.dataset.line });
}

function stepLine(step) {
  const line = now.line + step;
  if (line >= 1 && line <= all("#c .line").length) choose({ line });
}

function openListed(index) {
  if (now.listed[index]) location.hash = linkTo(placeOfFunction(now.listed[index]));
}

function zoomBy(factor) {
  if (now.view !== "graph") return;
  zoom = Math.min(2, Math.max(0.05, zoom * factor));
  show();
}

const toggleTheme = () => document.documentElement.classList.toggle("dark");

const KEYS = new Map(Object.entries({
  "/": () => (byId("search").focus(), byId("search").select()),
  "?": () => byId("help").showModal(),
  j: () => stepLine(1),
  k: () => stepLine(-1),
  n: () => openListed(now.cursor + 1),
  p: () => openListed(now.cursor - 1),
  b: () => history.back(),
  t: toggleTheme,
  "+": () => zoomBy(1.25),
  "-": () => zoomBy(0.8),
  Enter: () => all("#c .chosen a")[0]?.click(),
  ...Object.fromEntries([...VIEWS].map((_, i) => [i + 1, () => byId("tabs").children[i].click()])),
}));

const SEARCH_KEYS = new Map(Object.entries({
  ArrowDown: () => moveCursor(Math.min(now.cursor + 1, now.listed.length - 1)),
  ArrowUp: () => moveCursor(Math.max(now.cursor - 1, 0)),
  Enter: () => (openListed(now.cursor), byId("search").blur()),
  Escape: () => byId("search").blur(),
}));

function press(event) {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || byId("help").open) return;
  if (key === "Enter" && target.matches("a:focus-visible, button")) return;
  const action = target.id === "search" ? SEARCH_KEYS.get(key) : !target.matches("input") && KEYS.get(key);
  if (!action) return;
  event.preventDefault();
  action();
}

if (matchMedia("(prefers-color-scheme: dark)").matches) toggleTheme();

addEventListener("DOMContentLoaded", () => {
  loadFile();
  fill(byId("file"), { title: visible(file.file) }, [file.file]);
  byId("search").oninput = search;
  byId("list").onscroll = drawList;
  byId("main").onclick = click;
  byId("theme").onclick = toggleTheme;
  byId("keys").onclick = KEYS.get("?");
  addEventListener("keydown", press);
  addEventListener("hashchange", show);
  addEventListener("resize", drawList);
  search();
  show();
});
