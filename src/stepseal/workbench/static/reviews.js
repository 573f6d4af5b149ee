// What the desk's views share: the review steps, pictures of a model, and recording a review.

import { address, post } from "./api.js";
import { $, el, leaveOnEnter } from "./dom.js";

// The server's numbers for `sheet`, `comparison` and `approval`.
export const STEP = {};

export const stepOf = (model, number) => model.steps.find((step) => step.number === number);
export const waitsAt = (model, number) => model.sealed && stepOf(model, number).state === "unread";

// A browser reuses a picture whose address it knows, so the address names all that went into it.
export function pictureOf(model, kind) {
  const step = { sheet: STEP.sheet, compare: STEP.comparison }[kind];
  const drawn = step && stepOf(model, step).drawn;
  return address("picture", {
    model: model.model,
    subject: model.subject,
    kind,
    ...(step && { manifest: model.manifest }),
    ...(drawn && { drawn }),
  });
}

// Differs when a picture of that step would.
export const identity = (model, step) =>
  [model.model, model.subject, model.manifest, stepOf(model, step).drawn].join(" ");

export function thumbnail(model) {
  if (!model.sealed && !model.thumbnail) return el("span", { class: "thumb" });
  return el("img", { class: "thumb", loading: "lazy", alt: "", src: pictureOf(model, "thumb") });
}

export const warningsOf = (model) =>
  model.steps.flatMap(({ number, name, warnings }) =>
    warnings.map((warning) => `Step ${number} ${name}: ${warning}`),
  );

// Rejections that the next reader must see, though they may be of earlier bytes.
export const unanswered = (model) => model.reviews.filter((review) => review.unanswered);

const TONES = { "an agent": "warn", signed: "good" };

export function reviewLine({ action, by, caveats, date, words }) {
  return [
    `${action[0].toUpperCase()}${action.slice(1)} by ${by}`,
    caveats.map((caveat) => [" ", el("span", { class: `tag ${TONES[caveat] ?? ""}` }, caveat)]),
    " ",
    el("time", {}, date),
    words && [" ", el("q", {}, words)],
  ];
}

export function requireName() {
  if ($("reader-name").value.trim()) return;
  $("reader-name").focus();
  throw new Error("Type your name first: it goes into the record.");
}

// `models` are the very rows that were on screen, so the server refuses any that have changed.
export function record(models, step, word) {
  requireName();
  const seen = (row) => {
    const { model, subject, manifest, history } = row;
    const { drawn } = stepOf(row, step);
    return { model, subject, manifest, history, ...(drawn && { drawn }) };
  };
  return post("reviews", {
    models: models.map(seen),
    step,
    by: $("reader-name").value.trim(),
    agent: $("reader-agent").checked,
    ...word,
  });
}

// After a review, the next thing on screen can't be reviewed at once: that is a double click.
const PAUSE_MS = 600;
let pausedUntil = 0;
export const pause = () => (pausedUntil = performance.now() + PAUSE_MS);
export const pauseLeft = () => Math.max(0, pausedUntil - performance.now());

$("reader-name").value = localStorage.getItem("reader") ?? "";
$("reader-name").oninput = () => localStorage.setItem("reader", $("reader-name").value);
leaveOnEnter($("reader-name"));
$("reader-agent").checked = localStorage.getItem("agent") === "true";
$("reader-agent").onchange = () => localStorage.setItem("agent", $("reader-agent").checked);
