"""The one installer: gate, stage a copy, gate and validate the copy, then swap it in."""

import contextlib
import posixpath
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from stepseal.errors import StepsealError, describe_os_error
from stepseal.gate.verdict import Refusal, Verdict, judge_facts
from stepseal.install.clashes import Holding, clashes, holdings_of, takes_over
from stepseal.install.extraction import extraction_clashes
from stepseal.install.lookalikes import lookalike_warnings
from stepseal.install.staging import CopyRefused, Delivery
from stepseal.install.swap import recover
from stepseal.pipeline import LEVELS
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.pipeline.game.installed import Installed, installed_models
from stepseal.pipeline.game.layout import Layout
from stepseal.pipeline.game.legacy import read_legacy, strike_off
from stepseal.pipeline.game.versions import installed_version
from stepseal.pipeline.mesh import fits
from stepseal.policy.project import Model, Project
from stepseal.storage.files import FileFault
from stepseal.storage.locks import locked
from stepseal.storage.paths import folded, is_within

# A fault in entering the game is reported under the last step before it.
INSTALL_STEP = LEVELS["install"]


class InstallSummary(NamedTuple):
    verdicts: list[Verdict]
    places: dict[str, str]  # each model that passed -> its path in the game
    changed: set[str]  # those that weren't there already
    notes: list[str]
    warnings: dict[str, str]  # by model


def install(project: Project, models: list[Model]) -> InstallSummary:
    with locked(project.cache_dir, "install"):
        recover(project)
        return _Install(project, models).run()


