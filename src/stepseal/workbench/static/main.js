// Switches between the tabs, and keeps an eye on the project for edits.

import { get, token } from "./api.js";
import * as desk from "./desk.js";
import { $, say } from "./dom.js";
import { isAtDesk } from "./place.js";
import * as sliders from "./sliders.js";

const POLL_MS = 1000;
let project = null;

function showTab() {
  const hasKits = project?.kits.length > 0;
  const atDesk = isAtDesk() || (!hasKits && location.hash !== "#sliders");
  const arriving = atDesk && $("desk").hidden;
  $("desk").hidden = $("desk-actions").hidden = !atDesk;
  $("sliders").hidden = $("slider-actions").hidden = atDesk || !hasKits;
  $("no-kits").hidden = atDesk || hasKits || !project;
  $("to-desk").setAttribute("aria-current", atDesk ? "page" : "false");
  $("to-sliders").setAttribute("aria-current", atDesk ? "false" : "page");
  if (arriving) desk.refresh();
  if (!$("sliders").hidden) sliders.follow(project);
}

async function poll() {
  if (!document.hidden || !project) {
    try {
      project = await get("project");
      document.title = `${project.name} · stepseal workbench`;
      say($("project-name"), project.name);
      say($("kit-folders"), project.kit_folders.join(", "));
      say($("trouble"), project.warning);
      showTab();
    } catch (error) {
      say($("trouble"), error.message);
      sliders.loseSight();
    }
    $("no-token").hidden = Boolean(token());
  }
  setTimeout(poll, POLL_MS);
}

addEventListener("hashchange", showTab);
await poll();
desk.watch();
