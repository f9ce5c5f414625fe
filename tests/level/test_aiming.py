"""Aiming from one gravity into another, and round structures."""

import json
import math

import numpy as np
import pytest
import trimesh

from orbits import Simulation, aim, predict
from orbits.aiming.goals import FixedSpeed, FixedTime
from orbits.lab import trial
from orbits.sim.assist.aim_assist import AimAssist
from orbits.sim.assist.targets import site_target
from tests.level.levels import AXES, at, export, level, piece, site, spinning_planet

WEST, DOWN, EAST = (np.array(pull, float) for pull in ([-14, 0, 0], [0, 0, -9], [12, 0, 3]))
SLABS = [
    piece((0, 10 * row, 31), [60, 10, 60], gravity=list(pull), blend=0)
    for row, pull in enumerate((DOWN, WEST, EAST))
]
"""Three gravities in a row, with hard edges at 5 and 15 m north. None pulls north or south."""
CROSSWIND = piece((6, 10, 5), [8, 10, 10], gravity=[-22, 0, 0], blend=0)
SCREEN = [piece((0, 10, 6), [4, 0.3, 12], name="screen"), piece((0, 16, 5), [5, 12, 0.3], name="awning")]


def landing(world, throws, shot, kind="point"):
    position, velocity = world.locate(throws.origin, shot.launch_time)
    return predict(world, position, velocity + shot.velocity, duration=shot.time + 1, kind=kind).hit


@pytest.mark.parametrize("gravity", [9.8, 0], ids=["planet", "massless"])
def test_a_shot_through_three_gravities_is_three_parabolas(gravity):
    start, end = np.array([0.0, 0, 20]), np.array([3.0, 22, 24])
    shots = aim(level(SLABS, gravity=gravity), site(start), site(end), speed=16)
    assert shots, shots.reason
    for shot in shots:
        position, velocity = start, AXES @ shot.velocity
        for metres, pull in ((5, DOWN), (10, WEST), (7, EAST)):
            seconds = metres / velocity[1]
            position, velocity = (
                position + (velocity + pull * seconds / 2) * seconds,
                velocity + pull * seconds,
            )
        if abs(shot.time - 22 / (AXES @ shot.velocity)[1]) < 1e-4:
            assert math.dist(position, end) < 0.001 and shot.speed == pytest.approx(16, rel=1e-12)
            return
    pytest.fail("no shot keeps to the zones")


def test_a_crosswind_carries_a_shot_round_a_screen():
    ends = site((0, 0, 1.5)), site((0, 18, 2))
    assert not aim(spinning_planet([], SCREEN), *ends, max_speed=25, max_flight_time=3)
    world = spinning_planet([CROSSWIND], SCREEN)
    throws = aim(world, *ends, max_speed=25, kind="arrow")
    assert throws, throws.reason
    for shot in throws:
        position, velocity = world.locate(throws.origin, 0)
        flight = predict(world, position, velocity + shot.velocity, duration=shot.time, kind="arrow")
        assert (
            flight.hit is None and math.dist(flight.points[-1], world.locate(ends[1], shot.time)[0]) < 0.001
        )


@pytest.mark.parametrize("kind", ["point", "ball"])
def test_from_a_ceiling_to_the_far_face_of_a_wall(kind):
    zones = [
        piece((0, 0, 6), [10, 10, 8], gravity=[0, 0, 9.8], blend=0.5),
        piece((0, 19, 6), [12, 8, 12], gravity=[0, -15, 6], blend=0),
    ]
    world = level(
        zones, [piece((0, 0, 10.5), [6, 6, 1], name="roof"), piece((0, 14.5, 4), [4, 1, 8], name="wall")]
    )
    throws = aim(world, site((0, 0, 10)), site((0.5, 15, 5)), max_speed=30, kind=kind)
    assert throws, throws.reason
    for shot in throws:
        hit = landing(world, throws, shot, kind)
        assert (
            hit.part == "wall" and math.dist(hit.position, at((0.5, 15 + world.kind(kind).radius, 5))) < 0.01
        )


