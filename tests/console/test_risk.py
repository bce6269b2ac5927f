import pytest

from placeguard import times
from placeguard.events import CheckIn, Erasure
from placeguard.privacy.exposure import exposure
from placeguard.privacy.history import History
from placeguard.privacy.report import Complexity, Estimate, RegionReport, RiskReport
from placeguard.simulation import simulate_city
from placeguard.store.lookups import LookupLog
from placeguard.store.profiles import ProfileStore
from placeguard.store.risk import TREND_STEP, RiskStore

CITY = simulate_city(users=60, checkins=1500, tips=0)


def report(users=400, **accuracy):
    estimates = {
        split: {"fused": {"10": Estimate(share, share, share, 0.1, users, "2024-01-01T00:00:00Z")}}
        for split, share in accuracy.items()
    }
    region = RegionReport(
        users=users,
        excluded_users=0,
        places=90,
        checkins=20 * users,
        complexity=Complexity(0.4, 0.3) if users else Complexity(None, None),
        baseline=1 / users if users else None,
        identifiability=estimates,
    )
    return RiskReport(regions={"all": region})


@pytest.fixture
def city(console):
    profiles = ProfileStore(console.database, [CITY.region])
    profiles.begin_rebuild()
    profiles.apply([CheckIn(*row) for row in CITY.checkins.iter_rows()])
    return console


def look_up(console, user_id):
    return console.api("officer").post("/api/lookups", json={"user_id": user_id, "reason": "asked"})


@pytest.mark.parametrize(
    ("stored", "words"),
    [
        (None, "No risk has been measured yet"),
        (report(users=0), "Nobody has enough"),
        (report(), "have not finished yet"),
        (report(random=0.2, later=0.315), "identifies 31.5% of the 400 users."),
        (report(random=0.0), "identifies 0.0%"),
    ],
)
def test_the_headline_says_what_is_known(console, stored, words):
    if stored:
        RiskStore(console.database).save("all", stored, times.now())
    client = console.api("analyst")
    assert words in client.get("/risk").text
    assert words in client.get("/api/risk/all").json()["headline"]


@pytest.mark.parametrize("points", [2, 500])
def test_the_trend_is_drawn_and_old_figures_are_called_old(console, points):
    for step in range(points, 0, -1):
        time = times.now() - times.HOUR - step * TREND_STEP
        RiskStore(console.database).save("all", report(random=0.3 - step / 10_000), time)
    page = console.api("analyst").get("/risk").text
    assert "Strongest attack, 10 leaked check-ins" in page
    assert "These figures are old" in page


def test_simulated_data_is_called_simulated(start_console):
    console = start_console({"simulated": True})
    client = console.api("everyone")
    assert "Simulated data" in client.get("/queue").text
    assert client.get("/api/risk").json()["warnings"] == ["This is simulated data."]
    assert "simulated" in client.get("/api/decisions.csv").headers["content-disposition"]


def test_a_users_risk_is_the_audits(city):
    history = History.from_frame(CITY.checkins, CITY.region)
    audited = {known: exposure(history, known) for known in (1, 2, 3)}
    assert audited[1]["matching_users"].n_unique() > 1
    for row in range(0, len(history), 7):
        [region] = look_up(city, history.user_ids[row]).json()["regions"]
        assert region["other_users"] == len(history) - 1
        assert region["unshared_places"] == audited[1]["unshared_places"][row]
        for case in region["worst_cases"]:
            assert case["matching_users"] == audited[case["known_visits"]]["matching_users"][row]


def test_lookups_are_logged_and_erasure_takes_the_user_out_of_the_log(city):
    user, client = CITY.checkins["user_id"][0], city.api("officer")
    assert client.post("/api/lookups", json={"user_id": user, "reason": " "}).status_code == 422
    assert look_up(city, user).status_code == 200
    [logged] = client.get("/api/lookups").json()["lookups"]
    assert (logged["by"], logged["user_id"], logged["reason"]) == ("officer", user, "asked")
    assert city.rig.data.export(user)["lookups"] == [logged]

    city.rig.data.erase(Erasure(user, times.now()))
    assert look_up(city, user).status_code == 404
    lookups = client.get("/api/lookups").json()["lookups"]
    assert [(entry["by"], entry["user_id"]) for entry in lookups] == [("officer", None)] * 2


def test_the_lookup_log_is_paged_and_outlives_an_earlier_erasure(database):
    log = LookupLog(database)
    for n in range(5):
        log.record("an officer", "u", str(n), known=True)
    log.erase(Erasure("u", times.now() - times.HOUR))
    first, after = log.read(3)
    second, end = log.read(3, after)
    assert (sorted(entry.reason for entry in first + second), end) == (list("01234"), None)
