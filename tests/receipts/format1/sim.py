import json
import os
from pathlib import Path

if os.environ.get("STEPSEAL_CONTROL"):
    raise SystemExit("differs from the oracle")
results = {"wide": 2**64 - int(os.environ["SEED"]), "half": 0.5, "name": "cave"}
Path(os.environ["STEPSEAL_RESULTS"]).write_text(json.dumps(results), encoding="utf-8")
# A fixture's stand-in for a clock.
clock = json.dumps({"seconds": int(os.environ.get("TICKS", "1"))})
Path(os.environ["STEPSEAL_MEASUREMENTS"]).write_text(clock, encoding="utf-8")
Path(os.environ["STEPSEAL_CAPTURES"], "dot.png").write_bytes(Path("dot.png").read_bytes())
