"""The post's rules on maps small enough to work by hand, and its campaigns."""

import random

import numpy as np
import pytest

from kernels.common.ledger import Ledger
from kernels.logistics import oracle, rules
from kernels.logistics.post import Post, Stage
from kernels.logistics.rules import Error, Refused, Settings, load_settings, save_settings
from tasks.logistics import campaigns, scenarios
from tasks.logistics.faults import FAULTS

REJECTIONS = {
    "wrong_tie_break": "the workers differ from the oracle",
    "long_route": "a route is not the shortest",
    "double_event": "a job completed twice",
    "ignored_pause": "a paused post moved",
    "reseeded_reset": "the replay differs from the run",
    "write_before_check": "a refusal changed state",
    "leaked_map": "bytes were left",
}


def post_on(text, *jobs, workers=1, seed=1):
    post = Post()
    post.configure(text, Settings(workers, seed))
    for job in jobs:
        post.submit_job(*job)
    return post


def refusal(call, *arguments):
    with pytest.raises(Refused) as caught:
        call(*arguments)
    return caught.value.error


def test_one_delivery_tick_by_tick():
    post = post_on("S.D", (70, (0, 0), (2, 0)))
    assert post.job(70).stage is Stage.PENDING
    for x, state, job, stage, stock, events in [
        (1, 1, 70, Stage.CLAIMED, [1, 0], []),
        (0, 1, 70, Stage.CLAIMED, [1, 0], []),
        (0, 2, 70, Stage.CARRIED, [0, 0], []),
        (1, 2, 70, Stage.CARRIED, [0, 0], []),
        (2, 2, 70, Stage.CARRIED, [0, 0], []),
        (2, 0, 0, Stage.DELIVERED, [0, 1], [(70, 0, 6, 3)]),
        (2, 0, 0, Stage.DELIVERED, [0, 1], []),
    ]:
        assert post.step() == events
        assert post.worker_snapshot().tolist() == [[0, x, 0, state, job]]
        assert (post.job(70).stage, list(post.inventory().values())) == (stage, stock)


def test_nearest_is_by_road_and_not_as_the_crow_flies():
    post = post_on("S#.DDS\nDDD###", (1, (0, 0), (3, 0)), (2, (5, 0), (3, 0)))
    post.step()
    assert (post.job(1).worker, post.job(2).worker) == (None, 0)


@pytest.mark.parametrize("first", [0, 2])
def test_a_tie_goes_to_the_job_submitted_first_whatever_its_id_or_source(first):
    post = post_on("S.SD", (9, (first, 0), (3, 0)), (1, (2 - first, 0), (3, 0)))
    assert [event.job_id for event in post.advance(50)] == [9, 1]


def test_workers_claim_distinct_jobs_in_index_order():
    post = post_on("S...D", (5, (0, 0), (4, 0)), (4, (0, 0), (4, 0)), workers=3)
    post.step()
    assert post.worker_snapshot()[:, 4].tolist() == [5, 4, 0]


def test_the_spread_is_on_distinct_roads_and_follows_the_seed():
    spreads = set()
    for seed in (0, 1, 2, 2**32 - 1):
        post = post_on(scenarios.REFERENCE_MAP, workers=20, seed=seed)
        snapshot = post.worker_snapshot()
        cells = {(x, y) for x, y in snapshot[:, 1:3].tolist()}
        assert len(cells) == 20 and cells <= set(post.world.layout.cells("."))
        assert snapshot.tobytes() == oracle.Town(scenarios.REFERENCE_MAP, 20, seed).snapshot()
        spreads.add(snapshot.tobytes())
    assert len(spreads) == 4


def test_a_reset_replays_kept_jobs_at_their_ticks_even_with_new_ones_between():
    post = post_on("S...D")
    post.advance(10)
    post.submit_job(1, (0, 0), (4, 0))
    post.reset()
    assert post.job(1).stage is Stage.SCHEDULED
    assert refusal(post.submit_job, 1, (0, 0), (4, 0)) is Error.DUPLICATE_ID
    post.advance(2)
    post.submit_job(2, (0, 0), (4, 0))
    first = post.advance(98), post.digest()
    assert [event.job_id for event in first[0]] == [2, 1]
    post.reset()
    assert (post.advance(100), post.digest()) == first
    post.reset(keep_jobs=False)
    assert post.digest() == post_on("S...D").digest()
    assert refusal(post.job, 1) is Error.UNKNOWN_JOB


def test_a_full_post_refuses_one_more_and_delivers_each_job_once():
    ids = range(rules.MAX_JOB_ID, rules.MAX_JOB_ID - rules.MAX_JOBS, -1)
    text = "SD" + "." * 254 + "\n" + "." * 256
    post = post_on(text, *((each, (0, 0), (1, 0)) for each in ids), workers=rules.MAX_WORKERS)
    assert refusal(post.submit_job, 1, (0, 0), (1, 0)) is Error.CAPACITY
    post.step()
    assert post.worker_snapshot()[:, 4].tolist() == list(ids[:256])
    assert sorted(event.job_id for event in post.advance(2**31 - 1)) == sorted(ids)
    assert (post.tick, post.inventory()) == (2**31, {(0, 0): 0, (1, 0): rules.MAX_JOBS})


