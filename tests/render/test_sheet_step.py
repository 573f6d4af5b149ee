"""What step 13 puts on a sheet."""

import io

import numpy as np
import pytest
from PIL import Image
from support import materials
from support.gltf_files import model
from support.solids import Scene
from support.solids import box as solid
from support.surfaces import box
from support.world import DESCRIPTION, World

from stepseal.gltf.asset import load
from stepseal.render import fitted_view, layout
from stepseal.render.painter import paint
from stepseal.steps import sheets
from stepseal.steps.job import Job
from stepseal.steps.sheet_poses import clip_frames, drawn_surfaces, on_wearer
from stepseal.steps.sheet_words import columns


def view(draft):
    return fitted_view(drawn_surfaces(load(draft.bundle()), 1), 96).astype(int)


def words(draft, **gaps):
    asset = load(draft.bundle())
    surfaces = drawn_surfaces(asset, 1)
    return columns(asset, surfaces, layout.stand(surfaces), gaps)


def moved(*translation):
    draft = model(200)
    draft.document["nodes"][0]["translation"] = list(translation)
    return draft


def sheet_of(world, name):
    [path] = (world.root / ".stepseal/sheets" / name).glob("*.sheet.png")
    return np.asarray(Image.open(io.BytesIO(path.read_bytes())))


@pytest.mark.parametrize("change", materials.SEEN)
def test_what_godot_shows_is_shown(change):
    assert np.abs(view(materials.ball(change)) - view(materials.ball())).max() > 30


@pytest.mark.parametrize(("change", "alike"), materials.IGNORED)
def test_what_godot_ignores_is_ignored(change, alike):
    assert (view(materials.ball(change)) == view(materials.ball(alike))).all()


def test_a_normal_map_leans_the_way_that_it_says():
    # These UVs run upward, so green points down. The sun is above and to the left.
    plain, down, right = (
        view(materials.ball(change))[35:55, 40:56].mean()
        for change in (None, materials.bent_up, materials.bent_right)
    )
    assert max(down, right) < plain - 5


def test_a_collision_mesh_is_not_drawn():
    draft = model(copies=2)
    assert len(drawn_surfaces(load(draft.bundle()), 1)) == 2
    draft.document["nodes"][1]["name"] = "Shape-colonly"
    assert [surface.part for surface in drawn_surfaces(load(draft.bundle()), 1)] == ["Body"]


def test_the_ground_hides_what_is_sunk_from_the_player():
    def red_at_two_metres(height):
        stage = layout.stand([box(at=(0, height, 0), colour=(1, 0, 0, 1))])
        [street] = [p.view for p in layout.main_panels(stage) if p.labels[0] == "2 m, day"]
        pixels = next(paint([street])).pictures[0].astype(int)
        return (pixels[..., 0] > 2 * pixels[..., 1]).sum()

    assert red_at_two_metres(0.5) > 1.3 * red_at_two_metres(0) > 0
    assert red_at_two_metres(-0.6) == 0


@pytest.mark.parametrize(
    ("place", "label", "line"),
    [
        ((0, 0, 0), "Fitted, 1 m grid", "Stands on y = 0"),
        ((0, -0.5, 0), "Fitted, 1 m grid, 0.5 m under the ground", "Its base is 0.5 m below y = 0"),
        (
            (40.5, 0, 0),
            "Fitted, 1 m grid, origin 40 m away",
            "Its origin is 40 m to one side of it",
        ),
        ((0, 90, 0), "Fitted, 1 m grid, origin 90 m away", "Put on the ground in the 3D views"),
    ],
)
def test_where_it_stands_is_said_and_every_plan_holds_its_origin(place, label, line):
    stage = layout.stand(drawn_surfaces(load(moved(*place).bundle()), 1))
    panels = layout.main_panels(stage)
    assert panels[0].labels == (label,)
    assert line in words(moved(*place))["Shape and place"]
    for camera in (panel.view.camera for panel in panels if panel.is_plan):
        x, y = camera.pixel(-stage.origin)
        assert 0 < x < camera.size[0] and 0 < y < camera.size[1]


