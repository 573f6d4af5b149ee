"""Importing models with a real Godot, many to a start.

Its exit codes say little and a healthy run prints errors, so a model arrives only on evidence: a
report that the probe script wrote after loading it, in a project that was empty before.
"""

import contextlib
import json
import re
from collections.abc import Sequence
from importlib.resources import files

from stepseal.engines.godot.adapter import NAME_KINDS, Arrival
from stepseal.engines.godot.game import RES, SIDECAR
from stepseal.engines.godot.program import Godot
from stepseal.engines.godot.scratch import Placed, compatible_groups, scratch_project
from stepseal.engines.godot.variant import Unreadable, parse_config
from stepseal.process.running import describe_exit
from stepseal.storage.atomic import write_bytes
from stepseal.storage.digests import digest_bytes
from stepseal.storage.paths import CACHE_FOLDER

_BATCH = 100
_SCRIPT_ERROR = re.compile(
    r"^(.*SCRIPT ERROR.*)(?:\n\s*at: .*?\(res://(.*):(\d+)\))?", re.MULTILINE
)
_NOT_COMPILED = ("Parse Error", "Compile Error")


def import_models(godot: Godot, models: Sequence[Placed]) -> list[Arrival]:
    importer = _Importer(godot)
    arrivals: dict[int, Arrival] = {}
    for numbers in compatible_groups(models, _BATCH):
        arrivals.update(zip(numbers, importer.settle([models[n] for n in numbers]), strict=True))
    return [arrivals[number] for number in range(len(models))]


class _Importer:
    def __init__(self, godot: Godot) -> None:
        self.godot = godot
        self.engine_works: bool | None = None
        self.engine_fault: Arrival | None = None

    def settle(self, models: Sequence[Placed]) -> list[Arrival]:
        """When a run goes wrong, try its failures again in halves until the culprit is alone."""
        if self.engine_fault:
            return [self.engine_fault] * len(models)
        attempt = _Attempt(self.godot, models)
        arrivals = attempt.arrivals
        failed = [number for number, arrival in enumerate(arrivals) if arrival.fault]
        if attempt.clean or len(models) == 1 or not failed:
            return arrivals
        if len(failed) == len(models) and not self._works():
            return self.settle(models)
        for half in filter(None, (failed[: len(failed) // 2], failed[len(failed) // 2 :])):
            for number, arrival in zip(half, self.settle([models[n] for n in half]), strict=True):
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

    def __init__(self, godot: Godot, models: Sequence[Placed]) -> None:
        self.godot = godot
        self.clean = True  # nothing happened that one model could have done to another
        self.trouble: str | None = None  # why the probe didn't finish
        self.trusted = True  # whether the reports that it did write count
        self.broken: dict[str, str] = {}  # each of the game's scripts that doesn't compile -> why
        with scratch_project(godot, models) as self.project:
            probe = files("stepseal.engines.godot").joinpath(godot.adapter.script).read_bytes()
            scenes = "".join(f"{model.res}\n" for model in models).encode()
            self.project.write({"models.txt": scenes, "probe.gd": probe})
            self._import_and_probe({path for model in models for path in model.files})
            self.arrivals = [self._arrival(*each) for each in enumerate(models)]

    def _import_and_probe(self, games_files: set[str]) -> None:
        adapter, project = self.godot.adapter, self.project
        for arguments in (project.import_arguments, adapter.script_arguments):
            finished = project.run(arguments)
            self.clean &= finished.code == 0
            if finished.timed_out:
                limit = self.godot.engine.timeout
                self.trouble = f"Godot timed out after {limit:g} s (engine.timeout)"
            for error, script, line in _SCRIPT_ERROR.findall(project.output):
                is_games = script in games_files
                whose = f"{RES}{script}, line {line}," if is_games else "Godot's script"
                fault = f"{whose} failed: {self._tidy(error)}"
                if is_games and any(words in error for words in _NOT_COMPILED):
                    self.broken.setdefault(script, fault)
                else:
                    self.trouble = self.trouble or fault
            if self.trouble:
                self.clean = self.trusted = False
                return
        if not (project.folder / "report_end.txt").exists():
            said = self._errors([""])[-1:]
            self.clean = False
            self.trouble = f"Godot {describe_exit(finished.code)} without a report" + "".join(
                f" ({line})" for line in said
            )

    def _arrival(self, number: int, model: Placed) -> Arrival:
        report = self._report(number, model) if self.trusted else None
        errors = self._errors([RES + path for path in model.files if not path.endswith("/")])
        said = f" ({errors[0]})" if errors else ""
        if broken := [fault for script, fault in self.broken.items() if script in model.files]:
            cause = broken[0]
        elif report is None:
            cause = self.trouble or "Godot wrote a report that can't be read"
        elif report.fault:
            cause = report.fault + said
        elif errors and self.godot.adapter.errors_are_faults:
            cause = f"Godot could not read one of the model's files{said}"
        else:
            return report
        return Arrival(f"{cause}; {self.keep_log(digest_bytes(model.files[model.path])[:12])}")

    def _report(self, number: int, model: Placed) -> Arrival | None:
        try:
            report = json.loads((self.project.folder / f"report_{number}.txt").read_bytes())
            if report["loaded"] is not True:
                return Arrival("Godot could not load the scene")
            return Arrival(
                triangles=int(report["triangles"]),
                textured=int(report["textured"]),
                names={kind: sorted({*map(str, report[kind])} - {""}) for kind in NAME_KINDS},
                bounds=report.get("bounds"),
                textures=report.get("textures"),
                digest=report.get("digest"),
                settings=self._written_settings(model),
            )
        except (OSError, ValueError, TypeError, KeyError):
            return None

    def _written_settings(self, model: Placed) -> dict[str, object]:
        with contextlib.suppress(OSError, Unreadable):
            data = (self.project.folder / (model.path + SIDECAR)).read_bytes()
            return parse_config(data, model.path).get("params", {})
        return {}

    def _errors(self, about: Sequence[str]) -> list[str]:
        lines = (line for line in self.project.output.splitlines() if "ERROR" in line)
        return [self._tidy(line) for line in lines if any(name in line for name in about)]

    def _tidy(self, line: str) -> str:
        """Without what differs between runs and machines, since it goes into the record."""
        for folder in (self.project.folder, self.godot.folder.parent.parent):
            line = line.replace(str(folder), ".").replace(folder.as_posix(), ".")
        return re.sub(r"-[0-9a-f]{32}", "", line).strip()[:200]

    def keep_log(self, name: str) -> str:
        path = self.godot.folder / f"{name}.log"
        write_bytes(path, self.project.output.encode(errors="replace"), durable=False)
        return f"see its output in {CACHE_FOLDER}/{path.parent.name}/{path.name}"
