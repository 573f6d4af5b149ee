"""The `classes` section. Its parts are hashed into records as typed, so they are TypedDicts."""

from typing import Annotated, Any, Literal, TypedDict

from msgspec import Meta, field

from stepseal.policy.keys import (
    Count,
    Key,
    NotNegative,
    PositiveInt,
    Section,
    Shorthand,
    Test,
    Text,
    closed,
)
from stepseal.policy.looser import (
    ANY,
    RequirementRules,
    accepts_more,
    each,
    gained,
    is_looser,
    lost,
    lowered,
    narrowed,
    path_of,
    raised,
    rules_of,
    switched_off,
    switched_on,
    weaker,
)
from stepseal.records.names import STEP_NUMBERS
from stepseal.rules.catalogue import LEVELS, RULES

MAX_ERROR = 0.02
# The defaults that depend on where a model comes from.
GENERATED: dict[str, Any] = {"geometry": "rewrite", "gaps": {"floating_parts": 0, "open_edges": 0}}
IMPORTED: dict[str, Any] = {"geometry": "keep", "gaps": {}}

_Vector = Annotated[list[float], Meta(min_length=3, max_length=3)]


def _raised_or_left_to_default(before: Any, after: Any) -> bool:
    """Where the default depends on the model's size, only a 0 is sure to be as strict."""
    return bool(after != 0) if None in (before, after) else bool(after > before)


@closed
class Triangles(TypedDict):
    """Step 9: the budget."""

    target: Annotated[PositiveInt, Key("Over this warns. The carve collapses toward it.", raised)]
    cap: Annotated[PositiveInt, Key("Over this fails.", raised)]


@closed
class Gaps(TypedDict, total=False):
    """Step 3. Unset, generated models may have none, and imported ones any number."""

    floating_parts: Annotated[Count, Key("The most parts that touch nothing.", raised)]
    open_edges: Annotated[Count, Key("The most open edges after welding.", raised)]


@closed
class Grip(TypedDict, total=False):
    """Where it sits in the socket, and the ball in which touching is meant."""

    translation: Annotated[_Vector, Key("Metres, in the socket's space.")]
    rotation: Annotated[
        list[float], Meta(min_length=4, max_length=4), Key("A quaternion: x, y, z, w.")
    ]
    radius: Annotated[
        NotNegative,
        Key("Metres around the socket that are not checked.", _raised_or_left_to_default),
    ]


@closed
class Clips(TypedDict, total=False):
    """Step 4: how a held or worn model sits on its wearer."""

    wearer: Annotated[Text, Key("The model that holds or wears this one.")]
    socket: Annotated[Text, Key("The wearer's node that it is attached to.")]
    animations: Annotated[
        list[Text], Key("The wearer's animations to play; all by default.", narrowed)
    ]
    grip: Grip
    leave_out: Annotated[
        list[Text], Key("Wearer's nodes to ignore, such as spare weapons.", gained)
    ]
    depth: Annotated[
        NotNegative, Key("Metres of penetration that are tolerated.", _raised_or_left_to_default)
    ]


@closed
class Carve(TypedDict, total=False):
    """Step 5."""

    hidden_share: Annotated[
        float, Meta(ge=0, le=1), Key("Under keep: the largest share of hidden faces.", raised)
    ]
    max_error: Annotated[
        NotNegative,
        Key(
            "Under rewrite: the collapse stops at this share of the diagonal.",
            raised,
            default=MAX_ERROR,
        ),
    ]
    protect: Annotated[list[Text], Key("Under rewrite: parts that are never collapsed.", lost)]


@closed
class Range(TypedDict, total=False):
    min: Annotated[float, Key("The least allowed.", lowered)]
    max: Annotated[float, Key("The most allowed.", raised)]


@closed
class Limits(TypedDict, total=False):
    """Step 7: what the files may hold."""

    file_size: Annotated[
        PositiveInt, Key("Bytes, of the model and all that it references.", raised)
    ]
    materials: Annotated[Count, Key("The most materials.", raised)]
    textures: Annotated[Count, Key("The most images.", raised)]
    nodes: Annotated[Count, Key("The most nodes.", raised)]
    primitives: Annotated[Count, Key("The most primitives.", raised)]
    texture_size: Annotated[PositiveInt, Key("The longest side of an image, in pixels.", raised)]
    power_of_two: Annotated[
        bool, Key("Whether each side of an image must be a power of two.", switched_off)
    ]
    uv_range: Annotated[Range, Key("The range that texture coordinates stay in.")]
    texel_density: Annotated[Range, Key("Pixels a metre.")]
    non_manifold_edges: Annotated[
        Count, Key("The most edges shared by more than two faces.", raised)
    ]


