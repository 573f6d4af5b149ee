"""The labs' harness, as far as it runs without Godot or a compiler."""

from importlib import import_module

import pytest
import yaml

from stepseal.process import Finished
from tasks import godot
from tasks.labs.campaign import require_pass
from tasks.labs.project import GAME, ROOT, Fault, Project
from tasks.native import library
from tasks.stages import run_if_stale

HEALTHY = "Godot Engine\nCAMPAIGN_PASS\nNATIVE_UNLOADED owners=0 bytes=0\n"


@pytest.mark.parametrize(
    ("code", "output", "reason"),
    [
        (1, "CAMPAIGN_FAIL walked into a wall\nERROR: later\n", "walked into a wall"),
        (0, HEALTHY + "SCRIPT ERROR: null\n", "reported an error"),
        (0, HEALTHY + "WARNING: ObjectDB instances leaked at exit\n", "reported an error"),
        (139, HEALTHY, "exited with code 139"),
        (0, HEALTHY.replace("CAMPAIGN_PASS", ""), "no CAMPAIGN_PASS"),
        (0, "CAMPAIGN_PASS\n", "never unloaded"),
        (0, "NATIVE_UNLOADED owners=1 bytes=0\n" + HEALTHY, "1 owners"),
        (0, HEALTHY.replace("bytes=0", "bytes=8"), "8 bytes"),
    ],
)
def test_a_run_must_end_cleanly(code, output, reason):
    require_pass(Finished(0, HEALTHY, False, 1))
    with pytest.raises(SystemExit, match=reason):
        require_pass(Finished(code, output, False, 1))


def test_only_the_release_templates_own_error_is_passed_over():
    line = "ERROR: Attempt to disconnect a nonexistent connection from 'B:<Label#2>'. Signal: "
    godot.require_clean(Finished(0, line + "'visibility_changed', callable: ''.", False, 1))
    for rest in ("'pressed', callable: ''.", "'visibility_changed', callable: 'hud.gd::show'."):
        with pytest.raises(SystemExit, match="reported an error"):
            godot.require_clean(Finished(0, line + rest, False, 1))


def test_a_stage_runs_again_only_when_bytes_change(tmp_path):
    source, output = tmp_path / "in", tmp_path / "out"

    def ran():
        return run_if_stale(
            tmp_path / "stamp", [source], [output], lambda: output.write_bytes(b"o")
        )

    source.write_bytes(b"1")
    assert ran()
    source.write_bytes(b"1")
    assert not ran()
    for path in (source, output):
        path.write_bytes(b"2")
        assert ran() and not ran()
    output.unlink()
    assert ran()


def test_a_fault_that_changes_nothing_is_refused(tmp_path):
    (tmp_path / "a.gd").write_bytes(b"pass")
    with pytest.raises(SystemExit, match="must hold 'gone' once"):
        Project(tmp_path).plant(Fault("a.gd", "gone", ""))


@pytest.mark.parametrize("lab", ["cavern", "bunny", "logistics"])
def test_each_control_of_a_lab_still_finds_its_line(lab):
    faults = import_module(f"tasks.{lab}.lab_faults").FAULTS
    policy = yaml.safe_load((ROOT / "pipeline.yaml").read_bytes())
    assert set(policy["workloads"][f"lab-{lab}"]["controls"]) == set(faults)
    for fault in faults.values():
        built = fault.file.startswith("game/bin/")
        text = library.EXTENSION if built else (ROOT / fault.file).read_text("utf-8")
        assert text.count(fault.old) == 1, fault


def test_the_camp_has_a_place_for_every_sample():
    layout = (GAME / "camp/layout.gd").read_text("utf-8")
    models = yaml.safe_load((ROOT / "pipeline.yaml").read_bytes())["models"]
    assert [name for name in models if f'"{name}"' not in layout] == []


def test_missing_programs_are_named(tmp_path, monkeypatch):
    monkeypatch.setenv("STEPSEAL_GODOT", "no-such-godot")
    monkeypatch.setenv("CC", "no-such-cc")
    with pytest.raises(SystemExit, match="no-such-godot was not found"):
        godot.find_godot()
    with pytest.raises(SystemExit, match="no-such-cc was not found"):
        library.build(tmp_path, tmp_path)
