import json

import msgspec
import polars as pl
import pytest

import placeguard
from placeguard import PlaceguardError
from placeguard.jobs.audit import AuditReport
from placeguard.privacy.report import RiskReport
from placeguard.times import DAY, HOUR
from tests.privacy.census_oracle import expected_figures, figures_of

NYC = "nyc=40.7128,-74.0060,20,America/New_York"
QUICK = {"attacks": ["multinomial"]}


def timeless(document):
    if not isinstance(document, dict):
        return document
    return {key: timeless(value) for key, value in document.items() if key != "computed_at"}


def figures(result):
    return timeless(json.loads(result.to_json())["regions"])


def table(*users):
    rows = [
        (f"u{user}", place, 1_700_000_000_000 + step * HOUR, 40 + ord(place) / 1000, -74.0)
        for user, places in enumerate(users)
        for step, place in enumerate(places)
    ]
    return pl.DataFrame(rows, ["user_id", "place_id", "time", "lat", "lon"], orient="row")


def test_counts_and_complexity_equal_the_equations(city, parts, full):
    identities = set(parts[0].select("user_id", "place_id", "time").iter_rows())
    region = full.regions[city.region.name]
    assert figures_of(region) == expected_figures(identities, city.region, 11)
    assert region.baseline == 1 / region.users


def test_json_is_a_risk_report_that_names_no_user_place_or_pseudonym(parts, full):
    text = full.to_json()
    assert msgspec.json.decode(text, type=AuditReport) == full.report
    assert list(msgspec.json.decode(text, type=RiskReport).regions) == list(full.regions)
    public, release, _ = parts
    ids = {*public["user_id"], *public["place_id"], *release["user_id"]}
    for output in (text, full.to_html(), repr(full)):
        assert not [id_ for id_ in ids if id_ in output]


def test_order_repeats_and_deleted_checkins_change_nothing(city):
    rows, extra = city.checkins, city.checkins.head(50).with_columns(pl.col("time") + 1)
    messy = pl.concat([rows, rows.head(99), extra, extra.with_columns(deleted=True)])
    shuffled = messy.sample(fraction=1, shuffle=True, seed=0)
    clean = figures(placeguard.audit(rows, **QUICK))
    assert figures(placeguard.audit(shuffled, **QUICK)) == clean
    assert figures(placeguard.audit(rows, seed=1, **QUICK)) != clean


def test_sections_about_single_users_appear_only_on_request(city):
    result = placeguard.audit(city.checkins, **QUICK)
    assert (result.per_user, result.links) == (None, None)
    assert not {"exposure", "what_if", "target", "release"} & set(figures(result)["all"])
    assert "easy to tell apart" in result.warnings[0]


def test_per_user_rows_add_up_to_the_regions_figures(city, full):
    region, users = full.regions[city.region.name], full.per_user
    assert len(users) == region.users
    assert users["risk"].is_sorted(descending=True)
    assert users["risk"].mean() == pytest.approx(region.exposure.mean_risk)
    _, best = region.strongest("later", 10)
    assert users["identified_if_leak_comes_later"].mean() == pytest.approx(best.accuracy)


def test_accuracy_by_activity_adds_up_to_the_whole(city, full):
    region = full.regions[city.region.name]
    whole = region.identifiability["random"]["temporal"]["10"]
    bands = region.spread["random"]["temporal"].by_activity.values()
    assert sum(band.trials for band in bands) == whole.trials
    assert sum(b.accuracy * b.trials for b in bands) == pytest.approx(whole.accuracy * whole.trials)


def test_what_if_equals_an_audit_of_the_changed_file(city, parts, full):
    public = parts[0].filter(pl.len().over("user_id") > 10)
    recent = public.filter(pl.col("time") > pl.col("time").max() - 90 * DAY)
    again = placeguard.audit(
        recent, regions=city.region, attacks=["multinomial", "temporal"], runs=2
    ).regions[city.region.name]
    tried = {each.defence: each for each in full.regions[city.region.name].what_if}
    shorter = tried["only the last 90 days"]
    assert shorter.utility.kept == pytest.approx(len(recent) / len(public))
    assert shorter.users == again.users > 0
    assert shorter.risk["random"].accuracy == again.strongest("random", 10)[1].accuracy
    coarse = tried["5 km squares, times to the week"]
    assert coarse.risk["random"].accuracy < tried["no change"].risk["random"].accuracy


