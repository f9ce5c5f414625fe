"""Working a session as a person would."""

from types import SimpleNamespace

from ballistics.kernels.vector import vec
from orbits.app.play import controls


def run(session, seconds, fps=20):
    for _ in range(max(round(seconds * fps), 1)):
        session.advance(1 / fps)
        session.compose(1 / fps)


def press(session, name):
    controls.press(SimpleNamespace(files=SimpleNamespace(session=session)), name)


def release(session, name):
    controls.release(SimpleNamespace(files=SimpleNamespace(session=session)), name)


def tap(session, *actions):
    for action in actions:
        press(session, action)
        release(session, action)


def hold(session, actions, seconds, fps=20):
    for action in actions.split():
        press(session, action)
    run(session, seconds, fps)
    for action in actions.split():
        release(session, action)


def face(session, point):
    session.look(*session.player.turn_toward(vec(point - session.player.eye)))
    session.compose(0.0)


def take_the_seat(session):
    session.player.move_to(session.game.ship, (0, 1.2, 0))
    tap(session, "use")
    run(session, 1)
    assert session.player.seated


def height(player):
    world = player.sim.world
    return world.site_at(player.body, player.position, player.sim.time).height


def said(session):
    return "\n".join(message.text for message in session.messages.shown)
