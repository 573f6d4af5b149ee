"""One model's way through the steps that a machine can do."""

from collections.abc import Callable, Collection

from stepseal.build.entries import add_entry, entry_for, plain_result
from stepseal.build.gather import ChangedMeanwhile, Gatherer
from stepseal.build.pictures import has_picture, redraw, save_pictures
from stepseal.build.request import Executor, Request, Result
from stepseal.build.seal import seal
from stepseal.errors import StepsealError, describe_os_error
from stepseal.gate.facts import Facts, Snapshot
from stepseal.gate.freshness import is_drawn, is_judged, machine_work, needs_a_reader
from stepseal.gate.inputs import applies, inputs_of, output_name, output_of
from stepseal.gate.table import DOES_NOT_APPLY, LAST_SEALED, MAKERS, PICTURED, STEPS, Step
from stepseal.policy.project import Model
from stepseal.records.entry import FAILED, Entry
from stepseal.records.record import NewerRecord
from stepseal.storage.digests import digest_table

# model, step, why it failed or None, warnings
Report = Callable[[str, int, str | None, list[str]], None]


def lacks_picture(facts: Facts, number: int) -> bool:
    """Whether somebody still has to read a picture that has been deleted from the cache."""
    step = STEPS[number]
    return (
        number in PICTURED
        and needs_a_reader(step, facts)
        and not is_judged(step, facts)
        and not has_picture(facts, number)
        and is_drawn(step, facts)
    )


class ModelRun:
    """Steps 1 to 11 gather in a draft until the seal. Later ones are written as they end."""

    def __init__(
        self,
        snapshot: Snapshot,
        model: Model,
        executor: Executor,
        report: Report,
        forced: Collection[int],
    ) -> None:
        self.facts = Facts(snapshot, model)
        self.failed: set[int] = set()
        self.unsealed = False
        self._executor = executor
        self._report = report
        self._forced = forced
        self._gatherer = Gatherer(self.facts, remake=self._do)
        self._done: set[int] = set()
        self._halted = False
        # The seal would give such an entry the right subject without its having run.
        record = self.facts.record
        record.steps = {n: e for n, e in record.steps.items() if e["subject"] == record.subject}

    def is_blocked(self, number: int) -> bool:
        if self._halted:
            return True
        if number > LAST_SEALED:
            return any(failed <= LAST_SEALED for failed in self.failed)
        return number > 2 and number != 8 and self._is_invalid()

    def is_due(self, number: int) -> bool:
        if number in self._done or self.is_blocked(number):
            return False
        return number in self._forced or machine_work(STEPS[number], self.facts) is not None

    def advance(self, number: int) -> None:
        if self.is_due(number):
            self._guarded(number, lambda: self._do(number))
        elif not self.is_blocked(number) and lacks_picture(self.facts, number):
            self._guarded(number, lambda: redraw(self.facts, number, self._executor))

    def seal(self) -> None:
        if self.unsealed:
            self.unsealed = False
            self._guarded(2, self._seal)

    def import_request(self) -> Request | None:
        """Step 15's request, for a batch whose result then goes to `take_import`."""
        requests: list[Request] = []
        self._guarded(15, lambda: requests.append(self._gatherer.request(STEPS[15], {})))
        return requests[0] if requests else None

    def take_import(self, result: Result) -> None:
        self._guarded(15, lambda: self._take(STEPS[15], {}, result))

    def _guarded(self, number: int, work: Callable[[], None]) -> None:
        """A fault that can't be recorded still fails this model, and only this one."""
        try:
            work()
        except (StepsealError, OSError) as error:
            self._halted = True
            self.unsealed = False
            self.failed.add(number)
            reason = describe_os_error(error) if isinstance(error, OSError) else str(error)
            self._report(self.facts.model.name, number, reason, [])

    def _seal(self) -> None:
        seal(self.facts)
        self.facts = self._gatherer.facts = Facts(self.facts.snapshot.again(), self.facts.model)

    def _is_invalid(self) -> bool:
        return self.facts.record.steps.get(2, {}).get("numbers", {}).get("valid") is False

    def _do(self, number: int) -> None:
        if isinstance(self.facts.record_fault, NewerRecord):
            raise self.facts.record_fault
        step = STEPS[number]
        if not applies(step, self.facts):
            reason = DOES_NOT_APPLY[number, self.facts.model.model_class.kind]
            self._keep(entry_for(step, self.facts, {}, plain_result(), reason=reason))
        elif number == 8 and self._is_invalid():
            self._explain_invalid()
        elif number == 14 and not needs_a_reader(step, self.facts):
            result = plain_result({"replaces_nothing": self.facts.model.replaces["nothing"]})
            self._take(step, inputs_of(step, self.facts), result)
        else:
            self._take(step, *self._execute(step))

    def _execute(self, step: Step) -> tuple[dict[str, str], Result]:
        try:
            request = self._gatherer.request(step, inputs_of(step, self.facts))
            # Asked for again, since gathering may have had to remake an earlier step's files.
            return inputs_of(step, self.facts), self._executor.run(request)
        except ChangedMeanwhile:
            raise
        except StepsealError as error:
            return self._inputs_if_known(step), Result.failed(str(error))

    def _inputs_if_known(self, step: Step) -> dict[str, str]:
        try:
            return inputs_of(step, self.facts)
        except StepsealError:
            return {}

    def _explain_invalid(self) -> None:
        facts = self.facts
        request = Request(8, facts.model.name, {}, {"model": self._gatherer.made_by(2)})
        failures = self._executor.run(request).failures or ["it is not valid"]
        for number in range(3, LAST_SEALED + 1):
            facts.record.steps.pop(number, None)
        origin = facts.model.source or facts.recipe.kit_path
        result = plain_result()._replace(failures=[f"{origin}: {failures[0]}", *failures[1:]])
        self._take(STEPS[8], {output_name(2): output_of(facts, 2)}, result)

    def _take(self, step: Step, inputs: dict[str, str], result: Result) -> None:
        facts, number = self.facts, step.number
        if result.made:
            self._gatherer.note_stored(result.made.files.values())
        subject = facts.record.subject if number > LAST_SEALED else digest_table(inputs)
        pictures = save_pictures(facts, result, subject)
        if result.failures and pictures:
            last = f"{result.failures[-1]} (see {pictures[0]})"
            result = result._replace(failures=[*result.failures[:-1], last])
        self._keep(entry_for(step, facts, inputs, result))

    def _keep(self, entry: Entry) -> None:
        facts, number, failed = self.facts, entry["number"], entry["status"] == FAILED
        if number <= LAST_SEALED:
            facts.record.steps[number] = entry
            self.unsealed = True
        else:
            add_entry(facts, entry, drawn=needs_a_reader(STEPS[number], facts) and not failed)
        self._done.add(number)
        if failed:
            self.failed.add(number)
            self._halted |= number == 1 or (number in MAKERS and "made" not in entry)
        reason = entry["reason"] if failed else None
        self._report(facts.model.name, number, reason, entry.get("warnings", []))
