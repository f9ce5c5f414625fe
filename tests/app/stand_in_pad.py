"""Stand-ins for Panda3D's device manager and gamepads, which Python cannot construct."""

from types import SimpleNamespace

from panda3d.core import ButtonEvent, GamepadButton, InputDevice

from orbits.app.gamepads import BUTTONS, Gamepads

HANDLES = {ours: theirs for theirs, ours in BUTTONS.items() if not theirs.startswith("hat")}
WAYS = {"up": (0, 1), "down": (0, -1), "left": (-1, 0), "right": (1, 0)}
XINPUT_AXES = ("left_trigger", "right_trigger", "left_x", "left_y", "right_x", "right_y")


class StandInDevice:
    """Like a real one, it shows nothing new until it is polled."""

    def __init__(self, vendor_id=0x045E, axes=XINPUT_AXES, name="Test Pad", kind="gamepad"):
        self.vendor_id, self.name, self.connected, self.shakes = vendor_id, name, True, []
        self.device_class = InputDevice.DeviceClass[kind]
        self.values, self._down, self._events = dict.fromkeys(axes, 0.0), set(), []
        self.poll()

    def set_button(self, name, is_down):
        (self._down.add if is_down else self._down.discard)(name)
        kind = ButtonEvent.T_down if is_down else ButtonEvent.T_up
        self._events.append(SimpleNamespace(button=getattr(GamepadButton, name)(), type=kind))

    def poll(self):
        self.buttons = [SimpleNamespace(handle=getattr(GamepadButton, n)(), pressed=True) for n in self._down]
        self.axes = [
            SimpleNamespace(axis=InputDevice.Axis[name], value=value, known=True)
            for name, value in self.values.items()
        ]

    def get_button_events(self):
        events, self._events = self._events, []
        return SimpleNamespace(events=events)

    def has_feature(self, feature):
        return feature == InputDevice.Feature.vibration

    def set_vibration(self, strong, weak):
        assert self.connected
        self.shakes.append((strong, weak))


class StandInManager:
    """A change in what is plugged in shows only after `update`."""

    def __init__(self, *devices):
        self.plugged, self._seen = list(devices), []

    def update(self):
        self._seen = list(self.plugged)

    def get_devices(self):
        return self._seen

    def unplug(self, device):
        device.connected = False
        self.plugged.remove(device)


class Hands:
    """Plays an app with a stand-in gamepad, in the order of the window's own loop."""

    def __init__(self, app, device=None):
        self.app, self.device = app, device or StandInDevice()
        self.manager = StandInManager(self.device)
        self.gamepads = Gamepads(self.manager)
        self.run()

    def run(self, seconds=0.0, fps=20):
        for _ in range(max(round(seconds * fps), 1)):
            self.app.gamepad(self.gamepads.read(), 1 / fps)
            self.app.frame(1 / fps)
            self.gamepads.shake(self.app.rumble.strength)

    def stick(self, name, x, y):
        side = "left" if name == "ls" else "right"
        self.device.values |= {f"{side}_x": x, f"{side}_y": y}

    def set(self, name, amount):
        """Any input, by its name in the settings file."""
        stick, _, way = name.rpartition("_")
        if stick:
            self.stick(stick, *(amount * part for part in WAYS[way]))
        elif name in ("lt", "rt"):
            self.device.values["left_trigger" if name == "lt" else "right_trigger"] = amount
        else:
            self.device.set_button(HANDLES[name], bool(amount))

    def hold(self, chord, seconds=0.0):
        names = chord.replace("shift", "lb").split("+")
        for name in names:
            self.set(name, 1.0)
        self.run(seconds)
        for name in names:
            self.set(name, 0.0)
        self.run()

    def tap(self, *chords):
        for chord in chords:
            self.hold(chord)
