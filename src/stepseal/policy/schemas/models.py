"""The `classes`, `models` and `packs` sections of pipeline.yaml."""

from stepseal.policy.schemas.terms import (
    either,
    list_of,
    named,
    number,
    one_of,
    section,
    switch,
    text,
    vector,
    whole,
)

_NAMES = {"type": "string", "minLength": 1}
_RANGE = {"min": number("The least allowed."), "max": number("The most allowed.")}

CLIPS = section(
    "Step 4: how a held or worn model sits on its wearer.",
    {
        "wearer": text("The model that holds or wears this one."),
        "socket": text("The wearer's node that it is attached to."),
        "animations": list_of("The wearer's animations to play; all by default.", _NAMES),
        "grip": section(
            "Where it sits in the socket, and the ball in which touching is meant.",
            {
                "translation": vector("Metres, in the socket's space."),
                "rotation": vector("A quaternion: x, y, z, w.", 4),
                "radius": number("Metres around the socket that are not checked.", minimum=0),
            },
        ),
        "leave_out": list_of("Wearer's nodes to ignore, such as spare weapons.", _NAMES),
        "depth": number("Metres of penetration that are tolerated.", minimum=0),
    },
)

LIMITS = section(
    "Step 7: what the files may hold.",
    {
        "file_size": whole("Bytes, of the model and all that it references.", 1),
        "materials": whole("The most materials."),
        "textures": whole("The most images."),
        "nodes": whole("The most nodes."),
        "primitives": whole("The most primitives."),
        "texture_size": whole("The longest side of an image, in pixels.", 1),
        "power_of_two": switch("Whether each side of an image must be a power of two."),
        "uv_range": section("The range that texture coordinates stay in.", _RANGE),
        "texel_density": section("Pixels a metre.", _RANGE),
        "non_manifold_edges": whole("The most edges shared by more than two faces."),
    },
)

SOCKET = section(
    "Other ways to provide the socket.",
    {
        "aliases": list_of("Other node names that count.", _NAMES),
        "or_origin": switch("Whether the model's origin will do."),
    },
)

CLASS = section(
    "The rules that a group of models is held to.",
    {
        "kind": one_of("What the models are.", "scenery", "character", "held", "worn"),
        "triangles": section(
            "Step 9: the budget.",
            {
                "target": whole("Over this warns. The carve collapses toward it.", 1),
                "cap": whole("Over this fails.", 1),
            },
            ["target", "cap"],
        ),
        "geometry": one_of("Whether steps 5 and 7 may change the bytes.", "keep", "rewrite"),
        "gaps": section(
            "Step 3. Unset, generated models may have none and imported ones get a warning.",
            {
                "floating_parts": whole("The most parts that touch nothing."),
                "open_edges": whole("The most open edges after welding."),
            },
        ),
        "clips": CLIPS,
        "carve": section(
            "Step 5.",
            {
                "hidden_share": number(
                    "Under keep: the largest share of hidden faces.", minimum=0, maximum=1
                ),
                "max_error": number(
                    "Under rewrite: the collapse stops at this share of the diagonal.", minimum=0
                ),
                "protect": list_of("Under rewrite: parts that are never collapsed.", _NAMES),
            },
        ),
        "limits": LIMITS,
        "snap": switch("Step 7, under rewrite: round attributes to a grid."),
        "sockets": either(
            "Step 10: nodes that every model must have.",
            list_of("Their names.", _NAMES),
            named("By name.", SOCKET),
        ),
        "size": section(
            "Step 10: the bounds of a model's width, height and depth.",
            {"min": vector("Metres: x, y, z."), "max": vector("Metres: x, y, z.")},
        ),
        "origin": one_of(
            "Step 10. clean: root nodes have no transform. base: the origin is also under the "
            "model, level with its lowest point.",
            "clean",
            "base",
        ),
        "fields": {"type": "object", "description": "Step 10: a JSON Schema for `fields`."},
        "lods": list_of(
            "Step 11: each level's share of the triangles.",
            number("A share.", exclusiveMinimum=0, maximum=1),
            minItems=1,
            maxItems=8,
        ),
        "checks": list_of(
            "The project's own checks.",
            section(
                "A Python file with a function check(model).",
                {
                    "step": either(
                        "The step that it joins.", whole("Its number.", 1), text("Its name.")
                    ),
                    "file": text("The file, such as tasks/naming.py."),
                },
                ["step", "file"],
            ),
        ),
    },
    ["kind", "triangles"],
)

_DESCRIPTION = {
    "class": text("The class that it is held to."),
    "brief": text("What it is for."),
    "author": text("Who made it. Imported models need one."),
    "licence": text("Its licence, such as CC0-1.0. Imported models need one."),
    "license": text("Another spelling of licence."),
    "replaces": section(
        "What it takes over from. Give one key.",
        {
            "nothing": text("Why it replaces nothing."),
            "model": text("A model of this project."),
            "file": text("A model file in the project."),
        },
    ),
    "install_as": text("Another folder in the game. A model may also give its file name."),
    "fields": {"type": "object", "description": "The game's own data, put in the manifest."},
    "clips": CLIPS,
}

MODEL = section(
    "One model: give source or spec.",
    {
        "source": text("An imported model's .glb or .gltf file."),
        "spec": text("A generated model's spec."),
        "example": switch("Leave it out once the project lists anything of its own."),
        **_DESCRIPTION,
    },
    ["class", "brief", "replaces"],
)

PACK = section(
    "Each matching file is a model, named by its stem.",
    {
        "match": text("A pattern such as art/dungeon/**/*.glb."),
        "exclude": list_of("Patterns of files to leave out.", _NAMES),
        "prefix": {"type": "string", "description": "Put before each model's name."},
        **_DESCRIPTION,
    },
    ["match", "class", "brief", "replaces"],
)
