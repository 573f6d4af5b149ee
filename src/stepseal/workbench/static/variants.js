// The grid of variants.

import { postForLines } from "./api.js";
import { verdictOn } from "./budget.js";
import { carve } from "./carved.js";
import { $, counted, el, fill, number, press, say, shortcuts } from "./dom.js";
import { present } from "./history.js";
import { kept } from "./place.js";
import { camera } from "./preview.js";

const INVITATION = $("draw-progress").textContent;

const settings = kept("drawing");
const lastDraws = kept("draws"); // by kit
let sliders; // {state, currentSpec, take}
let drawing = null; // its AbortController
let cells = []; // {button, values, spec}, and {key, triangles} once it is drawn
let judging = 0;

export function connectVariants(given) {
  sliders = given;
}

function clear() {
  drawing?.abort();
  cells = [];
  judging++;
  $("strays").hidden = true;
  fill($("grid"));
  say($("draw-progress"), INVITATION);
}

// The kit's last grid, from the cache of drafts, unless the kit has changed since.
export function restoreVariants() {
  const { kit } = sliders.state;
  const last = lastDraws.get(kit?.name);
  if (kit && last?.hash === kit.hash) draw(last.asked);
  else clear();
}

export function markVariant() {
  const { values } = sliders.state;
  for (const cell of cells)
    press(
      cell.button,
      Object.keys(values).every((key) => values[key] === cell.values[key]),
    );
}

async function draw(asked) {
  clear();
  const { signal } = (drawing = new AbortController());
  let [done, failed, notes] = [0, 0, []];
  say($("draw-progress"), "Drawing…");
  try {
    for await (const line of postForLines("variants", asked, signal)) {
      if (signal.aborted) return;
      if (line.variants) {
        layOut(line.variants, asked.spec);
        notes = line.notes;
      } else if (line.index === undefined) throw new Error(line.error);
      else {
        finish(line);
        failed += "error" in line;
        say($("draw-progress"), `Drawn ${++done} of ${cells.length}…`);
      }
    }
    const tally = `${counted(done, "variant")}${failed ? `, ${failed} failed` : ""}.`;
    say($("draw-progress"), [tally, "Click one to start from it.", ...notes].join(" "));
    judgeVariants();
  } catch (error) {
    if (!signal.aborted) say($("draw-progress"), error.message);
  }
}

function layOut(variants, spec) {
  cells = variants.map((values, index) => ({
    values,
    spec,
    button: el("button", {
      class: "variant",
      "aria-label": `Start from variant ${index + 1}`,
      onclick: () => sliders.take(values, spec.base),
    }),
  }));
  fill(
    $("grid"),
    cells.map(({ button }) => button),
  );
  markVariant();
}

function finish({ index, key, picture, numbers, error }) {
  const cell = cells[index];
  if (error) {
    cell.button.title = error;
    return fill(cell.button, el("span", { class: "error" }, error));
  }
  Object.assign(cell, { key, triangles: numbers.triangles });
  fill(cell.button, el("img", { src: picture, alt: "" }));
  label(cell, {});
}

// Each drawn variant gets its count after the carve, and with that its colour.
export async function judgeVariants() {
  const turn = ++judging;
  $("strays").hidden = true;
  const drawn = cells.filter(({ key }) => key);
  for (const cell of drawn) label(cell, {});
  for (const cell of drawn) {
    const carved = await carve(cell.key, cell.spec);
    if (turn !== judging) return;
    label(cell, carved);
    if (carved.family?.length) $("strays").hidden = false;
  }
}

function label({ button, triangles: built }, { triangles, family = [], error }) {
  const after = triangles === undefined ? "" : `, ${number(triangles)} after the carve`;
  button.title = [counted(built, "triangle") + after, error, ...family].filter(Boolean).join("\n");
  fill(
    button,
    button.querySelector("img"),
    family.length > 0 && el("span", { class: "stray warn" }, "!"),
    el("span", { class: `tris ${verdictOn(triangles)[0]}` }, number(triangles ?? built)),
  );
}

$("draw-form").onsubmit = (event) => {
  event.preventDefault();
  const { kit, ranges, percent } = sliders.state;
  const asked = {
    spec: { ...sliders.currentSpec(), name: present().name ?? "" },
    ranges,
    percent,
    count: $("count").valueAsNumber,
    seed: $("draw-seed").valueAsNumber,
    view: camera,
  };
  lastDraws.set(kit.name, { hash: kit.hash, asked });
  draw(asked);
};
for (const box of [$("count"), $("draw-seed")]) {
  box.value = settings.get(box.id) ?? box.value;
  box.oninput = () => settings.set(box.id, box.value);
}
$("draw-more").onclick = () => {
  $("draw-seed").stepUp();
  $("draw-seed").oninput();
  $("draw").click();
};
$("widen").onclick = () => press($("widen"), $("sliders").classList.toggle("wide"));
shortcuts($("sliders"), {
  v: () => $("draw").click(),
  n: () => $("draw-more").click(),
  g: () => $("widen").click(),
});
