// What the desk's views share: pictures of a model, and recording a word on it.

import { address, post } from "./api.js";
import { $, el, leaveOnEnter } from "./dom.js";

export const stepOf = (model, number) => model.steps[number - 1];
// A browser reuses a picture whose address it knows, and the same bytes may come to replace
// another model. So the address has the manifest as well.
export const pictureOf = ({ model, subject, manifest }, kind) =>
  address("picture", { model, subject, kind, ...(kind !== "thumb" && { manifest }) });
export const identity = ({ model, subject, manifest }) => `${model} ${subject} ${manifest}`;
export const waitsAt = (model, number) => model.sealed && stepOf(model, number).state === "unread";

export function thumbnail(model) {
  if (!model.sealed && !model.thumbnail) return el("span", { class: "thumb" });
  return el("img", { class: "thumb", loading: "lazy", alt: "", src: pictureOf(model, "thumb") });
}

// Who reviewed a step, and whether as an agent or with a signature.
export function byline({ by, agent, signed }) {
  return [
    by,
    agent && el("span", { class: "tag warn" }, "agent"),
    el("span", { class: `tag ${signed ? "good" : ""}` }, signed ? "signed" : "unsigned"),
  ];
}

export function requireName() {
  if ($("reader-name").value.trim()) return;
  $("reader-name").focus();
  throw new Error("Type your name first: it goes into the record.");
}

// `models` are the very rows that were on screen, so the server refuses any that have changed.
export function record(models, step, word) {
  requireName();
  return post("reviews", {
    models: models.map(({ model, subject, manifest, history }) => ({
      model,
      subject,
      manifest,
      history,
    })),
    step,
    by: $("reader-name").value.trim(),
    agent: $("reader-agent").checked,
    ...word,
  });
}

$("reader-name").value = localStorage.getItem("reader") ?? "";
$("reader-name").oninput = () => localStorage.setItem("reader", $("reader-name").value);
leaveOnEnter($("reader-name"));
$("reader-agent").checked = localStorage.getItem("agent") === "true";
$("reader-agent").onchange = () => localStorage.setItem("agent", $("reader-agent").checked);
