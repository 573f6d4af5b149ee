"""The ball of gltf_files.py, really compressed. `damage` changes the compressed bytes."""

import DracoPy
import meshopt
from support.gltf_files import ball, model
from support.gltf_giants import DRACO, MESHOPT, zeros


def with_draco(damage=bytes, **options):
    draft, (positions, faces) = model(), ball(12)
    stream = damage(DracoPy.encode(positions, faces, **options))
    draft.document["meshes"][0]["primitives"][0] = {
        "attributes": {"POSITION": zeros(draft, len(positions))},
        "indices": zeros(draft, faces.size, "SCALAR", 5123),
        "extensions": {DRACO: {"bufferView": draft.view(stream), "attributes": {"POSITION": 0}}},
    }
    draft.use(DRACO, required=True)
    return draft


def with_meshopt(damage=bytes, scale=1, **changes):
    draft, positions = model(), (ball(12)[0] * scale).astype("<f4")
    stream = damage(meshopt.encode_gltf_buffer(positions, "ATTRIBUTES"))
    packed = draft.document["bufferViews"][draft.view(stream)]
    packed = packed | {"byteStride": 12, "count": len(positions), "mode": "ATTRIBUTES"} | changes
    draft.document["bufferViews"][0] |= {
        "buffer": draft.add("buffers", {"byteLength": positions.nbytes}),
        "extensions": {MESHOPT: packed},
    }
    draft.use(MESHOPT, required=True)
    return draft
