// The panel of knobs, made from a kit's description alone.

import { $, clamp, el, fill, icon, press } from "./dom.js";
import { baseValues, drawnRange, isNumeric, optionsOf, rangeOf, tidy } from "./values.js";

const OUTLINES = {
  revert: "M9 14L4 9l5-5M4 9h10a6 6 0 010 12h-3",
  dice: "M4 4h16v16H4zM9 9h.01M15 15h.01M15 9h.01M9 15h.01",
  range: "M7 5H3v14h4M17 5h4v14h-4M8 12h8",
  lock: "M5 11h14v10H5zM8 11V7a4 4 0 018 0v4",
};
let updates = [];

// `actions` has set(key, value, finished) and limit(key, range or "locked" or undefined).
export function showKnobs(state, actions) {
  const groups = new Map();
  updates = [];
  state.kit?.knobs.forEach((knob, index) => {
    const group = knob.group || "Knobs";
    groups.set(group, [...(groups.get(group) ?? []), row(knob, `knob-${index}`, state, actions)]);
  });
  fill(
    $("knobs"),
    [...groups].map(([group, rows]) => el("fieldset", {}, el("legend", {}, group), rows)),
  );
  updateKnobs();
}

export const updateKnobs = () => updates.forEach((update) => update());

function row(knob, id, state, actions) {
  const { key } = knob;
  const set = (value, finished = true) => actions.set(key, value, finished);
  const start = () => baseValues(state.kit, state.base)[key];
  const isRanged = () => Array.isArray(state.ranges[key]);
  const isLocked = () => state.ranges[key] === "locked";
  const opened = () => (isNumeric(knob) ? roundedRange(knob, state) : optionsOf(knob));
  const tool = (name, label, onclick) =>
    el(
      "button",
      { class: `icon ${name}`, title: label, "aria-label": label, onclick },
      icon(OUTLINES[name]),
    );

  const labelled = { id, "aria-describedby": `${id}-help` };
  const { beside, below } = (isNumeric(knob) ? slider : knob.kind === "choice" ? menu : toggle)(
    knob,
    labelled,
    state,
    set,
  );
  const limits = el(
    "div",
    { class: "limits" },
    (isNumeric(knob) ? ends : ticks)(knob, state, actions),
  );
  const range = tool("range", `Give ${key} a range`, () =>
    actions.limit(key, isRanged() ? undefined : opened()),
  );
  const lock = tool("lock", `Lock ${key}`, () =>
    actions.limit(key, isLocked() ? undefined : "locked"),
  );
  const head = el(
    "div",
    { class: "knob-head" },
    el("label", { for: id }, key),
    tool("revert", `Put ${key} back to the base's value`, () => set(start())),
    knob.kind === "seed" &&
      tool("dice", `Roll ${key}`, () => set(Math.floor(Math.random() * (knob.most + 1)))),
    beside,
    range,
    lock,
  );
  const node = el(
    "div",
    { class: "knob" },
    head,
    below,
    limits,
    el("p", { class: "help", id: `${id}-help` }, knob.help),
  );
  updates.push(() => {
    node.classList.toggle("changed", state.values[key] !== start());
    limits.hidden = !isRanged();
    press(range, isRanged());
    press(lock, isLocked());
  });
  return node;
}

// A box that shows `current()`, except while a number is being typed into it.
function numberBox(label, current, take) {
  const box = el("input", { type: "number", step: "any", "aria-label": label });
  let typing = false;
  box.oninput = () => (typing = true);
  box.onblur = () => (typing = false);
  box.onchange = () => {
    typing = false;
    take(Number.isFinite(box.valueAsNumber) ? box.valueAsNumber : current());
  };
  updates.push(() => typing || (box.value = current()));
  return box;
}

function slider(knob, labelled, state, set) {
  const handle = el("input", { type: "range", step: knob.step, ...labelled });
  const box = numberBox(`Exact ${knob.key}`, () => state.values[knob.key], set);
  const band = el("div", { class: "band" });
  handle.oninput = () => set(handle.valueAsNumber, false);
  handle.onchange = () => set(handle.valueAsNumber);
  updates.push(() => {
    const [least, most] = rangeOf(knob, state.values);
    // A browser stops at the last whole step. So give it one more, which `set` cuts short.
    const max = tidy(least + Math.ceil(tidy((most - least) / knob.step)) * knob.step);
    const value = state.values[knob.key];
    Object.assign(handle, { min: least, max, value: value === most ? max : value });
    handle.setAttribute("aria-valuetext", value);
    const [from, to] = drawnRange(knob, state).map((end) => (end - least) / (most - least || 1));
    band.style.setProperty("--from", from);
    band.style.setProperty("--to", to);
    band.hidden = from === to;
  });
  box.onkeydown = (event) => {
    const steps = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!steps) return;
    event.preventDefault(); // the browser would move it by 1, whatever the knob's step
    box.value = tidy((box.valueAsNumber || 0) + steps * knob.step);
    box.onchange();
  };
  return { beside: box, below: el("div", { class: "track" }, band, handle) };
}

function menu(knob, labelled, state, set) {
  const select = el(
    "select",
    { ...labelled, onchange: () => set(select.value) },
    knob.options.map((word) => new Option(word, word)),
  );
  updates.push(() => (select.value = state.values[knob.key]));
  return { beside: select };
}

function toggle(knob, labelled, state, set) {
  const box = el("input", { type: "checkbox", ...labelled, onchange: () => set(box.checked) });
  updates.push(() => (box.checked = state.values[knob.key]));
  return { beside: box };
}

function roundedRange(knob, { values, percent }) {
  const snapped = (end) =>
    clamp(tidy(Math.round(end / knob.step) * knob.step), ...rangeOf(knob, values));
  return drawnRange(knob, { values, ranges: {}, percent }).map(snapped);
}

function ends(knob, state, actions) {
  const boxes = ["Least", "Most"].map((word, side) => {
    const take = (value) => {
      const range = drawnRange(knob, state).with(side, value);
      // An end that is typed past the other takes the other along.
      actions.limit(knob.key, range[0] > range[1] ? [value, value] : range);
    };
    return numberBox(
      `${word} ${knob.key} to draw`,
      () => tidy(drawnRange(knob, state)[side]),
      take,
    );
  });
  return ["Draw from", boxes[0], "to", boxes[1]];
}

function ticks(knob, state, actions) {
  const options = optionsOf(knob);
  const onchange = () => {
    const ticked = options.filter((_, index) => boxes[index].checked);
    actions.limit(knob.key, ticked.length ? ticked : undefined);
  };
  const boxes = options.map(() => el("input", { type: "checkbox", onchange }));
  updates.push(() =>
    boxes.forEach(
      (box, index) => (box.checked = [state.ranges[knob.key]].flat().includes(options[index])),
    ),
  );
  const words = knob.options ?? ["off", "on"];
  return [
    "Draw from",
    boxes.map((box, index) => el("label", { class: "check" }, box, words[index])),
  ];
}
