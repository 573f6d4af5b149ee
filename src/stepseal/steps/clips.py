"""Step 4: a held or worn model must not pass through its wearer."""

import difflib
import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from stepseal.errors import StepsealError
from stepseal.geometry.body import Body, body
from stepseal.geometry.penetration import Ball, Hit, pierced, sunk, thin_pieces
from stepseal.geometry.transforms import Floats
from stepseal.gltf import scene
from stepseal.gltf.animation import animation_names, key_times, poses
from stepseal.gltf.asset import Asset, load
from stepseal.gltf.attachment import Attachment, nodes_by_name, nodes_without, shared_joints
from stepseal.gltf.count import scene_nodes
from stepseal.gltf.rig import Rig
from stepseal.steps.job import Job, Outcome
from stepseal.wording import listing

FRAME_RATE = 30
LONGEST_ANIMATION = 600  # seconds
# The defaults follow the wearer's size at rest. A stout figure hides more than a slim one.
GRIP_RADIUS = 0.1  # of its longest side
HAND_DEPTH = 0.06  # of its longest side: any deeper is no hand, even within that radius
DEPTH = 0.08  # of its shortest side...
DEPTH_RANGE = (0.005, 0.04)  # ...but within these shares of its longest
THIN = 0.02  # of its longest side: anything thinner is judged as cloth is

_BATCH = 64
_REST = "the rest pose"


@dataclass(frozen=True, eq=False)
class Frame:
    animation: str
    number: int
    time: float
    world: Floats
    weights: dict[int, Floats]


def run(job: Job) -> Outcome:
    if "wearer" not in job.bundles:
        raise StepsealError("it has no wearer; set clips.wearer to the model that carries it")
    fitting = _Fitting(load(job.bundle), load(job.bundles["wearer"]), job.policy)
    chosen = chosen_animations(fitting.wearer.asset, job.policy)
    worst: tuple[Hit, Frame] | None = None
    clipping, frames = [], 0
    for name, index in chosen:
        # Look only for what would matter: the worst of all, or one over the limit.
        floor = min(worst[0].depth if worst else 0.0, fitting.limit)
        for frame in _frames(fitting.wearer.asset, name, index):
            frames += 1
            if hit := fitting.deepest(frame, floor):
                floor = hit.depth
                if not worst or hit.depth > worst[0].depth:
                    worst = hit, frame
        if floor > fitting.limit:
            clipping.append(name)
    outcome = Outcome(
        numbers={
            "animations": sum(index is not None for _, index in chosen),
            "frames": frames,
            "grip_radius": round(fitting.radius, 6),
            "limit": round(fitting.limit, 6),
            "depth": round(worst[0].depth, 6) if worst else 0.0,
            "worst": fitting.describe(*worst) if worst else None,
            "clipping": clipping,
        }
    )
    if worst and clipping:
        outcome.failures.append(_failure(outcome.numbers))
        outcome.pictures["clip.png"] = fitting.picture(*worst)
    return outcome


class Mount(NamedTuple):
    """How a model sits on its wearer."""

    attachment: Attachment
    socket: int | None
    held: bool
    wearer_nodes: list[int]  # those that are not left out


def mount(model: Asset, wearer: Asset, policy: Mapping[str, Any]) -> Mount:
    named, kind, grip = nodes_by_name(wearer), policy.get("kind"), policy.get("grip", {})
    joints = {} if kind == "held" else shared_joints(model, wearer)
    socket = _socket(policy, named, needed=not joints)
    spare = policy.get("leave_out", ())
    left_out = {n for name in spare for n in named[_known(name, named, "node", "leave_out")]}
    if not any(grip.get("rotation", [1])):
        raise StepsealError("clips.grip.rotation is all zeros; 0, 0, 0, 1 means no turn")
    attachment = Attachment(model, wearer, socket, grip, joints)
    return Mount(attachment, socket, kind != "worn" and not joints, nodes_without(wearer, left_out))


