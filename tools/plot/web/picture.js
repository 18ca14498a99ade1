// The picture of f and of its techniques' pdfs.

const VIRIDIS = ["#440154", "#482878", "#3e4989", "#31688e", "#26828e", "#1f9e89", "#35b779", "#6ece58", "#b5de2b",
                 "#fde725"];
const middles = ({low, high, points}) =>
  Array.from({length: points}, (_, i) => low + (i + 0.5) * (high - low) / points);
const axisTitle = (text) => ({title: {text: plotlyText(text)}});
const layerName = (layer, index) => index === 0 ? layer.name : `pdf of ${layer.name}`;

function pictureFigure(heading, traces, layout) {
  const chart = element("div", {className: "chart"});
  whenVisible(chart, () => drawTraces(chart, traces, layout, {displayModeBar: false}));
  return element("figure", {}, element("h3", {}, heading), chart);
}

/** The pdfs lie over f. */
function curvesFigure(axis, layers) {
  const colours = ["#e69f00", "#0072b2", "#009e73", "#cc79a7", "#d55e00"];
  const traces = layers.map((layer, index) => ({
    x: middles(axis), y: layer.values, name: plotlyText(layerName(layer, index)), mode: "lines",
    ...(index === 0 ? {fill: "tozeroy", fillcolor: "#33333322", line: {color: "#333333"}}
                    : {yaxis: "y2", line: {color: colours[(index - 1) % colours.length], dash: "dash"}}),
  }));
  // The two scales share their zero, and a pdf in proportion to f lies on it.
  const [least, most] = extent([0, ...layers[0].values]);
  const [top, pdfTop] = [Math.max(most, -least) || 1, extent(layers.slice(1).flatMap(({values}) => values))[1]];
  const range = (high) => [1.05 * high * least / top, 1.05 * high];
  return pictureFigure("", traces, {
    xaxis: axisTitle(axis.name), yaxis: {...axisTitle("f"), range: range(top)}, showlegend: layers.length > 1,
    yaxis2: {...axisTitle("pdf"), overlaying: "y", side: "right", range: range(pdfTop), showgrid: false,
             zeroline: false, automargin: true},
    legend: {orientation: "h", y: 1.02, yanchor: "bottom"},
  });
}

/** Directions as a fisheye lens sees them: z in the middle, and the angle from z along each radius. */
function fisheye([azimuth, polar], values) {
  const places = middles({low: -polar.high, high: polar.high, points: 3 * polar.points});
  const at = (x, y) => {
    const row = Math.floor(Math.hypot(x, y) / polar.high * polar.points);
    const column = Math.floor((Math.atan2(y, x) / (2 * Math.PI) + 1) % 1 * azimuth.points);
    return values[row * azimuth.points + column] ?? null;
  };
  return {x: places, y: places, z: places.map((y) => places.map((x) => at(x, y)))};
}

function mapFigure(axes, layer, index) {
  const [x, y] = axes.map(middles);
  const ofDirections = axes[0].name.startsWith("azimuth");
  const grid = ofDirections ? fisheye(axes, layer.values)
                            : {x, y, z: y.map((_, row) => layer.values.slice(row * x.length, (row + 1) * x.length))};
  const names = ofDirections ? ["degrees from z towards x", "degrees from z towards y"] : axes.map(({name}) => name);
  const [least, most] = extent([0, ...layer.values]);
  // A lamp would leave the walls black, so the colours of a peaked function crowd towards its low values.
  const mean = layer.values.reduce((sum, value) => sum + value, 0) / layer.values.length;
  const gamma = least === 0 && most > 15 * mean ? 3 : 1;
  const colorscale = VIRIDIS.map((colour, i) => [(i / (VIRIDIS.length - 1)) ** gamma, colour]);
  const axis = (name) => ({...axisTitle(name), showgrid: false, constrain: "domain"});
  const scaleratio = (grid.x[1] - grid.x[0]) / (grid.y[1] - grid.y[0]);
  return pictureFigure(layerName(layer, index), [{
    type: "heatmap", ...grid, zmin: least, zmax: most || 1, colorscale, hoverinfo: "x+y+z",
    hoverongaps: false, colorbar: {thickness: 10, outlinewidth: 0, exponentformat: "power"},
  }], {xaxis: axis(names[0]), yaxis: {...axis(names[1]), scaleanchor: "x", scaleratio},
       margin: {l: 48, r: 8, t: 8, b: 40}});
}

function showPicture(node, {axes, layers}) {
  node.classList.toggle("maps", axes.length > 1);
  refill(node, ...(axes.length === 1 ? [curvesFigure(axes[0], layers)]
                                     : layers.map((layer, index) => mapFigure(axes, layer, index))));
}
