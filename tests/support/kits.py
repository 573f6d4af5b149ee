"""Projects with kits in them, and the examples in docs/kits.md."""

import json
import re
import textwrap
from pathlib import Path

from support.world import DESCRIPTION, World

from stepseal.errors import StepsealError
from stepseal.generate import build_model
from stepseal.gltf.bundle import Bundle

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "kits.md").read_text(encoding="utf-8")
EXAMPLES = dict(re.findall(r"^`([^`]+)`:\n\n```\w+\n(.*?)^```", MANUAL, re.MULTILINE | re.DOTALL))

BLOCK = """\
from stepseal.kit import Model, box, num
SCHEMA = [num("size.0", 0.5, 4, default=1), num("size.1", 0.5, 4, default=2)]
def build(values):
    {first}
    model = Model()
    model.part("block", box({width}, values["size"][1], 1))
    return model
"""


def block(first="pass", width='values["size"][0]'):
    """The source of a kit that makes one box. `first` is line 4."""
    return BLOCK.format(first=first, width=width)


def built(source, spec=(), **files):
    """The model that the kit k.py makes. `files` are helper modules beside it."""
    sources = {f"{name}.py": text for name, text in {"k": source, **files}.items()}
    kit = Bundle("k.py", {path: textwrap.dedent(text).encode() for path, text in sources.items()})
    return build_model(kit, dict(spec), "m.glb")[0]


def complaint(source, spec=(), **files):
    try:
        built(source, spec, **files)
    except StepsealError as error:
        return str(error)
    raise AssertionError("the kit built")


class KitWorld(World):
    def kit(self, name, source):
        self.write(f"kernels/kits/{name}.py", textwrap.dedent(source))
        return self

    def example(self, *names):
        for name in names:
            self.kit(name, EXAMPLES[f"kernels/kits/{name}.py"])
        return self

    def generated(self, name, generator, **spec):
        path = f"specs/{name}.json"
        self.write(path, json.dumps({"format": 1, "generator": generator, **spec}, indent=2))
        entry = {"spec": path, **json.loads(json.dumps(DESCRIPTION))}
        self.policy.setdefault("models", {})[name] = entry
        return self.save()

    def failures(self, *names):
        """What a build fails, as {(model, step): reason}."""
        return {(model, step): reason for model, step, reason in self.build(*names).failed}

    def numbers(self, name, step):
        return next(e for e in self.record(name)["steps"] if e["number"] == step)["numbers"]
