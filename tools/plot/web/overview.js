// The parts of the overview that follow the filters.

const REASON_MARKS = {failed: "✕", biased: "B", inconclusive: "?", oracle: "O"};

function heatCell(column, row) {
  const value = column.cells[row];
  if (value === undefined) return element("td");
  const place = `${setup.integrands[row]}\n${column.label}\n`;
  if (typeof value === "string") {
    const mark = REASON_MARKS[value.split(",")[0]] ?? "∞";
    return element("td", {title: place + value, className: ["failed", "biased"].includes(value) ? "bad" : "doubtful"}, mark);
  }
  // One hue, over four decades, so that it reads in grey and without colour vision.
  const lightness = 28 + 68 * Math.min(Math.log10(value) / 4, 1) ** 0.7;
  const text = value < 995 ? numberText(value, 2) : value < 995e3 ? `${numberText(value / 1e3, 2)}k`
                                                                  : numberText(value, 1);
  return element("td", {
    title: `${place}${numberText(value)} times the best`,
    style: `background: hsl(207 65% ${lightness}%); color: ${lightness < 55 ? "white" : "inherit"}`,
  }, column.wins.includes(row) ? "★" : text);
}

function showHeatMap(node, columns) {
  const headings = columns.map(({label}) => element("th", {title: label},
    element("div", {}, ...label.split(/(?=[/(])/).flatMap((part) => [element("wbr"), part]))));
  const rows = setup.integrands.map((label, row) => element("tr", {},
    element("th", {title: label}, element("a", {href: `#integrand-${row + 1}`}, label)),
    ...columns.map((column) => heatCell(column, row))));
  node.replaceChildren(element("table", {},
    element("thead", {}, element("tr", {}, element("th"), ...headings)), element("tbody", {}, ...rows)));
}

function showOverview() {
  for (const answers of document.querySelectorAll(".answers")) {
    answers.hidden = Number(answers.dataset.target) !== targetIndex();
  }
  const part = (selector) => document.querySelector(`#comparison ${selector}`);
  const data = readData(`comparison-${targetIndex()}`);
  showFilters(part(".filters"), data.heat_map, showOverview);
  // Its room is kept from the start, so that links to what lies below it arrive in the right place.
  part(".heat-map").style.minHeight = `min(82vh, ${24 * setup.integrands.length}px)`;
  whenVisible(part(".heat-map"), () => showHeatMap(part(".heat-map"), data.heat_map.filter(passesFilters)));
  new PlotView(part(".profile"), data.profile);
}
