// Many models on one sheet, the most changed first. Only those that have been on screen are read.

import { $, counted, el, fill, say, setOptions, shortcuts, toast } from "./dom.js";
import { kept, remember } from "./place.js";
import { STEP, identity, pause, pauseLeft, record, unanswered, waitsAt } from "./reviews.js";
import { changeOf, knownChange, tileOf } from "./tile.js";

const PER_SHEET = 48;
const EVERY = "";

const ticks = kept("ticks"); // by model and subject, where the reader has chosen

let desk; // {models, open, update}
let group = EVERY;
let sheet = 0;
let entries = new Map(); // by name: {model, change, and once it is shown node, tick, seen}
let tiles = []; // those on this sheet
let measuring = false;
let giving = false;

const watcher = new IntersectionObserver(
  (sightings) => {
    for (const tile of entries.values())
      tile.seen ||= sightings.some(
        ({ target, intersectionRatio }) => target === tile.node && intersectionRatio >= 0.5,
      );
    updateButton();
  },
  { threshold: 0.5 },
);

export function connectContact(given) {
  desk = given;
}

export const contactPlace = () => ({ contact: `${sheet + 1}`, group });

// With no `place`, where it was last.
export function showContact(place = contactPlace()) {
  [sheet, group] = [Math.max(0, Number(place.contact) - 1) || 0, place.group ?? EVERY];
  watcher.disconnect();
  entries = new Map();
  $("contact-tiles").parentElement.scrollTop = 0;
  noticeOnContact(desk.models());
}

// Models join the sheet as a build makes them. No picture is swapped under the reader's hand.
export function noticeOnContact(models) {
  if ($("contact").hidden) return;
  const waiting = models.filter((model) => waitsAt(model, STEP.sheet));
  for (const model of waiting) if (!entries.has(model.model)) entries.set(model.model, { model });
  const version = (model) => `${identity(model, STEP.sheet)} ${model.history}`;
  const today = new Set(waiting.map(version));
  $("contact-state").hidden = [...entries.values()].every(({ model }) => today.has(version(model)));
  layOut();
  measure();
}

// One at a time, which leaves the browser's other connections free.
async function measure() {
  if (measuring) return;
  measuring = true;
  for (let entry; !$("contact").hidden && (entry = inGroup().find(({ change }) => !change)); ) {
    entry.change = await changeOf(entry.model);
    layOut();
  }
  measuring = false;
}

const inGroup = () =>
  [...entries.values()].filter(({ model }) => group === EVERY || model.uses.includes(group));
const byChange = ({ change: a }, { change: b }) => b.rank[0] - a.rank[0] || b.rank[1] - a.rank[1];

function layOut() {
  showGroups();
  for (const entry of inGroup()) entry.change ??= knownChange(entry.model);
  const measured = inGroup().filter(({ change }) => change);
  const sheets = Math.max(1, Math.ceil(inGroup().length / PER_SHEET));
  sheet = Math.min(sheet, sheets - 1);
  const here = measured.sort(byChange).slice(sheet * PER_SHEET, (sheet + 1) * PER_SHEET);
  if (!here.length) {
    const words = entries.size ? "Comparing with the game…" : "No sheet waits for a reader.";
    fill($("contact-tiles"), el("p", { class: "empty" }, words));
  } else if (here.length !== tiles.length || here.some((tile, at) => tile !== tiles[at])) {
    fill($("contact-tiles"), here.map(nodeOf));
  }
  tiles = here;
  $("contact-tiles").classList.toggle(
    "paired",
    here.some(({ model }) => model.before),
  );
  say($("contact-place"), `${sheet + 1} of ${sheets}`);
  $("contact-previous").disabled = sheet === 0;
  $("contact-next").disabled = sheet === sheets - 1;
  updateButton();
}

// All of them, then those that share a texture or a kit's file, the largest group first.
function showGroups() {
  const users = new Map();
  for (const { model } of entries.values())
    for (const path of model.uses) users.set(path, (users.get(path) ?? 0) + 1);
  const shared = [...users].filter(([, count]) => count > 1).sort((a, b) => b[1] - a[1]);
  const groups = new Map([[EVERY, entries.size], ...shared]);
  if (!groups.has(group)) group = EVERY;
  const label = (path) =>
    `${path === EVERY ? "All that wait" : `Those that use ${path}`} (${groups.get(path)})`;
  const menu = $("contact-group");
  if (menu.textContent !== [...groups.keys()].map(label).join(""))
    setOptions(menu, [...groups.keys()], group, label);
  menu.value = group;
}

function nodeOf(entry) {
  if (entry.node) return entry.node;
  const { model, change } = entry;
  const key = `${model.model} ${model.subject}`;
  // One that was rejected before, or couldn't be compared, is ticked only by the reader.
  const checked = ticks.get(key) ?? !(unanswered(model).length || change.error);
  const onchange = () => {
    ticks.set(key, entry.tick.checked);
    updateButton();
  };
  entry.tick = el("input", { type: "checkbox", checked, onchange });
  entry.node = tileOf(model, change, entry.tick, {
    onopen: () => desk.open(model),
    onload: () => watcher.observe(entry.node), // scrolling past an empty frame shows nothing
  });
  return entry.node;
}

const ticked = () => tiles.filter(({ tick }) => tick.checked);
const chosen = () =>
  ticked()
    .filter(({ seen }) => seen)
    .map(({ model }) => model);

function updateButton() {
  const unseen = ticked().length - chosen().length;
  const left = inGroup().filter(({ change }) => !change).length;
  fill(
    $("contact-read"),
    `Read ${counted(chosen().length, "model")} `,
    el("kbd", {}, "R"),
  ).disabled = giving || !chosen().length;
  $("contact-hint").textContent =
    (left && `Comparing ${left} more with the game…`) ||
    (unseen && `Scroll to see ${unseen} more.`) ||
    (tiles.length ? "Untick any that need a closer look." : "");
}

$("contact-read").onclick = async (event) => {
  if (event.detail > 1) return;
  giving = true;
  pause();
  updateButton();
  try {
    const word = { note: "Read on a contact sheet.", together: true };
    const { recorded, refused } = await record(chosen(), STEP.sheet, word);
    const reasons = refused.slice(0, 3).map(({ model, reason }) => ` ${model}: ${reason}.`);
    const tally = refused.length ? ` Refused ${refused.length}.` : "";
    toast(`Read ${counted(recorded.length, "model")}.${tally}${reasons.join("")}`, Boolean(tally));
    desk.update(recorded);
    showContact();
  } catch (error) {
    toast(error.message, true);
  }
  setTimeout(() => {
    giving = false;
    updateButton();
  }, pauseLeft());
};

function turnTo(page, path = group) {
  [sheet, group] = [page, path];
  remember(contactPlace());
  $("contact-tiles").parentElement.scrollTop = 0;
  layOut();
  measure();
}

$("contact-again").onclick = () => showContact();
$("contact-group").onchange = ({ target }) => {
  target.blur(); // so that R reads, and doesn't choose from the menu
  turnTo(0, target.value);
};
$("contact-previous").onclick = () => turnTo(sheet - 1);
$("contact-next").onclick = () => turnTo(sheet + 1);
shortcuts($("contact"), { r: () => $("contact-read").click() });
