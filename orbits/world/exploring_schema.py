"""The keys of landmarks, challenges and the opening. Editors get these docstrings as help."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from orbits.units import Dimension
from orbits.world.keys import AS_WORD, Flag, Height, Length, Measured, Name, Table
from orbits.world.level_schema import Extent, PlacedSpec
from orbits.world.names import NameIndex, name_key, tidy_name

MAX_FINDS = 200
"""Landmarks, or challenges, in one world."""
MAX_WORDS = 400
YOURSELF = "yourself"

Feat = Literal["hit", "reach", "land"]
Score = Literal["time", "speed", "delta_v"]
SCORES: dict[Feat, tuple[Score, ...]] = {
    "hit": ("speed", "time"),
    "reach": ("time", "delta_v"),
    "land": ("delta_v", "time"),
}
"""What can be measured of each feat. The first is the usual one for its record."""

Words = Annotated[str, Field(max_length=MAX_WORDS), AfterValidator(tidy_name)]
PlaceName = Annotated[str, Field(min_length=1, max_length=201), AfterValidator(tidy_name)]
_LIMIT = Field(ge=0, le=1e12)


class LandmarkSpec(PlacedSpec):
    """A place to find. It is only a name and a spot: build it from structures and zones."""

    name: Name
    radius: Extent = 15
    """A player who comes this near has found it."""
    signal: Height | None = None
    """Metres from which the signal finder hears it; by default, from anywhere. 0 is silent."""
    clue: Words = ""
    """What the log says once its signal has been heard."""
    words: Words = ""
    """What is said on finding it. An action in braces, such as {jump}, becomes its key."""


class LimitsSpec(Table):
    """An attempt that goes past one of these does not count."""

    time: Annotated[float, _LIMIT, Measured(Dimension.TIME)] | None = None
    """Seconds from leaving the mark."""
    speed: Annotated[float, _LIMIT, Measured(Dimension.SPEED)] | None = None
    """Of a shot as it leaves, in m/s."""
    delta_v: Annotated[float, _LIMIT, Measured(Dimension.SPEED)] | None = None
    """The m/s that jets or thrusters spend."""


class ChallengeSpec(PlacedSpec):
    """Something to do from a mark, with a record to beat."""

    name: Name
    radius: Extent = 1.5
    """Of the mark, on which an attempt begins."""
    hit: PlaceName | None = None
    """With a shot: BODY, BODY:TARGET, or "yourself" after a lap of this body."""
    reach: PlaceName | None = None
    """In the suit: BODY or BODY:TARGET."""
    land: PlaceName | None = None
    """In the ship: BODY, or BODY:TARGET for a spot on it."""
    lap: Flag = False
    """Whether it must go round this body first."""
    within: Height = 0
    """For "yourself": a shot that passes this near counts."""
    record: Annotated[Score, AS_WORD] | None = None
    """What is kept, the least being best; by default speed for a hit, time to reach, and delta_v to land."""
    most: LimitsSpec = LimitsSpec()
    words: Words = ""
    """What is said to someone on the mark. An action in braces, such as {jump}, becomes its key."""

    @property
    def feat(self) -> Feat:
        return next(feat for feat in SCORES if getattr(self, feat))

    @property
    def goal(self) -> str:
        return str(getattr(self, self.feat))

    @property
    def at_yourself(self) -> bool:
        return name_key(self.hit or "") == YOURSELF

    @property
    def score(self) -> Score:
        return self.record or SCORES[self.feat][0]

    @property
    def limits(self) -> dict[Score, float]:
        most = {score: getattr(self.most, score) for score in SCORES[self.feat]}
        return {score: limit for score, limit in most.items() if limit is not None}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self._at_most_one(*SCORES)
        if not any(getattr(self, feat) for feat in SCORES):
            raise ValueError('has no goal; add hit, reach or land, as in hit = "Moon"')
        possible = SCORES[self.feat]
        for score in (self.score, *filter(self.most.states, LimitsSpec.model_fields)):
            if score not in possible:
                raise ValueError(
                    f"is to {self.feat} something, which has no {score}; use {' or '.join(possible)}"
                )
        if self.within and not self.at_yourself:
            raise ValueError('has within, which is for hit = "yourself"; give its target a radius instead')
        return self


class OpeningSpec(Table):
    """What the app shows and says when a game of this world begins."""

    words: Words = ""
    """An action in braces, such as {map}, becomes its key."""
    facing: PlaceName | None = None
    """What you look at: BODY, BODY:LANDMARK or BODY:TARGET. The map is centred on its body."""
    view: Annotated[Literal["surface", "map"], AS_WORD] = "surface"
    map_distance: Length | None = None
    """From the map's camera to its middle; by default, enough to show everything."""
    overlay: Annotated[Literal["field", "dominance", "fate"], AS_WORD] | None = None
    """Of the map: the gravity field, which body is down, or the paths if the rails were released."""


def split_place(text: str, bodies: Iterable[str]) -> tuple[str | None, str]:
    """BODY or BODY:NAME, as the body's own spelling and the name. Either may hold a colon."""
    names, colons = NameIndex(bodies), (at for at, letter in enumerate(text) if letter == ":")
    for at in (len(text), *colons):
        if text[:at].strip() and (body := names.find(text[:at])):
            return body, text[at + 1 :].strip()
    return None, text.partition(":")[2].strip()
