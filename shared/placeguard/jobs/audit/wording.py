"""The sentences that the printed summary and the HTML report share."""

from placeguard.jobs.audit.findings import AuditReport, Exposure, RegionAudit, Target
from placeguard.privacy.release import ReleaseReport
from placeguard.privacy.report import THREAT_MODELS, Bounds, Estimate
from placeguard.privacy.unicity import Share
from placeguard.privacy.what_if import risks
from placeguard.reports.page import percent

MODELS = {"multinomial": "place", "temporal": "place and time of day"}
LATER = (
    "Each later leak starts right where its author's public history ends, which is the worst "
    "case: after a gap, fewer users are found."
)
CAVEAT = (
    "These figures are what the attacks tried here achieved. An attacker with a better method or "
    "other knowledge may do better, so a low figure does not show that the data is safe to share."
)


def count(number: int, noun: str) -> str:
    """
    >>> count(1, "user"), count(2253, "user")
    ('1 user', '2,253 users')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def interval(found: Estimate | Share) -> str:
    if found.low is None or found.high is None:
        return ""
    return f"{100 * found.low:.1f} to {100 * found.high:.1f}"


def bounds(found: Bounds | None) -> str:
    return f"{found.low:.4f} to {found.high:.3f}" if found else "n/a"


def chance(baseline: float | None) -> str:
    """
    >>> chance(1 / 2253), chance(1 / 3), chance(1e-6)
    ('1 in 2,253', '1 in 3', '1 in 1,000,000')
    """
    return f"1 in {1 / baseline:,.0f}" if baseline else "n/a"


def headline(name: str, region: RegionAudit, leaked: int) -> str:
    if not (found := risks(region.identifiability, leaked)):
        return f"In {name} no user has enough check-ins to be attacked, so no risk was measured."
    first, *others = (
        (percent(risk.accuracy), THREAT_MODELS[split]) for split, risk in found.items()
    )
    rest = "".join(f", and {share} if {threat}" for share, threat in others)
    return (
        f"In {name}, an attacker with {count(leaked, 'leaked check-in')} identifies {first[0]} of "
        f"users if {first[1]}{rest}; a random guess finds {chance(region.baseline)}."
    )


def exposure(found: Exposure) -> str:
    return (
        f"{percent(found.matching_at_most[1])} of users are the only match for their "
        f"{count(found.known_visits, 'most telling visit')}. The mean risk, which is one over the "
        f"number of users who match, is {found.mean_risk:.3f}."
    )


def target(found: Target) -> str:
    goal = f"the target of {100 * found.risk:g}% at the interval's upper end"
    if not found.mildest:
        return f"No defence that was tried meets {goal}."
    if found.mildest.kind == "none":
        return f"The data meets {goal} with no change."
    return (
        f"The mildest defence tried that meets {goal} is: {found.mildest.defence}. "
        f"It keeps {percent(found.mildest.utility.kept)} of the utility."
    )


def release(found: ReleaseReport) -> str:
    if not found.attacked:
        return "No pseudonym of the release could be attacked in this region."
    sample = (
        "" if found.attacked == found.pseudonyms else f", of which {found.attacked:,} were tried"
    )
    size = f"The release has {count(found.pseudonyms, 'pseudonym')} here{sample}."
    if best := found.strongest():
        split, attack, estimate = best
        return (
            f"{size} Of the {estimate.trials:,} whose user is in the public history, "
            f"{percent(estimate.accuracy)} ({interval(estimate)}) are linked to that user by the "
            f"{attack} attack, which assumes that {THREAT_MODELS[split]}."
        )
    reason = "No mapping was given" if found.known is None else "The mapping fits none of them"
    return f"{size} {reason}, so the attacker's guesses could not be checked."


def notes(report: AuditReport) -> list[str]:
    """The warnings, and the ways in which the options weakened the attacker."""
    said = list(report.warnings)
    if "fused" not in report.method.attacks:
        said.append("The strongest attack, fused, was left out: the risk may be far higher.")
    if "social" in report.method.attacks and "friends" not in report.inputs:
        said.append("No friendships were given, so the social attack equals the multinomial one.")
    return said
