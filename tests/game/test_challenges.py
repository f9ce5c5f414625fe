"""The rules of challenges, on worlds made for them."""

import math

import pytest

from orbits import Site
from orbits.errors import InputError
from orbits.game.actions import Fire, Hold, Look, Travel
from orbits.game.exploring.explorer import Explorer
from orbits.game.exploring.logbook import Logbook
from orbits.game.game import Game
from orbits.sim.physics.player_controls import JET_ACCELERATION

MOON = {"name": "Moon", "parent": "Yard", "radius": 20, "surface_gravity": 2, "orbit": {"radius": 9000}}
BELL = {"name": "Bell", "site": [0, 0], "offset": [0, 0, 12], "radius": 1}


@pytest.fixture
def yard(make_world):
    def build(landmarks=(), start=None, opening=None, **challenge):
        own = {"target": [BELL], "landmark": list(landmarks)}
        own["challenge"] = [{"name": "Try", "site": [0, 0], **challenge}] * bool(challenge)
        return make_world(
            {"name": "Yard", "radius": 2000, "surface_gravity": 10, **own},
            MOON,
            start={"body": "Yard", "latitude": 0, "longitude": 0, "range": False, **(start or {})},
            opening=opening,
        )

    return build


def begin(world):
    explorer = Explorer(Game(world), Logbook())
    explorer.step(12)
    return explorer


def act(explorer, action):
    return explorer.game.apply(explorer.game.active_player, action)


def best(explorer):
    return explorer.logbook.best(explorer.game.world.level.challenges[0])


@pytest.mark.parametrize("chunk", [1, 4, 45])
def test_delta_v_is_the_jets_acceleration_times_their_time_however_ticks_are_grouped(yard, chunk):
    explorer = begin(yard(reach="Yard:Bell", record="delta_v"))
    act(explorer, Hold(jet=(0, 0, 1)))
    for ticks in (*[chunk] * (77 // chunk), 77 % chunk):
        explorer.step(ticks)
    act(explorer, Hold())
    explorer.step(120)
    assert best(explorer) == pytest.approx(JET_ACCELERATION * 77 / 60)


def test_an_attempt_past_a_limit_is_reported_and_keeps_no_record(yard):
    explorer = begin(yard(reach="Yard:Bell", most={"delta_v": 5}))
    act(explorer, Hold(jet=(0, 0, 1)))
    explorer.step(180)
    assert best(explorer) is None and [each.overrun for each in explorer.results] == ["delta_v"]


def test_walking_away_from_a_mark_is_no_failure(yard):
    explorer = begin(yard(reach="Yard:Bell", most={"time": 1}))
    act(explorer, Hold(move=(1, 0)))
    explorer.step(240)
    assert not explorer.results and not explorer.journeys


def test_travel_from_the_map_wins_nothing(yard):
    explorer = begin(yard(reach="Moon"))
    assert explorer.journeys
    act(explorer, Travel("Moon"))
    explorer.step(120)
    assert explorer.game.active_player.body == "Moon" and best(explorer) is None and not explorer.journeys


def test_a_shot_counts_only_from_the_mark_and_is_scored_by_its_launch_speed(yard):
    explorer = begin(yard(hit="Yard:Bell", radius=0.4, most={"speed": 30}))
    player = explorer.game.active_player

    def shoot_up(draw):
        act(explorer, Look(0, 89))
        act(explorer, Fire("bow", draw))
        explorer.step(90)
        return best(explorer)

    player.move_to(Site("Yard", math.degrees(-0.6 / 2000), 0))
    assert shoot_up(0.2) is None
    player.move_to(Site("Yard", 0, 0))
    explorer.step(6)
    assert shoot_up(1) is None and explorer.results.pop().overrun == "speed"
    assert shoot_up(0.5) == pytest.approx(30)
    assert shoot_up(0.1) == pytest.approx(18)
    assert shoot_up(0.2) == pytest.approx(18) and explorer.results[-1].record_before == pytest.approx(18)


def test_a_shot_that_falls_back_on_its_thrower_has_made_no_lap(yard):
    explorer = begin(yard(hit="yourself", within=5))
    act(explorer, Look(0, 89))
    act(explorer, Fire("bow", 0))
    explorer.step(300)
    assert best(explorer) is None and not explorer.shots


def test_watching_changes_nothing_and_a_save_keeps_the_keys(yard, tmp_path):
    landmarks = [{"name": "Here", "site": [0, 0], "signal": "2 km"}]
    world = yard(landmarks, opening={"facing": "Yard:Here"}, reach="Yard:Bell", most={"time": "1 min"})
    plain, explorer = Game(world), Explorer(Game(world), Logbook())
    for game, runner in ((plain, plain), (explorer.game, explorer)):
        runner.step(12)
        game.apply(game.active_player, Hold(jet=(0, 0, 1)))
        runner.step(200)
    assert best(explorer) and explorer.game.sim.fingerprint() == plain.sim.fingerprint()
    plain.save(tmp_path / "game.save")
    assert Game.load(tmp_path / "game.save").world.spec.model_dump() == world.spec.model_dump()


def test_a_challenges_target_is_not_one_of_the_guides(yard):
    assert Game(yard()).guide.targets.count == 1 and Game(yard(hit="yard:bell")).guide.targets.count == 0


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"radius": 2}, "has no goal; add hit, reach or land"),
        ({"hit": "Moon", "land": "Moon"}, "has both hit and land"),
        ({"hit": "Mon"}, r'key challenge\[1\].hit: no body is called "Mon"; did you mean "Moon"'),
        ({"reach": "Yard:Bel"}, 'Yard has no target called "Bel"; did you mean "Bell"'),
        ({"reach": "Bell"}, 'needs the body too; write "Yard:Bell"'),
        *(
            ({"reach": goal, "landmarks": [{"name": "Gate", "site": [0, 0]}]}, '"Gate" is a landmark; put a')
            for goal in ("Gate", "Yard:Gate")
        ),
        ({"hit": "Moon", "offset": [0, 0, -30]}, r"challenge\[1\]: is 30 m under the ground"),
        ({"reach": "yourself"}, 'no body is called "yourself"'),
        ({"hit": "Moon", "record": "delta_v"}, "has no delta_v; use speed or time"),
        ({"land": "Moon", "most": {"speed": 3}}, "has no speed; use delta_v or time"),
        ({"land": "Moon", "most": {"deltav": 3}}, 'did you mean "delta_v"'),
        ({"hit": "Moon", "within": 3}, 'within, which is for hit = "yourself"'),
        ({"land": "Moon", "start": {"ship": False}}, "needs a ship"),
        ({"hit": "Moon", "words": "a" * 401}, "at most 400 characters"),
        ({"landmarks": [{"name": name, "site": [0, 0]} for name in "Aa"]}, 'two landmarks called "A"'),
        (
            {"opening": {"facing": "Yard:Tower"}},
            'opening.facing: Yard has no landmark or target called "Tower"',
        ),
        ({"opening": {"view": "chart"}}, "choose from surface, map"),
    ],
)
def test_mistakes_name_the_key_and_the_remedy(yard, keys, message):
    with pytest.raises(InputError, match=message):
        yard(**keys)


def test_check_lists_landmarks_challenges_and_the_opening(command):
    status, text, _ = command("check", "lantern")
    assert status == 0 and "Note:" not in text and "It opens on the surface" in text
    assert "land on Meadow using at most 110 m/s of Δv; the record is Δv" in text
    assert "The Hollow" in text and "found within 17 m, heard from anywhere" in text and "12 shapes" in text
