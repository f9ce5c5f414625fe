"""A world as kernels see it: a few flat arrays of records."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from ballistics.kernels import record_dtype
from ballistics.kernels.references import by_reference
from ballistics.kernels.vector import Array
from orbits.world.columns import (
    RecordTable,
    real,
    unsaved,
)

Records = NDArray[Any]
"""A structured array."""
Record = Any
"""One row of a structured array: in a kernel, its fields are attributes."""

NONE = -1
"""An index that points at nothing."""

MATERIALS = ("rock", "grass", "sand", "ice", "water", "wood", "metal", "straw", "suit", "fire", "glass")

SOLID_OWNER = RecordTable(
    first_solid=unsaved("i8"),
    solid_count=unsaved("i8"),
    prop_count=unsaved("i8"),  # this many come first, sorted by Z, so that most can be skipped
    prop_bound=unsaved("f8"),  # the largest of their bounds
    top=unsaved("f8"),  # no ground, solid or zone reaches farther from the origin
    solid_speed=unsaved("f8"),  # no solid runs faster
)

BODY = record_dtype(
    [
        ("gm", "f8"),
        ("radius", "f8"),
        ("gravity_radius", "f8"),
        ("star", "?"),
        ("corrected", "?"),  # the rail correction applies near it
        # The rail: the ellipse's centre and half-axes, relative to the parent.
        ("parent", "i8"),
        ("centre", "f8", 3),
        ("major_axis", "f8", 3),
        ("minor_axis", "f8", 3),
        ("eccentricity", "f8"),
        ("rail_rate", "f8"),
        ("phase", "f8"),
        ("first_recoil", "i8"),
        ("recoil_count", "i8"),
        ("tilt", "f8", 4),
        ("spin_rate", "f8"),
        ("air_height", "f8"),
        ("air_drag", "f8"),
        ("air_spin", "f8", 3),  # the wind, as a rotation of the whole atmosphere in world axes
        ("detail", "i8"),  # 0 for a smooth sphere
        ("first_vertex", "i8"),
        ("flatness", "f8"),  # cosine of the steepest slope
        ("sea_level", "f8"),
        ("material", "i8"),
        ("first_zone", "i8"),
        ("zone_count", "i8"),
        ("thinnest", "f8"),  # of its structures
        *SOLID_OWNER.dtype.descr,
    ]
)

RECOIL = record_dtype([("rail", "i8"), ("weight", "f8")])
"""A share of some body's rail, added to another's so that heavy bodies move about their centre of mass."""

MOTION = RecordTable(
    position=real("position", 3), velocity=real("velocity", 3), acceleration=real("acceleration", 3, high=1e9)
)

_SHAPE: list[Any] = [
    # A box with rounded edges, which is also every capsule and sphere.
    ("centre", "f8", 3),
    ("bound", "f8"),  # radius of a sphere round it
    ("attitude", "f8", 4),
    ("half_size", "f8", 3),
    ("rounding", "f8"),
    # Or the XZ section of that box, swept round Z with its middle on a ring: a cylinder, pipe or torus.
    ("revolved", "?"),
    ("ring", "f8"),
]

ZONE = record_dtype([*_SHAPE, ("body", "i8"), ("blend", "f8"), ("gravity", "f8", 3), ("pull", "f8")])

SOLID = record_dtype(
    [
        *_SHAPE,
        ("is_structure", "?"),
        # A model has the leaves of a tree of triangles, and the box is only round them.
        ("leaves", "i8"),
        ("leaf_size", "i8"),
        ("first_row", "i8"),
        ("scale", "f8"),
        ("material", "i8"),
        # A runner circles its body's centre about `axis` by rate × t + swing × sin(pace × t) radians.
        ("runs", "?"),
        ("axis", "f8", 3),
        ("rate", "f8"),
        ("swing", "f8"),
        ("pace", "f8"),
    ]
)


@by_reference
class Tables(NamedTuple):
    bodies: Records
    knot_times: Array
    """Empty on rails. In a free world, the times between which motion is interpolated."""
    knots: Records
    """MOTION, by knot and then body."""
    vertices: Array
    """Of the terrains, and then the rows of each model's tree."""
    solids: Records
    recoils: Records
    zones: Records
