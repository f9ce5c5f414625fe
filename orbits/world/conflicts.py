"""The checks of a world file that span several bodies."""

import graphlib
import itertools
import math
from collections.abc import Iterator

from orbits.errors import InputError, plain, suggest
from orbits.world.bodies import resolve_bodies
from orbits.world.exploring_schema import MAX_FINDS, split_place
from orbits.world.keys import MAX_LENGTH
from orbits.world.kinds import BUILT_IN_KINDS
from orbits.world.names import NameIndex, exact_key, name_key
from orbits.world.problems import body_fault
from orbits.world.schema import MAX_PARTICLES, BodySpec, WorldSpec


def find_conflicts(spec: WorldSpec) -> list[str]:
    """One line for each way in which the bodies do not fit together."""
    names = NameIndex(body.name for body in spec.body)
    return [
        *_conflicts_of_names(spec, names),
        *_conflicts_of_hosts(spec, names),
        *_conflicts_of_places(spec),
        *_conflicts_of_belts(spec, names),
        *_conflicts_of_kinds(spec),
        *_conflicts_of_goals(spec),
        *_conflicts_of_depths(spec),
    ] or list(_conflicts_of_orbits(spec))


def _conflicts_of_names(spec: WorldSpec, names: NameIndex) -> Iterator[str]:
    if not spec.body:
        yield "has no bodies; add a [[body]] with a name, a radius and a surface_gravity"
    alike: dict[str, list[BodySpec]] = {}
    for body in spec.body:
        earlier = alike.setdefault(name_key(body.name), [])
        for first in [other for other in earlier if not _told_apart(body, other)][:1]:
            yield body_fault(
                body.name, "name", f'is a duplicate of "{plain(first.name)}"; rename one of them'
            )
        earlier.append(body)
    ground = [body.name for body in spec.body if not body.star]
    if spec.start.body is not None and names.find(spec.start.body) not in ground:
        yield f'key start.body: no planet or moon is called "{plain(spec.start.body)}"; ' + (
            suggest(spec.start.body, ground) if ground else "remove the key"
        )


def _told_apart(one: BodySpec, other: BodySpec) -> bool:
    """Case alone will do where catalogues use it: for a star and a planet, or in the last letter."""
    first, second = exact_key(one.name), exact_key(other.name)
    return first != second and (one.star != other.star or first[:-1] == second[:-1])


def _conflicts_of_hosts(spec: WorldSpec, names: NameIndex) -> Iterator[str]:
    named = {body.name: body for body in spec.body}
    circled: dict[str, dict[str, str]] = {body.name: {} for body in spec.body}
    for body in spec.body:
        about, leader = (body.orbit.about or [], body.orbit.of or "") if body.orbit else ([], "")
        references = [("orbit.about", name) for name in about]
        for key, name in [*references, ("orbit.of", leader), ("parent", body.parent or "")]:
            host = named.get(names.find(name) or "")
            if host is body and key != "parent":
                yield body_fault(
                    body.name, key, "names the body itself; name only the others that it circles"
                )
            elif host and key != "parent" and host.name in circled[body.name]:
                yield body_fault(body.name, key, f'names "{plain(host.name)}" twice; list each body once')
            elif host:
                circled[body.name][host.name] = key
                if key == "orbit.of":
                    yield from _conflicts_of_leader(body, host, names)
            elif name:
                remedy = NameIndex(other for other in named if other != body.name).remedy(name)
                yield body_fault(body.name, key, f'no body is called "{plain(name)}"; {remedy}')
    try:
        graphlib.TopologicalSorter(circled).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        # Parents are seldom at fault in a cycle that has anything else in it.
        key, name = min((circled[name][host], name) for name, host in itertools.pairwise(cycle))
        remedy = "give one of them another parent" if key == "parent" else "name only bodies inside its orbit"
        yield body_fault(name, key, f"makes a cycle, {' -> '.join(map(plain, cycle))}; {remedy}")


def _conflicts_of_leader(body: BodySpec, leader: BodySpec, names: NameIndex) -> Iterator[str]:
    name, centre = plain(leader.name), leader.parent_name
    if (leader.orbit and leader.orbit.at) or centre is None:
        yield body_fault(body.name, "orbit.of", f'"{name}" has no orbit of its own; name a body that has one')
    elif body.parent and names.find(body.parent) not in (names.find(centre), leader.name):
        yield body_fault(
            body.name, "parent", f'must be "{plain(centre)}", which "{name}" circles; or leave it out'
        )


