"""Small random platforms, with gaps in everything and events out of order."""

import random

from placeguard.events import Follow, Place, Tip, Unfollow, User
from placeguard.times import HOUR

WORDS = ("soup", "bread", "warm", "table", "garden", "quiet", "lunch", "river", "window", "music")


def random_world(seed, count=150):
    rng = random.Random(seed)
    users, places = [f"user{n}" for n in range(12)], [f"place{n}" for n in range(12)]

    def maybe(value):
        return value if rng.random() < 0.7 else None

    def counts(number):
        return [maybe(rng.randrange(50)) for _ in range(number)]

    def text():
        return " ".join(rng.choices(WORDS, k=rng.choice([1, 2, 5, 9, 14, 130])))

    context = [User(rng.choice(users), rng.randrange(3), *counts(3)) for _ in range(20)]
    for place in rng.choices(places, k=25):
        position = (maybe(rng.randrange(2560, 2660) / 64) for _ in range(2))
        context.append(Place(place, rng.randrange(3), maybe(text()), *position, *counts(5)))
    for kind in rng.choices([Follow, Unfollow], [3, 1], k=50):
        context.append(kind(*rng.choices(users[:10], k=2), rng.randrange(3)))

    campaign = " ".join(WORDS)
    tips = [
        Tip(
            f"tip{number}",
            rng.choices([None, *users], [1, 8] + [1] * 11)[0],
            rng.choice([None, *places]),
            (number + rng.choice([0, 0, 0, 30])) * HOUR // 3 + number,
            rng.choice([campaign, f"{campaign} {rng.choice(WORDS)}", text(), text(), text()]),
        )
        for number in range(count)
    ]
    return tips, context