class _Fitting:
    """The model on its wearer."""

    def __init__(self, model: Asset, wearer: Asset, policy: Mapping[str, Any]) -> None:
        self.attachment, self.socket, self.held, nodes = mount(model, wearer, policy)
        rest, grip = scene.world_matrices(wearer), policy.get("grip", {})
        self.wearer = Rig(wearer, nodes, rest)
        self.model = Rig(model, scene_nodes(model.document), self.attachment.world(rest))
        self.wearer_body = _body(self.wearer, "the wearer, less clips.leave_out,")
        self.model_body = _body(self.model, "the model")
        low, high = scene.bounds(self.wearer.surfaces)
        size = float((high - low).max())
        least, most = (share * size for share in DEPTH_RANGE)
        usual = min(max(DEPTH * (high - low).min(), least), most)
        self.limit = float(policy.get("depth", usual))
        self.radius = float(grip.get("radius", GRIP_RADIUS * size if self.held else 0))
        if self.socket is None:
            self.radius = 0.0
        guessed = self.radius and "radius" not in grip
        self.hand_depth = max(HAND_DEPTH * size, self.limit) if guessed else None
        # In a piece under twice the limit across, no point could ever be too deep.
        self.thin = thin_pieces(self.wearer_body, max(THIN * size, 2 * self.limit))

    def deepest(self, frame: Frame, floor: float) -> Hit | None:
        wearer = self.wearer_body.moved(self.wearer.positions(frame.world, frame.weights))
        model = self.model_body.moved(self.model.positions(self.attachment.world(frame.world), {}))
        x, y, z = frame.world[self.socket or 0, :3, 3].tolist()
        grip = Ball((x, y, z), self.radius)
        hit = sunk(model, wearer, grip, floor)
        if self.hand_depth is not None:
            deeper = max(self.hand_depth, hit.depth if hit else floor)
            hit = sunk(model, wearer, grip._replace(radius=0.0), deeper) or hit
        hit = pierced(model, wearer, self.thin, grip, hit.depth if hit else floor) or hit
        # Clothes are meant to have their wearer inside them; a hammer is not.
        if self.held and (inside := sunk(wearer, model, grip, hit.depth if hit else floor)):
            return Hit(inside.depth, inside.place, inside.other_face, inside.own_face)
        return hit

    def describe(self, hit: Hit, frame: Frame) -> dict[str, Any]:
        return {
            "animation": frame.animation,
            "frame": frame.number,
            "time": round(frame.time, 6),
            "part": self.model.part(hit.own_face),
            "wearer_part": self.wearer.part(hit.other_face),
            "place": [round(value, 6) + 0 for value in hit.place],
        }

    def picture(self, hit: Hit, frame: Frame) -> bytes:
        from stepseal.steps.clip_picture import draw_clip

        model, wearer = self.model, self.wearer
        return draw_clip(
            scene.posed_surfaces(model.asset, self.attachment.world(frame.world), {}),
            scene.posed_surfaces(wearer.asset, frame.world, frame.weights, nodes=wearer.nodes),
            np.array(hit.place),
            f"{frame.animation}, frame {frame.number}: {hit.depth:.3f} m into "
            f"{wearer.part(hit.other_face)}",
        )


def _body(rig: Rig, who: str) -> Body:
    if not len(rig.triangles):
        raise StepsealError(f"{who} draws nothing, so there is nothing to check; give it a mesh")
    return body(rig.rest, rig.triangles)


def _socket(policy: Mapping[str, Any], named: Mapping[str, list[int]], needed: bool) -> int | None:
    if "socket" not in policy:
        if needed:
            raise StepsealError(
                "nothing attaches it to its wearer; set clips.socket to one of the wearer's nodes, "
                "or skin a worn model to the wearer's joint names"
            )
        return None
    first, *others = named[_known(policy["socket"], named, "node", "socket")]
    if others:
        raise StepsealError(
            f"{len(others) + 1} of the wearer's nodes are named {policy['socket']}; "
            "rename all but the socket"
        )
    return first


def _known(name: str, names: Collection[str], what: str, key: str) -> str:
    if name in names:
        return name
    folded = {known.casefold(): known for known in names}
    close = [folded[match] for match in difflib.get_close_matches(name.casefold(), folded)]
    hint = f"the closest: {listing(close)}" if close else f"it has {listing(names) or 'none'}"
    raise StepsealError(f"the wearer has no {what} named {name} ({hint}); fix clips.{key}")


def chosen_animations(wearer: Asset, policy: Mapping[str, Any]) -> list[tuple[str, int | None]]:
    names = animation_names(wearer)
    wanted = {_known(n, names, "animation", "animations") for n in policy.get("animations", names)}
    return [(name, index) for index, name in enumerate(names) if name in wanted] or [(_REST, None)]


def _frames(wearer: Asset, name: str, animation: int | None) -> Iterator[Frame]:
    """Frames are numbered from time 0. The last falls on the last key."""
    keys = [0.0] if animation is None else key_times(wearer, animation).tolist()
    if keys[-1] - keys[0] > LONGEST_ANIMATION:
        raise StepsealError(
            f"the wearer's animation {name} lasts {keys[-1] - keys[0]:,.0f} s, and the limit is "
            f"{LONGEST_ANIMATION}; name the others in clips.animations"
        )
    first = math.floor(keys[0] * FRAME_RATE + 1e-3)
    last = max(math.ceil(keys[-1] * FRAME_RATE - 1e-3), first)
    for start in range(first, last + 1, _BATCH):
        numbers = range(start, min(start + _BATCH, last + 1))
        times = [min(number / FRAME_RATE, keys[-1]) for number in numbers]
        posed = poses(wearer, animation, np.array(times))
        for row, number in enumerate(numbers):
            weights = {node: values[row] for node, values in posed.weights.items()}
            yield Frame(name, number, times[row], posed.world[row], weights)


def _failure(numbers: Mapping[str, Any]) -> str:
    worst = numbers["worst"]
    others = [name for name in numbers["clipping"] if name != worst["animation"]]
    also = f"; it also clips in {listing(others)}" if others else ""
    return (
        f"{worst['part']} goes {numbers['depth']:.3f} m into the wearer's {worst['wearer_part']} "
        f"in {worst['animation']}, frame {worst['frame']}, and {numbers['limit']:.3f} m is "
        f"allowed{also}; change clips.grip, name only the clips.animations that it is used in, "
        "or put the wearer's spare parts in clips.leave_out"
    )
