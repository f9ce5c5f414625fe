"""What to show for an action while a gamepad is in use."""

from typing import NamedTuple

from orbits.app.play.controls import TOPICS
from orbits.app.play.gamepad.buttons import ARROWS, Make, PadCap, label, merged
from orbits.app.play.gamepad.layout import SHIFT, PadLayout

_LOOKING = " ".join(f"look_{way}" for way in ARROWS)
GESTURES = {
    "CLICK": "click",
    "RIGHT-CLICK": "right_click",
    "WHEEL": "less more",
    "MOUSE": _LOOKING,
    "POINT": " ".join(f"point_{way}" for way in ARROWS),
}
"""The actions that stand in for each gesture of the mouse."""
_TOPIC_OF = {name: title for title, topic in TOPICS.items() for name in topic}


class PadPrompts(NamedTuple):
    layout: PadLayout
    make: Make

    def caps(self, action: str) -> list[str]:
        """One for each of its inputs or, if it has none, the way to it through the quick menu."""
        if names := self.layout.inputs(action):
            return [self._chord(name) for name in names]
        if action in _TOPIC_OF:
            return [PadCap(f"{self.caps('quick_menu')[0]}▸{_TOPIC_OF[action]}")]
        return ["no button"]

    def gesture(self, name: str) -> list[str]:
        if name == "DOUBLE-CLICK":
            return [PadCap(f"{self.caps('click')[0]} twice")]
        if name.endswith("DRAG"):
            button = self.caps("right_click" if "RIGHT" in name else "click")[0]
            return [PadCap(f"{button}+{self.gesture('POINT')[0]}")]
        return merged(self.caps(action)[0] for action in GESTURES.get(name, name).split())

    def _chord(self, name: str) -> str:
        cap = label(name.removeprefix(SHIFT), self.make)
        return PadCap(f"{self.caps('shift')[0]}+{cap}") if name.startswith(SHIFT) else cap