@pytest.mark.parametrize("depth", [-1e-4, 1e-4])
def test_a_spot_on_a_model_is_hit_from_outside(tmp_path, depth):
    world = level(
        [], [piece((0, 12, 3), model=export(tmp_path / "crate.glb", trimesh.creation.box((2, 2, 2))))]
    )
    throws = aim(world, site((0, 0, 2)), site((0.2, 11 + depth, 3.3)), max_speed=30, kind="arrow")
    assert math.dist(landing(world, throws, throws[0], "arrow").position, at((0.2, 10.98, 3.3))) < 0.01


@pytest.mark.parametrize("goal", [FixedSpeed(22), FixedSpeed(22, high=True), FixedTime(1.2)], ids=str)
def test_aim_assist_finds_the_way_round_and_keeps_it_while_walking(goal):
    sim = Simulation(spinning_planet([CROSSWIND], SCREEN))
    player = sim.add_player(site((0, 0, 0)))
    assist = AimAssist(sim, player, speeds=(1, 45), background=False)
    assist.goal, assist.target = goal, site_target(sim, site((0, 18, 2)))
    player.controls.move = (0, 0.3)
    for _ in range(10):
        sim.step()
        shot = assist.update()
        assert shot, shot.reason
    flight = sim.preview(player, shot.velocity, kind="arrow", duration=shot.time)
    assert flight.hit is None and math.dist(flight.points[-1], shot.impact) < 0.01


def test_an_arc_through_a_zone_that_is_followed_on_foot_is_the_one_solved_afresh():
    sim = Simulation(spinning_planet([CROSSWIND], []))
    player = sim.add_player(site((0, 0, 0)))

    def assist():
        made = AimAssist(sim, player, speeds=(1, 45), background=False)
        made.goal, made.target = FixedSpeed(25), site_target(sim, site((0, 18, 2)))
        return made

    following = assist()
    player.controls.move = (1, 0.3)
    for _ in range(90):
        sim.step()
        assert following.update().velocity == pytest.approx(assist().update().velocity, abs=1e-3)


def test_a_ray_picks_a_named_target_behind_a_screen():
    sim = Simulation(level([], SCREEN, target=[piece((0, 18, 2), name="Bell")]))
    assist = AimAssist(sim, player := sim.add_player(site((0, 0, 0))))
    assert assist.point(player.eye, at((0.2, 18, 2)) - player.eye).name == "Bell"
    assert "screen" in assist.point(player.eye, at((1.5, 18, 2)) - player.eye).name


def test_a_trial_hits_inside_a_zone_that_covers_the_planet():
    world = level([piece((0, 0, -200), 520, shape="sphere", gravity=[4, 0, -7], blend=0)])
    assert trial(world, shots=2, targets=["still", "moving"]).passed


def test_the_command_takes_named_targets_and_draws_the_level(command, tmp_path):
    (tmp_path / "yard.toml").write_text(
        """
        [[body]]
        name = "Home"
        radius = 200
        surface_gravity = 9.8
        zone = [{ name = "Gust", site = [0, 1.5, 4], size = 8, gravity = [0, 9, 0] }]
        structure = [{ site = [0, 2, 1], shape = "torus", size = [3, 3, 0.5] }]
        target = [{ name = "Mark", site = [0, 0, 1] }, { name = "Bell: big", site = [0, 4, 3], radius = 0.8 }]
        """,
        encoding="utf-8",
    )
    arguments = ("aim", "yard.toml", "--from", "home:mark", "--max-speed", "72 km/h", "--to")
    status, output, _ = command(*arguments, "Home:Bell: big", "--plot", "yard.svg", "--json")
    shot = json.loads(output)["shots"][0]
    assert status == 0 and shot["speed"] <= 20 and shot["forgiveness"]["hit_radius"] == 0.8
    assert (
        math.dist(shot["impact"], 203 * np.array([math.cos(math.radians(4)), math.sin(math.radians(4)), 0]))
        < 1e-6
    )
    assert "Gust" in (tmp_path / "yard.svg").read_text(encoding="utf-8")
    status, _, errors = command(*arguments, "Home:Marc")
    assert status == 2 and '"Mark"' in errors
