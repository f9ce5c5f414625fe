"""An astronaut: a jointed doll with its feet at the origin, facing along Y."""

import math
from typing import NamedTuple

from panda3d.core import NodePath

from ballistics.vector import ZERO, Vec, norm
from orbits.app.scene.flames import Flame
from orbits.app.scene.gear import Held, Tool
from orbits.app.scene.mesh import Mesh, joined, paint, shaded
from orbits.app.scene.shapes import blob, box, lathe, rod

CREW_COLOURS = ("#f07830", "#30a8e0", "#e8c830", "#d04890", "#58b848", "#9068e0", "#e04040", "#30c8b0")
SUIT, LEATHER, STEEL = "#eee6d6", "#5a4438", "#59616e"
HIP_HEIGHT, THIGH, UPPER_ARM, FOREARM = 0.84, 0.39, 0.28, 0.3
STRIDE = 2.7
"""Metres for a step with each foot."""
SETTLING_RATE = 14.0


class Activity(NamedTuple):
    """What an astronaut is doing, in their own axes."""

    velocity: Vec = ZERO
    """Over the ground."""
    grounded: bool = True
    seated: bool = False
    jet: Vec = ZERO
    pitch: float = 0.0
    """Radians above level that they look."""
    tool: Tool | None = None
    draw: float = 0.0


class Stance(NamedTuple):
    """Degrees at each joint; positive swings a limb forward. `drop` lowers the hips, in metres."""

    left_hip: float = 0.0
    left_knee: float = 0.0
    right_hip: float = 0.0
    right_knee: float = 0.0
    left_shoulder: float = 0.0
    left_elbow: float = 14.0
    right_shoulder: float = 0.0
    right_elbow: float = 14.0
    lean: float = 0.0
    drop: float = 0.0


SITTING = Stance(84, -78, 84, -78, 28, 52, 28, 52, lean=2, drop=0.12)
FLOATING = Stance(24, -48, 6, -26, 18, 38, 8, 44, lean=-4)


class Astronaut:
    def __init__(self, parent: NodePath, number: int) -> None:
        colour = CREW_COLOURS[number % len(CREW_COLOURS)]
        self.node = parent.attach_new_node("astronaut")
        self._hips = self.node.attach_new_node("hips")
        self._torso = _torso(colour).attach(self._hips)
        self._head = _helmet(colour).attach(self._torso)
        self._head.set_z(0.66)
        legs = [_limb(self._hips, (0.125 * side, 0, 0), THIGH, *_leg(colour)) for side in (-1, 1)]
        arms = [_limb(self._torso, (0.29 * side, 0, 0.47), UPPER_ARM, *_arm(colour)) for side in (-1, 1)]
        self._joints = [joint for limb in legs + arms for joint in limb] + [self._torso]
        self._left_arm, self._right_arm = arms[0][0], arms[1][0]
        self._held = Held(arms[0][1], joined([]))
        self._held.node.set_pos_hpr((0, 0, -FOREARM), (0, -90, 0))
        self._flames = [
            Flame(self._torso, Vec(0.12 * side, -0.33, -0.02), Vec(0.1 * side, -0.25, -1.0), 0.075, 0.95)
            for side in (-1, 1)
        ]
        self._stance, self._phase = Stance(), 0.0

    def animate(self, activity: Activity, seconds: float) -> None:
        """Ease toward the stance for an activity."""
        speed = math.hypot(activity.velocity.x, activity.velocity.y)
        self._phase += math.copysign(min(speed, 6.5), activity.velocity.y + 0.5) * seconds * math.tau / STRIDE
        share = 1 - math.exp(-SETTLING_RATE * seconds)
        wanted = self._wanted(activity, speed)
        self._stance = Stance(*(now + share * (goal - now) for now, goal in zip(self._stance, wanted)))
        for joint, angle in zip(self._joints, self._stance):
            joint.set_p(angle)
        self._hips.set_z(HIP_HEIGHT - self._stance.drop)
        self._head.set_p(0.5 * math.degrees(activity.pitch) - self._stance.lean)
        aiming = activity.draw > 0
        self._left_arm.set_h(-14 * aiming)
        self._right_arm.set_h(38 * aiming)
        self._held.hold(None if activity.seated else activity.tool, activity.draw)
        for flame in self._flames:
            flame.burn(norm(activity.jet))

    def _wanted(self, activity: Activity, speed: float) -> Stance:
        if activity.seated:
            return SITTING
        stance = _striding(self._phase, speed) if activity.grounded else FLOATING
        stance = stance._replace(lean=stance.lean - 14 * activity.jet.y)
        if activity.draw > 0:
            raised = 90 + math.degrees(activity.pitch) - stance.lean
            pull = 70 * activity.draw
            return stance._replace(
                left_shoulder=raised, left_elbow=0, right_shoulder=raised - pull, right_elbow=1.6 * pull
            )
        return (
            stance._replace(left_shoulder=0.3 * stance.left_shoulder, left_elbow=50)
            if activity.tool
            else stance
        )


