"""A place fixed to a spinning body."""

import math
from dataclasses import dataclass

from orbits.arguments import number, require

Triple = tuple[float, float, float]


@dataclass(frozen=True)
class Site:
    """A latitude and longitude on a body, `height` metres above the local ground."""

    body: str
    latitude_deg: float
    longitude_deg: float
    height: float = 0.0

    def __post_init__(self) -> None:
        require("body", self.body, str, "a name")
        object.__setattr__(self, "latitude_deg", number("latitude_deg", self.latitude_deg, -90, 90))
        object.__setattr__(self, "longitude_deg", number("longitude_deg", self.longitude_deg))
        object.__setattr__(self, "height", number("height", self.height, low=0))

    @property
    def up(self) -> Triple:
        """The direction from the centre, in the body's axes."""
        latitude, longitude = math.radians(self.latitude_deg), math.radians(self.longitude_deg)
        ring = math.cos(latitude)
        return ring * math.cos(longitude), ring * math.sin(longitude), math.sin(latitude)

    @property
    def north(self) -> Triple:
        """In the body's axes. At a pole it carries on the way that the site's meridian was going."""
        latitude, longitude = math.radians(self.latitude_deg), math.radians(self.longitude_deg)
        lean = -math.sin(latitude)
        return lean * math.cos(longitude), lean * math.sin(longitude), math.cos(latitude)

    @property
    def east(self) -> Triple:
        """In the body's axes."""
        longitude = math.radians(self.longitude_deg)
        return -math.sin(longitude), math.cos(longitude), 0.0


def site_toward(body: str, direction: Triple, height: float = 0.0) -> Site:
    """The site in a direction from the centre, given in the body's axes."""
    x, y, z = direction
    return Site(body, math.degrees(math.atan2(z, math.hypot(x, y))), math.degrees(math.atan2(y, x)), height)


def compass_bearing(site: Site, direction: Triple) -> float:
    """At a site, of a direction in the body's axes: degrees from north, from -180 to 180."""
    east, north = (sum(a * b for a, b in zip(direction, axis)) for axis in (site.east, site.north))
    return math.degrees(math.atan2(east, north))


def horizon_dip(radius: float, distance: float) -> float:
    """Radians from the level down to a sphere's horizon, at a distance from its centre."""
    return math.acos(radius / max(distance, radius))
