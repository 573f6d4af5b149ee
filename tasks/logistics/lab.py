"""The `lab-logistics` workload: `python -m tasks.logistics.lab` runs game/campaigns/logistics."""

import os
from collections.abc import Callable
from typing import Any

from kernels.logistics import oracle
from stepseal import workload
from stepseal.workload import require
from tasks.labs import campaign
from tasks.labs.project import Project, scratch_project
from tasks.logistics import scenarios
from tasks.logistics.lab_faults import FAULTS
from tasks.logistics.scenarios import Scenario

Results = dict[str, Any]


def scene(project: Project) -> Results:
    """It is drawn only in the run that keeps captures."""
    window = workload.capture_path("deliveries.webp") is not None
    report = campaign.run(project, "logistics/scene", window=window)
    if window:
        pictures = list(report.pictures.values())
        campaign.save_capture("deliveries.webp", pictures, width=640)
        campaign.save_capture("town.jpg", [pictures[len(pictures) // 2]])
    return report.results


def parity(project: Project) -> Results:
    """After every tick, the library's snapshot, signals and inventory equal the oracle's."""
    seed = int(os.environ.get("SEED", "1"))
    chosen = [scenarios.reference(seed), scenarios.city(seed, side=40, workers=12, jobs=150)]
    expected = list(map(_oracle_ticks, chosen))
    given = [_encode(each, len(ticks)) for each, ticks in zip(chosen, expected, strict=True)]
    plays = campaign.run(project, "logistics/parity", {"scenarios": given}).results["plays"]
    for played, ticks in zip(plays, expected, strict=True):
        for number, (seen, wanted) in enumerate(zip(played, ticks, strict=True), 1):
            require(seen == wanted, f"tick {number}: the library differs from the oracle")
    return {"ticks": list(map(len, plays)), "history": workload.digest(repr(plays).encode())}


def _oracle_ticks(scenario: Scenario) -> list[list[Any]]:
    town = oracle.Town(scenario.map_text, *scenario.settings)
    ticks, undelivered = [], sum(map(len, scenario.arrivals.values()))
    while undelivered:
        for request in scenario.arrivals.get(town.clock, ()):
            town.submit(*request)
        deliveries = list(map(list, town.tick()))
        undelivered -= len(deliveries)
        ticks.append([workload.digest(town.snapshot()), deliveries, list(town.stock.values())])
    return ticks


def _encode(scenario: Scenario, ticks: int) -> dict[str, Any]:
    arrivals = {
        tick: [[job_id, *source, *destination] for job_id, source, destination in wave]
        for tick, wave in scenario.arrivals.items()
    }
    settings = scenario.settings
    return {"map": scenario.map_text, "settings": settings, "arrivals": arrivals, "ticks": ticks}


def refusals(project: Project) -> Results:
    return campaign.run(project, "logistics/refusals").results


CAMPAIGNS: dict[str, Callable[[Project], Results]] = {
    each.__name__: each for each in (scene, parity, refusals)
}


def main() -> None:
    chosen = CAMPAIGNS[workload.choice("CAMPAIGN", *CAMPAIGNS)]
    control = workload.control()
    with scratch_project(FAULTS[control] if control else None) as project:
        workload.write_results(chosen(project))


if __name__ == "__main__":
    main()
