import math

import numpy as np
import pytest

from ballistics.kernels.vector import vec
from orbits import InputError, Site, load_world
from orbits.app.play.session import Session
from orbits.app.play.warmup import use_first
from orbits.game.actions import (
    AddCrew,
    Fire,
    FireSolved,
    FlyTo,
    Hold,
    LockOn,
    Look,
    ReleaseRails,
    ReturnToStart,
    SetCabinGravity,
    Sit,
    Stand,
    SwitchPlayer,
    Travel,
)
from orbits.game.game import Game
from orbits.game.replay import Replay
from orbits.game.spawning import MAX_CREW
from orbits.sim.assist.aim_assist import AimAssist
from orbits.sim.assist.targets import site_target
from orbits.sim.entities.ship import place_ship
from tests.game.helpers import (
    FAR,
    HOME,
    MOON,
    SUN,
    act,
    bits,
    done,
    lone_planet,
    on_ground,
    small_world,
    take_seat,
)


@pytest.fixture
def game():
    return Game(small_world())


@pytest.mark.parametrize(("draw", "speed"), [(0, 15), (0.25, 22.5), (1, 45)])
def test_the_draw_maps_to_speed_and_the_arrow_keeps_your_own(game, draw, speed):
    act(game, Hold(move=(1, 0)))
    game.step(30)
    act(game, Look(10, -12))
    (position, carried), gaze = game.active_player.muzzle, game.active_player.gaze
    preview = game.sim.preview(game.active_player, speed * gaze)
    (arrow,) = act(game, Fire("bow", draw))
    assert arrow.position == pytest.approx(position) and arrow.velocity == pytest.approx(
        carried + speed * gaze
    )
    game.step(60)
    assert math.dist(arrow.hit.position, preview.hit.position) < 0.01


def test_a_volley_spreads_at_one_speed_and_comes_from_a_pool(game):
    act(game, Look(0, 89))
    carried, gaze = game.active_player.muzzle[1], game.active_player.gaze
    velocities = np.array([arrow.velocity for arrow in act(game, Fire("volley", 1))]) - carried
    # Each leaves a player who has recoiled from those before it.
    for earlier in range(6):
        velocities[earlier + 1 :] += velocities[earlier] * 0.04 / game.active_player.mass
    assert np.linalg.norm(velocities, axis=1) == pytest.approx([45] * 7)
    assert np.degrees(np.arccos(velocities[1:] @ gaze / 45)) == pytest.approx([2.5] * 6)
    for _ in range(30):
        act(game, Fire("volley", 1))
    assert len(game.sim.projectiles) == 96


def test_nothing_fires_faster_than_its_weapon(game):
    assert act(game, FireSolved("bow", (0, 0, 45.1))) == [] and not game.sim.projectiles
    assert len(act(game, FireSolved("bow", (0, 0, 45)))) == 1


def test_the_launcher_reaches_every_body():
    game = Game(load_world())
    speeds = game.weapons["launcher"].slowest, game.weapons["launcher"].fastest
    for name in ("Cinder", "Dune", "Halo", "Frost", "Pebble"):
        for longitude in (125, 305):
            game.active_player.move_to(Site("Meadow", 15, longitude))
            assist = AimAssist(game.sim, game.active_player, "arrow", speeds, background=False)
            assist.target = site_target(game.sim, Site(name, 0, 0), anywhere=True)
            if aim := assist.update():
                break
        assert game.sim.preview(game.active_player, aim.velocity).hit.body == name


def test_controls_reach_the_ship_only_from_its_seat(game):
    act(game, Hold(thrust=(0, 0, 1)))
    game.step(30)
    assert (
        game.ship.landed
        and not act(game, Sit())
        and act(game, FlyTo("Moon")) == "the autopilot is in the ship"
    )
    take_seat(game)
    act(game, Hold(thrust=(0, 0, 1), torque=(0, 0, 0.5)))
    game.step(60)
    assert not game.ship.landed
    act(game, Stand())
    assert not game.ship.controls.thrust.any() and not game.ship.controls.torque.any()
    assert game.ship.controls.damping


def test_thrust_takes_over_from_the_autopilot(game):
    take_seat(game)
    assert act(game, FlyTo("Sun")) == "Sun is a star" and act(game, FlyTo("moon")) is None
    act(game, Hold(torque=(0.1, 0, 0)))
    assert game.ship.autopilot.destination == "Moon"
    act(game, Hold(thrust=(0, 1, 0)))
    assert game.ship.autopilot.phase is None


def test_the_one_you_leave_stands_still(game):
    while act(game, AddCrew()):
        pass
    assert len(game.sim.players) == MAX_CREW
    act(game, Hold(move=(0, 1)))
    act(game, SwitchPlayer())
    act(game, Hold(move=(0, -1)))
    before = [on_ground(game, player.position) for player in game.sim.players]
    game.step(60)
    moved = [
        math.dist(on_ground(game, p.position), start) > 0.01 for p, start in zip(game.sim.players, before)
    ]
    assert moved == [False, True] + [False] * (MAX_CREW - 2)


