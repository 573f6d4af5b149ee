"""A workbench served from the test's own process, and a kit that can be made to misbehave."""

import contextlib
import json
import os
import shutil

import httpx

from stepseal.workbench.server import Workbench

KIT = '''\
"""A row of crates."""
import os, time
from stepseal.kit import Material, Model, box, choice, num, seed, switch, whole

SCHEMA = [
    choice("form", ["crate", "tower"], group="Form", help="What it is."),
    whole("count", 1, 9, default=2, group="Form", help="How <b>many</b> boxes."),
    switch("lid", group="Form", help="One more box."),
    seed(group="Form"),
    num("size.0", 0.5, 2.5, default=1, step=0.01, group="Size", help="Width."),
    num("size.1", 0.5, 2, default=1, step=0.01, group="Size", help="Height.",
        within={"form": {"tower": (4, 8)}}),
    choice("fault", ["none", "raise", "crash", "hang"], group="Trouble"),
]
BASES = {"small": {}, "tall": {"form": "tower", "size": [1, 5]}}

def build(values):
    with open(LOG, "a") as log:
        print(os.getpid(), values["fault"], file=log)
    if values["fault"] == "raise":
        raise ValueError("<img src=x> is no crate")
    if values["fault"] == "crash":
        os._exit(3)
    if values["fault"] == "hang":
        time.sleep(600)
    model, (wide, high) = Model(), values["size"]
    for index in range(values["count"] + values["lid"]):
        shape = box(wide, high, 1).moved(index * wide, 0, 0)
        model.part(f"box_{index}", shape, Material("wood"))
    return model
'''
# Each box lies inside the last, so the carve leaves only the first.
NESTED = KIT.replace("box(wide, high, 1).moved(index * wide, 0, 0)", "box(*[0.5**index] * 3)")
SMALL = {"width": 64, "height": 48}
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def add_kit(world, name="crates", source=KIT):
    """Each build adds a line to builds.log: the process's id and the fault."""
    log = world.root / "builds.log"
    log.touch()
    return world.write(f"kernels/kits/{name}.py", f"{source}\nLOG = {str(log)!r}\n")


def builds(world):
    return [line.split() for line in (world.root / "builds.log").read_text("utf-8").splitlines()]


class Client(httpx.Client):
    def __init__(self, port, token):
        super().__init__(
            base_url=f"http://127.0.0.1:{port}",
            headers={"X-Stepseal-Token": token},
            timeout=300,
            trust_env=False,
            verify=False,  # plain HTTP: loading certificates would only cost time
        )

    def ask(self, route, **query):
        words = {k: v if isinstance(v, str) else json.dumps(v) for k, v in query.items()}
        return self.get(f"/api/{route}", params=words)

    def tell(self, route, **body):
        return self.post(f"/api/{route}", json=body)

    def draft(self, kit="crates", base=None, view=SMALL, **values):
        return self.ask("draft", spec={"generator": kit, "base": base, "values": values}, view=view)


@contextlib.contextmanager
def served(world, **options):
    with Workbench(world.root, 0, **options) as server, Client(server.port, server.token) as client:
        client.url, client.port = server.url, server.port
        yield client


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    program = shutil.which(os.environ.get("STEPSEAL_CHROMIUM", "chromium"))
    assert program, "Chromium was not found; put it on PATH, or set STEPSEAL_CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)
