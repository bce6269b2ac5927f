"""What the audit and the risk worker both say about a region."""

from placeguard.privacy.complexity import Census
from placeguard.privacy.report import Bounds, Complexity, Estimates, RegionReport
from placeguard.regions import EVERYWHERE, Region

_FEW_USERS = 30


def region_report(census: Census, estimates: Estimates) -> RegionReport:
    bounds = {model: spread.bayes_error() for model, spread in census.divergence.items()}
    return RegionReport(
        users=census.users,
        excluded_users=census.excluded_users,
        places=census.places,
        checkins=census.checkins,
        complexity=Complexity(
            **{model: spread.complexity() for model, spread in census.divergence.items()}
        ),
        baseline=1 / census.users if census.users else None,
        identifiability=estimates,
        bayes_error={model: Bounds(*pair) if pair else None for model, pair in bounds.items()},
    )


def region_warnings(region: Region, report: RegionReport, min_checkins: int) -> list[str]:
    """What would otherwise make the figures misleading."""
    warnings = []
    if region == EVERYWHERE:
        warnings.append(
            "No region was given, so all users are compared with one another, on UTC. Users far "
            "apart are easy to tell apart: give a region for each city."
        )
    if not report.users and not report.excluded_users:
        warnings.append(f"No check-in lies in region {region.name}, so no risk was measured there.")
    elif not report.users:
        warnings.append(
            f"No user in {region.name} has {min_checkins} check-ins, so no risk was measured there."
        )
    elif report.users < _FEW_USERS:
        warnings.append(
            f"The population of {region.name} is only {report.users}: intervals are wide, and a "
            f"random guess is right {1 / report.users:.0%} of the time."
        )
    return warnings
