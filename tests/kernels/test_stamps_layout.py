"""Records, placement and the JSON document."""

import json
import pickle
from dataclasses import replace

import pytest

from kernels.stamps import document, landmarks, oracle, placement
from kernels.stamps.placement import NoSafePlace, resolve
from kernels.stamps.records import MAX_SEED, METRE, Box, Error, Layout, Refused, Request, Stamp
from kernels.stamps.site_plan import broken_guard, um
from kernels.stamps.world import World
from tasks.stamps.subjects import TRESPASSERS

STONE = Request("stone", "fillPillar", 0, um(20, -30, 12), um(2, 1, 3), spread=um(5, 5, 0))
ROAMER = replace(STONE, position=um(0, 0, 12), spread=um(70, 12, 14))


def error_of(call):
    with pytest.raises(Refused) as refusal:
        call()
    return refusal.value.error


@pytest.mark.parametrize(
    ("field", "values", "error"),
    [
        ("id", ["", "a b", "a\n", "é", "a" * 129, 7], Error.ID),
        ("kind", ["carveBox", None, []], Error.KIND),
        ("strate", [-1, 2, True], Error.STRATE),
        ("position", [(0, 0), [0, 0, 0], (0.0, 0, 0), um(1001, 0, 0)], Error.RANGE),
        ("half_extents", [um(0.499999, 1, 1), um(1, 1, 32.000001)], Error.RANGE),
        ("smoothing", [-1, 4 * METRE + 1, 0.5], Error.RANGE),
        ("amplitude", [-1, 2 * METRE + 1], Error.RANGE),
        ("wavelength", [0, METRE - 1, 64 * METRE + 1], Error.RANGE),
        ("yaw", [-1, 4, 90], Error.RANGE),
        ("spread", [(-1, 0, 0), 5], Error.RANGE),
    ],
)
def test_a_bad_request_is_refused(field, values, error):
    assert {error_of(lambda v=v: replace(STONE, **{field: v})) for v in values} == {error}


@pytest.mark.parametrize(
    ("call", "error"),
    [
        *((lambda seed=seed: resolve(seed), Error.SEED) for seed in (-1, 2**53, 1.0, "1")),
        (lambda: replace(resolve(0, [STONE]).stamps[0], seed=2**53), Error.SEED),
        (lambda: resolve(0, [STONE, replace(STONE, yaw=1)]), Error.ID),
        (lambda: resolve(0, ["stone"]), Error.KIND),
        (lambda: resolve(0, STONE), Error.KIND),
        (lambda: Layout(0, (STONE,)), Error.KIND),
        (lambda: World([STONE]), Error.KIND),
        (lambda: resolve(0, [replace(STONE, id=f"{n}") for n in range(1025)]), Error.CAPACITY),
    ],
)
def test_a_bad_layout_is_refused(call, error):
    assert error_of(call) == error


@pytest.mark.parametrize("guard", TRESPASSERS)
def test_each_guard_turns_away_all_512_candidates(guard):
    requests = [STONE, TRESPASSERS[guard]]
    with pytest.raises(NoSafePlace, match=f"error 7 .*{guard}: 512") as refusal:
        resolve(0, requests)
    assert pickle.loads(pickle.dumps(refusal.value)).rejections == {guard: 512}
    assert requests == [STONE, TRESPASSERS[guard]]


@pytest.mark.parametrize(
    ("guard", "corner", "step"),
    [
        ("passage mouth", um(-18, 5, 8), (0, 1, 0)),
        ("walk corridor", um(-50, 3.5, 11), (0, 1, 0)),
        ("content face", um(-64, 30, 11), (1, 0, 0)),
        ("content face", um(30, 64, 11), (0, -1, 0)),
        ("ceiling band", um(0, 30, 29), (0, 0, -1)),
        ("bedrock band", um(0, 30, 3), (0, 0, 1)),
    ],
)
def test_touching_breaks_a_guard_and_a_micrometre_clears_it(guard, corner, step):
    clear = tuple(map(sum, zip(corner, step, strict=True)))
    assert broken_guard(Box(corner, corner), 0) == guard
    assert broken_guard(Box(clear, clear), 0) is None


