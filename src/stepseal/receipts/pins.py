"""The workloads' tools as this machine has them. Every tier holds them against their pins."""

from collections.abc import Iterator

from stepseal.commands.command import Command, Harness
from stepseal.commands.runner import run_command
from stepseal.policy.project import Project
from stepseal.receipts.campaign import version_in, within_pin
from stepseal.storage.files import remove_tree


def pin_problems(project: Project) -> Iterator[str]:
    """A tool that is missing, or gives no version, is left to `full`, which needs it."""
    folder, versions = project.cache_dir / "pins", dict[str, str | None]()
    for workload, entry in project.workloads.items():
        for name, tool in entry.tools.items():
            if not tool.version:
                continue
            if (key := repr((tool.run, entry.env))) not in versions:
                place = str(project.root), entry.env, str(folder / "home"), entry.timeout
                harness = Harness(str(folder / "run"))
                said = run_command(Command(tuple(tool.run), *place, harness=harness))
                # Godot 3 prints its version and then exits with 255.
                answered = not said.failure or said.code == 255
                versions[key] = version_in(said.output) if answered else None
                remove_tree(folder, ignore_errors=True)
            if (version := versions[key]) and not within_pin(version, tool.version):
                yield (
                    f"{workload}: tool {name} is {version}, outside its pin of {tool.version}; "
                    "install that version, or change the pin and qualify again"
                )
