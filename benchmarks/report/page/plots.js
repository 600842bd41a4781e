// Okabe and Ito's colours, which stay distinct under colour blindness.
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#999999", "#b5a800"];
const MARGIN = { left: 46, right: 12, top: 26, bottom: 36 };
const colourOf = (method) => COLOURS[method % COLOURS.length];

const switches = data.methods.map((name, method) => {
  const box = element("input", { type: "checkbox", checked: true, oninput: drawPlots });
  box.style.accentColor = colourOf(method);
  $("legend").append(element("label", {}, box, ` ${name}`));
  return box;
});

// Round ticks that enclose the values.
function ticks(values) {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  const rough = (high - low || Math.abs(high) || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  const count = Math.max(Math.ceil(high / step) - first, 1);
  return Array.from({ length: count + 1 }, (_, i) => Number(((first + i) * step).toPrecision(10)));
}

function dotsOf(measure, method) {
  const values = measure.values[method];
  return ranked(measure, method)
    .filter((index) => Number.isFinite(values[index]))
    .map((index, rank) => ({ index, method, x: data.masked ? data.images[index].coverage * 100 : rank + 1, y: values[index] }));
}

// Bands of equal count, so that no point of the line rests on a stray image.
function bandMeans(dots) {
  const sorted = [...dots].sort((a, b) => a.x - b.x || a.index - b.index);
  const count = Math.min(8, Math.floor(sorted.length / 5));
  return Array.from({ length: count }, (_, i) => {
    const band = sorted.slice(Math.floor((i * sorted.length) / count), Math.floor(((i + 1) * sorted.length) / count));
    const mean = (axis) => band.reduce((sum, dot) => sum + dot[axis], 0) / band.length;
    return { x: mean("x"), y: mean("y") };
  });
}

function drawPlot({ plot, measure }) {
  const { clientWidth: width, clientHeight: height } = plot;
  const context = clearedContext(plot);
  const theme = (name) => getComputedStyle(document.body).getPropertyValue(name);
  const series = data.methods.map((_, method) => (switches[method].checked ? dotsOf(measure, method) : []));
  const dots = series.flat();
  context.font = "600 13px system-ui, sans-serif";
  context.fillStyle = theme("--ink");
  context.fillText(measure.title + (dots.length ? "" : ": no finite scores"), MARGIN.left, 14);
  if (!dots.length) return [];

  const xs = ticks(dots.map((dot) => dot.x));
  const ys = ticks(dots.map((dot) => dot.y));
  const along = (marks, from, to) => (value) => from + ((value - marks[0]) / (marks.at(-1) - marks[0])) * (to - from);
  const toX = along(xs, MARGIN.left, width - MARGIN.right);
  const toY = along(ys, height - MARGIN.bottom, MARGIN.top);
  context.font = "11px system-ui, sans-serif";
  context.fillStyle = theme("--rule");
  for (const y of ys) context.fillRect(MARGIN.left, Math.round(toY(y)), width - MARGIN.left - MARGIN.right, 1);
  context.fillStyle = theme("--quiet");
  context.textAlign = "right";
  for (const y of ys) context.fillText(y, MARGIN.left - 6, toY(y) + 4);
  context.textAlign = "center";
  for (const x of xs) context.fillText(x, toX(x), height - MARGIN.bottom + 15);
  context.fillText(data.masked ? "hole, % of the image" : "rank, best first", (MARGIN.left + width) / 2, height - 4);

  const crowded = dots.length > 600;
  context.globalAlpha = Math.min(1, Math.max(0.25, 10 / Math.sqrt(dots.length)));
  for (const dot of dots) {
    context.fillStyle = colourOf(dot.method);
    context.beginPath();
    context.arc(toX(dot.x), toY(dot.y), crowded ? 1.6 : 2.6, 0, 2 * Math.PI);
    context.fill();
  }
  context.globalAlpha = 1;
  context.lineWidth = 2;
  for (const [method, own] of data.masked ? series.entries() : []) {
    context.strokeStyle = colourOf(method);
    context.beginPath();
    for (const mean of bandMeans(own)) context.lineTo(toX(mean.x), toY(mean.y));
    context.stroke();
  }
  return dots.map((dot) => ({ ...dot, left: toX(dot.x), top: toY(dot.y) }));
}

function dotNear(dots, event) {
  const distance = (dot) => Math.hypot(dot.left - event.offsetX, dot.top - event.offsetY);
  return dots.filter((dot) => distance(dot) < 8).sort((a, b) => distance(a) - distance(b))[0];
}

const plots = data.measures.map((measure) => {
  const plot = element("canvas", { role: "img", ariaLabel: measure.title });
  const entry = { plot, measure, dots: [] };
  plot.onpointermove = (event) => {
    const dot = dotNear(entry.dots, event);
    $("tip").hidden = !dot;
    plot.style.cursor = dot ? "pointer" : "";
    if (!dot) return;
    $("tip").textContent = `${data.images[dot.index].name} · ${data.methods[dot.method]} · ${printed(measure, dot.y)}`;
    $("tip").style.left = `${Math.min(event.clientX + 12, innerWidth - $("tip").offsetWidth - 24)}px`;
    $("tip").style.top = `${event.clientY + 14}px`;
  };
  plot.onpointerleave = () => ($("tip").hidden = true);
  plot.onclick = (event) => {
    const dot = dotNear(entry.dots, event);
    if (dot) openCase(dot.index, dot.method);
  };
  $("plot-grid").append(plot);
  return entry;
});

function drawPlots() {
  for (const entry of plots) entry.dots = drawPlot(entry);
}

new ResizeObserver(drawPlots).observe($("plot-grid"));
