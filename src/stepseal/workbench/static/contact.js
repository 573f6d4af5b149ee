// Many models on one sheet, before and after. Only those that have been on screen are read.

import { $, counted, el, fill, say, setOptions, shortcuts, toast } from "./dom.js";
import { identity, pictureOf, record, waitsAt } from "./reviews.js";

const PER_SHEET = 48;
const EVERY = "";

let desk; // {models, open, update}
let sheet = 0;
let tiles = []; // {model, node, tick, seen}
const setAside = new Set(); // names that were unticked

const watcher = new IntersectionObserver(
  (entries) => {
    for (const tile of tiles)
      tile.seen ||= entries.some(
        ({ target, intersectionRatio }) => target === tile.node && intersectionRatio >= 0.5,
      );
    updateButton();
  },
  { threshold: 0.5 },
);

export function connectContact(given) {
  desk = given;
}

export function showContact() {
  const groups = groupsOf(desk.models().filter((model) => waitsAt(model, 13)));
  const label = (path) =>
    `${path === EVERY ? "All that wait" : `Those that use ${path}`} (${groups.get(path).length})`;
  setOptions($("contact-group"), [...groups.keys()], $("contact-group").value, label);
  const models = groups.get($("contact-group").value);
  const sheets = Math.max(1, Math.ceil(models.length / PER_SHEET));
  sheet = Math.min(sheet, sheets - 1);
  const here = models.slice(sheet * PER_SHEET, (sheet + 1) * PER_SHEET);
  const paired = here.some((model) => model.before);
  watcher.disconnect();
  tiles = here.map((model) => tile(model, paired));
  fill(
    $("contact-tiles"),
    tiles.length
      ? tiles.map(({ node }) => node)
      : el("p", { class: "empty" }, "No sheet waits for a reader."),
  );
  $("contact-tiles").classList.toggle("paired", paired);
  $("contact-tiles").parentElement.scrollTop = 0;
  say($("contact-place"), `${sheet + 1} of ${sheets}`);
  $("contact-previous").disabled = sheet === 0;
  $("contact-next").disabled = sheet === sheets - 1;
  $("contact-state").hidden = true;
  updateButton();
}

// An empty sheet fills by itself. Pictures are never swapped under the reader's hand.
export function noticeOnContact(models) {
  if ($("contact").hidden) return;
  if (!tiles.length) return showContact();
  const today = new Set(models.map(identity));
  $("contact-state").hidden = tiles.every(({ model }) => today.has(identity(model)));
}

// All of them, then those that share a texture or a kit's file, the largest group first.
function groupsOf(models) {
  const byFile = new Map();
  for (const model of models) {
    for (const path of model.uses)
      byFile
        .set(path, byFile.get(path) ?? [])
        .get(path)
        .push(model);
  }
  const shared = [...byFile]
    .filter(([, users]) => users.length > 1)
    .sort((a, b) => b[1].length - a[1].length);
  return new Map([[EVERY, models], ...shared]);
}

function tile(model, paired) {
  const figure = (picture, caption) =>
    el("figure", {}, paired && el("figcaption", {}, caption), picture);
  const after = el("img", { alt: `${model.model} now`, src: pictureOf(model, "thumb") });
  const before = model.before
    ? figure(
        el("img", {
          alt: `${model.model} before`,
          src: pictureOf({ ...model, subject: model.before.subject }, "thumb"),
        }),
        model.before.installed ? "Before, in the game" : "Before",
      )
    : paired && figure(el("span"), "No earlier picture");
  const tick = el("input", { type: "checkbox", checked: !setAside.has(model.model) });
  const open = el(
    "button",
    {
      class: "quiet",
      "aria-label": `Open the sheet of ${model.model}`,
      onclick: () => desk.open(model),
    },
    "Open",
  );
  const pair = el(
    "div",
    { class: "pair", onclick: () => tick.click() },
    before,
    figure(after, "After"),
  );
  const node = el(
    "div",
    { class: "tile" },
    pair,
    el("div", { class: "spread" }, el("label", { class: "check" }, tick, model.model), open),
  );
  after.onload = () => watcher.observe(node); // scrolling past an empty frame shows nothing
  tick.onchange = () => {
    setAside[tick.checked ? "delete" : "add"](model.model);
    updateButton();
  };
  return { model, node, tick, seen: false };
}

const ticked = () => tiles.filter(({ tick }) => tick.checked);
const chosen = () =>
  ticked()
    .filter(({ seen }) => seen)
    .map(({ model }) => model);

function updateButton() {
  const unseen = ticked().length - chosen().length;
  fill(
    $("contact-read"),
    `Read ${counted(chosen().length, "model")} `,
    el("kbd", {}, "R"),
  ).disabled = !chosen().length;
  $("contact-hint").textContent = unseen
    ? `Scroll to see ${unseen} more.`
    : tiles.length
      ? "Untick any that need a closer look."
      : "";
}

$("contact-read").onclick = async () => {
  $("contact-read").disabled = true;
  try {
    const { recorded, refused } = await record(chosen(), 13, { note: "Read on a contact sheet.", together: true });
    const reasons = refused.slice(0, 3).map(({ model, reason }) => ` ${model}: ${reason}.`);
    toast(
      `Read ${counted(recorded.length, "model")}.${refused.length ? ` Refused ${refused.length}.` : ""}${reasons.join("")}`,
      refused.length > 0,
    );
    desk.update(recorded);
    showContact();
  } catch (error) {
    toast(error.message, true);
    updateButton();
  }
};

function turnTo(page) {
  sheet = page;
  showContact();
}

$("contact-again").onclick = showContact;
$("contact-group").onchange = () => turnTo(0);
$("contact-previous").onclick = () => turnTo(sheet - 1);
$("contact-next").onclick = () => turnTo(sheet + 1);
shortcuts($("contact"), { r: () => $("contact-read").click() });
