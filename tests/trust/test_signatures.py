import shutil

import pytest
from support.repository import commit_all, git, new_key
from support.world import World

from stepseal.records.entry import stamped

pytestmark = pytest.mark.slow
NAMES = ("owner", "reviewer", "assistant", "stranger")


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    public = {name: new_key(folder / name) for name in NAMES}
    new_key(folder / "locked", "a passphrase")
    return folder, public


@pytest.fixture
def world(tmp_path, keys, monkeypatch):
    for name in ("SSH_AUTH_SOCK", "SSH_ASKPASS", "DISPLAY", "WAYLAND_DISPLAY", "STEPSEAL_KEY"):
        monkeypatch.delenv(name, raising=False)
    world = World(tmp_path).add("barrel")
    world.keys, world.public = keys
    world.write(
        "allowed_signers",
        "\ufeffowner {owner}\r\nreviewer {reviewer}\r\n"
        'assistant namespaces="stepseal-agent" {assistant}\r\n'.format(**world.public),
    )
    world.policy["reviews"] = {"signed": [13, 19], "owners": ["owner"]}
    world.save().build()
    commit_all(tmp_path)
    return world


def sign(world, *command, by, key=None):
    return world.cli(*command, "--by", by, "--key", world.keys / (key or by))


def allow(world, by="owner", key=None):
    return sign(world, "allow", "--against", "HEAD", "--words", "Needed.", by=by, key=key)


def cap(world, triangles):
    world.policy["classes"]["prop"]["triangles"]["cap"] = triangles
    return world.save()


def passes(world):
    return world.cli("audit", "--against", "HEAD").code == 0


def test_a_signed_read_and_approval(world):
    assert "--key KEY" in world.cli("status").out
    assert world.cli("read", "barrel", "--by", "reviewer").code == 1
    assert sign(world, "read", "barrel", by="reviewer").code == 0
    assert sign(world, "approve", "barrel", "--words", "Ship it.", by="owner").code == 0
    assert world.refused_steps("barrel", "approved") == [16, 17, 18]
    assert "read by reviewer (signed); approved by owner (signed)" in world.cli("status").out
    assert world.cli("install").code == 0 and passes(world)
    world.write("allowed_signers", f"owner {world.public['owner']}")
    assert world.refused_steps("barrel") == [13]


def test_a_key_signs_only_under_its_own_name_and_role(world):
    for by, key in (("reviewer", "stranger"), ("owner", "reviewer"), ("assistant", "assistant")):
        assert sign(world, "read", "barrel", by=by, key=key).code == 1
    assert world.refused_steps("barrel") == [13]
    assert sign(world, "read", "barrel", "--agent", by="assistant").code == 0
    assert world.refused_steps("barrel") == []


@pytest.mark.parametrize("key", ["locked", "missing", "owner.pub.txt"])
def test_a_key_that_cannot_sign(world, key):
    (world.keys / "owner.pub.txt").write_bytes(b"no key")
    ran = sign(world, "read", "barrel", by="owner", key=key)
    assert ran.code == 2 and len(ran.err.splitlines()) == 1 and key in ran.err


@pytest.mark.parametrize(
    "forgery",
    [{"by": "owner"}, {"agent": False}, {"note": "Fine."}, {"signature": 7}, {"signature": ""}],
)
def test_a_word_rewritten_together_with_its_digest(world, forgery):
    sign(world, "read", "barrel", "--agent", by="assistant")
    with world.edited_record("barrel") as record:
        record["steps"][12] = stamped(record["steps"][12] | forgery)
    assert world.refused_steps("barrel") == [13]


def test_a_signature_does_not_carry_over_to_other_bytes(world):
    sign(world, "read", "barrel", by="reviewer")
    old = world.record("barrel")["steps"][12]
    world.add("barrel", triangles=24).build()
    sign(world, "read", "barrel", by="reviewer")
    with world.edited_record("barrel") as record:
        record["steps"][12] = stamped(record["steps"][12] | {"signature": old["signature"]})
    assert world.refused_steps("barrel") == [13]


def test_without_ssh_keygen_a_required_signature_is_refused(world, monkeypatch):
    sign(world, "read", "barrel", "--note", "Seen once.", by="reviewer")
    with world.edited_record("barrel") as record:
        record["steps"][12] = stamped(record["steps"][12] | {"note": "Never verified."})
    monkeypatch.setenv("PATH", str(world.root))
    assert "install OpenSSH" in world.refusals("barrel")[0].reason


def test_against_a_ref_the_signers_are_the_refs(world):
    world.write("allowed_signers", f"stranger {world.public['stranger']}")
    sign(world, "read", "barrel", by="stranger")
    assert (world.cli("install").code, world.cli("audit").code) == (0, 0)
    files = world.cli("audit", "--against", "HEAD", "--json").json["files"]
    assert {file["status"] for file in files} == {"refused"}


def test_an_owner_allows_exactly_one_change(world):
    assert allow(world).code == 1
    assert not passes(cap(world, 20000))
    assert allow(world).code == 0 and passes(world)
    assert "allowed by owner" in world.cli("audit", "--against", "HEAD").out
    assert not passes(cap(world, 20001))
    world.policy["classes"]["prop"]["triangles"]["target"] = 3000
    assert not passes(cap(world, 20000))


def test_nobody_makes_themselves_an_owner(world):
    world.write("allowed_signers", "owner {stranger}\nreviewer {reviewer}".format(**world.public))
    world.policy["reviews"]["owners"].append("reviewer")
    cap(world, 20000)
    assert (allow(world, "reviewer").code, allow(world, "owner", "stranger").code) == (1, 1)
    # Nor by signing against a commit of their own.
    cap(world, 10000)
    commit_all(world.root)
    assert allow(cap(world, 20000), "reviewer").code == 0
    judged = world.cli("audit", "--against", "HEAD~", "--json").json["loosenings"]
    assert len(judged) == 3 and not any(each["allowed_by"] for each in judged)


def test_an_edited_allowance_is_void(world):
    allow(cap(world, 20000))
    (path,) = (world.root / "evidence/allowances").iterdir()
    for text in (path.read_text(encoding="utf-8").replace("20000", "90000"), "[]", "{"):
        path.write_text(text, encoding="utf-8")
        assert not passes(cap(world, 90000))


def test_an_allowance_is_used_once(world, tmp_path_factory):
    folder, kept = world.root / "evidence/allowances", tmp_path_factory.mktemp("kept") / "copy"
    allow(cap(world, 20000))
    commit_all(world.root)
    shutil.move(folder, kept)
    cap(world, 10000)
    commit_all(world.root)
    shutil.copytree(kept, folder)
    (used,) = folder.iterdir()
    shutil.copy(used, folder / "renamed.json")
    assert not passes(cap(world, 20000))
    assert allow(world).code == 0 and passes(world)

    # Nor where the history that used it has been cut off.
    clone = tmp_path_factory.mktemp("shallow")
    git(clone, "clone", "-q", "--depth=1", world.root.as_uri(), ".")
    shutil.copy(world.root / "pipeline.yaml", clone)
    shutil.copytree(kept, clone / "evidence/allowances")
    world.root = clone
    assert not passes(world)
    assert allow(world).code == 0 and passes(world)
