import base64
import io
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from support.tiers import eventually, is_running
from support.workbench import KIT, NESTED, SMALL, add_kit, builds, served
from support.world import World

from stepseal.generate import KitRunner, load_kit
from stepseal.gltf.asset import load
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.scene import surfaces
from stepseal.render import draw_view
from stepseal.sources.specs import read_spec
from stepseal.workbench.drafts import ENTRY, Drafts

CRATES = {"generator": "crates"}


def pixels(answer):
    data = base64.b64decode(answer.json()["picture"].partition(",")[2])
    return np.asarray(Image.open(io.BytesIO(data)), float)


def test_a_kit_describes_itself(studio):
    kit = studio.ask("kit", name="crates").json()
    assert list(kit["bases"]) == ["small", "tall"] and kit["about"] == "A row of crates."
    assert kit["knobs"][5]["within"] == {"form": {"tower": [4, 8]}}


def test_a_draft_has_the_numbers_of_its_values(studio):
    draft = studio.draft(base="tall", count=3)
    assert draft.json()["numbers"] == {"triangles": 36, "size": [3, 5, 1], "parts": 3}
    assert pixels(draft).shape == (48, 64, 3)


def test_a_view_turns_zooms_and_lights_a_draft_without_building_it(studio):
    key, before = studio.draft().json()["key"], builds(studio.world)
    usual = pixels(studio.ask("view", draft=key, view=SMALL))
    for change in ({"yaw": 120}, {"pitch": 70}, {"zoom": 2}, {"light": "night"}, {"figure": True}):
        assert abs(pixels(studio.ask("view", draft=key, view=SMALL | change)) - usual).mean() > 3
    assert builds(studio.world) == before


def test_drafts_are_cached_under_kit_base_and_values_in_a_warm_worker(studio):
    first, count = studio.draft(seed=5, count=4).json(), len(builds(studio.world))
    again = studio.draft(count=4.0, seed=5, lid=False).json()
    assert (first["cached"], again["cached"], again["key"]) == (False, True, first["key"])
    same_values = {"seed": 5, "count": 4, "form": "crate", "size.1": 1}
    others = [studio.draft(seed=6, count=4), studio.draft(base="tall", **same_values)]
    assert not any(other.json()["cached"] for other in others)
    assert len(builds(studio.world)) == count + 2
    assert len({pid for pid, _ in builds(studio.world)[-3:]}) == 1


def test_the_cache_may_be_damaged_or_deleted(studio):
    folder = studio.world.root / ".stepseal/drafts"
    (folder / f"{studio.draft().json()['key']}.zip").write_bytes(b"PK")
    assert studio.draft().json()["cached"] is False
    shutil.rmtree(folder.parent)
    assert studio.draft().json()["cached"] is False


def test_the_cache_drops_its_oldest_drafts(tmp_path):
    model = Bundle(ENTRY, {ENTRY: bytes(1000)})
    for age, key in enumerate("abc"):
        Drafts(tmp_path).put(key, model)
        os.utime(tmp_path / f"{key}.zip", (age, age))
    drafts = Drafts(tmp_path, most_bytes=2500)
    assert drafts.has("a")
    drafts.put("d", model)
    assert [key for key in "abcd" if drafts.has(key)] == ["a", "c", "d"]


def test_an_edited_helper_or_kit_is_seen_and_a_broken_one_is_text(studio):
    world, source = studio.world, KIT.replace("high, 1)", "high, DEEP)") + "from _deep import DEEP"
    kit = add_kit(world, "edited", source)
    for deep in (1, 2):
        world.write("kernels/kits/_deep.py", f"DEEP = {deep}")
        assert studio.draft("edited").json()["numbers"]["size"][2] == deep
    kit.write_text("def (", encoding="utf-8")
    assert "edited.py:1: SyntaxError" in studio.draft("edited").json()["error"]
    assert studio.ask("project").status_code == studio.draft().status_code == 200
    kit.unlink()


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"fault": "raise"}, "ValueError: <img src=x> is no crate"),
        ({"fault": "crash"}, "the kit crashed"),
        ({"count": 10}, "from 1 to 9"),
        ({"form": "tower"}, "from 4 to 8 when form is tower"),
        ({"cuont": 1}, "did you mean count"),
    ],
)
def test_a_fault_is_text_and_the_next_draft_builds(studio, values, words):
    answer = studio.draft(**values)
    assert answer.status_code == 422 and words in answer.json()["error"]
    assert studio.draft(seed=1000 + len(words)).json()["cached"] is False


