const view = { index: 0, scale: 1, x: 0, y: 0, fitted: true, pictures: new Map() };
const canvas = $("view");
const outlineCanvas = document.createElement("canvas");
const ZOOM_STEP = 1.5;
const GRIP = 14;

// Only the image on view is loaded, which keeps the page quick however many there are.
function loaded(address) {
  if (!view.pictures.has(address)) view.pictures.set(address, element("img", { onload: draw, src: address }));
  const picture = view.pictures.get(address);
  return picture.complete && picture.naturalWidth ? picture : null;
}

function place(context, picture, dx = 0, dy = 0) {
  const { width, height } = data.images[view.index];
  // Enlarged pixels stay square: smoothing would hide the faults that the viewer is for.
  context.imageSmoothingEnabled = width * view.scale * devicePixelRatio < picture.naturalWidth;
  context.imageSmoothingQuality = "high";
  context.drawImage(picture, view.x + dx, view.y + dy, width * view.scale, height * view.scale);
}

function drawSide(context, side, from, to) {
  const layer = data.layers[$(side).value];
  const asError = $("error").checked && layer.method !== null;
  const picture = loaded(pictureAddress(view.index, asError ? `${layer.file}-error` : layer.file));
  context.save();
  context.beginPath();
  context.rect(from, 0, to - from, canvas.clientHeight);
  context.clip();
  if (picture) place(context, picture);
  if ($("outline").checked) context.drawImage(outlineCanvas, 0, 0, canvas.clientWidth, canvas.clientHeight);
  const label = asError ? `${layer.label}: error` : layer.label;
  context.font = "13px system-ui, sans-serif";
  const width = context.measureText(label).width + 12;
  const x = side === "left" ? 8 : canvas.clientWidth - width - 8;
  context.fillStyle = "#000a";
  context.fillRect(x, 8, width, 22);
  context.fillStyle = "#fff";
  context.fillText(label, x + 6, 23);
  context.restore();
}

// The hole shifted each way, less the hole itself, is a line of one width at every zoom.
function traceOutline() {
  const scratch = clearedContext(outlineCanvas, canvas.clientWidth, canvas.clientHeight);
  const hole = loaded(`pictures/${view.index}/hole.png`);
  if (!hole) return;
  for (const [dx, dy] of [[1, 1], [1, -1], [-1, 1], [-1, -1]]) place(scratch, hole, dx, dy);
  scratch.globalCompositeOperation = "destination-out";
  place(scratch, hole);
}

function splitPosition() {
  return $("split").valueAsNumber * canvas.clientWidth;
}

function draw() {
  const { clientWidth: width, clientHeight: height } = canvas;
  if (view.fitted) {
    const image = data.images[view.index];
    view.scale = Math.min(width / image.width, height / image.height);
    view.x = (width - image.width * view.scale) / 2;
    view.y = (height - image.height * view.scale) / 2;
  }
  const context = clearedContext(canvas);
  const split = splitPosition();
  if ($("outline").checked) traceOutline();
  drawSide(context, "left", 0, split);
  drawSide(context, "right", split, width);
  context.fillStyle = "#fff";
  context.shadowColor = "#000";
  context.shadowBlur = 3;
  context.fillRect(split - 1, 0, 2, height);
  context.beginPath();
  context.arc(split, height / 2, 8, 0, 2 * Math.PI);
  context.fill();
  $("zoom").value = `${Math.round(view.scale * 100)} %`;
  $("error-scale").hidden = !$("error").checked;
}

function zoom(factor, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
  const scale = Math.min(Math.max(view.scale * factor, 0.02), 64);
  view.x = x - ((x - view.x) * scale) / view.scale;
  view.y = y - ((y - view.y) * scale) / view.scale;
  Object.assign(view, { scale, fitted: false });
  draw();
}

function showScores(index) {
  const image = data.images[index];
  const coverage = image.coverage === null ? "" : `hole ${(image.coverage * 100).toFixed(1)} %`;
  const facts = [image.group, `${image.width} × ${image.height}`, coverage].filter(Boolean);
  $("caption").replaceChildren(element("b", {}, image.name), ` · ${facts.join(" · ")}`);
  const headings = data.measures.map((measure) => element("th", {}, measure.title));
  const rows = data.methods.map((name, method) => {
    const cells = data.measures.map((measure) => element("td", {}, printed(measure, measure.values[method][index])));
    return element("tr", {}, element("th", { className: "label" }, name), ...cells);
  });
  $("image-scores").replaceChildren(
    element("thead", {}, element("tr", {}, element("td"), ...headings)),
    element("tbody", {}, ...rows),
  );
}

function show(index) {
  Object.assign(view, { index, fitted: true, pictures: new Map() });
  $("images").value = index;
  showScores(index);
  draw();
}

function layerOf(method) {
  return data.layers.findIndex((layer) => layer.method === method);
}

function openCase(index, method) {
  $("right").value = layerOf(method);
  $("search").value = "";
  listImages();
  show(index);
  $("viewer").scrollIntoView();
}

function listImages() {
  const plain = (text) => text.normalize().toLowerCase();
  const wanted = plain($("search").value);
  const measure = data.measures[$("case-measure").value];
  const method = Number($("case-method").value);
  const byScore = measure && $("order").value === "score";
  const options = (byScore ? ranked(measure, method).reverse() : [...data.images.keys()])
    .filter((i) => plain(`${data.images[i].name} ${data.images[i].group}`).includes(wanted))
    .map((i) => new Option(data.images[i].name + (byScore ? ` · ${printed(measure, measure.values[method][i])}` : ""), i));
  $("images").replaceChildren(...options);
  $("images").value = view.index;
}

canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
}, { passive: false });

let drag = null;
canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  drag = { split: Math.abs(event.offsetX - splitPosition()) < GRIP, x: event.offsetX - view.x, y: event.offsetY - view.y };
};
canvas.onlostpointercapture = () => (drag = null);
canvas.onpointermove = (event) => {
  canvas.style.cursor = Math.abs(event.offsetX - splitPosition()) < GRIP ? "ew-resize" : "";
  if (!drag) return;
  if (drag.split) $("split").value = event.offsetX / canvas.clientWidth;
  else Object.assign(view, { x: event.offsetX - drag.x, y: event.offsetY - drag.y, fitted: false });
  draw();
};

$("zoom-in").onclick = () => zoom(ZOOM_STEP);
$("zoom-out").onclick = () => zoom(1 / ZOOM_STEP);
$("fit").onclick = () => {
  view.fitted = true;
  draw();
};
for (const id of ["left", "right", "outline", "error", "split"]) $(id).oninput = draw;
$("search").oninput = $("order").oninput = listImages;
$("images").oninput = () => show(Number($("images").value));

for (const side of ["left", "right"]) fillOptions($(side), data.layers.map((layer) => layer.label));
$("right").value = layerOf(data.featured);
listImages();
show(0);
new ResizeObserver(draw).observe(canvas);
