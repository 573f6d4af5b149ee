"""The expedition's campaigns: author, generate, explore, refine, bake, save and reopen."""

from pathlib import Path
from typing import Any

from kernels.cavern import oracle
from kernels.cavern.asset import load_asset
from kernels.cavern.bake import State
from kernels.cavern.expedition import Expedition
from kernels.cavern.inputs import Inputs, SettingsResource, load_inputs, save_inputs
from kernels.cavern.rules import FLOOR, Error, Settings
from kernels.cavern.worker import Failure
from stepseal import workload
from stepseal.workload import require
from tasks.cavern.film import Film
from tasks.cavern.parts import Parts
from tasks.cavern.pilot import check_placement, play, settle, shown, spread_candidates
from tasks.cavern.waiting import PATIENCE, wait_until

IN_THE_BORDER = (0.5, 0.5)
NEW_INPUTS = Inputs(candidates=(IN_THE_BORDER,) * 5)


def campaign(parts: Parts, settings: Settings, folder: Path) -> dict[str, Any]:
    film = Film(workload.capture_path("expedition.gif"))
    game = _open(parts, SettingsResource(settings), NEW_INPUTS, folder)
    require(
        shown(game).cells == oracle.generate(*settings)[0], "the shown cave is not the oracle's"
    )
    results = {"generated": play(game, film.watch)}
    _check_reopening(parts, game, folder)
    _check_requests(game)
    _check_shared_settings(parts, game, folder)
    _check_editing_and_undo(game)
    results["refined"] = play(game, film.watch)
    _check_reopening(parts, game, folder)
    _close(game)
    film.save()
    return results


def baked_campaign(parts: Parts, settings: Settings, folder: Path) -> dict[str, Any]:
    """Needs an asset at `folder`/committed.json."""
    game = _open(parts, SettingsResource(settings), NEW_INPUTS, folder)
    committed = game.committed_asset.read_bytes()
    game.load_baked()
    settle(game)
    require(shown(game) == load_asset(game.committed_asset).grid, "the asset is not what is shown")
    results = {"committed": play(game)}
    _check_reopening(parts, game, folder)

    game.apply_settings()
    settle(game)
    expected, _ = oracle.process_mask(*shown(game), *settings[-2:])
    game.bake_displayed()
    settle(game)
    require(shown(game).cells == expected, "the session's bake is not the oracle's cave")
    _check_failed_bakes(game)
    results["session"] = play(game)
    require(game.committed_asset.read_bytes() == committed, "the committed asset was changed")
    _close(game)
    return results


def _check_requests(game: Expedition) -> None:
    """An edit starts nothing, the newest request wins, and a mishap keeps the cave."""
    original, cave = game.settings.value, game.cave
    game.settings.value = original._replace(seed=original.seed ^ 1)
    require(not game.busy, "an edit to the settings started a request")

    game.apply_settings()
    game.cancel()
    require(game.worker.wait_idle(PATIENCE), "the worker never became idle")
    settle(game)
    require(game.cave == cave, "a cancelled request replaced the cave")

    game.worker.debug_inject_failure(Failure.COMPUTATION)
    game.apply_settings()
    settle(game)
    require((game.cave, game.last_failure) == (cave, Error.VALIDATION), "a failure lost the cave")

    game.apply_settings()
    game.settings.value = newest = original._replace(seed=original.seed ^ 2)
    game.apply_settings()
    settle(game)
    require(shown(game).cells == oracle.generate(*newest)[0], "an older request won")


def _check_shared_settings(parts: Parts, game: Expedition, folder: Path) -> None:
    original = game.settings.value
    sharer = _open(parts, game.settings, NEW_INPUTS, folder)
    loner = _open(parts, game.settings.local_copy(), NEW_INPUTS, folder)
    game.settings.value = edited = original._replace(width=12, height=10)
    loner.settings.value = own = original._replace(width=9, height=11)
    for other, expected in ((sharer, edited), (loner, own)):
        other.apply_settings()
        settle(other)
        require(shown(other).cells == oracle.generate(*expected)[0], "settings crossed over")
        _close(other)
    game.settings.value = original


def _check_editing_and_undo(game: Expedition) -> None:
    """Leaves a refined cave on show."""
    spread_candidates(game)
    flags, grid = game.flags, shown(game)
    game.move_candidate(1, IN_THE_BORDER)
    check_placement(game)
    require(game.flags != flags, "a candidate moved into a wall is still placeable")
    game.undo()
    require(game.flags == flags, "undo did not restore the placement")

    x, y = map(int, game.candidates[4])
    block = [(x + dx, y + dy) for dy in range(-4, 5) for dx in range(-4, 5)]
    game.paint(block, wall=True)
    inside = [(x, y) for x, y in block if 0 <= x < grid.width and 0 <= y < grid.height]
    changed = [(x, y) for x, y in inside if grid.cells[y * grid.width + x] == FLOOR]
    require(game.overlay() == changed, "the overlay is not the painted cells")
    mask = game.mask
    assert mask is not None
    game.paint([(x, y)], wall=False)
    game.undo()
    require(game.mask == mask, "undo did not restore the mask")

    game.refine()
    settle(game)
    expected, _ = oracle.process_mask(*mask, *game.settings.value[-2:])
    require(shown(game).cells == expected, "the refined cave is not the oracle's")
    check_placement(game)
    beside_centre = max(abs(x - grid.width // 2), abs(y - grid.height // 2)) <= 4
    require(beside_centre or not game.flags[4], "a painted wall did not block its candidate")

    game.undo()
    settle(game)
    require(shown(game) == grid and game.flags == flags, "undo did not bring the cave back")
    game.refine()
    settle(game)


def _check_failed_bakes(game: Expedition) -> None:
    asset, cave = game.baker.asset.read_bytes(), game.cave
    held = game.bake_displayed("hold")
    wait_until(lambda: game.baker.writing, "the child to start writing")
    start = game.player.x
    game.tick((1, 0))
    require(game.player.x > start, "the player can't move during a bake")
    game.baker.cancel()
    require(held and held.state is State.CANCELLED, "the bake was not cancelled")

    original = game.settings.value
    game.settings.value = original._replace(smoothing_steps=13)
    game.bake_displayed()
    settle(game)
    game.settings.value = original
    require(game.last_failure == Error.SMOOTHING, "the kernel's refusal was not reported")
    require((game.baker.asset.read_bytes(), game.cave) == (asset, cave), "a failed bake did harm")


def _check_reopening(parts: Parts, game: Expedition, folder: Path) -> None:
    save_inputs(folder / "inputs.json", game.inputs)
    reopened = _open(parts, game.settings, load_inputs(folder / "inputs.json"), folder)
    require(reopened.inputs == game.inputs, "the reopened inputs are not the saved ones")
    require(shown(reopened) == shown(game), "the saved scenario was not rebuilt")
    require(reopened.flags == game.flags, "the reopened placement differs")
    _close(reopened)


def _open(parts: Parts, settings: SettingsResource, inputs: Inputs, folder: Path) -> Expedition:
    game = parts.expedition(settings, inputs, folder / "committed.json", folder / "session.json")
    require(game.start() == Error.NONE, "the expedition did not start")
    settle(game)
    check_placement(game)
    return game


def _close(game: Expedition) -> None:
    joined, leaked_bytes, _ = game.close()
    require(joined and not leaked_bytes, "the expedition left a thread or memory behind")