def test_going_home_leaves_the_ship_to_those_who_fly_it(game):
    act(game, AddCrew())
    take_seat(game)
    act(game, FlyTo("Moon"))
    game.step(200)
    act(game, SwitchPlayer())
    act(game, ReturnToStart())
    assert game.ship.autopilot.phase
    act(game, SwitchPlayer())
    act(game, ReturnToStart())
    assert game.ship.landed == "Home" and not game.ship.crew
    assert on_ground(game) == pytest.approx(90 * np.array(game.world.start.up))


def test_travel_sets_you_down_beside_the_ship_in_daylight():
    game = Game(load_world())
    assert act(game, Travel("Lantern")) == "Lantern is a star"
    for body in (body for body in game.world.bodies[1:] if body.gm):
        assert act(game, Travel(body.name)) is None
        game.step(120)
        assert game.active_player.body == game.ship.landed == body.name and game.active_player.grounded
        assert 4 < math.dist(game.active_player.position, game.ship.position) < 9
        assert game.active_player.up @ game.active_player.position < 0
    assert not done(game)


@pytest.mark.parametrize("ship", [True, False])
@pytest.mark.parametrize("practice", [True, False])
def test_the_file_says_whether_there_is_a_ship_and_a_range(ship, practice):
    game = Game(small_world(start={"ship": ship, "range": practice}))
    assert (bool(game.ship), bool(game.world.fixtures), bool(game.range.turret)) == (ship, practice, practice)
    act(game, SetCabinGravity(False))
    act(game, ReturnToStart())
    game.step(10)
    assert game.active_player.grounded


@pytest.mark.parametrize("radius", [0.5, 1, 2.4, 3, 5, 8, 12, 15, 30, 6e6])
def test_a_game_starts_at_rest_on_a_body_of_any_size(radius):
    game = Game(lone_planet(radius))
    start = on_ground(game)
    assert [event.message for event in game.step(600)] == []
    assert game.active_player.grounded and math.dist(on_ground(game), start) < 0.01
    assert game.ship.landed and not game.ship.crew


@pytest.mark.parametrize("ship", [True, False])
def test_among_stars_alone_you_start_in_orbit_and_are_rescued(ship):
    twin = SUN | {"name": "Twin", "parent": "Sun", "surface_gravity": 50, "orbit": {"radius": 4000}}
    game = Game(small_world(SUN, twin, motion="free", start={"ship": ship}))

    def distance():
        sun, other = (game.world.position(name, game.sim.time) for name in ("Sun", "Twin"))
        return math.dist(game.active_player.position, (3 * sun + other) / 4)

    radius = distance()
    assert bool(game.active_player.ship) == ship and act(game, AddCrew())
    assert game.step(20_000) == []
    assert distance() == pytest.approx(radius, rel=0.05)
    game.active_player.move_to(Site("Sun", 0, 0, 50))
    assert "Player 1 is back in orbit" in [event.message for event in game.step(120)]
    assert distance() == pytest.approx(radius, rel=0.05)


def test_an_edited_world_keeps_the_clock_the_place_and_the_list(game):
    act(game, Hold(move=(0, -1)))
    act(game, ReleaseRails())
    game.step(120)
    edited = game.reloaded(small_world(SUN, HOME | {"radius": 120}, MOON, FAR))
    assert edited.sim.time == game.sim.time and done(edited) == {"rails"}
    assert on_ground(edited) == pytest.approx(on_ground(game) * 120 / 90, abs=0.01)
    assert game.reloaded(small_world(SUN, FAR)).active_player.body == "Far"


def test_an_edit_that_moves_the_planet_keeps_the_view_and_the_motion(game):
    def in_view(game):
        frame, player = game.world.frame("Home", game.sim.time), game.active_player
        return [*(player.position - frame.origin), *(player.velocity - frame.velocity), *player.gaze]

    moved = small_world(SUN, HOME | {"orbit": {"radius": 15000}}, MOON, FAR)
    act(game, Look(100, -30))
    act(game, Hold(jump=True, jet=(0, 0.3, 1)))
    game.step(120)
    assert in_view(game.reloaded(moved)) == pytest.approx(in_view(game), abs=1e-6)

    game.active_player.move_to(game.ship, (0, 1.2, 0))
    act(game, Sit())
    act(game, FlyTo("Moon"))
    game.step(400)
    edited = game.reloaded(moved)
    assert in_view(edited) == pytest.approx(in_view(game), abs=0.5)
    assert edited.active_player.flown_ship.autopilot.destination == "Moon"
    game.step(3600)
    edited = game.reloaded(moved)
    assert edited.ship.landed == "Moon"
    assert edited.ship.collider["position"] == pytest.approx(game.ship.collider["position"], abs=0.05)
    assert game.reloaded(small_world(SUN, HOME)).ship.landed == "Home"