def _striding(phase: float, speed: float) -> Stance:
    effort = min(speed / 4, 1.0) + min(max(speed / 4 - 1, 0.0), 1.0) * 0.45
    swing, lift = math.sin(phase) * effort, math.cos(phase) * effort
    return Stance(
        left_hip=42 * swing + 10 * effort,
        left_knee=-12 * effort - 62 * max(lift, 0),
        right_hip=-42 * swing + 10 * effort,
        right_knee=-12 * effort - 62 * max(-lift, 0),
        left_shoulder=-38 * swing,
        left_elbow=14 + 38 * effort,
        right_shoulder=38 * swing,
        right_elbow=14 + 38 * effort,
        lean=-8 * effort,
        drop=0.07 * swing * swing,
    )


def _limb(
    parent: NodePath, root: tuple[float, float, float], length: float, upper: Mesh, lower: Mesh
) -> list[NodePath]:
    first = upper.mottled(0.03).attach(parent)
    second = lower.mottled(0.03).attach(first)
    first.set_pos(root)
    second.set_z(-length)
    return [first, second]


def _leg(colour: str) -> tuple[Mesh, Mesh]:
    thigh = lathe([(0.1, -THIGH), (0.128, -0.12), (0.11, 0.05)], 7, SUIT)
    shin = lathe([(0.095, -0.36), (0.108, -0.24), (0.1, -0.2), (0.1, 0)], 7, LEATHER, colour, SUIT)
    boot = box((0.095, 0.155, 0.06), LEATHER, 0.035).moved(0, 0.045, THIGH - HIP_HEIGHT + 0.06)
    return thigh, shin + boot + blob(0.1, SUIT) + box((0.07, 0.035, 0.075), colour, 0.03).moved(
        0, 0.085, -0.02
    )


def _arm(colour: str) -> tuple[Mesh, Mesh]:
    upper = lathe([(0.072, -UPPER_ARM), (0.088, 0)], 6, SUIT) + blob(0.112, colour, 2)
    lower = lathe(
        [(0, -0.24), (0.082, -0.24), (0.082, -0.17), (0.07, -0.16), (0.074, 0)], 6, colour, colour, SUIT, SUIT
    )
    return upper, lower + blob(0.082, SUIT) + blob(0.074, LEATHER).moved(z=0.01 - FOREARM)


def hand_mesh() -> Mesh:
    """A gloved fist round the origin and its sleeve, as their owner sees them."""
    fist = box((0.042, 0.05, 0.052), LEATHER, 0.025).moved(0.008, 0, -0.05) + blob(0.026, LEATHER).moved(
        -0.03, -0.02, -0.01
    )
    sleeve = lathe(
        [(0.036, 0), (0.04, 0.07), (0.056, 0.075), (0.056, 0.11), (0.052, 0.115), (0.075, 0.8)],
        7,
        LEATHER,
        STEEL,
        STEEL,
        SUIT,
        SUIT,
    )
    return (fist + sleeve.tilted(x=118).tilted(z=16).moved(0.012, -0.02, -0.06)).mottled(0.04)


def _torso(colour: str) -> Mesh:
    profile = [(0, -0.1), (0.23, -0.06), (0.245, 0.05), (0.24, 0.13), (0.275, 0.4), (0.22, 0.54), (0, 0.56)]
    trunk = lathe(profile, 8, SUIT, SUIT, LEATHER, SUIT, SUIT, SUIT).scaled(1, 0.76, 1)
    scarf = lathe([(0.16, 0.5), (0.215, 0.545), (0.16, 0.61)], 8, colour)
    panel = box((0.11, 0.03, 0.07), STEEL, 0.015).moved(0, 0.195, 0.32)
    lamps = (
        box((0.017, 0.01, 0.017), paint(c, 1.0)).moved(0.06 * k - 0.06, 0.225, 0.33)
        for k, c in enumerate(("#ff6050", "#ffd860", "#70f0c0"))
    )
    tank = lathe(
        [
            (0, 0.04),
            (0.075, -0.03),
            (0.045, 0.06),
            (0.1, 0.12),
            (0.1, 0.3),
            (0.1, 0.35),
            (0.1, 0.48),
            (0.05, 0.56),
            (0, 0.57),
        ],
        7,
        "#20242c",
        STEEL,
        STEEL,
        colour,
        SUIT,
        colour,
        colour,
        STEEL,
    )
    pack = box((0.2, 0.07, 0.22), STEEL, 0.03).moved(0, -0.22, 0.3) + tank.moved(0.12, -0.33).paired()
    aerial = rod((0.19, -0.24, 0.5), (0.21, -0.26, 0.98), 0.007, STEEL, sides=3) + blob(
        0.025, paint(colour, 1.0)
    ).moved(0.21, -0.26, 0.99)
    return joined([trunk, scarf, panel, *lamps, pack, aerial]).mottled(0.03)


def _helmet(colour: str) -> Mesh:
    shell = blob(0.235, SUIT, 3)
    visor = lathe(
        [(0.205, 0.08), (0.195, 0.18), (0.165, 0.19), (0.125, 0.225), (0.065, 0.252), (0, 0.26)],
        10,
        colour,
        STEEL,
        *(paint(c, 0.35) for c in ("#b8741c", "#e0a030", "#f8cc60")),
    )
    ear = rod((0.2, 0, 0), (0.255, 0, 0), 0.07, shaded(colour, 0.9), taper=0.75).paired()
    return (shell.mottled(0.02) + visor.tilted(x=-90).scaled(1.05, 1, 0.88).mottled(0.1) + ear).moved(z=0.1)
