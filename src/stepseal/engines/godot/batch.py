"""Importing models with a real Godot, many to a start.

Its exit codes say little and a healthy run prints errors, so a model arrives only on evidence: a
report that the probe script wrote after loading it, in a project that was empty before.
"""

import json
import re
import tempfile
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from stepseal.engines.godot.adapter import Arrival
from stepseal.engines.godot.program import Godot
from stepseal.gltf.bundle import Bundle
from stepseal.process.running import Finished, describe_exit
from stepseal.storage.atomic import write_bytes
from stepseal.storage.paths import CACHE_FOLDER

_BATCH = 100
_SCRIPT_ERROR = re.compile(r"^.*SCRIPT ERROR.*", re.MULTILINE)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


def import_models(godot: Godot, bundles: Sequence[Bundle]) -> list[Arrival]:
    importer = _Importer(godot)
    batches = [bundles[start : start + _BATCH] for start in range(0, len(bundles), _BATCH)]
    return [arrival for batch in batches for arrival in importer.settle(batch)]


class _Importer:
    def __init__(self, godot: Godot) -> None:
        self.godot = godot
        self.engine_works: bool | None = None
        self.engine_fault: Arrival | None = None

    def settle(self, bundles: Sequence[Bundle]) -> list[Arrival]:
        """When a run goes wrong, try its failures again in halves until the culprit is alone."""
        if self.engine_fault:
            return [self.engine_fault] * len(bundles)
        attempt = _Attempt(self.godot, bundles)
        arrivals = attempt.arrivals
        failed = [number for number, arrival in enumerate(arrivals) if arrival.fault]
        if attempt.clean or len(bundles) == 1 or not failed:
            return arrivals
        if len(failed) == len(bundles) and not self._works():
            return self.settle(bundles)
        for half in filter(None, (failed[: len(failed) // 2], failed[len(failed) // 2 :])):
            for number, arrival in zip(half, self.settle([bundles[n] for n in half]), strict=True):
                arrivals[number] = arrival
        return arrivals

    def _works(self) -> bool:
        """An engine that fails with no model at all is not worth a start for each."""
        if self.engine_works is None:
            empty = _Attempt(self.godot, [])
            self.engine_works = empty.trouble is None
            if empty.trouble:
                cause = f"{empty.trouble}, even with no model to import"
                self.engine_fault = Arrival(f"{cause}; {empty.keep_log('empty')}")
        return self.engine_works


class _Attempt:
    """One fresh project: an import, then the probe."""

    def __init__(self, godot: Godot, bundles: Sequence[Bundle]) -> None:
        self.godot = godot
        self.output = ""
        self.clean = True  # nothing happened that one model could have done to another
        self.trouble: str | None = None  # why the probe didn't finish
        self.trusted = True  # whether the reports that it did write count
        godot.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=godot.folder, ignore_cleanup_errors=True) as folder:
            self.project = Path(folder)
            self._write(bundles)
            self._import_and_probe()
            self.arrivals = [self._arrival(*each) for each in enumerate(bundles)]

    def _write(self, bundles: Sequence[Bundle]) -> None:
        adapter = self.godot.adapter
        scenes = "".join(f"res://m{n}/{bundle.entry}\n" for n, bundle in enumerate(bundles))
        contents = {name: text.encode() for name, text in adapter.files.items()}
        contents["models.txt"] = scenes.encode()
        contents["probe.gd"] = files("stepseal.engines.godot").joinpath(adapter.script).read_bytes()
        # A folder each: Godot 3 would let models in one folder share a material by its name.
        for number, bundle in enumerate(bundles):
            contents |= {f"m{number}/{path}": data for path, data in bundle.files.items()}
        for path, data in contents.items():
            write_bytes(self.project / path, data, durable=False)

    def _import_and_probe(self) -> None:
        adapter = self.godot.adapter
        for arguments in (adapter.import_arguments(self.project), adapter.script_arguments):
            finished = self._run(arguments)
            if finished.timed_out:
                limit = self.godot.engine.timeout
                self.trouble = f"Godot timed out after {limit:g} s (engine.timeout)"
            elif error := _SCRIPT_ERROR.search(self.output):
                self.trouble = f"Godot's script failed: {self._tidy(error[0])}"
            if self.trouble:
                self.clean = self.trusted = False
                return
        if not (self.project / "report_end.txt").exists():
            said = self._errors("")[-1:]
            self.clean = False
            self.trouble = f"Godot {describe_exit(finished.code)} without a report" + "".join(
                f" ({line})" for line in said
            )

    def _run(self, arguments: Sequence[str]) -> Finished:
        finished = self.godot.run(["--path", str(self.project), *arguments])
        self.output += _COLOUR_CODE.sub("", finished.output) + "\n"
        self.clean &= finished.code == 0
        return finished

    def _arrival(self, number: int, bundle: Bundle) -> Arrival:
        report = self._report(number) if self.trusted else None
        errors = self._errors(f"res://m{number}/")
        said = f" ({errors[0]})" if errors else ""
        if report is None:
            cause = self.trouble or "Godot wrote a report that can't be read"
        elif report.fault:
            cause = report.fault + said
        elif errors and self.godot.adapter.errors_are_faults:
            cause = f"Godot could not read one of the model's files{said}"
        else:
            return report
        return Arrival(f"{cause}; {self.keep_log(bundle.digest[:12])}")

    def _report(self, number: int) -> Arrival | None:
        try:
            report = json.loads((self.project / f"report_{number}.txt").read_bytes())
            if report["loaded"] is not True:
                return Arrival("Godot could not load the scene")
            names = tuple(map(str, report["names"]))
            return Arrival(None, int(report["triangles"]), int(report["textured"]), names)
        except (OSError, ValueError, TypeError, KeyError):
            return None

    def _errors(self, about: str) -> list[str]:
        lines = self.output.splitlines()
        return [self._tidy(line) for line in lines if "ERROR" in line and about in line]

    def _tidy(self, line: str) -> str:
        """Without what differs between runs and machines, since it goes into the record."""
        for folder in (self.project, self.godot.folder.parent.parent):
            line = line.replace(str(folder), ".").replace(folder.as_posix(), ".")
        line = re.sub(r"res://m\d+/|-[0-9a-f]{32}", "", line)
        return line.strip()[:200]

    def keep_log(self, name: str) -> str:
        path = self.godot.folder / f"{name}.log"
        write_bytes(path, self.output.encode(errors="replace"), durable=False)
        return f"see its output in {CACHE_FOLDER}/{path.parent.name}/{path.name}"
