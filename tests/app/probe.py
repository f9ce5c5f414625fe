"""Runs the real command line, and between frames answers each line of input with its value as JSON."""

import json
import os
import queue
import signal
import sys
import threading

from orbits.__main__ import main
from orbits.app.gamepads import Gamepad
from orbits.app.window import Window
from tests.app.stand_in_pad import StandInDevice, StandInManager

questions = queue.SimpleQueue()
unprobed_frames, unprobed_loading = Window.frames, Window._show_loading


def listen():
    for line in sys.stdin:
        questions.put(line)


def answer(**names):
    if not questions.empty():
        print(json.dumps(eval(questions.get(), names), default=lambda array: array.tolist()), flush=True)


def probed_frames(window, *arguments):
    pads = window._base.devices = StandInManager()
    names = {"window": window, "pads": pads, "Gamepad": Gamepad, "StandInDevice": StandInDevice}
    for app in unprobed_frames(window, *arguments):
        session = app.session
        answer(**names, app=app, session=session, game=session.game, player=session.player)
        yield app


def probed_loading(window, progress):
    unprobed_loading(window, progress)
    answer(window=window)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
    threading.Thread(target=listen, daemon=True).start()
    Window.frames = probed_frames
    if os.environ.get("PROBE_LOADING"):
        Window._show_loading = probed_loading
    main()
