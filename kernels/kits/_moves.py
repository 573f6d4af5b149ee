"""Idle, walk and attack, for the skeleton in _body.py.

About X, a positive angle leans the trunk forward and swings a hanging limb back.
"""

from collections.abc import Callable
from dataclasses import dataclass

from stepseal.kit import Model, Vec, cos, sin

from ._body import Frame
from ._forms import eased


@dataclass(frozen=True)
class Pose:
    turns: dict[str, Vec]
    legs: tuple[tuple[float, float], ...]  # left, then right: (swing, knee bend)


def animate(model: Model, frame: Frame) -> None:
    add(model, frame, "idle", 2.4, 12, idle)
    add(model, frame, "walk", 1.0, 16, walk)
    add(model, frame, "attack", 1.1, 22, attack)


def add(
    model: Model, frame: Frame, name: str, seconds: float, keys: int, pose: Callable[[float], Pose]
) -> None:
    poses = [pose(key / keys) for key in range(keys + 1)]
    turns = [each.turns | leg_turns(each) for each in poses]
    model.animation(
        name,
        seconds,
        turns={bone: [each[bone] for each in turns] for bone in turns[0]},
        moves={"hips": [(0, hip_drop(frame, each) * frame.values["scale"], 0) for each in poses]},
    )


def leg_turns(pose: Pose) -> dict[str, Vec]:
    """The soles stay level."""
    turns: dict[str, Vec] = {}
    for side, (swing, bend) in zip("lr", pose.legs, strict=True):
        angles = {"thigh": swing, "shin": bend, "foot": -swing - bend}
        turns |= {f"{bone}_{side}": Vec(angle, 0, 0) for bone, angle in angles.items()}
    return turns


def hip_drop(frame: Frame, pose: Pose) -> float:
    """What keeps the lower foot on the ground."""
    thigh, shin = frame.knee - frame.hip, frame.ankle - frame.knee
    ankles = (thigh.turned(x=swing) + shin.turned(x=swing + bend) for swing, bend in pose.legs)
    return (thigh + shin).y - min(ankle.y for ankle in ankles)


def idle(time: float) -> Pose:
    breath, sway = 1 - cos(time * 360), sin(time * 360)
    crouch = 7 + 2.5 * breath
    turns = {
        "spine": Vec(2 + breath, 0, 0),
        "chest": Vec(1.5 * breath, 2 * sway, 0),
        "head": Vec(-2 - 2 * breath, -7 * sway, 0),
        "arm_l": Vec(4 - 2 * breath, 0, 1.5 * breath),
        "arm_r": Vec(2 - 2 * breath, 0, -1.5 * breath),
        "forearm_l": Vec(-22 - 2 * breath, 0, 0),
        "forearm_r": Vec(-40 - 2 * breath, 0, 0),
    }
    return Pose(turns, ((-crouch, 2 * crouch),) * 2)


def walk(time: float) -> Pose:
    stride, lift = cos(time * 360), sin(time * 360)
    turns = {
        "spine": Vec(5, 3 * stride, -2 * lift),
        "chest": Vec(2, 6 * stride, 0),
        "head": Vec(-5, -8 * stride, 2 * lift),
        "arm_l": Vec(4 + 24 * stride, 0, 0),
        "arm_r": Vec(2 - 14 * stride, 0, 0),
        "forearm_l": Vec(-26 + 10 * stride, 0, 0),
        "forearm_r": Vec(-44 - 6 * stride, 0, 0),
    }
    legs = []
    for sign in (1, -1):
        passing = max(-sign * lift, 0)
        legs.append((-6 - 26 * sign * stride - 18 * passing, 12 + 50 * passing))
    return Pose(turns, tuple(legs))


def attack(time: float) -> Pose:
    """An overhead chop with the right hand, from the idle pose and back to it."""

    def curve(rest: float, raised: float, struck: float) -> float:
        return eased([(0, rest), (0.38, raised), (0.54, struck), (0.66, struck), (1, rest)], time)

    turns = {
        "spine": Vec(curve(2, -6, 12), curve(0, -10, 8), 0),
        "chest": Vec(curve(0, -7, 10), curve(0, -18, 14), 0),
        "head": Vec(curve(-2, 8, -16), curve(0, 24, -18), 0),
        "arm_l": Vec(curve(4, -36, 26), 0, curve(0, 8, 10)),
        "arm_r": Vec(curve(2, -128, -48), 0, 0),
        "forearm_l": Vec(curve(-22, -48, -40), 0, 0),
        "forearm_r": Vec(curve(-40, -52, -8), 0, 0),
        "fist_r": Vec(curve(0, 0, 16), 0, 0),
    }
    legs = ((curve(-7, -16, -34), curve(14, 14, 38)), (curve(-7, -4, 4), curve(14, 18, 26)))
    return Pose(turns, legs)
