// The review desk: the queue, and which of the three views is open.

import { get } from "./api.js";
import { connectContact, contactPlace, noticeOnContact, showContact } from "./contact.js";
import { $, el, fill, number, press, say, shortcuts } from "./dom.js";
import { showMatrix } from "./matrix.js";
import { isAtDesk, kept, place, remember } from "./place.js";
import { connectReader, noticeChange, read, reading } from "./reader.js";
import { STEP, thumbnail, waitsAt } from "./reviews.js";

const POLL_MS = 1000;
const MOST_LISTED = 100;
const isRejected = (model, step) =>
  model.sealed && model.reviews.some((each) => each.step === step && each.unanswered && each.current);
const QUEUES = [
  { heading: "Sheets to read", roles: ["sheet"], holds: waitsAt, waits: true },
  { heading: "Comparisons to read", roles: ["comparison"], holds: waitsAt, waits: true },
  {
    heading: "Ready to approve",
    roles: ["approval"],
    holds: (model) => model.level === "game",
    waits: true,
  },
  { heading: "Rejected", roles: ["sheet", "comparison"], holds: isRejected, waits: false },
];

const scrolls = kept("scrolls");

let overview = { steps: [], levels: {}, models: [] };
let asked = 0;
let shown = 0;

const itemsOf = ({ roles, holds }) =>
  overview.models.flatMap((model) =>
    roles
      .map((role) => ({ model, step: STEP[role] }))
      .filter(({ step }) => holds(model, step)),
  );
const queue = () => QUEUES.filter(({ waits }) => waits).flatMap(itemsOf);

export async function refresh() {
  const turn = ++asked;
  const latest = await get("models").catch(() => null); // the page's banner says why
  if (!latest || turn < shown) return;
  shown = turn;
  if (JSON.stringify(latest) !== JSON.stringify(overview)) show(latest);
}

// Takes in the rows that a review has changed, with no wait for all the others.
function update(rows) {
  shown = ++asked;
  show({
    ...overview,
    models: overview.models.map((old) => rows.find(({ model }) => model === old.model) ?? old),
  });
}

function show(latest) {
  const isFirst = !overview.steps.length;
  overview = latest;
  Object.assign(STEP, overview.roles);
  say($("waiting"), queue().length ? number(queue().length) : "");
  $("signing").hidden = !overview.signing;
  showQueue();
  if (!$("models").hidden) showMatrix(overview, open);
  noticeChange(overview.models);
  noticeOnContact(overview.models);
  if (isFirst) followAddress();
}

// A large project is asked less often, so that this never takes much of the machine.
export async function watch(first = true) {
  const started = performance.now();
  if (first || (!$("desk").hidden && !document.hidden)) await refresh();
  setTimeout(() => watch(false), POLL_MS + 10 * (performance.now() - started));
}

function switchTo(view) {
  for (const id of ["models", "reader", "contact"]) $(id).hidden = id !== view;
  press($("show-models"), view === "models");
  press($("show-contact"), view === "contact");
  markQueue();
}

function showModels(replace = false) {
  switchTo("models");
  showMatrix(overview, open);
  $("matrix").scrollTop = scrolls.get("matrix") ?? 0;
  remember({ find: $("filter").value }, replace);
}

function showContactSheets(where, replace = false) {
  switchTo("contact");
  showContact(where);
  remember(contactPlace(), replace);
}

function open(model, step = model.level === "game" ? STEP.approval : STEP.sheet, replace = false) {
  read({ model, step });
  switchTo("reader");
  $("reader-title").focus();
  remember({ model: model.model, step }, replace);
}

// After Back, Forward or a reload.
function followAddress() {
  if (!overview.steps.length || (location.hash && !isAtDesk())) return;
  const where = place();
  const model = overview.models.find((each) => each.model === where.model && each.sealed);
  const step = Object.values(STEP).find((each) => `${each}` === where.step);
  if (model) return open(model, step, true);
  if (where.contact) return showContactSheets(where, true);
  $("filter").value = where.find ?? "";
  switchTo("models"); // the address stays as it is: an empty one may mean the sliders
  showMatrix(overview, open);
  $("matrix").scrollTop = scrolls.get("matrix") ?? 0;
}

function showQueue() {
  const entry = ({ model, step }) =>
    el(
      "button",
      { class: "queued", "data-item": `${step} ${model.model}`, onclick: () => open(model, step) },
      thumbnail(model),
      el("span", {}, model.model),
    );
  const sections = QUEUES.map((each) => {
    const items = itemsOf(each);
    const more =
      items.length > MOST_LISTED &&
      el("p", { class: "help" }, `and ${number(items.length - MOST_LISTED)} more`);
    return (
      items.length > 0 && [
        el("h3", {}, `${each.heading} · ${number(items.length)}`),
        items.slice(0, MOST_LISTED).map(entry),
        more,
      ]
    );
  });
  fill(
    $("queue"),
    !queue().length && el("p", { class: "help" }, "Nothing waits for a reader."),
    sections,
  );
  $("start-queue").disabled = !queue().length;
  markQueue();
}

function markQueue() {
  const current = !$("reader").hidden && `${reading().step} ${reading().model.model}`;
  for (const button of $("queue").querySelectorAll(".queued")) {
    button.setAttribute("aria-current", button.dataset.item === current);
    if (button.dataset.item === current) button.scrollIntoView({ block: "nearest" });
  }
}

$("show-models").onclick = () => showModels();
$("show-contact").onclick = () => showContactSheets();
$("start-queue").onclick = () => open(queue()[0].model, queue()[0].step);
$("filter").oninput = () => showModels(true);
$("matrix").onscroll = () => $("models").hidden || scrolls.set("matrix", $("matrix").scrollTop);
addEventListener("hashchange", followAddress);
shortcuts($("desk"), {
  m: showModels,
  escape: showModels,
  t: showContactSheets,
  q: () => $("start-queue").click(),
});
connectReader({ queue, open, update, close: showModels });
connectContact({ models: () => overview.models, open, update });
