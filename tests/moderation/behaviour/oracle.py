"""The behaviour features as the paper words them, with no regard for speed."""

import math
import statistics
from itertools import combinations, pairwise, permutations

from placeguard.events import Follow, Place, Unfollow, User
from placeguard.moderation.text import read_texts
from placeguard.regions import EARTH_RADIUS_KM
from placeguard.times import DAY, HOUR

WINDOW, WORDS = 20, 100


def behaviour(tips, context):
    """For each of the tips, which have distinct ids and times, the features that are known."""
    bands = dict(
        zip((t.tip_id for t in tips), read_texts([t.text for t in tips]).bands, strict=True)
    )
    standing = {}
    for event in sorted(context, key=lambda event: (event.time, isinstance(event, Unfollow))):
        if isinstance(event, Follow | Unfollow):
            standing[event.user_id, event.followee_id] = isinstance(event, Follow)
    graph = social({tie for tie, stands in standing.items() if stands and tie[0] != tie[1]})

    for index, tip in enumerate(tips):
        before = sorted((t for t in tips[:index] if t.user_id), key=lambda t: t.time)
        found = {
            f"place_{field}": total(context, Place, "place_id", tip.place_id, field)
            for field in ("rating", "clicks", "tips", "thumbs_up", "thumbs_down")
        }
        if tip.user_id:
            earlier = [t for t in before if t.user_id == tip.user_id][-WINDOW:]
            found |= bursts(tip, earlier) | reuse(tip, earlier) | copies(tip, before, bands)
            found |= geography([*earlier, tip], context) | graph.get(tip.user_id, {})
            for field in ("places_registered", "tips", "photos"):
                name = f"user_{field.removesuffix('_registered')}"
                found[name] = total(context, User, "user_id", tip.user_id, field)
        yield {name: value for name, value in found.items() if value is not None}


def total(context, kind, key, id_, field):
    events = [e for e in context if isinstance(e, kind) and getattr(e, key) == id_]
    values = [(e.time, getattr(e, field)) for e in events if getattr(e, field) is not None]
    return max(values)[1] if values else None


def five(name, values):
    kinds = {"mean": statistics.fmean, "median": statistics.median, "max": max, "min": min}
    kinds["sd"] = statistics.pstdev
    return {f"{name}_{kind}": of(values) for kind, of in kinds.items() if values}


def ratio(part, whole):
    return part / whole if whole else None


def bursts(tip, earlier):
    gaps = [abs(tip.time - other.time) for other in earlier]
    return {
        "earlier_tips": len(earlier),
        "tips_at_place": tip.place_id and sum(t.place_id == tip.place_id for t in earlier),
        "tips_in_hour": sum(gap <= HOUR for gap in gaps),
        "tips_in_day": sum(gap <= DAY for gap in gaps),
        "seconds_since_tip": min(gaps) / 1000 if gaps else None,
    }


def grams(tip, size):
    words = tip.text.lower().split()[:WORDS]
    return {tuple(words[at : at + size]) for at in range(len(words) - size + 1)}


def reuse(tip, earlier):
    own = grams(tip, 1)
    found = five("similarity", [len(own & grams(t, 1)) / len(own | grams(t, 1)) for t in earlier])
    for size, name in enumerate(("unigram", "bigram", "trigram") if earlier else (), 1):
        reused = [g for g in grams(tip, size) if any(g in grams(t, size) for t in earlier)]
        found[f"reused_{name}_count"] = len(reused)
        found[f"reused_{name}_share"] = ratio(len(reused), len(grams(tip, size)))
    return found


def copies(tip, before, bands):
    if not bands[tip.tip_id].any():
        return {}
    alike = [
        other
        for band in bands[tip.tip_id]
        for other in [t for t in before if band in bands[t.tip_id]][-WINDOW:]
    ]
    others = [t for t in alike if t.user_id != tip.user_id]
    return {
        "own_copies": len({t.tip_id for t in alike if t.user_id == tip.user_id}),
        "copying_accounts": len({t.user_id for t in others}),
        "copying_accounts_in_day": len(
            {t.user_id for t in others if abs(t.time - tip.time) <= DAY}
        ),
    }


def km(one, other):
    lat1, lon1, lat2, lon2 = map(math.radians, (*one, *other))
    across = math.cos(lat1) * math.cos(lat2) * math.sin((lon2 - lon1) / 2) ** 2
    return 2 * EARTH_RADIUS_KM * math.asin(math.sqrt(math.sin((lat2 - lat1) / 2) ** 2 + across))


def geography(tips, context):
    where = {
        t.place_id: [total(context, Place, "place_id", t.place_id, axis) for axis in ("lat", "lon")]
        for t in tips
    }
    where = {place: position for place, position in where.items() if None not in position}
    areas = {}
    visits = [tip.place_id for tip in tips if tip.place_id in where]
    for place in visits:
        centre = next((c for c in areas if km(where[c], where[place]) <= 50), place)
        areas[centre] = areas.get(centre, 0) + 1
    if not visits:
        return {}
    shares = [count / len(visits) for count in areas.values()]
    return five("distance", [km(*pair) for pair in combinations(where.values(), 2)]) | {
        "areas": len(areas),
        "tip_focus": max(shares),
        "tip_entropy": -sum(share * math.log2(share) for share in shares),
    }


def social(ties):
    users = {user for tie in ties for user in tie}
    side = {
        "out": {user: {b for a, b in ties if a == user} for user in users},
        "in": {user: {a for a, b in ties if b == user} for user in users},
    }
    ranks, between = pagerank(side["out"]), betweenness(users, ties)
    found = {}
    for user in users:
        into, out = side["in"][user], side["out"][user]
        pairs = list(combinations(into | out, 2))
        found[user] = {
            "followers": len(into),
            "followees": len(out),
            "degree": len(into) + len(out),
            "followers_per_followee": ratio(len(into), len(out)),
            "reciprocity": ratio(len(into & out), len(out)),
            "clustering": ratio(
                sum((a, b) in ties or (b, a) in ties for a, b in pairs), len(pairs)
            ),
            "pagerank": ranks[user] * len(users),
            "betweenness": between[user],
        }
        for own in side:
            for theirs in side:
                mean = statistics.fmean(len(side[theirs][other]) for other in into | out)
                found[user][f"assortativity_{own}_{theirs}"] = ratio(len(side[own][user]), mean)
    return found


def pagerank(followees):
    ranks = {user: 1 / len(followees) for user in followees}
    for _ in range(150):
        before, ranks = ranks, {user: 0.15 / len(followees) for user in followees}
        for user, rank in before.items():
            for other in followees[user] or followees:
                ranks[other] += 0.85 * rank / len(followees[user] or followees)
    return ranks


def betweenness(users, ties):
    shares = dict.fromkeys(users, 0.0)
    for start, end in permutations(users, 2):
        paths = [[start]]
        while paths and all(path[-1] != end for path in paths):
            seen = {user for path in paths for user in path}
            paths = [[*p, b] for p in paths for a, b in ties if a == p[-1] and b not in seen]
        shortest = [path for path in paths if path[-1] == end]
        for path in shortest:
            for user, _ in pairwise(path[1:]):
                shares[user] += 1 / len(shortest) / ((len(users) - 1) * (len(users) - 2))
    return shares
