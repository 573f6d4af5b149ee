// One sheet or comparison at a time. What is on screen changes only when the reader moves on.

import { $, ask, counted, el, fill, leaveOnEnter, press, say, shortcuts, toast } from "./dom.js";
import { kept } from "./place.js";
import {
  STEP,
  identity,
  pause,
  pauseLeft,
  pictureOf,
  record,
  requireName,
  reviewLine,
  stepOf,
  unanswered,
  warningsOf,
} from "./reviews.js";

const notes = kept("notes"); // by model: typed, and not yet given

let desk; // {queue, open, update, close}
let item = null; // {model, step}, as it was when its picture was asked for
let ready = false; // whether that picture is on screen, and no review of it is under way
let placeInQueue = -1;

export const reading = () => item;
const isComparison = () => item.step === STEP.comparison;
const isApproval = () => item.step === STEP.approval;
const picturedStep = () => (isComparison() ? STEP.comparison : STEP.sheet);
const losses = () => (isComparison() ? item.model.losses : []);
const indexIn = (queue) =>
  queue.findIndex(({ model, step }) => model.model === item.model.model && step === item.step);

export function connectReader(given) {
  desk = given;
}

export function read(next) {
  const { model } = (item = next);
  const queue = desk.queue();
  placeInQueue = indexIn(queue);
  const old = model.replaces ?? "the version in the game";
  say($("reader-title"), isComparison() ? `${model.model}, in place of ${old}` : model.model);
  say(
    $("reader-about"),
    [
      model.class,
      counted(model.triangles ?? 0, "triangle"),
      model.subject.slice(0, 12),
      model.brief,
    ].join(" · "),
  );
  say(
    $("reader-place"),
    placeInQueue < 0 ? `${queue.length} waiting` : `${placeInQueue + 1} of ${queue.length}`,
  );
  showState(model);
  showHistory(model);
  press($("tab-sheet"), !isComparison());
  press($("tab-compare"), isComparison());
  $("tab-compare").parentElement.hidden = !model.compared;
  $("approve").classList.toggle("primary", isApproval());
  fill($("read"), losses().length ? "Accept the losses " : "Read ", el("kbd", {}, "R"));
  $("read").hidden = isApproval();
  $("reader-note").value = notes.get(model.model) ?? "";
  showPicture(next);
}

function showPicture(shown) {
  setReady(false);
  const picture = el("img", {
    alt: `The ${isComparison() ? "comparison" : "sheet"} of ${shown.model.model}`,
    src: pictureOf(shown.model, isComparison() ? "compare" : "sheet"),
    onclick: toggleSize,
  });
  fill($("reader-picture"), picture);
  picture.onload = () => setTimeout(() => item === shown && setReady(true), pauseLeft());
  picture.onerror = async () => {
    const { error } = await fetch(picture.src)
      .then((response) => response.json())
      .catch(() => ({}));
    if (item === shown)
      fill(
        $("reader-picture"),
        el("p", { class: "empty" }, error ?? "The picture can't be shown."),
      );
  };
}

function showState(model) {
  const step = stepOf(model, picturedStep());
  const rejections = unanswered(model);
  const isExplained = rejections.some((each) => each.current && each.step === step.number);
  const isWrong = ["failed", "stale"].includes(step.state) || (step.state === "unread" && step.by);
  const lines = [isWrong && !isExplained && step.reason, model.lookalike, ...model.changes];
  fill(
    $("reader-state"),
    rejections.map((review) => el("span", { class: "bad" }, reviewLine(review))),
    [...lines, ...warningsOf(model)].map((line) => line && el("span", {}, line)),
  ).hidden = !$("reader-state").childElementCount;
}

function showHistory({ reviews }) {
  fill(
    $("reader-history"),
    reviews.toReversed().map((review) => el("li", {}, reviewLine(review))),
  ).hidden = !reviews.length;
}

export function noticeChange(models) {
  const now = item && models.find(({ model }) => model === item.model.model);
  if ($("reader").hidden || !now) return;
  const isRebuilt = identity(now, picturedStep()) !== identity(item.model, picturedStep());
  if (!isRebuilt && now.history === item.model.history) return;
  // Whoever is in another program, such as Blender, can't be about to pass the old picture.
  if (isRebuilt && now.sealed && !document.hasFocus()) return desk.open(now, item.step, true);
  const again = el("button", { onclick: () => desk.open(now, item.step) }, "Show the new one");
  const news = isRebuilt
    ? "It has been rebuilt since this picture was drawn."
    : ["Its reviews have changed. ", now.reviews.slice(-1).map(reviewLine)];
  fill($("reader-state"), el("span", {}, news, " ", again)).hidden = false;
}

