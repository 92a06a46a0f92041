// The page's script is these files, joined in order of name. This one has the data and the only way
// in which text enters the page. src/api/page_data.c writes the data.
"use strict";

// The index of the file, with its entries by name and address, and each function's line of JSON.
const file = {};

function loadFile() {
  const [index, ...bodies] = document.getElementById("data").textContent.split("\n");
  Object.assign(file, JSON.parse(index));
  const keyed = (list, key) => new Map(list.map((each) => [each[key], each]));
  file.functions.forEach((each, i) => Object.assign(each, { json: bodies[i], findings: [] }));
  file.functionAt = keyed(file.functions, "address");
  file.functionNamed = keyed(file.functions, "name");
  file.globalAt = keyed(file.globals, "address");
  file.globalNamed = keyed(file.globals, "name");
  file.stringAt = keyed(file.strings, "address");
  file.declarations = file.declarations.trim();
  file.structLine = new Map();
  file.declarations.split("\n").forEach((line, i) => {
    const match = /^(?:typedef )?(?:struct|union) (\w+) \{/.exec(line);
    if (match) file.structLine.set(match[1], i + 1);
  });
  for (const finding of file.scan?.findings ?? [])
    file.functionAt.get(finding.function)?.findings.push(finding);
}

// A function's C, instructions and blocks.
function bodyOf(fn) {
  if (fn.body) return fn.body;
  const body = (fn.body = JSON.parse(fn.json));
  const lineAt = new Map(body.lines.map(([line, address]) => [address, line]));
  body.instructions = body.instructions.split("\n").filter(Boolean).map((row) => {
    const [address, text, target, name] = row.split("\t");
    return { address: "0x" + address, text, target: target && "0x" + target, name };
  });
  body.placeOf = new Map(body.instructions.map((each, i) => [each.address, i]));
  body.blocks = body.blocks.map(([address, size, successors, branches]) => {
    const end = BigInt(address) + BigInt(size), instructions = [];
    for (let i = body.placeOf.get(address); body.instructions[i]; i++) {
      if (BigInt(body.instructions[i].address) >= end) break;
      instructions.push(body.instructions[i]);
    }
    // An instruction with no line of its own most likely works for the next one that has.
    let line = instructions.map((each) => lineAt.get(each.address)).findLast(Boolean);
    for (const each of [...instructions].reverse()) each.line = line = lineAt.get(each.address) ?? line;
    if (instructions.length) instructions[0].starts = true;
    return { address, successors, branches, instructions };
  });
  return body;
}

// Control characters and changes of writing direction are spelled out.
function visible(text) {
  return text.replace(/(?!\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
    (c) => `\\u{${c.codePointAt(0).toString(16)}}`);
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes))
    if (value !== undefined) node.setAttribute(name, value);
  for (const child of children.flat(Infinity))
    if (child) node.append(child instanceof Node ? child : visible(String(child)));
  return node;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const span = (style, ...children) => html("span", { class: style }, children);
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// A place is a view, a function `f`, and a `line` or an address `at` in it.
const linkTo = (place) => "#" + new URLSearchParams(Object.entries(place).filter(([, value]) => value));
const link = (place, ...children) => html("a", { href: linkTo(place) }, children);

function referenceLink([from, kind, holder, name]) {
  const text = name ?? from;
  return span("place", file.functionAt.has(holder) ? link({ f: holder, at: from }, text) : text,
    span("faint", " " + kind));
}

function referencesBar(references) {
  return html("div", { class: "references" },
    span("place faint", plural(references.length, "reference")), references.map(referenceLink));
}
