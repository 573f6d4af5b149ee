"""Checks and determinism cells on workers."""

import subprocess

import pytest
from support.cluster import hanging
from support.receipts import World
from support.tiers import (
    check_named,
    command_line,
    declare,
    eventually,
    is_running,
    pids_in,
    python,
    run,
    statuses,
    write,
)

from stepseal.graph.cluster import opened
from stepseal.graph.executors import cell_spread
from stepseal.receipts import reproduce
from stepseal.receipts.campaign import Options, WorkloadFailed
from stepseal.receipts.qualify import qualify

pytestmark = pytest.mark.slow

WHERE = "import os; print('on', os.environ.get('WORKER', 'parent'));"


def on_worker(code, **settings):
    return python(WHERE + code, **{"inputs": ["in.txt"], "expect": "on (east|west)"} | settings)


def test_checks_get_their_files_and_give_back_their_outputs(farm, tmp_path):
    game = World(tmp_path)
    write(tmp_path, {"in.txt": "in", "settings.ini": "strict", "secret": "", "kept.txt": "kept"})
    checks = {
        "make": on_worker("open('made.bin', 'w').write(open('in.txt').read())", outputs=["*.bin"]),
        "use": on_worker("assert open('made.bin').read() == 'in'", needs=["make"]),
        "files": on_worker("open('settings.ini'); assert not os.path.exists('secret')"),
        "undeclared": python(WHERE, expect="on parent"),
        "fails": on_worker("1 / 0"),
        "edits": on_worker("open('kept.txt', 'w')"),
        "saves": on_worker(f"os.makedirs({str(farm.folder / 'home/saves')!r})", alone=True),
        "no tool": {"run": ["no-such-tool"], "inputs": ["in.txt"]},
    }
    declare(tmp_path, fast=checks, guard=["~/saves"])
    game.commit()
    game.git("rm", "--cached", "secret")
    game.write(".gitignore", ".stepseal/\nsecret\n*.bin\n")
    result = run(tmp_path, cluster=farm.address)
    reasons = {check.name: check.reason for check in result.checks if not check.holds}
    assert reasons.keys() == {"fails", "edits", "saves", "no tool"}, reasons
    assert "ZeroDivisionError" in check_named(result, "fails").tail
    assert "kept.txt" in reasons["edits"] and "guarded folder" in reasons["saves"]
    assert "no-such-tool was not found" in reasons["no tool"]
    assert [(tmp_path / name).read_bytes() for name in ("made.bin", "kept.txt")] == [b"in", b"kept"]
    assert statuses(run(tmp_path, only="use"))["use"] == "fresh"


def test_a_check_ends_when_the_parent_is_killed(farm, tmp_path):
    pid = tmp_path / "pid"
    declare(tmp_path, fast={"a": on_worker(hanging(pid), inputs=["pipeline.yaml"])}, guard=[])
    words = command_line("stepseal", "run", "fast", "--cluster", farm.address)
    with subprocess.Popen(words, cwd=tmp_path) as parent:
        (check,) = pids_in(pid)
        parent.kill()
    assert eventually(lambda: not is_running(check))


HARNESS = """\
if env.get("STEPSEAL_CONTROL"): sys.exit("planted")
print("in", os.getcwd())
with open(env["VISITS"], "a") as file: print(env.get("WORKER"), file=file)
built = open(os.path.join(env["STEPSEAL_BUILD"], "built")).read()
bug = env["SEED"] == "9" and env["WORKERS"]
write({"seed": env["SEED"], "built": built, "folder": os.getcwd(), "bug": bug})
"""
PREPARE = "import os; open(os.environ['STEPSEAL_BUILD'] + '/built', 'w').write('yes')"
VERSION = "import os; print(os.environ['TOOL_VERSION'])"


@pytest.fixture
def sim(tmp_path, monkeypatch):
    monkeypatch.setenv("TOOL_VERSION", "1.0")
    return World(
        tmp_path / "game",
        HARNESS,
        cases={"SEED": [1, 2]},
        vary={"WORKERS": [1, 12]},
        env={"VISITS": str(tmp_path / "visits")},
        prepare=python(PREPARE)["run"],
        tools={"tool": python(VERSION)},
        controls={"flip": {"expect": "planted"}},
    )


def test_cells_give_the_evidence_of_a_local_run(farm, sim, tmp_path):
    sim.qualify()
    local = sim.evidence()
    for file in (sim.receipt_path, sim.trace_path, tmp_path / "visits"):
        file.unlink()
    with opened(farm.address) as cluster:
        options = Options(spread=cell_spread(sim.project, cluster))
        qualify(sim.project, "sim", options)
        assert sim.evidence() == local
        *cells, with_only_its_inputs = (tmp_path / "visits").read_text(encoding="utf-8").split()
        assert (set(cells), with_only_its_inputs) == ({"east", "west"}, "None")
        evidence = reproduce.find_evidence(sim.project, "sim")
        sim.declare(cases={"SEED": [9]})
        found = reproduce.reproduce(sim.project, evidence, options, from_trace=True)
        assert found.outcome == "reproduced"
        with pytest.raises(WorkloadFailed, match=r"case SEED=9: bug is .* under WORKERS=12"):
            qualify(sim.project, "sim", options)
    assert sim.evidence() == local


def test_workers_with_another_tool_are_refused_by_name(farm, sim, monkeypatch, capsys):
    monkeypatch.setenv("TOOL_VERSION", "2.0")
    sim.qualify()
    with opened(farm.address) as cluster:
        options = Options(spread=cell_spread(sim.project, cluster))
        found = reproduce.reproduce(
            sim.project, reproduce.find_evidence(sim.project, "sim"), options
        )
    assert found.outcome == "not comparable" and "tool 1.0, not 2.0" in found.differences[0]
    told = capsys.readouterr().err
    assert "refused the worker east" in told and "refused the worker west" in told
