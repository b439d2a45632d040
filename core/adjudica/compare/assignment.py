"""The one-to-one assignment behind every comparison.

A match rule turns two sides' items into `Edges`, the pairs that may match, and `assign` chooses
among them. Give it a whole corpus in one call: SciPy costs more per call than a small document
does. SciPy is also slow to import, so it is loaded only when some item has a choice of partners.
"""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from adjudica.stats.intervals import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Bools = NDArray[np.bool_]


class Edges(NamedTuple):
    """Pairs of items, by number. Both sides share one numbering.

    Between two annotators, the first takes the gold's place.
    """

    gold: Ints
    predicted: Ints

    @staticmethod
    def of(pairs: Iterable[tuple[int, int]]) -> "Edges":
        return Edges(*np.fromiter(pairs, np.dtype((np.intp, 2))).T)

    def pairs(self) -> Iterator[tuple[int, int]]:
        return zip(self.gold.tolist(), self.predicted.tolist(), strict=True)

    def select(self, chosen: Bools | Ints) -> "Edges":
        return Edges(self.gold[chosen], self.predicted[chosen])


def assign(edges: Edges, weights: Floats | None = None) -> Edges:
    """Match items one to one: as many as possible, or else for the largest total weight.

    `weights` has a positive number for each edge.
    """
    contested = _are_contested(edges)
    if not contested.any():
        return edges
    rivals = edges.select(contested)
    winners = [_largest(rivals)] if weights is None else _heaviest(rivals, weights[contested])
    return Edges(*map(np.concatenate, zip(edges.select(~contested), *winners, strict=True)))


def components(edges: Edges, size: int) -> Ints:
    """Give each of `size` items a number below `size`, the same for those that edges connect."""
    if not _are_contested(edges).any():
        numbers = np.arange(size)
        numbers[edges.predicted] = edges.gold
        return numbers
    from scipy.sparse.csgraph import connected_components

    return connected_components(_adjacency(edges, size), directed=False)[1].astype(np.intp)


def group_positions(keys: Ints) -> Iterator[tuple[int, Ints]]:
    """Yield each distinct key, in sorted order, with the positions that hold it."""
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]), strict=False)


def _are_contested(edges: Edges) -> Bools:
    """Say of each edge whether it shares an item with another."""
    degrees = np.bincount(np.concatenate(edges))
    return np.asarray(degrees[edges.gold] + degrees[edges.predicted] > 2)


def _largest(edges: Edges) -> Edges:
    from scipy.sparse.csgraph import maximum_bipartite_matching

    partners = maximum_bipartite_matching(_adjacency(edges, _size(edges)), perm_type="column")
    return Edges(np.flatnonzero(partners >= 0), partners[partners >= 0].astype(np.intp))


def _heaviest(edges: Edges, weights: Floats) -> Iterator[Edges]:
    """Solve each connected component apart, since the solver takes a dense matrix."""
    from scipy.optimize import linear_sum_assignment

    for _, component in group_positions(components(edges, _size(edges))[edges.gold]):
        predicted, rows = np.unique(edges.predicted[component], return_inverse=True)
        gold, columns = np.unique(edges.gold[component], return_inverse=True)
        matrix = np.zeros((len(predicted), len(gold)))
        matrix[rows, columns] = weights[component]
        rows, columns = linear_sum_assignment(matrix, maximize=True)
        yield Edges(gold[columns], predicted[rows]).select(matrix[rows, columns] > 0)


def _adjacency(edges: Edges, size: int) -> "csr_array[np.float64, tuple[int, int]]":
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(edges.gold)), (edges.gold, edges.predicted)), shape=(size, size))


def _size(edges: Edges) -> int:
    return int(np.max(edges)) + 1
