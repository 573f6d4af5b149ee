"""A two-legged body on a skeleton, for the kits that need one. Its left is +X."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from stepseal.kit import Material, Model, Shape, Vec, box, hull, lerp, loft, num, tube

from ._forms import Values, by_height, darker, even_hull, lighter, pair, top_lit

# key, least, most, step, default, group, help
BODY_KNOBS = [
    num("scale", 0.5, 1.5, 0.01, 1, "Build", "The whole figure's size."),
    num("torso.length", 0.5, 0.85, 0.01, 0.7, "Build", "Hips to neck, in metres."),
    num("torso.chest", 0.18, 0.42, 0.005, 0.37, "Build", "Half its width."),
    num("torso.belly", 0.14, 0.34, 0.005, 0.26, "Build", "Half its width."),
    num("torso.hunch", 0, 0.2, 0.005, 0.11, "Build", "How far the neck leans."),
    num("arms.length", 0.42, 0.7, 0.01, 0.6, "Limbs", "Shoulder to wrist."),
    num("arms.girth", 0.5, 1.2, 0.007, 1, "Limbs", "From wiry to massive."),
    num("arms.hands", 0.55, 1.15, 0.006, 1, "Limbs", "The size of the fists."),
    num("legs.length", 0.45, 0.95, 0.01, 0.74, "Limbs", "Ground to hips."),
    num("legs.girth", 0.55, 1.2, 0.006, 1, "Limbs", "From spindly to stout."),
    num("head.size", 0.3, 0.52, 0.01, 0.42, "Build", "Chin to crown."),
]  # fmt: skip

HIDE = Material("hide", roughness=0.85)
LEATHER = "#5e3b27"
ANKLE = 0.1

# The left half of a ring round the trunk, from the breastbone to the spine.
_RING = [(0, 1), (0.55, 0.93), (1, 0.38), (0.96, -0.42), (0.5, -0.95), (0, -0.9)]


@dataclass(frozen=True)
class Frame:
    """Where the joints are, and the measures that clothes are cut to."""

    values: Values

    def trunk(self, share: float) -> Vec:
        """The middle of the trunk, from the hips at 0 to the neck at 1."""
        torso = self.values["torso"]
        height = self.values["legs"]["length"] + torso["length"] * share
        return Vec(0, height, torso["hunch"] * share * abs(share) * 0.6)

    def girth(self, share: float) -> tuple[float, float]:
        """Half of the trunk's width and depth."""
        chest, belly = self.values["torso"]["chest"], self.values["torso"]["belly"]
        hips = max(belly * 0.92, self.hip.x + 0.11 * self.values["legs"]["girth"])
        rows = [
            (-0.14, hips * 0.7, belly * 0.5),
            (0.06, hips, belly * 0.76),
            (0.3, belly, belly * 0.86),
            (0.55, lerp(belly, chest, 0.7), lerp(belly * 0.8, chest * 0.66, 0.7)),
            (0.8, chest, chest * 0.66),
            (0.97, chest * 0.8, chest * 0.48),
            (1.1, chest * 0.34, chest * 0.3),
        ]
        above = next((i for i, row in enumerate(rows[1:], 1) if share <= row[0]), len(rows) - 1)
        (start, *low), (end, *high) = rows[above - 1], rows[above]
        part = (share - start) / (end - start)
        return lerp(low[0], high[0], part), lerp(low[1], high[1], part)

    def ring(self, share: float, ease: float = 0) -> list[Vec]:
        """Round the trunk, `ease` metres clear of the skin."""
        (wide, deep), middle = self.girth(share), self.trunk(share)
        outline = _RING + [(-x, z) for x, z in _RING[-2:0:-1]]
        return [middle + Vec(x * (wide + ease), 0, z * (deep + ease)) for x, z in outline]

    @property
    def hip(self) -> Vec:
        return Vec(0.04 + 0.11 * self.values["legs"]["girth"], self.values["legs"]["length"], 0)

    @property
    def knee(self) -> Vec:
        return Vec(self.hip.x * 1.25, (self.hip.y + ANKLE) / 2, 0.03)

    @property
    def ankle(self) -> Vec:
        return Vec(self.hip.x * 1.35, ANKLE, -0.01)

    @property
    def shoulder(self) -> Vec:
        return self.trunk(0.84) + Vec(self.values["torso"]["chest"] + 0.02, 0, -0.01)

    @property
    def elbow(self) -> Vec:
        return self.shoulder + Vec(0.27, -0.48, -0.06) * self.values["arms"]["length"]

    @property
    def wrist(self) -> Vec:
        return self.elbow + Vec(0.09, -0.45, 0.08) * self.values["arms"]["length"]

    @property
    def grip(self) -> Vec:
        return self.wrist + Vec(0, -0.1, 0.01) * self.values["arms"]["hands"]

    @property
    def chin(self) -> Vec:
        hunch = self.values["torso"]["hunch"]
        return self.trunk(1.1) + Vec(0, 0.015 - hunch * 0.85, 0.02 + hunch * 0.75)

    def on_head(self, shape: Shape) -> Shape:
        return shape.scaled(self.values["head"]["size"]).moved(*self.chin).skinned("head")

    def on_trunk(self, shape: Shape) -> Shape:
        stops = ((0.15, "hips"), (0.3, "spine"), (0.55, "chest"))
        return shape.skinned(by_height(*((self.trunk(share).y, bone) for share, bone in stops)))


