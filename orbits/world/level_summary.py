"""What `check` says of zones, structures, targets, landmarks and challenges."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from orbits.world.exploring_schema import ChallengeSpec, LandmarkSpec
from orbits.world.level_schema import StructureSpec, TargetSpec, ZoneSpec
from orbits.world.model_file import GltfModel
from orbits.world.schema import BodySpec

Named = ZoneSpec | StructureSpec | TargetSpec | LandmarkSpec | ChallengeSpec
MOST_SHAPES_LISTED = 5
SCORE_WORDS = {"time": ("time", "s"), "speed": ("launch speed", "m/s"), "delta_v": ("Δv", "m/s")}
"""The name and the unit of each."""
_LIMIT_WORDS = {
    "time": "in {:g} s",
    "speed": "with a shot of {:g} m/s or less",
    "delta_v": "using at most {:g} m/s of Δv",
}


def describe_level(body: BodySpec, models: Mapping[str, GltfModel]) -> Iterator[dict[str, Any]]:
    """A row for each of the things placed on a body."""

    def row(kind: str, spec: Named, what: str) -> dict[str, Any]:
        return {
            "body": body.name,
            "kind": kind,
            "name": spec.name,
            "site": spec.site,
            "offset": spec.offset,
            "what": what,
        }

    for zone in body.zone:
        if isinstance(zone.gravity, list):
            pull = f"gravity ({_listed(zone.gravity, ', ')})"
        else:
            core = {"cylinder": "axis", "torus": "ring"}.get(zone.shape, "centre")
            pull = f"{abs(zone.gravity):g} m/s² {'toward' if zone.gravity >= 0 else 'away from'} its {core}"
        edge = f"fading over {zone.blend:g} m" if zone.blend else "hard edge"
        yield row("zone", zone, f"{zone.shape} {_listed(zone.size)} m, {pull}, {edge}")
    for each in body.structure:
        if each.model:
            triangles = models[each.model].triangles
            size = np.ptp(triangles, axis=(0, 1)) * each.scale
            yield row("structure", each, f"{each.model}, {len(triangles):,} triangles, {_listed(size)} m")
        else:
            yield row(
                "structure", each, f"{each.shape or 'box'} {_listed(each.size or ())} m, {each.material}"
            )
    for target in body.target:
        yield row("target", target, f"{body.name}:{target.name}, radius {target.radius:g} m")
    for landmark in body.landmark:
        heard = "from anywhere" if landmark.signal is None else f"within {landmark.signal:g} m"
        signal = "silent" if landmark.signal == 0 else f"heard {heard}"
        yield row("landmark", landmark, f"found within {landmark.radius:g} m, {signal}")
    for challenge in body.challenge:
        yield row(
            "challenge", challenge, f"{rules(challenge)}; the record is {SCORE_WORDS[challenge.score][0]}"
        )


def abridged(rows: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """For a table: many shapes that share a site become one row."""
    for _, run in itertools.groupby(rows, lambda row: (row["body"], row["kind"], row["site"])):
        pieces = list(run)
        shapes = [row for row in pieces if row["kind"] == "structure" and " triangles, " not in row["what"]]
        if len(shapes) > MOST_SHAPES_LISTED:
            yield shapes[0] | {"name": None, "offset": [0, 0, 0], "what": f"{len(shapes)} shapes"}
            pieces = [row for row in pieces if row not in shapes]
        yield from pieces


def rules(challenge: ChallengeSpec, goal: str | None = None) -> str:
    """As in "reach Meadow in at most 60 s". The `goal` is named as in the file, unless it is given."""
    words = f"{'land on' if challenge.land else challenge.feat} {goal or challenge.goal}"
    if challenge.lap or challenge.at_yourself:
        words += " after a lap"
    if challenge.within:
        words += f", or pass within {challenge.within:g} m"
    limits = [_LIMIT_WORDS[score].format(most) for score, most in challenge.limits.items()]
    return " ".join([words, *limits])


def _listed(numbers: Iterable[float], between: str = " × ") -> str:
    return between.join(f"{number:.4g}" for number in numbers)
