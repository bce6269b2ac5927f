"""A user's standing in the graph of who follows whom (Costa et al., section 4.4)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from placeguard.moderation.behaviour.centrality import betweenness, pagerank, triangles
from placeguard.moderation.behaviour.columns import span
from placeguard.moderation.behaviour.keys import Keys
from placeguard.moderation.behaviour.windows import Ints

SOCIAL = span("followers", "betweenness")


@dataclass(frozen=True)
class SocialSnapshot:
    """The social columns of every user who follows or is followed."""

    users: Keys
    table: NDArray[np.float32]

    @classmethod
    def of(cls, follows: Keys) -> "SocialSnapshot":
        """Measure rows of (follower, followee). Their order and their repeats do not matter."""
        follows = follows[follows[:, 0] != follows[:, 1]]
        if not len(follows):
            return NO_GRAPH
        users, nodes = np.unique(follows.ravel(), return_inverse=True)
        return cls(users, _measure(nodes[0::2], nodes[1::2], len(users)))

    def fill(self, users: Keys, rows: Ints, table: NDArray[np.float32]) -> None:
        """Write each user's columns to a row of the table, unless the graph lacks the user."""
        if len(self.users):
            nodes = self.users.searchsorted(users).clip(max=len(self.users) - 1)
            known = self.users[nodes] == users
            table[rows[known], SOCIAL] = self.table[nodes[known]]


NO_GRAPH = SocialSnapshot(np.empty(0, np.uint64), np.empty((0, 0), np.float32))


def _measure(follower: Ints, followee: Ints, count: int) -> NDArray[np.float32]:
    follower, followee = np.divmod(_distinct(follower * count + followee), count)
    followers = np.bincount(followee, minlength=count)
    followees = np.bincount(follower, minlength=count)

    both_ways = np.concatenate((follower * count + followee, followee * count + follower))
    node, neighbour = np.divmod(_distinct(both_ways), count)
    neighbours = np.bincount(node, minlength=count)
    mutual = followers + followees - neighbours

    degrees = (followers, followees)
    around = [np.bincount(node, degree[neighbour], count) / neighbours for degree in degrees]
    columns = [
        followers,
        followees,
        followers + followees,
        _ratio(followers, followees),
        _ratio(mutual, followees),
        _ratio(triangles(node, neighbour, neighbours), neighbours * (neighbours - 1) / 2),
        *(_ratio(own, theirs) for own in degrees for theirs in around),
        # Scaled to a mean of 1, so that a model outlives the growth of the graph.
        pagerank(follower, followee, followees) * count,
        betweenness(followee, followees),
    ]
    return np.stack(columns, axis=1, dtype=np.float32)


def _distinct(values: Ints) -> Ints:
    ordered = np.sort(values)
    return np.asarray(ordered[np.diff(ordered, prepend=-1) != 0])


def _ratio(part: NDArray[np.number], whole: NDArray[np.number]) -> NDArray[np.float64]:
    return np.asarray(part / np.where(whole > 0, whole, np.nan))
