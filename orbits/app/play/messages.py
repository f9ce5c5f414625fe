"""Short-lived messages for the HUD, and the sounds that go with them."""

import math
from typing import Literal, NamedTuple

from orbits.app.play import wording
from orbits.app.view.surfaces import surface_of
from orbits.flight.hits import Hit
from orbits.game.game import Game
from orbits.sim.entities.projectile import Projectile
from orbits.sim.events import Event

Tone = Literal["plain", "good", "bad"]
MOST_SHOWN = 3


class Message(NamedTuple):
    text: str
    tone: Tone
    topic: str
    """A newer message on the same topic takes its place."""
    expires: float


class Cue(NamedTuple):
    sound: str
    speed: float = 30.0
    distance: float = 0.0


class Messages:
    def __init__(self) -> None:
        self.shown: list[Message] = []
        self.cues: list[Cue] = []
        """Sounds not yet played."""
        self._clock = 0.0

    def say(self, text: str, tone: Tone = "plain", topic: str = "", seconds: float | None = None) -> None:
        """It stays for long enough to be read, unless `seconds` are given."""
        topic, seconds = topic or text, 2.5 + len(text) / 18 if seconds is None else seconds
        self.withdraw(topic)
        self.shown.append(Message(text, tone, topic, self._clock + seconds))
        if len(self.shown) > MOST_SHOWN:
            self.shown.remove(min(self.shown[:-1], key=lambda message: message.expires))

    def withdraw(self, topic: str) -> None:
        self.shown = [message for message in self.shown if message.topic != topic]

    def age(self, seconds: float) -> None:
        self._clock += seconds
        self.shown = [message for message in self.shown if message.expires > self._clock]

    def report(self, event: Event, game: Game) -> None:
        if hit := event.hit:
            surface = surface_of(game.world, hit)
            self.cues.append(
                Cue(surface.material, hit.speed, math.dist(hit.position, game.active_player.position))
            )
            shot = event.subject if isinstance(event.subject, Projectile) else None
            if hit.body == game.active_player.name:
                self.say(f"You were hit at {wording.speed(hit.speed)}", "bad", "hit")
            elif shot and not shot.expired and shot.thrower_id == game.active_player.frame_id:
                self._report_hit(hit, surface.name, bounced=shot.hit_count > 1)
        elif event.kind == "notice":
            self.say(event.message, "good")
            self.cues.append(Cue("chime"))
        elif event.kind == "autopilot":
            self.say(event.message, topic="autopilot")
        elif event.kind == "return":
            self.say("Back at the start")
        elif event.kind == "collision":
            self.cues.append(Cue("boom"))
        else:
            self.say(event.message, "bad")
            self.cues += [Cue("boom")] * (event.kind == "crash")

    def _report_hit(self, hit: Hit, surface: str, bounced: bool) -> None:
        """A ball's later bounces are only heard, unless they find a target."""
        body, scored = wording.name(hit.body), hit.part.endswith("target")
        if scored or not bounced:
            what = body if hit.part == "ground" else f"the {hit.part} on {body}"
            text = f"Hit {what}: {surface}, {wording.speed(hit.speed)}, {hit.angle_deg:.0f}°"
            self.say(text, "good" if scored else "plain", "hit")
