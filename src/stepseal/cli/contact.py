"""`stepseal sheets --contact`."""

import contextlib
import os
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from stepseal.build.contact import Change, cautions, visible_change
from stepseal.build.executor import LocalExecutor
from stepseal.build.reviews import require_sealed
from stepseal.cli.output import emit_json, say
from stepseal.errors import StepsealError
from stepseal.gate.history import needs_person, unanswered_rejections
from stepseal.gate.status import status_of
from stepseal.gate.verdict import Refusal, Verdict, command, next_command
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.pipeline.reviews import SHEETS
from stepseal.policy.project import Model, Project
from stepseal.storage.atomic import write_bytes
from stepseal.storage.paths import CACHE_FOLDER
from stepseal.storage.text import one_line
from stepseal.wording import counted, shortened

_FOLDER = f"{CACHE_FOLDER}/contact"
_PER_PAGE = 18
_MOST_WARNINGS = 2
_KEY = "pink: changed     blue: changed faintly     the most changed come first"


class _Shown(NamedTuple):
    facts: Facts
    change: Change
    cautions: list[str]


def contact_sheets(project: Project, models: list[Model], named: bool, as_json: bool) -> int:
    """Of the models that are `named`, or else of all that wait for a reader."""
    snapshot = Snapshot(project)
    chosen = [Facts(snapshot, model) for model in models]
    shown, refused = _measure(project, chosen if named else list(filter(_waits, chosen)))
    shown.sort(key=lambda each: each.change.rank, reverse=True)
    pages = [shown[start : start + _PER_PAGE] for start in range(0, len(shown), _PER_PAGE)]
    paths = _draw(project, pages)
    if as_json:
        rows = [
            each.change.as_json() | {"sheet": path, "warnings": each.cautions}
            for path, page in zip(paths, pages, strict=True)
            for each in page
        ]
        emit_json({"sheets": paths, "models": rows, "refused": [v.as_json() for v in refused]})
        return 1 if refused else 0
    for path, page in zip(paths, pages, strict=True):
        _print_page(path, page)
    for verdict in refused:
        say(verdict.lines()[0], "red")
    if not (shown or refused):
        say("no sheet waits for a reader")
    return 1 if refused else 0


def _waits(facts: Facts) -> bool:
    status = status_of(facts, installed=False)
    states = {step.number: step.state for step in status.steps}
    return status.is_sealed and states[SHEETS.number] == "unread"


def _measure(project: Project, models: list[Facts]) -> tuple[list[_Shown], list[Verdict]]:
    def measure(facts: Facts) -> _Shown | Verdict:
        try:
            require_sealed(facts)
            return _Shown(facts, visible_change(facts, executor), cautions(facts))
        except StepsealError as error:
            return Verdict(facts.model.name, [Refusal(SHEETS.number, str(error))])

    jobs = max(1, min(os.cpu_count() or 1, len(models) // 8))
    with (
        contextlib.closing(LocalExecutor(project, jobs)) as executor,
        ThreadPoolExecutor(jobs) as threads,
    ):
        found = list(threads.map(measure, models))
    refused = [each for each in found if isinstance(each, Verdict)]
    return [each for each in found if isinstance(each, _Shown)], refused


def _draw(project: Project, pages: list[list[_Shown]]) -> list[str]:
    from PIL import Image

    from stepseal.render.canvas import png_bytes
    from stepseal.render.contact_sheet import Tile, draw_contact_sheet

    def tile(shown: _Shown) -> Tile:
        change = shown.change
        labels = () if change.pixels is None else ("In the game", "New", "Changed")
        with Image.open(project.root / change.picture) as strip:
            warnings = shortened(shown.cautions, _MOST_WARNINGS)
            return Tile(change.model, strip.convert("RGB"), labels, change.words, warnings)

    for older in (project.root / _FOLDER).glob("*.png"):
        with contextlib.suppress(OSError):
            older.unlink()
    paths = [f"{_FOLDER}/{number}.png" for number in range(1, len(pages) + 1)]
    for number, (path, page) in enumerate(zip(paths, pages, strict=True), 1):
        title = f"Contact sheet {number} of {len(pages)}"
        picture = draw_contact_sheet(list(map(tile, page)), title, _KEY)
        write_bytes(project.root / path, png_bytes(picture), durable=False)
    return paths


def _print_page(path: str, page: list[_Shown]) -> None:
    say(f"{path}: {counted(len(page), 'model')}", "bold")
    for each in page:
        say(one_line(f"  {each.change.model}: {each.change.words}"))
        for caution in each.cautions:
            say(one_line(f"    {caution}"), "yellow")
    # A model that has been rejected takes a look by itself.
    if readable := [each.facts for each in page if not unanswered_rejections(each.facts)]:
        line = command(next_command(SHEETS, readable[0]), *(each.model.name for each in readable))
        person = needs_person(SHEETS, readable[0])
        who = "a person is needed" if person else "an agent adds --agent"
        say(one_line(f"next: open it, then for those that look right `{line}` ({who})"))
