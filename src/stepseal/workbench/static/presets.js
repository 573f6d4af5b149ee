// How far a free knob may move. An edit counts at once, whether or not it can be saved.

import { post } from "./api.js";
import { $, el, fill, toast } from "./dom.js";
import { kept } from "./place.js";

const USUAL = "moderate";
const settings = kept("drawing");
const unsaved = new Map(); // by name
let stored = null; // as presets.json last gave them
let justSaved = false;
let onPercent;

const percentOf = (name) => unsaved.get(name) ?? stored[name];

export function connectPresets(given) {
  onPercent = given;
}

// With a `fault` in presets.json, the server gives the defaults, and the last good ones are better.
export function setPresets(given, fault) {
  const mayBeOld = justSaved; // this look may have begun before the save
  justSaved = false;
  if (stored && (fault || mayBeOld)) return;
  if (JSON.stringify(given) === JSON.stringify(stored)) return;
  for (const name of unsaved.keys()) if (given[name] !== stored[name]) unsaved.delete(name);
  adopt(given);
}

function adopt(given) {
  const sameNames = Object.keys(given).join() === Object.keys(stored ?? {}).join();
  stored = given;
  if (!sameNames) fill($("presets"), Object.keys(stored).map(card));
  show();
}

function choose(name) {
  settings.set("preset", name);
  show();
}

function show() {
  const chosen = Object.hasOwn(stored, settings.get("preset")) ? settings.get("preset") : USUAL;
  Object.keys(stored).forEach((name, index) => {
    const [radio, box] = $("presets").children[index].querySelectorAll("input");
    radio.checked = name === chosen;
    if (box !== document.activeElement) box.value = percentOf(name);
  });
  onPercent(percentOf(chosen));
}

async function edit(name, percent) {
  unsaved.set(name, percent);
  choose(name);
  try {
    const saved = await post("presets", { [name]: percent });
    if (unsaved.get(name) === percent) unsaved.delete(name);
    justSaved = true;
    adopt(saved);
  } catch (error) {
    toast(`${name} is ${percent}% for now, but was not saved: ${error.message}`, true);
  }
}

function card(name) {
  const box = el("input", {
    type: "number",
    min: 0,
    max: 100,
    step: "any",
    required: true,
    "aria-label": `${name}, in percent of a knob's range`,
  });
  box.onchange = () => {
    if (box.checkValidity()) return edit(name, box.valueAsNumber);
    box.value = percentOf(name);
    toast("A preset is a number from 0 to 100.", true);
  };
  const radio = el("input", { type: "radio", name: "preset", onchange: () => choose(name) });
  return el("div", { class: "preset" }, el("label", {}, radio, name), "±", box, "%");
}