@pytest.mark.parametrize("shade", [0, 1])
def test_white_and_black_stand_out_from_the_backdrop(shade):
    pixels = fitted_view([box(at=(0, 0.5, 0), colour=(shade, shade, shade, 1))], 96).mean(axis=2)
    assert abs(pixels[45, 40] - pixels[45, 2]) > 60


def test_clips_bones_materials_textures_and_open_edges_are_named():
    said = words(model(200, skinned=True, texture="Art/skin.png"), open_edges=14)
    assert said["1 clip, 2 bones"] == ["Wave"]
    assert said["1 material"] == ["Paint: metal 1, roughness 1"]
    assert said["1 texture, 64 bytes decoded"] == ["4 x 4  skin.png"]
    assert "14 open edges" in said["Shape and place"]


def test_a_clip_gives_a_row_of_different_frames():
    asset = load(model(200, skinned=True).bundle())
    frames = list(clip_frames(asset, 1, 200))
    assert len({frame.surfaces[0].positions.tobytes() for frame in frames}) == layout.FRAMES
    still, moving = (
        sheets.draft(Job("m", {}, {"model": b})) for b in (model().bundle(), asset.bundle)
    )
    assert len(moving.views) == len(still.views) + layout.FRAMES


def test_a_held_model_is_posed_at_the_worst_frame():
    wearer, axe = load(model(200, skinned=True).bundle()), load(model(size=0.2).bundle())
    policy = {"kind": "held", "socket": "Top", "grip": {"translation": [0, 1, 0]}}

    def at(time):
        worst = {"animation": "Wave", "frame": 30 * time, "time": time, "place": [0, 1, 0]}
        return on_wearer(
            axe, wearer, {"policy": policy, "numbers": {"worst": worst, "depth": 0.02}}
        )

    assert at(1).caption == "Worst: Wave, frame 30, 2 cm in"
    assert at(1).model[0].positions[:, 0].mean() < -0.5 < at(0).model[0].positions[:, 0].mean()


def test_a_build_shows_the_wearer_and_redraws_an_unread_sheet_when_it_changes(tmp_path):
    def figure(width):
        scene = Scene()
        scene.part("Torso", solid((width, 1.6, 0.4), (0, 0.8, 0)))
        scene.node("hand", translation=[0.9, 0.5, 0])
        return scene.glb()

    world, budget = World(tmp_path), {"target": 100, "cap": 100}
    world.write("art/orc.glb", figure(0.6))
    world.write("art/axe.glb", Scene(solid((0.04, 1.2, 0.04), (0, 0.55, 0))).glb())
    world.policy["classes"] = {
        "orc": {"kind": "character", "triangles": budget},
        "axe": {"kind": "held", "triangles": budget, "clips": {"wearer": "orc", "socket": "hand"}},
    }
    world.policy["models"] = {
        name: DESCRIPTION | {"source": f"art/{name}.glb", "class": name} for name in ("orc", "axe")
    }
    assert world.save().build().failed == []
    before = sheet_of(world, "axe")
    assert len(before) > len(sheet_of(world, "orc")) + 200
    world.write("art/orc.glb", figure(0.9))
    assert ("axe", 13) in world.build().ran
    assert (sheet_of(world, "axe") != before).any()


def test_a_warning_is_on_the_sheet_until_it_is_turned_off_and_that_costs_no_read(tmp_path):
    world = World(tmp_path).add("far").add("read")
    for name in ("far", "read"):
        moved(60, 0, 0).write(world.root / f"art/{name}.glb")
    assert world.build().failed == []
    world.cli("read", "read", "--by", "Ada")
    warned = len(sheet_of(world, "far"))
    world.policy["classes"]["prop"]["rules"] = {"origin": "off"}
    assert world.save().build().failed == []
    assert len(sheet_of(world, "far")) < warned
    assert world.refusals("read") == []
