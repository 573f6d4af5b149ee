// The picture of the draft. The server draws it: first a quick one, then a sharp one at rest.

import { get, insisting } from "./api.js";
import { showCounts } from "./carved.js";
import { $, clamp, press, say, shortcuts } from "./dom.js";
import { kept } from "./place.js";

const QUICK_PIXELS = 160_000;
const SHARP_PIXELS = 1_600_000;
const LONGEST_SIDE = 2400;
const SHARPEN_MS = 160;
const HOME = { yaw: 30, pitch: 20, zoom: 1 };

const stage = $("stage");
const settings = kept("preview");
export const camera = { ...HOME, light: "day", figure: false, ...settings.get("camera") };
let newest = new AbortController(); // of the draft that is wanted
let shown = null; // {key, spec}
let painting = false;
let moved = false;
let sharpening;

export function view(pixels = SHARP_PIXELS) {
  const [width, height] = [stage.clientWidth || 512, stage.clientHeight || 512];
  const scale = Math.min(devicePixelRatio, Math.sqrt(pixels / (width * height)));
  const side = (length) => clamp(Math.round(length * scale), 16, LONGEST_SIDE);
  return { ...camera, width: side(width), height: side(height) };
}

// Call it as soon as the picture is out of date, though the next draft can't be asked for yet.
export function expectDraft() {
  clearTimeout(sharpening);
  $("busy").hidden = false;
  newest.abort();
  newest = new AbortController();
  return newest.signal;
}

export async function showDraft(spec) {
  const signal = expectDraft();
  const from = JSON.stringify(camera);
  try {
    const draft = await insisting(
      () => get("draft", { spec, view: view(QUICK_PIXELS) }, signal),
      () => !signal.aborted,
    );
    if (signal.aborted) return;
    shown = { key: draft.key, spec };
    display(draft, "quick");
    showCounts(draft, spec);
    showError("");
    if (from === JSON.stringify(camera)) sharpenSoon();
    else repaint();
  } catch (error) {
    if (!signal.aborted) showError(error.message);
  }
}

export function showError(message) {
  $("busy").hidden = true;
  say($("kit-error"), message);
  if (message) showCounts(null);
}

function display({ key, picture }, quality) {
  Object.assign($("preview"), { src: picture, hidden: false });
  Object.assign($("preview").dataset, { draft: key, quality });
}

function sharpenSoon() {
  clearTimeout(sharpening);
  sharpening = setTimeout(() => repaint("sharp"), SHARPEN_MS);
}

// One request at a time, so that a drag shows as many pictures as can be drawn.
async function repaint(quality = "quick") {
  clearTimeout(sharpening);
  moved = painting;
  if (painting || !shown) return;
  painting = true;
  const { key, spec } = shown;
  try {
    const asked = { draft: key, view: view(quality === "sharp" ? SHARP_PIXELS : QUICK_PIXELS) };
    const painted = await insisting(() => get("view", asked));
    if (key === shown.key) display(painted, quality);
  } catch {
    // The cache may be deleted at any time.
    if (quality === "quick" && $("busy").hidden && $("kit-error").hidden) showDraft(spec);
  }
  painting = false;
  if (moved) repaint();
  else if (quality === "quick") sharpenSoon();
}

function look(changes) {
  Object.assign(camera, changes);
  Object.assign(camera, {
    yaw: camera.yaw % 360,
    pitch: clamp(camera.pitch, -85, 85),
    zoom: clamp(camera.zoom, 0.25, 12),
  });
  settings.set("camera", camera);
  press($("day"), camera.light === "day");
  press($("night"), camera.light === "night");
  press($("figure"), camera.figure);
  repaint();
}

const orbit = (right, down) => look({ yaw: camera.yaw - right, pitch: camera.pitch + down });
const zoom = (factor) => look({ zoom: camera.zoom * factor });
const KEYS = {
  ArrowLeft: () => orbit(-10, 0),
  ArrowRight: () => orbit(10, 0),
  ArrowUp: () => orbit(0, -10),
  ArrowDown: () => orbit(0, 10),
  "+": () => zoom(1.2),
  "=": () => zoom(1.2),
  "-": () => zoom(1 / 1.2),
};

let pointer;
stage.onpointerdown = (event) => {
  if (event.target.closest("button, pre, figure")) return;
  stage.setPointerCapture(event.pointerId);
  pointer = event;
};
stage.onpointermove = (event) => {
  if (!stage.hasPointerCapture(event.pointerId)) return;
  orbit((event.clientX - pointer.clientX) * 0.4, (event.clientY - pointer.clientY) * 0.3);
  pointer = event;
};
stage.onwheel = (event) => {
  if (event.target.closest("pre")) return;
  event.preventDefault();
  zoom(Math.exp(-clamp(event.deltaY * (event.deltaMode ? 30 : 1), -200, 200) / 700));
};
stage.onkeydown = (event) => {
  if (!KEYS[event.key] || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  KEYS[event.key]();
};
$("day").onclick = () => look({ light: "day" });
$("night").onclick = () => look({ light: "night" });
$("figure").onclick = () => look({ figure: !camera.figure });
$("reset-view").onclick = () => look(HOME);
shortcuts($("sliders"), {
  l: () => look({ light: camera.light === "day" ? "night" : "day" }),
  f: () => $("figure").click(),
  0: () => look(HOME),
});
look({});
new ResizeObserver(() => stage.clientWidth && sharpenSoon()).observe(stage);