def _conflicts_of_belts(spec: WorldSpec, names: NameIndex) -> Iterator[str]:
    seen = set()
    for belt in spec.belt:
        if names.find(belt.parent) is None:
            fault = f'no body is called "{plain(belt.parent)}"; {names.remedy(belt.parent)}'
            yield f'belt "{plain(belt.name)}", key parent: {fault}'
        if name_key(belt.name) in seen:
            yield f'belt "{plain(belt.name)}", key name: is that of another belt; rename one of them'
        seen.add(name_key(belt.name))
    if (count := sum(belt.count for belt in spec.belt)) > MAX_PARTICLES:
        yield f"its belts have {count:,} particles in all, and the limit is {MAX_PARTICLES:,}"


def _conflicts_of_kinds(spec: WorldSpec) -> Iterator[str]:
    taken = {kind.name: "is built in; choose another" for kind in BUILT_IN_KINDS}
    for kind in spec.projectile:
        if fault := taken.get(name_key(kind.name)):
            yield f'projectile "{plain(kind.name)}", key name: {fault}'
        taken.setdefault(name_key(kind.name), "is that of another projectile; rename one of them")


def _conflicts_of_goals(spec: WorldSpec) -> Iterator[str]:
    named = {body.name: body for body in spec.body}

    def unknown(text: str, *keys: str) -> str | None:
        body, part = split_place(text, named)
        choices = [each.name for key in keys for each in getattr(named[body], key)] if body else []
        if body and (not part or name_key(part) in map(name_key, choices)):
            return None
        if body is None:
            for owner, key in itertools.product(spec.body, keys):
                if name_key(text) in (name_key(each.name) for each in getattr(owner, key)):
                    return f'needs the body too; write "{plain(owner.name)}:{plain(text)}"'
        for owner, key in itertools.product([named[body]] if body else spec.body, ("landmark", "structure")):
            if name_key(part or text) in (name_key(each.name or "") for each in getattr(owner, key)):
                return f'"{plain(part or text)}" is a {key}; put a [[body.target]] there, and name that'
        if body is None:
            typed = text.partition(":")[0]
            return f'no body is called "{plain(typed)}"; {NameIndex(named).remedy(typed)}'
        return f'{plain(body)} has no {" or ".join(keys)} called "{plain(part)}"; {suggest(part, choices)}'

    for key in ("landmark", "challenge"):
        if (count := sum(len(getattr(body, key)) for body in spec.body)) > MAX_FINDS:
            yield f"its bodies have {count:,} {key}s in all, and the limit is {MAX_FINDS}"
    if spec.opening and spec.opening.facing and (fault := unknown(spec.opening.facing, "landmark", "target")):
        yield f"key opening.facing: {fault}"
    for body in spec.body:
        for number, challenge in enumerate(body.challenge, start=1):
            key, goal = f"challenge[{number}].{challenge.feat}", split_place(challenge.goal, named)[0]
            if not challenge.at_yourself and (fault := unknown(challenge.goal, "target")):
                yield body_fault(body.name, key, fault)
            elif goal and named[goal].star and challenge.feat != "hit":
                yield body_fault(body.name, key, f"{plain(goal)} is a star, which only a shot can get to")
            elif challenge.land and not spec.start.ship:
                yield body_fault(body.name, key, "needs a ship; set start.ship = true")


def _conflicts_of_depths(spec: WorldSpec) -> Iterator[str]:
    """Only what is surely out of reach: the ground may fall away as steeply as 45° over an offset."""
    for body, key in itertools.product(spec.body, ("landmark", "challenge")):
        for number, place in enumerate(getattr(body, key), start=1):
            east, north, up = place.offset
            depth = body.radius - math.hypot(east, north, body.radius + place.site[2] + up)
            if depth > place.radius + math.hypot(east, north):
                fault = f"is {depth:.3g} m under the ground, out of reach; raise it, or widen its radius"
                yield body_fault(body.name, f"{key}[{number}]", fault)


def _conflicts_of_orbits(spec: WorldSpec) -> Iterator[str]:
    try:
        bodies = resolve_bodies(spec)
    except InputError as error:
        yield str(error)
        return
    for body in bodies:
        if (orbit := body.spec.orbit) and orbit.rate is None and not body.kepler_rate:
            yield body_fault(
                body.name, "orbit.period", "is needed, since neither it nor what it circles has mass"
            )
        if orbit and not 1e-18 <= orbit.radius <= MAX_LENGTH:
            yield body_fault(
                body.name, "orbit", f"comes to a radius of {orbit.radius:.3g} m; check its period"
            )


def _conflicts_of_places(spec: WorldSpec) -> Iterator[str]:
    taken: dict[tuple[float, ...], BodySpec] = {}
    for body in spec.body:
        if body.velocity is not None and spec.motion != "free":
            yield body_fault(body.name, "velocity", 'needs motion = "free" at the top of the file')
        if body.orbit is None and (first := taken.setdefault(body.place, body)) is not body:
            remedy = "give it a position, or a parent and an orbit"
            yield body_fault(body.name, "position", f'is the same as that of "{plain(first.name)}"; {remedy}')
