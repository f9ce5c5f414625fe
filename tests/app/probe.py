"""Runs the real command line, and between frames answers each line of input with its value as JSON."""

import json
import queue
import sys
import threading

from orbits.app.window import Window
from orbits.cli import main

questions = queue.SimpleQueue()
unprobed_frames = Window.frames


def listen():
    for line in sys.stdin:
        questions.put(line)


def probed_frames(window, *arguments):
    for shell in unprobed_frames(window, *arguments):
        if not questions.empty():
            session = shell.session
            names = {"window": window, "shell": shell, "session": session}
            names |= {"game": session.game, "player": session.game.player}
            print(json.dumps(eval(questions.get(), names), default=lambda array: array.tolist()), flush=True)
        yield shell


if __name__ == "__main__":
    threading.Thread(target=listen, daemon=True).start()
    Window.frames = probed_frames
    main()
