"""What outside programs can rely on, observed by using it: a set of facts under each heading."""

import importlib
import inspect
import re

import click
from starlette.routing import Route
from support.repository import commit_all
from support.world import World

from stepseal.cli import stepseal
from stepseal.workbench.routes import make_app

PUBLIC_MODULES = ("stepseal.dodo", "stepseal.kit", "stepseal.process", "stepseal.workload")
HARNESS = "import os\nopen(os.environ['STEPSEAL_RESULTS'], 'w').write('{}')\n"
# In an order in which each has something to say.
JSON_CALLS = (
    "inspect art/barrel.glb art/broken.glb",
    "build",
    "gate",
    "reject barrel --by kim --note dark",
    "read barrel --by kim",
    "compare barrel --by kim",
    "install",
    "twice barrel",
    "godot barrel",
    "status",
    "run fast",
    "mark test barrel --check smoke",
    "mark film barrel",
    "mark credits barrel --write",
    "approve barrel --by kim --words good",
    "audit --against HEAD",
    "adopt",
    "qualify sim",
    "verify",
    "reproduce sim",
    "export",
    "report",
    "cache trim",
    "init elsewhere",
    "build nobody",
)


def commands(group=stepseal, prefix="stepseal"):
    """Each command, and each of its flags, arguments and choices."""
    context = click.Context(group)
    for name in group.list_commands(context):
        command, line = group.get_command(context, name), f"{prefix} {name}"
        yield line
        for option in command.params:
            is_argument = isinstance(option, click.Argument)
            for word in ["ARGUMENT"] if is_argument else option.opts:
                yield f"{line} {word}"
                yield from (f"{line} {word} {each}" for each in getattr(option.type, "choices", ()))
        if isinstance(command, click.Group):
            yield from commands(command, line)


def routes():
    for route in make_app(None, None, None).routes:
        if isinstance(route, Route):
            yield from (f"{method} {route.path}" for method in route.methods)


def signatures():
    """Each public name, and each parameter with its place, its kind and its default."""
    for module in map(importlib.import_module, PUBLIC_MODULES):
        for name in module.__all__:
            yield from _described(f"{module.__name__}.{name}", getattr(module, name))


def _described(name, value):
    yield name
    if inspect.isclass(value):
        members = {**getattr(value, "__annotations__", {}), **vars(value)}
        for key, member in members.items():
            if key == "__init__" or not key.startswith("_"):
                yield from _described(f"{name}.{key}", member if inspect.isfunction(member) else 0)
    elif inspect.isfunction(value):
        for place, each in enumerate(inspect.signature(value).parameters.values()):
            where = "keyword" if each.kind is each.KEYWORD_ONLY else place
            yield f"{name}({each.name}: {where})"
            if each.default is not each.empty:
                yield f"{name}({each.name}={re.sub(r' at 0x[0-9a-fA-F]+', '', repr(each.default))})"


def project(root):
    """One with a model that passes, one that fails, a check and a workload."""
    world = World(root).add("barrel").add("broken")
    world.write("art/broken.glb", b"no model")
    world.write("sim.py", HARNESS)
    run = {"run": ["python", "-S", "sim.py"], "inputs": ["sim.py"]}
    smoke = {"run": ["python", "-S", "-c", "pass"], "inputs": ["game/models"]}
    world.policy |= {"guard": [], "tiers": {"fast": {"smoke": smoke}}, "workloads": {"sim": run}}
    world.policy["classes"]["prop"]["triangles"]["target"] = 1
    world.write(".gitignore", ".stepseal/\n")
    commit_all(world.save().root)
    world.policy["classes"]["prop"]["triangles"]["cap"] += 1
    return world.save()


def doit_tasks(world):
    listing = world.process("doit", "list", "--all", "--quiet")
    assert listing.code == 0, listing
    return listing.out.split()


def json_keys(world):
    for call in JSON_CALLS:
        yield from _key_paths(call, world.cli(*call.split(), "--json").json)


def _key_paths(path, value):
    if isinstance(value, list):
        for item in value:
            yield from _key_paths(f"{path}[]", item)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path} .{key}"
            yield from _key_paths(f"{path} .{key}", item)
