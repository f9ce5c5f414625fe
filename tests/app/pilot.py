"""Someone who has never flown: they read the cue's words, and press the keys that it names, late."""

import random
import re
from collections import deque

from tests.app.playing import press, release, run, tap

FPS = 20
THRUST_KEYS = ("forward", "back", "left", "right", "jump", "sink")
BUSY = ("Hold", "Let go", "On course", "Coasting", "Bound")


class Novice:
    def __init__(self, session, delay=0.4, impatient=False):
        self.session, self.impatient, self.held, self.read = session, impatient, set(), []
        self._seen = deque([""] * round(delay * FPS))
        self._obeyed = ""

    def fly_until(self, words, seconds):
        """Follow the cues until one has these words, or the ship is wrecked. Returns whether one did."""
        for _ in range(seconds * FPS):
            cue = self.session.navigator.cue
            self._seen.append(cue.text if cue else "")
            text = self._seen.popleft()
            if words in text or self.session.game.ship.wrecked:
                self._hold(set())
                return words in text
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
        gist, wanted = re.sub(r"[\d.,:]+", "", text), set(re.findall(r"Hold \{(\w+)\}", text))
        self._hold(self._fumble(wanted, text))
        if gist != self._obeyed:
            self.read.append((round(self.session.game.sim.time, 1), text))
            if pressed := re.search(r"Press \{(\w+)\}", text):
                tap(self.session, pressed[1])
            elif self.impatient and text and not wanted:
                tap(self.session, *["faster"] * self.impatient)
        self._obeyed = gist

    def _fumble(self, wanted, text):
        return wanted

    def _hold(self, keys):
        for key in self.held - keys:
            release(self.session, key)
        for key in sorted(keys - self.held):
            press(self.session, key)
        self.held = keys


class Bungler(Novice):
    """Up to 2 s late, and every few seconds they slip, for up to 2 s. A warning makes them brake at once."""

    def __init__(self, session, seed, impatient=False):
        self._dice = random.Random(seed)
        super().__init__(session, self._dice.uniform(0.5, 2.0), impatient)
        self._slip, self._slip_frames, self._warned = set(), 0, False

    def _fumble(self, wanted, text):
        dice, warning = self._dice, self.session.navigator.warning
        if warning and not self._warned:
            self._slip, self._slip_frames = set(re.findall(r"\{(\w+)\}", warning)), dice.randint(FPS, 2 * FPS)
        elif not self._slip_frames and text.startswith(BUSY) and dice.random() < 1 / (5 * FPS):
            early, wrong = set(re.findall(r"hold \{(\w+)\}", text)), {dice.choice(THRUST_KEYS)}
            self._slip = dice.choice([set(), self.held | early, wrong, wanted | wrong, {"match"}])
            self._slip_frames = dice.randint(2, 2 * FPS)
        self._warned, self._slip_frames = bool(warning), max(self._slip_frames - 1, 0)
        return self._slip if self._slip_frames else wanted