function setReady(on) {
  ready = on;
  for (const id of ["read", "reject", "approve"]) $(id).disabled = !on;
}

function move(by) {
  const queue = desk.queue();
  if (!queue.length) return;
  const here = indexIn(queue);
  const { model, step } = queue.at(here < 0 ? Math.min(by, 0) : (here + by) % queue.length);
  desk.open(model, step);
}

async function give(step, word, done) {
  const [given, place] = [item, placeInQueue];
  setReady(false);
  pause();
  try {
    const { recorded, refused } = await record([given.model], step, word);
    desk.update(recorded);
    if (refused.length) throw new Error(`Refused ${given.model.model}: ${refused[0].reason}`);
  } catch (error) {
    if (item === given) setReady(true);
    throw error;
  }
  notes.set(given.model.model, "");
  toast(`${done} ${given.model.model}.`);
  if (item !== given || $("reader").hidden) return;
  const queue = desk.queue();
  const next = place >= 0 && (queue[place] ?? queue[0]);
  if (next) desk.open(next.model, next.step);
  else desk.close();
}

// An action runs only while the picture is on screen and the reader has a name.
const action = (run) => async (event) => {
  try {
    if (!ready || event.detail > 1) return;
    requireName();
    await run($("reader-note").value.trim());
  } catch (error) {
    toast(error.message, true);
  }
};

// A read that does more than usual says so first.
function confirmRead(value, rejections) {
  const lifting = rejections.map(({ by, words }) => `${by} rejected it: “${words}”`);
  const losing = losses().length ? [`The game will lose ${losses().join(", ")}.`] : [];
  const word = { accept_losses: losing.length > 0 };
  ask({
    title: `Pass ${item.model.model}`,
    help: [...lifting, ...losing].join(" "),
    fields: [{ name: "note", label: "Why is that all right?", value }],
    action: losing.length ? "Accept the losses" : "Lift the rejection",
    submit: ({ note }) => give(picturedStep(), { note, ...word }, "Read"),
  });
}

$("read").onclick = action((note) => {
  if (isApproval()) return toast("It has been read, and waits for approval: press A.");
  const holding = unanswered(item.model).filter(
    ({ current, step }) => current && step === picturedStep(),
  );
  if (holding.length || losses().length) return confirmRead(note, holding);
  return give(picturedStep(), { note }, "Read");
});
$("reject").onclick = action((value) =>
  ask({
    title: `Reject ${item.model.model}`,
    help: `Step ${picturedStep()} fails until the model changes, or the rejection is lifted.`,
    fields: [{ name: "note", label: "What is wrong?", value, required: true }],
    action: "Reject",
    submit: ({ note }) => give(picturedStep(), { note, rejected: true }, "Rejected"),
  }),
);
$("approve").onclick = action((value) =>
  ask({
    title: `Approve ${item.model.model}`,
    help: `Step ${STEP.approval} is the owner's own word, and never an agent's.`,
    fields: [{ name: "note", label: "Your words", value, required: true }],
    action: "Approve",
    submit: ({ note }) => give(STEP.approval, { note }, "Approved"),
  }),
);

function toggleSize() {
  press($("full-size"), $("reader-picture").classList.toggle("full"));
}

const showSheet = () =>
  desk.open(item.model, item.model.level === "game" ? STEP.approval : STEP.sheet);
const showComparison = () => item.model.compared && desk.open(item.model, STEP.comparison);

$("full-size").onclick = toggleSize;
$("tab-sheet").onclick = showSheet;
$("tab-compare").onclick = showComparison;
$("previous").onclick = () => move(-1);
$("next").onclick = () => move(1);
$("reader-note").oninput = () => notes.set(item.model.model, $("reader-note").value);
leaveOnEnter($("reader-note"));
shortcuts($("reader"), {
  r: () => $("read").click(),
  x: () => $("reject").click(),
  a: () => $("approve").click(),
  f: toggleSize,
  c: () => (isComparison() ? showSheet() : showComparison()),
  arrowleft: () => move(-1),
  k: () => move(-1),
  arrowright: () => move(1),
  j: () => move(1),
});
