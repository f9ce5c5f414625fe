"""What a session has of exploring: the log, the finder, the place being tracked, and the card to show."""

import math
from typing import NamedTuple

from orbits.app.play import wording
from orbits.app.play.exploring.finder import Finder
from orbits.app.play.exploring.log_screen import LogScreen, Place, briefing, pins_in, score_words, tally
from orbits.app.play.exploring.places import Spot, sky_report
from orbits.app.play.messages import Cue, Messages
from orbits.app.scene.rendering.camera import Camera
from orbits.app.view.frame_view import FrameView
from orbits.game.exploring.attempts import Attempt, AttemptResult
from orbits.game.exploring.explorer import Explorer
from orbits.game.exploring.logbook import Logbook, Pin, Stage
from orbits.game.game import Game
from orbits.world.level import Challenge, Landmark, Level
from orbits.world.level_summary import SCORE_WORDS

LETTERS_A_SECOND, LEAST_READING = 12.0, 6.0
SLOWEST_PING, FASTEST_PING = 1.4, 0.25
"""Seconds between the finder's pings."""


class Plaque(NamedTuple):
    """Words on the screen, in which an action in braces stands for its key."""

    caption: str
    title: str
    words: str
    figures: str = ""
    landmark: Landmark | None = None
    """The one whose finding it tells of."""