def assemble(frame: Frame, parts: dict[str, Shape], materials: dict[str, Material]) -> Model:
    """The skeleton, sockets and parts, at the figure's scale."""
    model, scale = Model(), frame.values["scale"]
    neck = frame.chin + Vec(0, 0.06, -0.04)
    add_chain(model, None, scale, hips=frame.trunk(0), spine=frame.trunk(0.25))
    add_chain(model, "spine", scale, chest=frame.trunk(0.5), head=neck)
    for side, sign in (("l", 1), ("r", -1)):
        arm = {"arm": frame.shoulder, "forearm": frame.elbow, "fist": frame.wrist}
        leg = {"thigh": frame.hip, "shin": frame.knee, "foot": frame.ankle}
        for parent, limb in (("chest", arm), ("hips", leg)):
            joints = {f"{name}_{side}": Vec(x * sign, y, z) for name, (x, y, z) in limb.items()}
            add_chain(model, parent, scale, **joints)
        # A held thing's +Y points ahead of the fist, and its +X away from the elbow.
        grip = Vec(frame.grip.x * sign, frame.grip.y, frame.grip.z) * scale
        model.socket(f"hand_{side}", grip, turn=(90, 0, -90), bone=f"fist_{side}")
    for name, shape in parts.items():
        model.part(name, shape.scaled(scale), materials.get(name, HIDE))
    return model


def add_chain(model: Model, parent: str | None, scale: float, **joints: Vec) -> None:
    for name, at in joints.items():
        model.bone(name, at * scale, parent=parent)
        parent = name


def body_parts(frame: Frame) -> dict[str, Shape]:
    """`colours` may give shirt and boots; without them those places are bare."""
    return {
        "torso": torso(frame),
        "arms": pair(arm(frame)),
        "hands": pair(fist(frame)),
        "legs": pair(leg(frame)),
        "feet": pair(foot(frame)),
        "belt": belt(frame),
    }


def torso(frame: Frame) -> Shape:
    colours = frame.values["colours"]
    skin, waist = colours["skin"], frame.trunk(0.06).y
    top = colours.get("shirt", skin)

    def colour(centre: Vec, normal: Vec) -> str | Sequence[float]:
        if centre.y < waist:
            return colours["trousers"]
        is_belly = top == skin and normal.z > 0.7 and centre.y < frame.trunk(0.55).y
        return top_lit(lighter(top, 0.16) if is_belly else top)(centre, normal)

    trunk = loft([frame.ring(share) for share in (-0.14, 0.06, 0.3, 0.55, 0.8, 0.97, 1.1)])
    shape = trunk.painted(colour)
    if top == skin:
        shape += pair(breast(frame)).painted(top_lit(lighter(skin, 0.08)))
    size = frame.values["head"]["size"]
    neck = tube(
        [frame.trunk(0.92), frame.chin + Vec(0, 0.4, -0.08) * size], [size * 0.3, size * 0.24]
    )
    return frame.on_trunk(shape + neck.painted(darker(skin, 0.1)))


def breast(frame: Frame) -> Shape:
    points = []
    for share, reach, swell in (
        (0.54, 0.62, 0.0),
        (0.6, 0.72, 0.04),
        (0.78, 0.8, 0.028),
        (0.92, 0.7, -0.01),
    ):
        (wide, deep), middle = frame.girth(share), frame.trunk(share)
        front = [
            (0.012, deep + swell),
            (wide * 0.5, deep * 0.95 + swell),
            (wide * reach, deep * 0.62 + swell),
        ]
        points += [middle + Vec(x, 0, z) for x, z in [*front, (0.012, deep * 0.5)]]
    return hull(points)


