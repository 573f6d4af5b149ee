import os

import pytest
from support.godot import GODOT
from support.repository import git
from support.tiers import check_named, declare, python, run, statuses, write

from stepseal.commands import guard
from stepseal.commands.guard import Guard
from stepseal.engines.godot.user_folders import godot_user_folders


def test_lists_exactly_what_happened(tmp_path):
    saves = tmp_path / "saves"
    write(saves, {"kept": "a", "edited": "a", "gone": "a", "visited/kept": "a"})
    for path in saves.rglob("*"):
        os.utime(path, (10**9, 10**9))
    watch = Guard([saves, tmp_path / "later", tmp_path / "never"])
    (saves / "kept").read_bytes()
    assert watch.changes() == []
    write(saves, {"edited": "b", "visited/brief": ""})
    (saves / "visited/brief").unlink()
    (saves / "gone").unlink()
    (tmp_path / "later").mkdir()
    assert watch.changes() == [
        f"added: {tmp_path / 'later'}",
        f"changed: {saves / 'edited'}",
        f"removed: {saves / 'gone'}",
        f"changed: {saves / 'visited'}",
    ]


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
def test_follows_links_without_looping(tmp_path):
    write(tmp_path, {"synced/slot": "a", "saves/other": ""})
    (tmp_path / "saves/linked").symlink_to(tmp_path / "synced")
    (tmp_path / "synced/loop").symlink_to(tmp_path / "saves")
    (tmp_path / "synced/broken").symlink_to("nowhere")
    watch = Guard([tmp_path / "saves"])
    write(tmp_path, {"synced/slot": "longer"})
    assert watch.changes() == [f"changed: {tmp_path / 'saves/linked/slot'}"]


def test_a_blind_guard_fails_its_self_test_and_the_run(root, monkeypatch):
    monkeypatch.setattr(guard, "_survey", lambda folders: ({}, set()))
    declare(root, fast={"a": python("pass")})
    result = run(root)
    assert not result.passed and "its own test" in check_named(result, "user_folder").reason


@pytest.mark.parametrize(
    ("platform", "data", "name"),
    [
        ("linux", ".local/share", "godot"),
        ("darwin", "Library/Application Support", "Godot"),
        ("win32", "AppData/Roaming", "Godot"),
    ],
)
def test_default_folders_include_custom_ones(root, real_home, platform, data, name):
    custom = "config/use_custom_user_dir=true\n"
    projects = {
        "a/project.godot": custom + 'config/custom_user_dir_name="Studio/Game"',
        "b/c/project.godot": custom + 'config/name="Part 2: A/B"',
        "d/project.godot": 'config/name="Plain"',
        "e/project.godot": custom,
    }
    write(root, projects)
    folders = godot_user_folders(root, platform)
    inside = {each for each in folders if each.is_relative_to(real_home / data)}
    usual = [
        f"{name}/app_userdata/{each}" for each in ("Plain", "Part 2- A-B", "[unnamed project]")
    ]
    assert inside == {real_home / data / each for each in (*usual, "Studio/Game", "Part 2- A-B")}
    assert real_home / data / name in godot_user_folders(root / "no game", platform)


def test_a_check_that_deletes_its_save_spares_the_players(root, real_home):
    write(real_home, {".local/share/godot/save": "progress"})
    code = "import os, shutil; shutil.rmtree(os.path.expanduser('~/.local/share/godot'), True)"
    declare(root, fast={"a": python(code)})
    assert run(root).passed and (real_home / ".local/share/godot/save").exists()


@pytest.mark.parametrize("typed", [None, "~/saves", "$SAVES", "../player/saves"])
def test_a_write_to_a_guarded_folder_fails_every_run(root, real_home, monkeypatch, typed):
    monkeypatch.setenv("SAVES", str(real_home / "saves"))
    folder = real_home / "saves" if typed else godot_user_folders(root)[0]
    code = f"import os; os.makedirs(os.path.join({str(folder)!r}, 'slot' + os.urandom(4).hex()))"
    declare(
        root, fast={"a": python(code, inputs=["*.yaml"])}, **({"guard": [typed]} if typed else {})
    )
    for _ in range(2):
        result = run(root)
        assert not result.passed and statuses(result) == {"a": "passed"}
        watch = check_named(result, "user_folder")
        assert f"added: {folder / 'slot'}" in watch.reason + watch.tail


def test_a_folder_that_cannot_be_named_is_said_to_be_unguarded(root):
    declare(root, fast={"a": python("pass")}, guard=["%NO_SUCH_VARIABLE%/Godot"])
    result = run(root)
    assert [check.name for check in result.checks] == ["a"] and "is not set" in result.notes[0]


@pytest.mark.parametrize(
    ("code", "change"),
    [
        ("open('é.txt', 'w').write('edited'); open('untracked', 'w')", None),
        ("open('é.txt', 'w').write('EDITED')", "changed: é.txt"),
        ("import os; os.remove('é.txt')", "removed: é.txt"),
    ],
)
def test_a_tier_may_not_change_a_tracked_file(root, code, change):
    write(root, {"é.txt": "added"})
    for words in (["init", "-q"], ["add", "."]):
        git(root, *words)
    write(root, {"é.txt": "edited"})
    declare(root, fast={"a": python(code)})
    result = run(root)
    assert result.passed == (change is None)
    assert (change or "") in (check_named(result, "tracked_files").reason or "")


@pytest.mark.godot
def test_real_godot_saves_where_the_guard_looks_unless_it_has_our_home(root, real_home):
    files = {
        "game/project.godot": '[application]\nconfig/name="A: B"\nconfig/use_custom_user_dir=true',
        "game/save.gd": """
            extends SceneTree
            func _init():
                var save = ConfigFile.new()
                print("SAVED ", save.save("user://slot.cfg"))
                quit()
            """,
    }
    write(root, files)
    saves = {"run": [GODOT, "--headless", "--path", "game", "-s", "save.gd"], "expect": "SAVED 0"}
    declare(root, fast={"saves": saves})
    assert run(root).passed and not any(real_home.iterdir())
    escapes = {"HOME": str(real_home), "XDG_DATA_HOME": str(real_home / ".local/share")}
    declare(root, fast={"saves": saves | {"env": escapes}})
    assert "slot.cfg" in check_named(run(root), "user_folder").tail


@pytest.mark.godot
def test_a_check_that_opens_the_editor_finds_editor_settings(root):
    # The flag is all that asks for priming; failing keeps the home to look at.
    declare(root, fast={"a": {"run": [GODOT, "--version", "--editor"], "expect": "never"}})
    assert not run(root).passed
    assert list(root.glob(".stepseal/runs/*/*.home/**/editor_settings-*.tres"))


def test_a_save_rewritten_with_its_size_and_time_kept_is_seen_without_ctime(tmp_path, monkeypatch):
    monkeypatch.setattr(guard, "_HAS_CTIME", False)
    slot = tmp_path / "saves/slot"
    write(tmp_path, {"saves/slot": "level 9"})
    watch, before = Guard([slot.parent]), slot.stat()
    assert watch.changes() == []
    slot.write_text("level 1", encoding="utf-8")
    os.utime(slot, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert watch.changes() == [f"changed: {slot}"]


@pytest.mark.parametrize(("game", "passes"), [("Wait", False), ("Another", True)])
def test_by_default_only_this_games_folder_is_guarded(root, game, passes):
    write(root, {"game/project.godot": 'config/name="Wait..."'})
    folder = godot_user_folders(root)[0].with_name(game)
    declare(root, fast={"a": python(f"import os; os.makedirs({str(folder)!r})")})
    assert run(root).passed == passes
