import pytest
from support.receipts import PRELUDE, World, passing

from stepseal.receipts.verify import verify_problems
from stepseal.receipts.viewing import load_receipt

ARMS = {"baseline": {"env": {"ARM": "old"}}, "candidate": {"env": {"ARM": "new"}}}


def claiming(tmp_path, **claim):
    return World(tmp_path, speed={"fast": ARMS | {"pairs": 3} | claim})


def clocked(old, new, results=lambda env: {"grid": "abc"}):
    """A harness whose arms report these seconds in turn."""
    times = {"old": list(old), "new": list(new)}
    return lambda request: passing(results(request.env), times[request.env["ARM"]].pop(0))


def test_pairs_are_interleaved_and_give_median_and_spread(tmp_path):
    order = []
    harness = clocked([8, 6, 10], [2, 3, 1], lambda env: order.append(env["ARM"]) or {"a": 1})
    world = claiming(tmp_path, min_speedup=4)
    world.qualify(harness)
    assert order == ["old", "new", "new", "old", "old", "new"]
    (pairs,) = load_receipt(world.project, "sim").pairs
    assert pairs.seconds == [[8, 2], [6, 3], [10, 1]]
    assert (pairs.speedup, pairs.min_speedup) == ({"median": 4, "least": 2, "most": 10}, 4)


def test_a_claim_must_hold_at_every_size(tmp_path):
    world = claiming(tmp_path, min_speedup=2, sizes={"SIZE": [512, 1024]})
    assert world.problems(clocked([3, 3, 3, 3, 3, 99], [1, 1, 1, 2, 2, 2])) == (
        "speed fast at SIZE=1024: 1.50 times as fast as the baseline "
        "(1.50 to 49.5 over 3 pairs), short of the claimed 2"
    )


def test_one_differing_output_voids_a_claim(tmp_path):
    grids = iter("aaaaab")
    harness = clocked([9] * 3, [1] * 3, lambda env: {"grid": next(grids)})
    problems = claiming(tmp_path, min_speedup=2).problems(harness)
    assert 'grid is "a" in baseline 1 but "b" in candidate 3' in problems


def test_an_upper_bound_allows_arms_that_differ_but_not_one_that_wanders(tmp_path):
    world = claiming(tmp_path, max_slowdown=1.05, same_results=False)
    by_arm, counter = (lambda env: {"arm": env["ARM"]}), iter(range(9))
    assert world.qualify(clocked([1] * 3, [1.04] * 3, by_arm)).written
    assert "1.06 times as slow as" in world.problems(clocked([1] * 3, [1.06] * 3, by_arm))
    wandering = clocked([1] * 3, [1] * 3, lambda env: {"n": next(counter)})
    assert "in candidate 1 but 2 in candidate 2" in world.problems(wandering)


@pytest.mark.parametrize(
    ("harness", "words"),
    [
        (clocked([9] * 3, [0] * 3), "`seconds` is 0"),
        (clocked([9] * 3, ["1"] * 3), "report a number above zero"),
        (clocked([None] * 3, [0.001] * 3), "only some runs report their own `seconds`"),
        (clocked([9] * 3, [1] * 3, lambda env: {}), "the results are empty"),
    ],
)
def test_times_that_show_nothing_are_refused(tmp_path, harness, words):
    assert words in claiming(tmp_path, min_speedup=2).problems(harness)


def test_reproduce_judges_claims_and_no_other_measurement(tmp_path):
    for bound, outcome in (({}, "reproduced"), ({"min_speedup": 2}, "diverged")):
        world = claiming(tmp_path, **bound)
        world.qualify(clocked([9] * 3, [1] * 3))
        assert world.reproduce(clocked([5] * 3, [2] * 3)).outcome == "reproduced"
        assert world.reproduce(clocked([1] * 3, [9] * 3)).outcome == outcome
    other_grid = clocked([9] * 3, [1] * 3, lambda env: {"grid": "xyz"})
    assert world.reproduce(other_grid).outcome == "diverged"


def test_a_resealed_receipt_must_still_bear_out_its_claim(tmp_path):
    world = claiming(tmp_path, min_speedup=2)
    world.qualify(clocked([9] * 3, [1] * 3))
    world.edit_receipt(lambda r: r["measurements"]["speed"][0]["speedup"].update(median=90), True)
    assert "does not follow from its pairs" in verify_problems(world.project)[0]


def test_cost_pairs_run_a_git_ref_and_leave_the_checkout_alone(tmp_path):
    harness = "write({{'v': {0}}}); write({{'seconds': {0}}}, 'STEPSEAL_MEASUREMENTS')"
    outer = World(tmp_path)
    world = World(tmp_path / "in side", harness.format(2))
    world.declare(speed={"cost": {"baseline": {"ref": "HEAD"}, "pairs": 1}})
    outer.commit()
    world.write("sim.py", PRELUDE + harness.format(8))
    outer.git("add", ".")
    index = (tmp_path / ".git/index").read_bytes()
    declared, asked = world.qualify(against="HEAD").receipt.measurements.speed
    assert (declared.pairs, asked.pairs) == ([[2, 8]], [[2, 8]] * 5)
    assert declared.commits == {"baseline": outer.git("rev-parse", "HEAD").strip()}
    assert (tmp_path / ".git/index").read_bytes() == index
    outer.commit()
    assert world.reproduce().outcome == "reproduced"
    world.declare(speed={"cost": {"baseline": {"ref": "--no-such-ref"}}})
    assert "git knows no commit called --no-such-ref" in world.problems()


def test_without_reported_seconds_the_process_is_timed(tmp_path):
    world = World(tmp_path, speed={"cost": {"baseline": {}, "pairs": 1}})
    (timing,) = world.qualify().receipt.measurements.speed
    assert timing.clock == "process" and min(timing.pairs[0]) > 0


def test_ratios_have_three_digits_unless_a_near_miss_needs_more(tmp_path):
    world = claiming(tmp_path, min_speedup=2)
    lines = world.qualify(clocked([5245.996, 68.985, 9996], [1, 1, 1])).lines()
    assert "5,250 times as fast as the baseline (69.0 to 10,000 over 3 pairs)" in lines[1]
    assert ": 1.9996 times as fast" in world.problems(clocked([1.9996] * 3, [1] * 3))
