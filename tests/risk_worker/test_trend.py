from placeguard.privacy.report import Complexity, Estimate, RegionReport, RiskReport
from placeguard.store import risk
from placeguard.store.risk import TREND_STEP, RiskStore


def report(users):
    def found(accuracy):
        return {"10": Estimate(accuracy, 0, 1, 0.5, users, "2024-01-01T00:00:00Z")}

    region = RegionReport(
        users=users,
        excluded_users=0,
        places=5,
        checkins=50,
        complexity=Complexity(0.3, None),
        baseline=1 / users,
        identifiability={"later": {"multinomial": found(0.4), "trajectory": found(0.2)}},
    )
    return RiskReport(regions={"city": region})


def test_trend_keeps_the_last_report_of_each_recent_step(database, monkeypatch):
    monkeypatch.setattr(risk, "TREND_POINTS", 3)
    store = RiskStore(database)
    for users in range(1, 11):
        store.save("city", report(users), users * TREND_STEP // 2)
    assert [point.users for point in store.trend("city")] == [7, 9, 10]
    assert store.trend("city")[-1].accuracy == {"later": 0.4}
    assert (store.latest("city"), store.latest("town")) == (report(10), None)
