"""Looks for a model on which we and npm's gltf-validator give different verdicts or counts.

Random damage nearly always leaves a model that both refuse. So this walks among the models that
we call valid, and tries each of them, and each neighbour that we refuse for a single reason.

    STEPSEAL_NODE_MODULES=... PYTHONPATH=tests python fuzz/gltf_khronos.py [SEED] [WALKS]
"""

import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from support.gltf_damage import GONE, changed, json_changes, places, rich
from support.khronos import case, is_comparable, khronos_answers, our_answer

STEPS = 120


def start(chance: random.Random) -> Any:
    """Sometimes quantized, and sometimes with no data, so that only the JSON can be wrong."""
    draft = rich()
    if chance.random() < 0.4:
        draft.use("KHR_mesh_quantization", required=True)
    if chance.random() < 0.6:
        draft.document["buffers"].insert(0, {"byteLength": len(draft.binary)})
        draft.document["buffers"][1]["byteLength"] += 1000
        for view in draft.document["bufferViews"]:
            view["buffer"] = 1
    return draft


def walk(chance: random.Random) -> Iterator[tuple[Any, Any]]:
    """(The last change, the damaged draft)."""
    draft = start(chance)
    changes = list(json_changes(draft.document))
    for _ in range(STEPS):
        here = list(places(draft.document))[1:]
        path, _ = chance.choice(here)
        cousins = [value for other, value in here if other[-1] == path[-1]]
        change = chance.choice([(path, GONE), (path, chance.choice(cousins)), None])
        change = change or chance.choice(changes)
        try:
            other = changed(draft, change)
        except (LookupError, TypeError):  # an earlier step took its place away
            continue
        faults = our_answer(*case(other)).codes
        if len(faults) <= 1 and is_comparable(*case(other)):
            yield change, other
            draft = draft if faults else other


def main(seed: int = 0, walks: int = 20) -> int:
    chance = random.Random(seed)
    tried = [step for _ in range(walks) for step in walk(chance)]
    answers = khronos_answers([case(draft) for _, draft in tried])
    differing = 0
    for (change, draft), theirs in zip(tried, answers, strict=True):
        ours = our_answer(*case(draft))
        if theirs and theirs.triangles != ours.triangles:
            differing += 1
            kept = draft.write(Path(tempfile.mkdtemp(prefix="gltf-khronos-"), "model.glb"))
            print(f"{kept}: after {str(change)[:150]}: {ours}, not {theirs}")
    valid = sum(bool(answer and not answer.codes) for answer in answers)
    print(f"{len(tried):,} models, {valid:,} valid, {answers.count(None)} crashed the oracle")
    print(f"{differing} differ")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
