"""The shared cache: gives a clone the files that its records name, and takes what a build made.

It holds no verdict and no picture, and a file is taken only under a digest that the record already
has. So whoever can write to the cache can slow a build, and can't change a result.
"""

import contextlib
import os
import re
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from stepseal.build.cache.layout import Layout
from stepseal.build.cache.places import place_at
from stepseal.build.executor import project_store
from stepseal.build.plan import first_work
from stepseal.build.summary import BuildSummary
from stepseal.errors import StepsealError
from stepseal.gltf.limits import FILE_BYTES
from stepseal.pipeline import MAKERS, SEALED, STEPS
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.policy.project import Project
from stepseal.records.entry import PASSED, Entry
from stepseal.records.names import step_label
from stepseal.rules.levels import level_of
from stepseal.storage.atomic import write_bytes, write_if_changed
from stepseal.storage.digests import digest_json
from stepseal.storage.files import FileFault
from stepseal.storage.locks import locked
from stepseal.storage.text import one_line

VARIABLE = "STEPSEAL_CACHE"
_AT_ONCE = 8
_DIGEST = re.compile(r"[0-9a-f]{64}")


def shared_cache(project: Project, tell: Callable[[str], None]) -> "SharedCache | None":
    """None if the project has none. `tell` is given lines for the user."""
    settings = project.cache
    typed = os.environ.get(VARIABLE) or settings.at
    if not typed or typed == "off":
        return None
    read_only = os.environ.get(f"{VARIABLE}_READ_ONLY") or settings.read_only
    layout = Layout(
        place_at(typed, project.root),
        typed,
        settings.timeout,
        read_only not in (False, "0", "false"),
        lambda line: tell(one_line(line)),
    )
    return SharedCache(project, layout, tell)


def step_key(model: str, entry: Entry) -> str:
    """All that a step's files depend on. The model's name is in the names of those files."""
    parts = {"number": entry["number"], "inputs": entry["inputs"], "policy": entry["policy"]}
    return digest_json({"format": 1, "model": model, "tool": entry["tool"]["hash"], **parts})


class SharedCache:
    def __init__(self, project: Project, layout: Layout, tell: Callable[[str], None]) -> None:
        self.layout = layout
        self.disputes: dict[tuple[str, int], str] = {}  # by model and step
        self._project, self._store, self._tell = project, project_store(project), tell

    def restore(self, models: Iterable[str]) -> int:
        """Put back the built files that are missing. Gives how many it did."""
        return self._for_each(self._restore, models)

    def publish(self, models: Iterable[str]) -> int:
        """Gives how many files the cache did not have before."""
        return self._for_each(self._publish, models)

    def after_build(self, summary: BuildSummary) -> None:
        self.publish({model for model, number in summary.ran if STEPS[number].makes_files})
        summary.warnings += [(*at, text, "nondeterminism") for at, text in self.disputes.items()]

    def _for_each(self, work: Callable[[Facts], int], models: Iterable[str]) -> int:
        def attempt(name: str) -> int:
            try:
                return work(Facts(Snapshot(self._project), self._project.models[name]))
            except (StepsealError, OSError):
                return 0  # the build meets the same fault, and reports it for the right step

        pool = ThreadPoolExecutor(_AT_ONCE)
        try:
            return sum(pool.map(attempt, models))
        finally:
            pool.shutdown(cancel_futures=True)

    def _restore(self, facts: Facts) -> int:
        files, folder = facts.record.files, self._project.model_dir(facts.model.name)
        missing = [name for name in files if not os.path.lexists(folder / name)]
        if not files or facts.record.sources != facts.origin:
            return 0  # it will be built anew
        restored = sum(self._put_back(facts, name) for name in missing)
        for entry in _makers(facts) if missing else ():
            self._check_results(facts, entry)
        # A later step is stale, and looks at files that only the machine which built them has.
        if first_work(Facts(facts.snapshot.again(), facts.model), SEALED[-1]):
            for digest in _made(facts) - set(files.values()):
                if (data := self._fetch(facts, digest)) is not None:
                    self._store.put(data)
        return restored

    def _put_back(self, facts: Facts, name: str) -> bool:
        project, path = self._project, facts.path_of(name)
        data = self._fetch(facts, facts.record.files[name])
        if data is None:
            return False
        with locked(project.cache_dir, f"model {facts.model.name}"):
            if os.path.lexists(project.root / path):
                return False
            above = next(each for each in (project.root / path).parents if os.path.lexists(each))
            facts.built.check_folder(above.relative_to(project.root).as_posix(), path)
            write_if_changed(project.root / project.work_dir / ".gdignore", b"", durable=False)
            write_bytes(project.root / path, data, durable=False)
        return True

    def _fetch(self, facts: Facts, digest: str) -> bytes | None:
        if not _DIGEST.fullmatch(digest):
            return None
        data = self._held_here(facts, digest)
        return self.layout.file(digest) if data is None else data

    def _held_here(self, facts: Facts, digest: str) -> bytes | None:
        built = {facts.path_of(name): each for name, each in facts.record.files.items()}
        for path, each in (built | _sources(facts)).items():
            with contextlib.suppress(FileFault):
                if each == digest:
                    data, found = facts.snapshot.files.read_hashed(path, FILE_BYTES)
                    if found == digest:
                        return data
        return self._store.get(digest)

    def _publish(self, facts: Facts) -> int:
        sent = 0
        # Every clone has the sources. Files go first, so that no result names one that is absent.
        for digest in sorted(_made(facts) - set(_sources(facts).values())):
            if self.layout.writable and self.layout.lacks(digest):
                data = self._held_here(facts, digest)
                sent += data is not None and self.layout.put_file(data)
        for entry in _makers(facts):
            if not self._check_results(facts, entry):
                self.layout.put_result(step_key(facts.model.name, entry), entry["made"])
                self._check_results(facts, entry)  # another machine may have written meanwhile
        return sent

    def _check_results(self, facts: Facts, entry: Entry) -> bool:
        """Whether the cache has the record's result. Any other under its key is reported."""
        model, number = facts.model.name, entry["number"]
        key, ours = step_key(model, entry), digest_json(entry["made"])
        results = self.layout.results(key)
        is_wanted = level_of("nondeterminism", facts.model.model_class.rules) != "off"
        others = sorted(results - {ours})
        if others and is_wanted and (model, number) not in self.disputes:
            warning = self.disputes[model, number] = (
                f"nondeterminism: the same inputs gave {ours[:12]} here and {others[0][:12]} in "
                f"the shared cache (key {key[:12]}); compare the two machines' tools, and take "
                "clocks, paths and unseeded draws out of the kit"
            )
            self._tell(one_line(f"warning {model}: {step_label(number)}: {warning}"))
        return ours in results


def _makers(facts: Facts) -> list[Entry]:
    entries = (facts.record.entry(step.name) for step in MAKERS)
    made = (entry for entry in entries if entry and "made" in entry and entry["status"] == PASSED)
    # An invalid model is not shared: a class that repairs it makes other files under the same key.
    return list(made) if facts.record.is_valid else []


def _made(facts: Facts) -> set[str]:
    digests = {digest for entry in _makers(facts) for digest in entry["made"].values()}
    return set(filter(_DIGEST.fullmatch, digests | set(facts.record.files.values())))


def _sources(facts: Facts) -> dict[str, str]:
    return facts.record.sources if facts.model.source else {}
