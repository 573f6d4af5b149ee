"""Makes accessors' `min` and `max` say what their data is."""

import numpy as np

from stepseal.gltf.repair.draft import Draft
from stepseal.gltf.validate import Issue


def measure(draft: Draft, issues: list[Issue]) -> None:
    for issue in issues:
        if is_missing := issue.code.endswith("WITHOUT_BOUNDS"):
            holder, key = draft.at(issue.pointer)
            index = int(holder[key]["input"] if issue.code.startswith("ANIMATION") else holder[key])
        else:
            index = int(issue.pointer.split("/")[2])
        rows, accessor = draft.rows(index), draft.document["accessors"][index]
        if rows is None or not np.isfinite(rows).all():
            continue
        stored = draft.asset.accessor(index).reshape(rows.shape)  # bounds are never normalized
        for side, extreme in (("min", stored.min), ("max", stored.max)):
            if is_missing or issue.pointer.endswith(side):
                accessor[side] = extreme(axis=0).tolist()
