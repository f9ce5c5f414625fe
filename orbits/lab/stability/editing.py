"""Changing single values of a world, in its data or in its text."""

import os
import re
from collections.abc import Mapping, MutableMapping
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

import tomlkit

from orbits.errors import InputError, plain, suggest
from orbits.units import Dimension, Role, Unit, WorldUnits, parse_quantity, split_quantity, typed_like
from orbits.world.file import model_path, parse_spec, with_bodies_joined
from orbits.world.keys import tidy_key
from orbits.world.names import NameIndex
from orbits.world.problems import value_of
from orbits.world.schema import MASS_KEYS, PACE_KEYS, PHASE_KEYS, OrbitSpec, WorldSpec, dimension_of_key
from orbits.world.world import World

_AXES = ("x", "y", "z")
_BODY_KEYS = (
    *(*MASS_KEYS, "gravity_scale", "radius"),
    *(f"orbit.{key}" for key in OrbitSpec.model_fields if key not in ("about", "at", "of", "error")),
    *(f"{vector}.{axis}" for vector in ("position", "velocity") for axis in _AXES),
)
_WORLD_KEY = "gravitational_constant"
_ROLES: dict[str, Role] = {
    "radius": "size",
    "mass": "mass",
    "orbit.radius": "distance",
    "orbit.period": "time",
    **{f"position.{axis}": "distance" for axis in _AXES},
    **{f"velocity.{axis}": "speed" for axis in _AXES},
}
_SCENERY = {"air", "look", "props", "zone", "structure", "target", "landmark", "challenge"}
_SCHEMA_LINE = re.compile(r"\A(#:schema +)(?!\w+://)([^\r\n]+)")
_RIVALS = {key: set(group) - {key} for group in (MASS_KEYS, PACE_KEYS, PHASE_KEYS) for key in group}


class Setting(NamedTuple):
    """One number in a world file."""

    body: str | None
    key: str

    def __str__(self) -> str:
        return self.key if self.body is None else f"{self.body}.{self.key}"

    @property
    def dimension(self) -> Dimension | None:
        return dimension_of_key(self.key)

    def value_of(self, text: str) -> float:
        """A value as a user types it, such as "0.7 AU", in the units of a bare number."""
        if self.dimension:
            return parse_quantity(plain(str(self)), text, self.dimension)
        if not (parts := split_quantity(text)) or parts[1]:
            raise InputError(f'{plain(str(self))} must be a number with no unit, not "{plain(text)}"')
        return float(parts[0])

    def unit(self, units: WorldUnits, typical: float) -> Unit:
        """The one in which to show values of a typical size. A pure number's has no name."""
        if role := _ROLES.get(self.key):
            return units.unit(role, typical)
        return Unit(self.dimension.bare if self.dimension else "", 1.0)


Edits = Mapping[Setting, float]


def find_setting(spec: WorldSpec, text: str) -> Setting:
    """The setting that `Meadow.orbit.radius` names. A body's name may hold dots too."""
    if tidy_key(text) == _WORLD_KEY:
        return Setting(None, _WORLD_KEY)
    bodies, parts = {body.name: body for body in spec.body}, text.split(".")
    names = NameIndex(bodies)
    for split in range(len(parts) - 1, 0, -1):
        if body := bodies.get(names.find(".".join(parts[:split])) or ""):
            break
    else:
        remedy = names.remedy(parts[0])
        raise InputError(f'"{plain(text)}" must be BODY.KEY, such as {spec.body[-1].name}.mass; {remedy}')
    key = ".".join(map(tidy_key, parts[split:]))
    if key not in _BODY_KEYS:
        raise InputError(f'"{plain(key)}" is no key that changes the motion; {suggest(key, _BODY_KEYS)}')
    if key.startswith("orbit") and not body.orbit:
        raise InputError(f"{plain(body.name)} has no orbit; vary its position or velocity")
    if key.startswith("orbit") and body.orbit and body.orbit.of:
        raise InputError(
            f"{plain(body.name)} is at a Lagrange point; vary the orbit of {plain(body.orbit.of)}"
        )
    if key.startswith(("position", "velocity")) and body.orbit:
        raise InputError(f"{plain(body.name)} starts on an orbit; vary a key of that, such as orbit.radius")
    if key.startswith("velocity") and spec.motion != "free":
        raise InputError('a velocity needs motion = "free" at the top of the file')
    return Setting(body.name, key)


def stripped(spec: WorldSpec) -> WorldSpec:
    """With only what a verdict depends on."""
    return without(spec, {"name", "belt", "opening"}, _SCENERY)