class _Install:
    def __init__(self, project: Project, models: list[Model]) -> None:
        self.project = project
        self.snapshot = Snapshot(project)
        self.layout = Layout(self.snapshot)
        self.legacy = read_legacy(project)
        self.refusals: dict[str, list[Refusal]] = {model.name: [] for model in models}
        self.unwritten: set[str] = set()  # refused by the file system, and by no step
        self.arriving: dict[str, Installed] = {}
        self.summary = InstallSummary([], {}, set(), [], {})
        for model in models:
            self._admit(Facts(self.snapshot, model))

    def run(self) -> InstallSummary:
        lookalikes = lookalike_warnings(self.project, self.arriving)
        # Each refusal on the way changes what the others may do, so the rest is planned again.
        while self.arriving:
            before = len(self.arriving)
            self._deliver_all()
            assert len(self.arriving) < before
        strike_off(self.project, self.summary.places.values())
        self.summary.warnings.update(
            item for item in lookalikes.items() if item[0] in self.summary.places
        )
        self.summary.notes.extend(self._doubles())
        self.summary.notes.extend(self._parted_from_wearers())
        self.summary.verdicts.extend(
            Verdict(name, refusals, doing="writing to the game" if name in self.unwritten else "")
            for name, refusals in self.refusals.items()
        )
        return self.summary

    def _doubles(self) -> Iterator[str]:
        """Whoever lists a legacy model most likely means it to stay where the game loads it."""
        for name in sorted(self.summary.changed):
            source = self.project.models[name].source
            if source in self.legacy and source != self.summary.places[name]:
                yield (
                    f"{name} is a copy, and {source} is still legacy; "
                    "to bring that under the record, give its place as install_as"
                )

    def _parted_from_wearers(self) -> Iterator[str]:
        """The audit refuses these, so say it while the cause is fresh."""
        snapshot = Snapshot(self.project)
        for name, model in self.project.models.items():
            if model.wearer and {name, model.wearer} & self.summary.changed:
                worn, wearer = (installed_version(snapshot, each) for each in (name, model.wearer))
                records = [each.record for each in (worn, wearer) if each and each.record]
                if len(records) == 2 and not fits(*records):
                    yield (
                        f"{name} was checked against another version of {model.wearer} than "
                        "the game now holds; build and install both, or the audit refuses it"
                    )

    def _admit(self, facts: Facts) -> None:
        name = facts.model.name
        self.refusals[name] = judge_facts(facts).refusals
        if not self.refusals[name]:
            try:
                self.arriving[name] = Installed(self.layout.record_folder(facts), facts.record)
            except StepsealError as error:
                self._refuse(name, [Refusal(INSTALL_STEP, str(error))])

    def _refuse(self, name: str, refusals: list[Refusal]) -> None:
        self.arriving.pop(name, None)
        self.refusals[name] = refusals

    def _deliver_all(self) -> None:
        leaving, staying = self._sort_installed()
        holdings = staying + list(self._legacy_holdings())
        reasons = clashes(self.project, self.arriving, holdings)
        if not reasons:
            gone = {path for olds in leaving.values() for old in olds for path in old.files}
            reasons = extraction_clashes(self.snapshot, self.arriving, holdings, gone)
        if reasons:
            for name, reason in reasons.items():
                self._refuse(name, [Refusal(INSTALL_STEP, reason)])
            return
        kept = {holding.path for holding in (*holdings, *holdings_of(self.arriving.values()))}
        for folder, names in self._by_folder().items():
            delivery = Delivery(
                self.snapshot, folder, {name: self.arriving[name] for name in names}
            )
            if not self._deliver(delivery, [old for name in names for old in leaving[name]], kept):
                return

    def _legacy_holdings(self) -> Iterator[Holding]:
        """The files of the legacy models that stay. One that is wanted is taken as it is now."""
        taken = {new.model_path for new in self.arriving.values()}
        taken.update(self.summary.places.values())
        wanted = {folded(holding.path) for holding in holdings_of(self.arriving.values())}
        for model, listed in self.legacy.items():
            if model not in taken and (self.project.root / model).exists():
                for path, digest in listed.files.items():
                    with contextlib.suppress(FileFault):
                        now = self.snapshot.files.digest(path) if folded(path) in wanted else digest
                        yield Holding(model, path, now or "")

    def _deliver(self, delivery: Delivery, leaving: list[Installed], kept: set[str]) -> bool:
        try:
            self.summary.changed.update(delivery.make(leaving, self.legacy, kept))
        except CopyRefused as refused:
            for verdict in refused.verdicts:
                self._refuse(verdict.model, verdict.refusals)
            return False
        except (StepsealError, OSError) as error:
            reason = describe_os_error(error) if isinstance(error, OSError) else str(error)
            self.unwritten.update(delivery.arriving if isinstance(error, OSError) else ())
            for name in delivery.arriving:
                self._refuse(name, [Refusal(INSTALL_STEP, reason)])
            return False
        self.summary.notes.extend(delivery.notes)
        for name in delivery.arriving:
            self.summary.places[name] = str(self.arriving.pop(name).model_path)
        return True

    def _sort_installed(self) -> tuple[dict[str, list[Installed]], list[Holding]]:
        """What each arriving model takes the place of, and the files of those that stay."""
        leaving: dict[str, list[Installed]] = defaultdict(list)
        staying: list[Holding] = []
        by_path = {installed.model_path: name for name, installed in self.arriving.items()}
        for old in installed_models(self.project):
            for name in (old.record.model, by_path.get(old.model_path)):
                if name in self.arriving and takes_over(
                    self.project, self.project.models[name], self.arriving[name], old
                ):
                    leaving[name].append(old)
                    break
            else:
                staying += holdings_of([old])
        return leaving, staying

    def _by_folder(self) -> dict[str, list[str]]:
        """Models that may share files go in by one swap of the outermost of their folders."""
        folders = {}
        for name, arriving in self.arriving.items():
            own = self.layout.own_folder(self.project.models[name])
            folders[name] = own if is_within(arriving.folder, own) else arriving.folder
        known = set(folders.values())
        groups = defaultdict(list)
        for name, folder in folders.items():
            outermost = folder
            while folder := posixpath.dirname(folder):
                outermost = folder if folder in known else outermost
            groups[outermost].append(name)
        return groups
