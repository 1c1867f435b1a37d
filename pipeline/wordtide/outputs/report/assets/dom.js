// Making elements and writing numbers. Strings only ever become text nodes, never markup.

const byId = (id) => document.getElementById(id);
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style")
      node.style.cssText = value; // the page's policy bars the attribute
    else node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const show = (node, ...children) => node.replaceChildren(...present(children));
const quiet = (...children) => html("p", { class: "quiet" }, children);
const panel = (title, ...children) =>
  html("div", { class: "panel" }, html("h3", {}, title), children);
// A right-to-left word must not reorder its neighbours on the line.
const isolated = (text) => html("bdi", {}, text);

function table(label, headings, rows) {
  const head = html(
    "tr",
    {},
    headings.map((text) => html("th", { scope: "col" }, text)),
  );
  // A phone stacks a row's cells, each under its own heading.
  const cell = (content, at) => html("td", { "data-heading": headings[at + 1] }, content);
  const body = rows.map(([name, ...rest]) =>
    html("tr", {}, html("th", { scope: "row" }, name), rest.map(cell)),
  );
  const grid = html("table", {}, html("thead", {}, head), html("tbody", {}, body));
  return html("div", { class: "rows", tabindex: 0, role: "region", "aria-label": label }, grid);
}

const whole = (number) => Math.round(number).toLocaleString("en");
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const signed = (text) => text.replace(/^-/, "−");
const decimals = (number) => (number === null ? "–" : signed(number.toFixed(2)));

function scoreText(score) {
  if (Number.isNaN(score)) return "no score";
  if (score === 0) return "0";
  return signed(Math.abs(score) < 0.001 ? score.toExponential(2) : score.toPrecision(3));
}

const DAY = 86_400_000;
const dayNumber = (text) => Date.parse(text) / DAY;
const dayText = (number) => new Date(number * DAY).toISOString().slice(0, 10);

// Stretches of consecutive numbers with the same kind, as {first, last, kind}.
function runs(first, last, kindOf) {
  const found = [];
  for (let number = first; number <= last; number++) {
    const kind = kindOf(number);
    if (found.at(-1)?.kind === kind) found.at(-1).last = number;
    else found.push({ first: number, last: number, kind });
  }
  return found;
}

const runText = (run, text = String) =>
  run.first === run.last ? text(run.first) : `${text(run.first)} to ${text(run.last)}`;
