import getpass
import json
import os
import pickle
import platform
import random
import threading

import jsonschema
import pytest
from support.receipts import World, passing, steady

from stepseal.commands.command import CommandResult
from stepseal.errors import StepsealError, UsageError
from stepseal.policy.json_schema import schema_of
from stepseal.receipts import cases
from stepseal.receipts.campaign import version_in, within_pin
from stepseal.receipts.plan import workload_named
from stepseal.receipts.qualify import try_case
from stepseal.receipts.receipt import Receipt
from stepseal.receipts.reproduce import full_tier_problems
from stepseal.receipts.verify import verify_problems


def test_each_case_runs_under_each_setting_and_has_its_own_results(tmp_path):
    harness = "print('ran', env['SEED'], env['WORKERS']); write({'twice': 2 * int(env['SEED'])})"
    world = World(tmp_path, harness, cases={"SEED": [1, 2]}, vary={"WORKERS": [1, 12]})
    receipt = world.qualify().receipt
    found = [(entry.case, entry.values) for entry in receipt.results.cases]
    assert found == [({"SEED": "1"}, {"twice": 2}), ({"SEED": "2"}, {"twice": 4})]
    trace = world.trace()
    logs = b"".join(data for name, data in trace.items() if name.startswith("logs/"))
    assert all(f"ran {s} {w}\n".encode() in logs for s in (1, 2) for w in (1, 12))
    assert trace["inputs/sim.py"] == (tmp_path / "sim.py").read_bytes()
    jsonschema.validate(json.loads(world.receipt_path.read_bytes()), schema_of(Receipt))
    assert verify_problems(world.project) == []


def test_a_mismatch_names_the_case_the_setting_and_the_first_field(tmp_path):
    def buggy(request):
        wrong = request.env["SEED"] == "2" and request.env["WORKERS"] == "12"
        return passing({"a": 1, "tiles": [{"mesh": 7}, {"mesh": 8 + wrong}], "z": wrong})

    world = World(tmp_path, cases={"SEED": [1, 2, 3]}, vary={"WORKERS": [1, 12]})
    assert world.problems(buggy) == (
        "case SEED=2: tiles[1].mesh is 8 under WORKERS=1 but 9 under WORKERS=12; "
        "replay it with `stepseal qualify sim --case SEED=2`"
    )
    assert world.evidence() == {}


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("18446744073709551615", "18446744073709551614", False),
        ("0.0", "-0.0", False),
        ("1", "true", False),
        ("0.1", "0.10000000000000002", False),
        ("[1]", "[1, null]", False),
        ("{}", "[]", False),
        ("2", "2.0", True),
        ('{"a": 1, "b": 2}', '{"b":2,"a":1}', True),
    ],
)
def test_results_are_compared_exactly_but_not_by_spelling(tmp_path, one, other, same):
    def harness(request):
        text = one if request.env["W"] == "1" else other
        return CommandResult(results=f'{{"x": {text}}}'.encode())

    world = World(tmp_path, vary={"W": [1, 2]})
    assert world.qualify(harness).written if same else "the only case: x" in world.problems(harness)


def test_any_json_object_qualifies_and_reproduces(tmp_path):
    odd = (
        '{"h": 18446744073709551615, "f": 1e300, "z": -0.0, "\\ud83d": "\\ud800", "😀": {}, "": []}'
    )
    world = World(tmp_path, f"open(env['STEPSEAL_RESULTS'], 'wb').write({odd.encode('utf-16')!r})")
    assert world.qualify().receipt.results.cases[0].values["h"] == "18446744073709551615"
    assert verify_problems(world.project) == []
    assert world.reproduce().outcome == "reproduced"


@pytest.mark.parametrize(
    ("harness", "entry", "words"),
    [
        ("pass", {}, "wrote no results"),
        ("write('')", {}, "is empty"),
        ("write('[1]')", {}, "holds [1], not a JSON object"),
        ("write({'a': [float('nan')]})", {}, "holds NaN at a[0]"),
        ("write('{\"a\": 1e999}')", {}, "holds Infinity at a"),
        ('write(\'{"a": 1, "a": 2}\')', {}, "appears twice"),
        ('write(\'{"a": 1}{"a": 2}\')', {}, "is not valid JSON"),
        ("write('{\"a\":' + '[' * 99999)", {}, "nests more than 64 deep"),
        ("write({'a': 'x' * 5_000_000})", {}, "is over 4 MB"),
        ("write({}); sys.exit('no luck')", {}, "exited with code 1 (last line: no luck)"),
        ("write({}); import time; time.sleep(60)", {"timeout": 0.2}, "timed out after 0.2 s"),
        ("write({})", {"expect": "SIM_PASS"}, "lacks the expected 'SIM_PASS'"),
        ("write({}); print('SCRIPT ERROR x')", {"forbid": "SCRIPT ERROR"}, "SCRIPT ERROR x"),
        ("write({})", {"run": ["no-such-program"]}, "no-such-program was not found"),
        ("write({})", {"prepare": ["python", "-Sc", "1/0"]}, "prepare: python exited"),
        ("write({}); open('sim.py', 'a').write('#')", {}, "sim.py changed during the run"),
        ("write({}); open('new.py', 'w')", {"inputs": ["*.py"]}, "new.py was added during"),
    ],
)
def test_a_bad_run_fails_clearly_and_leaves_the_last_good_receipt(tmp_path, harness, entry, words):
    world = World(tmp_path)
    world.qualify(steady)
    good = world.evidence()
    world = World(tmp_path, harness, **entry)
    assert words in world.problems()
    assert world.evidence() == good
    (kept,) = (tmp_path / ".stepseal/failed/sim").iterdir()
    assert words in (kept / "problems.txt").read_text(encoding="utf-8")


