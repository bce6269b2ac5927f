"""The paper's equations, written as printed. A profile or a leak is a list of `Checkin`."""

import math
from collections import Counter, namedtuple

from placeguard.times import HOUR

Checkin = namedtuple("Checkin", "place time lat lon slot")


def checkins_of(traces):
    columns = traces.place, traces.time, traces.lat, traces.lon, traces.slot
    rows = list(map(Checkin, *(column.tolist() for column in columns)))
    return [rows[a:b] for a, b in zip(traces.starts[:-1], traces.starts[1:], strict=True)]


def haversine(a, b):
    north, east = math.radians(b.lat - a.lat), math.radians(b.lon - a.lon)
    narrowing = math.cos(math.radians(a.lat)) * math.cos(math.radians(b.lat))
    half = math.sin(north / 2) ** 2 + narrowing * math.sin(east / 2) ** 2
    return 2 * 6371.0088 * math.asin(min(1, math.sqrt(half)))


def distance(profile, leak, tau_hours=math.inf):
    """Eq. 4 and 5."""

    def apart(a, b):
        return haversine(a, b) * math.exp(abs(a.time - b.time) / HOUR / tau_hours)

    return sum(min(apart(a, b) for b in profile) for a in leak) / len(leak)


def histogram(profile):
    return Counter(checkin.place for checkin in profile)


def locations(profiles):
    return len({checkin.place for profile in profiles for checkin in profile})


def multinomial(profiles, user, leak, alpha):
    """Eq. 7 and 9."""
    visits = histogram(profiles[user])
    whole = visits.total() + alpha * locations(profiles)
    return math.prod((visits[checkin.place] + alpha) / whole for checkin in leak)


def temporal(profiles, user, leak, alpha):
    """Eq. 10."""
    chance = 1
    for checkin in leak:
        visits = histogram(own for own in profiles[user] if own.slot == checkin.slot)
        chance *= (visits[checkin.place] + alpha) / (visits.total() + alpha * locations(profiles))
    return chance


def similarity(one, other):
    """Eq. 11."""
    a, b = histogram(one), histogram(other)
    return (
        sum(a[place] * b[place] for place in a) / math.hypot(*a.values()) / math.hypot(*b.values())
    )


def social(profiles, friends, user, leak, alpha, mu):
    """Eq. 12."""
    visits = histogram(profiles[user])
    for friend in [a + b - user for a, b in friends if user in (a, b)]:
        for place, count in histogram(profiles[friend]).items():
            visits[place] += mu * similarity(profiles[user], profiles[friend]) * count
    whole = visits.total() + alpha * locations(profiles)
    return math.prod((visits[checkin.place] + alpha) / whole for checkin in leak)


def hybrid(profiles, user, leak, alpha, w_prob, w_dist):
    """Eq. 13."""
    near = w_dist / (1 + distance(profiles[user], leak))
    return w_prob * temporal(profiles, user, leak, alpha) + near
