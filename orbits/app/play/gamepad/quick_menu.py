"""A wheel of the topics in `controls.py`, through whose lists a gamepad reaches every control."""

import math

from orbits.app.play.controls import CONTROLS, TOPICS
from orbits.app.play.gamepad.layout import PadLayout

STICKINESS = 0.15
"""The stick must go this share of a topic past its edge to leave it."""


class QuickMenu:
    """It opens where it was left, so that two presses repeat a choice."""

    def __init__(self) -> None:
        self.topics: dict[str, list[str]] = {}
        self.topic = ""
        self._chosen: dict[str, str] = {}

    @property
    def choice(self) -> str:
        names, chosen = self.topics[self.topic], self._chosen.get(self.topic, "")
        return chosen if chosen in names else names[0]

    def fill(self, layout: PadLayout, replay: bool) -> None:
        """With all that can be done now, but for what is held and has a button to hold."""

        def offered(name: str) -> bool:
            possible = name in layout.meanings and (CONTROLS[name].in_replay or not replay)
            return possible and not (is_held(name) and layout.inputs(name))

        listed = {title: list(filter(offered, topic)) for title, topic in TOPICS.items()}
        self.topics = {title: names for title, names in listed.items() if names}
        self.topic = self.topic if self.topic in self.topics else next(iter(self.topics))

    def point(self, right: float, up: float) -> None:
        """Topics run clockwise from the top."""
        titles = list(self.topics)
        place = math.atan2(right, up) / math.tau * len(titles)
        if abs(math.remainder(place - titles.index(self.topic), len(titles))) > 0.5 + STICKINESS:
            self.topic = titles[round(place) % len(titles)]

    def turn(self, step: int) -> None:
        titles = list(self.topics)
        self.topic = titles[(titles.index(self.topic) + step) % len(titles)]

    def scroll(self, step: int) -> None:
        names = self.topics[self.topic]
        self._chosen[self.topic] = names[(names.index(self.choice) + step) % len(names)]


def is_held(name: str) -> bool:
    """Whether a control lasts for as long as its key is down. The quick menu switches those on and off."""
    return not CONTROLS[name].press or bool(CONTROLS[name].release)
