const CASES_SHOWN = 4;

function card(index, measure, method) {
  const layers = [data.layers[0], data.layers[data.input], data.layers[layerOf(method)]].filter(Boolean);
  const { name, width, height, thumbnails } = data.images[index];
  const address = (layer) => pictureAddress(index, thumbnails ? `${layer.file}-small` : layer.file);
  const made = element(
    "button",
    { className: "card", onclick: () => openCase(index, method) },
    element("span", {}, element("b", {}, name), ` · ${measure.title} ${printed(measure, measure.values[method][index])}`),
    ...layers.map((layer) => element("img", { loading: "lazy", alt: "", width, height, src: address(layer) })),
    ...layers.map((layer) => element("small", {}, layer.label)),
  );
  made.style.gridTemplateColumns = `repeat(${layers.length}, 1fr)`;
  return made;
}

function showCases() {
  const measure = data.measures[$("case-measure").value];
  const method = Number($("case-method").value);
  const order = ranked(measure, method);
  // With few images, none is shown as both best and worst.
  const cut = Math.min(CASES_SHOWN, Math.ceil(order.length / 2));
  $("best").replaceChildren(...order.slice(0, cut).map((index) => card(index, measure, method)));
  $("worst").replaceChildren(...order.slice(cut).slice(-CASES_SHOWN).reverse().map((index) => card(index, measure, method)));
  listImages();
}

fillOptions($("case-method"), data.methods);
fillOptions($("case-measure"), data.measures.map((measure) => measure.title));
$("case-method").value = data.featured;
$("case-method").oninput = $("case-measure").oninput = showCases;
if (data.measures.length) showCases();
else $("cases").hidden = $("plots").hidden = true;
