"""A sparse matrix whose product comes out in lanes: how values pass between bodies and their pairs.

Moving them one at a time would cost more than the arithmetic that they are moved for.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ballistics.kernels import inlined
from ballistics.kernels.vector import ZERO, Array, Vec
from orbits.nbody.lanes import WIDTH, aligned_zeros, blocks_for, filled, load, load_in_lane

Indices = NDArray[np.int64]


class SparseMatrix(NamedTuple):
    """Square tiles of `WIDTH` rows and columns, of which those that are all zero are left out."""

    starts: Indices
    """The first tile of each block of rows, and then the number of tiles."""
    sources: Indices
    """Each tile's block of columns."""
    tiles: Array
    """(tile, column, lane)"""

    @staticmethod
    def of(shape: tuple[int, int], rows: Indices, columns: Indices, values: Array) -> "SparseMatrix":
        """No place may be given twice."""
        across = max(blocks_for(shape[1]), 1)
        places = rows // WIDTH * across + columns // WIDTH
        used = np.bincount(places).nonzero()[0]
        tiles = aligned_zeros(len(used), WIDTH, WIDTH)
        tiles[used.searchsorted(places), columns % WIDTH, rows % WIDTH] = values
        return SparseMatrix(
            used.searchsorted(np.arange(blocks_for(shape[0]) + 1) * across), used % across, tiles
        )

    @staticmethod
    def from_dense(matrix: Array) -> "SparseMatrix":
        rows, columns = matrix.nonzero()
        return SparseMatrix.of((len(matrix), matrix.shape[1]), rows, columns, matrix[rows, columns])


@inlined
def product(matrix: SparseMatrix, vectors: Array, block: int) -> Vec:
    """One block of the matrix times vectors that are (block, 3, lane)."""
    total, tile, stop = ZERO * filled(0.0), matrix.starts[block], matrix.starts[block + 1]
    while tile < stop:
        source = matrix.sources[tile]
        for column in range(WIDTH):
            total += load_in_lane(vectors, (source,), column) * load(matrix.tiles, (tile, column))
        tile += 1
    return total
