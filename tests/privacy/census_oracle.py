"""Equations 14 to 16, as the paper writes them."""

import math
from collections import Counter, defaultdict
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest


def entropy(shares):
    return -math.fsum(share * math.log(share) for share in shares)


def jensen_shannon(histograms):
    distributions = [{x: count / h.total() for x, count in h.items()} for h in histograms]
    mixture = Counter()
    for distribution in distributions:
        for outcome, share in distribution.items():
            mixture[outcome] += share / len(distributions)
    mean_entropy = math.fsum(entropy(d.values()) / len(distributions) for d in distributions)
    return entropy(mixture.values()) - mean_entropy


def complexity(histograms):
    fewer = min(len(histograms), len(set().union(*histograms)))
    return 1 - jensen_shannon(histograms) / math.log(fewer) if fewer > 1 else None


def expected_figures(checkins, region, min_checkins):
    """A report's counts and complexities, from a set of (user, place, time)."""
    visits = defaultdict(list)
    for user, place, time in checkins:
        hour = datetime.fromtimestamp(time // 1000, ZoneInfo(region.timezone)).hour
        visits[user].append((place, hour // 6))
    members = [own for own in visits.values() if len(own) >= min_checkins]
    places = [Counter(place for place, _ in own) for own in members]
    figures = {
        "users": len(members),
        "excluded_users": len(visits) - len(members),
        "places": len(set().union(*places)),
        "checkins": sum(map(len, members)),
        "multinomial": complexity(places),
        "temporal": complexity([Counter(own) for own in members]),
    }
    return pytest.approx(figures, abs=1e-11)


def figures_of(report):
    counts = ("users", "excluded_users", "places", "checkins")
    return {name: getattr(report, name) for name in counts} | {
        "multinomial": report.complexity.multinomial,
        "temporal": report.complexity.temporal,
    }
