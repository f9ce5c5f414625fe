"""The keys of a world file, with their defaults and ranges. Editors get these docstrings as help."""

# Pydantic copies a list that is a default.
# ruff: noqa: RUF012

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SerializerFunctionWrapHandler,
    TypeAdapter,
    model_serializer,
    model_validator,
)

from orbits.errors import InputError, plain
from orbits.units import Dimension, G, WorldUnits
from orbits.world.error_bars import BodyErrors, ErrorTable, OrbitErrors
from orbits.world.exploring_schema import MAX_FINDS, ChallengeSpec, LandmarkSpec, OpeningSpec
from orbits.world.keys import (
    AS_TYPED,
    AS_WORD,
    MAX_LENGTH,
    MAX_MASS,
    NEWER,
    THREE,
    Amount,
    Angle,
    Colour,
    Coordinate,
    Duration,
    Eccentricity,
    Flag,
    Height,
    Length,
    Measured,
    Name,
    Seed,
    Speed,
    Table,
    as_word,
)
from orbits.world.kinds import MAX_KINDS, ProjectileKind
from orbits.world.level_schema import MAX_PLACED, StructureSpec, TargetSpec, ZoneSpec
from orbits.world.model_file import GltfModel, require_room
from orbits.world.names import name_key

FORMAT = 1
MAX_BODIES = 200
MAX_DETAIL = 128
MAX_PROPS = 1000
MAX_PARTICLES = 100_000
LISTS = ("body", "belt", "projectile")
"""The tables of which a file may have many, each under its title in double brackets."""

PropKind = Literal["pine", "tree", "cactus", "mushroom", "rock", "crystal", "spire"]
LagrangePoint = Literal["L1", "L2", "L3", "L4", "L5"]

MASS_KEYS = ("mass", "surface_gravity", "gm")
PACE_KEYS = ("period", "speed")
PHASE_KEYS = ("phase", "true_anomaly", "mean_longitude")
"""Each of these lists keys that say one thing in different ways."""

_DURATION: TypeAdapter[float] = TypeAdapter(Duration)


def _day(value: Any) -> Any:
    if value is None or as_word(value) == "locked":
        return as_word(value)
    if isinstance(value, str) and not any(map(str.isdigit, value)):
        raise ValueError(f'must be a time such as 240 or "24 h", or "locked", not {value!r:.60}')
    return _DURATION.validate_python(value)


def _ascending(ends: list[float]) -> list[float]:
    if ends[0] > ends[1]:
        raise ValueError("must be [least, most]; swap them")
    return ends


def _one_or_two(kind: Any) -> BeforeValidator:
    return BeforeValidator(
        lambda value: value if isinstance(value, list) else [value, value],
        json_schema_input_type=kind | list[kind],
    )


_TWO = Field(min_length=2, max_length=2)


def _require_bars_on_stated_keys(table: Table, errors: ErrorTable | None, rivals: tuple[str, ...]) -> None:
    """Of keys that can stand in for one another, only the one in use can have an error bar."""
    used = [key for key in rivals if table.states(key)] or ["phase"]
    for key in errors.bars() if errors else ():
        if key in rivals and key not in used:
            raise ValueError(f"has error.{key} but no {key}; put the error bar on the key that is given")