@pytest.mark.parametrize("edit", [{"day": 350}, {"axial_tilt": 40}, {}], ids=str)
def test_an_edit_of_the_spin_leaves_whatever_is_in_flight_alone(edit):
    game = Game(small_world(), time=600)
    home = game.world.frame("Home", 600)
    place_ship(game.ship, home.origin + vec((190, 0, 0)), home.velocity + vec((0, 20, 0)))
    game.active_player.move_to(Site("Home", 30, 40, 500))
    act(game, LockOn("Moon"))
    act(game, Hold(turn=(0.3, 0.5, 1)))
    game.step(50)
    edited = game.reloaded(small_world(SUN, HOME | edit, MOON, FAR))
    act(game, Hold())
    for one in (game, edited):
        one.step(120)
    for name in ("position", "velocity", "up", "gaze"):
        assert getattr(edited.active_player, name) == pytest.approx(
            getattr(game.active_player, name), abs=1e-6
        )
    assert edited.ship.position == pytest.approx(game.ship.position, abs=1e-6)
    assert edited.active_player.lock == edited.ship.lock == "Moon"


def test_a_late_save_with_the_rails_released_keeps_its_weapons_and_never_looks_back(tmp_path):
    game = Game(load_world("clockwork"), time=6000)
    act(game, ReleaseRails())
    game.save(tmp_path / "late")
    loaded = Game.load(tmp_path / "late", like=game.world)
    use_first(Session(loaded))
    assert loaded.weapons == game.weapons
    assert loaded.world.remoteness(0.0) >= 6000 // loaded.world.look_ahead


def test_warp_changes_no_outcome():
    slow, fast = Game(small_world()), Game(small_world())
    for game, warp in ((slow, 1), (fast, 100)):
        act(game, Look(135, 0))
        act(game, Hold(move=(0, 0.3)))
        for _ in range(1500 // warp):
            game.step(warp)
    assert slow.sim.projectiles and bits(slow.sim) == bits(fast.sim)


def test_an_edit_keeps_the_crew_and_every_shot(game):
    def local(game, thing):
        return on_ground(game, thing.position)

    act(game, Look(6, -1))
    (in_target,) = act(game, Fire("bow", 1))
    act(game, Look(170, -30))
    (in_ground,) = act(game, Fire("bow", 1))
    game.step(60)
    act(game, AddCrew())
    act(game, SwitchPlayer())
    game.active_player.move_to(game.ship, (0.5, -1, 0))
    act(game, Fire("ball", 0))
    game.apply(game.sim.players[0], Look(0, 100))
    game.apply(game.sim.players[0], Fire("bow", 0.5))
    game.step(2)
    assert (in_target.hit.part, in_ground.hit.part) == ("still target", "ground")

    edited = game.reloaded(small_world(SUN, HOME | {"look": {"colours": ["#ff0000"]}}, MOON, FAR))
    assert edited.active_player.index == 1 and edited.ship.crew == [edited.active_player]
    assert edited.guide.progress.shots == game.guide.progress.shots
    for ticks in (0, 900):
        for one in (game, edited):
            one.step(ticks)
        before, after = ([*one.sim.players, *one.sim.projectiles] for one in (game, edited))
        for old, new in zip(before, after, strict=True):
            assert local(edited, new) == pytest.approx(local(game, old), abs=1e-3)
    assert [shot.hit.part for shot in edited.sim.projectiles[:2]] == ["still target", "ground"]

    grown = game.reloaded(small_world(SUN, HOME | {"radius": 120}, MOON, FAR))
    grown.step(60)
    target = next(solid for _, solid in grown.world.fixtures if solid.name == "still target")
    assert math.dist(local(grown, grown.sim.projectiles[0]), target.centre) < target.bound
    assert np.linalg.norm(local(grown, grown.sim.projectiles[1])) == pytest.approx(120.02, abs=1e-3)
    assert len(game.reloaded(small_world(SUN, FAR)).sim.projectiles) == 1, "the ball in the cabin"


def test_any_player_can_act_and_tick_off_the_list(tmp_path):
    game = Game(lone_planet(30, start={"ship": False, "range": False}))
    other = act(game, AddCrew())
    game.apply(other, Hold(move=(0, 1)))
    game.step(int(math.tau * 30 / 4 * 60))
    assert done(game) == {"lap"} and game.active_player.walked == 0
    game.recording.save(tmp_path / "a")
    replay = Replay.open(tmp_path / "a")
    replay.step(replay.length)
    assert bits(replay.game.sim) == bits(game.sim)


def test_a_recycled_shot_never_becomes_another(game):
    (first,) = act(game, Fire("ball", 0))
    for _ in range(96):
        (last,) = act(game, Fire("bow", 0))
    assert first.expired and not last.expired and game.sim.projectiles[first.index] is last
    for name in ("position", "velocity", "kind", "stopped", "hit"):
        with pytest.raises(InputError, match="expired"):
            getattr(first, name)
