"""Optional help for a workload's harness that is written in Python.

The protocol is environment variables and files (docs/receipts.md), so any language can speak it.
Run by hand, with none of those variables set, a harness prints its results instead.
"""

import hashlib
import json
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

__all__ = [
    "capture_path",
    "choice",
    "control",
    "digest",
    "measure",
    "require",
    "timed",
    "write_results",
]

_measurements: dict[str, Any] = {}


def write_results(results: Mapping[str, Any]) -> None:
    """Hand over what must be the same on every run: digests, counts, verdicts."""
    _write("STEPSEAL_RESULTS", results)


def measure(**values: Any) -> None:
    """Record values that may differ from run to run, such as latencies. They are not judged."""
    _measurements.update(values)
    _write("STEPSEAL_MEASUREMENTS", _measurements)


@contextmanager
def timed() -> Iterator[None]:
    """Count only this block in a speed pair, not start-up or checking. Several blocks add up."""
    start = time.perf_counter()
    yield
    measure(seconds=time.perf_counter() - start + _measurements.get("seconds", 0))


def require(condition: object, reason: str) -> None:
    """End the run as failed unless `condition` holds. A control's `expect` looks for `reason`."""
    if not condition:
        raise SystemExit(f"REJECTED: {reason}")


def choice(variable: str, *options: str) -> str:
    """The variable's value, or the first option if it is unset. Any other value ends the run."""
    value = os.environ.get(variable, options[0])
    require(value in options, f"{variable} is {value!r}; choose from {', '.join(options)}")
    return value


def control() -> str | None:
    """The name of the negative control to plant, or None in an ordinary run."""
    return os.environ.get("STEPSEAL_CONTROL") or None


def capture_path(name: str) -> Path | None:
    """Where to save the capture called `name`, or None in a run whose captures are not kept."""
    if os.environ.get("STEPSEAL_CAPTURING") != "1":
        return None
    return Path(os.environ["STEPSEAL_CAPTURES"], name)


def digest(*buffers: Any) -> str:
    """SHA-256 of bytes or arrays, one after another."""
    total = hashlib.sha256()
    for buffer in buffers:
        view = memoryview(buffer)
        total.update(view if view.c_contiguous else view.tobytes())
    return total.hexdigest()


def _write(variable: str, values: Mapping[str, Any]) -> None:
    text = json.dumps(dict(values), indent=2, default=_plain)
    if path := os.environ.get(variable):
        Path(path).write_text(text, encoding="utf-8")
    else:
        print(text)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # numpy's arrays and scalars
        return value.tolist()
    raise TypeError(f"{type(value).__name__} has no JSON form; use stepseal.workload.digest")