class OrbitSpec(Table):
    """An ellipse round the parent, and any heavy body that it encloses. Angles are in degrees."""

    radius: Length = Field(default_factory=float)  # 0 stands for none, until `complete_orbits` finds it
    """Semi-major axis, in metres; by default, what the period would give."""
    eccentricity: Eccentricity = 0
    """0 is a circle."""
    inclination: Angle = 0
    """Tilt of the orbit; above 90 it runs backwards."""
    node: Angle = 0
    """Direction in which the orbit rises through the XY plane."""
    periapsis: Angle = 0
    """Angle from the node to the closest point."""
    phase: Angle = 0
    """Mean anomaly at time 0."""
    true_anomaly: Annotated[Angle | None, NEWER] = None
    """Angle from periapsis at time 0, in place of phase."""
    mean_longitude: Annotated[Angle | None, NEWER] = None
    """node + periapsis + mean anomaly at time 0, in place of phase."""
    period: Duration | None = None
    """Seconds for one orbit; by default, what gravity would give."""
    speed: (
        Annotated[float, Field(ge=-MAX_LENGTH, le=MAX_LENGTH), Measured(Dimension.ANGULAR_SPEED)] | None
    ) = None
    """Degrees a second, in place of period."""
    about: Annotated[Annotated[list[Name], Field(min_length=1, max_length=MAX_BODIES)] | None, NEWER] = None
    """The bodies whose centre of mass it circles; by default the parent and its heavy companions inside."""
    at: Annotated[
        LagrangePoint | None,
        BeforeValidator(lambda value: value.strip().upper() if isinstance(value, str) else value),
        NEWER,
    ] = None
    """A Lagrange point, in place of all the keys above: L4 leads and L5 trails."""
    of: Annotated[Name | None, NEWER] = None
    """The body whose Lagrange point it is."""
    error: Annotated[OrbitErrors | None, NEWER] = None

    @property
    def rate(self) -> float | None:
        """The stated mean motion in radians a second, or None if it is left to gravity."""
        if self.speed is not None:
            return math.radians(self.speed)
        return math.tau / self.period if self.period else None

    @model_serializer(mode="wrap")
    def _without_rival_defaults(self, dump: SerializerFunctionWrapHandler) -> Any:
        """A default beside the key that stands in for it could not be read back."""
        keys = {key: value for key, value in dump(self).items() if not self.at or key in ("at", "of")}
        if not self.radius:
            keys.pop("radius", None)
        if self.true_anomaly is not None or self.mean_longitude is not None:
            keys.pop("phase", None)
        return keys

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self._at_most_one(*PACE_KEYS)
        self._at_most_one(*PHASE_KEYS)
        if self.at or self.of:
            if not (self.at and self.of):
                raise ValueError('needs both at and of, as in { at = "L4", of = "Jupiter" }')
            for key in (
                key for key in type(self).model_fields if key not in ("at", "of") and self.states(key)
            ):
                raise ValueError(f"is at a Lagrange point, which settles its {key}; remove that key")
        elif not (self.radius or abs(self.rate or 0.0) > 1e-30):
            raise ValueError("has neither radius nor period; add one of them")
        _require_bars_on_stated_keys(self, self.error, ("radius", "period"))
        _require_bars_on_stated_keys(self, self.error, PHASE_KEYS)
        return self


class TerrainSpec(Table):
    """Relief that rises from the body's radius. Heights and sizes are in metres."""

    seed: Seed | None = None
    """Picks the shapes and scatters the props; by default it comes from the name."""
    hills: Height = 0
    """Height of the hills."""
    hill_size: Length | None = None
    """Distance between the broadest hills; by default the body's radius."""
    craters: Annotated[int, Field(ge=0, le=500), AS_TYPED] = 0
    """Number of craters."""
    crater_size: Length | None = None
    """Radius of the largest crater; by default a third of the body's."""
    dunes: Height = 0
    """Height of the dunes."""
    dune_size: Length | None = None
    """Distance between dunes; by default a third of the body's radius."""
    sea: Annotated[float, Field(ge=0, le=0.95), AS_TYPED] = 0
    """Share of the surface under water that is shallow enough to wade."""
    detail: Annotated[int, Field(ge=4, le=MAX_DETAIL), AS_TYPED] | None = None
    """The ground has 20 × detail² triangles; by default they are about 2.5 m across."""
    material: Annotated[Literal["rock", "grass", "sand", "ice"], AS_WORD] = "rock"
    """What a hit reports and sounds like."""


class AirSpec(Table):
    """An atmosphere that thins smoothly to nothing."""

    height: Length | None = None
    """Metres above the radius at which it ends; by default half the radius."""
    drag: Annotated[float, Field(ge=0, le=0.1), Measured(Dimension.DRAG)] = 0.002
    """An arrow at the ground slows by drag × airspeed², in m/s²."""
    wind: Annotated[float, Field(ge=-1000, le=1000), Measured(Dimension.SPEED)] = 0
    """Eastward wind at the equator, in m/s."""
    colour: Colour = "#5c9dff"
    """The sky by day."""
    sunset: Colour = "#ff8a4a"
    """The sky at dawn and dusk."""


class RingsSpec(Table):
    """Rings in the plane of the equator; nothing collides with them."""

    inner: Length
    """Metres from the centre to the inner edge."""
    outer: Length
    """Metres from the centre to the outer edge."""
    colour: Colour = "#d8c8b0"

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.outer <= self.inner:
            raise ValueError(f"outer must be more than inner ({self.inner:g})")
        return self


class LookSpec(Table):
    """Colours, written like "#80c0ff"."""

    colours: Annotated[list[Colour], Field(min_length=1, max_length=16)] | None = None
    """The ground from lowest to highest, or a star's light; by default picked from the name."""
    cliff: Colour | None = None
    """Steep ground."""
    poles: Colour | None = None
    """Polar caps."""
    sea: Colour = "#2a7fc4"
    """The water."""
    glow: Annotated[float, Field(ge=0, le=1), AS_TYPED] = 0
    """How brightly the sea shines by itself, as lava does."""
    rings: RingsSpec | None = None


