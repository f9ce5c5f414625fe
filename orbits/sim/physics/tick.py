"""The order of events in a tick."""

from ballistics.kernels import jitable, kernel
from ballistics.kernels.vector import put, vec
from orbits.sim.physics.player_pairs import bump_players
from orbits.sim.physics.player_placement import place_player
from orbits.sim.physics.player_step import move_player
from orbits.sim.physics.projectile_step import move_projectile, place_projectile
from orbits.sim.physics.ship_pairs import collide_ships
from orbits.sim.physics.ship_step import move_ship, place_collider
from orbits.sim.state import DT, State
from orbits.world.ephemeris import locate_bodies
from orbits.world.frames import put_quat, quat
from orbits.world.tables import Record


@jitable
def _drive_bodies(state: State) -> None:
    """Each body moves by the velocity that takes it to its next rail point, so no error accumulates."""
    for body in range(len(state.after)):
        state.before[body] = state.after[body]
    locate_bodies(state.space.world, state.clock[0].next_time, state.after)
    for body in range(len(state.after)):
        position = vec(state.before[body].position)
        drive = (vec(state.after[body].position) - position) / DT
        put(state.drive[body], drive)
        put(state.after[body].position, position + drive * DT)


@jitable
def _remember(occupant: Record) -> None:
    put(occupant.last_position, vec(occupant.position))
    put(occupant.last_local_position, vec(occupant.local_position))
    put(occupant.last_local_velocity, vec(occupant.local_velocity))


@kernel
def run_ticks(state: State, count: int) -> int:
    """Run up to `count` ticks, stopping after one that has an event. Returns how many ran."""
    clock = state.clock[0]
    for done in range(count):
        clock.ticks += 1
        clock.next_time = clock.start + clock.ticks * DT
        _drive_bodies(state)
        # Occupants go first, because a ship's motion answers to theirs.
        for row in range(len(state.players)):
            player = state.players[row]
            _remember(player)
            put_quat(player.last_attitude, quat(player.attitude))
        bump_players(state)
        for row in range(len(state.players)):
            move_player(state, state.players[row])
        for row in range(len(state.projectiles)):
            _remember(state.projectiles[row])
            move_projectile(state, state.projectiles[row], state.flights[row])
        for row in range(len(state.ships)):
            ship = state.ships[row]
            put(ship.last_position, vec(ship.position))
            put_quat(ship.last_attitude, quat(ship.attitude))
            move_ship(state, ship)
        collide_ships(state)
        for row in range(len(state.ships)):
            place_collider(state, state.ships[row])
        for row in range(len(state.players)):
            place_player(state, state.players[row])
        for row in range(len(state.projectiles)):
            place_projectile(state, state.projectiles[row], state.flights[row])
        clock.time = clock.next_time
        if clock.has_event:
            return done + 1
    return count
