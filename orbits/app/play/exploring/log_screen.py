"""The log's rows, and what keys do to them."""

from typing import NamedTuple

from orbits.app.play import wording
from orbits.game.exploring.logbook import Logbook, Pin
from orbits.world.exploring_schema import Score
from orbits.world.level import Challenge, Landmark
from orbits.world.level_summary import SCORE_WORDS, rules
from orbits.world.names import NameIndex
from orbits.world.world import World

Place = Landmark | Challenge | Pin
STEPS = {"up": -1, "wheel_up": -1, "down": 1, "wheel_down": 1, "page_up": -10, "page_down": 10}
UNHEARD = "Nothing is known of this one. Sweep the sky with the signal finder ({finder})."
UNSEEN = "Nothing is known of this one, and it makes no signal. Search with the telescope ({telescope})."
DELTA_V = " Δv is all the speed that your jets add up."
FAINT = " Its signal is faint, so you will have to be near."


class LogRow(NamedTuple):
    place: Place
    title: str
    body: str
    """Empty while the place is unknown."""
    done: bool
    status: str
    words: str


class LogScreen:
    def __init__(self, world: World, logbook: Logbook, at: Place | None) -> None:
        self._world, self._logbook = world, logbook
        self.rows = self._listed()
        self.selected = next((number for number, row in enumerate(self.rows) if row.place == at), 0)
        self._first = 0

    @property
    def row(self) -> LogRow | None:
        return self.rows[self.selected] if self.rows else None

    def scrolled(self, room: int) -> int:
        """The first row in view. It moves only when it must, so that rows stay put under the pointer."""
        first = min(max(self._first, self.selected - room + 1), self.selected)
        self._first = max(min(first, len(self.rows) - room), 0)
        return self._first

    def move(self, key: str) -> None:
        self.selected = (self.selected + STEPS.get(key, 0)) % max(len(self.rows), 1)

    def unpin(self) -> None:
        if self.row and isinstance(pin := self.row.place, Pin):
            self._logbook.remove_pin(pin)
            self.rows = self._listed()
            self.selected = max(min(self.selected, len(self.rows) - 1), 0)

    def _listed(self) -> list[LogRow]:
        """A body's challenges follow its landmarks, once one of those has been found."""
        level, logbook, rows = self._world.level, self._logbook, list[LogRow]()
        for body in dict.fromkeys(place.body for place in level.landmarks + level.challenges):
            own = [self._landmark(each) for each in level.landmarks if each.body == body]
            revealed = not own or any(row.done for row in own)
            tried = [self._challenge(each) for each in level.challenges if each.body == body]
            rows += own + [row for row in tried if revealed or row.done]
        for pin in pins_in(self._world, logbook):
            where = f"Latitude {pin.latitude:.1f}°, longitude {pin.longitude:.1f}°."
            rows.append(LogRow(pin, title_of(pin, logbook), pin.body, False, "Pin", where))
        return rows

    def _landmark(self, landmark: Landmark) -> LogRow:
        spec, stage, title = landmark.spec, self._logbook.stage(landmark), title_of(landmark, self._logbook)
        if stage == "unknown":
            words = UNSEEN if spec.signal == 0 else UNHEARD + FAINT * bool(spec.signal)
            return LogRow(landmark, title, "", False, "Unknown", words)
        words = spec.words if stage == "found" else spec.clue
        return LogRow(landmark, title, landmark.body, stage == "found", stage.title(), words)

    def _challenge(self, challenge: Challenge) -> LogRow:
        spec, record = challenge.spec, self._logbook.best(challenge)
        status = "Not yet won" if record is None else f"Record: {score_words(spec.score, record)}"
        return LogRow(challenge, spec.name, challenge.body, record is not None, status, briefing(challenge))


def tally(world: World, logbook: Logbook) -> str:
    level = world.level
    found = sum(logbook.stage(each) == "found" for each in level.landmarks)
    won = sum(logbook.best(each) is not None for each in level.challenges)
    counts = ((found, level.landmarks, "landmarks found"), (won, level.challenges, "challenges won"))
    return ", ".join(f"{done} of {len(every)} {words}" for done, every, words in counts if every)


def pins_in(world: World, logbook: Logbook) -> list[Pin]:
    """Each body is named as this world spells it. The log also keeps pins on bodies that are gone."""
    names = NameIndex(body.name for body in world.original.bodies)
    ground = {body.name for body in world.bodies if not body.star}
    found = ((pin, names.find(pin.body)) for pin in logbook.entries.pins)
    return [pin.model_copy(update={"body": name}) for pin, name in found if name in ground]


def title_of(place: Place, logbook: Logbook) -> str:
    """As much of its name as is known."""
    if isinstance(place, Pin):
        return f"Pin {place.number}"
    stage = logbook.stage(place) if isinstance(place, Landmark) else "found"
    vague = {"unknown": "Unknown", "heard": f"Signal from {place.body}"}
    return vague.get(stage, place.spec.name)


def score_words(score: Score, value: float) -> str:
    figure = wording.duration(value) if score == "time" else wording.speed(value)
    return figure if score == "time" else f"{SCORE_WORDS[score][0]} {figure}"


def briefing(challenge: Challenge) -> str:
    """Its rules, and then its own words."""
    goal = challenge.target.name if challenge.target else challenge.goal
    text = rules(challenge.spec, goal)
    gloss = DELTA_V * (SCORE_WORDS["delta_v"][0] in text)
    return f"{text[:1].upper()}{text[1:]}.{gloss}\n{challenge.spec.words}".strip()
