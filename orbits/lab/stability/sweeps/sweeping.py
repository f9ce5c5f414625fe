"""A verdict for every point of a grid over one or two values of a world file."""

import hashlib
import itertools
import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import asdict, dataclass, field
from typing import Any

from numpy.typing import ArrayLike

from orbits.errors import InputError, plain
from orbits.files import FilePath
from orbits.lab.sources import WorldSource, as_world
from orbits.lab.stability.editing import Setting, edited_world, find_setting, stripped, without
from orbits.lab.stability.sweeps.journal import Cell, open_journal, still_stands
from orbits.lab.stability.tables import inert, write_table
from orbits.lab.stability.verdicts.release import Release, choose_span, require_finishable
from orbits.lab.stability.verdicts.runs import Progress
from orbits.lab.stability.verdicts.verdict import judge
from orbits.lab.stability.workers.pool import as_finished, open_workers
from orbits.nbody.system import finite
from orbits.units import WorldUnits
from orbits.world.schema import WorldSpec
from orbits.world.world import World

FORMAT = 1
MAX_CELLS = 250_000
LARGEST = 1e45
"""No key of a world takes more."""


@dataclass(frozen=True)
class StabilityMap:
    world: str
    axes: dict[str, tuple[float, ...]]
    duration: float
    cells: tuple[Cell, ...]
    """The last axis runs fastest."""
    resumed: int
    """How many cells came from the journal."""
    _settings: tuple[Setting, ...] = field(repr=False, compare=False)
    _units: WorldUnits = field(repr=False, compare=False)

    @property
    def counts(self) -> dict[str, int]:
        return dict(Counter(cell.verdict for cell in self.cells).most_common())

    def as_dict(self) -> dict[str, Any]:
        """What `sweep --json` prints."""
        shown = {key: value for key, value in asdict(self).items() if not key.startswith("_")}
        return {"format": FORMAT, "counts": self.counts} | shown

    def plot(self, path: FilePath) -> None:
        """Draw survival time and MEGNO to a .png, .svg or .pdf file."""
        from orbits.lab.stability.sweeps.map_plot import plot_map

        varied = dict(zip(self._settings, self.axes.values()))
        plot_map(self.world, self.duration, varied, self.cells, self._units, path)

    def save_csv(self, path: FilePath) -> None:
        rows = (
            [*cell.values, cell.verdict, cell.survival_time, cell.megno, cell.event, inert(cell.reason)]
            for cell in self.cells
        )
        write_table(path, "table", [*self.axes, "verdict", "survival_time", "megno", "event", "reason"], rows)