@pytest.mark.slow
def test_a_newer_draft_ends_one_that_hangs(studio):
    with ThreadPoolExecutor() as pool:
        hung = pool.submit(studio.draft, fault="hang")
        assert eventually(lambda: [fault for _, fault in builds(studio.world)[-1:]] == ["hang"])
        pid = int(builds(studio.world)[-1][0])
        assert studio.draft(seed=77).status_code == 200
        assert hung.result().status_code == 409 and not is_running(pid)


def test_a_broken_pipeline_is_reported_until_it_is_fixed(studio):
    studio.world.write("pipeline.yaml", "format: 1\nclasses: [")
    answers = [studio.ask("project"), studio.ask("models"), studio.draft()]
    (studio.world.root / "pipeline.yaml").unlink()
    answers.append(studio.ask("project"))
    studio.world.save()
    assert all("pipeline.yaml" in answer.json()["error"] for answer in answers)
    assert studio.draft().status_code == 200


@pytest.mark.slow
def test_variants_stream_in_and_one_that_fails_spoils_no_other(studio):
    ranges = {"fault": ["none", "raise"], "count": "locked"}
    answer = studio.tell("variants", spec=CRATES, count=8, percent=35, seed=3, ranges=ranges)
    head, *lines = map(json.loads, answer.text.splitlines())
    assert sorted(line["index"] for line in lines) == list(range(8))
    assert {"error" in line for line in lines} == {True, False}
    for line in lines:
        values = head["variants"][line["index"]]
        if values["fault"] == "none":
            assert line["numbers"]["size"][1] == pytest.approx(values["size.1"])
            assert studio.draft(**values).json()["cached"]


def test_a_grid_that_nobody_waits_for_is_dropped(studio):
    count = len(builds(studio.world))
    asked = {"spec": CRATES, "count": 200, "percent": 65, "seed": 9}
    with studio.stream("POST", "/api/variants", json=asked) as answer:
        assert "variants" in next(answer.iter_lines())
    # If it were still being drawn, it would take every other turn with this one.
    studio.tell("variants", **asked | {"count": 12, "seed": 10})
    assert len(builds(studio.world)) - count < 2 * 12 - 2


def test_the_count_after_the_carve_is_the_builds(studio, tmp_path):
    world = World(tmp_path)
    world.policy = studio.world.policy
    world.save().write("art/crate.json", '{"format": 1, "generator": "crates"}')
    add_kit(world, source=NESTED)
    assert world.build().failed == []
    built = world.cli("inspect", "models/crate/crate.glb", "--json").json[0]

    kit, spec = add_kit(studio.world, "nested", NESTED), {"generator": "nested"}
    draft = studio.ask("draft", spec=spec, view=SMALL).json()
    carved = studio.ask("carved", draft=draft["key"], spec=spec, model_class="crate").json()
    assert carved == {"triangles": built["triangles_drawn"], "family": []}
    assert (draft["numbers"]["triangles"], carved["triangles"]) == (24, 12)
    assert studio.ask("carved", draft=draft["key"], spec=spec, model_class="x").status_code == 422
    assert studio.ask("pick", name="../art/crate").status_code == 404
    kit.unlink()


