"""Figures of the public check-in data, from an independent implementation."""

import pytest

NYC = "nyc=40.7128,-74.0060,20,America/New_York"
_NAMES = "users", "checkins", "places", "multinomial", "temporal"
REFERENCE = {
    file: pytest.approx(dict(zip(_NAMES, figures, strict=True)), abs=1e-8)
    for file, figures in {
        "gowalla-nyc.tsv.gz": (2253, 116_005, 19_577, 0.272474472, 0.195362228),
        "foursquare-nyc.csv.xz": (1069, 200_036, 33_599, 0.163464078, 0.115116077),
    }.items()
}


def figures(region, names=_NAMES):
    """The same figures of a region's report."""
    return {name: (region | region["complexity"])[name] for name in names}