def test_results_of_an_earlier_run_are_never_taken(tmp_path):
    world = World(tmp_path, "if env['W'] == '1': write({})", vary={"W": [1, 2]})
    assert "under W=2: the harness wrote no results" in world.problems()


def test_each_run_has_a_new_home_and_shares_what_prepare_built(tmp_path):
    harness = (
        "home = os.path.expanduser('~'); seen = os.path.exists(home + '/save')\n"
        "open(home + '/save', 'w')\n"
        "write({'seen': seen, 'inside': '.stepseal' in home, 'built': open(sys.argv[1]).read(),"
        " 'words': sys.argv[2:]})"
    )
    world = World(
        tmp_path,
        harness,
        prepare=[
            "python",
            "-Sc",
            "import sys; open(sys.argv[1], 'w').write('x')",
            "${STEPSEAL_BUILD}/p",
        ],
        run=["python", "-S", "sim.py", "${STEPSEAL_BUILD}/p", "${SEED}; $HOME", "${PATH}"],
        cases={"SEED": ["007"]},
        vary={"W": [1, 2]},
    )
    assert world.qualify().receipt.results.cases[0].values == {
        "seen": False,
        "inside": True,
        "built": "x",
        "words": ["007; $HOME", "${PATH}"],
    }


def test_a_run_that_touches_a_guarded_folder_fails(tmp_path):
    saves = tmp_path / "saves"
    saves.mkdir()
    world = World(tmp_path / "game", f"write({{}}); open({str(saves / 'slot')!r}, 'w')")
    world.settings["guard"] = [str(saves)]
    world.save()
    assert "user_folder: a guarded folder was touched (added: " in world.problems()
    assert world.qualify(steady).written


