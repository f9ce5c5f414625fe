"""How much of the guide is on show."""

import math
from typing import Literal

FIRST_SECONDS = 25.0
DONE_SECONDS = 6.0


class Checklist:
    """The whole list shows at first and when something is ticked off, then folds down to the hint."""

    def __init__(self) -> None:
        self.shown: Literal["list", "hint", "nothing"] = "list"
        self._folds_in = FIRST_SECONDS

    def age(self, seconds: float) -> None:
        self._folds_in -= seconds
        if self._folds_in < 0:
            self.shown, self._folds_in = "hint", math.inf

    def celebrate(self) -> None:
        if self.shown == "hint":
            self.shown, self._folds_in = "list", DONE_SECONDS

    def cycle(self) -> None:
        self.shown = "list" if self.shown == "hint" else "nothing" if self.shown == "list" else "hint"
        self._folds_in = math.inf
