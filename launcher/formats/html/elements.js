// The data of a page, and what pages are built from.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

/** Users' text only ever enters the page as text nodes, through here. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child || child === 0));
  return made;
}

function duration(ms) {
  if (ms === null || ms === undefined) return "unknown";
  if (ms === 0) return "0 ms";
  if (Math.abs(ms) < 0.1) return `${(ms * 1e3).toFixed(2)} µs`;
  return Math.abs(ms) < 1e4 ? `${ms.toFixed(3)} ms` : `${(ms / 1e3).toFixed(3)} s`;
}

const tag = (name, ...children) => element(name, {}, ...children);
const styled = (name, className, ...children) => element(name, { className }, ...children);

function painted(name, style) {
  const made = tag(name);
  Object.assign(made.style, style);
  return made;
}

function facts(pairs) {
  return tag("dl", pairs.filter(([, value]) => value).flatMap(([name, value]) => [tag("dt", name), tag("dd", value)]));
}

function table(headings, rows) {
  const line = (cell, values) => tag("tr", values.map((value) => tag(cell, value)));
  return tag("table", line("th", headings), rows.map((row) => line("td", row)));
}

function section(title, items, content) {
  return items.length ? [tag("h2", title), content()].flat() : [];
}
