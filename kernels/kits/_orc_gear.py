"""What each theme adds to the plain orc. Every piece is a part of its own."""

from stepseal.kit import Material, Shape, Vec, ball, box, hull, lathe, loft, tube

from ._body import LEATHER, Frame, limb
from ._forms import even_hull, joined, pair, spike, top_lit
from ._head import IVORY

IRON = "#727a88"
PLATE = Material("plate", metallic=0.35, roughness=0.55)
GEAR_MATERIALS = dict.fromkeys(("helm", "pauldrons", "bracers", "knee_plates"), PLATE)


def raider(frame: Frame) -> dict[str, Shape]:
    return {
        "helm": frame.on_head(helm()),
        "pauldrons": pair(pauldron(frame)),
        "harness": harness(frame),
        "bracers": pair(bracer(frame)),
        "knee_plates": pair(knee_plate(frame)),
    }


def shaman(frame: Frame) -> dict[str, Shape]:
    return {
        "headdress": frame.on_head(headdress()),
        "mantle": mantle(frame),
        "necklace": necklace(frame),
    }


def helm() -> Shape:
    dome = lathe([(0.47, 0.8), (0.42, 0.96), (0.24, 1.09), (0, 1.13)]).painted(top_lit(IRON))
    rim = lathe([(0.5, 0.73), (0.5, 0.85)]).painted(top_lit("#4a4f5c"))
    guard = even_hull((0.08, 0.9, 0.4), (0.07, 0.88, 0.53), (0.03, 0.6, 0.53), (0.03, 0.6, 0.46))
    path = [(0.33, 0.9, 0), (0.62, 0.97, 0.02), (0.78, 1.18, 0.08), (0.72, 1.48, 0.16)]
    horn = tube(path, [0.13, 0.12, 0.085, 0], sides=5).painted(top_lit(IVORY))
    return (dome + rim + pair(horn)).moved(z=-0.02) + guard.painted(top_lit(IRON))


def pauldron(frame: Frame) -> Shape:
    dome = lathe([(0.21, 0), (0.19, 0.08), (0.11, 0.15), (0, 0.17)], sides=7).painted(top_lit(IRON))
    rim = lathe([(0.225, -0.03), (0.222, 0.02)], sides=7).painted(top_lit("#8a3a2c"))
    ways = (Vec(0, 1, 0).turned(x=tilt) for tilt in (-42, 0, 42))
    spikes = joined(spike(way * 0.12, way * (0.19 + 0.11 * way.y), 0.045) for way in ways)
    shape = (dome + rim + spikes.painted(IVORY)).turned(z=-32).moved(0.02, 0.02, 0)
    shape = shape.scaled(frame.values["arms"]["girth"]).moved(*frame.shoulder)
    return shape.skinned(lambda point: {"chest": 0.75, "arm_l": 0.25})


def harness(frame: Frame) -> Shape:
    """Two straps that cross the chest and the back, with a boss where they meet."""
    straps = Shape()
    for facing in (1, -1):
        path = []
        for share, across in (
            (0.12, -0.6),
            (0.32, -0.42),
            (0.6, -0.05),
            (0.8, 0.3),
            (0.97, 0.55),
            (1.05, 0.7),
        ):
            wide, deep = frame.girth(share)
            out = deep * (1 - 0.14 * abs(across)) + (
                0.035 if facing > 0 and 0.5 < share < 0.9 else 0
            )
            path.append(frame.trunk(share) + Vec(wide * across, 0, facing * out * (share < 1)))
        straps += tube(path, [(0.055, 0.022)] * len(path), sides=4)
    middle = frame.trunk(0.62) + Vec(0, 0, frame.girth(0.62)[1] + 0.03)
    boss = lathe([(0.085, 0), (0.075, 0.035), (0, 0.07)], sides=6).turned(x=90).moved(*middle)
    return frame.on_trunk(pair(straps).painted(top_lit(LEATHER)) + boss.painted(top_lit(IRON)))


