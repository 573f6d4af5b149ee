import hashlib
import json

import pytest
from support.gltf_files import glb
from support.repository import commit_all, git
from support.world import World

KEY, OTHER_KEY = "ssh-ed25519 AAAAone", "ssh-ed25519 AAAAtwo"
TASK = 'def task_lint():\n    return {"actions": [["lint"]], "tier": "fast"}\n'


@pytest.fixture
def world(tmp_path):
    """A project in a folder below its repository's root."""
    world = World(tmp_path / "my game").add("barrel").add_pack("small", ["wall", "door"])
    world.policy["classes"]["hero"] = {"kind": "scenery", "triangles": {"target": 9, "cap": 90000}}
    world.policy["classes"]["prop"]["checks"] = [{"step": 10, "file": "tasks/naming.py"}]
    world.add_pack("large", ["keep"], entry={"class": "hero"})
    world.write("tasks/naming.py", "def check(model):\n    return ['no']\n")
    world.write("tasks/lint.py", TASK)
    world.write("allowed_signers", f"owner,reviewer {KEY} laptop\n")
    world.write("game/models/old.glb", glb())
    world.cli("adopt")
    commit_all(tmp_path)
    return world


def loosened(world):
    ran = world.cli("audit", "--against", "HEAD", "--json")
    assert ran.code == bool(ran.json["loosenings"])
    return [each["where"] for each in ran.json["loosenings"]]


def test_a_raised_cap_is_listed_and_fails(world):
    assert loosened(world) == []
    world.policy["classes"]["prop"]["triangles"]["cap"] = 20000
    ran = world.save().cli("audit", "--against", "HEAD")
    assert ran.code == 1 and "LOOSENED classes.prop.triangles.cap: 10000 -> 20000" in ran.out
    assert world.cli("audit").code == 0


def test_reformatting_and_tightening_pass(world):
    world.policy["classes"]["prop"]["triangles"]["cap"] = 5000
    world.write("pipeline.yaml", json.dumps(world.policy, sort_keys=True).encode("utf-16"))
    world.write("tasks/naming.py", 'def check(model):  # why\r\n    return ["no"]\r\n')
    world.write("allowed_signers", f'# fewer\r\nowner namespaces="stepseal-owner" {KEY} desk\r\n')
    (world.root / "tasks/lint.py").rename(world.root / "tasks/checks.py")
    (world.root / "game/models/old.glb").unlink()
    world.cli("adopt")
    assert loosened(world) == []


def test_a_file_moved_into_a_laxer_pack(world):
    (world.root / "art/small/wall.glb").rename(world.root / "art/large/wall.glb")
    assert loosened(world) == ["models.wall.class"]


def test_a_model_renamed_into_a_laxer_class(world):
    world.policy["models"] = {"keg": world.policy["models"]["barrel"] | {"class": "hero"}}
    assert loosened(world.save()) == ["models.keg.class"]


def test_a_pack_that_git_does_not_track(world):
    git(world.root, "rm", "-rq", "--cached", "art")
    git(world.root, "commit", "-qm", "Keep art elsewhere")
    world.policy["packs"][0]["class"] = "hero"
    assert loosened(world.save()) == ["models.door.class", "models.wall.class"]


def test_an_exclude_that_drops_a_model(world):
    world.policy["packs"][0]["exclude"] = ["art/small/d*.glb", "art/small/drafts"]
    assert loosened(world.save()) == ["packs: art/small/door.glb"]


def test_a_new_class_is_shown_and_does_not_fail(world):
    world.policy["classes"]["boss"] = world.policy["classes"]["hero"]
    ran = world.save().cli("audit", "--against", "HEAD")
    assert ran.code == 0 and "the class boss is new" in ran.out and "90000" in ran.out


@pytest.mark.parametrize("path", ["game/models/new.glb", "game/models/old.glb"])
def test_a_legacy_addition_even_by_a_fresh_list(world, path):
    world.write(path, glb(24))
    (world.root / "stepseal.legacy.json").unlink()
    world.cli("adopt")
    assert loosened(world) == [f"legacy: {path}"]


@pytest.mark.parametrize(
    ("line", "who"),
    [
        (f"owner {OTHER_KEY}", "owner"),
        (f'"owner,a stranger" {KEY}', "a stranger"),
        (f"* {KEY}", "*"),
        (f"owner cert-authority {KEY}", "owner"),
    ],
)
def test_a_new_signer_even_in_another_file(world, line, who):
    world.write("other_signers", line)
    world.policy["reviews"] = {"allowed_signers": "other_signers"}
    assert loosened(world.save()) == [f"signer: {who}"]