def sweep(
    world: WorldSource,
    vary: Mapping[str, ArrayLike],
    *,
    duration: float | str | None = None,
    orbits: float | None = None,
    of: str | None = None,
    journal: FilePath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> StabilityMap:
    """Judge a world for every combination of values, such as `{"Pebble.orbit.radius": [200, 300, 400]}`.

    Values and the duration may carry units, as in `"0.7 AU"`; results are in those of bare numbers.
    Every cell runs for the same time, chosen for the unchanged world as in `check_stability`. Finished cells
    are added to the file `journal`, and any found there are not run again. The work goes to `jobs` cores (by
    default all), or to the Dask cluster whose scheduler is at the address given.
    """
    world = as_world(world)
    # Leaving out what cannot change a verdict lets a repainted world keep its finished cells.
    spec, axes = stripped(world.spec), _checked_axes(world.spec, vary)
    duration = choose_span(world, duration, orbits, of).duration
    job, grid = (spec, tuple(axes), duration), list(itertools.product(*axes.values()))
    # The start is part of the ground, which is levelled there.
    ground = spec if any(body.detail for body in world.bodies) else without(spec, {"start"}, set())
    keys = _keys([FORMAT, "by orbits", ground.model_dump(), list(axes), duration], grid)
    first_keys = _keys([FORMAT, _as_first_keyed(spec, world), list(axes), duration], grid)
    with open_journal(journal) as (finished, add):
        cells = {}
        for values in grid:
            if (cell := finished.get(keys[values])) or (
                (cell := finished.get(first_keys[values]))
                and still_stands(cell, _cell_world(*job[:2], values))
            ):
                cells[values] = cell
        resumed = len(cells)
        if waiting := [values for values in keys if values not in cells]:
            with open_workers(jobs, scheduler) as (pool, checkpoint):
                for cell in _run_cells(pool, (*job, checkpoint), waiting):
                    cells[cell.values] = cell
                    if cell.verdict != "failed":  # the cause may be gone next time, as with a lost worker
                        add(keys[cell.values], cell)
                    if progress:
                        progress(len(cells) / len(keys))
    named = {str(setting): values for setting, values in axes.items()}
    found = tuple(cells[values] for values in grid)
    return StabilityMap(world.name, named, duration, found, resumed, tuple(axes), world.units)


def _as_first_keyed(spec: WorldSpec, world: World) -> dict[str, Any]:
    """The first journals were keyed without the ground, and judged by encounters. Nor did they know stations
    at L4 and L5, such as `lantern` has gained, which disturb nothing and which the quick criteria cover."""
    data = without(spec, {"start"}, {"terrain"}).model_dump()
    stations = [
        body.orbit and body.orbit.at in ("L4", "L5") and not world.body(body.name).gm for body in spec.body
    ]
    return data | {"body": [body for body, station in zip(data["body"], stations) if not station]}


def _keys(question: list[Any], grid: list[tuple[float, ...]]) -> dict[tuple[float, ...], str]:
    stamp = hashlib.sha256(json.dumps(question).encode()).digest()
    return {values: hashlib.sha256(stamp + repr(values).encode()).hexdigest()[:32] for values in grid}


def _checked_axes(spec: WorldSpec, vary: Mapping[str, ArrayLike]) -> dict[Setting, tuple[float, ...]]:
    axes = {}
    for name, values in vary.items():
        setting = find_setting(spec, name)
        if isinstance(values, list | tuple):
            values = [setting.value_of(value) if isinstance(value, str) else value for value in values]
        axes[setting] = finite(plain(name), values)
    if len(axes) not in (1, 2) or len(axes) < len(vary):
        raise InputError("vary one value, or two different ones")
    if any(values.ndim != 1 or not values.size for values in axes.values()):
        raise InputError("each varied value needs a list of one number or more")
    if any(abs(values).max() > LARGEST for values in axes.values()):
        raise InputError(f"a varied value must be at most {LARGEST:g} in size")
    check_size([values.size for values in axes.values()])
    return {setting: tuple(sorted(set(values.tolist()))) for setting, values in axes.items()}


def check_size(counts: Sequence[int]) -> None:
    if math.prod(counts) > MAX_CELLS:
        raise InputError(f"{math.prod(counts):,} cells are too many; the limit is {MAX_CELLS:,}")


Job = tuple[WorldSpec, tuple[Setting, ...], float, Progress | None]


def _run_cells(pool: Executor, job: Job, grid: list[tuple[float, ...]]) -> Iterator[Cell]:
    for values, future in as_finished(pool, run_cell, job, grid):
        error = future.exception()  # which raises if the whole pool is gone
        if error and not isinstance(error, ImportError):  # a faulty installation is not the cell's fault
            yield Cell(values, "failed", str(error) or type(error).__name__)
        else:
            yield future.result()


def _cell_world(spec: WorldSpec, settings: tuple[Setting, ...], values: tuple[float, ...]) -> World:
    return edited_world(spec, dict(zip(settings, values)), "this cell")


def run_cell(job: Job, values: tuple[float, ...]) -> Cell:
    spec, settings, duration, checkpoint = job
    release = Release.of(_cell_world(spec, settings, values))
    require_finishable(release, duration)
    outcome = judge(release, duration, checkpoint, every_body=False)
    verdict, reason, _, survival_time, cause = outcome.world
    megno = max(divergence.megno for run in outcome.runs for divergence in run.watched.divergences)
    return Cell(values, verdict, reason, survival_time, megno, cause.kind if cause else None)
