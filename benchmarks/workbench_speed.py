"""From a slider's rest to the new picture, in Chromium, against a cold Blender making one rock.

The clock runs in the page: from a drag's last movement until the picture is decoded and a frame
has been drawn. No value is used twice, so no draft is cached. Blender only builds and exports,
and draws nothing. Exit 1 if a ratio is over its limit.

    python -m benchmarks.workbench_speed
"""

import os
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, expect, sync_playwright

from stepseal import process
from stepseal.generate.blender import blender_version, find_blender

ROUNDS, DRAGS, VARIANTS = 5, 3, 50
LIMITS = {"rocks": 1 / 8, "orc": 1 / 2}
FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]

# Four stones, each the hull of scattered points, like the sample boulder.
ROCK = """
import random, bmesh, bpy
bpy.ops.wm.read_factory_settings(use_empty=True)
random.seed(7)
for stone in range(4):
    shape, mesh = bmesh.new(), bpy.data.meshes.new("stone")
    for _ in range(34):
        point = shape.verts.new([random.gauss(0, 1) for _ in range(3)])
        point.co = point.co.normalized() * random.uniform(0.85, 1) / (1 + stone)
        point.co.x += 0.4 * stone
    bmesh.ops.convex_hull(shape, input=shape.verts)
    shape.to_mesh(mesh)
    bpy.context.collection.objects.link(bpy.data.objects.new("stone", mesh))
bpy.ops.export_scene.gltf(filepath="rock.glb")
"""

# Milliseconds to the first picture and to the sharp one. It takes the slider with the most stops.
DRAG = """async () => {
  const stops = (input) => (input.max - input.min) / input.step;
  const slider = [...document.querySelectorAll("input[type=range]")]
    .filter((input) => input.step < 1).sort((a, b) => stops(b) - stops(a))[0];
  const preview = document.getElementById("preview"), old = preview.dataset.draft;
  const shown = async (test) => {
    while (!test()) {
      await new Promise((go) => new MutationObserver(go).observe(preview, {attributes: true}));
    }
    await preview.decode().catch(() => {});
    await new Promise(requestAnimationFrame);
    return performance.now();
  };
  for (let move = 0; move < 2; move++) {
    await new Promise((go) => setTimeout(go, 8));
    if (slider.valueAsNumber < slider.max) slider.stepUp();
    else slider.value = slider.min;
    slider.dispatchEvent(new Event("input"));
  }
  const rest = performance.now();
  const first = await shown(() => preview.dataset.draft !== old);
  const cached = document.getElementById("facts").textContent.includes("cached");
  const sharp = await shown(() => preview.dataset.quality === "sharp");
  return {first: first - rest, sharp: sharp - rest, cached};
}"""


def cold_blender(folder: Path) -> float:
    program, output = find_blender(), folder / "rock.glb"
    argv = [sys.executable, "-c", ROCK]
    if program:
        argv = [program, "--background", "--factory-startup", "-noaudio", "--python-expr", ROCK]
    output.unlink(missing_ok=True)
    path = os.pathsep.join([os.path.dirname(argv[0]), os.environ["PATH"]])  # for its own Python
    started = time.perf_counter()
    finished = process.run(argv, cwd=folder, env={"PATH": path}, timeout=300)
    seconds = time.perf_counter() - started
    if not output.is_file():
        sys.exit(f"Blender made no rock:\n{finished.output}")
    return seconds * 1000


def open_kit(page: Page, kit: str) -> None:
    page.select_option("#kit", kit)
    expect(page.locator("#busy")).to_be_hidden()
    expect(page.locator("#preview")).to_have_attribute("data-quality", "sharp")


def drag(page: Page, times: dict[str, list[float]], label: str) -> None:
    taken = page.evaluate(DRAG)
    if not taken["cached"]:
        times[label].append(taken["first"])
        times[f"{label}, sharp picture"].append(taken["sharp"])


def measure(page: Page, folder: Path) -> dict[str, list[float]]:
    times: dict[str, list[float]] = defaultdict(list)
    page.fill("#count", str(VARIANTS))
    cold_blender(folder)  # so that its files are in the system's cache
    for kit in LIMITS:
        open_kit(page, kit)
        for _ in range(ROUNDS):
            times["Blender"].append(cold_blender(folder))
            for _ in range(DRAGS):
                drag(page, times, kit)
        page.click("#draw")
        expect(page.locator(".variant img").first).to_be_visible()
        while "Click one" not in page.inner_text("#draw-progress"):
            drag(page, times, f"{kit}, while {VARIANTS} variants are drawn")
    return times


def report(times: dict[str, list[float]]) -> bool:
    peer = median(times["Blender"])
    print(f"| Against Blender {blender_version()} | Runs | Median ms | Worst ms | Ratio | Limit |")
    print("| --- | --- | --- | --- | --- | --- |")
    for label, taken in times.items():
        limit = f"{LIMITS[label]:.3f}" if label in LIMITS else ""
        figures = f"{median(taken):.0f} | {max(taken):.0f} | {median(taken) / peer:.3f}"
        print(f"| {label} | {len(taken)} | {figures} | {limit} |")
    return all(median(times[kit]) / peer <= limit for kit, limit in LIMITS.items())


def main() -> None:
    expect.set_options(timeout=600_000)
    chromium = shutil.which(os.environ.get("STEPSEAL_CHROMIUM", "chromium"))
    serve = [sys.executable, "-m", "stepseal", "workbench", "--port", "0", "--no-browser"]
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        shutil.copytree(Path(__file__).parent.parent / "kernels/kits", folder / "kernels/kits")
        (folder / "pipeline.yaml").write_text("format: 1\n", encoding="utf-8")
        with process.start(serve, cwd=folder) as server:
            browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            page.goto(server.stdout.readline().decode().strip())
            times = measure(page, folder)
    sys.exit(0 if report(times) else 1)


if __name__ == "__main__":
    main()
