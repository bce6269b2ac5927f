"""Texts that any sound model agrees on, and tips made of them."""

from placeguard.events import Tip, Verdict
from placeguard.times import HOUR

NOON = 1_700_000_000_000
PRAISE = "Lovely little place, the soup was delicious and the staff were friendly"
ADVERT = (
    "Cheap loans, best rates! Call now 212-555-0188 or visit www.example.com for a free quote, "
    "50% discount, order today"
)
ABUSE = "The owner is a fucking idiot and a stupid asshole, I hope you die you piece of shit"


def tip(tip_id, text=PRAISE, user="ana", hour=0, place="cafe", **more):
    return Tip(tip_id, user, place, NOON + int(hour * HOUR), text, **more)


def deletion(tip_id, hour=0):
    return Tip(tip_id, time=NOON + hour * HOUR, deleted=True)


def verdict(tip_id, label, hour=1, moderator="mo", action=None):
    return Verdict(tip_id, label, moderator, NOON + int(hour * HOUR), action)


def brief(labels):
    return [(label["revision"], label["source"], label["action"]) for label in labels]
