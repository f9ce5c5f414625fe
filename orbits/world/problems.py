"""Pydantic's findings, reworded for the person who typed the file."""

from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from orbits.errors import plain, suggest
from orbits.world.keys import tidy_key
from orbits.world.kinds import ProjectileKind
from orbits.world.level_schema import PlacedSpec
from orbits.world.schema import LISTS, BeltSpec, BodySpec, OrbitSpec, WorldSpec

_TABLE = "must be a table, such as {{ key = value }}, not {value}"
_NUMBER = "must be a number such as 12.5 (a point for decimals, and no commas), not {value}"
_WHOLE = "must be a whole number, not {value}"
_FLAG = "must be true or false, not {value}"
_MESSAGES = {
    "missing": "is missing; add it",
    "value_error": "{error}",
    "finite_number": "must be a finite number, not {value}",
    "float_parsing": _NUMBER,
    "float_type": _NUMBER,
    "int_parsing": _WHOLE,
    "int_type": _WHOLE,
    "int_from_float": _WHOLE,
    "bool_parsing": _FLAG,
    "bool_type": _FLAG,
    "string_type": "must be text in quotes, not {value}",
    "string_pattern_mismatch": 'must be a colour such as "#80c0ff", not {value}',
    "greater_than": "must be more than {gt:g}, not {value}",
    "greater_than_equal": "must be at least {ge:g}, not {value}",
    "less_than": "must be less than {lt:g}, not {value}",
    "less_than_equal": "must be at most {le:g}, not {value}",
    "too_short": "needs at least {min_length} items, and has {actual_length}",
    "too_long": "may have at most {max_length} items, and has {actual_length}",
    "string_too_long": "may have at most {max_length} characters",
    "string_too_short": "is empty; give it some letters",
    "list_type": "must be a list in square brackets, not {value}",
    "model_type": _TABLE,
    "dict_type": _TABLE,
}
_OTHER_NAMES = {
    "orbit.radius": "semimajoraxis semimajor sma a distance orbitradius orbitalradius separation",
    "orbit.eccentricity": "e ecc",
    "orbit.inclination": "i inc incl",
    "orbit.node": "ascendingnode longitudeofascendingnode longitudeoftheascendingnode lan raan",
    "orbit.periapsis": "argumentofperiapsis argofperiapsis argumentofperihelion argumentofperiastron "
    "argumentofpericenter argofpericenter periastron aop omega w",
    "orbit.phase": "meananomaly meananomalyatepoch m0 startangle",
    "orbit.true_anomaly": "f nu",
    "orbit.mean_longitude": "l longitude lambda",
    "orbit.period": "orbitalperiod orbitperiod year p",
    "orbit.speed": "meanmotion orbitspeed orbitalspeed angularspeed",
    "orbit.about": "barycenter barycentre around round",
    "parent": "primary primarybody referencebody centralbody host orbits",
    "radius": "size meanradius equatorialradius surfacesize r",
    "surface_gravity": "gravity g geeasl",
    "gm": "mu gravparameter gravitationalparameter",
    "error": "errors uncertainty sigma",
    "gravity_radius": "sphereofinfluence soi",
    "day": "rotationperiod rotationalperiod siderealperiod spinperiod daylength rotation spin",
    "axial_tilt": "obliquity tilt",
    "air": "atmosphere",
}
"""What catalogues and other games call a body's keys, without underscores."""


def body_fault(body: str, key: str, message: str) -> str:
    return f'body "{plain(body)}", key {key}: {message}'


def describe(error: ValidationError, data: dict[str, Any]) -> Iterator[str]:
    """One line for each fault, naming the body, the key and the remedy."""
    for fault in error.errors():
        path, place = list(fault["loc"]), []
        if len(path) > 1 and path[0] in LISTS:
            place.append(f"{path[0]} {_label(value_of(data, str(path[0])), int(path[1]))}")
            path = path[2:]
        if path:
            key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in path)
            place.append(f"key {key.removeprefix('.')}")
        yield plain(": ".join(filter(None, [", ".join(place), message_for(fault)])))


def message_for(fault: ErrorDetails) -> str:
    kind, value, context = fault["type"], fault["input"], fault.get("ctx", {})
    if kind == "extra_forbidden":
        return f"is unknown here; {_remedy_for_key(fault['loc'])}"
    names = [part for part in fault["loc"] if isinstance(part, str)]
    if kind == "list_type" and (fault["loc"] in [(title,) for title in LISTS] or _is_placed(names)):
        return f"start each {names[-1]} with [[{'.'.join(names)}]], in double brackets"
    if kind == "model_type" and len(fault["loc"]) == 1 and isinstance(value, list):
        return f"there is only one; start it with [{names[0]}], in single brackets"
    if kind == "literal_error":
        choices = context["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        return f"cannot be {value!r}; {suggest(str(value), choices)}"
    if isinstance(value, float) and value - value != 0:
        kind = "finite_number"
    if kind not in _MESSAGES:
        return fault["msg"]
    return _MESSAGES[kind].format(value=f"{value!r:.60}", **context)


def _remedy_for_key(location: tuple[int | str, ...]) -> str:
    model: type[BaseModel] = WorldSpec
    for part in location[:-1]:
        if isinstance(part, str):
            model = next(_models_in(model.model_fields[part].annotation))
    key = str(location[-1])
    for ours, others in _OTHER_NAMES.items():
        if key.replace("_", "") in others.split() and model in (BodySpec, OrbitSpec):
            return f'did you mean "{ours}"?'
    # TOML puts a key in the last table opened above it, which is the usual way to misplace one.
    if key in WorldSpec.model_fields and key not in BodySpec.model_fields:
        return "move it to the top of the file, above the first table"
    if model is WorldSpec and _is_placed(["body", key]):
        return f"start it with [[body.{key}]], below the [[body]] that it is on"
    if key in BodySpec.model_fields and model not in (BeltSpec, ProjectileKind):
        return "move it up to just under its [[body]] line"
    if key in OrbitSpec.model_fields and model is BodySpec:
        return "move it inside orbit = { ... }"
    return suggest(key, model.model_fields)


def _is_placed(names: list[str]) -> bool:
    """Whether these lead to a body's list of things that are placed on it, such as its landmarks."""
    field = BodySpec.model_fields.get(names[-1]) if names[:-1] == ["body"] else None
    return field is not None and any(issubclass(model, PlacedSpec) for model in _models_in(field.annotation))


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    for argument in get_args(annotation):
        yield from _models_in(argument)
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation


def _label(tables: list[Any], index: int) -> str:
    name = value_of(tables[index], "name") if isinstance(tables[index], dict) else None
    return f'"{name.strip()[:100]}"' if isinstance(name, str) and name.strip() else f"number {index + 1}"


def value_of(table: dict[str, Any], key: str) -> Any:
    """A value from a table whose keys are still as typed, or None."""
    return next((value for typed, value in table.items() if tidy_key(typed) == key), None)
