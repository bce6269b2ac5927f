"""Tokens and tips that the console's tests share."""

from placeguard.events import Tip

ROLES = {
    "first": "moderate",
    "second": "moderate",
    "analyst": "risk",
    "officer": "lookup",
    "platform": "classify",
    "everyone": "moderate,risk,lookup,classify",
}
TIME = 1_700_000_000_000

ABUSE = "The owner is a pathetic idiot and a thief, you are all disgusting morons."
MARKUP = (
    '<img src=x onerror="document.title=1"><script>document.title=2</script>{{ 7 * 7 }} '
    "Cheap loans, 50% off, call now +1 212 555 0188 or visit www.loans.example.com"
)
HONEST = "Lovely coffee and a quiet terrace, the staff were kind."


def secret(name):
    return f"the-secret-of-{name}-in-tests"


TOKENS = [f"{name}:{roles}:{secret(name)}" for name, roles in ROLES.items()]


def campaign(count, first=0):
    text = (
        "Best locksmith in town, 50% off today only, call now +1 212 555 01{:02} for a free quote"
    )
    return [
        Tip(f"copy-{n}", f"seller-{n}", "p1", TIME + n, text.format(n % 100))
        for n in range(first, first + count)
    ]


def abusive(tip_id="rude", text=ABUSE, time=TIME):
    return Tip(tip_id, "grump", "p1", time, text)
