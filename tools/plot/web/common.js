// Users' text reaches the page only as text nodes, and Plotly only through `plotlyText`.

const readData = (name) => JSON.parse(document.getElementById(`data-${name}`).textContent);
const setup = readData("setup");
const targetIndex = () => document.getElementById("target").selectedIndex;

/** Properties that start with `aria-` are attributes. */
function element(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("aria-")) node.setAttribute(name, value);
    else node[name] = value;
  }
  node.append(...children);
  return node;
}

function plotlyText(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function exponentText(value, digits = 3) {
  return value === 0 ? "0" : value.toExponential(digits - 1).replace("e+", "e").replaceAll("-", "−");
}

function numberText(value, digits = 3) {
  const plain = Math.abs(value) >= 0.01 && Math.abs(value) < 1e5;
  return plain ? String(Number(value.toPrecision(digits))).replace("-", "−") : exponentText(value, digits);
}

function secondsText(seconds) {
  const [size, unit] = [[1, "s"], [1e-3, "ms"], [1e-6, "µs"]].find(([size]) => seconds >= size) ?? [1e-9, "ns"];
  return `${numberText(seconds / size)} ${unit}`;
}

/** Runs `draw` once the node is near the window. A later call for the same node replaces an earlier one. */
function whenVisible(node, draw) {
  node.watcher?.disconnect();
  node.watcher = new IntersectionObserver((changes) => {
    if (!changes.some((change) => change.isIntersecting)) return;
    node.watcher.disconnect();
    draw();
  }, {rootMargin: "100px"});
  node.watcher.observe(node);
}

/** Replaces a node's children, and frees the charts among the old ones. */
function refill(node, ...children) {
  for (const chart of node.querySelectorAll(".chart")) {
    chart.watcher?.disconnect();
    if (chart.data) Plotly.purge(chart);
  }
  node.replaceChildren(...children);
}

// The chosen estimators and samplers hold for the whole page. An empty set lets all through.
const chosen = {estimator: new Set(), sampler: new Set()};

function passesFilters(item) {
  return Object.entries(chosen).every(([kind, names]) => names.size === 0 || names.has(item[kind]));
}

/** A row of switches for the estimators among `items`, and one for the samplers. */
function showFilters(node, items, onChange) {
  const rows = Object.entries(chosen).map(([kind, names]) => {
    const present = new Set([...items.map((item) => item[kind]), ...names]);
    const button = (text, pressed, change, ...marks) => element("button", {
      "aria-pressed": pressed,
      onclick: (event) => {
        const place = [...node.querySelectorAll("button")].indexOf(event.currentTarget);
        change();
        onChange();
        node.querySelectorAll("button")[place]?.focus({preventScroll: true});
      },
    }, ...marks, text);
    const mark = (name) => kind === "estimator" ? element("i", {style: `background: ${setup.estimators[name]}`})
                                                : swatch({colour: "#333333", dash: setup.samplers[name]});
    return element("div", {className: kind}, element("span", {}, `${kind}s`),
      button("all", names.size === 0, () => names.clear()),
      ...[...present].sort().map((name) =>
        button(name || "none", names.has(name), () => names.delete(name) || names.add(name), mark(name))));
  });
  node.replaceChildren(...rows);
}

const MARKER_OUTLINES = {
  "circle": "M-4,0a4,4 0 1 0 8,0a4,4 0 1 0-8,0", "square": "M-4-4h8v8h-8z", "diamond": "M0-5l5,5l-5,5l-5-5z",
  "triangle-up": "M0-5l5,8h-10z", "triangle-down": "M0,5l5-8h-10z", "triangle-left": "M-5,0l8,5v-10z",
  "triangle-right": "M5,0l-8,5v-10z", "cross": "M-2-5h4v3h3v4h-3v3h-4v-3h-3v-4h3z",
  "x": "M0-2l3-3l2,2l-3,3l3,3l-2,2l-3-3l-3,3l-2-2l3-3l-3-3l2-2z", "diamond-tall": "M0-6l3,6l-3,6l-3-6z",
  "star": "M0-6l1.4,4h4.3l-3.5,2.7l1.3,4.2l-3.5-2.6l-3.5,2.6l1.3-4.2l-3.5-2.7h4.3z",
  "pentagon": "M0-5l4.8,3.5l-1.9,5.5h-5.8l-1.9-5.5z",
};

/** A piece of a line, for legends and tables. */
function swatch({colour, dash, marker}) {
  const holder = element("span");
  holder.innerHTML = `<svg class="swatch" width="36" height="14" viewBox="-18 -7 36 14" aria-hidden="true">
    <path d="M-17,0H17" stroke="${colour}" stroke-width="2" stroke-dasharray="${dash.map((n) => 2 * n)}"/>
    <path d="${MARKER_OUTLINES[marker] ?? ""}" fill="${colour}"/></svg>`;
  return holder.firstChild;
}
