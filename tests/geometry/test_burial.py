"""Step 5's removal: what goes, what must stay, and that no pixel changes."""

import json
from pathlib import Path

import numpy as np
import pytest
from support.solids import (
    Scene,
    ball,
    box,
    carve,
    corners,
    corpus_models,
    following,
    inside_out,
    opened,
    run_step,
    together,
    unwelded,
)
from support.views import changed_pixels

from stepseal.generate import build_model
from stepseal.gltf.animation import animation_names, duration
from stepseal.gltf.asset import load
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.container import parse

ROOT = Path(__file__).parents[2]
CRATE, COIN = box(2), box(0.4, (0.1, 0.2, 0.3))
TWO_SIDED = {"doubleSided": True}
GLASS = {"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}}


def coin_in_crate(crate=CRATE, material=(), name="Crate", **coin):
    scene = Scene()
    scene.part(name, crate, material)
    scene.part("Coin", COIN, **coin)
    return scene


def moving(node, path, values):
    scene = coin_in_crate()
    scene.animate(node, path, values)
    return scene


def carried_together():
    scene = coin_in_crate(parent=0)
    scene.animate(0, "translation", [(0, 0, 0), (5, 0, 0)])
    return scene


def morphing_out():
    scene = coin_in_crate(morph=np.full((8, 3), 2.0))
    scene.animate(1, "weights", [0, 1])
    return scene


def skinned(crate_share, coin_share):
    scene = Scene()
    scene.part("Crate", CRATE, attributes=following([crate_share] * 8), skin=0)
    scene.part("Coin", COIN, attributes=following([coin_share] * 8), skin=0)
    root = scene.node("Root")
    scene.add("skins", {"joints": [root, scene.node("Arm", root)]})
    scene.animate(root + 1, "translation", [(0, 0, 0), (4, 0, 0)])
    return scene


def also_drawn_outside():
    scene = coin_in_crate()
    scene.node("Loose", mesh=1, translation=[3, 0, 0])
    return scene


def also_in_another_scene():
    scene = coin_in_crate()
    scene.add("scenes", {"nodes": [1]})
    return scene


def touching(material=()):
    scene = Scene(CRATE)
    scene.part("Lid", box(1, (0, 1.5, 0)), material)
    return scene


CASES = {  # the scene, and how many faces go
    "inside another part": (coin_in_crate, 12),
    "inside the same mesh": (lambda: Scene(together(CRATE, COIN)), 12),
    "inside a flat-shaded part": (lambda: coin_in_crate(unwelded(CRATE)), 12),
    "inside a two-sided part": (lambda: coin_in_crate(material=TWO_SIDED), 12),
    "mirrored": (lambda: coin_in_crate(scale=[-1, 1, 1]), 12),
    "an open part inside": (lambda: Scene(CRATE, opened(COIN)), 10),
    "the end of a peg": (lambda: Scene(CRATE, box((0.5, 2, 0.5), (0, 1, 0))), 2),
    "across two overlapping parts": (
        lambda: Scene(box(2, (-0.7, 0, 0)), box(2, (0.7, 0.1, 0.1)), box((3, 0.3, 0.3))),
        12,
    ),
    "coplanar, facing in": (touching, 2),
    "coplanar, facing out": (lambda: Scene(CRATE, box(1, (0, 0.5, 0))), 2),
    "coplanar and two-sided": (lambda: touching(TWO_SIDED), 0),
    "the same part twice": (lambda: Scene(CRATE, CRATE), 0),
    "a hair's breadth proud": (lambda: Scene(CRATE, box((2.002, 1, 1))), 0),
    "in a part with a hole": (lambda: coin_in_crate(opened(CRATE, 1)), 0),
    "in a blended part": (lambda: coin_in_crate(material={"alphaMode": "BLEND"}), 0),
    "in a masked part": (lambda: coin_in_crate(material={"alphaMode": "MASK"}), 0),
    "in glass": (lambda: coin_in_crate(material=GLASS), 0),
    "in an inside-out part": (lambda: coin_in_crate(inside_out(CRATE)), 0),
    "in a room within a solid": (lambda: Scene(box(3), inside_out(CRATE), COIN), 0),
    "in a part that the engine hides": (lambda: coin_in_crate(name="Crate-colonly"), 0),
    "sliding out": (lambda: moving(1, "translation", [(0, 0, 0), (3, 0, 0)]), 0),
    "in a part that shrinks": (lambda: moving(0, "scale", [(1, 1, 1), (0.1, 0.1, 0.1)]), 0),
    "morphing out": (morphing_out, 0),
    "carried together": (carried_together, 12),
    "on the same joint": (lambda: skinned(1, 1), 12),
    "on another joint": (lambda: skinned(0, 1), 0),
    "between two joints": (lambda: skinned(0, 0.5), 0),
    "also drawn outside": (also_drawn_outside, 0),
    "also in another scene": (also_in_another_scene, 0),
    "marked": (lambda: coin_in_crate(attributes={"_LOCK": [1] * 8}), 0),
}


def changed_in_any_pose(before, after, views=14):
    asset = load(before)
    poses = [
        {"animation": number, "time": share * duration(asset, number)}
        for number in range(len(animation_names(asset)))[:3]
        for share in (0.4, 1)
    ]
    return changed_pixels(before, after, views) + sum(
        changed_pixels(before, after, views // 3, **pose) for pose in poses
    )


@pytest.mark.parametrize("case", CASES)
def test_only_buried_faces_go_and_no_pixel_changes(case):
    make, buried = CASES[case]
    before = make().bundle()
    outcome = carve(before)
    assert outcome.numbers["buried"] == len(corners(before)) - len(corners(outcome.made)) == buried
    if buried:
        assert changed_in_any_pose(before, outcome.made) == 0
        assert run_step("validate", outcome.made).failures == []
    else:
        assert outcome.made == before


@pytest.mark.parametrize("case", ["in a blended part", "in a part with a hole", "sliding out"])
def test_the_renders_would_see_a_wrong_removal(case):
    scene = CASES[case][0]()
    before = scene.bundle()
    del scene.document["nodes"][1]["mesh"]
    assert changed_in_any_pose(before, scene.bundle()) > 0


@pytest.mark.parametrize("seed", range(4))
def test_a_heap_of_random_solids_looks_the_same(seed):
    random, scene = np.random.default_rng(seed), Scene()
    for number in range(14):
        # On a coarse grid, so that many faces touch or share a plane.
        size, at = random.integers(1, 5, 3) / 2, random.integers(-3, 4, 3) / 4
        shape = box(size, at) if number % 2 else ball(48, size[0], at)
        shape = opened(shape) if number % 5 == 0 else shape
        scene.part(f"Part{number}", shape, TWO_SIDED if number % 3 == 0 else {})
    outcome = carve(scene)
    assert outcome.numbers["buried"] > 20
    assert changed_pixels(scene.bundle(), outcome.made, views=20) == 0


def test_a_wholly_buried_part_keeps_its_node():
    nodes = parse(carve(coin_in_crate()).made.data).document["nodes"]
    assert nodes[1] == {"name": "Coin"}


@pytest.mark.parametrize("name", ["Crate", "Coin"])
def test_a_protected_part_or_a_socket_neither_buries_nor_is_buried(name):
    assert carve(coin_in_crate(), protect=[name]).numbers["buried"] == 0
    assert carve(coin_in_crate(), sockets={name: {"aliases": []}}).numbers["buried"] == 0


def test_spares_on_one_socket_do_not_bury_each_other():
    scene = Scene()
    hand = scene.node("hand")
    scene.part("Shield", CRATE, parent=hand)
    scene.part("Buckler", COIN, parent=hand)
    assert carve(scene, sockets={"hand": {"aliases": []}}).numbers["buried"] == 0
    assert carve(scene).numbers["buried"] == 12


def test_keep_estimates_the_hidden_share_and_changes_nothing():
    def measured(scene, limit):
        return run_step("carve", scene, geometry="keep", hidden_share=limit)

    outcome = measured(coin_in_crate(), 0.5)
    assert (outcome.numbers, outcome.made, outcome.failures) == ({"hidden_share": 0.5}, None, [])
    assert "about 50.0% of the faces" in measured(coin_in_crate(), 0.4).failures[0]
    assert measured(coin_in_crate(material={"alphaMode": "BLEND"}), 0).failures == []


def buried_with_no_trace(models):
    """How many of the models lost faces."""
    carved = {name: carve(bundle).made for name, bundle in models.items()}
    carved = {name: made for name, made in carved.items() if made != models[name]}
    changed = {name: changed_in_any_pose(models[name], made, 24) for name, made in carved.items()}
    assert {name: count for name, count in changed.items() if count} == {}
    return len(carved)


@pytest.mark.corpus
def test_the_game_models_look_the_same(corpus):
    assert buried_with_no_trace(corpus_models(corpus)) >= 5


@pytest.mark.slow
def test_the_sample_models_look_the_same():
    kits = {path.name: path.read_bytes() for path in (ROOT / "kernels" / "kits").glob("*.py")}
    models = {}
    for path in sorted((ROOT / "models").glob("*.spec.json")):
        spec = json.loads(path.read_bytes())
        models[path.name], _ = build_model(Bundle(f"{spec['generator']}.py", kits), spec, "a.glb")
    assert buried_with_no_trace(models) >= 15
