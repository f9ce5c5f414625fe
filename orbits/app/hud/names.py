"""The names of far bodies and ships."""

import math
from dataclasses import dataclass

from orbits.app.hud.labels import Labels
from orbits.app.hud.style import INK, faded
from orbits.app.play import wording
from orbits.app.play.session import Session
from orbits.app.view.sightings import SMALL_DISC, Sighting

MOST_NAMES = 16
LARGEST_ON_MAP = 0.8
"""Half-heights: a body with a larger radius needs no name."""
SHIP_NAMED_BEYOND = 25.0
BEYOND_GLOW = 1.4
"""A name stands this many radii out, clear of air and glare."""
SPECK_RADIUS, LARGEST_KEPT_CLEAR = 5.0, 24.0
"""A moon's name may lie over a planet that looks larger than the second, and never over a star."""
SAME_SPECK, NEIGHBOURING = 8.0, 140.0
NAME, RING = faded(INK, 0.9), faded(INK, 0.45)


@dataclass(slots=True)
class _Spot:
    """What reads as one thing: a body with the moons that are lost in its speck, or stars that overlap."""

    sighting: Sighting
    x: float
    y: float
    radius: float
    star: bool
    text: str


def names(labels: Labels, session: Session) -> None:
    spots = _spots(labels, session)
    for spot in spots:
        if spot.star or spot.radius < LARGEST_KEPT_CLEAR:
            labels.keep_clear(spot.x, spot.y, spot.radius)
    for spot in spots:
        if not (text := spot.text):
            continue
        x, y, sighting = spot.x, spot.y, spot.sighting
        if not session.map_open and sighting.off_axis < 0.1:
            text += f"  {wording.length(sighting.distance)}"
        # A name between two things could be taken for either's.
        beside = [other.x - x for other in spots if other is not spot and abs(other.y - y) < 3 * SAME_SPECK]
        leftward = 0 < min(beside, key=abs, default=0.0) < NEIGHBOURING + spot.radius
        if (
            labels.put(x, y, text, NAME, radius=spot.radius, leftward=leftward)
            and spot.radius == SPECK_RADIUS
        ):
            labels.sheet.ring(x, y, SPECK_RADIUS, RING, 1)


def _spots(labels: Labels, session: Session) -> list[_Spot]:
    """In the order of the world's file, but for the lock: it comes first, and has a label of its own."""
    surface, bodies, on_map = labels.sheet.surface, session.game.world.bodies, session.map_open
    edge = surface.width / surface.height
    if not (seen := [s for s in session.sightings if s.ahead and -1 < s.y < 1 and -edge < s.x < edge]):
        return []
    lock, own = session.shown_lock, session.traveller.frame_id
    spots: list[_Spot] = []
    for one in sorted(seen, key=lambda one: (one.hidden, one.frame_id != lock)):
        is_ship = one.frame_id >= len(bodies)
        if on_map:
            wanted = one.radius < LARGEST_ON_MAP
        else:
            wanted = not one.covered and (
                one.distance > SHIP_NAMED_BEYOND if is_ship else one.radius < SMALL_DISC
            )
        if not wanted or one.frame_id == own:
            continue
        radius = max(one.radius * surface.height / 2 * BEYOND_GLOW, SPECK_RADIUS)
        star, text = (
            not is_ship and bodies[one.frame_id].star,
            wording.name(one.name) * (one.frame_id != lock),
        )
        spot = _Spot(one, *surface.from_picture(one.x, one.y), radius, star, text)
        if not any(_absorbs(earlier, spot) for earlier in spots) and not one.hidden:
            spots.append(spot)
            if len(spots) == MOST_NAMES:
                break
    return spots


def _absorbs(first: _Spot, second: _Spot) -> bool:
    """Make two into one if the eye cannot part them. Two stars keep both names, even in eclipse."""
    apart = math.hypot(second.x - first.x, second.y - first.y)
    if not (first.star and second.star and first.text):
        return apart < SAME_SPECK
    if apart * BEYOND_GLOW > first.radius + second.radius:
        return False
    pair = (first, second) if first.x <= second.x else (second, first)
    first.text = " and ".join(star.text for star in pair)
    first.x, first.y = (first.x + second.x) / 2, (first.y + second.y) / 2
    first.radius = apart / 2 + max(first.radius, second.radius)
    return True
