"""Stored files, the bake's supervision and the expedition's edges."""

import json

import pytest

from kernels.cavern.asset import Asset, BakeRequest, Freshness, freshness, installed_image
from kernels.cavern.bake import Baker, State
from kernels.cavern.expedition import CELLS_PER_TICK, Expedition
from kernels.cavern.inputs import Inputs, SettingsResource, load_inputs, save_inputs
from kernels.cavern.player import Player
from kernels.cavern.rules import Error, Grid, Settings
from kernels.common import documents
from tasks.cavern.waiting import PATIENCE, wait_until

REQUEST = BakeRequest(Grid(bytes(64), 8, 8), 1, 1)
OPEN = Settings(1, 128, 96, fill_percent=0)


def settle(game):
    wait_until(lambda: game.tick() or not game.busy, "the expedition to settle")


@pytest.fixture
def game(tmp_path):
    inputs = Inputs(((0.5, 0.5), *((x + 0.5, 9.5) for x in range(10, 60, 10))))
    paths = tmp_path / "committed.json", tmp_path / "session.json"
    with Expedition(SettingsResource(OPEN), inputs, *paths) as game:
        game.start()
        settle(game)
        yield game


def test_freshness_follows_the_request_the_kernel_and_the_bytes(tmp_path):
    path = tmp_path / "asset.json"
    assert freshness(path, REQUEST, "a") is Freshness.MISSING
    documents.save(path, Asset(REQUEST.mask, REQUEST.sha256, "a").body)
    assert freshness(path, REQUEST, "a") is Freshness.FRESH
    assert freshness(path, REQUEST, "b") is Freshness.STALE
    assert freshness(path, REQUEST._replace(minimum_region_size=2), "a") is Freshness.STALE
    whole = path.read_bytes()
    newer = json.dumps({**json.loads(whole), "format": 2}).encode()
    edited = whole.replace(b"AAAA", b"////", 1)
    for damaged in (
        b"[]",
        b"\xff",
        newer,
        edited,
        *(whole[:n] for n in range(0, len(whole) - 2, 9)),
    ):
        path.write_bytes(damaged)
        assert freshness(path, REQUEST, "a") is Freshness.DAMAGED


def test_a_folder_without_the_kernel_has_no_image(tmp_path):
    assert installed_image(tmp_path) is None


def test_cancelling_wins_even_after_the_child_has_succeeded(tmp_path):
    baker = Baker(tmp_path / "a cave é.json", installed_image())
    bake = baker.submit(REQUEST)
    assert baker.process.wait(PATIENCE) == 0
    baker.cancel()
    baker.poll()
    assert bake.state is State.CANCELLED
    assert not list(tmp_path.iterdir())


def test_a_bake_into_a_missing_folder_fails_cleanly(tmp_path):
    baker = Baker(tmp_path / "absent" / "asset.json", installed_image())
    assert baker.submit(REQUEST).state is State.FAILED
    assert baker.process is None


def test_a_failed_save_keeps_the_old_inputs(tmp_path, monkeypatch):
    def disk_full(path, data):
        path.write_bytes(data[:5])
        raise OSError("no space left")

    path, inputs = tmp_path / "inputs.json", Inputs(((1.25, 2.0),), REQUEST.mask, "refined")
    save_inputs(path, inputs)
    monkeypatch.setattr(documents, "write_durably", disk_full)
    with pytest.raises(OSError, match="no space"):
        save_inputs(path, Inputs(()))
    assert load_inputs(path) == inputs
    assert list(tmp_path.iterdir()) == [path]


def test_the_first_placeable_candidate_is_the_exit_and_only_three_are_markers(game):
    assert (game.exit, game.markers) == ((10, 9), [(20, 9), (30, 9), (40, 9)])


def test_a_cave_is_installed_in_batches_and_the_player_waits_for_the_swap(game):
    game.refine()
    for _ in range(128 * 96 // CELLS_PER_TICK - 1):
        game.tick((1, 0))
        assert game.cave.source == "generated"
    assert game.player != Player.at((64, 48))
    game.tick((1, 0))
    assert game.identity == "request #0, grid #2 refined"
    assert game.player == Player.at((64, 48))


def test_a_refinement_outranks_an_older_request(game):
    game.worker.debug_hold(1)
    game.apply_settings()
    wait_until(lambda: game.worker.progress, "the hold")
    game.refine()
    assert game.worker.wait_idle(PATIENCE)
    settle(game)
    assert game.cave.source == "refined"


def test_a_cancelled_undo_can_be_made_again(game):
    first = game.cave
    game.refine()
    settle(game)
    game.undo()
    game.tick()
    game.cancel()
    assert game.undo()
    settle(game)
    assert game.cave == first
    assert not game.undo()


def test_refused_edits_change_nothing(game):
    before = game.inputs, game.identity, game.flags
    game.settings.value = OPEN._replace(smoothing_steps=13)
    assert game.apply_settings() == game.refine() == Error.SMOOTHING
    assert not game.paint([(-1, 5), (128, 5), (5, 96)], wall=True)
    assert not game.move_candidate(6, (1, 1))
    assert not game.move_candidate(0, (float("nan"), 1))
    with pytest.raises(FileNotFoundError):
        game.load_baked()
    game.committed_asset.write_bytes(b"{}")
    with pytest.raises(documents.DamagedFile, match=r"committed\.json"):
        game.load_baked()
    assert not game.busy and not game.undo()
    assert (game.inputs, game.identity, game.flags) == before


def test_a_refinement_with_no_paint_is_reopened(game):
    game.refine()
    settle(game)
    with Expedition(game.settings, game.inputs, game.committed_asset, game.baker.asset) as reopened:
        assert reopened.start() == Error.NONE
        settle(reopened)
        assert reopened.cave.grid == game.cave.grid


def test_the_player_slides_along_walls_into_a_corner(game):
    for _ in range(400):
        game.tick((-1, -1))
    assert game.player.cell in {(1, 2), (2, 1)}  # smoothing fills the corner itself


def test_the_exit_opens_after_the_last_marker(game):
    for cell in [game.exit, *game.markers, game.exit]:
        assert not game.completed
        game.player = Player.at(cell)
        game.tick()
    assert game.completed


def test_a_stroke_a_move_and_a_refinement_are_undone(game):
    first, flags = game.cave, game.flags
    block = [(x, y) for y in range(5, 14) for x in range(6, 15)]
    assert game.paint(block, wall=True) and game.overlay() == block
    assert game.move_candidate(2, (0.5, 0.5)) and game.exit == (10, 9)
    game.refine()
    settle(game)
    assert game.exit == (30, 9)
    for _ in range(3):
        assert game.undo()
        settle(game)
    assert (game.cave, game.flags, game.mask) == (first, flags, None)


def test_only_the_newest_request_is_played_and_a_local_copy_stays_apart(game):
    local = game.settings.local_copy()
    for width in (20, 30):
        game.settings.value = OPEN._replace(width=width)
        game.apply_settings()
    settle(game)
    assert (game.cave.request_id, game.cave.grid.width, local.value) == (3, 30, OPEN)


@pytest.mark.slow
def test_a_published_bake_is_played_and_can_be_loaded_as_the_committed_one(game):
    bake = game.bake_displayed()
    settle(game)
    assert (bake.state, game.identity) == (State.PUBLISHED, "request #0, grid #2 baked")
    game.baker.asset.replace(game.committed_asset)
    game.load_baked()
    settle(game)
    assert game.identity == "request #0, grid #3 baked"