def limb(joints: Sequence[Vec], rows: Sequence[tuple[float, float]], girth: float) -> Shape:
    """A tube through three joints. Each row is (place, radius); the middle joint is at place 1."""
    path = [
        joints[0].towards(joints[1], at) if at <= 1 else joints[1].towards(joints[2], at - 1)
        for at, _ in rows
    ]
    return tube(path, [radius * girth for _, radius in rows], sides=7)


def arm_weights(frame: Frame) -> Callable[[Vec], dict[str, float]]:
    return by_height((frame.elbow.y - 0.07, "forearm_l"), (frame.elbow.y + 0.07, "arm_l"))


def arm(frame: Frame) -> Shape:
    colours, girth = frame.values["colours"], frame.values["arms"]["girth"]
    joints = (frame.shoulder, frame.elbow, frame.wrist)
    rows = [(-0.38 * girth, 0.07), (-0.2 * girth, 0.14), (0.14, 0.16), (0.4, 0.118),
            (0.66, 0.128), (1, 0.092), (1.35, 0.118), (2.08, 0.07)]  # fmt: skip
    shape = limb(joints, rows, girth).painted(top_lit(colours["skin"]))
    if "shirt" in colours:
        shape = limb(joints, rows[4:], girth).painted(top_lit(colours["skin"]))
        sleeve = limb(joints, [*rows[:3], (0.8, 0.155)], girth)
        shape += sleeve.painted(top_lit(colours["shirt"]))
    cuff = limb(joints, [(1.72, 0.107), (1.98, 0.089)], girth).painted(top_lit(LEATHER))
    return (shape + cuff).skinned(arm_weights(frame))


def fist(frame: Frame) -> Shape:
    skin = frame.values["colours"]["skin"]
    palm = box(0.14, 0.19, 0.18, bevel=0.035).moved(0.012, 0.012, 0)
    fingers = Shape()
    for z in (-0.058, 0, 0.058):
        fingers += tube(
            [(0.05, -0.062, z), (-0.045, -0.078, z), (-0.075, -0.005, z)], 0.039, sides=4
        )
    thumb = tube(
        [(-0.02, 0.06, 0.05), (-0.07, 0.02, 0.085), (-0.07, -0.04, 0.075)],
        [0.045, 0.04, 0.028],
        sides=4,
    )
    shape = (palm + fingers + thumb).painted(top_lit(skin))
    return shape.scaled(frame.values["arms"]["hands"]).moved(*frame.grip).skinned("fist_l")


def leg(frame: Frame) -> Shape:
    colours, girth = frame.values["colours"], frame.values["legs"]["girth"]
    joints = (frame.hip, frame.knee, frame.ankle)
    thigh = limb(
        joints, [(-0.2, 0.1), (0.15, 0.14), (0.6, 0.148), (1, 0.122), (1.16, 0.122)], girth
    )
    shin = limb(joints, [(1.02, 0.09), (1.36, 0.108), (2.1, 0.072)], girth)
    cuff = limb(joints, [(1.5, 0.128), (1.68, 0.122), (1.7, 0.103), (2.05, 0.092)], girth)
    shape = thigh.painted(top_lit(colours["trousers"])) + cuff.painted(top_lit(LEATHER))
    shape += shin.painted(colours["trousers"] if "shirt" in colours else colours["skin"])
    return shape.skinned(
        by_height((frame.knee.y - 0.07, "shin_l"), (frame.knee.y + 0.07, "thigh_l"))
    )


def foot(frame: Frame) -> Shape:
    size = 0.45 + 0.55 * frame.values["legs"]["girth"]
    boot = even_hull(
        (0.08, 0, -0.1), (0.105, 0, 0.13), (0.06, 0, 0.23), (0.085, 0.05, -0.11),
        (0.11, 0.06, 0.13), (0.06, 0.07, 0.225), (0.06, 0.16, -0.07), (0.06, 0.16, 0.06),
    )  # fmt: skip
    boot = boot.scaled(size, 1, size).turned(y=10).moved(frame.ankle.x, 0, frame.ankle.z)
    return boot.painted(top_lit(darker(LEATHER, 0.25))).skinned("foot_l")


def belt(frame: Frame) -> Shape:
    strap = loft([frame.ring(0.02, 0.03), frame.ring(0.15, 0.026)]).painted(top_lit(LEATHER))
    front = frame.trunk(0.085) + Vec(0, 0, frame.girth(0.085)[1] + 0.025)
    buckle = box(0.13, 0.115, 0.05, bevel=0.02).moved(*front)
    return (strap + buckle.painted(top_lit(frame.values["colours"]["buckle"]))).skinned("hips")
