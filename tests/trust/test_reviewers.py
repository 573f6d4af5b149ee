import pytest
from support.world import World


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path).add("barrel")
    world.build()
    return world


def test_status_shows_an_agent_and_an_unsigned_word(world):
    world.cli("read", "barrel", "--by", "assistant", "--agent")
    steps = world.cli("status", "--json").json["models"][0]["steps"]
    assert [(s["agent"], s["signed"]) for s in steps[11:13]] == [(None, None), (True, False)]
    assert "read by assistant (an agent, unsigned)" in world.cli("status").out


@pytest.mark.parametrize(
    ("rule", "reason"), [("by_person", "needs a person"), ("signed", "needs a signature")]
)
def test_a_new_demand_voids_words_that_fall_short_even_in_the_game(world, rule, reason):
    world.cli("read", "barrel", "--by", "assistant", "--agent")
    assert world.cli("install").code == 0
    world.policy["reviews"] = {rule: [13, 14]}
    (refusal,) = world.save().refusals("barrel")
    assert refusal.step == 13 and reason in refusal.reason
    assert reason in world.cli("audit").out and reason in world.cli("status").out
    assert world.build().ran == []


def test_a_word_that_falls_short_does_not_replace_a_good_one(world):
    world.policy["reviews"] = {"by_person": [13]}
    assert world.save().cli("read", "barrel", "--by", "reviewer").code == 0
    assert world.cli("read", "barrel", "--by", "assistant", "--agent").code == 1
    assert world.refused_steps("barrel") == []
    assert world.cli("reject", "barrel", "--by", "assistant", "--agent", "--note", "No.").code == 0
    assert world.refused_steps("barrel") == [13]


def test_only_an_owner_approves(world):
    world.policy["reviews"] = {"owners": ["owner"]}
    assert "not an owner" in world.save().cli("approve", "barrel", "--by", "x", "--words", "Ok").out
    assert world.cli("approve", "barrel", "--by", "owner", "--words", "Ok").code == 0
    assert 19 not in world.refused_steps("barrel", "approved")
    world.policy["reviews"] = {"owners": ["successor"]}
    assert 19 in world.save().refused_steps("barrel", "approved")
