"""Significant places for traces that have positions but no place ids."""

import numpy as np
import polars as pl

from placeguard.privacy.geometry import to_cells, to_points
from placeguard.privacy.traces import Codes, Floats, Integers, Traces

RADIUS_KM = 0.05
"""About the error of a phone's position among buildings."""

_GRAIN_KM = 0.01


def name_places(checkins: pl.DataFrame) -> pl.DataFrame:
    """Fill each missing `place_id` with a name for the significant place at that position."""
    missing = checkins["place_id"].is_null()
    if not missing.any():
        return checkins
    unnamed = checkins.filter(missing).sort("lat", "lon")
    lat, lon = unnamed["lat"].to_numpy(), unnamed["lon"].to_numpy()
    centre = significant_places(lat, lon)
    names = pl.format(
        "near {},{}", pl.Series(lat[centre]).round(5), pl.Series(lon[centre]).round(5)
    )
    return pl.concat([checkins.filter(~missing), unnamed.with_columns(place_id=names)])


def nearest_places(lat: Floats, lon: Floats, known: Traces) -> Codes:
    """The place of the known check-in nearest each position, or -1 if none is within the radius."""
    from scipy.spatial import KDTree

    if not len(lat):
        return np.empty(0, dtype=np.int32)
    points = to_points(known.lat, known.lon)
    # A tree cannot divide equal points, and is slow with many of them.
    _, spots = np.unique(to_cells(points, _GRAIN_KM), return_index=True)
    _, spot = KDTree(points.T[spots]).query(to_points(lat, lon).T, distance_upper_bound=RADIUS_KM)
    return np.asarray(np.append(known.place[spots], np.int32(-1))[spot])


def significant_places(lat: Floats, lon: Floats) -> Integers:
    """For each position, the index of the position at the centre of its place.

    The busiest spot claims all that lies within `RADIUS_KM`, then the busiest spot left, and so
    on. Unlike single linkage or DBSCAN, this cannot chain a busy street into one place.
    """
    from scipy.spatial import KDTree  # Slow to import, and most check-ins name their place.

    # Merging positions into small cubes first bounds the neighbours that any spot can have.
    points = to_points(lat, lon)
    _, first, spot, visits = np.unique(
        to_cells(points, _GRAIN_KM), return_index=True, return_inverse=True, return_counts=True
    )
    spots = points.T[first]
    tree = KDTree(spots)
    crowd = tree.query_ball_point(spots, RADIUS_KM, return_length=True)
    centre = np.where(crowd == 1, np.arange(len(spots)), -1)
    for busiest in np.lexsort((-crowd, -visits)):
        if centre[busiest] < 0:
            near = np.array(tree.query_ball_point(spots[busiest], RADIUS_KM))
            centre[near[centre[near] < 0]] = busiest
    return first[centre[spot]]
