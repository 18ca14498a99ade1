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
