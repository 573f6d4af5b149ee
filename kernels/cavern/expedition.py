"""The game without a screen: install a cave, place things by classification, collect and leave.

Nothing here waits. The caller drives it with `tick`, as an engine's physics loop would.
"""

import math
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self

from kernels.cavern.asset import BakeRequest, installed_image, load_asset
from kernels.cavern.bake import Bake, Baker, Fault, State
from kernels.cavern.generator import Generator
from kernels.cavern.inputs import Inputs, Position, Scenario, SettingsResource
from kernels.cavern.player import Cell, Player
from kernels.cavern.rules import FLOOR, MAX_CANDIDATES, WALL, Error, Grid
from kernels.cavern.worker import Teardown, Worker
from kernels.common.limits import within

CELLS_PER_TICK = 4096
CANDIDATE_RADIUS = 0.75  # in cells
MAX_MARKERS = 3
UNDO_DEPTH = 64


class Cave(NamedTuple):
    grid: Grid
    source: Scenario
    request_id: int = 0
    refined_from: Grid | None = None


class Expedition:
    """`committed_asset` is only ever read; bakes go to `session_asset`."""

    def __init__(
        self,
        settings: SettingsResource,
        inputs: Inputs,
        committed_asset: Path | str,
        session_asset: Path | str,
    ) -> None:
        if len(inputs.candidates) > MAX_CANDIDATES:
            raise ValueError(f"expected at most {MAX_CANDIDATES} candidates")
        if Path(committed_asset).resolve() == Path(session_asset).resolve():
            raise ValueError(f"{session_asset} is the committed asset; bake into another file")
        self.settings = settings
        self.candidates, self.mask, self._scenario = inputs.checked()
        self.committed_asset = Path(committed_asset)
        self.generator = Generator()
        self.worker = Worker()
        self.baker = Baker(session_asset, installed_image())
        self.cave: Cave | None = None
        self.player = Player(0, 0)
        self.flags = b""
        self.exit: Cell | None = None
        self.markers: list[Cell] = []
        self.completed = False
        self.last_failure = Error.NONE
        self._request_id = 0
        self._bake: Bake | None = None
        self._incoming: Cave | None = None
        self._incoming_is_undoable = False
        self._pending_layer = bytearray()
        self._history: deque[tuple[str, object]] = deque(maxlen=UNDO_DEPTH)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self) -> Error:
        """Rebuild the scenario that the inputs name."""
        if self._scenario == "baked":
            self.load_baked()
            return Error.NONE
        return self.refine() if self._scenario == "refined" else self.apply_settings()

    def close(self) -> Teardown:
        self.baker.cancel()
        return self.worker.destroy()

    @property
    def inputs(self) -> Inputs:
        if self.cave is None:
            return Inputs(self.candidates, self.mask, self._scenario)
        return Inputs(self.candidates, self.mask or self.cave.refined_from, self.cave.source)

    @property
    def busy(self) -> bool:
        return bool(self._request_id or self._bake or self._incoming)

    @property
    def exit_open(self) -> bool:
        return self.exit is not None and not self.markers

    @property
    def identity(self) -> str:
        if not (self.cave and (accepted := self.generator.accepted)):
            return "no cave"
        return f"request #{self.cave.request_id}, grid #{accepted.identity} {self.cave.source}"

    def tick(self, direction: tuple[int, int] = (0, 0)) -> None:
        self._take_generation()
        self._take_bake()
        if self._install_batch() or self.cave is None or self.completed:
            return  # the player is suspended on the tick of a swap
        self.player.walk(self.cave.grid, direction)
        self.markers = [marker for marker in self.markers if marker != self.player.cell]
        self.completed = self.exit_open and self.player.cell == self.exit

    def apply_settings(self) -> Error:
        request_id, error = self.worker.submit(self.settings.value)
        if not error:
            self._request_id = request_id
        return error

    def cancel(self) -> None:
        """Drop the outstanding request, and any cave that is only part installed."""
        self.worker.cancel()
        self._request_id = 0
        self._drop_incoming()

    def refine(self) -> Error:
        """Process the mask, or the shown cave if nothing is painted, at its own size."""
        if (mask := self._canvas) is None:
            return Error.NO_GRID
        settings = self.settings.value
        cells, error = self.generator.process_mask(
            *mask, settings.smoothing_steps, settings.minimum_region_size
        )
        if not error:
            self.cancel()
            self._install(Cave(mask._replace(cells=cells), "refined", refined_from=mask))
        return error

    def load_baked(self) -> None:
        """Raises OSError or DamagedFile, with nothing changed, if the asset can't be read."""
        grid = load_asset(self.committed_asset).grid
        self.cancel()
        self._install(Cave(grid, "baked"))

    def bake_displayed(self, debug_fault: Fault = "") -> Bake | None:
        if self.cave is None:
            return None
        settings = self.settings.value
        request = BakeRequest(
            self.cave.grid, settings.smoothing_steps, settings.minimum_region_size
        )
        self._bake = self.baker.submit(request, debug_fault)
        return self._bake

    def paint(self, stroke: Iterable[Cell], *, wall: bool) -> bool:
        """One undoable stroke. Cells off the grid are ignored; says whether any changed."""
        if (mask := self._canvas) is None:
            return False
        cells = bytearray(mask.cells)
        for x, y in stroke:
            if within(x, 0, mask.width - 1) and within(y, 0, mask.height - 1):
                cells[y * mask.width + x] = WALL if wall else FLOOR
        if cells == mask.cells:
            return False
        self._history.append(("mask", self.mask))
        self.mask = mask._replace(cells=bytes(cells))
        return True

    def overlay(self) -> list[Cell]:
        """The cells where the mask differs from the shown cave, if they are of one size."""
        if not (self.mask and self.cave and self.mask[1:] == self.cave.grid[1:]):
            return []
        pairs = enumerate(zip(self.mask.cells, self.cave.grid.cells, strict=True))
        return [(at % self.mask.width, at // self.mask.width) for at, (a, b) in pairs if a != b]

    def move_candidate(self, index: int, position: Position) -> bool:
        x, z = map(float, position)
        if not (within(index, 0, len(self.candidates) - 1) and math.isfinite(x + z)):
            return False
        self._history.append(("candidates", self.candidates))
        self.candidates = (*self.candidates[:index], (x, z), *self.candidates[index + 1 :])
        self._place()
        return True

    def undo(self) -> bool:
        """Take back the last stroke, move or install. A cave returns by the usual install."""
        if self._incoming and self._incoming_is_undoable:
            self.cancel()
            return True
        if not self._history:
            return False
        field, earlier = self._history.pop()
        if isinstance(earlier, Cave):
            self._incoming = None  # a second undo passes over the cave that the first asked for
            self.cancel()
            self._install(earlier, undoable=False)
        else:
            setattr(self, field, earlier)
        if field == "candidates":
            self._place()
        return True

    @property
    def _canvas(self) -> Grid | None:
        return self.mask or (self.cave.grid if self.cave else None)

    def _take_generation(self) -> None:
        ticket = self.worker.poll()
        if ticket is None or ticket.request_id != self._request_id:
            return  # only the newest request may be installed
        self._request_id = 0
        self.last_failure = ticket.error
        if grid := self.worker.published(ticket.request_id):
            self._install(Cave(grid, "generated", ticket.request_id))

    def _take_bake(self) -> None:
        self.baker.poll()
        if self._bake and self._bake.state is not State.RUNNING:
            bake, self._bake = self._bake, None
            self.last_failure = bake.error
            if bake.state is State.PUBLISHED:
                self._install(Cave(load_asset(self.baker.asset).grid, "baked"))

    def _drop_incoming(self) -> None:
        if self._incoming and not self._incoming_is_undoable:
            self._history.append(("cave", self._incoming))  # an undo that never took effect
        self._incoming = None

    def _install(self, cave: Cave, *, undoable: bool = True) -> None:
        self._drop_incoming()
        self._incoming, self._incoming_is_undoable = cave, undoable
        self._pending_layer.clear()

    def _install_batch(self) -> bool:
        """Fill the pending layer by one batch, and swap it in once whole. Says if it swapped."""
        if (cave := self._incoming) is None:
            return False
        done = len(self._pending_layer)
        self._pending_layer += cave.grid.cells[done : done + CELLS_PER_TICK]
        if len(self._pending_layer) < len(cave.grid.cells):
            return False
        self._incoming = None
        _, width, height = cave.grid
        if error := self.generator.accept_grid(self._pending_layer, width, height).error:
            self.last_failure = error
            return False
        if self.cave and self._incoming_is_undoable:
            self._history.append(("cave", self.cave))
        self.cave = cave
        self.player = Player.at((width // 2, height // 2))
        self._place()
        return True

    def _place(self) -> None:
        """The first placeable candidate hosts the exit, and the next three host markers."""
        if self.cave is None:
            return
        positions = [(x, 0, z) for x, z in self.candidates]
        radii = [CANDIDATE_RADIUS] * len(positions)
        self.flags = self.generator.classify_positions(positions, radii, (0, 0, 0), 1.0).data
        flagged = zip(self.candidates, self.flags, strict=True)
        cells = [(int(x), int(z)) for (x, z), placeable in flagged if placeable]
        self.exit = cells[0] if cells else None
        self.markers = cells[1 : 1 + MAX_MARKERS]
        self.completed = False
