import copy
import shutil

import pytest
from support.firefox import firefox
from support.workbench import add_kit, chromium, served
from support.world import World


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    """One warm workbench for all the tests of the slider room. `studio.world` is its project."""
    world = World(tmp_path_factory.mktemp("studio"))
    add_kit(world)
    world.policy["classes"]["crate"] = {"kind": "scenery", "triangles": {"target": 30, "cap": 60}}
    world.write("art/crate.json", '{"format": 1, "generator": "crates", "values": {"size": [2]}}')
    world.policy["models"] = {
        "crate": {
            "class": "crate",
            "spec": "art/crate.json",
            "brief": "A crate.",
            "replaces": {"nothing": "The first."},
        }
    }
    with served(world.save()) as client:
        client.world = world
        yield client


@pytest.fixture(scope="session")
def built_cellar(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("cellar")).add_pack("cellar", ["door", "wall"])
    world.add("keg", triangles=48, entry={"replaces": {"model": "wall"}})
    assert world.build().failed == []
    return world


@pytest.fixture
def cellar(built_cellar, tmp_path):
    """A door and a wall that share a texture, and a keg that replaces the wall. None is read."""
    world = World(shutil.copytree(built_cellar.root, tmp_path / "cellar"))
    world.policy = copy.deepcopy(built_cellar.policy)
    return world.save()


@pytest.fixture(scope="session")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="session")
def firefox_tab(tmp_path_factory):
    """One tab for all the tests. Each workbench has its own port, and so its own storage."""
    with firefox(tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


@pytest.fixture
def page(browser):
    """A test fails if its page throws, or asks for anything but the workbench's own address."""
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    context, faults = browser.new_context(viewport={"width": 1200, "height": 640}), []
    page = context.new_page()
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: faults.append(error))
    own = ("http://127.0.0.1:", "data:")
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield page
    context.close()
    assert faults == []
