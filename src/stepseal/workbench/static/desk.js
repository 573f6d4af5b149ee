// The review desk: the queue, and which of the three views is open.

import { get } from "./api.js";
import { connectContact, noticeOnContact, showContact } from "./contact.js";
import { $, el, fill, number, press, say, shortcuts } from "./dom.js";
import { showMatrix } from "./matrix.js";
import { connectReader, noticeChange, read, reading } from "./reader.js";
import { stepOf, thumbnail, waitsAt } from "./reviews.js";

const POLL_MS = 3000;
const MOST_LISTED = 100;
const isRejected = (model, step) =>
  model.sealed && stepOf(model, step).state === "failed" && stepOf(model, step).by;
const QUEUES = [
  { heading: "Sheets to read", steps: [13], holds: waitsAt, waits: true },
  { heading: "Comparisons to read", steps: [14], holds: waitsAt, waits: true },
  {
    heading: "Ready to approve",
    steps: [19],
    holds: (model) => model.level === "game",
    waits: true,
  },
  { heading: "Rejected", steps: [13, 14], holds: isRejected, waits: false },
];

let overview = { steps: [], models: [] };
let asked = 0;
let shown = 0;

const itemsOf = ({ steps, holds }) =>
  overview.models.flatMap((model) =>
    steps.filter((step) => holds(model, step)).map((step) => ({ model, step })),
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
  overview = latest;
  say($("waiting"), queue().length ? number(queue().length) : "");
  $("signing").hidden = !overview.signing;
  showQueue();
  if (!$("models").hidden) showMatrix(overview, open);
  noticeChange(overview.models);
  noticeOnContact(overview.models);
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
  if (view === "models") showMatrix(overview, open);
  if (view === "contact") showContact();
  markQueue();
}

function open(model, step = 13) {
  read({ model, step });
  switchTo("reader");
  $("reader-title").focus();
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

$("show-models").onclick = () => switchTo("models");
$("show-contact").onclick = () => switchTo("contact");
$("start-queue").onclick = () => open(queue()[0].model, queue()[0].step);
$("filter").oninput = () => showMatrix(overview, open);
shortcuts($("desk"), {
  m: () => switchTo("models"),
  escape: () => switchTo("models"),
  t: () => switchTo("contact"),
  q: () => $("start-queue").click(),
});
connectReader({ queue, open, update, close: () => switchTo("models") });
connectContact({ models: () => overview.models, open, update });
