"""The `Step` type. A declaration is a subclass that overrides what differs from these defaults."""

from collections.abc import Iterator, Mapping
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple, Protocol

from stepseal.errors import StepsealError
from stepseal.pipeline.facts import Facts, Stale, Tools
from stepseal.pipeline.game.versions import Version
from stepseal.policy.project import Model, Project
from stepseal.records.entry import Entry, Json, Tool
from stepseal.records.names import STEP_NUMBERS, step_label
from stepseal.records.pictures import named_picture
from stepseal.records.record import Record
from stepseal.storage.digests import digest_table, digest_text
from stepseal.storage.files import FileMissing

_MAX_CHECK_BYTES = 16 << 20


class DoneBy(Enum):
    MACHINE = auto()  # `build` runs it
    READER = auto()  # `build` draws a picture, then a person or an agent reads it
    MARK = auto()  # `stepseal mark` records it
    OWNER = auto()  # a person approves, and never an agent


class Ref(NamedTuple):
    """A bundle of files whose bytes are in an object store."""

    entry: str
    files: dict[str, str]


class Loader(Protocol):
    """Puts files into the object store, for a step's work to read."""

    def origin(self) -> Ref: ...

    def final_files(self, other: Facts) -> Ref: ...

    def model_at(self, path: str) -> Ref: ...

    def contents(self, entry: str, files: Mapping[str, bytes]) -> Ref: ...

    def installed_model(self, name: str) -> Ref | None: ...

    def old_version(self, version: Version) -> Ref | None: ...


class Waiting(StepsealError):
    """An earlier step hasn't made the files that this one looks at."""


