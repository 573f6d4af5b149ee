// The sliders tab: the current kit, base and values, and what changes them.

import { get, insisting } from "./api.js";
import { chooseClass, setClasses } from "./budget.js";
import { $, say, setOptions, shortcuts, toast } from "./dom.js";
import { showKnobs, updateKnobs } from "./knobs.js";
import { expectDraft, showDraft, showError } from "./preview.js";
import { classFor, connectSaving } from "./saving.js";
import { changesFromBase, fitted, isNumeric, optionsOf } from "./values.js";
import { clearVariants, connectVariants, markVariant, setPresets } from "./variants.js";

const REST_MS = 20; // just over a frame, which is how often a moving slider reports

// `kit` is the description. `ranges` has "locked", [least, most] or options, by a knob's key.
const state = { kit: null, base: null, values: {}, ranges: {}, percent: 0, name: "", note: "" };
const past = []; // specs, the present one last
let wanted = JSON.parse(sessionStorage.getItem("spec")) ?? {}; // outlives a kit that won't load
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
  setClasses(project.classes);
  setPresets(project.presets);
  const before = kits;
  kits = project.kits;
  const names = kits.map(({ name }) => name);
  if (!names.includes(wanted.generator) && !before.length) wanted = { generator: names[0] };
  if (names.join("/") !== before.map(({ name }) => name).join("/"))
    setOptions($("kit"), names, wanted.generator);
  const stamp = (list) => JSON.stringify(list.find(({ name }) => name === wanted.generator));
  if (stamp(before) !== stamp(kits)) open(wanted, { quietly: true });
}

// The project can't be read for now. Once it can, the kit is opened again.
export function loseSight() {
  kits = [];
}

async function open(spec, { quietly = false, modelClass } = {}) {
  const turn = ++opening;
  const another = spec.generator !== state.kit?.name;
  wanted = spec;
  $("kit").value = spec.generator;
  expectDraft();
  if (another) adoptKit(null);
  try {
    const kit = await insisting(
      () => get("kit", { name: spec.generator }),
      () => turn === opening,
    );
    if (turn !== opening) return;
    if (!another && wanted !== spec) spec = wanted; // a slider has moved meanwhile
    const bases = Object.keys(kit.bases);
    const base = bases.includes(spec.base) ? spec.base : (bases[0] ?? null);
    const { values, misfits } = fitted(kit, base, spec.values);
    if (spec.base && spec.base !== base) misfits.unshift(`the base ${spec.base}`);
    if (spec.schema && spec.schema !== kit.schema) misfits.unshift(`schema ${spec.schema}`);
    if (misfits.length) toast(`Changed to fit the kit: ${misfits.join(", ")}.`, true);
    const moved = another || base !== state.base;
    Object.assign(
      state,
      { base, values },
      !quietly && { name: spec.name ?? "", note: spec.note ?? "" },
    );
    if (kit.hash !== state.kit?.hash) adoptKit(kit);
    $("base").value = base;
    changed();
    if (modelClass || moved) {
      const found = modelClass ?? (await classFor(kit.name, base));
      if (turn === opening) chooseClass(found);
    }
  } catch (error) {
    if (turn === opening) showError(error.message);
  }
}

function adoptKit(kit) {
  state.ranges = kit ? startingRanges(kit, state.kit ? state.ranges : null) : {};
  state.kit = kit;
  setOptions($("base"), Object.keys(kit?.bases ?? {}));
  $("base").disabled = !$("base").length;
  for (const id of ["open-save", "open-pick", "draw", "draw-more"]) $(id).disabled = !kit;
  say($("about"), kit?.about);
  showKnobs(state, { set, limit });
  clearVariants();
}

// An edited kit keeps the ranges that still fit. A new one has its seeds locked, because a seed's
// neighbours look nothing like it, unless it has no other numbers to vary.
function startingRanges(kit, earlier) {
  const numbers = kit.knobs.filter(isNumeric);
  const seeds = numbers.filter((knob) => knob.kind === "seed");
  if (!earlier)
    return Object.fromEntries(
      seeds.length < numbers.length ? seeds.map(({ key }) => [key, "locked"]) : [],
    );
  const fits = (knob, range) =>
    range === "locked" ||
    range?.every((each) =>
      isNumeric(knob) ? Number.isFinite(each) : optionsOf(knob).includes(each),
    );
  return Object.fromEntries(
    kit.knobs.filter((knob) => fits(knob, earlier[knob.key])).map(({ key }) => [key, earlier[key]]),
  );
}

function set(key, value, finished) {
  state.values = fitted(state.kit, state.base, { ...state.values, [key]: value }).values;
  changed(finished);
}

function take(values, base) {
  Object.assign(state, { values, base });
  $("base").value = base;
  changed();
}

function limit(key, range) {
  state.ranges[key] = range;
  updateKnobs();
}

let asked; // so that letting go of a slider that has already rested builds nothing more
function changed(finished = true) {
  const spec = (wanted = currentSpec());
  const text = JSON.stringify(spec);
  updateKnobs();
  markVariant();
  if (finished && text !== past.at(-1)) past.push(text);
  if (finished) sessionStorage.setItem("spec", text);
  $("undo").disabled = past.length < 2;
  if (asked === text + opening && $("kit-error").hidden) return;
  const build = () => {
    asked = text + opening;
    showDraft(spec);
  };
  asked = null;
  clearTimeout(resting);
  expectDraft();
  if (finished) build();
  else resting = setTimeout(build, REST_MS);
}

function undo() {
  if (past.length < 2) return;
  past.pop();
  open(JSON.parse(past.at(-1)), { quietly: true });
}

$("kit").onchange = () => open({ generator: $("kit").value });
$("base").onchange = () => open({ generator: state.kit.name, base: $("base").value });
$("undo").onclick = undo;
shortcuts($("sliders"), { z: undo });
connectVariants({ state, currentSpec, take, onPreset: updateKnobs });
connectSaving({ state, currentSpec, open });