def test_presets_are_kept_in_presets_json_and_a_bad_file_is_not_lost(studio):
    path = studio.world.root / "presets.json"
    usual = {"minor": 5, "moderate": 15, "major": 35, "extreme": 65}
    assert studio.ask("project").json()["presets"] == usual
    assert studio.tell("presets", minor=101).status_code == 400 and not path.exists()
    studio.tell("presets", minor=2.5)
    assert json.loads(path.read_bytes()) == usual | {"minor": 2.5}
    assert studio.ask("project").json()["presets"]["minor"] == 2.5
    path.write_bytes(b'{"minor": NaN}')
    assert "presets.json" in studio.ask("project").json()["warning"]
    assert "presets.json" in studio.tell("presets", minor=5).json()["error"]
    assert path.read_bytes() == b'{"minor": NaN}'
    path.unlink()


def test_a_saved_spec_is_one_that_the_build_reads_and_is_not_replaced_unasked(studio):
    spec = CRATES | {"name": "säule 1", "base": "tall", "values": {"count": 5, "size.1": 5}}
    path = studio.tell("specs", spec=spec).json()["path"]
    saved = read_spec(studio.world.root, path)
    assert path == "models/säule 1.spec.json"
    assert (saved["base"], saved["schema"], saved["values"]) == ("tall", 1, {"count": 5})
    assert saved in [each.get("spec") for each in studio.ask("specs").json()["specs"]]
    assert studio.tell("specs", spec=spec | {"values": {}}).status_code == 412
    assert read_spec(studio.world.root, path) == saved
    studio.tell("specs", spec=spec | {"values": {}}, replace=True)
    assert read_spec(studio.world.root, path)["values"] == {}


def test_a_models_name_saves_to_its_own_spec(studio):
    spec = CRATES | {"name": "crate", "values": {"size.0": 2}}
    answer = studio.tell("specs", spec=spec, replace=True)
    assert answer.json() == {"path": "art/crate.json", "listed": True}


def test_a_damaged_spec_or_pick_is_listed_with_its_fault(studio):
    nan = '{"spec": {"format": 1, "generator": "x", "values": {"a": NaN}}}'
    bad = {"models/a.spec.json": "{", "picks/b.pick.json": "[]", "picks/c.pick.json": nan}
    files = [studio.world.write(*item) for item in bad.items()]
    listed = {each["path"]: each for each in studio.ask("specs").json()["specs"]}
    for file in files:
        file.unlink()
    assert all(path in listed[path]["error"] for path in bad)


@pytest.mark.parametrize("light", ["day", "night"])
def test_a_pick_keeps_spec_note_numbers_and_the_sheets_own_picture(studio, light):
    world, spec = studio.world, CRATES | {"name": light, "note": "Squat.", "values": {"count": 3}}
    before = world.snapshot("models"), world.snapshot("game")
    paths = [studio.tell("picks", spec=spec, view=SMALL | {"light": light}).json() for _ in "12"]
    assert paths == [{"path": f"picks/{light}{end}.pick.json"} for end in ("", "-2")]
    pick = json.loads((world.root / paths[0]["path"]).read_bytes())
    assert (pick["note"], pick["numbers"]["triangles"]) == ("Squat.", 36)
    with KitRunner() as runner:
        model, _ = runner.build_model(load_kit(world.project, "crates"), pick["spec"], "a.glb")
    with Image.open(world.root / "picks" / pick["picture"]) as picture:
        expected = draw_view(surfaces(load(model)), light=light, size=(64, 48))
        assert np.array_equal(np.asarray(picture), expected)
    assert (world.snapshot("models"), world.snapshot("game")) == before


BLENDER_KIT = """\
import os, bpy
from stepseal.kit import whole
SCHEMA = [whole("detail", 1, 3, default=1)]
def build(values):
    with open(LOG, "a") as log:
        print(os.getpid(), "none", file=log)
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=values["detail"])
"""


@pytest.mark.blender
def test_blender_stays_warm_between_drafts(tmp_path):
    world = World(tmp_path)
    add_kit(world, "ball", BLENDER_KIT)
    with served(world) as client:
        drafts = [client.draft("ball", detail=detail).json() for detail in (1, 2)]
    assert [draft["numbers"]["triangles"] for draft in drafts] == [20, 80]
    (pid, _), (again, _) = builds(world)
    assert pid == again and not is_running(int(pid))
