"""Simulated traffic in portions, and what must be true once a portion has been handled."""

import random

from msgspec import json, structs

from placeguard.events import CheckIn, Erasure, Verdict
from placeguard.simulation import simulate_city
from placeguard.stream.codec import encode
from placeguard.topics import Record, Topic


class Workload:
    """Beside new events, a portion has repeats, deletions, verdicts, an erasure and a bad event."""

    def __init__(self, portions, checkins_each, seed):
        self._sizes = checkins_each, checkins_each // 25
        city = simulate_city(1000, *(portions * size for size in self._sizes), seed)
        self.region = city.region
        self._checkins = [CheckIn(*row) for row in city.checkins.iter_rows()]
        self._tips, self._rng = city.tips, random.Random(seed)
        self._portions = 0
        self._deleted, self._erased = set(), {}
        self.decided, self.bad, self.events = set(), set(), 0

    def next_portion(self):
        """Records with no key, as a careless producer would send them, in any order."""
        rng, (checkins_before, tips_before) = self._rng, self._sent()
        self._portions += 1
        checkins, tips = self._sent()
        deletions = [structs.replace(c, deleted=True) for c in rng.sample(checkins, 10)]
        self._deleted |= {(c.user_id, c.place_id, c.time) for c in deletions}
        victim = rng.choice(checkins)
        erasure = Erasure(victim.user_id, victim.time)
        self._erased[victim.user_id] = max(victim.time, self._erased.get(victim.user_id, 0))
        verdicts = [Verdict(t.tip_id, "pollution", "m", t.time + 1) for t in rng.sample(tips, 5)]
        self.decided |= {verdict.tip_id for verdict in verdicts}
        events = {
            Topic.CHECKINS: checkins[len(checkins_before) :] + rng.sample(checkins, 50) + deletions,
            Topic.TIPS: tips[len(tips_before) :] + rng.sample(tips, 5),
            Topic.VERDICTS: verdicts,
            Topic.ERASURES: [erasure],
        }
        records = [Record(t, None, encode(e)) for t, group in events.items() for e in group]
        self.bad.add(bad := json.encode({"portion": self._portions}))
        records.append(Record(rng.choice([Topic.CHECKINS, Topic.TIPS]), None, bad))
        rng.shuffle(records)
        self.events += len(records)
        return records

    def _sent(self):
        checkins, tips = (self._portions * size for size in self._sizes)
        return self._checkins[:checkins], self._tips[:tips]

    def _kept(self, events):
        return [event for event in events if event.time > self._erased.get(event.user_id, -1)]

    def checkins(self):
        """The (user, place, time) of each check-in that Redis must hold."""
        kept = {(c.user_id, c.place_id, c.time) for c in self._kept(self._sent()[0])}
        return kept - self._deleted

    def tip_ids(self):
        return {tip.tip_id for tip in self._kept(self._sent()[1])}
