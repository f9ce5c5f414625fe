"""A newcomer who does just what the guide's hint says, with the keys that it names, and a little late."""

import re
import string
import time
from collections import deque

import numpy as np

from orbits.app.play import wording
from orbits.app.play.map_mouse import MapMouse
from orbits.game.hints import hint_for
from orbits.game.range_layout import RUNNING_TARGET
from orbits.sim.assist.targets import fixture_target
from tests.app.playing import face, press, release, tap

FRAME, LATE = 0.25, 3
"""Seconds, and frames: the panel stands for half a second, and then has to be read."""
STEPS = {}


def step(pattern):
    return lambda method: STEPS.setdefault(re.compile(pattern), method)


class Follower:
    """Where a hint offers two ways, it goes `by_ship` or not."""

    def __init__(self, session, by_ship=True):
        self.session, self.game, self.player, self.by_ship = session, session.game, session.player, by_ship
        self.followed, self.diary = set(), []
        self._held, self._unread = set(), deque(maxlen=LATE)
        self._hint, self._frames, self._slow, self._dodging = "", 0, 0, 0

    @property
    def left(self):
        return [task.key for task in self.game.guide.tasks if not task.done]

    def follow(self, most_frames, until=None):
        while self.left and not (until and until()) and self._frames < most_frames:
            self._unread.append(hint_for(self.game, self.player))
            self._hint = self._unread[0]
            pattern, found = next((p, m) for p in STEPS if (m := p.search(self._hint)))
            if not self.diary or self.diary[-1][1] != re.sub(r"\d+", "N", self._hint):
                self.diary.append((round(self.game.sim.time, 1), re.sub(r"\d+", "N", self._hint)))
            self.followed.add(STEPS[pattern].__name__)
            self._keys = set()
            STEPS[pattern](self, *found.groups())
            self._frame()

    def _frame(self, count=1):
        for action in self._held - self._keys:
            release(self.session, action)
        for action in self._keys - self._held:
            press(self.session, action)
        self._held = set(self._keys)
        for _ in range(count):
            self._frames += 1
            self.session.advance(FRAME)
            self.session.compose(FRAME)

    def _named(self, actions):
        """Walking, and sidestepping what is in the way, were taught by the first hint."""
        named = {field for _, field, _, _ in string.Formatter().parse(self._hint)}
        assert set(actions) <= named | {"forward", "right"}, (actions, self._hint)
        return actions

    def hold(self, *actions):
        self._keys.update(self._named(actions))

    def tap(self, *actions):
        """Whoever presses a key looks again before pressing it a second time."""
        tap(self.session, *self._named(actions))
        self._unread.clear()

    def hurry(self, until, most_frames=400):
        for _ in range(most_frames):
            if until():
                break
            tap(self.session, *["faster"] * 6)
            self._frame()
        tap(self.session, "normal_speed")
        self._unread.clear()

    def walk(self):
        slow = np.linalg.norm(self.player.local_velocity) < 1.5 and "forward" in self._held
        self._slow, self._dodging = (self._slow + 1) * slow, max(self._dodging - 1, 0)
        if self._slow > 2:
            self._dodging = 4 + self._frames % 7
        self.hold("right" if self._dodging else "forward")

    def walk_to(self, x, y):
        """In the ship's axes. Returns whether it is there."""
        ship = self.game.ship
        way = ship.position + ship.rotation.apply((x, y, 0)) - self.player.position
        way -= self.player.up * (way @ self.player.up)
        face(self.session, self.player.eye + way)
        if far := np.linalg.norm(way) > 0.8:
            self.walk()
        return not far

    def look_at(self, name):
        face(self.session, self.game.world.position(name, self.game.sim.time))

    def set_assist(self, on):
        while (self.session.weapons.mode != "off") != on:
            self.tap("assist")

    def shoot(self):
        self.hold("fire")
        self._frame(5)
        report = self.session.weapons.report(self.game)
        self._keys.remove("fire")
        self._frame()
        self._unread.clear()
        return report

    @step("^Walk with|^The turret")
    def first_steps(self):
        self.walk()

    @step("^Pick a direction|^You are .* of the way round")
    def lap(self):
        self.walk()
        if "run" in self._held or "{run}" in self._hint:
            self._keys.add("run")

    @step("^Adrift")
    def pick_somewhere(self):
        self.look_at(self.game.world.start.body)
        self.tap("lock")

    @step("^The running targets|takes you (?:both )?to the start")
    def go_home(self):
        self.tap("home")

    @step("point at a running target")
    def shoot_a_runner(self):
        self.set_assist(True)
        point = fixture_target(self.game.sim, self.player.body, RUNNING_TARGET).aim_point
        face(self.session, np.array(point.at(self.game.sim.state.space, self.game.sim.time)[0]))
        self.session.compose(FRAME)
        self.shoot()
        self._frame(6)

    @step("first hold {jump}|^Keep holding {jump}|^Hold {jump} to lift off|^Fly to a moon: hold")
    def climb(self):
        self.hold("jump")
        if "{faster}" in self._hint:
            self.hurry(lambda: False, 1)

    @step("^That is high enough|coming up fast|drifting wide|^Hold {match} to brake")
    def stop(self):
        self.hold("match")

    @step(r"^Keep hovering, and look (\d+)° (up|down)")
    def level_the_aim(self, degrees, way):
        self._keys = set(self._held)
        self.session.look(0, int(degrees) * (1 if way == "up" else -1))
        self._unread.clear()

    @step(r"^Keep hovering. Take the \w+ \({(\w+)}.* set ([\d.]+) m/s")
    def shoot_into_orbit(self, weapon, speed):
        self._keys, weapons = set(self._held), self.session.weapons
        self.tap(weapon)
        self.set_assist(False)
        self.tap(*["more"] * 50)
        for _ in range(50):
            if weapons.setting(self.game) != wording.speed(float(speed)):
                self.tap("less")
        assert self.shoot()[0].endswith("into orbit")

    @step("^That shot is")
    def watch_the_shot(self):
        self._named(["faster"])
        self.hurry(lambda: "orbit" not in self.left or self.game.guide.orbit_share is None)

    @step("^Fly to a moon: take")
    def set_off(self):
        self.board() if self.by_ship else self.hold("jump")

    @step("^Take the ship up")
    def fetch_the_ship(self):
        self.board()

    @step("^Walk up the ramp")
    def board(self):
        ship = self.game.ship
        if not self.by_ship and "moon" in self.left:
            self._keys.add("jump")
            return
        x, y, _ = ship.rotation.inv().apply(self.player.position - ship.position)
        if abs(x) < 0.9 and -10 < y < 0:
            self.walk_to(0, 0)
        else:
            self.walk_to(*((0, -8.5) if y < -6.5 else (np.copysign(6, x), -8.5)))

    @step("^The pilot's seat is at the front")
    def sit(self):
        if self.player.can_sit:
            self.tap("use")
        else:
            self.walk_to(0, 2)

    @step("^Walk down the ramp")
    def disembark(self):
        y = self.player.local_position.y
        self.walk_to(*((1.2, 0) if y > 1.2 and self.player.ship else (0, -9)))

    @step("^Walk about")
    def walk_about(self):
        self.walk_to(1.2, 2 if self._frames % 12 < 6 else -2)

    @step("stand up with {use}|^{use} leaves the seat")
    def stand(self):
        self.tap("use")

    @step("^Lock on to (.*): {lock}")
    def lock_on(self, name):
        session = self.session
        if not self.player.seated:
            self._keys = set(self._held)
            self.look_at(name)
        sighting = session.sightings[self.game.world.body(name).index]
        if sighting.off_axis < 0.01 and not (sighting.hidden or sighting.covered):
            self.tap("lock")
            return
        self.tap("map")
        for _ in range(40):
            session.compose(3.0)
            sighting, mouse = session.sightings[sighting.frame_id], MapMouse()
            if sighting.ahead and max(abs(sighting.x), abs(sighting.y)) < 1:
                mouse.press("mouse1")
                mouse.release(session, sighting.x, sighting.y)
                if self.player.lock == name:
                    break
                session.map_view.orbit(20, 5)
            session.map_view.zoom(1 if max(abs(sighting.x), abs(sighting.y)) < 0.2 else -1)
        assert self.player.lock == name, sighting
        self.tap("map")

    @step("^Look at (.*) and lock on")
    def lock_on_beneath(self, name):
        self.look_at(name)
        self.tap("lock")

    @step("^{autopilot} flies you")
    def engage(self):
        self.tap("autopilot")

    @step("^You are down|^That is too high")
    def wait(self):
        pass

    @step("^Flying to")
    def be_flown(self):
        self._named(["faster"])
        self.hurry(lambda: not self.game.ship.autopilot.phase)

    @step("^To reach (.*), face it")
    def jet_toward(self, name):
        self.look_at(name)
        self.hold("forward")

    @step(" hides (.*). Hold")
    def go_round(self, name):
        self.look_at(name)
        self.session.look(0, -self.player.pitch_deg)
        self.hold("jump", "forward")

    @step("^Let go of the jets|has no pull")
    def come_down(self):
        self.hold("sink")

    @step("^Take the launcher.* point at (.*) in the sky")
    def shoot_a_planet(self, name):
        self.tap("launcher")
        self.set_assist(True)
        weapons = self.session.weapons
        self.look_at(name)
        # The search is on a thread, and a frame here takes no time.
        while weapons.aim.status == "searching":
            time.sleep(0.02)
            self.session.compose(FRAME)
        if not weapons.aim:
            self.diary.append((round(self.game.sim.time, 1), weapons.report(self.game)[0]))
            self.wait_for_a_planet(5)
            return
        self.tap("fire")
        self.hurry(lambda: weapons.last_shot.stopped)
        self._frame(4)

    @step("^No other planet is high in the sky")
    def wait_for_a_planet(self, frames=1):
        self.hurry(lambda: False, frames)

    @step("^{release} hands")
    def release_the_rails(self):
        self.tap("release")
        self._frame(3)
