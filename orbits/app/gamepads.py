"""The gamepads that Panda3D finds, as they come and go."""

import sys

from panda3d.core import ButtonEvent, InputDevice, InputDeviceManager

from orbits.app.play.gamepad.buttons import ARROWS, Make
from orbits.app.play.gamepad.reading import PadState

MAKES: dict[int, Make] = {0x054C: "playstation", 0x057E: "nintendo"}
"""By USB vendor."""
MICROSOFT = 0x045E
BUTTONS = {
    **{f"face_{letter}": letter for letter in "abxy"},
    # On macOS, and on Windows without XInput, the D-pad comes as a hat.
    **{f"{kind}_{way}": way for kind in ("dpad", "hat") for way in ARROWS},
    **{f"{side}shoulder": f"{side}b" for side in "lr"},
    **{f"{side}trigger": f"{side}t" for side in "lr"},
    **{f"{side}stick": f"{side}s" for side in "lr"},
    "back": "back",
    "start": "start",
}
AXES = {
    "left_x": "ls_x",
    "left_y": "ls_y",
    "right_x": "rs_x",
    "right_y": "rs_y",
    "left_trigger": "lt",
    "right_trigger": "rt",
    # Over Bluetooth, an Xbox pad's triggers are pedals.
    "brake": "lt",
    "accelerator": "rt",
}
"""On every system, Panda3D has up positive, as XInput does. It applies no dead zone."""
UNCLASSED_AXES = {
    "x": ("ls_x", 1, 0),
    "y": ("ls_y", -1, 0),
    "throttle": ("rs_x", 2, -1),
    "yaw": ("rs_y", 1, 0),
    "brake": ("lt", 1, 0),
    "accelerator": ("rt", 1, 0),
}
"""With a scale and an offset. On Linux, Panda3D does not know a Bluetooth Xbox pad for a gamepad."""
GAMEPAD, VIBRATION = InputDevice.DeviceClass["gamepad"], InputDevice.Feature["vibration"]
AT_REST, TOUCHED = 0.3, 0.6


class Gamepad:
    def __init__(self, device: InputDevice) -> None:
        self.device, self._make = device, MAKES.get(device.vendor_id, "xbox")
        self._names = dict(BUTTONS)
        if sys.platform == "linux" and device.vendor_id in MAKES:
            # Their drivers name buttons by place, and Linux gives north the code of X and west that of Y.
            self._names |= {"face_x": "y", "face_y": "x"}
        usual = {theirs: (ours, 1, 0) for theirs, ours in AXES.items()}
        self._axes = usual if device.device_class == GAMEPAD else UNCLASSED_AXES
        self._rested: set[int] = set()
        self._shaking = 0.0

    def read(self) -> PadState:
        device = self.device
        device.poll()
        # Events catch a tap between two frames, and pile up unless they are taken.
        events = device.get_button_events().events
        down = [event.button for event in events if event.type == ButtonEvent.T_down]
        down += [button.handle for button in device.buttons if button.pressed]
        axes = {}
        for index, each in enumerate(device.axes):
            if each.known and each.axis.name in self._axes:
                name, scale, offset = self._axes[each.axis.name]
                value = each.value * scale + offset
                # One that has never rested is not what Panda3D takes it for, and would steer by itself.
                if _reach(name, value) < AT_REST:
                    self._rested.add(index)
                if index in self._rested:
                    axes[name] = value
        buttons = frozenset(self._names[handle.name] for handle in down if handle.name in self._names)
        return PadState(_name_of(device), self._make, buttons, axes)

    def shake(self, strength: float) -> None:
        device = self.device
        if strength != self._shaking and device.connected and device.has_feature(VIBRATION):
            self._shaking = strength
            device.set_vibration(strength**2, strength)


class Gamepads:
    """Of several, the one that was last picked up plays."""

    def __init__(self, manager: InputDeviceManager) -> None:
        self._manager = manager
        self._devices: dict[InputDevice, Gamepad | None] = {}
        self._playing: Gamepad | None = None

    def read(self, focused: bool = True) -> PadState | None:
        """None if there is no pad, and also for the one frame in which the playing one has gone.

        Unlike keys, a pad is heard whichever window has the focus, so without that it is given as at rest.
        """
        self._manager.update()
        known = self._devices
        self._devices = {d: known[d] if d in known else _as_gamepad(d) for d in self._manager.get_devices()}
        states = {pad: pad.read() for pad in self._devices.values() if pad}
        if self._playing and not (self._playing in states and self._playing.device.connected):
            self._playing = None
            return None
        touched = [pad for pad, state in states.items() if _is_touched(state)]
        if not self._playing or (touched and self._playing not in touched):
            self.shake(0.0)
            self._playing = next((pad for pad in (*touched, *states) if pad.device.connected), None)
        if not self._playing:
            return None
        state = states[self._playing]
        return state if focused else PadState(state.name, state.make)

    def shake(self, strength: float) -> None:
        if self._playing:
            self._playing.shake(strength)

    def close(self) -> None:
        self.shake(0.0)


def _as_gamepad(device: InputDevice) -> Gamepad | None:
    axes = {each.axis.name for each in device.axes}
    unclassed = device.vendor_id == MICROSOFT and axes >= UNCLASSED_AXES.keys()
    return Gamepad(device) if device.device_class == GAMEPAD or unclassed else None


def _reach(axis: str, value: float) -> float:
    """Some triggers rest at −1."""
    return value if axis in ("lt", "rt") else abs(value)


def _is_touched(state: PadState) -> bool:
    return bool(state.buttons) or any(_reach(*axis) > TOUCHED for axis in state.axes.items())


def _name_of(device: InputDevice) -> str:
    try:
        return device.name.strip() or "unnamed"
    except UnicodeDecodeError:
        return "unnamed"
