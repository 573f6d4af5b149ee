// Every model against the 19 steps, with what is wrong and what to type next.

import { $, counted, el, fill, number, say } from "./dom.js";
import { reviewLine, thumbnail, unanswered, warningsOf } from "./reviews.js";

const MARKS = {
  passed: "✓",
  does_not_apply: "–",
  unread: "?",
  stale: "~",
  failed: "✕",
  not_done: "·",
};
const LEVELS = { install: "Ready to install", game: "Ready for the game", approved: "Approved" };
const MOST_REVIEWS = 3;
const PAGE = 100;

let limit = PAGE;
let levelEnds = [];

const words = (state) => state.replaceAll("_", " ");
const dot = (state, label) =>
  el(
    "span",
    { class: `dot ${state}`, role: "img", title: label, "aria-label": label },
    MARKS[state],
  );
const column = (step) => `step${levelEnds.includes(step) ? " last-of-level" : ""}`;

export function showMatrix(overview, open) {
  levelEnds = Object.values(overview.levels).slice(0, -1);
  say($("models-title"), counted(overview.models.length, "model"));
  if (!overview.models.length) {
    const fix = "Add one under `models` or `packs` in pipeline.yaml, then run `stepseal build`.";
    return fill(
      $("matrix"),
      el(
        "div",
        { class: "empty" },
        el("h2", {}, "This project has no models yet"),
        el("p", {}, fix),
      ),
    );
  }
  const filter = $("filter").value.toLowerCase();
  const found = overview.models.filter((model) =>
    `${model.model} ${model.class}`.toLowerCase().includes(filter),
  );
  const heads = overview.steps.map((name, index) =>
    el("th", { class: column(index + 1), scope: "col" }, el("span", {}, name), `${index + 1}`),
  );
  const head = el(
    "tr",
    {},
    el("th", { class: "who", scope: "col" }, "Model"),
    heads,
    el("th", { class: "why", scope: "col" }, "Where it stands"),
  );
  const showMore = () => {
    limit += 5 * PAGE;
    showMatrix(overview, open);
  };
  fill(
    $("matrix"),
    el(
      "table",
      {},
      el("thead", {}, head),
      el(
        "tbody",
        {},
        found.slice(0, limit).map((model) => row(model, open)),
      ),
    ),
    found.length > limit &&
      el("button", { onclick: showMore }, `Show more of the other ${number(found.length - limit)}`),
  );
}

function row(model, open) {
  const facts = [model.class, model.triangles != null && counted(model.triangles, "triangle")]
    .filter(Boolean)
    .join(" · ");
  const name = el("span", {}, model.model, el("span", { class: "help" }, facts));
  const cells = model.steps.map(({ number: step, name, state, reason }) =>
    el(
      "td",
      { class: column(step) },
      dot(
        state,
        `${step} ${name}: ${words(state)}${reason && state !== "not_done" ? `: ${reason}` : ""}`,
      ),
    ),
  );
  const button = el(
    "button",
    { disabled: !model.sealed, onclick: () => open(model) },
    thumbnail(model),
    name,
  );
  return el(
    "tr",
    {},
    el("th", { class: "who", scope: "row" }, button),
    cells,
    el("td", { class: "why" }, summary(model)),
  );
}

function summary(model) {
  const wrong = new Map(); // reason -> steps
  for (const step of model.steps.filter(({ state }) => state === "failed" || state === "stale")) {
    wrong.set(step.reason, [...(wrong.get(step.reason) ?? []), `${step.number} ${step.name}`]);
  }
  const unread = model.sealed && model.steps.some(({ state }) => state === "unread");
  const isRejected = unanswered(model).length > 0;
  const reviews = model.reviews.filter(
    (review, at) =>
      review.unanswered || (review.current && at >= model.reviews.length - MOST_REVIEWS),
  );
  const earlier = model.reviews.length - reviews.length;
  const warnings = warningsOf(model);
  const lines = [
    ...[...wrong].map(([reason, steps]) => [el("b", {}, steps.join(", ")), `: ${reason}`]),
    unread && el("b", {}, "Waits for a reader"),
    model.lookalike && el("span", { class: "warn" }, model.lookalike),
    model.level &&
      el("b", {}, model.level === "install" && model.installed ? "Installed" : LEVELS[model.level]),
    isRejected && model.installed && el("b", {}, "Installed: it is still in the game"),
    model.losses.length > 0 && el("span", { class: "warn" }, `Loses ${model.losses.join(", ")}`),
    warnings.length > 0 &&
      el("span", { class: "warn", title: warnings.join("\n") }, counted(warnings.length, "warning")),
    earlier > 0 && counted(earlier, "earlier review"),
    ...reviews.map(reviewLine),
    !unread && model.advice?.startsWith("stepseal ") && el("code", {}, model.advice),
    !unread && !wrong.size && model.advice?.startsWith("fix ") && model.advice,
  ];
  return lines.filter(Boolean).map((line) => el("div", {}, line));
}

fill(
  $("legend"),
  Object.keys(MARKS).map((state) => el("span", {}, dot(state), words(state))),
);
