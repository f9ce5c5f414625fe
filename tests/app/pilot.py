"""Someone who has never flown: they read the cue's words, and press the keys that it names, late."""

import re
from collections import deque

from tests.app.playing import press, release, run, tap

FPS = 20


class Novice:
    def __init__(self, session, delay=0.4, impatient=False):
        self.session, self.impatient, self.held, self.read = session, impatient, set(), []
        self._seen = deque([""] * round(delay * FPS))
        self._obeyed = ""

    def fly_until(self, words, seconds):
        """Follow the cues until one has these words, or the ship is down. Returns whether it did."""
        for _ in range(seconds * FPS):
            cue = self.session.navigator.cue
            self._seen.append(cue.text if cue else "")
            text = self._seen.popleft()
            if words in text:
                self._obey("")
                return True
            self._obey(text)
            run(self.session, 1 / FPS, FPS)
        return False

    def lock_on(self, name):
        session = self.session
        tap(session, "map")
        while session.game.world.bodies[session.map_view.focus].name != name:
            tap(session, "focus")
        run(session, 0)
        tap(session, "lock_focus", "map")

    def _obey(self, text):
        gist = re.sub(r"[\d.,:]+", "", text)
        named = re.findall(r"\{(\w+)\}", text)
        wanted = set(named) if text.startswith("Hold ") else set()
        for key in self.held - wanted:
            release(self.session, key)
        for key in sorted(wanted - self.held):
            press(self.session, key)
        if gist != self._obeyed:
            self.read.append((round(self.session.game.sim.time, 1), text))
            if text.startswith("Press "):
                tap(self.session, named[0])
            elif self.impatient and text and not wanted:
                tap(self.session, *["faster"] * self.impatient)
        self.held, self._obeyed = wanted, gist