def test_a_route_longer_than_a_signed_short_on_the_largest_map():
    bends = ["#" * 255 + ".", "." + "#" * 255]
    rows = [bends[y // 2 % 2] if y % 2 else "." * 256 for y in range(256)]
    rows[0], rows[-1] = "S" + rows[0][1:], "D" + rows[-1][1:]
    post = post_on("\r\n".join(rows), (1, (0, 0), (0, 255)))
    assert post.world.distance((0, 0), (0, 255)) == 128 * 257 - 1
    assert [event.job_id for event in post.advance(70_000)] == [1]


@pytest.mark.parametrize("seed", range(12))
def test_a_broken_up_map_plays_as_the_oracle_does(seed):
    draws = random.Random(seed)
    text = "\n".join("".join(draws.choices("#.SD", (4, 7, 1, 1), k=11)) for _ in range(7))
    post, town = post_on(text, workers=5, seed=seed), oracle.Town(text, 5, seed)
    sources, destinations = (post.world.layout.cells(kind) for kind in "SD")
    for job_id in range(200, 0, -1):
        source, destination = draws.choice(sources), draws.choice(destinations)
        reached = town.distances(source)
        if destination not in reached:
            assert refusal(post.submit_job, job_id, source, destination) is Error.NO_ROUTE
        elif not any(walker.cell in reached for walker in town.walkers):
            assert refusal(post.submit_job, job_id, source, destination) is Error.NO_WORKER
        else:
            post.submit_job(job_id, source, destination)
            town.submit(job_id, source, destination)
        ticks = draws.randrange(4)
        assert post.advance(ticks) == [event for _ in range(ticks) for event in town.tick()]
        assert post.worker_snapshot().tobytes() == town.snapshot()


@pytest.mark.parametrize("odd", [None, True, 1.0, "1", [1], (0.0, 0.0), (0, 0, 0), b"S.D"])
def test_a_value_of_the_wrong_type_is_refused(odd):
    post = post_on("S.D", (1, (0, 0), (2, 0)))
    before = post.digest()
    assert refusal(post.configure, odd, Settings(1)) in (Error.MAP_SIZE, Error.MAP_CELL)
    assert refusal(post.configure, "S.D", Settings(odd)) is Error.WORKER_COUNT
    assert refusal(post.configure, "S.D", Settings(1, odd)) is Error.SEED
    assert refusal(post.submit_job, odd, (0, 0), (2, 0)) is Error.JOB_ID
    assert refusal(post.submit_job, 2, odd, (2, 0)) is Error.NOT_A_SOURCE
    assert refusal(post.submit_job, 2, (0, 0), odd) is Error.NOT_A_DESTINATION
    assert refusal(post.job, odd) is Error.UNKNOWN_JOB
    assert refusal(post.advance, odd) is Error.TICKS
    assert post.digest() == before


def test_a_bad_cell_is_named():
    with pytest.raises(Refused, match=r"map cell \(1, 1\).*'é'"):
        post_on("S.D\n.é.")


def test_running_out_of_memory_keeps_the_old_map_and_leaks_nothing():
    ledger, calls = Ledger(), iter(range(99))

    def allocate(count, dtype):
        if next(calls) == 7:
            raise MemoryError
        return ledger.allocate(count, dtype)

    post = Post(allocate)
    post.configure("S.D", Settings(1))
    before = post.digest(), ledger.live_bytes
    with pytest.raises(MemoryError):
        post.configure("S..D", Settings(2))
    assert (post.digest(), ledger.live_bytes) == before
    snapshot = post.worker_snapshot()
    post.close()
    post.close()
    assert ledger.live_bytes == 0 and snapshot.tolist() == [[0, 1, 0, 0, 0]]


def test_settings_are_saved_and_reopened(tmp_path):
    path = tmp_path / "settings.json"
    save_settings(path, Settings(np.int32(7), 2**32 - 1))
    assert refusal(save_settings, path, Settings(0)) is Error.WORKER_COUNT
    assert load_settings(path) == (7, 2**32 - 1)


def test_the_campaigns_pass_at_any_stride_and_meet_every_refusal():
    city = scenarios.city(3, side=24, workers=9, jobs=40)
    assert campaigns.deliveries(Post, city, 1) == campaigns.deliveries(Post, city, 64)
    assert campaigns.pacing(Post, city)
    met = {*campaigns.refusals(Post, scenarios.reference(1)), Error.CAPACITY.name}
    assert met == {error.name for error in Error}


@pytest.mark.parametrize("control", FAULTS)
def test_a_control_is_rejected(control):
    with pytest.raises(SystemExit, match=REJECTIONS[control]):
        for campaign in (campaigns.deliveries, campaigns.refusals, campaigns.pacing):
            campaign(FAULTS[control], scenarios.reference(1))
