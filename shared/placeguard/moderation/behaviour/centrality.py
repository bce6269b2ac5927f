"""Graph measures over edge lists that are sorted by their first node."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from placeguard.moderation.behaviour.windows import Ints

Floats = NDArray[np.float64]

DAMPING = 0.85
EDGE_VISITS = 30_000_000
"""Betweenness is exact while nodes times edges is below this, and sampled beyond."""
FEWEST_PIVOTS = 32


def pagerank(source: Ints, target: Ints, out_degree: Ints) -> Floats:
    """Power iteration. A node without edges out spreads its rank over all."""
    count = len(out_degree)
    rank = np.full(count, 1 / count)
    for _ in range(100):
        passed = DAMPING * np.bincount(target, (rank / out_degree.clip(min=1))[source], count)
        rank, before = passed + (1 - passed.sum()) / count, rank
        if np.abs(rank - before).sum() < 1e-7:
            break
    return rank


def triangles(node: Ints, neighbour: Ints, degree: Ints) -> Ints:
    """The triangles at each node of an undirected graph that lists each edge both ways."""
    # Edges point to the node of higher degree, which keeps a hub's list short.
    rank = degree * len(degree) + np.arange(len(degree))
    upward = rank[node] < rank[neighbour]
    starts = _starts(np.bincount(node[upward], minlength=len(degree)))
    return _close_triangles(starts, neighbour[upward])


def betweenness(target: Ints, out_degree: Ints) -> Floats:
    """The share of all pairs' shortest paths that pass each node (Brandes, 2001).

    On a large graph the paths start from evenly spaced nodes only. Nodes are in the order of
    their hashes, so that is a random sample, and the same one in every process.
    """
    count = len(out_degree)
    sources = np.flatnonzero(out_degree)
    wanted = max(FEWEST_PIVOTS, EDGE_VISITS // len(target))
    pivots = sources[:: -(-len(sources) // wanted)].copy()
    paths = _accumulate_paths(_starts(out_degree), target, pivots)
    return paths * len(sources) / len(pivots) / max(1, (count - 1) * (count - 2))


def _starts(degree: Ints) -> Ints:
    return np.concatenate(([0], np.cumsum(degree)))


@njit(cache=True, nogil=True)
def _close_triangles(starts: Ints, target: Ints) -> Ints:
    found = np.zeros(len(starts) - 1, np.int64)
    reached_from = np.zeros(len(found), np.int64)
    for first in range(len(found)):
        for second in target[starts[first] : starts[first + 1]]:
            reached_from[second] = first + 1
        for second in target[starts[first] : starts[first + 1]]:
            for third in target[starts[second] : starts[second + 1]]:
                if reached_from[third] == first + 1:
                    found[first] += 1
                    found[second] += 1
                    found[third] += 1
    return found


@njit(cache=True, nogil=True)
def _accumulate_paths(starts: Ints, target: Ints, pivots: Ints) -> Floats:
    count = len(starts) - 1
    total, paths, dependency = np.zeros(count), np.zeros(count), np.zeros(count)
    depth, order = np.zeros(count, np.int64), np.empty(count, np.int64)
    for pivot in pivots:
        order[0], depth[pivot], paths[pivot] = pivot, 1, 1
        visited, reached = 0, 1
        while visited < reached:
            node = order[visited]
            visited += 1
            for edge in range(starts[node], starts[node + 1]):
                onward = target[edge]
                if depth[onward] == 0:
                    order[reached], depth[onward] = onward, depth[node] + 1
                    reached += 1
                if depth[onward] == depth[node] + 1:
                    paths[onward] += paths[node]
        for index in range(reached - 1, 0, -1):
            node = order[index]
            for edge in range(starts[node], starts[node + 1]):
                onward = target[edge]
                if depth[onward] == depth[node] + 1:
                    dependency[node] += paths[node] / paths[onward] * (1 + dependency[onward])
            total[node] += dependency[node]
        for node in order[:reached]:
            depth[node], paths[node], dependency[node] = 0, 0, 0
    return total
