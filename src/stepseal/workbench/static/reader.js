// One sheet or comparison at a time. What is on screen changes only when the reader moves on.

import { $, ask, counted, el, fill, leaveOnEnter, press, say, shortcuts, toast } from "./dom.js";
import { byline, identity, pictureOf, record, requireName, stepOf } from "./reviews.js";

let desk; // {queue, open, update, close}
let item = null; // {model, step}, as it was when its picture was asked for
let ready = false; // whether that picture is on screen, and no word on it is under way
let placeInQueue = -1;

export const reading = () => item;
const picturedStep = () => (item.step === 14 ? 14 : 13);
const indexIn = (queue) =>
  queue.findIndex(({ model, step }) => model.model === item.model.model && step === item.step);

export function connectReader(given) {
  desk = given;
}

export function read(next) {
  const { model, step } = (item = next);
  const kind = step === 14 ? "compare" : "sheet";
  const queue = desk.queue();
  placeInQueue = indexIn(queue);
  say(
    $("reader-title"),
    step === 14 ? `${model.model}, in place of ${model.replaces}` : model.model,
  );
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
  press($("tab-sheet"), step !== 14);
  press($("tab-compare"), step === 14);
  $("tab-compare").parentElement.hidden = !model.replaces;
  $("approve").classList.toggle("primary", step === 19);
  $("read").classList.toggle("primary", step !== 19);
  $("reader-note").value = "";
  setReady(false);
  const picture = el("img", {
    alt: `The ${kind === "sheet" ? "sheet" : "comparison"} of ${model.model}`,
    src: pictureOf(model, kind),
    onclick: toggleSize,
  });
  fill($("reader-picture"), picture);
  picture.onload = () => item === next && setReady(true);
  picture.onerror = async () => {
    const { error } = await fetch(picture.src)
      .then((response) => response.json())
      .catch(() => ({}));
    if (item === next)
      fill(
        $("reader-picture"),
        el("p", { class: "empty" }, error ?? "The picture can't be shown."),
      );
  };
}

function showState(model) {
  const step = stepOf(model, picturedStep());
  const lines = [
    step.by &&
      step.state === "passed" && ["Read by ", byline(step), step.note && ` “${step.note}”`],
    (["failed", "stale"].includes(step.state) || (step.state === "unread" && step.by)) &&
      step.reason,
    model.lookalike,
    ...model.steps.flatMap(({ number, name, warnings }) =>
      warnings.map((warning) => `Step ${number} ${name}: ${warning}`),
    ),
  ].filter(Boolean);
  fill(
    $("reader-state"),
    lines.map((line) => el("span", {}, line)),
  ).hidden = !lines.length;
}

export function noticeChange(models) {
  const now = item && models.find(({ model }) => model === item.model.model);
  if ($("reader").hidden || !now || identity(now) === identity(item.model)) return;
  const again = el("button", { onclick: () => desk.open(now, item.step) }, "Show the new one");
  fill(
    $("reader-state"),
    el("span", {}, "It has been rebuilt since this picture was drawn. ", again),
  ).hidden = false;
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
  try {
    const { recorded, refused } = await record([given.model], step, word);
    desk.update(recorded);
    if (refused.length) throw new Error(`Refused ${given.model.model}: ${refused[0].reason}`);
  } catch (error) {
    if (item === given) setReady(true);
    throw error;
  }
  toast(`${done} ${given.model.model}.`);
  if (item !== given || $("reader").hidden) return;
  const queue = desk.queue();
  const next = place >= 0 && (queue[place] ?? queue[0]);
  if (next) desk.open(next.model, next.step);
  else desk.close();
}

// An action runs only while the picture is on screen and the reader has a name.
const action = (run) => async () => {
  try {
    if (!ready) return;
    requireName();
    await run($("reader-note").value.trim());
  } catch (error) {
    toast(error.message, true);
  }
};

$("read").onclick = action((note) => give(picturedStep(), { note }, "Read"));
$("reject").onclick = action((value) =>
  ask({
    title: `Reject ${item.model.model}`,
    help: `Step ${picturedStep()} fails until somebody reads it again.`,
    fields: [{ name: "note", label: "What is wrong?", value, required: true }],
    action: "Reject",
    submit: ({ note }) => give(picturedStep(), { note, rejected: true }, "Rejected"),
  }),
);
$("approve").onclick = action((value) =>
  ask({
    title: `Approve ${item.model.model}`,
    help: "Step 19 is the owner's own word, and never an agent's.",
    fields: [{ name: "note", label: "Your words", value, required: true }],
    action: "Approve",
    submit: ({ note }) => give(19, { note }, "Approved"),
  }),
);

function toggleSize() {
  press($("full-size"), $("reader-picture").classList.toggle("full"));
}

$("full-size").onclick = toggleSize;
$("tab-sheet").onclick = () => desk.open(item.model, 13);
$("tab-compare").onclick = () => desk.open(item.model, 14);
$("previous").onclick = () => move(-1);
$("next").onclick = () => move(1);
leaveOnEnter($("reader-note"));
shortcuts($("reader"), {
  r: () => $("read").click(),
  x: () => $("reject").click(),
  a: () => $("approve").click(),
  f: toggleSize,
  c: () => item.model.replaces && desk.open(item.model, item.step === 14 ? 13 : 14),
  arrowleft: () => move(-1),
  k: () => move(-1),
  arrowright: () => move(1),
  j: () => move(1),
});
