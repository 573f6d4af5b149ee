"""Runs one case with only the workload's inputs in reach, to find a file that they leave out."""

from dataclasses import replace

from stepseal.commands.command import Command, CommandResult
from stepseal.commands.isolation import missing_input_advice, moved_to, only_these
from stepseal.receipts.campaign import Campaign, Options, WorkloadFailed
from stepseal.receipts.workspace import Workspace


def forgotten_inputs(
    campaign: Campaign, files: dict[str, str], options: Options, expected: str | None
) -> list[str]:
    """Warnings. `expected` is the digest of the first case's results, if it has cases."""
    if not options.check_inputs:
        return []
    project, workload = campaign.project, campaign.workload
    outputs: list[str] = []
    with only_these(project.root, files) as copy:

        def run(command: Command) -> CommandResult:
            result = options.runner(moved_to(copy, replace(command, cwd=str(project.root))))
            outputs.append(result.output)
            return result

        space = Workspace(copy, workload.name)  # so that `prepare` starts from nothing
        inputs = replace(campaign.inputs, root=copy, files=files)
        alone = Campaign(project, workload, space, inputs, Options(run, guarded=False))
        options.progress("with only its inputs")
        variables, argv = workload.first_run
        try:
            alone.prepare()
            passed = alone.perform(alone.plan("the first case", variables, argv=argv))
        except WorkloadFailed as failure:
            what = f"it fails ({failure})"
        else:
            if expected in (None, passed.digest):
                return []
            what = "its results differ"
    advice = missing_input_advice(project.root, files, "\n".join([*outputs[-1:], what]))
    return [f"with only its `inputs` in reach {what}; {advice}, or an edit there goes unseen"]