def test_release_is_linked_and_its_guesses_name_the_threat_model(city, parts, full):
    release = full.regions[city.region.name].release
    assert release.strongest()[2].low > 5 * release.baseline
    assert set(full.links["pseudonym"]) == set(parts[1]["user_id"])
    assert set(full.links["threat_model"]) == set(full.report.threat_models.values())


def test_region_with_nobody_has_null_figures_and_meets_no_target(full):
    empty = full.regions["empty"]
    assert (empty.users, empty.baseline, empty.complexity.multinomial) == (0, None, None)
    assert (empty.strongest("random", 10), empty.target.mildest) == (None, None)
    assert any("No check-in lies in region empty" in warning for warning in full.warnings)


@pytest.mark.parametrize(
    ("users", "accuracy", "complexity", "risk"),
    [
        (["ab" * 10], 1, None, 1),
        (["a" * 20] * 4, 0.25, None, 0.25),
        (["a" * 20, "b" * 20, "c" * 20], 1, 0, 1),
    ],
    ids=["one", "identical", "disjoint"],
)
def test_extreme_populations_have_defined_results(users, accuracy, complexity, risk):
    result = placeguard.audit(table(*users), per_user=True, splits=["later"])
    region = result.regions["all"]
    found = {
        name: by_size["10"].accuracy for name, by_size in region.identifiability["later"].items()
    }
    assert found == pytest.approx(dict.fromkeys(found, accuracy))
    assert region.complexity.multinomial == pytest.approx(complexity, abs=1e-12)
    assert result.per_user["risk"].to_list() == [risk] * len(users)
    assert f"{accuracy:.1%} of users" in result.to_html()


def test_users_with_one_checkin_can_be_counted_but_not_attacked():
    result = placeguard.audit(table("a", "a", "b"), min_checkins=1, per_user=True)
    assert result.per_user["risk"].to_list() == [1, 0.5, 0.5]
    assert "no risk was measured" in result.to_html()


def test_checkins_without_place_ids_are_grouped_by_position():
    result = placeguard.audit(table("ab" * 10, "bc" * 10).drop("place_id"), **QUICK)
    assert result.regions["all"].places == 3
    assert "40 check-ins have no place id" in result.warnings[0]


def test_each_progress_bar_only_rises_and_ends_full(city):
    bars = {}

    def note(stage, done, total):
        bars.setdefault(stage, []).append(done / total)

    regions = [city.region, "z=0,0,5,UTC"]
    placeguard.audit(city.checkins, regions=regions, what_if=True, progress=note, **QUICK)
    assert {"Attacks", "What-ifs"} <= set(bars)
    assert all(shares == sorted(shares) and shares[-1] == 1 for shares in bars.values())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"attacks": ["psychic"]}, "unknown attack 'psychic'"),
        ({"leaked": [11]}, "from 1 to 10"),
        ({"runs": 0}, "at least 1"),
        ({"target_risk": 5}, "such as 0.05"),
        ({"target_risk": float("nan")}, "such as 0.05"),
        ({"time_constant_hours": 0}, "above 0"),
        ({"known_visits": 9}, "from 1 to 4"),
        ({"min_checkins": 0}, "1 or more"),
        ({"mapping": "mapping.csv"}, "give the release"),
        ({"regions": ["nyc"]}, "NAME=LAT"),
    ],
)
def test_bad_option_is_refused_before_any_file_is_read(options, message):
    with pytest.raises(PlaceguardError, match=message):
        placeguard.audit("absent.csv", **options)


@pytest.mark.parametrize(
    ("name", "counts", "complexities", "accuracies"),
    [
        ("gowalla-nyc.tsv.gz", (2253, 116_005, 19_577), (0.272474472, 0.195362228), (0.32, 0.29)),
        (
            "foursquare-nyc.csv.xz",
            (1069, 200_036, 33_599),
            (0.163464078, 0.115116077),
            (0.91, 0.84),
        ),
    ],
)
def test_real_checkins_give_the_reference_values(real_data, name, counts, complexities, accuracies):
    result = placeguard.audit(real_data / "checkins" / name, regions=NYC, leaked=[10], **QUICK)
    nyc = result.regions["nyc"]
    assert (nyc.users, nyc.checkins, nyc.places) == counts
    assert msgspec.structs.astuple(nyc.complexity) == pytest.approx(complexities, abs=1e-8)
    found = [nyc.strongest(split, 10)[1].accuracy for split in ("random", "later")]
    assert found == pytest.approx(accuracies, abs=0.025)
    assert result.report.inputs["checkins"].rejected == 0
