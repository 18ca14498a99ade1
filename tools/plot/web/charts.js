// From the charts and curves of model.py to Plotly's traces.

const GREY = "#6f7885";
// Where exact points go, as a share of the chart's height.
const FOOT = 0.04;
// The factor over which the error bars of one N are spread.
const SPREAD = 1.8;

function drawTraces(node, traces, layout, config = {}) {
  if (!window.Plotly) document.head.append(element("script", {text: document.getElementById("plotly").text}));
  const axis = {gridcolor: "#edf0f3", linecolor: "#aab2bd", showline: true, zeroline: false, automargin: true,
                exponentformat: "power"};
  Plotly.react(node, traces, {
    font: {family: "system-ui, sans-serif", size: 12}, margin: {l: 64, r: 20, t: 24, b: 44}, showlegend: false,
    hovermode: "closest", hoverlabel: {align: "left"}, ...layout,
    xaxis: {...axis, ...layout.xaxis}, yaxis: {...axis, ...layout.yaxis},
  }, {responsive: true, displaylogo: false, modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]],
      doubleClick: "reset", toImageButtonOptions: {format: "svg"}, ...config});
}

const extent = (values) => values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)],
                                         [Infinity, -Infinity]);

/** Its margins are shares of the span, which is at least a factor of two. */
function logAxis(values, below = 0.05) {
  const [low, high] = extent(values).map(Math.log10);
  const span = Math.max(high - low, 0.3);
  const spare = (span - (high - low)) / 2;
  const digits = span > 2 ? [1] : span > 0.8 ? [1, 2, 5] : [1, 1.5, 2, 3, 4, 5, 7];
  const decades = Array.from({length: 12}, (_, i) => 10 ** (Math.floor(low) + (i - 1) * Math.ceil(span / 8)));
  const tickvals = decades.flatMap((decade) => digits.map((digit) => digit * decade));
  return {type: "log", range: [low - spare - below * span, high + spare + 0.05 * span], tickvals};
}

function powerText(value) {
  const [digits, power] = value.toExponential(1).split("e").map(Number);
  return power === 0 ? String(digits) : `${digits === 1 ? "" : `${digits}×`}10<sup>${numberText(power)}</sup>`;
}

function xAxis(chart, places) {
  const axis = {title: {text: plotlyText(chart.x_title)}};
  const reach = chart.y_scale === "linear" ? places.flatMap((x) => [x / SPREAD ** 0.5, x * SPREAD ** 0.5]) : places;
  if (chart.x_scale !== "linear") Object.assign(axis, logAxis(reach));
  if (chart.x_scale === "seconds") return {...axis, tickformat: "~s", ticksuffix: "s"};
  if (chart.y_scale === "share") return axis;
  const sizes = [...new Set(places)].sort((a, b) => a - b);
  const tickvals = sizes.filter((_, index) => index % Math.ceil(sizes.length / 8) === 0);
  return {...axis, tickvals, ticktext: tickvals.map(String)};
}

function yAxis(chart, heights, hasFoot) {
  const axis = {title: {text: chart.y_title}};
  if (chart.y_scale === "share") return {...axis, range: [0, 1.03], tickformat: ".0%"};
  if (chart.y_scale === "linear") return {...axis, zeroline: true, zerolinecolor: GREY};
  if (heights.length === 0) return {...axis, showticklabels: false, showgrid: false};
  const scale = logAxis(heights, hasFoot ? 0.2 : 0.05);
  // A number beside the exact points would seem to be their error.
  const [bottom, top] = scale.range;
  const tickvals = scale.tickvals.filter((tick) => !hasFoot || Math.log10(tick) > bottom + 3 * FOOT * (top - bottom));
  // Plotly would round these to one digit, and mix decimals with powers.
  return {...axis, ...scale, tickvals, ticktext: tickvals.map(powerText)};
}

function hoverTexts(chart, series, curve) {
  const remark = curve.kind === "measured" ? "" : ` (${curve.kind})`;
  return curve.x.map((x, i) => {
    const place = chart.x_scale === "seconds" ? secondsText(x) : x;
    const value = chart.y_scale === "share" ? `${Math.round(100 * curve.y[i])}%` : numberText(curve.y[i] ?? 0);
    const interval = curve.low.length ? ` (${numberText(curve.low[i])} to ${numberText(curve.high[i])})` : "";
    return `<b>${plotlyText(series.label)}</b>${remark}<br>${plotlyText(chart.x_title)}: ${place}<br>` +
           `${chart.y_title}: ${value}${interval}`;
  });
}

