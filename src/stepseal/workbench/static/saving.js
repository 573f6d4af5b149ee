// Load, Save spec and Want this.

import { TAKEN, get, insisting, post } from "./api.js";
import { $, ask, el, fill, say, shortcuts, toast } from "./dom.js";
import { present } from "./history.js";
import { designOf, pickPicture } from "./picks.js";
import { view } from "./preview.js";

const HEADINGS = { pick: "Picks", spec: "Saved specs", model: "Models" };
const PICK_PIXELS = 500_000;

let sliders; // {state, currentSpec, open, rename}
let stored = [];

export function connectSaving(given) {
  sliders = given;
}

// The class of a model made from this kit, and from this base if there is one.
export async function classFor(kit, base) {
  stored = (await get("specs").catch(() => ({ specs: stored }))).specs;
  const models = stored.filter((each) => each.class && each.spec?.generator === kit);
  return (models.find(({ spec }) => spec.base === base) ?? models[0])?.class;
}

// The design's own name. A new design, or one from a pick, is never offered another's.
function offeredName() {
  const { base, kit } = sliders.state;
  const { name, pick } = present();
  if (name && name !== pick?.name) return name;
  const stem = name || base || kit.name;
  const isTaken = (word) => stored.some((each) => each.kind !== "pick" && each.name === word);
  let word = stem;
  for (let count = 2; isTaken(word); count++) word = `${stem}-${count}`;
  return word;
}

const fields = (note) => [
  { name: "name", label: "Name", value: offeredName(), required: true },
  { name: "note", label: note, value: present().note },
];

function save() {
  let confirmed; // the name that the user has been told is taken
  ask({
    title: "Save the spec",
    help: "A model's own name saves over that model's spec.",
    fields: fields("Note"),
    action: "Save",
    async submit(typed) {
      try {
        const saved = await post("specs", {
          spec: { ...sliders.currentSpec(), ...typed },
          replace: typed.name === confirmed,
        });
        sliders.rename(typed);
        const next = saved.listed ? "Run" : "Make it a model's spec in pipeline.yaml, then run";
        toast(`Saved ${saved.path}. ${next} stepseal build.`);
      } catch (error) {
        confirmed = error.status === TAKEN ? typed.name : null;
        say($("ask-submit"), confirmed ? "Replace" : "Save");
        throw error;
      }
    },
  });
}

function pick() {
  ask({
    title: "Want this",
    help: "Keeps the spec, your note, the draft's numbers and this picture. A pick skips no step.",
    fields: fields("What do you like about it?"),
    action: "Keep the pick",
    async submit(typed) {
      const asked = { spec: { ...sliders.currentSpec(), ...typed }, view: view(PICK_PIXELS) };
      toast(`Kept ${(await insisting(() => post("picks", asked))).path}.`);
    },
  });
}

async function load(entry) {
  $("load").close();
  const modelClass = entry.class ?? (await classFor(entry.spec.generator, entry.spec.base));
  sliders.open({ ...designOf(entry), modelClass });
}

function listStored() {
  const filter = $("load-filter").value.toLowerCase();
  const found = stored.filter(({ name, spec }) =>
    `${name} ${spec?.generator} ${spec?.note}`.toLowerCase().includes(filter),
  );
  const entry = ({ name, path, spec, error, pick }) =>
    el(
      "button",
      {
        class: "stored",
        title: path,
        disabled: !spec,
        onclick: () => load(found.find((each) => each.path === path)),
      },
      pick?.has_picture && el("img", { src: pickPicture(name), alt: "", loading: "lazy" }),
      `${name} `,
      el(
        "span",
        { class: "help" },
        error ?? [spec.generator, spec.base, spec.note].filter(Boolean).join(" · "),
      ),
    );
  const sections = Object.entries(HEADINGS).map(([kind, heading]) => {
    const entries = found.filter((each) => each.kind === kind).map(entry);
    return entries.length > 0 && [el("h3", {}, heading), entries];
  });
  fill(
    $("load-list"),
    found.length ? sections : el("p", { class: "empty" }, "No spec or pick was found."),
  );
}

$("open-load").onclick = async () => {
  try {
    stored = (await get("specs")).specs;
    $("load-filter").value = $("load-file").value = "";
    listStored();
    $("load").showModal();
  } catch (error) {
    toast(error.message, true);
  }
};
$("load-filter").oninput = listStored;
$("load-filter").onkeydown = (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  $("load-list").querySelector("button:enabled")?.click();
};
$("load-file").onchange = async ({
  target: {
    files: [file],
  },
}) => {
  const content = await file
    .text()
    .then(JSON.parse)
    .catch(() => null);
  const spec = content?.spec ?? content;
  if (typeof spec?.generator === "string") {
    const { kit_hash, values, numbers } = content;
    const pick = content.spec && { kit_hash, values, triangles: numbers?.triangles };
    return load({ spec, pick });
  }
  $("load").close();
  toast(`${file.name} is not a spec or a pick.`, true);
};
$("open-save").onclick = save;
$("open-pick").onclick = pick;
shortcuts($("sliders"), {
  o: () => $("open-load").click(),
  s: () => $("open-save").click(),
  w: () => $("open-pick").click(),
});