class PropSpec(Table):
    """Solid things scattered over dry, gentle ground."""

    kind: Annotated[PropKind, AS_WORD]
    count: Annotated[int, Field(ge=0, le=MAX_PROPS), AS_TYPED] = 20
    size: Annotated[float, Field(ge=0.1, le=20), AS_TYPED] = 1
    """1 is the usual size."""
    colour: Colour | None = None


class BodySpec(Table):
    """A star, planet or moon."""

    name: Name
    parent: Name | None = None
    """The body that it orbits."""
    star: Flag = False
    """A star gives light, and is never anybody's "down"."""
    radius: Length
    """The lowest ground, in metres."""
    mass: Annotated[float, Field(ge=0, le=MAX_MASS), Measured(Dimension.MASS)] | None = None
    """Kilograms; or give surface_gravity or gm."""
    surface_gravity: Annotated[float, Field(ge=0, le=MAX_LENGTH), Measured(Dimension.ACCELERATION)] | None = (
        None
    )
    """m/s² at the radius; or give mass or gm."""
    gm: Annotated[Annotated[float, Field(ge=0, le=MAX_MASS), Measured(Dimension.GM)] | None, NEWER] = None
    """G × mass, in m³/s²; or give mass or surface_gravity."""
    error: Annotated[BodyErrors | None, NEWER] = None
    gravity_scale: Amount = 1
    """Multiplies the body's pull everywhere."""
    gravity_radius: Height | None = None
    """Within this distance of the centre the body can be "down"; by default 4 × radius."""
    day: Annotated[
        float | Literal["locked"] | None,
        BeforeValidator(_day, json_schema_input_type=Duration | Literal["locked"]),
    ] = None
    """Seconds for one spin, and negative spins backwards; or "locked", with one face to its parent."""
    axial_tilt: Angle = 0
    """Degrees about the X axis; if it is locked, about the line to periapsis."""
    orbit: OrbitSpec | None = None
    position: Annotated[list[Coordinate], THREE] | None = None
    """World-frame start, in place of orbit."""
    velocity: Annotated[list[Speed], THREE] | None = None
    """World-frame start; needs motion = "free"."""
    terrain: TerrainSpec = TerrainSpec()
    air: AirSpec | None = None
    look: LookSpec = LookSpec()
    props: Annotated[list[PropSpec], Field(max_length=8)] = []
    zone: Annotated[list[ZoneSpec], Field(max_length=MAX_PLACED), NEWER] = []
    structure: Annotated[list[StructureSpec], Field(max_length=MAX_PLACED), NEWER] = []
    target: Annotated[list[TargetSpec], Field(max_length=MAX_PLACED), NEWER] = []
    landmark: Annotated[list[LandmarkSpec], Field(max_length=MAX_FINDS), NEWER] = []
    challenge: Annotated[list[ChallengeSpec], Field(max_length=MAX_FINDS), NEWER] = []

    @property
    def parent_name(self) -> str | None:
        return self.parent or (self.orbit.about[0] if self.orbit and self.orbit.about else None)

    @property
    def place(self) -> tuple[float, ...]:
        """Where it is put, if it has no orbit."""
        return tuple(self.position or (0.0, 0.0, 0.0))

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self._at_most_one(*MASS_KEYS)
        self._at_most_one("orbit", "position")
        self._at_most_one("orbit", "velocity")
        if not any(map(self.states, MASS_KEYS)):
            raise ValueError("has neither mass nor surface_gravity nor gm; add one of them")
        _require_bars_on_stated_keys(self, self.error, MASS_KEYS)
        if self.orbit and self.parent_name is None and not self.orbit.of:
            raise ValueError("has an orbit but no parent; add parent = the name of the body that it circles")
        if self.parent is not None and self.orbit is None and self.position is None:
            raise ValueError("has a parent but no orbit; add orbit = { radius = ... }")
        if self.star and (self.zone or self.structure or self.target):
            raise ValueError(
                "is a star, so it takes no zones, structures or targets; put them on a body with mass = 0"
            )
        if self.star and (self.landmark or self.challenge):
            raise ValueError("is a star, so it takes no landmarks or challenges; put them on a body nearby")
        for key in ("target", "landmark", "challenge"):
            names = [each.name for each in getattr(self, key)]
            counts = Counter(map(name_key, names))
            if twice := next((name for name in names if counts[name_key(name)] > 1), None):
                raise ValueError(f'has two {key}s called "{twice}"; rename one of them')
        if self.terrain.hills + self.terrain.dunes > self.radius:
            raise ValueError(
                "terrain.hills and terrain.dunes together are higher than the radius; lower them"
            )
        return self