/** `offset`, from -1/2 to 1/2, sets error bars apart that would stand on one another. */
function curveTraces(chart, series, curve, offset, rightEdge) {
  const {colour, dash, marker} = series.style;
  const trace = {
    x: curve.x.map((x) => x * SPREAD ** offset), y: curve.y, mode: "lines+markers", hoverinfo: "text",
    text: hoverTexts(chart, series, curve),
    line: {color: colour, width: 2, dash: dash.map((length) => `${2 * length}px`).join() || "solid"},
    marker: {symbol: marker, size: 9, color: colour},
  };
  if (chart.y_scale === "share") {
    return [{...trace, x: [curve.x[0], ...curve.x, rightEdge], y: [0, ...curve.y, curve.y.at(-1)], mode: "lines",
             line: {...trace.line, shape: "hv"}, hoverinfo: "skip"},
            {...trace, mode: "markers", marker: {...trace.marker, size: curve.x.length > 20 ? 5 : 8}}];
  }
  if (curve.kind === "exact") return [{...trace, y: curve.x.map(() => FOOT), yaxis: "y2"}];
  if (curve.kind === "baseline") return [{...trace, opacity: 0.5, marker: {...trace.marker, symbol: `${marker}-open`}}];
  if (curve.kind === "theory") {
    const line = {color: "black", width: 0.7};
    return [{...trace, line, marker: {symbol: "line-ew", size: 10, line}}];
  }
  const bars = {array: curve.high.map((high, i) => high - curve.y[i]), color: colour, width: 0, thickness: 1.5,
                arrayminus: curve.low.map((low, i) => curve.y[i] - low)};
  if (chart.y_scale === "linear") {
    return [{...trace, mode: "markers", error_y: bars}];
  }
  if (curve.x.length === 1) return [{...trace, error_y: bars}];
  const floors = curve.low.map((low, i) => Math.max(low, curve.y[i] / 1000));
  return [{x: [...curve.x, ...[...curve.x].reverse()], y: [...curve.high, ...floors.reverse()], mode: "none",
           fill: "toself", fillcolor: `${colour}26`, hoverinfo: "skip"}, trace];
}

/** As far as they deserve room on a log axis. */
const bandEdges = ({y, low, high}) => low.flatMap((edge, i) => [Math.max(edge, y[i] / 2), Math.min(high[i], 2 * y[i])]);

/** A fan in the lower left corner, which falling curves leave free. */
function slopeTraces(chart, [left, right], [bottom, top]) {
  if (!(left < right && bottom < top)) return [];
  const run = Math.min((right / left) ** 0.5, (top / bottom) ** 0.17);
  const start = bottom / run ** Math.min(...Object.values(chart.slopes));
  return Object.entries(chart.slopes).map(([label, slope]) => ({
    x: [left, left * run], y: [start, start * run ** slope], mode: "lines+text", text: ["", ` N<sup>${label}</sup>`],
    textposition: "middle right", textfont: {color: GREY, size: 12}, hoverinfo: "skip",
    line: {color: "#aab2bd", width: 1},
  }));
}

function drawChart(node, chart, drawn) {
  const curves = drawn.flatMap((series, index) => series.curves.filter((curve) => curve.chart === chart.key)
    .map((curve) => ({series, curve, index}))).reverse();
  const places = curves.flatMap(({curve}) => curve.x);
  const sideBySide = chart.x_scale === "counts" && (chart.y_scale === "linear" || new Set(places).size === 1);
  const offset = (index) => sideBySide ? (index + 0.5) / drawn.length - 0.5 : 0;
  const heights = curves.flatMap(({curve}) => [...curve.y, ...bandEdges(curve)]);
  if (node.data && places.length === 0) Plotly.purge(node);
  if (!node.data) node.textContent = places.length ? "" : "Nothing to draw for this choice of lines.";
  node.classList.toggle("empty", places.length === 0);
  if (places.length === 0) return;

  const hasFoot = curves.some(({curve}) => curve.kind === "exact");
  const layout = {xaxis: xAxis(chart, places), yaxis: yAxis(chart, heights, hasFoot)};
  if (hasFoot) {
    layout.yaxis2 = {overlaying: "y", range: [0, 1], fixedrange: true, visible: false};
    layout.annotations = [{text: "exact, up to rounding", xref: "paper", yref: "paper", x: 0.01, y: 1.5 * FOOT,
                           yanchor: "bottom", showarrow: false, font: {color: GREY, size: 11}}];
  }
  const target = setup.targets[targetIndex()];
  const [bottom, top] = extent(heights);
  if (["samples", "seconds"].includes(chart.key) && bottom <= target && target <= top) {
    layout.shapes = [{type: "line", xref: "paper", x0: 0, x1: 1, y0: target, y1: target, opacity: 0.3,
                      line: {color: "#0b62a4", width: 1.5}}];
    (layout.annotations ??= []).push({text: "target", xref: "paper", x: 1, y: Math.log10(target), textangle: 90,
                                      xanchor: "left", showarrow: false, font: {color: "#0b62a4", size: 11}});
  }
  const rightEdge = 10 ** layout.xaxis.range?.[1];
  const lines = curves.flatMap(({series, curve, index}) => curveTraces(chart, series, curve, offset(index), rightEdge));
  drawTraces(node, [...slopeTraces(chart, extent(places), [bottom, top]), ...lines], layout);
}