def without(spec: WorldSpec, keys: set[str], body_keys: set[str]) -> WorldSpec:
    unwanted: Any = dict.fromkeys(keys, True) | {"body": {"__all__": body_keys}}
    kept = spec.model_dump(exclude=unwanted, exclude_unset=True)
    return WorldSpec.model_validate(kept).written_in(spec.units)


def edited_world(spec: WorldSpec, edits: Edits, source: str = "world") -> World:
    """It speaks in the original's units. `source` names it if it is refused."""
    data, edited = spec.model_dump(exclude={"body"}, exclude_unset=True), {setting.body for setting in edits}
    # A body that goes in as it is will not be checked again.
    data["body"] = [
        body.model_dump(exclude_unset=True) if body.name in edited else body for body in spec.body
    ]
    _apply(data, spec, edits)
    return World(parse_spec(data, source).written_in(spec.units))


def edited_text(text: str, spec: WorldSpec, edits: Edits) -> str:
    """A world file with some values changed, and its comments and layout as they were."""
    document = tomlkit.parse(text)
    _apply(document, spec, edits)
    return document.as_string()


def moved_text(text: str, old: Path, new: Path) -> str:
    """A world file for another folder, from which it still finds its models and its schema."""
    old, new = old.resolve(), new.resolve()

    def moved(name: str) -> str:
        if old == new or PureWindowsPath(name).anchor:
            return name
        target = model_path(old, name)
        # A link among the folders decides where ".." leads.
        target = target.parent.resolve() / target.name
        with suppress(ValueError):  # on Windows, no way leads to another drive
            target = Path(os.path.relpath(target, new))
        return target.as_posix()

    document = tomlkit.parse(text)
    for body in value_of(with_bodies_joined(document), "body"):
        for structure in value_of(body, "structure") or ():
            if (name := structure.get(typed := _as_typed(structure, "model"))) and moved(name) != name:
                structure[typed] = moved(name)
    return _SCHEMA_LINE.sub(lambda line: line[1] + moved(line[2]), document.as_string())


def typed_unit(data: Mapping[str, Any], spec: WorldSpec, setting: Setting) -> Unit:
    """The unit in which a file's data gives a body's setting."""
    names, tables = [body.name for body in spec.body], value_of(with_bodies_joined(data), "body")
    value = tables[names.index(setting.body or "")]
    for key in setting.key.split("."):
        value = value[_AXES.index(key)] if isinstance(value, list) else value and value_of(value, key)
    parts = split_quantity(value) if isinstance(value, str) else None
    assert setting.dimension
    return Unit.named(parts[1] if parts else "", setting.dimension)


def _apply(data: MutableMapping[str, Any], spec: WorldSpec, edits: Edits) -> None:
    names, tables = [body.name for body in spec.body], value_of(with_bodies_joined(data), "body")
    for (body, key), value in edits.items():
        table = data if body is None else tables[names.index(body)]
        outer, _, inner = key.rpartition(".")
        if inner in _AXES:
            vector = _as_typed(table, outer)
            if table.get(vector) is None:
                table[vector] = [0.0, 0.0, 0.0]
            axis = _AXES.index(inner)
            table[vector][axis] = _in_unit_of(table[vector][axis], key, value)
            continue
        replaced = _RIVALS.get(inner, set())
        if outer:
            table, orbit = table[_as_typed(table, outer)], spec.body[names.index(body or "")].orbit
            # Where a period alone gave the size, a new size gives the period.
            if inner == "radius" and orbit and not orbit.radius:
                replaced = {pace for pace in PACE_KEYS if Setting(body, f"orbit.{pace}") not in edits}
        _remove(table, replaced)
        typed = _as_typed(table, inner)
        table[typed] = _in_unit_of(table.get(typed), key, value)


def _remove(table: MutableMapping[str, Any], keys: set[str]) -> None:
    """With their error bars."""
    for typed in list(table):
        if tidy_key(typed) in keys or (
            tidy_key(typed) == "error" and set(map(tidy_key, table[typed])) <= keys
        ):
            del table[typed]
        elif tidy_key(typed) == "error":
            _remove(table[typed], keys)


def _in_unit_of(old: object, key: str, value: float) -> str | float:
    dimension = dimension_of_key(key)
    return typed_like(old, value, dimension) if dimension else value


def _as_typed(table: Mapping[str, Any], key: str) -> str:
    return next((typed for typed in table if tidy_key(typed) == key), key)
