"""How each physics engine moves a free body through one tick."""

import math
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from ballistics.checks import number, positive, whole
from ballistics.kernels import inlined
from ballistics.kernels.vector import Vec, capped, norm

_MOST_SUBSTEPS = 1000

_Real = float | np.float32


class _Rule(NamedTuple):
    law: Literal["1 - d h", "1 / (1 + d h)", "(1 - d) ^ h", "d ^ h"]
    """The share of its velocity that a body with damping d keeps over a time h."""
    order: Literal["damp, kick, move", "kick, damp, move", "kick, move, damp", "move, damp, kick"]
    damping: float = 0.0
    substeps: int = 1
    max_speed: float = math.inf
    max_move: float = math.inf
    multibody: bool = False
    """Bullet's multibodies also lose d × speed² a second, and cap each axis of the velocity by itself."""
    single: bool = True
    """Whether it works in float32."""
    moves_once: bool = False
    """Whether the substeps' moves are summed before they are added to the position."""


_RULES = {
    "box2d": _Rule("1 / (1 + d h)", "kick, damp, move", max_move=2.0),
    "box2d3": _Rule("1 / (1 + d h)", "damp, kick, move", substeps=4, max_speed=400.0, moves_once=True),
    "bullet": _Rule("(1 - d) ^ h", "damp, kick, move"),
    "godot": _Rule("1 - d h", "damp, kick, move", damping=0.1),
    "godot-jolt": _Rule("1 - d h", "damp, kick, move", damping=0.1, max_speed=500.0),
    "jolt": _Rule("1 - d h", "kick, damp, move", damping=0.05, max_speed=500.0),
    "physx": _Rule("1 - d h", "kick, damp, move"),
    "pybox2d": _Rule("1 - d h", "kick, damp, move", max_move=2.0),
    "pybullet": _Rule(
        "1 - d h", "damp, kick, move", damping=0.04, max_speed=100.0, multibody=True, single=False
    ),
    "pymunk": _Rule("d ^ h", "move, damp, kick", damping=1.0, single=False),
    "rapier": _Rule("1 / (1 + d h)", "kick, move, damp", substeps=4, max_speed=400.0),
}


class Stepping(NamedTuple):
    """An engine as kernels take it. A `dt` of zero stands for none: smooth flight."""

    dt: float = 0.0
    substeps: int = 1
    moves_first: bool = False
    kept: float = 1.0
    """The share of the velocity that a substep keeps."""
    kick: float = 0.0
    """What a substep adds to the velocity for each unit of acceleration."""
    kept_at_end: float = 1.0
    lost_by_speed: float = 0.0
    """A further share that a substep loses for each unit of speed."""
    max_speed: float = math.inf
    caps_axes: bool = False
    single_kept: float = 0.0
    """The share that damping leaves, as float32 has it. Zero for an engine that works in float64."""
    moves_once: bool = False


@dataclass(frozen=True)
class Engine:
    """A physics engine that ticks every `dt`. Settings left as `None` take that engine's own default.

    `damping` is the number that the engine itself is given for linear damping.
    """

    name: str
    dt: float
    _: KW_ONLY
    damping: float | None = None
    substeps: int | None = None
    max_speed: float | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", engine_name("name", self.name))
        object.__setattr__(self, "dt", positive("dt", self.dt))
        if self.damping is not None:
            object.__setattr__(self, "damping", number("damping", self.damping, 0.0))
        if self.substeps is not None:
            object.__setattr__(self, "substeps", whole("substeps", self.substeps, 1))
            number("substeps", self.substeps, 1, _MOST_SUBSTEPS)
        if self.max_speed is not None:
            object.__setattr__(self, "max_speed", positive("max_speed", self.max_speed))
        stepping_of(self)


def engine_name(argument: str, value: object) -> str:
    if isinstance(value, str) and value.lower() in _RULES:
        return value.lower()
    raise ValueError(f"{argument} must be one of {', '.join(_RULES)}, not {value!r}")


def stepping_of(engine: Engine | None) -> Stepping:
    if engine is None:
        return Stepping()
    if not isinstance(engine, Engine):
        raise ValueError(f"engine must be an Engine(name, dt), not {engine!r}")
    return _stepping(engine)


@lru_cache
def _stepping(engine: Engine) -> Stepping:
    rule = _RULES[engine.name]
    damping = rule.damping if engine.damping is None else engine.damping
    substeps = engine.substeps or rule.substeps
    step, damps_last = engine.dt / substeps, rule.order == "kick, move, damp"
    damped = engine.dt if damps_last else step
    kept = _share_kept(rule, damping, damped)
    if not 0.0 < kept <= 1.0:
        effect = "speeds a body up" if kept > 1.0 else "stops a body dead"
        neutral = ", where 1 means none" if rule.law == "d ^ h" else ""
        raise ValueError(f"damping of {damping:g} {effect} in {engine.name}{neutral}")
    return Stepping(
        engine.dt,
        substeps,
        moves_first=rule.order == "move, damp, kick",
        kept=1.0 if damps_last else kept,
        kick=step * kept if rule.order == "kick, damp, move" else step,
        kept_at_end=kept if damps_last else 1.0,
        lost_by_speed=damping * step if rule.multibody else 0.0,
        max_speed=engine.max_speed or min(rule.max_speed, rule.max_move / step),
        caps_axes=rule.multibody,
        single_kept=rule.single * _share_kept(rule, np.float32(damping), np.float32(damped)),
        moves_once=rule.moves_once,
    )


def _share_kept(rule: _Rule, damping: _Real, time: _Real) -> float:
    """In the precision of its arguments."""
    match rule.law:
        case "1 - d h":
            return float(1.0 - damping * time)
        case "1 / (1 + d h)":
            return float(1.0 / (1.0 + damping * time))
        case "(1 - d) ^ h":
            return float((1.0 - damping) ** time) if damping < 1.0 else 0.0
        case "d ^ h":
            return float(damping**time if damping <= 1.0 else damping)


@inlined
def under_cap(stepping: Stepping, velocity: Vec) -> Vec:
    most = stepping.max_speed
    if most == math.inf:
        return velocity
    if stepping.caps_axes:
        x, y, z = velocity
        return Vec(min(max(x, -most), most), min(max(y, -most), most), min(max(z, -most), most))
    return capped(velocity, most)


@inlined
def tick(stepping: Stepping, velocity: Vec, acceleration: Vec) -> tuple[Vec, Vec]:
    """The mean velocity over a tick and the velocity after it. Engines hold a force for the whole tick."""
    share, mean = 1.0 / stepping.substeps, velocity * 0.0
    for _ in range(stepping.substeps):
        before, kept = velocity, stepping.kept
        if stepping.lost_by_speed > 0.0:
            kept -= stepping.lost_by_speed * norm(velocity)
        velocity = under_cap(stepping, velocity * kept + acceleration * stepping.kick)
        mean += (before if stepping.moves_first else velocity) * share
    return mean, velocity * stepping.kept_at_end


def prompt_share(stepping: Stepping) -> float:
    """How much of what a tick adds to the velocity moves an undamped body in that same tick."""
    return 0.5 + (-0.5 if stepping.moves_first else 0.5) / stepping.substeps


def over_cap(stepping: Stepping, velocity: Vec) -> bool:
    most = stepping.max_speed
    return most < math.inf and norm(under_cap(stepping, velocity) - velocity) > 1e-9 * most


def cap_reason(stepping: Stepping) -> str:
    axes = " along each axis" if stepping.caps_axes else ""
    return f"the engine caps speed at {stepping.max_speed:g}{axes}, which spoils the shot"
