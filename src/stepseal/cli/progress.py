"""A build as it goes: a progress bar in a terminal, and plain lines anywhere else."""

import sys
import threading
from typing import Any, Self

from stepseal.cli.output import note, say
from stepseal.records.names import step_label
from stepseal.rules import Finding
from stepseal.storage.text import one_line
from stepseal.wording import counted


class BuildDisplay:
    def __init__(self, models: int, quiet: bool = False) -> None:
        self._models = models
        self._quiet = quiet
        self._bar: Any = None
        self._turn = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def note(self, text: str) -> None:
        note(text)

    def compiling(self) -> None:
        text = (
            "compiling the geometry and drawing code; this happens once, and takes under a minute"
        )
        if self._bar:
            self._say(text, "cyan")
        else:
            note(text)

    def step_started(self, model: str, step: int) -> None:
        if not self._quiet and sys.stdout.isatty():
            with self._turn:
                self._bar = self._bar or self._start_bar()
                doing = one_line(f"{model}: {step_label(step)}")
                self._bar.update(self._bar.task_ids[0], description=doing)

    def step_ended(
        self, model: str, step: int, failure: str | None, warnings: list[Finding]
    ) -> None:
        for warning in warnings:
            self._say(f"warning {model}: {step_label(step)}: {warning}", "yellow")
        if failure:
            self._say(f"FAILED {model}: {step_label(step)}: {failure}", "red")

    def model_ended(self, model: str, steps_run: int, failed: bool) -> None:
        if steps_run and not failed:
            self._say(f"built {model} ({counted(steps_run, 'step')})", "green")
        if self._bar:
            self._bar.advance(self._bar.task_ids[0])

    def _say(self, text: str, style: str) -> None:
        if self._quiet:
            return
        with self._turn:
            if self._bar:
                self._bar.console.print(
                    one_line(text), style=style, markup=False, highlight=False, soft_wrap=True
                )
            else:
                say(one_line(text), style)

    def _start_bar(self) -> Any:
        from rich import progress
        from rich.console import Console

        bar = progress.Progress(
            progress.SpinnerColumn(),
            progress.BarColumn(bar_width=24),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.description}", markup=False),
            console=Console(emoji=False),
            transient=True,
            redirect_stdout=False,
        )
        bar.add_task("", total=self._models)
        bar.start()
        return bar
