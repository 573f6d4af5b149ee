// The pick that a design started from: its picture, and whether its kit has changed since.

import { address } from "./api.js";
import { $, counted, say } from "./dom.js";

// `stored` is an entry of the list of specs, or the same from a file.
export function designOf({ name, spec, pick }) {
  // A spec holds only what differs from its base, and the base may have changed.
  const values = pick?.values ?? spec.values;
  const about = pick && { ...pick, name: name ?? spec.name, values: undefined };
  return { ...spec, name: name ?? spec.name, values, pick: about };
}

export const pickPicture = (name) => address("pick", { name });

export function showPick(pick, kit) {
  $("pick").hidden = !pick;
  if (!pick) return;
  $("pick-picture").hidden = !pick.has_picture;
  if (pick.has_picture) $("pick-picture").src = pickPicture(pick.name);
  const count = Number.isFinite(pick.triangles) ? `, ${counted(pick.triangles, "triangle")}` : "";
  say($("pick-name"), `The pick ${pick.name}${count}`);
  $("pick-changed").hidden = pick.kit_hash === kit.hash;
}