class StartSpec(Table):
    """Where the app puts you. The ground there is levelled and kept clear."""

    body: Name | None = None
    """By default, the body whose surface gravity is nearest Earth's."""
    latitude: Annotated[float, Field(ge=-90, le=90), Measured(Dimension.ANGLE)] = 15
    longitude: Angle | None = None
    """By default, where it is morning at time 0."""
    ship: Flag = True
    """Whether a ship stands near."""
    range: Flag = True
    """Whether the practice range does."""
    toy: Annotated[Flag, NEWER] = False
    """Whether play and render use a copy that is scaled to be walked and flown."""


class BeltSpec(Table):
    """Test particles for the stability lab. Each range is [least, most], and is drawn evenly."""

    name: Name
    parent: Name
    """The body that they orbit."""
    count: Annotated[int, Field(ge=1, le=MAX_PARTICLES), AS_TYPED] = 1000
    radius: Annotated[list[Length], _TWO, _one_or_two(Length), AfterValidator(_ascending)]
    """Semi-major axes, in metres."""
    eccentricity: Annotated[
        list[Eccentricity], _TWO, _one_or_two(Eccentricity), AfterValidator(_ascending)
    ] = [0.0, 0.0]
    inclination: Annotated[list[Angle], _TWO, _one_or_two(Angle), AfterValidator(_ascending)] = [0.0, 0.0]
    """Degrees from the XY plane."""
    seed: Seed | None = None
    """Picks the particles; by default it comes from the name."""


class WorldSpec(Table):
    """A Pocket Orbits world. Metres, seconds, kilograms and degrees, or any unit in quotes: "0.7 AU"."""

    format: Annotated[int, Field(ge=1, le=FORMAT), AS_TYPED] = FORMAT
    """Version of the file format."""
    name: Name | None = None
    """Title; by default the file's name."""
    gravitational_constant: Annotated[
        float, Field(ge=0, le=1e30), Measured(Dimension.GRAVITATIONAL_CONSTANT)
    ] = G
    rail_correction: Flag = True
    """Cancel the sideways force that a rail's passengers would feel."""
    motion: Annotated[Literal["rails", "free"], AS_WORD] = "rails"
    """With "free", all bodies move under their mutual gravity."""
    start: StartSpec = StartSpec()
    opening: Annotated[OpeningSpec | None, NEWER] = None
    body: Annotated[list[BodySpec], Field(max_length=MAX_BODIES)] = []
    belt: Annotated[list[BeltSpec], Field(max_length=MAX_BODIES), NEWER] = []
    projectile: Annotated[list[ProjectileKind], Field(max_length=MAX_KINDS), NEWER] = []
    _pinned: tuple[str, ...] = ()
    _units: WorldUnits = WorldUnits()
    _models: Mapping[str, GltfModel] = {}

    @property
    def models(self) -> Mapping[str, GltfModel]:
        """Each model that a structure names, once `with_models` has read them."""
        return self._models

    def with_models(self, read: Callable[[str], GltfModel]) -> Self:
        spec, models = self.model_copy(), dict[str, GltfModel]()
        for body, name in ((owner, each.model) for owner in self.body for each in owner.structure):
            if name and name not in models:
                try:
                    models[name] = read(name)
                    require_room(models.values())
                except InputError as error:
                    raise InputError(f'body "{plain(body.name)}", key structure.model: {error}') from None
        spec._models = models
        return spec

    @property
    def units(self) -> WorldUnits:
        """Those that its file is written in. Every value here is in metres, seconds and kilograms."""
        return self._units

    def written_in(self, units: WorldUnits) -> Self:
        spec = self.model_copy()
        spec._units = units
        return spec

    @property
    def pinned(self) -> tuple[str, ...]:
        """Bodies that circle their parent alone and do not move it. Only a save can name any."""
        return self._pinned

    def pinning(self, names: list[str]) -> Self:
        spec = self.model_copy()
        spec._pinned = tuple(names)
        return spec


def dimension_of_key(key: str) -> Dimension | None:
    """Of a key such as "orbit.radius", "position.x" or a top-level one; None for a pure number."""
    outer, _, inner = key.partition(".")
    model, name = (OrbitSpec, inner) if outer == "orbit" else (BodySpec, outer)
    field = model.model_fields.get(name) or WorldSpec.model_fields[name]

    def marks(annotation: Any) -> Iterator[Measured]:
        if isinstance(annotation, Measured):
            yield annotation
        for argument in get_args(annotation):
            yield from marks(argument)

    found = [mark.dimension for part in (field.annotation, *field.metadata) for mark in marks(part)]
    return Dimension.TIME if name == "day" else next(iter(found), None)


def json_schema() -> dict[str, Any]:
    """The JSON Schema of a world file."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **WorldSpec.model_json_schema()}
