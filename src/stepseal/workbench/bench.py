"""The warm processes of one lane. The server itself runs no kit and draws no pixel."""

from pathlib import Path
from typing import Any, NamedTuple

from stepseal.generate.runner import KitRunner
from stepseal.process import Worker

_PAINT_SECONDS = 600  # the first picture after an install compiles the rasteriser
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


class View(NamedTuple):
    yaw: float = 30
    pitch: float = 20
    zoom: float = 1
    light: str = "day"
    figure: bool = False
    width: int = 512
    height: int = 512


class Painted(NamedTuple):
    picture: bytes
    numbers: dict[str, Any]


class Bench:
    """Each process starts when it is first needed, and again after it has died."""

    def __init__(self) -> None:
        self.kits = KitRunner()
        self._painter = Worker(_ONE_THREAD)

    def paint(self, draft: Path, view: View, encoding: str = "JPEG") -> Painted:
        return self._call("paint", draft, view, encoding)

    def warm(self) -> None:
        self._call("warm")

    def interrupt(self) -> None:
        """End the kit that is running, from any thread."""
        self.kits.close()

    def close(self) -> None:
        self.kits.close()
        self._painter.close()

    def _call(self, function: str, *arguments: Any) -> Any:
        target = f"stepseal.workbench.painter:{function}"
        return self._painter.call(target, *arguments, timeout=_PAINT_SECONDS)
