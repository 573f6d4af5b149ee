"""doit's tasks `release:<preset>`."""

import os
from functools import partial
from pathlib import Path

from doit.exceptions import BaseFail, TaskFailed

from stepseal.errors import StepsealError
from stepseal.graph.tasks import Task
from stepseal.policy.project import Project
from stepseal.release.presets import godot_game, presets_of

GROUP = "release"


def release_tasks(project: Project) -> list[Task]:
    try:
        presets = list(presets_of(godot_game(project)))
    except StepsealError:
        presets = []
    members = [
        # doit takes a word with = for a variable.
        Task(
            f"{GROUP}:{name.replace('=', '-')}",
            partial(_release, project, name),
            doc=f"Export {name}, prove what it holds, and record it.",
            subtask_of=GROUP,
        )
        for name in presets
    ]
    work = None if members else partial(_release, project, "")  # it says why there is none
    after, about = [task.name for task in members], "Release each export preset."
    return [Task(GROUP, work, after, doc=about, has_subtask=bool(members)), *members]


def _release(project: Project, preset: str) -> bool | BaseFail:
    from stepseal.release.run import Request, release
    from stepseal.release.summary import summary_lines

    key = os.environ.get("STEPSEAL_KEY")
    outcome = release(project, Request(preset, key=Path(key) if key else None))
    text = "\n".join(line for line, _ in summary_lines(outcome))
    if outcome.refusals:
        return TaskFailed(text)
    print(text, flush=True)
    return True