def bracer(frame: Frame) -> Shape:
    girth = frame.values["arms"]["girth"]
    joints = (frame.shoulder, frame.elbow, frame.wrist)
    cuff = limb(joints, [(1.28, 0.138), (1.4, 0.136), (1.8, 0.112)], girth).painted(top_lit(IRON))
    root = frame.elbow.towards(frame.wrist, 0.5)
    stud = spike(root + Vec(0.1, 0, 0) * girth, root + Vec(0.22, 0.05, 0) * girth, 0.04)
    return (cuff + stud.painted(IVORY)).skinned("forearm_l")


def knee_plate(frame: Frame) -> Shape:
    plate = even_hull(
        (0.085, 0.05, 0.08), (0.04, 0.1, 0.1), (0.07, -0.06, 0.08), (0, -0.12, 0.11), (0, 0, 0.175)
    )
    plate = plate.scaled(frame.values["legs"]["girth"]).moved(*frame.knee)
    return plate.painted(top_lit(IRON)).skinned("shin_l")


def headdress() -> Shape:
    band = lathe([(0.47, 0.76), (0.43, 0.89)]).moved(z=-0.02).painted(top_lit("#8a3a2c"))
    vane = hull(
        [
            (0, 0, 0.03),
            (0, 0, -0.03),
            (-0.11, 0.5, 0),
            (0.11, 0.5, 0),
            (0, 0.45, 0.04),
            (0, 0.85, 0),
        ]
    )
    feathers = Shape()
    for fan in (-56, -28, 0, 28, 56):
        colour = {0: "#d1492e", 28: IVORY, 56: "#2f9c9a"}[abs(fan)]
        feather = vane.painted(colour).scaled(1 - abs(fan) / 260).turned(x=-14, z=fan)
        feathers += feather.moved(-fan / 200, 0.82, 0.2)
    return band + feathers + ball(0.1, detail=0).moved(0, 0.85, 0.42).painted("#58e0d0")


def mantle(frame: Frame) -> Shape:
    """A ruff of fur over the shoulders, and a hide down the back."""
    tufts = Shape()
    for index, at in enumerate(frame.ring(0.99)[2:-1]):
        out = (at - frame.trunk(0.99)).unit()
        for turn, length in ((-24, 0.26), (20, 0.2)):
            tip = at + out.turned(y=turn) * length + Vec(0, 0.07 * abs(out.x) - 0.04, 0)
            tuft = spike(at - out * 0.1 + Vec(0, 0.06, 0), tip, 0.12, 5)
            tufts += tuft.painted(top_lit("#d9d2c4" if index % 2 else "#b3a99c"))
    rows = []
    for share, flare in ((1.0, 0.8), (0.8, 0.8), (0.5, 0.85), (0.2, 0.8)):
        wide, deep = frame.girth(max(share, 0.8))
        across = [(-1, 0.07), (-0.5, -0.01), (0.5, -0.01), (1, 0.07), (0.5, -0.04), (-0.5, -0.04)]
        rows.append([frame.trunk(share) + Vec(x * wide * flare, 0, z - deep) for x, z in across])
    return tufts.skinned("chest") + frame.on_trunk(loft(rows).painted(top_lit("#5b3a5e")))


def necklace(frame: Frame) -> Shape:
    def on_chest(across: float) -> Vec:
        share = 0.68 + 0.3 * across * across
        wide, deep = frame.girth(share)
        return frame.trunk(share) + Vec(
            wide * across * 0.62, 0, deep + 0.04 - 0.06 * across * across
        )

    cord = tube([on_chest(step / 3) for step in range(-3, 4)], 0.018, sides=4).painted(LEATHER)
    roots = (on_chest(across) for across in (-0.66, -0.36, 0.36, 0.66))
    fangs = joined(spike(at, at + Vec(0, -0.13, 0.035), 0.028) for at in roots)
    skull = box(0.12, 0.1, 0.08, bevel=0.025) + box(0.07, 0.06, 0.06).moved(0, -0.055, 0.004)
    sockets = pair(box(0.026, 0.028, 0.02).moved(0.022, -0.004, 0.034)).painted("#1d1620")
    charm = (skull.painted(top_lit(IVORY)) + sockets).moved(*on_chest(0) + Vec(0, -0.03, 0.025))
    return (cord + fangs.painted(IVORY) + charm).skinned("chest")
