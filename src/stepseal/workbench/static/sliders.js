// The sliders tab: the current kit, base and values, and what changes them.

import { get, insisting } from "./api.js";
import { chooseClass, setClasses } from "./budget.js";
import { recount } from "./carved.js";
import { $, say, setOptions, shortcuts, toast } from "./dom.js";
import { amend, move, present, record } from "./history.js";
import { showKnobs, updateKnobs } from "./knobs.js";
import { showPick } from "./picks.js";
import { kept } from "./place.js";
import { connectPresets, setPresets } from "./presets.js";
import { expectDraft, showDraft, showError } from "./preview.js";
import { classFor, connectSaving } from "./saving.js";
import { changesFromBase, fitted, isNumeric, optionsOf } from "./values.js";
import { connectVariants, judgeVariants, markVariant, restoreVariants } from "./variants.js";

const REST_MS = 20; // just over a frame, which is how often a moving slider reports

// `kit` is the description. `ranges` has "locked", [least, most] or options, by a knob's key.
// The rest is the present design, fitted to the kit. The design itself stays as it was set.
const state = { kit: null, base: null, values: {}, ranges: {}, percent: 0 };
const rangesByKit = kept("ranges");
const designByKit = kept("designs");
let kits = [];
let opening = 0;
let resting;

const currentSpec = () => ({
  generator: state.kit.name,
  base: state.base,
  values: changesFromBase(state),
});

// Called with each look at the project. Opens the kit again if its files have changed.
export function follow(project) {
  if (setClasses(project.classes)) judgeAgain();
  setPresets(project.presets, project.warning);
  const before = kits;
  kits = project.kits;
  const names = kits.map(({ name }) => name);
  if (!present() || (!before.length && !names.includes(present().generator)))
    record({ generator: names[0] });
  const { generator } = present();
  if (names.join("/") !== before.map(({ name }) => name).join("/"))
    setOptions($("kit"), names, generator);
  const stamp = (list) => JSON.stringify(list.find(({ name }) => name === generator));
  if (stamp(before) !== stamp(kits)) openKit();
}

// The project can't be read for now. Once it can, the kit is opened again.
export function loseSight() {
  kits = [];
}

function open(design) {
  designByKit.set(present().generator, present());
  record(design);
  show();
}

function step(steps) {
  if (move(steps)) show();
}

function show() {
  if (present().generator === state.kit?.name) showDesign();
  else openKit();
}

async function openKit() {
  const turn = ++opening;
  const name = ($("kit").value = present().generator);
  expectDraft();
  if (name !== state.kit?.name) adoptKit(null);
  try {
    const kit = await insisting(
      () => get("kit", { name }),
      () => turn === opening,
    );
    const modelClass = present().modelClass ?? (await classFor(name, present().base));
    if (turn !== opening) return;
    amend({ modelClass });
    if (kit.hash !== state.kit?.hash) adoptKit(kit);
    showDesign();
  } catch (error) {
    if (turn === opening) showError(error.message);
  }
}

function fit(kit) {
  const design = present();
  const bases = Object.keys(kit.bases);
  const base = bases.includes(design.base) ? design.base : (bases[0] ?? null);
  const { values, misfits } = fitted(kit, base, design.values);
  if (design.base && design.base !== base) misfits.unshift(`the base ${design.base}`);
  if (design.schema && design.schema !== kit.schema) misfits.unshift(`schema ${design.schema}`);
  Object.assign(state, { base, values });
  return misfits;
}

function showDesign() {
  const misfits = fit(state.kit);
  if (misfits.length) toast(`Changed to fit the kit: ${misfits.join(", ")}.`, true);
  $("base").value = state.base;
  if (chooseClass(present().modelClass)) judgeAgain();
  showPick(present().pick, state.kit);
  rebuild();
}

function adoptKit(kit) {
  state.kit = kit;
  state.ranges = kit ? fittingRanges(kit) : {};
  if (kit) fit(kit);
  else showPick(null);
  setOptions($("base"), Object.keys(kit?.bases ?? {}));
  $("base").disabled = !$("base").length;
  for (const id of ["open-save", "open-pick", "draw", "draw-more"]) $(id).disabled = !kit;
  say($("about"), kit?.about);
  showKnobs(state, { set, limit });
  restoreVariants();
}

// A new kit has its seeds locked, because a seed's neighbours look nothing like it, unless it has
// no other numbers to vary.
function storedRanges(kit) {
  const numbers = kit.knobs.filter(isNumeric);
  const seeds = numbers.filter((knob) => knob.kind === "seed");
  const locked = seeds.length < numbers.length ? seeds.map(({ key }) => [key, "locked"]) : [];
  return rangesByKit.get(kit.name) ?? Object.fromEntries(locked);
}

// Those that don't fit stay stored, since the edit to the kit may be taken back.
function fittingRanges(kit) {
  const stored = storedRanges(kit);
  const fits = (knob, range) =>
    range === "locked" ||
    range?.every((each) =>
      isNumeric(knob) ? Number.isFinite(each) : optionsOf(knob).includes(each),
    );
  return Object.fromEntries(
    kit.knobs.filter((knob) => fits(knob, stored[knob.key])).map(({ key }) => [key, stored[key]]),
  );
}

function limit(key, range) {
  rangesByKit.set(state.kit.name, { ...storedRanges(state.kit), [key]: range });
  state.ranges[key] = range;
  updateKnobs();
}

function set(key, value, finished) {
  state.values = fitted(state.kit, state.base, { ...state.values, [key]: value }).values;
  if (finished) keepEdit();
  rebuild(finished);
}

function take(values, base) {
  Object.assign(state, { values, base });
  $("base").value = base;
  keepEdit();
  rebuild();
}

function keepEdit() {
  record({ ...present(), ...currentSpec(), schema: undefined });
  designByKit.set(state.kit.name, present());
}

let asked; // so that letting go of a slider that has already rested builds nothing more
function rebuild(atOnce = true) {
  const spec = { ...currentSpec(), name: present().name ?? "" };
  const text = JSON.stringify(spec) + opening;
  updateKnobs();
  markVariant();
  if (asked === text && $("kit-error").hidden) return;
  const build = () => {
    asked = text;
    showDraft(spec);
  };
  asked = null;
  clearTimeout(resting);
  expectDraft();
  if (atOnce) build();
  else resting = setTimeout(build, REST_MS);
}

function judgeAgain() {
  recount();
  judgeVariants();
}

function rename({ name, note }) {
  amend({ name, note });
  rebuild(); // a family knows its members by name
}

$("kit").onchange = () => open(designByKit.get($("kit").value) ?? { generator: $("kit").value });
$("base").onchange = async () => {
  const [generator, base] = [state.kit.name, $("base").value];
  open({ generator, base, modelClass: present().modelClass });
  const design = present();
  const modelClass = await classFor(generator, base);
  if (design !== present() || !modelClass) return;
  amend({ modelClass });
  if (chooseClass(modelClass)) judgeAgain();
};
$("class").onchange = () => {
  amend({ modelClass: $("class").value });
  judgeAgain();
};
$("close-pick").onclick = () => {
  amend({ pick: undefined });
  showPick(null);
};
$("undo").onclick = () => step(-1);
$("redo").onclick = () => step(1);
shortcuts($("sliders"), { z: () => step(-1), y: () => step(1) });
connectPresets((percent) => {
  state.percent = percent;
  updateKnobs();
});
connectVariants({ state, currentSpec, take });
connectSaving({ state, currentSpec, open, rename });