@closed
class Socket(TypedDict, total=False):
    """Other ways to provide the socket."""

    aliases: Annotated[list[Text], Key("Other node names that count.", gained)]
    or_origin: Annotated[bool, Key("Whether the model's origin will do.", switched_on)]


@closed
class Size(TypedDict, total=False):
    """Step 10: the bounds of a model's width, height and depth."""

    min: Annotated[_Vector, Key("Metres: x, y, z.", each(lowered))]
    max: Annotated[_Vector, Key("Metres: x, y, z.", each(raised))]


@closed
class OwnCheck(TypedDict):
    """A Python file with a function check(model)."""

    step: Annotated[PositiveInt | Text, Key("The step that it joins, by number or name.")]
    file: Annotated[Text, Key("The file, such as tasks/naming.py.")]


def _fewer_sockets(before: Any, after: Any) -> bool:
    rules = rules_of(Socket)
    assert isinstance(rules, dict)
    return is_looser(before, after, {ANY: RequirementRules(rules)})


def _heavier_lods(before: list[float], after: list[float]) -> bool:
    return len(after) < len(before) or any(map(raised, before, after))


def _lost_check(before: Any, after: Any) -> bool:
    def normal(check: OwnCheck) -> tuple[object, str]:
        return STEP_NUMBERS.get(str(check["step"]), check["step"]), path_of(check["file"])

    return lost(before, after, normal)


def plain_level(typed: str) -> str:
    """YAML's other words for off, which a program that rewrites the file may choose."""
    return "off" if typed in ("no", "false") else typed


def _lower_level(default: str) -> Test:
    return lambda *typed: weaker(*LEVELS)(*(plain_level(each or default) for each in typed))


class ClassRules(Section, frozen=True, kw_only=True):
    """The keys of a class that `ModelClass` holds just as they are declared here."""

    kind: Annotated[Literal["scenery", "character", "held", "worn"], Key("What the models are.")]
    triangles: Triangles
    geometry: Annotated[
        Literal["keep", "rewrite"] | None,
        Key("Whether steps 5 and 7 may change the bytes.", weaker("keep", "rewrite")),
    ] = None
    gaps: Gaps = {}
    clips: Clips = {}
    carve: Carve = {}
    limits: Limits = {}
    snap: Annotated[
        bool, Key("Step 7, under rewrite: round attributes to a grid.", switched_on)
    ] = False
    sockets: Annotated[
        dict[str, Socket],
        Key(
            "Step 10: nodes that every model must have, as a list of names or by name.",
            _fewer_sockets,
            shorthand=Shorthand(list[Text], lambda names: {name: {} for name in names}),
        ),
    ] = {}
    animations: Annotated[
        list[Text], Key("Step 15: clips that every model must have, by their names in Godot.", lost)
    ] = []
    size: Size = {}
    origin: Annotated[
        Literal["clean", "base"] | None,
        Key(
            "Step 10. clean: root nodes have no transform. base: the origin is also under the "
            "model, level with its lowest point.",
            weaker(None, "clean", "base"),
        ),
    ] = None
    fields: Annotated[
        dict[str, Any] | None, Key("Step 10: a JSON Schema for `fields`.", accepts_more)
    ] = None
    rules: Annotated[
        dict[str, Literal["fail", "warn", "off", "no", "false"]],
        Meta(extra_json_schema={"propertyNames": {"enum": sorted(RULES)}}),
        Key(
            "Rules by id, each set to fail, warn or off.",
            {name: _lower_level(rule.level) for name, rule in RULES.items()},
        ),
    ] = {}
    lods: Annotated[
        list[Annotated[float, Meta(gt=0, le=1)]],
        Meta(max_length=8),
        Key("Step 11: each level's share of the triangles; [] for none.", _heavier_lods),
    ] = field(default_factory=lambda: [0.5, 0.25])
    collision: Annotated[
        Literal["hull", "body", "none"],
        Key(
            "Step 11. hull: a convex mesh. body: the same, as a static body in Godot.",
            lambda before, after: after == "none",
        ),
    ] = "hull"


class ClassEntry(ClassRules, frozen=True, kw_only=True):
    """The rules that a group of models is held to."""

    checks: Annotated[list[OwnCheck], Key("The project's own checks.", _lost_check)] = []