@pytest.mark.parametrize("strate", [0, 1])
def test_a_stamp_takes_the_first_candidate_that_the_oracle_finds_safe(strate):
    request = replace(ROAMER, strate=strate, position=um(0, 0, 12 - 24 * strate))
    attempts = []
    for seed in range(30):
        tried = list(placement.candidates(seed, request))
        attempt = next(
            n
            for n, position in enumerate(tried)
            if oracle.is_safe({"strate": strate, "bounds": Box.around(position, request.reach)})
        )
        assert resolve(seed, [request]).stamps[0].position == tried[attempt]
        attempts.append(attempt)
    assert min(attempts) == 0 and max(attempts) > 3


def test_a_place_depends_on_the_seed_strate_and_id_and_on_no_other_request():
    (alone,) = resolve(5, [STONE]).stamps
    assert resolve(5, [STONE, *landmarks.demo()]).stamps[-1] == alone
    others = [(5, STONE), (6, STONE), (5, replace(STONE, id="b")), (5, replace(STONE, strate=1))]
    assert len({next(placement.candidates(*other)) for other in others}) == 4


def test_the_document_is_canonical_and_round_trips():
    stamp = replace(resolve(1, [STONE]).stamps[0], seed=MAX_SEED)
    for layout in resolve(MAX_SEED, landmarks.demo()), Layout(1, (stamp,)), Layout(0):
        text = document.to_json(layout)
        parsed = json.loads(text, parse_int=lambda digits: int(float(digits)))  # as JavaScript does
        assert text.decode() == json.dumps(parsed, sort_keys=True, separators=(",", ":"))
        assert document.from_json(text) == layout
        assert document.from_json(json.dumps(parsed, indent=2) + "\r\n") == layout


def test_with_no_stamps_the_document_has_no_stamp_fields():
    assert document.to_json(resolve(0)) == b'{"format":1,"seed":0}'
    assert document.identity(resolve(0)) == "resolved-layout-v1-fnv64:ebe5ebfe5cc11892"
    assert document.identity(resolve(0, [STONE])) != document.identity(resolve(0))


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ('"format":1', '"format":2', Error.DOCUMENT),
        ('"vocabulary":1', '"vocabulary":true', Error.DOCUMENT),
        (',"vocabulary":1', "", Error.DOCUMENT),
        ('"yaw":0', '"yaw":0,"yaw":0', Error.DOCUMENT),
        ('"yaw":0', '"yaw":0,"pitch":0', Error.DOCUMENT),
        ('"yaw":0', '"yaw":1', Error.DOCUMENT),  # the bounds no longer fit
        ('"yaw":0', '"yaw":0.0', Error.RANGE),
        ('"amplitude":0', '"amplitude":NaN', Error.RANGE),
        ('"stamps":[', '"stamps":[3,', Error.DOCUMENT),
        ('"seed":3,', '"seed":9007199254740992,', Error.SEED),
        ('"strate":0', '"strate":1', Error.PLACEMENT),
    ],
)
def test_a_damaged_document_is_refused(old, new, error):
    text = document.to_json(resolve(3, [STONE])).decode()
    assert old in text
    assert error_of(lambda: document.from_json(text.replace(old, new))) == error


def test_every_truncation_and_other_junk_is_refused():
    text = document.to_json(resolve(3, [STONE]))
    junk = [*(text[:n] for n in range(len(text))), b"\xff", b"[]", b"null", b"[" * 100_000, None]
    assert {error_of(lambda j=j: document.from_json(j)) for j in junk} == {Error.DOCUMENT}


def test_a_document_cannot_smuggle_a_stamp_onto_the_route():
    stamp = Stamp("s", "fillDais", 0, um(-50, 0, 11), um(1, 1, 1))
    with pytest.raises(NoSafePlace, match="walk corridor"):
        document.from_json(document.to_json(Layout(0, (stamp,))))
