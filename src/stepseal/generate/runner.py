"""Runs one kit at a time, in a warm Python and, once a kit needs it, a warm Blender."""

import os
import posixpath
import re
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from stepseal.errors import StepsealError
from stepseal.generate.blender import Blender
from stepseal.generate.child import COPY, OUTPUT, STACK
from stepseal.generate.command import command_version, run_command
from stepseal.generate.values import spec_faults
from stepseal.gltf.bundle import Bundle
from stepseal.process import Worker, WorkerDied, WorkerTimedOut
from stepseal.sources.kit_source import plain_tables
from stepseal.sources.kits import uses_blender
from stepseal.storage.paths import leads_outside
from stepseal.storage.text import one_line

Json = dict[str, Any]

# A warm child started under other values of these would build as a new one would not.
_START_VARIABLES = ("PYTHON", "TZ", "LANG", "LC_", "NPY_", "STEPSEAL_BLENDER")


class KitRunner:
    """Calls from several threads take turns. `timeout` is for kits that set no TIMEOUT."""

    def __init__(self, timeout: float = 120) -> None:
        self._timeout = timeout
        self._worker = Worker()
        self._blender: Blender | None = None
        self._started_under: dict[str, str] = {}
        self._turn = threading.Lock()

    def describe_kit(self, kit: Bundle) -> Json:
        with self._scratch(kit) as scratch:
            return self._run(kit, None, scratch)[0]

    def check_spec(self, kit: Bundle, spec: Mapping[str, Any]) -> list[str]:
        return spec_faults(self.describe_kit(kit), spec)

    def build_model(
        self, kit: Bundle, spec: Mapping[str, Any], entry_name: str
    ) -> tuple[Bundle, dict[str, str]]:
        """The model, and the version of each outside tool that made it."""
        tables = plain_tables(kit.entry, kit.data)
        with self._scratch(kit) as scratch:
            _, outside = self._run(kit, dict(spec), scratch)
            output = scratch / OUTPUT / "model.glb"
            if "COMMAND" in tables:
                output = run_command(kit, tables["COMMAND"], scratch, self._limit(kit))
                outside = command_version(tables.get("COMMAND_VERSION", ()))
            return _collect(kit, output, entry_name), outside

    def close(self) -> None:
        """Ends the children, and any call under way. The next call starts new ones."""
        self._worker.close()
        if blender := self._blender:
            blender.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _limit(self, kit: Bundle) -> float:
        return plain_tables(kit.entry, kit.data).get("TIMEOUT", self._timeout)

    @contextmanager
    def _scratch(self, kit: Bundle) -> Iterator[Path]:
        with (
            self._turn,
            tempfile.TemporaryDirectory(prefix="stepseal-", ignore_cleanup_errors=True) as name,
        ):
            scratch = Path(name).resolve()
            (scratch / OUTPUT).mkdir()
            for path, data in kit.files.items():
                (scratch / COPY / path).parent.mkdir(parents=True, exist_ok=True)
                (scratch / COPY / path).write_bytes(data)
            try:
                yield scratch
            except StepsealError as error:
                raise StepsealError(one_line(_without_scratch(str(error), scratch))) from None

    def _run(self, kit: Bundle, spec: Json | None, scratch: Path) -> tuple[Json, dict[str, str]]:
        self._restart_if_environment_changed()
        limit, outside = self._limit(kit), {}
        call: Json = {
            "scratch": str(scratch),
            "kit": kit.entry,
            "files": list(kit.files),
            "spec": spec,
        }
        in_blender = uses_blender(kit.entry, dict(kit.files))
        call |= {"timeout": limit, "blender": in_blender}
        try:
            if in_blender:
                blender = self._warm_blender(kit)
                reply, outside = blender.call(call, limit), {"blender": blender.version}
            else:
                self._worker.call("stepseal.generate.child:ready", timeout=120)
                reply = self._worker.call("stepseal.generate.child:run_kit", call, timeout=limit)
        except WorkerTimedOut:
            raise StepsealError(
                f"{_last_line(kit, scratch)}: the kit was still running after {limit:g} s; "
                "look for an endless loop, or set TIMEOUT in the kit"
            ) from None
        except WorkerDied as error:
            raise StepsealError(f"{_last_line(kit, scratch)}: the kit crashed: {error}") from None
        if "error" in reply:
            raise StepsealError(reply["error"])
        return reply["description"], outside

    def _warm_blender(self, kit: Bundle) -> Blender:
        if self._blender and not self._blender.alive:
            self._blender.close()
            self._blender = None
        try:
            self._blender = self._blender or Blender()
        except StepsealError as error:
            raise StepsealError(f"{kit.entry}: {error}") from None
        return self._blender

    def _restart_if_environment_changed(self) -> None:
        now = {name: os.environ[name] for name in os.environ if name.startswith(_START_VARIABLES)}
        if now != self._started_under:
            self.close()
            self._started_under = now


def _last_line(kit: Bundle, scratch: Path) -> str:
    """Where the kit was, by the stack that the child wrote as it died or ran out of time."""
    path = scratch / STACK
    stack = path.read_text("utf-8", "replace") if path.exists() else ""
    frames = re.findall(r'File "(.+)", line (\d+)', stack)
    return next((f"{file}:{line}" for file, line in frames if file in kit.files), kit.entry)


def _without_scratch(message: str, scratch: Path) -> str:
    """A failure goes into the record, which holds no absolute path."""
    for folder in (scratch / COPY, scratch / OUTPUT, scratch):
        prefix = os.path.join(folder, "")
        message = message.replace(repr(prefix)[1:-1], "").replace(prefix, "")
    return message


def _collect(kit: Bundle, output: Path, entry_name: str) -> Bundle:
    try:
        return _read_model(output, entry_name)
    except (StepsealError, OSError) as error:
        raise StepsealError(
            f"{kit.entry}: the model that it wrote can't be used: {error}"
        ) from None


def _read_model(output: Path, entry_name: str) -> Bundle:
    """The file that a kit wrote, with all that it references."""
    from stepseal.gltf.container import parse
    from stepseal.gltf.references import references

    data = output.read_bytes()
    container = parse(data)
    files = {}
    for reference in references(container.document):
        path = posixpath.normpath(reference)
        if leads_outside(path) or ":" in path or not (output.parent / path).is_file():
            raise StepsealError(f"it refers to {reference}; write that file beside it, or embed it")
        files[path] = (output.parent / path).read_bytes()
    if container.is_glb != entry_name.lower().endswith(".gltf"):
        return Bundle(entry_name, {**files, entry_name: data})

    from stepseal.gltf.asset import load
    from stepseal.gltf.rewrite import rewrite

    written = Bundle(output.name, {**files, output.name: data})
    return rewrite(load(written), {}, entry=entry_name)
