"""Metal by omission: glTF takes a missing metallicFactor as 1."""

import re
from collections.abc import Iterator

from stepseal.rules.subject import Paint, Subject, names

_METALS = re.compile(r"metal|steel|iron(?!m)|gold|silver|copper|brass|bronze|chrome", re.IGNORECASE)
_MATT = 0.7  # a metal that was meant is shinier than this


def find(subject: Subject) -> Iterator[str]:
    # Blender leaves out a 1 that the artist chose, so there only a wholly matt metal is in doubt.
    matt = 1 if "Blender" in subject.document["asset"].get("generator", "") else _MATT
    if paints := [paint for paint in subject.paints if _is_unmeant(paint, matt)]:
        yield (
            f"{names(paints)}: no metallicFactor, which glTF takes as fully metal, so it looks "
            "dark where there is nothing to reflect; set Metallic to 0"
        )


def _is_unmeant(paint: Paint, matt: float) -> bool:
    pbr = paint.pbr
    return (
        not {"metallicFactor", "metallicRoughnessTexture"} & pbr.keys()
        and pbr.get("roughnessFactor", 1) >= matt
        and any(pbr.get("baseColorFactor", (1,))[:3])
        and paint.extension("unlit") is None
        and paint.extension("pbrSpecularGlossiness") is None
        and not _METALS.search(paint.name)
    )
