import shutil
import subprocess

import pytest
from support.gltf_files import picture, write_model
from support.workbench import served
from support.world import World


@pytest.fixture
def desk(cellar):
    with served(cellar) as client:
        yield client


def rows(desk):
    return {row["model"]: row for row in desk.ask("models").json()["models"]}


def give(desk, shown, step=13, **word):
    models = [{key: row[key] for key in ("model", "subject", "manifest")} for row in shown]
    return desk.tell("reviews", models=models, step=step, **{"by": "reviewer"} | word)


def reasons(answer):
    return " ".join(each["reason"] for each in answer.json()["refused"])


def picture_of(desk, row, kind="sheet"):
    return desk.ask("picture", model=row["model"], subject=row["subject"], kind=kind)


def test_an_empty_project_has_an_empty_desk_and_no_kits(tmp_path):
    with served(World(tmp_path)) as client:
        assert client.ask("models").json()["models"] == client.ask("project").json()["kits"] == []


def test_each_model_has_19_steps_and_a_stale_one_says_why(cellar, desk):
    write_model(cellar.root / "art/keg.glb", 60)
    door, keg = rows(desk)["door"], rows(desk)["keg"]
    assert len(door["steps"]) == 19 and door["sealed"] and door["steps"][12]["state"] == "unread"
    assert not keg["sealed"] and keg["steps"][1]["reason"] == "art/keg.glb has changed"


def test_a_picture_asked_for_under_another_manifest_is_refused(desk):
    keg = rows(desk)["keg"]
    asked = {"model": "keg", "subject": keg["subject"], "kind": "compare"}
    assert desk.ask("picture", **asked, manifest=keg["manifest"]).status_code == 200
    assert desk.ask("picture", **asked, manifest="0" * 64).status_code == 404


def test_one_build_draws_a_comparison_again_when_the_replaced_model_changes(cellar):
    cellar.write("art/cellar/Textures/atlas.png", picture((0, 0, 255)))
    assert ("keg", 14) in cellar.build().ran and cellar.build().ran == []


def test_reading_and_comparing_open_the_gate(cellar, desk):
    keg = rows(desk)["keg"]
    assert cellar.refused_steps("keg") == [13, 14]
    give(desk, [keg])
    assert cellar.refused_steps("keg") == [14]
    (row,) = give(desk, [keg], 14, agent=True).json()["recorded"]
    assert cellar.refused_steps("keg") == [] and row == rows(desk)["keg"]
    assert [(s["agent"], s["signed"]) for s in row["steps"][12:14]] == [
        (False, False),
        (True, False),
    ]


def test_a_rejection_needs_a_note_and_fails_the_step_until_it_is_read_again(cellar, desk):
    door = rows(desk)["door"]
    assert give(desk, [door], rejected=True, note=" ").status_code == 400
    give(desk, [door], rejected=True, note="No hinge.")
    cellar.build()
    assert cellar.refusals("door") == [(13, "rejected by reviewer: No hinge.")]
    give(desk, [door])
    assert cellar.refusals("door") == []


@pytest.mark.parametrize("keys", [[], ["history"]])
def test_a_rejection_that_arrives_behind_the_picture_is_not_overwritten(cellar, desk, keys):
    door = rows(desk)["door"]
    cellar.cli("reject", "door", "--by", "kim", "--note", "No hinge.")
    if keys:
        rows(desk)  # as the page goes on asking
    shown = {key: door[key] for key in ("model", "subject", "manifest", *keys)}
    assert "No hinge." in reasons(desk.tell("reviews", models=[shown], step=13, by="sam"))
    assert "No hinge." in reasons(give(desk, [rows(desk)["door"]], together=True))
    assert cellar.refused_steps("door") == [13]


def test_approval_is_a_persons_own_words(cellar, desk):
    door = rows(desk)["door"]
    assert give(desk, [door], 19, by="owner").status_code == 400
    assert "agent" in reasons(give(desk, [door], 19, by="robot", agent=True, note="Good."))
    assert 19 in cellar.refused_steps("door", "approved")
    give(desk, [door], 19, by="owner", note="Good.")
    assert 19 not in cellar.refused_steps("door", "approved")


@pytest.mark.parametrize("change", ["rebuilt", "source", "built file", "brief", "removed"])
def test_no_word_is_taken_on_what_has_changed_since_it_was_shown(cellar, desk, change):
    shown = rows(desk)
    if change in ("rebuilt", "source"):
        write_model(cellar.root / "art/keg.glb", 60)
    elif change == "built file":
        write_model(cellar.root / "models/keg/keg.glb", 60)
    elif change == "brief":
        cellar.policy["models"]["keg"]["brief"] = "Something else."
    else:
        del cellar.policy["models"]
    cellar.save()
    if change in ("rebuilt", "brief"):
        cellar.build()
    before = cellar.snapshot("models/keg")
    for step, word in [(13, {}), (14, {}), (19, {}), (13, {"rejected": True})]:
        answer = give(desk, [shown["keg"], shown["door"]], step, note="Words.", **word).json()
        assert [row["model"] for row in answer["refused"]] == ["keg"]
        assert [row["model"] for row in answer["recorded"]] == ["door"]
    assert cellar.snapshot("models/keg") == before


def test_models_changed_by_one_texture_show_it_and_their_earlier_pictures(cellar, desk):
    old, texture = rows(desk), "art/cellar/Textures/atlas.png"
    give(desk, [old["door"]])
    assert cellar.cli("install", "door").code == 0
    for colour in [(0, 0, 255), (0, 255, 0)]:
        between = rows(desk)
        cellar.write(texture, picture(colour))
        cellar.build()
    new = rows(desk)
    assert [name for name, row in new.items() if texture in row["uses"]] == [
        "door",
        "wall",
    ]
    assert new["door"]["before"] == {"subject": old["door"]["subject"][:12], "installed": True}
    assert new["wall"]["before"] == {"subject": between["wall"]["subject"][:12], "installed": False}
    before, after = (picture_of(desk, each["door"], "thumb") for each in (old, new))
    assert before.status_code == after.status_code == 200 and before.content != after.content
    assert picture_of(desk, old["door"]).status_code == 404  # never the new sheet in its place


def test_a_deleted_or_damaged_picture_is_drawn_again_and_changes_no_record(cellar, desk):
    keg, records = rows(desk)["keg"], cellar.snapshot("models")
    drawn = {kind: picture_of(desk, keg, kind).content for kind in ("sheet", "compare")}
    shutil.rmtree(cellar.root / ".stepseal")
    cellar.write(keg["steps"][12]["picture"], drawn["sheet"][:999])
    assert {kind: picture_of(desk, keg, kind).content for kind in drawn} == drawn
    assert cellar.snapshot("models") == records


@pytest.mark.slow
def test_a_key_signs_and_policy_can_demand_it(cellar, desk, tmp_path):
    key = tmp_path / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    cellar.write("allowed_signers", f"reviewer {key.with_suffix('.pub').read_text('ascii')}")
    cellar.policy["reviews"] = {"signed": [13]}
    cellar.save()
    door = rows(desk)["door"]
    assert "sign" in reasons(give(desk, [door]))
    with served(cellar, key=key) as signing:
        assert give(signing, [door]).json()["recorded"][0]["steps"][12]["signed"] is True
    assert cellar.refusals("door") == []
