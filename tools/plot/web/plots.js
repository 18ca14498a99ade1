/** A plot of model.py: its legend and charts, and the choice of the lines that are drawn. */
class PlotView {
  constructor(node, plot, onChange = () => {}) {
    this.onChange = onChange;
    this.candidates = plot.series.filter(passesFilters);
    const first = [...this.candidates].sort((a, b) => a.priority - b.priority);
    this.defaults = first.length <= setup.all_lines ? first : first.slice(0, setup.chosen_lines);
    this.drawn = new Set(this.defaults);
    this.legend = element("div", {className: "legend"});
    this.charts = plot.charts.map((chart) => ({chart, node: element("div", {className: "chart"})}));
    const figures = this.charts.map(({chart, node}) => element("figure", {className: chart.key},
      ...(plot.charts.length > 1 ? [element("h3", {}, chart.title)] : []), node,
      element("figcaption", {className: "caption"}, chart.caption)));
    refill(node, this.legend, element("div", {className: "charts"}, ...figures));
    this.redraw();
  }

  choose(series) {
    this.drawn = new Set(series);
    this.redraw();
    this.onChange();
  }

  toggle(series) {
    this.drawn.delete(series) || this.drawn.add(series);
    this.choose(this.drawn);
  }

  redraw() {
    const drawn = this.candidates.filter((series) => this.drawn.has(series));
    const keys = drawn.map((series) => element("button", {
      className: "key", title: "Hide this line", onclick: () => this.toggle(series),
    }, swatch(series.style), series.label));
    const offer = (text, series) => element("button", {onclick: () => this.choose(series)}, text);
    if (drawn.length < this.candidates.length) {
      keys.push(offer(`${drawn.length} of ${this.candidates.length} drawn: draw all`, this.candidates));
    }
    if (drawn.length !== this.defaults.length && this.defaults.length < this.candidates.length) {
      keys.push(offer("reset", this.defaults));
    }
    this.legend.replaceChildren(...keys);
    for (const {chart, node} of this.charts) whenVisible(node, () => drawChart(node, chart, drawn));
  }
}

/** In one dimension the pdfs lie over f; in two, each has a map of its own. */
function showPicture(node, {axes, layers}) {
  const middles = ({low, high, points}) =>
    Array.from({length: points}, (_, i) => low + (i + 0.5) * (high - low) / points);
  const title = (text) => ({title: {text: plotlyText(text)}});
  const name = (layer, index) => index === 0 ? layer.name : `pdf of ${layer.name}`;
  const figure = (heading, traces, layout) => {
    const chart = element("div", {className: "chart"});
    whenVisible(chart, () => drawTraces(chart, traces, layout));
    return element("figure", {}, element("h3", {}, heading), chart);
  };
  const [x, y] = axes.map(middles);
  if (!y) {
    const colours = ["#e69f00", "#0072b2", "#009e73", "#cc79a7", "#d55e00"];
    const traces = layers.map((layer, index) => ({
      x, y: layer.values, name: plotlyText(name(layer, index)), mode: "lines",
      ...(index === 0 ? {fill: "tozeroy", fillcolor: "#33333322", line: {color: "#333333"}}
                      : {yaxis: "y2", line: {color: colours[(index - 1) % colours.length], dash: "dash"}}),
    }));
    refill(node, figure("", traces, {
      xaxis: title(axes[0].name), yaxis: {...title("f"), rangemode: "tozero"}, showlegend: layers.length > 1,
      yaxis2: {...title("pdf"), overlaying: "y", side: "right", rangemode: "tozero", showgrid: false,
               zeroline: false, automargin: true},
      legend: {orientation: "h", y: 1.02, yanchor: "bottom"},
    }));
    return;
  }
  refill(node, ...layers.map((layer, index) => figure(name(layer, index), [{
    type: "heatmap", x, y, z: y.map((_, row) => layer.values.slice(row * x.length, (row + 1) * x.length)),
    colorscale: "Viridis", colorbar: {thickness: 10, outlinewidth: 0, exponentformat: "power"}, hoverinfo: "x+y+z",
  }], {xaxis: title(axes[0].name), yaxis: title(axes[1].name), margin: {l: 48, r: 8, t: 8, b: 40}})));
}