def test_an_edit_that_keeps_size_and_time_runs_the_new_code(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    harness = "import rule; write({'n': rule.N, 'cache': env['NUMBA_CACHE_DIR']})"
    world = World(tmp_path, harness, inputs=["*.py"])
    found = []
    for text in ("N = 1", "N = 2"):
        world.write("rule.py", text)
        os.utime(tmp_path / "rule.py", (10**9, 10**9))
        found.append(world.qualify().receipt.results.cases[0].values)
    assert [each["n"] for each in found] == [1, 2]
    assert found[0]["cache"] != found[1]["cache"]


def test_evidence_holds_no_path_or_name_of_this_machine(tmp_path, monkeypatch):
    monkeypatch.setattr(platform, "node", lambda: "studio-7.example")
    monkeypatch.setattr(getpass, "getuser", lambda: "tester")
    harness = (
        "print(os.getcwd(), '-I' + os.getcwd(), env['STEPSEAL_RESULTS'], sys.executable)\n"
        "print('tester@studio-7 contester'); write({'file': os.path.abspath('sim.py')})"
    )
    world = World(tmp_path, harness)
    world.qualify()
    text = b"".join([world.receipt_path.read_bytes(), *world.trace().values()]).decode()
    assert tmp_path.name not in text
    assert "<project> -I<project> <workspace>" in text
    assert "\n<user>@<host> contester" in text


def test_qualifying_again_changes_no_byte_unless_something_changed(tmp_path):
    world = World(tmp_path)
    world.qualify(lambda request: passing(output="took 1 ms"))
    first = world.evidence()
    assert not world.qualify(lambda request: passing(output="took 2 ms")).written
    assert world.evidence() == first
    assert world.qualify(lambda request: passing({"sum": 4})).written
    assert world.evidence().keys() == first.keys()


def test_a_trace_stays_small_whatever_the_logs_and_inputs(tmp_path):
    noise = random.Random(1).randbytes(1_500_000)
    world = World(tmp_path, inputs=["sim.py", "big.bin"])
    world.write("big.bin", noise)
    world.qualify(lambda request: passing(output=f"start\n{noise.hex(chr(10), 40)}\nend"))
    assert world.trace_path.stat().st_size < 50_000
    (log,) = (data for name, data in world.trace().items() if name.startswith("logs/"))
    assert b"\nstart\n" in log and b"\nend\n" in log


@pytest.mark.parametrize("parallel", [True, False])
def test_runs_overlap_only_when_the_workload_allows_it(tmp_path, parallel, monkeypatch):
    monkeypatch.setattr(cases, "every_core", lambda: 2)
    threads, both = set(), threading.Barrier(2)

    def harness(request):
        assert pickle.loads(pickle.dumps(request)) == request
        threads.add(threading.get_ident())
        if parallel and request.env["SEED"] != "1":
            both.wait(30)
        return steady(request)

    world = World(tmp_path, cases={"SEED": [1, 2, 3]}, parallel=parallel)
    found = world.qualify(harness).receipt.results.cases
    assert [entry.values["seed"] for entry in found] == ["1", "2", "3"]
    assert len(threads) == (3 if parallel else 1)


def test_the_full_tier_finds_a_bug_away_from_the_fixed_cases(tmp_path):
    harness = "write({'mesh': float(env['X']) > 5 and env['WORKERS'] == '12'})"
    draw = {"count": 1, "ranges": {"X": {"min": 6, "max": 9, "decimals": 2}}}
    world = World(tmp_path, harness, cases={"X": [0]}, vary={"WORKERS": [1, 12]}, draw=draw)
    world.qualify()
    before = world.evidence()
    (problem,) = full_tier_problems(world.project, "sim")
    drawn = problem.split("`stepseal qualify sim --case X=")[1].split("`")[0]
    assert problem.startswith(f"DIVERGED sim: case X={drawn}: mesh is false under WORKERS=1")
    with pytest.raises(StepsealError, match="mesh is false"):
        try_case(world.project, "sim", {"X": drawn})
    assert full_tier_problems(world.project, "sim", runner=lambda r: passing({"mesh": False})) == []
    assert world.evidence() == before


def test_drawn_values_cover_their_range_and_no_more(tmp_path):
    ranges = {"N": {"min": -1, "max": 1}, "X": {"min": 0.1, "max": 0.3, "decimals": 1}}
    ranges["WIDE"] = {"min": 0, "max": 2**53 - 1}
    world = World(tmp_path, cases={"S": ["a", "b"]}, draw={"count": 99, "ranges": ranges})
    workload = workload_named(world.project, "sim")
    drawn = cases.drawn_cases(workload, random.Random(1))
    seen = {name: {case[name] for case in drawn} for name in drawn[0]}
    assert all(0 <= int(value) < 2**53 for value in seen.pop("WIDE"))
    assert seen == {"S": {"a", "b"}, "N": {"-1", "0", "1"}, "X": {"0.1", "0.2", "0.3"}}


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"cases": {"A": [1]}, "vary": {"A": [1, 2]}}, "keep it in one place"),
        ({"cases": {"A=B": [1]}}, "can't name an environment variable"),
        ({"vary": {"A": [1, 1]}}, "lists a value twice"),
        ({"expect": "("}, "is not a regular expression"),
        ({"cases": {name: list(range(10)) for name in "ABCDEFGHI"}}, "1,000,000,000 runs"),
        ({"draw": {"ranges": {"A": {"min": 0.2, "max": 0.8}}}}, "holds no value"),
        ({"speed": {"s": {"baseline": {}, "min_speedup": 2, "same_results": False}}}, "equal"),
    ],
)
def test_an_entry_that_makes_no_sense_is_a_usage_error(tmp_path, entry, words):
    with pytest.raises(UsageError, match=words):
        World(tmp_path, **entry).qualify(steady)


def test_a_name_or_an_input_can_not_lead_outside(tmp_path):
    (tmp_path / "outside.txt").write_bytes(b"private")
    world = World(tmp_path / "game", inputs=["../outside.txt"])
    with pytest.raises(StepsealError, match="leads outside"):
        world.qualify(steady)
    (tmp_path / "game/link.txt").symlink_to(tmp_path / "outside.txt")
    world.declare(inputs=["link.txt"])
    with pytest.raises(StepsealError, match="leads outside"):
        world.qualify(steady)
    world.declare("../up")
    with pytest.raises(UsageError, match="its name must suit a file"):
        world.qualify(steady, "../up")


def test_inputs_must_match_and_hold_the_harness(tmp_path):
    with pytest.raises(StepsealError, match=r"data/\* matches no file"):
        World(tmp_path, inputs=["sim.py", "data/*"]).qualify(steady)
    receipt = World(tmp_path, inputs=["pipeline.yaml"]).qualify(steady).receipt
    assert list(receipt.inputs.files) == ["pipeline.yaml", "sim.py"]
    world = World(tmp_path, inputs=["**/*"])
    assert world.qualify(steady).warnings == verify_problems(world.project) == []


@pytest.mark.parametrize(
    ("output", "pin", "within"),
    [
        ("gcc (Debian 12.2.0-14) 12.2.0", "12", True),
        ("gcc (Ubuntu 1.4-1~22.04) 11.4.0", "11.4", True),
        ("go version go1.22.1 linux/amd64", "1.22", True),
        ("4.3.stable.official.77dcf97d8", "4.3", True),
        ("Python 3.11.2", "3.1", False),
    ],
)
def test_pins_match_whole_numbers(output, pin, within):
    assert within_pin(version_in(output), pin) is within
