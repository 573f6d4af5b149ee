"""A stand-in for Godot: fake_godot.py VERSION MOOD, then Godot's own arguments.

Its mood, or a model's file name, says how to go wrong. Every model that loads has 12 triangles.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

NAMES = {"nodes": ["Body"], "bones": [], "clips": [], "morphs": [], "materials": ["Paint"]}


def misbehave(mood):
    if mood == "hang":
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
        Path("pids").write_text(f"{os.getpid()} {child.pid}", encoding="utf-8")
        time.sleep(60)
    if mood == "crash":
        os._exit(139)
    if mood == "complain":
        print("ERROR: nothing works")
        sys.exit(0)


def probe(project, scenes, mood):
    for number, scene in enumerate(scenes):
        misbehave(scene.stem.removeprefix("late_"))
        loaded = scene.with_suffix(".import").exists() and scene.stem != "unloadable"
        report = json.dumps({"loaded": loaded, "triangles": 12, "textured": 0, **NAMES})
        text = report[:9] if mood == "garble" else report
        (project / f"report_{number}.txt").write_text(text, encoding="utf-8")
    if mood == "script_error":
        print("SCRIPT ERROR: Invalid call")
    (project / "report_end.txt").touch()


def main(version, mood, *arguments):
    if "--version" in arguments:
        print(f"a wrapper's greeting\n{version}")
        sys.exit(255)
    with open("calls", "a", encoding="utf-8") as calls:
        print(json.dumps({"arguments": arguments, "home": os.environ["HOME"]}), file=calls)
    print("ERROR: a harmless line", flush=True)
    misbehave(mood)
    project = Path(arguments[arguments.index("--path") + 1])
    lines = (project / "models.txt").read_text(encoding="utf-8").splitlines()
    scenes = [project / line.removeprefix("res://") for line in lines]
    if "--script" in arguments:
        probe(project, scenes, mood)
    else:
        for scene in scenes:
            misbehave(scene.stem)
            scene.with_suffix(".import").touch()
    sys.exit(1 if mood == "exit_1" else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
