// What the carve and the family's table make of a draft. It comes after the picture.

import { get } from "./api.js";
import { showBudget } from "./budget.js";
import { $ } from "./dom.js";

const REST_MS = 150;

let wanted = null; // {draft, spec}
let counting = false;
let resting;

// Gives {triangles, family} or {error}, for the chosen class.
export const carve = (key, spec) =>
  get("carved", { draft: key, spec, model_class: $("class").value }).catch(({ message }) => ({
    error: message,
  }));

export function showCounts(draft, spec) {
  wanted = draft && { draft, spec };
  showBudget(draft, null);
  clearTimeout(resting);
  resting = setTimeout(count, REST_MS);
}

export const recount = () => showCounts(wanted?.draft, wanted?.spec);

// One request at a time, so that a drag leaves no queue of carves behind it.
async function count() {
  if (counting || !wanted) return;
  const asked = wanted;
  counting = true;
  const carved = await carve(asked.draft.key, asked.spec);
  counting = false;
  if (asked === wanted) showBudget(asked.draft, carved);
  else count();
}
