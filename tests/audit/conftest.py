import polars as pl
import pytest

import placeguard
from placeguard.simulation import simulate_city


@pytest.fixture(scope="session")
def city():
    return simulate_city(users=60, checkins=2400, tips=0)


@pytest.fixture(scope="session")
def parts(city):
    """A public history, a release of each user's other check-ins, and the true mapping."""
    released = pl.int_range(pl.len()) % 4 == 0
    public, rest = city.checkins.filter(~released), city.checkins.filter(released)
    pseudonym = "alias-" + pl.col("user_id").str.reverse()
    mapping = rest.select(pseudonym.alias("pseudonym"), "user_id").unique()
    return public, rest.with_columns(user_id=pseudonym), mapping


@pytest.fixture(scope="session")
def full(city, parts):
    """An audit with every section."""
    public, release, mapping = parts
    return placeguard.audit(
        public,
        regions=[city.region, "empty=0,0,5,UTC"],
        attacks=["multinomial", "temporal"],
        runs=2,
        target_risk=0.5,
        per_user=True,
        release=release,
        mapping=mapping,
    )
