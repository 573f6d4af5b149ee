import pytest
from support.world import World

from stepseal.gate.verdict import judge, judge_all
from stepseal.process import parallel as shares


@pytest.mark.slow
def test_a_gate_shared_between_processes_gives_each_model_its_own_verdict(tmp_path, monkeypatch):
    world = World(tmp_path).add_pack("dungeon", [f"m{n}" for n in range(7)]).sealed()
    for name in ("m1", "m6"):
        world.write(f"models/{name}/{name}.glb", b"changed")
    monkeypatch.setattr(shares, "_LEAST_SHARE", 2)
    monkeypatch.setattr(shares, "every_core", lambda: 3)
    project = world.project
    verdicts = judge_all(project, list(project.models.values()))
    assert verdicts == [judge(project, model) for model in project.models.values()]
    assert [verdict.model for verdict in verdicts if not verdict.passed] == ["m1", "m6"]
