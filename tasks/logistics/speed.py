"""One arm of the `logistics-speed` workload: `python -m tasks.logistics.speed`.

Both arms do the whole job: read the map, take the jobs, and run until all are delivered.
"""

import os
from collections.abc import Callable

from kernels.logistics import oracle
from stepseal import workload
from tasks.logistics.scenarios import Request, Scenario, city
from tasks.timing import mean_cpu_time

TICKS = 4000
Outcome = tuple[list, bytes]  # the deliveries, and the last snapshot


def by_oracle(scenario: Scenario, requests: list[Request]) -> Outcome:
    town = oracle.Town(scenario.map_text, *scenario.settings)
    for request in requests:
        town.submit(*request)
    return [event for _ in range(TICKS) for event in town.tick()], town.snapshot()


def load_kernel() -> Callable[[Scenario, list[Request]], Outcome]:
    from kernels.logistics.post import Post  # slow to load, and the oracle's arm has no need of it

    def by_kernel(scenario: Scenario, requests: list[Request]) -> Outcome:
        post = Post()
        post.configure(scenario.map_text, scenario.settings)
        for request in requests:
            post.submit_job(*request)
        return post.advance(TICKS), post.worker_snapshot().tobytes()

    return by_kernel


def main() -> None:
    scenario = city(seed=1, side=int(os.environ.get("SIZE", "128")), workers=128, jobs=1000)
    requests = [request for wave in scenario.arrivals.values() for request in wave]
    play = by_oracle if workload.choice("ARM", "kernel", "oracle") == "oracle" else load_kernel()
    (events, snapshot), seconds = mean_cpu_time(lambda: play(scenario, requests))
    workload.require(len(events) == len(requests), "a job was never delivered")
    workload.measure(seconds=seconds)
    deliveries = repr([tuple(event) for event in events]).encode()
    workload.write_results({"deliveries": workload.digest(deliveries, snapshot)})


if __name__ == "__main__":
    main()
