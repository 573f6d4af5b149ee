"""The harness passes on the real world, and each check fails for its own reason."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from kernels.stamps import landmarks, placement
from kernels.stamps.placement import resolve
from kernels.stamps.records import Layout, Refused, Request, Stamp
from kernels.stamps.site_plan import um
from kernels.stamps.world import World
from tasks.stamps import audits, layouts, speed, views
from tasks.stamps.__main__ import qualify
from tasks.stamps.subjects import CONTROLS, make_world
from tasks.stamps.volume import Volume

REASONS = {
    "on_route": "walk corridor: 512",
    "in_band": "bedrock band: 512",
    "buried": "cannot be reached .*/arch, .*/chamber, .*/dais, .*/pillar$",
    "blocked_passage": "the route is not walkable",
    "pierced_band": "interface has holes: hole_columns=[1-9]",
    "cracked_seam": "the mesh has open edges",
    "tight_bounds": "candidates differ from the oracle",
    "no_culling": "a needless stamp evaluation",
    "shifted_terrain": "stamps changed the hashes",
}


def test_one_worker_and_twelve_give_the_same_results():
    one, twelve = (qualify({"SEED": "7", "WORKERS": workers}) for workers in ("1", "12"))
    assert one == twelve
    assert one["audits"]["landmarks_reached"] == len(landmarks.demo())
    on, off = (one["views"]["camera"][arm] for arm in ("stamps_on", "stamps_off"))
    assert all(on[name] != off[name] for name in ("density", "mesh", "payload", "topology"))


@pytest.mark.parametrize("control", CONTROLS)
def test_a_control_is_rejected(control, monkeypatch):
    if control in ("buried", "blocked_passage", "pierced_band", "cracked_seam"):
        monkeypatch.setattr(views, "campaign", lambda *_: {})  # straight to the audits
    with pytest.raises((SystemExit, Refused), match=REASONS[control]):
        qualify({}, control)


def test_only_a_landmark_that_can_be_walked_to_is_reached():
    def request(name, kind, at, half):
        return Request(name, kind, 0, um(*at), um(*half))

    lost = [
        request("chamber-just-under-the-plain", "carveEllipsoid", (0, -12, 7), (3, 3, 1.5)),
        request("dais-just-under-the-plain", "fillDais", (12, -12, 8), (3, 3, 1)),
        request("floating-pillar", "fillPillar", (24, -12, 16), (1, 1, 2)),
        request("hollow-in-open-air", "carveEllipsoid", (36, -12, 12), (2, 2, 1)),
        request("pillar-on-the-bluff", "fillPillar", (0, 22, 24), (1, 1, 2)),
    ]
    volume = Volume(World(resolve(0, [*lost, *landmarks.shrine()])))
    with pytest.raises(SystemExit) as rejection:
        audits.reach_landmarks(volume, audits.walk_route(volume))
    assert str(rejection.value).endswith("route: " + ", ".join(each.id for each in lost))


def test_a_blocked_mouth_is_found():
    plug = Stamp("plug", "fillDais", 0, um(-18, 0, 7.5), um(1, 1, 1))
    with pytest.raises(SystemExit, match="a mouth of the passage is blocked"):
        audits.probe_mouths(Volume(World(Layout(0, (plug,)))))


def test_wrong_roughness_is_found_by_the_probes():
    world = make_world(0)
    reseeded = tuple(replace(stamp, seed=1) for stamp in world.layout.stamps)
    world.stamps = World(Layout(0, reseeded)).stamps
    with pytest.raises(SystemExit, match=r"the density at .* differs from the oracle"):
        views.check_view(world, views.CAMERAS["shrine"], 1)


def test_a_missing_guard_is_found(monkeypatch):
    layout, guard = resolve(0, landmarks.demo()), placement.broken_guard

    def lenient(*arguments):
        return None if (broken := guard(*arguments)) == "ceiling band" else broken

    monkeypatch.setattr(placement, "broken_guard", lenient)
    with pytest.raises(SystemExit, match="the ceiling band guard let a trespasser by"):
        layouts.campaign(layout)


def test_the_speed_arms_build_the_same_bytes(monkeypatch, tmp_path):
    monkeypatch.setenv("STEPSEAL_MEASUREMENTS", str(tmp_path / "measured.json"))
    monkeypatch.setattr(speed, "AT_LEAST", 1e-9)
    assert speed.one_tile("oracle") == speed.one_tile("kernel")
    assert speed.whole_view(True, "outside", 12) == speed.whole_view(False, "outside", 1)
    assert speed.whole_view(True, "shrine", 1)["stamp_evaluations"] > 0
    assert json.loads((tmp_path / "measured.json").read_bytes())["seconds"] > 0


@pytest.mark.slow
def test_each_view_of_the_capture_shows_a_landmark(monkeypatch, tmp_path):
    monkeypatch.setenv("STEPSEAL_CAPTURING", "1")
    monkeypatch.setenv("STEPSEAL_CAPTURES", str(tmp_path))
    qualify({})
    with Image.open(tmp_path / "landmarks.jpg") as sheet:
        red, green, blue = np.asarray(sheet, float).transpose(2, 0, 1)
    gold = (green > 0.8 * red) & (green < red) & (blue < 0.6 * red)
    assert gold.reshape(2, 300, 2, 480).mean(axis=(1, 3)).min() > 0.01


@pytest.mark.slow
def test_c_builds_the_same_bytes():
    from benchmarks import native, stamps_speed

    world = make_world(3)
    with native.c_library("stamps") as library:
        in_c = stamps_speed.WorldInC(world.layout, library)
        stamps_speed.require_equal_bytes([world, in_c], np.array(stamps_speed.WHOLE_WORLD))
