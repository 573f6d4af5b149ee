"""A long list is shared between processes: forks on Linux, and workers elsewhere."""

import os
import sys

import pytest
from support.shares import with_pids
from support.world import World

from stepseal import cores
from stepseal.errors import StepsealError
from stepseal.gate.verdict import _judge_share, judge


@pytest.fixture(params=["forks", "workers"])
def way(request, monkeypatch):
    if request.param == "forks" and sys.platform != "linux":
        pytest.skip("only Linux forks")
    monkeypatch.setattr(cores, "every_core", lambda: 3)
    monkeypatch.setattr(cores, "_may_fork", lambda: request.param == "forks")
    return request.param


def dying_in_a_fork(parent, items):
    if os.getpid() != parent:
        os._exit(9)
    return list(items)


def test_each_item_is_answered_once_and_in_order(way):
    items, pids = zip(*cores.in_shares(with_pids, None, range(11), 2), strict=True)
    assert list(items) == list(range(11)) and len(set(pids)) == 3


@pytest.mark.parametrize("item", [0, 5, 10])
def test_an_error_in_any_share_is_raised(way, item):
    with pytest.raises(StepsealError, match=f"{item} is bad"):
        cores.in_shares(with_pids, item, range(11), 2)


@pytest.mark.parametrize("way", ["forks"], indirect=True)
def test_a_fork_that_dies_loses_no_item(way):
    assert cores.in_shares(dying_in_a_fork, os.getpid(), range(11), 2) == list(range(11))


def test_a_shared_gate_gives_each_model_its_own_verdict(tmp_path, way):
    world = World(tmp_path).add_pack("dungeon", [f"m{n}" for n in range(7)]).sealed()
    for name in ("m1", "m6"):
        world.write(f"models/{name}/{name}.glb", b"changed")
    project = world.project
    models = list(project.models.values())
    verdicts = cores.in_shares(_judge_share, (project, "install"), models, 2)
    assert verdicts == [judge(project, model) for model in models]
    assert [verdict.model for verdict in verdicts if not verdict.passed] == ["m1", "m6"]
