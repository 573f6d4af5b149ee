"""`stepseal status`."""

import sys
from collections import defaultdict
from typing import TYPE_CHECKING

import click

from stepseal.cli.advice import print_next
from stepseal.cli.gate import note_unsealed_settings
from stepseal.cli.output import emit_json, json_option, models_argument, say
from stepseal.gate.status import ModelStatus, StepStatus, status_of
from stepseal.gate.verdict import command as command_line
from stepseal.install.lookalikes import Lookalikes
from stepseal.install.presence import InGame
from stepseal.pipeline import LEVELS, STEPS
from stepseal.pipeline.engine import GODOT_IMPORT
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.pipeline.game.installed import installed_models
from stepseal.pipeline.game.legacy import has_legacy_list, read_legacy
from stepseal.policy.load import load_project, select_models
from stepseal.policy.project import Project
from stepseal.records.names import step_label
from stepseal.storage.files import Files
from stepseal.storage.stat_cache import StatCache
from stepseal.storage.text import one_line
from stepseal.wording import counted

if TYPE_CHECKING:
    from stepseal.tiers.standing import Standing

# state -> a letter for plain output, a glyph for a terminal, and its colour
_MARKS = {
    "passed": ("+", "●", "green"),
    "does_not_apply": ("-", "-", "dim"),
    "unread": ("?", "?", "bold cyan"),
    "stale": ("~", "~", "bold yellow"),
    "failed": ("x", "x", "bold red"),
    "not_done": (".", "·", "dim"),
}
_GROUP_ENDS = (5, 10, *LEVELS.values())
_HEADING = "1     6     11    16  19"
_TIER_STYLES = {"passed": "green", "stale": "yellow", "interrupted": "yellow", "failed": "red"}
_TIER_RECORDS = "evidence/*.tier.json"
_MOST_REVIEWS = 5


@click.command()
@models_argument
@json_option
def command(names: tuple[str, ...], as_json: bool) -> None:
    """Show each model against the 19 steps, why one is stale, and what to type next."""
    project = load_project()
    stat_cache = StatCache(project.cache_dir)
    snapshot = Snapshot(project, Files(project.root, stat_cache))
    legacy = read_legacy(project)
    in_game, lookalikes = InGame(snapshot.files), Lookalikes(legacy)
    for old in installed_models(project):
        if not names or old.record.model in names:
            in_game.add(old)
        lookalikes.add(old.record)
    statuses, without_settings = [], 0
    for model in select_models(project, names) if names or project.models else []:
        facts = Facts(snapshot, model)
        status = status_of(facts, in_game.holds(facts.record))
        statuses.append(status._replace(lookalike=lookalikes.warning(facts)))
        without_settings += GODOT_IMPORT.lacks_settings(facts.record)
    left = sum(not listed.why_changed(snapshot.files) for listed in legacy.values())
    stat_cache.save()
    tiers = [] if names else _tier_standings(project)
    if as_json:
        models = [status.as_json() for status in statuses]
        emit_json({"models": models, "legacy": left, "tiers": [tier.as_json() for tier in tiers]})
        return
    if statuses:
        (_print_table if sys.stdout.isatty() else _print_lines)(statuses, bool(names))
    else:
        say("pipeline.yaml lists no models yet; add one under `models` or `packs`")
    if has_legacy_list(project):
        lapsed = f", and {len(legacy) - left} edited or gone" if left < len(legacy) else ""
        say(f"{counted(left, 'legacy model')} left{lapsed}")
    for tier in tiers:
        reason = f": {tier.reason}" if tier.reason else ""
        say(one_line(f"tier {tier.tier} {tier.state}{reason}"), _TIER_STYLES.get(tier.state))
    note_unsealed_settings(without_settings)
    advised = ((status.model, status.advice) for status in statuses if status.advice)
    print_next(advised, len(project.models))


def _tier_standings(project: Project) -> list["Standing"]:
    has_checks = any(project.tiers.by_name().values())
    has_records = (project.cache_dir / "tiers").exists() or any(project.root.glob(_TIER_RECORDS))
    if not (has_checks or has_records):
        return []
    from stepseal.tiers.standing import tier_standings

    return tier_standings(project)


def _reasons(status: ModelStatus) -> list[str]:
    """Every step that has gone wrong; failing that, the next one."""
    wrong = [step for step in status.steps if step.state in ("failed", "stale", "unread")]
    by_reason: dict[str | None, list[int]] = defaultdict(list)
    for step in wrong or ([status.next_step] if status.next_step else []):
        by_reason[step.reason].append(step.number)
    lines = [f"{', '.join(map(step_label, steps))}: {why}" for why, steps in by_reason.items()]
    if status.level and not wrong:
        place = "installed" if status.installed else "ready to install"
        words = [_review(step) for step in status.steps if step.by and step.state == "passed"]
        lines = ["; ".join((place, *words))]
    elif status.installed and any(review.unanswered for review in status.reviews):
        lines.append("installed: it is still in the game")
    if status.lookalike:
        lines.append(f"warning: {status.lookalike}")
    return [one_line(line) for line in lines]


def _history(status: ModelStatus, whole: bool) -> list[str]:
    """Unless it is asked for `whole`: the latest reviews, where they add to the summary."""
    reviews = status.reviews
    readers = {review.by for review in reviews}
    if not (whole or len(readers) > 1 or any(review.words for review in reviews)):
        return []
    latest = reviews if whole else reviews[-_MOST_REVIEWS:]
    lines = [review.line for review in reviews if review.unanswered or review in latest]
    if hidden := len(reviews) - len(lines):
        more = command_line("status {}", status.model)
        lines.insert(0, one_line(f"`{more}` shows {counted(hidden, 'earlier review')}"))
    return lines


def _review(step: StepStatus) -> str:
    standing = ("an agent, " if step.agent else "") + ("signed" if step.signed else "unsigned")
    return f"{STEPS[step.number].past_tense} by {step.by} ({standing})"


def _print_lines(statuses: list[ModelStatus], named: bool) -> None:
    width = max(len("model"), *(len(status.model) for status in statuses))
    say(f"{'model':{width}}  {_HEADING}")
    for status in statuses:
        row = "".join(_MARKS[s.state][0] + " " * (s.number in _GROUP_ENDS) for s in status.steps)
        say("\n".join(f"{status.model:{width}}  {row}  {line}" for line in _reasons(status)))
        for line in _history(status, named):
            say(f"{'':{width + len(row) + 4}}{line}")
    say("  ".join(f"{mark[0]} {state.replace('_', ' ')}" for state, mark in _MARKS.items()))


def _print_table(statuses: list[ModelStatus], named: bool) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    console = Console()
    form = 1 if console.encoding.startswith("utf") else 0
    columns = Column("model", overflow="fold"), Column(_HEADING, no_wrap=True, min_width=24)
    table = Table(*columns, Column("", overflow="fold"), box=None, pad_edge=False)
    for status in statuses:
        row = Text()
        for step in status.steps:
            mark = _MARKS[step.state]
            row.append(mark[form] + " " * (step.number in _GROUP_ENDS), mark[2])
        words = Text("\n".join(_reasons(status)))
        for line in _history(status, named):
            words.append(f"\n{line}", "dim")
        table.add_row(Text(one_line(status.model)), row, words)
    console.print(table)
    legend = Text()
    for state, mark in _MARKS.items():
        legend.append(mark[form], mark[2]).append(f" {state.replace('_', ' ')}  ", "dim")
    console.print(legend)
