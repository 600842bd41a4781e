"use strict";
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);

// JSON has no infinity, so it arrives as text. An absent score is null.
for (const measure of data.measures) {
  measure.values = measure.values.map((own) => own.map((value) => (value === "inf" ? Infinity : value)));
}

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function fillOptions(select, labels) {
  select.replaceChildren(...labels.map((label, index) => new Option(label, index)));
}

function printed(measure, value) {
  return value === null ? "–" : value === Infinity ? "∞" : value.toFixed(measure.digits);
}

// Indices of the images that have this score, best first.
function ranked(measure, method) {
  const values = measure.values[method];
  const sign = measure.higher ? -1 : 1;
  return [...values.keys()].filter((i) => values[i] !== null).sort((a, b) => sign * (values[a] - values[b]) || a - b);
}

function pictureAddress(index, file) {
  return `pictures/${index}/${file}.${data.images[index].type}`;
}

// Sizes the canvas for the screen's density, and returns a context that draws in CSS pixels.
function clearedContext(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}
