import hashlib
import os
import shutil

import pytest
from support.repository import commit_all, git
from support.tiers import declare, write

from stepseal.policy.load import load_project
from stepseal.tiers.stamp import source_stamp


def stamp(root):
    return source_stamp(load_project(root))


@pytest.fixture
def game(root):
    declare(root)
    write(root, {"a.gd": "one\ntwo\n", "é b/.hidden": "x\n", ".gitignore": "built/\n"})
    (root / "a.bin").write_bytes(b"\0\r\n")
    return root


def test_it_is_the_same_outside_git_before_a_commit_after_it_and_with_crlf(game, tmp_path):
    outside = stamp(game)
    assert outside.files["a.gd"] == hashlib.sha256(b"one\ntwo\n").hexdigest()
    git(game, "init", "-q")
    left_out = ("built/x", "evidence/full.tier.json", "evidence/web.release.json", "__pycache__/a")
    write(game, dict.fromkeys(left_out, "x"))
    assert stamp(game) == outside
    commit_all(game)
    git(tmp_path, "clone", "-q", "-c", "core.autocrlf=true", game, "clone")
    assert b"\r\n" in (tmp_path / "clone/a.gd").read_bytes()
    assert stamp(game) == stamp(tmp_path / "clone") == outside


def edit_behind_git(root):
    git(root, "update-index", "--assume-unchanged", "a.gd")
    before = (root / "a.gd").stat()
    (root / "a.gd").write_bytes(b"ONE\ntwo\n")
    os.utime(root / "a.gd", ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    "change",
    [
        edit_behind_git,
        lambda root: (root / "a.gd").unlink(),
        lambda root: (root / "a.gd").rename(root / "b.gd"),
        lambda root: (root / "a.bin").write_bytes(b"\0\n"),
        lambda root: write(root, {"evidence/sim.receipt.json": ""}),
        lambda root: write(root, {"levels/boss.tier.json": ""}),
    ],
)
def test_any_other_tree_has_another_stamp(game, change):
    commit_all(game)
    before = stamp(game)
    assert stamp(game) == before
    change(game)
    assert stamp(game).digest != before.digest


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_submodules_and_links_count_in_a_project_in_a_subfolder(game, tmp_path):
    write(tmp_path, {"lib/lib.gd": "one\n", "top/other.txt": ""})
    commit_all(tmp_path / "lib")
    top, local = tmp_path / "top", ("-c", "protocol.file.allow=always")
    project = shutil.copytree(game, top / "game")
    (project / "link").symlink_to("é b")
    git(top, "init", "-q")
    git(top, *local, "submodule", "add", "-q", tmp_path / "lib", "game/addons/lib")
    before = stamp(project)
    assert {"addons/lib/lib.gd", "link"} <= before.files.keys()
    commit_all(top)
    git(tmp_path, *local, "clone", "-q", "--recursive", "-c", "core.symlinks=false", top, "clone")
    assert stamp(tmp_path / "clone/game") == before
    write(project, {"addons/lib/lib.gd": "two\n"})
    assert stamp(project).digest != before.digest


def test_an_lfs_pointer_counts_as_its_file(game):
    write(game, {".gitattributes": "*.obj filter=lfs -text\n"})
    git(game, "init", "-q")
    (game / "a.obj").write_bytes(data := b"v 1 2 3\r\n")
    fetched, oid = stamp(game), hashlib.sha256(data).hexdigest()
    write(
        game, {"a.obj": f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize 9\n"}
    )
    assert stamp(game) == fetched._replace(not_fetched=["a.obj"])


def test_a_repository_that_ignores_the_project_is_not_its_own(game, tmp_path):
    before = stamp(game)
    write(tmp_path, {".gitignore": "*\n"})
    git(tmp_path, "init", "-q")
    assert stamp(game) == before


def test_paths_can_be_left_out_but_not_the_policy(game):
    declare(game, stamp={"exclude": ["é b", "*.{yaml,bin}"]})
    assert sorted(stamp(game).files) == [".gitignore", "a.gd", "pipeline.yaml"]
