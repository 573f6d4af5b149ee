"""Step 4, on a figure of boxes and on a real knight."""

import io

import numpy as np
import pytest
from PIL import Image
from support.solids import (
    QUARTER_TURN_Z,
    Scene,
    box,
    corpus_models,
    following,
    inside_out,
    opened,
    sheet,
    together,
)
from support.world import DESCRIPTION, World

from stepseal.errors import StepsealError
from stepseal.steps import clips
from stepseal.steps.job import Job

STILL = [0, 0, 0, 1]
TORSO = box((0.6, 1.6, 0.4), (0, 0.8, 0))
SWORD = box((0.04, 1.2, 0.04), (0, 0.55, 0))
# Five sides of a box, a little larger than the torso's top.
HELMET = box((0.7, 0.4, 0.5), (0, -0.15, 0))[0], np.delete(box()[1], [4, 5], axis=0)


def figure(torso=TORSO):
    """In Swing the hand turns what it holds through the torso and back, deepest at frame 15."""
    scene = Scene()
    scene.part("Torso", torso)
    hand = scene.part("Fist", box(0.15), translation=[0.9, 1, 0])
    scene.node("hand", parent=hand)
    scene.node("crown", translation=[0, 1.6, 0])
    scene.animate(hand, "translation", [(0.9, 1, 0), (0.9, 1.2, 0)], name="Idle")
    scene.animate(hand, "rotation", [STILL, QUARTER_TURN_Z, STILL], name="Swing")
    return scene


def fit(model, wearer=None, **policy):
    bundles = {"model": model.bundle(), "wearer": (wearer or figure()).bundle()}
    return clips.run(Job("model", {"kind": "held", "socket": "hand"} | policy, bundles))


def test_a_sword_held_clear_passes_though_the_fist_closes_round_it():
    outcome = fit(Scene(SWORD), animations=["Idle"])
    assert (outcome.failures, outcome.pictures) == ([], {})
    assert (outcome.numbers["frames"], outcome.numbers["depth"]) == (31, 0)
    assert "Fist" in fit(Scene(SWORD), animations=["Idle"], grip={"radius": 0}).failures[0]


@pytest.mark.parametrize("torso", [TORSO, opened(TORSO)], ids=["closed", "open"])
@pytest.mark.parametrize("sword", [SWORD, opened(SWORD)], ids=["closed", "open"])
def test_a_swing_through_the_torso_fails(torso, sword, monkeypatch):
    monkeypatch.setattr("stepseal.steps.clip_picture.draw_clip", lambda *_: b"")
    outcome = fit(Scene(sword), figure(torso))
    worst = outcome.numbers["worst"]
    assert (outcome.numbers["clipping"], worst["wearer_part"]) == (["Swing"], "Torso")
    assert 7 < worst["frame"] < 23
    assert outcome.numbers["depth"] == pytest.approx(0.2, abs=0.01)
    assert f"Torso in Swing, frame {worst['frame']}," in outcome.failures[0]


def test_a_failure_has_a_picture_with_the_place_ringed():
    picture = np.array(
        Image.open(io.BytesIO(fit(Scene(SWORD)).pictures["clip.png"])).convert("RGB")
    )
    assert (picture == (255, 40, 40)).all(axis=2).sum() > 1000


def test_the_default_grip_excuses_a_hand_but_not_a_torso():
    wearer, pebble = figure(), Scene(box(0.1))
    wearer.node("heart", translation=[0, 1, 0])
    assert fit(pebble, wearer).failures == []
    assert "Torso" in fit(pebble, wearer, socket="heart").failures[0]
    assert fit(pebble, wearer, socket="heart", grip={"radius": 0.16}).failures == []


def test_the_depth_allowed_can_be_set():
    assert fit(Scene(SWORD), depth=0.21).failures == []


def test_a_cloak_with_no_inside_is_pierced():
    wearer = figure(box(0.2, (-2, 0.1, 0)))
    positions, faces = sheet(4)
    wearer.part("Cloak", (positions[:, [1, 0, 2]] + (0.3, 0.5, -0.5), faces))
    assert "Cloak in Swing" in fit(Scene(SWORD), wearer).failures[0]
    assert fit(Scene(SWORD), wearer, leave_out=["Cloak"]).failures == []


def test_a_shield_too_thin_to_sink_into_is_still_pierced():
    outcome = fit(Scene(SWORD), figure(box((0.15, 1, 1), (0.3, 1, 0))), depth=0.1)
    assert outcome.numbers["clipping"] == ["Swing"]


def test_a_wearer_that_is_skinned_is_posed():
    wearer = Scene()
    wearer.part("Leg", TORSO, attributes=following([1] * 8), skin=0)
    hand = wearer.node("hand", translation=[0.9, 0.5, 0])
    wearer.add("skins", {"joints": [hand, wearer.node("Knee", hand, translation=[-0.9, -0.5, 0])]})
    assert fit(Scene(SWORD), wearer).failures == []
    wearer.animate(hand + 1, "translation", [(-0.9, -0.5, 0), (0, -0.5, 0)], name="Kick")
    assert "Leg in Kick" in fit(Scene(SWORD), wearer).failures[0]