@pytest.mark.parametrize(
    ("path", "text", "where"),
    [
        ("tasks/naming.py", "def check(model):\n    return []\n", "tasks/naming.py"),
        ("tasks/lint.py", "", "tasks/lint.py: task_lint"),
        ("tasks/lint.py", TASK.replace("fast", "full"), "tasks/lint.py: task_lint"),
    ],
)
def test_checks_that_are_written_in_python(world, path, text, where):
    world.write(path, text)
    assert loosened(world) == [where]


@pytest.mark.parametrize("ref", ["nowhere", "", "--all", "^HEAD", "HEAD:./art", "HEAD..HEAD"])
def test_a_ref_that_is_no_commit_is_a_wrong_call(world, ref):
    ran = world.cli("audit", f"--against={ref}")
    assert ran.code == 2 and "no commit" in ran.err


def test_a_ref_with_no_policy_is_a_wrong_call(world):
    git(world.root, "rm", "-q", "--cached", "pipeline.yaml")
    git(world.root, "commit", "-qm", "Before the gate")
    ran = world.cli("audit", "--against", "HEAD")
    assert ran.code == 2 and "HEAD has no pipeline.yaml" in ran.err


def move_barrel(world, source, **entry):
    """Drops the barrel, and lists `source` under another name in the laxer class."""
    old = world.policy["models"].pop("barrel")
    world.write(source, (world.root / old["source"]).read_bytes())
    (world.root / old["source"]).unlink()
    world.policy["models"]["keg"] = old | {"class": "hero", "source": source} | entry
    return world.save()


@pytest.mark.parametrize("in_lfs", [False, True])
def test_a_model_is_followed_by_its_bytes(world, in_lfs):
    if in_lfs:
        data = (world.root / "art/barrel.glb").read_bytes()
        oid = hashlib.sha256(data).hexdigest()
        world.write("art/barrel.glb", f"version https://git-lfs.example/v1\noid sha256:{oid}\n")
        commit_all(world.root.parent)
        world.write("art/barrel.glb", data)
    assert loosened(move_barrel(world, "art/keg.glb")) == ["models.keg.class"]
    world.policy["models"]["keg"]["class"] = "prop"
    assert loosened(world.save()) == []


@pytest.mark.parametrize(
    ("source", "entry", "followed"),
    [
        ("art/heavy/barrel.glb", {}, True),
        ("art/keg.glb", {"replaces": {"model": "barrel"}}, True),
        ("art/keg.glb", {"install_as": "cellar/barrel.glb"}, True),
        ("art/keg.glb", {"install_as": "cellar/keg.glb"}, False),
    ],
)
def test_an_edited_model_is_followed_by_what_it_keeps(world, source, entry, followed):
    world.policy["models"]["barrel"]["install_as"] = "cellar/barrel.glb"
    commit_all(world.save().root.parent)
    move_barrel(world, source, **{"install_as": "elsewhere"} | entry).write(source, glb(48))
    assert loosened(world) == ["models.keg.class" if followed else "models.barrel"]


def test_a_new_model_may_be_a_copy_of_one_that_stays(world):
    assert loosened(world.add("twin", entry={"class": "hero"})) == []


def test_a_move_into_a_new_class_is_listed_with_its_rules(world):
    world.policy["classes"]["boss"] = world.policy["classes"]["hero"]
    world.policy["packs"][0] |= {"class": "boss", "prefix": "big_"}
    moves = world.save().cli("audit", "--against", "HEAD", "--json").json["loosenings"]
    assert [each["after"] for each in moves] == [{"boss": world.policy["classes"]["boss"]}] * 2


def test_a_removed_check_is_not_hidden_by_its_twin(world):
    check = {"run": ["python", "-V"]}
    world.policy["tiers"] = {"fast": {"one": check}, "full": {"two": check, "three": check}}
    commit_all(world.save().root.parent)
    world.policy["tiers"]["full"] = {"renamed": check}
    assert loosened(world.save()) in (["tiers.full.two"], ["tiers.full.three"])


def test_a_first_guard_loosens_only_where_there_is_a_godot_game(world):
    world.write("game/project.godot", "")
    world.policy["guard"] = ["~/saves"]
    assert loosened(world.save()) == []
    git(world.root, "add", "game")
    git(world.root, "commit", "-qm", "A game")
    assert loosened(world) == ["guard"]
    world.policy["guard"].append("~/.local/share/godot")
    assert loosened(world.save()) == []


def test_in_a_hook_of_a_linked_worktree(world, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(world.root.parent / ".git"))
    assert loosened(world) == []


@pytest.mark.parametrize("committed", [True, False])
def test_sealed_models_that_leave_the_audits_view_are_named(tmp_path, committed):
    world = World(tmp_path).add("barrel").installed()
    world.write(".gitignore", ".stepseal/\n" + "game/models/\n" * (not committed))
    commit_all(tmp_path)
    assert loosened(world) == []
    (tmp_path / "game/models").rename(tmp_path / "game/meshes")
    assert "sealed: barrel" in loosened(world)


