// One model on a contact sheet: how it has changed, and its pictures.

import { address, get } from "./api.js";
import { el } from "./dom.js";
import { pictureOf, reviewLine, unanswered, warningsOf } from "./reviews.js";

const WHOLLY_NEW = { rank: [Number.MAX_VALUE, 0], pixels: null };
const NOT_INSTALLED = { ...WHOLLY_NEW, words: "not in the game yet" };

const measured = new Map();
const keyOf = ({ model, subject, before }) => `${model} ${subject} ${before.subject}`;

export const knownChange = (model) =>
  model.before?.installed ? measured.get(keyOf(model)) : NOT_INSTALLED;

export async function changeOf(row) {
  try {
    const change = await get("change", { model: row.model, subject: row.subject });
    measured.set(keyOf(row), change);
    return change;
  } catch (error) {
    return { ...WHOLLY_NEW, words: error.message, error: true };
  }
}

export function tileOf(model, change, tick, { onopen, onload }) {
  const [captions, pictures] = picturesOf(model, change);
  pictures.at(-1).onload = onload;
  const open = { class: "quiet", "aria-label": `Open the sheet of ${model.model}`, onclick: onopen };
  return el(
    "div",
    { class: "tile" },
    el(
      "div",
      { class: "captions" },
      captions.map((caption) => el("span", {}, caption)),
    ),
    el("div", { class: "pair", onclick: () => tick.click() }, pictures),
    el(
      "div",
      { class: "spread" },
      el("label", { class: "check" }, tick, model.model),
      el("button", open, "Open"),
    ),
    el("p", { class: change.pixels === 0 ? "good" : "help" }, change.words),
    unanswered(model).map((review) => el("p", { class: "bad" }, reviewLine(review))),
    [...model.changes, ...warningsOf(model)].map((line) => el("p", { class: "warn" }, line)),
  );
}

function picturesOf(row, change) {
  const { model, subject, before } = row;
  if (change.pixels !== null) {
    const src = address("picture", { model, subject, kind: "change", against: before.subject });
    const alt = `${model} in the game, now, and its changed pixels`;
    return [["In the game", "New", "Changed"], [el("img", { class: "strip", alt, src })]];
  }
  const now = el("img", { alt: `${model} now`, src: pictureOf(row, "thumb") });
  if (!before || before.installed || subject.startsWith(before.subject)) return [[], [now]];
  const src = pictureOf({ ...row, subject: before.subject }, "thumb");
  return [
    ["The last build", "New"],
    [el("img", { alt: `${model} before`, src }), now],
  ];
}
