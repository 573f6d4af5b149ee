import pytest
from support.receipts import World, passing

PLANTED = "if env.get('STEPSEAL_CONTROL') == 'flip':\n    {}\nwrite({{}})"


def world_with(tmp_path, planted, control=None, **entry):
    controls = {"flip": {"expect": "differs from the oracle"} | (control or {})}
    return World(tmp_path, PLANTED.format(planted), controls=controls, **entry)


@pytest.mark.parametrize(
    ("planted", "entry"),
    [
        ("sys.exit('the grid differs from the oracle')", {}),
        ("assert False, 'the grid differs from the oracle'", {}),
        ("print('differs from the oracle'); sys.exit(255)", {}),
        ("print('ERROR: differs from the oracle')", {"forbid": "ERROR"}),
    ],
)
def test_a_real_rejection_counts(tmp_path, planted, entry):
    assert world_with(tmp_path, planted, **entry).qualify().receipt.results.controls == ["flip"]


@pytest.mark.parametrize(
    ("planted", "control", "words"),
    [
        ("pass", {}, "was not rejected"),
        ("print('differs from the oracle')", {}, "was not rejected"),
        ("import missing_module", {}, "failed for another reason"),
        ("assert misspelt(), 'differs from the oracle'", {}, "failed for another reason"),
        ("print('differs from the oracle', flush=True); os._exit(139)", {}, "crashed"),
        ("pass", {"run": ["no-such-program"]}, "was not found"),
        ("pass", {"run": ["python", "-S", "no-such-file.py"]}, "failed for another reason"),
        ("sys.exit('boom')", {"expect": ".*"}, "proves nothing"),
    ],
)
def test_nothing_else_does(tmp_path, planted, control, words):
    world = world_with(tmp_path, planted, control)
    problems = world.problems()
    assert problems.startswith("control flip") and words in problems
    assert world.evidence() == {}


def test_a_time_out_is_no_rejection_even_with_the_right_words(tmp_path):
    def harness(request):
        if "STEPSEAL_CONTROL" not in request.env:
            return passing()
        return passing(
            failure="timed out", code=1, timed_out=True, output="differs from the oracle"
        )

    assert "timed out" in world_with(tmp_path, "pass").problems(harness)


def test_a_control_left_in_the_shell_plants_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("STEPSEAL_CONTROL", "flip")
    assert world_with(tmp_path, "sys.exit('differs from the oracle')").qualify().written


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_reason_is_found_in_any_usual_encoding(tmp_path, encoding):
    planted = f"sys.stdout.buffer.write('größe differs'.encode({encoding!r})); sys.exit(1)"
    assert world_with(tmp_path, planted, {"expect": "größe"}).qualify().written
    assert "another reason" in world_with(tmp_path, planted, {"expect": "länge"}).problems()
