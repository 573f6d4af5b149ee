"""The script that Blender runs: a call a line on standard input, until that closes."""

import importlib.util
import json
import os
import sys

MARK = "STEPSEAL-REPLY "


def _import_stepseal() -> None:
    # Only this package: the rest of our site-packages would clash with Blender's own.
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    spec = importlib.util.spec_from_file_location("stepseal", os.path.join(package, "__init__.py"))
    assert spec and spec.loader
    sys.modules["stepseal"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["stepseal"])


def serve() -> None:
    sys.dont_write_bytecode = True
    calls, replies = os.fdopen(os.dup(0), "rb"), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def reply(value: object) -> None:
        data = f"\n{MARK}{json.dumps(value)}\n".encode()
        while data:
            data = data[os.write(replies, data) :]

    import bpy

    _import_stepseal()
    from stepseal.generate.blender_export import open_blend
    from stepseal.generate.child import run_kit

    # What Blender and the kit print from here on must not land inside a reply.
    sys.stdout.flush()
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    reply({"version": ".".join(map(str, bpy.app.version))})
    for line in calls:
        call = json.loads(line)
        reply(open_blend(call) if "blend" in call else run_kit(call))


if __name__ == "__main__":
    serve()
