import json
import os

import pytest
from click.testing import CliRunner
from support.gltf_files import LFS_POINTER, glb, model, picture, write_model

from stepseal.cli.inspect import command
from stepseal.gltf.container import GltfError, parse
from stepseal.gltf.count import count_triangles
from stepseal.gltf.validate import validate_bytes


def inspect(*paths):
    result = CliRunner().invoke(command, ["--json", *map(str, paths)], catch_exceptions=False)
    entries = json.loads(result.stdout)
    assert result.exit_code == (0 if all(entry["valid"] for entry in entries) else 1)
    return entries


def only_error(path):
    (entry,) = inspect(path)
    (error,) = entry["errors"]
    assert (entry["valid"], entry["triangles_stored"]) == (False, None)
    return error["message"]


def test_files_are_answered_in_order_and_a_broken_one_stops_nothing(tmp_path):
    good = write_model(tmp_path / "m/a b.gltf", 20, texture="../T/é #1.png", copies=2, instances=3)
    (tmp_path / "bad.glb").write_bytes(b"glTF")
    first, second, third = inspect(tmp_path / "bad.glb", good, good)
    assert (first["path"], first["valid"], second) == (str(tmp_path / "bad.glb"), False, third)
    assert second["references"] == ["../T/é #1.png", "a b.bin"]
    assert (second["errors"], second["triangles_stored"], second["triangles_drawn"]) == ([], 20, 80)


def test_plain_output_has_the_verdict_the_counts_and_no_control_characters(tmp_path):
    draft = model(texture="a.png")
    good = draft.write(tmp_path / "good.glb")
    draft.document["images"][0]["uri"] = "%1B[2J.png"
    lines = CliRunner().invoke(command, [str(good), str(draft.write(tmp_path / "bad.glb"))]).stdout
    assert "good.glb: valid; 12 triangles stored, 12 drawn" in lines
    assert "bad.glb: INVALID\n  error IO_ERROR /images/0/uri" in lines and "\x1b" not in lines


@pytest.mark.parametrize("name", ["A.GLB", "a.b.c.glb", "模型 1%.glb", "bare", "misnamed.gltf"])
def test_a_model_is_known_by_its_content(name, tmp_path):
    (tmp_path / name).write_bytes(glb())
    assert inspect(tmp_path / name)[0]["triangles_drawn"] == 12


def test_a_large_file_is_read_like_a_small_one(tmp_path):
    paths = [write_model(tmp_path / name, 60_000) for name in ("a.glb", "a.gltf")]
    assert paths[0].stat().st_size > 1 << 20
    assert [entry["triangles_drawn"] for entry in inspect(*paths)] == [60_000] * 2


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("a.glb", LFS_POINTER, "git lfs pull"),
        ("a.gltf", LFS_POINTER, "git lfs pull"),
        ("a.glb", b"", "empty"),
        ("a.FBX", b"anything", "stepseal add"),
        ("a.glb", b"Kaydara FBX Binary  \0", "stepseal add"),
        ("a.obj", b"# cube\nv 0 0 0\n", "stepseal add"),
        ("a.blend", b"\x28\xb5\x2f\xfd packed", "File > Export"),
        ("a.gltf", b"\xef\xbb\xbf{}", "byte-order mark"),
        ("a.gltf", "{}".encode("utf-16"), "save it as UTF-8"),
        ("a.gltf", b'{\n<<<<<<< HEAD\n"a": 1}', "conflict markers"),
        ("a.gltf", b'{"asset": {"vers', "cut short"),
        ("a.gltf", b'{"asset": {"version": "1.0"}}', "export the model as glTF 2.0"),
    ],
)
def test_a_file_that_is_no_model_is_told_how_to_become_one(name, data, words, tmp_path):
    (tmp_path / name).write_bytes(data)
    assert words in only_error(tmp_path / name)


def test_a_path_that_is_no_file_is_an_invalid_entry(tmp_path):
    assert "no such file" in only_error(tmp_path / "gone.glb")
    assert "no such file" in only_error(f"{tmp_path}/a\0.glb")
    assert "is a folder" in only_error(tmp_path)


@pytest.mark.parametrize("reference", ["T/a.png", "m.bin"])
def test_a_reference_that_is_missing_or_in_another_case_is_named(reference, tmp_path):
    path = write_model(tmp_path / "m.gltf", texture="T/a.png")
    shouted = reference[:-3] + reference[-3:].upper()
    os.rename(tmp_path / reference, tmp_path / shouted)
    assert f"says {reference} but the file is {shouted}" in only_error(path)
    os.remove(tmp_path / shouted)
    assert f"{reference} is missing" in only_error(path)


def test_a_buffer_that_is_an_lfs_pointer_says_so(tmp_path):
    path = write_model(tmp_path / "m.gltf")
    (tmp_path / "m.bin").write_bytes(LFS_POINTER)
    assert "git lfs pull" in only_error(path)


@pytest.mark.parametrize(
    "uri", ["https://example.invalid/a.png", "file:///a", "/a", "C:\\a.png", "%2Fa", "C%3A/a.png"]
)
def test_a_url_or_an_absolute_path_is_never_read_and_so_never_passes(uri):
    draft, asked = model(texture="a.png"), []
    draft.document["images"][0]["uri"] = uri
    report = validate_bytes(draft.glb(), "a.glb", asked.append)
    assert (asked, [issue.code for issue in report.errors]) == ([], ["IO_ERROR"])
    assert "never fetched" in report.errors[0].message


def test_an_escaped_colon_is_part_of_a_name():
    draft = model(texture="a.png")
    draft.document["images"][0]["uri"] = "rig%3Askin.png"
    assert validate_bytes(draft.glb(), "a.glb", {"rig:skin.png": picture()}.get).valid


def test_every_truncation_of_a_glb_is_refused_in_a_line():
    whole = glb(texture="embedded")
    assert validate_bytes(whole, "a.glb", None).valid
    for length in range(len(whole)):
        assert not validate_bytes(whole[:length], "a.glb", None).valid
        with pytest.raises(GltfError, match=r"cut short|empty"):
            parse(whole[:length], "a.glb")


@pytest.mark.parametrize(("mode", "triangles"), [(0, 0), (3, 0), (4, 12), (5, 34), (6, 34)])
def test_each_primitive_mode_is_counted(mode, triangles):
    document = model().document
    document["meshes"][0]["primitives"][0]["mode"] = mode
    assert count_triangles(document) == (triangles, triangles)


def test_only_the_default_scene_is_drawn():
    document = model(copies=3).document
    document["scenes"] = [{"nodes": [0]}, {"nodes": [1, 2]}]
    assert count_triangles(document | {"scene": 1}) == (12, 24)
    del document["scene"]
    assert count_triangles(document) == (12, 12)
    del document["scenes"]
    assert count_triangles(document) == (12, 0)