class Expedition:
    def __init__(self, game: Game, messages: Messages) -> None:
        self.explorer, self.finder = Explorer(game, Logbook()), Finder()
        self.log: LogScreen | None = None
        """While it is open."""
        self.tracked: Place | None = None
        self.pins: dict[Pin, Spot] = {}
        self.pointer = (0.0, 0.0)
        """Where on the map a pin goes, in half-heights from the middle."""
        self._game, self._messages = game, messages
        self._reading: Plaque | None = None
        self._reading_left = self._since_ping = 0.0
        self._pinned: list[Pin] = []
        self._level: Level = game.world.level

    @property
    def logbook(self) -> Logbook:
        return self.explorer.logbook

    @property
    def plaque(self) -> Plaque | None:
        """A challenge in hand comes before something to read, which the log keeps."""
        explorer, logbook = self.explorer, self.logbook
        flying = {each.challenge: each for each in explorer.journeys.values() if each.under_way}
        flying |= {each.challenge: each for each in explorer.shots if each.challenge in explorer.marks}
        in_hand = [*flying, *(each for each in explorer.marks if not (self._reading and each.spec.land))]
        if not in_hand:
            return self._reading
        challenge = next((each for each in in_hand if logbook.best(each) is None), in_hand[-1])
        return self._challenge_plaque(challenge, flying.get(challenge))

    @property
    def advice(self) -> str:
        """At a landmark, in place of the guide's hint, which would lead away from it."""
        explorer = self.explorer
        landmark = explorer.nearby or (self._reading.landmark if self._reading else None)
        aboard = self._game.active_player.ship
        if (explorer.marks and not aboard) or any(each.under_way for each in explorer.journeys.values()):
            return "This is a challenge. Its rules are under the clock."
        if aboard:
            return ""
        here = (each for each in self._level.challenges if landmark and each.body == landmark.body)
        if any(self.logbook.best(each) is None for each in here):
            return "Stand on a violet ring to begin a challenge. The log ({log}) can point you to each."
        return ""

    def begin(self, logbook: Logbook) -> None:
        """In another world, whose log this is."""
        self.explorer.logbook.sync()
        self.explorer.logbook, self.tracked = logbook, None
        self.finder.on = False

    def take_over(self, earlier: "Expedition") -> None:
        """After loading, or an edit of the world."""
        self.explorer.logbook = earlier.logbook
        self.finder.on = earlier.finder.on and bool(self._level.landmarks)
        self.tracked = self._namesake(earlier.tracked)

    def read(self, plaque: Plaque) -> None:
        self._reading, self._reading_left = plaque, LEAST_READING + len(plaque.words) / LETTERS_A_SECOND

    def spot_of(self, place: Place) -> Spot:
        return self.pins[place] if isinstance(place, Pin) else Spot(place.body, place.point)

    def age(self, seconds: float) -> None:
        """Only for the time that a plaque could be read, and not behind the help or the menu."""
        self._reading_left -= seconds
        if self._reading_left <= 0:
            self._reading = None

    def update(self, view: FrameView, camera: Camera | None, seconds: float, through_telescope: bool) -> None:
        """Once a frame. There is no `camera` while the player's own eyes are not in use."""
        self._follow_changes()
        if self.tracked in self.explorer.marks:
            self.tracked = None
        if self.explorer.results or self.logbook.faults:
            self._report_results()
        if camera and (self.finder.on or through_telescope):
            if made_out := self.finder.study(view, camera, self.logbook, seconds, through_telescope):
                self._report_study(*made_out)
            self._ping(seconds)
        elif self.finder.signals or self.finder.dwelt:
            self.finder.forget()

    def _follow_changes(self) -> None:
        """To the pins, and to the world when planets collide."""
        world, logbook = self._game.world, self.logbook
        if world.level is not self._level:
            self._level, self._pinned, self.pins = world.level, [], {}
            self.tracked = self._namesake(self.tracked)
            self.finder.forget()
        if logbook.entries.pins != self._pinned:
            self._pinned = list(logbook.entries.pins)
            self.pins = {
                pin: Spot(pin.body, world.point_in_body(pin.site)) for pin in pins_in(world, logbook)
            }
        if isinstance(self.tracked, Pin) and self.tracked not in self.pins:
            self.tracked = None

    def _namesake(self, place: Place | None) -> Place | None:
        """In this level, of a place in another."""
        if place is None or isinstance(place, Pin):
            return place
        kin = self._level.landmarks if isinstance(place, Landmark) else self._level.challenges
        return next((one for one in kin if (one.body, one.spec.name) == (place.body, place.spec.name)), None)

    def _report_results(self) -> None:
        results, faults = self.explorer.results, self.logbook.faults
        while faults:
            self._messages.say(faults.pop(0), "bad", "log", seconds=20)
        outcomes = [each for each in results if isinstance(each, AttemptResult)]
        # Of challenges that were lost together, the one that matters is the first not yet won.
        outcomes.sort(key=lambda each: (each.overrun is None, each.record_before is None))
        for outcome in outcomes:
            self._report_outcome(outcome)
        for landmark in (each for each in results if isinstance(each, Landmark)):
            self._report_find(landmark)
        results.clear()

    def _report_find(self, landmark: Landmark) -> None:
        every = self._level.landmarks
        count = sum(self.logbook.stage(each) == "found" for each in every)
        caption = f"Found: {count} of {len(every)}"
        self.read(Plaque(caption, landmark.spec.name, landmark.spec.words, landmark=landmark))
        self._messages.cues.append(Cue("chime"))
        self.tracked = None if self.tracked is landmark else self.tracked
        self.finder.forget()

    def _report_study(self, landmark: Landmark, stage: Stage) -> None:
        self.finder.forget()
        if self.logbook.advance(landmark, stage):
            title = landmark.spec.name if stage == "sighted" else f"Signal from {landmark.body}"
            self.read(
                Plaque(stage.title(), title, f"{landmark.spec.clue} It is in your log ({{log}}).".strip())
            )
            self._messages.cues.append(Cue("chime"))
            self.tracked = self.tracked or landmark

    def _report_outcome(self, outcome: AttemptResult) -> None:
        spec, before = outcome.challenge.spec, outcome.record_before
        name = wording.name(spec.name)
        if score := outcome.overrun:
            what, unit = SCORE_WORDS[score]
            news = f"{name}: over the limit of {spec.limits[score]:g} {unit} for {what}"
            self._messages.say(f"{news}. Try again from its start", topic="lost")
            return
        value, text = outcome.scores[spec.score], ""
        if before is not None:
            text = (
                f". {'That beats' if value < before else 'Your record is'} {score_words(spec.score, before)}"
            )
        self._messages.say(f"Won {name}: {score_words(spec.score, value)}{text}", "good", f"won {name}")
        words = f"Your log ({{log}}) has {tally(self._game.world, self.logbook)}."
        self.read(Plaque("Challenge won", spec.name, words, score_words(spec.score, value)))
        self._messages.cues.append(Cue("chime"))

    def _challenge_plaque(self, challenge: Challenge, attempt: Attempt | None) -> Plaque:
        spec, record = challenge.spec, self.logbook.best(challenge)
        figures = [] if record is None else [f"Record: {score_words(spec.score, record)}"]
        if attempt:
            figures = [score_words(score, value) for score, value in attempt.scores.items()]
            figures += [] if (share := attempt.lap_share) is None else [f"{share:.0%} round"]
        elif (goal := challenge.goal) and goal != challenge.body:
            figures.insert(0, sky_report(self._game.active_player, challenge.body, goal))
        return Plaque("Challenge", spec.name, briefing(challenge), ", ".join(figures))

    def _ping(self, seconds: float) -> None:
        """Faster and louder as the finder comes on to a signal."""
        self._since_ping += seconds
        strength = self.finder.signals[0].strength if self.finder.signals else 0.0
        if strength and self._since_ping > SLOWEST_PING * math.pow(FASTEST_PING / SLOWEST_PING, strength):
            self._since_ping = 0.0
            self._messages.cues.append(Cue("ice", speed=8 * strength))
