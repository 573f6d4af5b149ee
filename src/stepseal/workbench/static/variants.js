// Presets, and the grid of variants.

import { post, postForLines } from "./api.js";
import { verdictOn } from "./budget.js";
import { $, counted, el, fill, number, press, say, shortcuts, toast } from "./dom.js";
import { camera } from "./preview.js";

const INVITATION = $("draw-progress").textContent;

let sliders; // {state, currentSpec, take, onPreset}
let presets = {};
let chosen = "moderate";
let drawing = null; // its AbortController
let cells = []; // {button, values}

export function connectVariants(given) {
  sliders = given;
}

export function setPresets(given) {
  if (JSON.stringify(given) === JSON.stringify(presets)) return;
  const sameNames = Object.keys(given).join() === Object.keys(presets).join();
  presets = given;
  if (!(chosen in presets)) chosen = "moderate";
  if (!sameNames) fill($("presets"), Object.keys(presets).map(presetCard));
  choose(chosen);
}

function choose(name) {
  chosen = name;
  sliders.state.percent = presets[name];
  Object.keys(presets).forEach((each, index) => {
    const [radio, box] = $("presets").children[index].querySelectorAll("input");
    radio.checked = each === name;
    if (box !== document.activeElement) box.value = presets[each];
  });
  sliders.onPreset();
}

function presetCard(name) {
  const box = el("input", {
    type: "number",
    min: 0,
    max: 100,
    step: "any",
    required: true,
    "aria-label": `${name}, in percent of a knob's range`,
  });
  box.onchange = async () => {
    try {
      if (!box.checkValidity()) throw new Error("A preset is a number from 0 to 100.");
      setPresets(await post("presets", { [name]: box.valueAsNumber }));
      choose(name);
    } catch (error) {
      box.value = presets[name];
      toast(error.message, true);
    }
  };
  const radio = el("input", { type: "radio", name: "preset", onchange: () => choose(name) });
  return el("div", { class: "preset" }, el("label", {}, radio, name), "±", box, "%");
}

export function clearVariants() {
  drawing?.abort();
  cells = [];
  fill($("grid"));
  say($("draw-progress"), INVITATION);
}

export function markVariant() {
  const { values } = sliders.state;
  for (const cell of cells)
    press(
      cell.button,
      Object.keys(values).every((key) => values[key] === cell.values[key]),
    );
}

async function draw() {
  clearVariants();
  const { signal } = (drawing = new AbortController());
  const { ranges, percent } = sliders.state;
  const spec = sliders.currentSpec();
  const asked = {
    spec,
    ranges,
    percent,
    count: $("count").valueAsNumber,
    seed: $("draw-seed").valueAsNumber,
    view: camera,
  };
  let [done, failed] = [0, 0];
  say($("draw-progress"), "Drawing…");
  try {
    for await (const line of postForLines("variants", asked, signal)) {
      if (signal.aborted) return;
      if (line.variants) layOut(line.variants, spec.base);
      else if (line.index === undefined) throw new Error(line.error);
      else {
        finish(line);
        failed += "error" in line;
        say($("draw-progress"), `Drawn ${++done} of ${cells.length}…`);
      }
    }
    say(
      $("draw-progress"),
      `${counted(done, "variant")}${failed ? `, ${failed} failed` : ""}. Click one to start from it.`,
    );
  } catch (error) {
    if (!signal.aborted) say($("draw-progress"), error.message);
  }
}

function layOut(variants, base) {
  cells = variants.map((values, index) => ({
    values,
    button: el("button", {
      class: "variant",
      "aria-label": `Start from variant ${index + 1}`,
      onclick: () => sliders.take(values, base),
    }),
  }));
  fill(
    $("grid"),
    cells.map(({ button }) => button),
  );
}

function finish({ index, picture, numbers, error }) {
  const { button } = cells[index];
  button.title = error ?? counted(numbers.triangles, "triangle");
  if (error) return fill(button, el("span", { class: "error" }, error));
  const [tone] = verdictOn(numbers.triangles);
  fill(
    button,
    el("img", { src: picture, alt: "" }),
    el("span", { class: `tris ${tone}` }, number(numbers.triangles)),
  );
}

$("draw-form").onsubmit = (event) => {
  event.preventDefault();
  draw();
};
$("draw-more").onclick = () => {
  $("draw-seed").stepUp();
  $("draw").click();
};
$("widen").onclick = () => press($("widen"), $("sliders").classList.toggle("wide"));
shortcuts($("sliders"), {
  v: () => $("draw").click(),
  n: () => $("draw-more").click(),
  g: () => $("widen").click(),
});
