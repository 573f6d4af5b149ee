"""One model's way through the steps that a machine can do."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from stepseal.build.chain import plan_chain
from stepseal.build.entries import add_entries, entry_for, with_entry
from stepseal.build.executor import Executor, Request, Result
from stepseal.build.gather import ChangedMeanwhile, Gatherer
from stepseal.build.pictures import lacks_picture, redraw, save_pictures
from stepseal.build.seal import seal
from stepseal.errors import StepsealError, describe_os_error
from stepseal.gate.freshness import applies, inputs_of, is_reviewed, machine_work
from stepseal.pipeline import MAKERS, SEALED, STEPS
from stepseal.pipeline.facts import Facts
from stepseal.pipeline.step import Step
from stepseal.records.entry import FAILED, Entry, warnings_of
from stepseal.records.record import NewerRecord
from stepseal.rules import Finding
from stepseal.storage.digests import digest_table

# model, step, why it failed or None, warnings
Report = Callable[[str, int, str | None, list[Finding]], None]


class ModelRun:
    """Sealed steps gather in a draft until the seal. Later ones gather until `save`."""

    def __init__(
        self, facts: Facts, executor: Executor, report: Report, forced: Collection[Step]
    ) -> None:
        self.facts = facts
        self.failed: set[Step] = set()
        self.unsealed = False
        self.has_spare_core = False
        self._foreseen: dict[int, tuple[Request, Result]] = {}
        self._unsaved: list[tuple[Entry, bool]] = []
        self._executor = executor
        self._report = report
        self._forced = forced
        self._gatherer = Gatherer(facts)
        self._done: set[Step] = set()
        self._halted = False
        self._may_chain = True
        # The seal would give such an entry the right subject without its having run.
        record = facts.record
        record.steps = {n: e for n, e in record.steps.items() if e["subject"] == record.subject}

    def has_work(self, step: Step) -> bool:
        return self.is_due(step) or (not self._is_blocked(step) and lacks_picture(self.facts, step))

    def is_due(self, step: Step) -> bool:
        if step in self._done or self._is_blocked(step):
            return False
        return self._is_stale(step) or (step.makes_files and step in self._lost_makers)

    def advance(self, step: Step, later: Sequence[Step] = ()) -> None:
        """The `later` steps may go to a worker in the same job."""
        with self._failing(step):
            if self.is_due(step):
                self._do(step, later)
            elif self.has_work(step):
                redraw(self.facts, step, self._executor)

    def seal(self) -> None:
        if self.unsealed:
            self.unsealed = False
            with self._failing(MAKERS[0]):
                seal(self.facts)
                snapshot = self.facts.snapshot.again()
                self.facts = self._gatherer.facts = Facts(snapshot, self.facts.model)

    def save(self) -> None:
        if entries := self._unsaved:
            self._unsaved = []
            with self._failing(STEPS[entries[0][0]["number"]]):
                add_entries(self.facts, entries)

    def batch_request(self, step: Step) -> tuple[dict[str, str], Request] | None:
        """The step's inputs and request. Its result then goes to `take_from_batch`."""
        with self._failing(step):
            return self._request(step)
        return None

    def take_from_batch(self, step: Step, inputs: dict[str, str], result: Result) -> None:
        with self._failing(step):
            self._take(step, inputs, result)

    def _is_blocked(self, step: Step) -> bool:
        if self._halted or (not step.sealed and any(failed.sealed for failed in self.failed)):
            return True
        return step.needs_valid_model and not self.facts.record.is_valid

    def _is_stale(self, step: Step) -> bool:
        is_forced = step in self._forced and not is_reviewed(step, self.facts)
        return is_forced or machine_work(step, self.facts) is not None

    @cached_property
    def _lost_makers(self) -> set[Step]:
        """Fresh steps that must run again, since a later one needs files that are kept nowhere."""
        may_run: set[str] = set()
        for step in SEALED:
            makers = step.makers(self.facts).values()
            if applies(step, self.facts) and (may_run & set(makers) or self._is_stale(step)):
                may_run.add(step.name)
        lost = set()
        for maker in reversed(MAKERS):
            readers = (step for step in SEALED if maker.name in step.makers(self.facts).values())
            is_needed = any(step.name in may_run or step in lost for step in readers)
            if is_needed and self._gatherer.stored(self.facts, maker.name) is None:
                lost.add(maker)
        return lost

    @contextmanager
    def _failing(self, step: Step) -> Iterator[None]:
        """A fault that can't be recorded still fails this model, and only this one."""
        try:
            yield
        except (StepsealError, OSError) as error:
            self._halted = True
            self.unsealed = False
            self.failed.add(step)
            reason = describe_os_error(error) if isinstance(error, OSError) else str(error)
            self._report(self.facts.model.name, step.number, reason, [])

    def _do(self, step: Step, later: Sequence[Step]) -> None:
        facts = self.facts
        if isinstance(facts.record_fault, NewerRecord):
            raise facts.record_fault
        if reason := step.why_not_applicable(facts.model):
            self._keep(step, entry_for(step, facts, {}, Result.of({}), reason=reason))
        elif (numbers := step.numbers_without_work(facts)) is not None:
            self._take(step, inputs_of(step, facts), Result.of(numbers))
        elif asked := self._request(step):
            self._take(step, asked[0], self._result(asked[1], later))

    def _result(self, request: Request, later: Sequence[Step]) -> Result:
        if self._foreseen.get(request.step, (None,))[0] != request:
            self.save()  # so that an interruption loses none of them
            if later and self._may_chain:
                chain = plan_chain(request, later, self._gatherer, self.is_due)
                done = self._executor.run_chain(chain._replace(has_spare_core=self.has_spare_core))
                self._foreseen |= {each[0].step: each for each in done}
                self._may_chain = bool(done)
        asked, result = self._foreseen.pop(request.step, (None, None))
        return result if result and asked == request else self._executor.run(request)

    def _request(self, step: Step) -> tuple[dict[str, str], Request] | None:
        """None if the step's files can't be had, which is recorded as its failure."""
        inputs: dict[str, str] = {}
        try:
            inputs = inputs_of(step, self.facts)
            return inputs, self._gatherer.request(step, inputs)
        except ChangedMeanwhile:
            raise
        except StepsealError as error:
            self._take(step, inputs, Result.failed(str(error)))
            return None

    def _take(self, step: Step, inputs: dict[str, str], result: Result) -> None:
        facts = self.facts
        if result.made:
            self._gatherer.note_stored(result.made.files.values())
        subject = digest_table(inputs) if step.sealed else facts.record.subject
        pictures = save_pictures(facts, result, subject)
        failures = step.failures(facts, result.failures)
        if failures and pictures:
            failures = [*failures[:-1], f"{failures[-1]} (see {pictures[0]})"]
        self._keep(step, entry_for(step, facts, inputs, result._replace(failures=failures)))

    def _keep(self, step: Step, entry: Entry) -> None:
        facts, failed = self.facts, entry["status"] == FAILED
        if step.sealed:
            facts.record.steps[step.number] = entry
            self.unsealed = True
            for skipped in () if facts.record.is_valid else SEALED:
                if skipped.needs_valid_model:
                    facts.record.steps.pop(skipped.number, None)
        else:
            self._unsaved.append((entry, step.needs_reader(facts) and not failed))
            facts.record = with_entry(facts.record, *self._unsaved[-1])
        self._done.add(step)
        if failed:
            self.failed.add(step)
            self._halted |= step.stops_build or (step.makes_files and "made" not in entry)
        reason = entry["reason"] if failed else None
        self._report(facts.model.name, step.number, reason, warnings_of(entry))
