"""`engine.sheets` and `engine.scene`."""

import sys

import numpy as np
import pytest
from PIL import Image, ImageSequence
from support.godot import GODOT
from support.world import World

from stepseal.engines.godot import pictures
from stepseal.errors import StepsealError

GREEN_PAINT = """\
[gd_resource type="StandardMaterial3D" format=3]

[resource]
albedo_color = Color(0, 0.8, 0, 1)
"""
SIDECAR = """\
[remap]
importer="scene"
importer_version=1
[params]
nodes/root_scale=3.0
_subresources={"materials":{"Paint":{"use_external/enabled":true,"use_external/path":"res://green.tres"}}}
"""
PURPLE_SKY = """\
[gd_scene format=3]

[sub_resource type="Environment" id="1"]
background_mode = 1
background_color = Color(0.5, 0, 0.5, 1)
ambient_light_source = 2
ambient_light_color = Color(1, 1, 1, 1)

[node name="Light" type="Node3D"]

[node name="Sky" type="WorldEnvironment" parent="."]
environment = SubResource("1")

[node name="ModelSpot" type="Marker3D" parent="."]
position = Vector3(50, 2, 0)
"""


def picture(world, name, kind="thumb"):
    [path] = (world.root / ".stepseal/sheets" / name).glob(f"*.{kind}.png")
    return np.asarray(Image.open(path)).astype(int)


@pytest.mark.parametrize(
    ("engine", "fix"),
    [
        ({"kind": "builtin", "sheets": True}, "kind: godot"),
        ({"kind": "godot", "scene": "res://a.tscn"}, "sheets: true"),
    ],
)
def test_a_key_that_would_do_nothing_is_refused(tmp_path, engine, fix):
    world = World(tmp_path).add("rock")
    world.policy["engine"] = engine
    ran = world.save().cli("status")
    assert ran.code == 2
    assert fix in ran.out + ran.err


def test_with_no_display_and_no_xvfb_it_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.setenv("DISPLAY", ":7")
    assert pictures.with_display(["godot"]) == ["godot"]
    monkeypatch.delenv("DISPLAY")
    with pytest.raises(StepsealError, match="install Xvfb"):
        pictures.with_display(["godot"])


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("game"))
    world.add("plain", triangles=200, colour=(255, 0, 0), skinned=True).add("grass", triangles=200)
    world.write("game/project.godot", "config_version=5\n")
    world.write("game/green.tres", GREEN_PAINT)
    world.write("game/light.tscn", PURPLE_SKY)
    world.write("game/models/grass/grass.glb.import", SIDECAR)
    engine = {"kind": "godot", "command": GODOT, "sheets": True, "scene": "res://light.tscn"}
    world.policy["engine"] = engine
    assert world.save().build().failed == []
    return world


@pytest.mark.godot
def test_godot_draws_the_games_material_at_the_games_scale_in_the_games_light(game):
    grass, plain = picture(game, "grass"), picture(game, "plain")
    assert grass[150, 160, 1] > 150 > 30 > grass[150, 160, 0]
    assert plain[150, 160, 0] > 150 > 30 > plain[150, 160, 1]
    assert grass[5, 5] == pytest.approx((128, 0, 128), abs=6)
    assert (grass[..., 1] > 100).mean() == pytest.approx((plain[..., 0] > 200).mean(), rel=0.1)
    assert game.build().ran == []


@pytest.mark.godot
def test_godot_draws_the_film(game):
    assert game.cli("mark", "film", "grass").code == 0
    frames = ImageSequence.all_frames(Image.open(game.root / "models/grass.film.gif"))
    red, green, _ = frames[-1].convert("RGB").getpixel((192, 192))
    assert len(frames) > 20
    assert green > 150 > red


@pytest.mark.godot
def test_a_missing_scene_fails_an_unread_sheet_and_costs_no_read(game):
    assert game.cli("read", "plain", "--by", "Ada").code == 0
    (game.root / "game/light.tscn").rename(game.root / "light.tscn")
    [(name, step, reason)] = game.build().failed
    (game.root / "light.tscn").rename(game.root / "game/light.tscn")
    assert (name, step) == ("grass", 13)
    assert "has no such file" in reason
    assert game.refusals("plain") == []
