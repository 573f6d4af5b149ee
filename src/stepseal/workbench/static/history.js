// The designs that the artist has been through, for Undo and Redo. They outlast a reload.
// A design is a spec, with its `modelClass` and the `pick` that it started from.

import { $ } from "./dom.js";
import { kept } from "./place.js";

const MOST = 500;
const store = kept("history");
let designs = store.get("designs") ?? [];
let index = store.get("index") ?? -1;

export const present = () => designs[index];

// A step that Undo takes back. Like any editor's, it ends what Redo could bring back.
export function record(design) {
  if (JSON.stringify(design) === JSON.stringify(present())) return;
  designs = [...designs.slice(0, index + 1), design].slice(-MOST);
  index = designs.length - 1;
  save();
}

// A change that is no step of its own, such as a name.
export function amend(changes) {
  designs[index] = { ...present(), ...changes };
  save();
}

// Whether there was a design to go to.
export function move(steps) {
  if (!designs[index + steps]) return false;
  index += steps;
  save();
  return true;
}

function save() {
  store.set("designs", designs);
  store.set("index", index);
  showButtons();
}

function showButtons() {
  $("undo").disabled = index < 1;
  $("redo").disabled = index >= designs.length - 1;
}

showButtons();
