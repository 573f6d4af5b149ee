// The draft's triangles after the carve, against a class's target and cap.

import { $, counted, number, say, setOptions } from "./dom.js";

let classes = [];
let draft = null;
let carved = null; // until it is ready

// Whether they have changed.
export function setClasses(given) {
  if (JSON.stringify(given) === JSON.stringify(classes)) return false;
  classes = given;
  setOptions(
    $("class"),
    classes.map(({ name }) => name),
    $("class").value,
  );
  return true;
}

// Whether that is another class.
export function chooseClass(name) {
  const isOther = name !== $("class").value && classes.some((each) => each.name === name);
  if (isOther) $("class").value = name;
  return isOther;
}

export function showBudget(latest, counts) {
  [draft, carved] = [latest, counts];
  update();
}

const chosen = () => classes.find(({ name }) => name === $("class").value);

// A tone and its words.
export function verdictOn(triangles) {
  const budget = chosen();
  if (!budget || triangles === undefined) return ["", ""];
  if (triangles > budget.cap) return ["bad", "over the cap"];
  return triangles > budget.target ? ["warn", "over the target"] : ["good", "within the target"];
}

function update() {
  const budget = chosen();
  const { triangles, size, parts } = draft?.numbers ?? {};
  const [tone, words] = verdictOn(carved?.triangles);
  say($("triangles"), draft ? number(triangles) : "–");
  say($("carved"), draft && budget ? afterTheCarve() : "");
  say($("family"), (carved?.family ?? []).map((fault) => `Step 6 would fail: ${fault}.`).join("\n"));
  say($("verdict"), words);
  $("verdict").className = `tag ${tone}`;
  $("facts").textContent = !draft
    ? ""
    : [
        `${size.map((side) => Number(side.toPrecision(3))).join(" × ")} m`,
        counted(parts, "part"),
        draft.cached ? "cached" : `${number(Math.round(draft.seconds * 1000))} ms`,
      ].join(" · ");
  $("meter").hidden = $("class").parentElement.hidden = !budget;
  if (budget) placeMeter(budget, carved?.triangles ?? triangles ?? 0, tone);
}

function afterTheCarve() {
  if (!carved) return "· carving…";
  return `· ${carved.error ?? `${number(carved.triangles)} after the carve`}`;
}

function placeMeter({ target, cap }, triangles, tone) {
  const share = (count) => (100 * count) / (Math.max(cap, triangles) || 1);
  $("meter").setAttribute("aria-valuemax", cap);
  $("meter").setAttribute("aria-valuenow", triangles);
  $("meter-fill").className = tone;
  $("meter-fill").style.width = `${share(triangles)}%`;
  for (const [name, count] of Object.entries({ target, cap })) {
    const mark = $(`meter-${name}`);
    mark.textContent = `${name} ${number(count)}`;
    mark.style.left = `${share(count)}%`;
    mark.classList.toggle("early", share(count) < 25);
  }
  // Two labels that would collide go either side of the bar.
  $("meter-target").classList.toggle("late", share(cap) - share(target) < 25);
}