def test_work_dir_hides_no_folder_of_the_game(world):
    world.policy["game_dir"] = "game"
    commit_all(world.save().root.parent)
    world.write("game/props/stray.glb", glb(40))
    world.policy["work_dir"] = "game/props"
    assert world.save().cli("audit").code == 1
    world.write("game/props/.gdignore", "")
    assert loosened(world) == ["work_dir"]


@pytest.mark.parametrize(("cap", "where"), [(90000, []), (90001, ["models.boss.class"])])
def test_a_new_model_in_a_new_class_is_held_against_the_old_ones(world, cap, where):
    world.policy["classes"]["boss"] = {"kind": "scenery", "triangles": {"target": 9, "cap": cap}}
    assert loosened(world.add("boss", entry={"class": "boss"}, triangles=48)) == where


@pytest.mark.parametrize(
    ("clips", "where"),
    [
        ({"grip": {"translation": [0, 1, 0]}, "depth": 0.01}, []),
        ({"depth": 9}, ["models.axe.clips.depth"]),
        ({"wearer": "wall"}, ["models.axe.clips.wearer"]),
    ],
)
def test_a_new_model_may_not_relax_its_classs_clips(world, clips, where):
    tool = {"kind": "held", "clips": {"wearer": "barrel", "socket": "Body", "depth": 0.02}}
    world.policy["classes"]["tool"] = world.policy["classes"]["prop"] | tool
    commit_all(world.save().root.parent)
    assert (
        loosened(world.add("axe", entry={"class": "tool", "clips": clips}, triangles=48)) == where
    )


def test_a_pack_member_may_have_its_own_entry(world):
    before = world.project.models["wall"]
    entry = world.policy["models"]["barrel"] | {"source": "art/small/wall.glb", "brief": "Its own."}
    world.policy["models"]["wall"] = entry
    after = world.save().project.models["wall"]
    assert (after.brief, after.folder, after.pack_base) == ("Its own.", before.folder, "art/small")
    assert loosened(world) == []
    entry["class"] = "hero"
    assert loosened(world.save()) == ["models.wall.class"]


@pytest.mark.parametrize(
    ("path", "text", "is_seen"),
    [
        ("tasks/save.py", "", True),
        ("tasks/_shared.py", "FAST = {'tier': 'full'}\nOTHER = 1\n", True),
        ("tasks/_shared.py", "FAST = {'tier': 'fast'}\nOTHER = 2  # unused\n", False),
    ],
)
def test_a_check_whose_tier_comes_from_a_constant(world, path, text, is_seen):
    world.write("tasks/_shared.py", "FAST = {'tier': 'fast'}\nOTHER = 1\n")
    task = "def task_save():\n    return {'actions': [['save']], **FAST}\n"
    world.write("tasks/save.py", f"from tasks._shared import FAST\n{task}")
    commit_all(world.root.parent)
    world.write(path, text)
    assert loosened(world) == ["tasks/save.py: task_save"] * is_seen


def test_the_last_model_leaving_the_policy_is_seen_by_the_tier_too(tmp_path):
    world = World(tmp_path).add("barrel").installed()
    world.policy |= {"guard": [], "tiers": {"fast": {"smoke": {"run": ["python", "-V"]}}}}
    commit_all(world.save().root)
    del world.policy["models"]
    assert world.save().cli("run", "fast").code == 1
    assert "LOOSENED models.barrel: removed" in world.cli("audit", "--against", "HEAD").out


@pytest.mark.parametrize(("verdict", "is_seen"), [("rejected", True), ("read", False)])
def test_a_dropped_rejection_of_a_capture(world, verdict, is_seen):
    reviews = json.dumps({"reviews": [{"capture": "map.png", "verdict": verdict}]})
    file = world.write("evidence/sim.captures.json", reviews)
    commit_all(world.root.parent)
    assert loosened(world) == []
    file.unlink()
    assert loosened(world) == ["evidence/sim.captures.json"] * is_seen


def test_a_dodo_file_that_drops_our_tasks(world):
    ours = (world.root / "dodo.py").read_text(encoding="utf-8")
    world.write("dodo.py", ours + "def task_docs():\n    return {'actions': []}\n")
    assert loosened(world) == []
    world.write("dodo.py", "def task_fast():\n    return {'actions': []}\n")
    assert loosened(world) == ["dodo.py"]


def test_each_hidden_file_is_named_though_they_have_the_same_bytes(world):
    world.write("game/models/twin.glb", glb())
    commit_all(world.root.parent)
    (world.root / "game/models").rename(world.root / "hidden")
    found = world.cli("audit", "--against", "HEAD", "--json").json["loosenings"]
    assert [(each["before"], each["after"]) for each in found] == [
        (f"game/models/{name}.glb", f"hidden/{name}.glb") for name in ("old", "twin")
    ]
