"""`audit --pack` on packs that need no engine to be judged."""

import io
import struct
import zipfile

import pytest
from support.packs import baked_scene, game_world, pck, scene

from stepseal.engines.godot.pack import BadPack, open_pack

FILES = {"project.binary": b"ECFG", "notes/a.txt": b"some text"}


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return stream.getvalue()


def appended(pack):
    return b"a program" + pack + struct.pack("<Q", len(pack)) + b"GDPC"


def signed_exe(pack):
    header = b"MZ".ljust(0x3C, b"\0") + struct.pack("<I", 64) + struct.pack("<4s2xH16x", b"PE", 1)
    return header + struct.pack("<8s12xI16x", b"pck", 128) + pack + b"a signature"


FORMS = {
    "format 3": pck(FILES),
    "format 2": pck({f"res://{path}": data for path, data in FILES.items()}, 2, 0),
    "with a file twice": pck([*FILES.items(), *FILES.items()]),
    "appended": appended(pck(FILES)),
    "in a section": signed_exe(pck(FILES)),
    "zip": zipped(FILES),
    "apk": zipped({f"assets/{path}": data for path, data in FILES.items()} | {"classes.dex": b""}),
    "app": zipped({"Game.app/Contents/Resources/Game.pck": pck(FILES)}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_files(tmp_path, form):
    (tmp_path / "game").write_bytes(FORMS[form])
    with open_pack(tmp_path / "game", "game") as pack:
        assert {path: pack.read(path) for path in pack.sizes} == FILES


@pytest.mark.parametrize("form", ["format 3", "format 2", "zip"])
def test_no_part_of_a_pack_opens(tmp_path, form):
    for size in range(len(FORMS[form])):
        (tmp_path / "game").write_bytes(FORMS[form][:size])
        with pytest.raises(BadPack), open_pack(tmp_path / "game", "game"):
            pass


BAD = {
    "encrypted": pck(FILES, flags=3),
    "is encrypted": pck(FILES, file_flags=1),
    "is a patch": pck(FILES, file_flags=2),
    "unknown kind": pck(FILES, version=9),
    "checksum": pck(FILES).replace(b"some text", b"more text"),
    "ends past": pck(FILES).replace(struct.pack("<2Q", 4, 9), struct.pack("<2Q", 4, 1 << 60)),
    "claims 4,294,967,295 files": pck({})[:-4] + b"\xff" * 4,
    "repeated": pck([("a", b"1"), ("res://a", b"2")]),
    "irregular": pck({"x/../a": b"1"}),
    "no Godot pack": b"a program with its pack beside it",
    "no Godot packs": zipped({"a.txt": b""}),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_pack_gets_one_line(tmp_path, cause):
    world = game_world(tmp_path)
    ran = world.cli("audit", "--pack", world.write("game.pck", BAD[cause]))
    assert (ran.code, ran.out, ran.err.count("\n")) == (1, "", 1)
    assert cause in ran.err


REVIEW = b'{"subject": "%s", "by": "reviewer", "agent": false}' % (b"0" * 64)
REFUSED = {
    "addons/tool/gizmo.glb": {"addons/tool/gizmo.glb.import": b'[remap]\npath="res://x.scn"\n'},
    ".hidden/raw.GLB": {".hidden/raw.GLB": b"glTF"},
    "level.dat": {"level.dat": b"glTF\2\0\0\0"},
    "more.dat": {"more.dat": pck({})},
    "mods.zip": {"mods.zip": zipped({"a.glb": b""})},
    "models/a.pipeline.json": {"models/a.pipeline.json": b"{}"},
    "evidence/reviews/a/13.json": {"evidence/reviews/a/13.json": b"{}"},
    "copy.json": {"copy.json": REVIEW},
    "needed.glb": {"main.tscn": scene("needed.glb").encode()},
    "broken.res": {"broken.res": b"RSRC"},
    "a.png": {"a.png.import": b'[remap]\npath="res://first"\npath="res://second"\n'},
}


@pytest.mark.parametrize("path", REFUSED)
def test_what_must_not_ship_is_named(tmp_path, path):
    world = game_world(tmp_path)
    ran = world.cli("audit", "--pack", world.write("a.pck", pck(FILES | REFUSED[path])), "--json")
    assert ran.code == 1
    assert [(f["path"], f["status"]) for f in ran.json["files"]] == [(f"game/{path}", "refused")]


def test_a_games_own_files_pass_and_baked_meshes_are_notes(tmp_path):
    world = game_world(tmp_path)
    own = {"evidence/knife.json": b"{}", "a.manifest.json": b"{}", "c.tscn": baked_scene().encode()}
    pack = world.write("a.pck", pck(FILES | own))
    ran = world.cli("audit", "--pack", pack, "--json")
    assert (ran.code, ran.json["baked_meshes"][0]["triangles"]) == (0, 1)
    world.policy["release"] = {"baked_meshes": "fail"}
    assert world.save().cli("audit", "--pack", pack).code == 1