def test_a_wearer_in_centimetres_does_not_shrink_the_sword():
    wearer = figure()
    wearer.document["nodes"][2]["scale"] = [0.01] * 3
    assert fit(Scene(SWORD), wearer).numbers["clipping"] == ["Swing"]


def test_a_worn_model_may_enclose_its_wearer_and_a_held_one_may_not():
    helmet = Scene(box((0.7, 0.5, 0.5), (0, -0.2, 0)))
    thin = figure(together(box((0.6, 0.6, 0.4), (0, 0.3, 0)), box(0.3, (0, 1.4, 0))))
    assert fit(helmet, thin, kind="worn", socket="crown").failures == []
    assert fit(helmet, thin, kind="held", socket="crown").failures != []


def test_a_helmet_that_sits_too_low_fails():
    assert fit(Scene(HELMET), kind="worn", socket="crown").failures == []
    low = {"translation": [0, -0.2, 0]}
    assert "Torso" in fit(Scene(HELMET), kind="worn", socket="crown", grip=low).failures[0]


def test_a_skinned_garment_follows_the_joints_of_the_same_name():
    def garment(size):
        scene = Scene()
        scene.part("Glove", box(size), attributes=following([0] * 8), skin=0)
        scene.add("skins", {"joints": [scene.node("hand")]})
        bundles = {"model": scene.bundle(), "wearer": figure().bundle()}
        return clips.run(Job("model", {"kind": "worn"}, bundles))

    assert garment(0.2).failures == []
    assert "Glove goes" in garment(0.05).failures[0]


def test_a_wearer_that_is_wound_inside_out_still_has_an_inside():
    assert fit(Scene(SWORD), figure(inside_out(TORSO))).numbers["clipping"] == ["Swing"]


@pytest.mark.parametrize(
    ("policy", "words"),
    [
        ({"socket": "Hand"}, r"no node named Hand \(the closest: hand\)"),
        ({"animations": ["Run"]}, r"no animation named Run \(it has Idle, Swing\)"),
        ({"leave_out": ["Shield"]}, "fix clips.leave_out"),
        ({"leave_out": ["Torso", "Fist"]}, "draws nothing"),
        ({"grip": {"rotation": [0, 0, 0, 0]}}, "all zeros"),
    ],
)
def test_a_wrong_setting_is_explained_and_never_passes(policy, words):
    with pytest.raises(StepsealError, match=words):
        fit(Scene(SWORD), **policy)


def test_the_class_s_kind_and_wearer_reach_the_check(tmp_path):
    world, budget = World(tmp_path), {"target": 100, "cap": 100}
    world.policy["models"] = {}
    for name, scene in (("figure", figure()), ("helmet", Scene(HELMET))):
        world.write(f"art/{name}.glb", scene.glb())
        world.policy["models"][name] = DESCRIPTION | {"source": f"art/{name}.glb", "class": name}
    world.policy["classes"] = {
        "figure": {"kind": "character", "triangles": budget},
        "helmet": {
            "kind": "worn",
            "triangles": budget,
            "clips": {"wearer": "figure", "socket": "crown"},
        },
    }
    world.save().build()
    [entry] = [step for step in world.record("helmet")["steps"] if step["number"] == 4]
    assert (entry["status"], entry["numbers"]["grip_radius"]) == ("passed", 0)


KNIGHT = {
    "kind": "held",
    "socket": "handslot.r",
    "animations": ["Idle", "Walking_A", "1H_Melee_Attack_Chop"],
    "grip": {"translation": [0, 0.033, 0], "rotation": [0, -1, 0, 0]},
    "leave_out": ["handslot.l", "handslot.r"],
}


def on_the_knight(corpus, **changes):
    by_name = {path.rpartition("/")[2]: bundle for path, bundle in corpus_models(corpus).items()}
    bundles = {"model": by_name["sword_1handed.gltf"], "wearer": by_name["Knight.glb"]}
    return clips.run(Job("sword", KNIGHT | changes, bundles))


@pytest.mark.corpus
def test_the_knight_s_sword_passes(corpus):
    outcome = on_the_knight(corpus)
    assert outcome.failures == []
    assert outcome.numbers["frames"] > 90


@pytest.mark.corpus
def test_a_sword_through_the_knight_fails(corpus):
    outcome = on_the_knight(corpus, grip={"rotation": [-0.7071, 0, 0, 0.7071]}, animations=["Idle"])
    assert "into the wearer's Knight_Body in Idle, frame " in outcome.failures[0]
    assert outcome.pictures["clip.png"].startswith(b"\x89PNG")


@pytest.mark.corpus
def test_a_sword_that_juts_from_the_knight_s_chest_fails(corpus):
    forward = {"rotation": [0.7071, 0, 0, 0.7071]}
    outcome = on_the_knight(corpus, socket="chest", grip=forward, animations=["Idle"])
    assert "Knight_Body" in outcome.failures[0]