class Step:
    name: str  # also that of its module in `steps`
    # Raise it when the step's results change, so that entries made before are stale.
    revision = 1
    # Declarations of earlier revisions that the gate still accepts. `build` brings them up to date.
    earlier: tuple["Step", ...] = ()
    level = "install"  # the lowest level of the gate that needs it
    done_by = DoneBy.MACHINE
    next_command = "build {}"  # what to type when it is stale, with {} for the model
    sealed = True  # one of the chain that gives the model its subject
    reads: Mapping[str, str] = {}  # a role -> the step whose files it looks at
    after: tuple[str, ...] = ()  # steps with higher numbers whose results it looks at
    makes_files = False
    reads_origin = False  # whether its inputs are the source, or the spec and kit
    needs_valid_model = True
    stops_build = False  # whether no later step is tried after it fails
    compiled = False  # whether its work needs numba's machine code
    begins_early = False  # whether a spare core can start on it, through `begin` in its module
    recount_first = False  # whether a failed recount says more than a stale entry does
    follows: str | None = None  # what `needs` names, if that model's staleness makes this stale
    picture: str | None = None  # the file that a reader opens
    past_tense = "done"

    def __init__(self) -> None:
        self.number = STEP_NUMBERS[self.name]
        self.label = step_label(self.number)
        self.is_review = self.done_by in (DoneBy.READER, DoneBy.OWNER)
        makers = [STEP_NUMBERS[maker] for maker in (*self.reads.values(), *self.after)]
        self.place = max([self.number, *(maker + 0.5 for maker in makers)])

    # What decides whether its entry is fresh.

    def why_not_applicable(self, model: Model) -> str | None:
        """The only way for a step not to apply."""
        return None

    def policy(self, facts: Facts) -> Json:
        """The slice of policy that it reads. It is stale exactly when that changes."""
        return {}

    def makers(self, facts: Facts) -> Mapping[str, str]:
        return self.reads

    def inputs(self, facts: Facts) -> dict[str, str]:
        """Digests of what it would read now, by name. Raises when one of them can't be had."""
        inputs: dict[str, str] = {}
        if self.sealed:
            for maker in self.makers(facts).values():
                inputs[output_name(maker)] = output_of(facts.record, maker)
            for path in self.own_checks(facts):
                inputs[path] = _check_digest(facts, path)
        return inputs

    def why_inputs_differ(self, entry: Entry, facts: Facts) -> Stale | None:
        """For a step that can say more than which input has changed."""
        return None

    def own_checks(self, facts: Facts) -> list[str]:
        return facts.model.model_class.checks.get(self.number, []) if facts.record.is_valid else []

    def kit_hash(self, facts: Facts) -> str | None:
        """That of the kit, if the kit is part of the tool. None if it can't be known."""
        return ""

    def versions(self, facts: Facts, tools: Tools) -> Mapping[str, str]:
        """Of the outside tools that it would run today."""
        return tools.of_origin(facts)

    def why_lapsed(self, entry: Entry, facts: Facts) -> Stale | None:
        """For an entry that passed on today's inputs: why what it claims no longer holds."""
        return None

    def recount(self, facts: Facts) -> Iterator[str]:
        """What the gate finds wrong in the built files, whatever the record says."""
        return iter(())

    def needs_reader(self, facts: Facts) -> bool:
        return self.done_by is DoneBy.READER

    def why_needed(self, facts: Facts) -> str | None:
        """Why it needs a reader, where that is not always so."""
        return None

    def command_for(self, facts: Facts) -> str:
        return self.next_command

    def reviewed_numbers(self, facts: Facts, drawn: Json, accept_losses: bool) -> Json:
        """What a review records, from what was drawn for it. Raises if it may not pass yet."""
        return drawn

    # How `build` runs it.

    def needs(self, model: Model) -> str | None:
        """Another model that must be sealed first."""
        return None

    def is_batched(self, project: Project) -> bool:
        """Whether one task does it for many models, through `run_batch` in its module."""
        return False

    def numbers_without_work(self, facts: Facts) -> Json | None:
        """Its result, if there is nothing to run for this model."""
        return None

    def options(self, facts: Facts) -> Json:
        """What its work is told besides the policy. Its inputs must cover all of it."""
        return {}

    def options_from(self, record: Record) -> Json:
        """Those of its options that come from earlier steps' results."""
        return {}

    def can_be_foreseen(self, facts: Facts) -> bool:
        """Whether its request is known before the earlier steps have run, but for their results."""
        return not self.is_batched(facts.project)

    def bundles(self, facts: Facts, loader: Loader) -> dict[str, Ref]:
        """What its work is given besides the files in `reads`."""
        return {}

    def failures(self, facts: Facts, found: list[str]) -> list[str]:
        return found

    def tool(self, outside: Mapping[str, str], kit_hash: str = "") -> Tool:
        """The record's name for what ran it. The package's version is no part of it."""
        tool = Tool(name=f"stepseal {self.name}", hash=self.tool_hash(outside, kit_hash))
        if outside:
            tool["outside"] = dict(outside)
        return tool

    def tool_hash(self, outside: Mapping[str, str] | None, kit_hash: str) -> str:
        versions = tuple(sorted(outside.items())) if outside else ()
        return _tool_hash(self.name, self.revision, versions, kit_hash)

    def picture_path(self, record: Record) -> str:
        return named_picture(record.model, record.subject, str(self.picture))


def model_of(maker: str) -> Mapping[str, str]:
    """The `reads` of a step that looks only at what one other made."""
    return {"model": maker}


def output_name(maker: str) -> str:
    return f"the output of {maker}"


def output_of(record: Record, maker: str) -> str:
    if made := record.made(maker):
        return digest_table(made)
    raise Waiting(f"waits for {step_label(STEP_NUMBERS[maker])}")


def _check_digest(facts: Facts, path: str) -> str:
    try:
        return digest_text(facts.snapshot.files.read(path, _MAX_CHECK_BYTES))
    except FileMissing as error:
        raise FileMissing(f"{error}; put it back, or correct the class's `checks`") from None


@lru_cache(maxsize=256)
def _tool_hash(name: str, revision: int, outside: tuple[tuple[str, str], ...], kit: str) -> str:
    identity = {"step": name, "revision": str(revision), "kit": kit}
    return digest_table(identity | {f"outside {tool}": version for tool, version in outside})
