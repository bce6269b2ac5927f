import io
import subprocess
import sys

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from placeguard.errors import PlaceguardError
from placeguard.moderation.learning.convert import from_boosting, from_forest, from_svm
from placeguard.moderation.learning.predictor import Predictor, Stage
from placeguard.moderation.learning.svm import place
from placeguard.moderation.learning.track_record import TrackRecord
from tests.moderation.learning.tables import simulated_table

UNSEEN, _ = simulated_table(rows=700, seed=1)


def fit_forest(table, labels):
    forest = RandomForestClassifier(10, random_state=0).fit(table, labels)
    return from_forest(forest), forest.predict_proba


def fit_boosting(table, labels):
    boosting = HistGradientBoostingClassifier(max_iter=15).fit(table, labels)
    return from_boosting(boosting), boosting.predict_proba


def fit_svm(table, labels):
    centre, scale = np.full(table.shape[1], 0.1), np.full(table.shape[1], 1.5)
    machine = SVC(gamma=0.2, decision_function_shape="ovo").fit(place(table, centre, scale), labels)

    def margins(rows):
        return machine.decision_function(place(rows, centre, scale)).reshape(len(rows), -1)

    calibration = LogisticRegression().fit(margins(table), labels)
    member = from_svm(machine, calibration, centre, scale)
    return member, lambda rows: calibration.predict_proba(margins(rows))


def blend(table, labels):
    members = tuple(fit(table, labels)[0] for fit in (fit_forest, fit_boosting, fit_svm))
    return Stage(np.unique(labels), members)


@pytest.fixture(scope="module", params=["flat", "hierarchical"])
def predictor(request):
    table, labels = simulated_table()
    record, own = TrackRecord.fit(table, labels, None, [4], seed=0)
    table, spam = np.hstack([table, own]), labels > 0
    if request.param == "flat":
        return Predictor(6, (blend(table, labels),), (record,))
    stages = blend(table, spam.astype(np.intp)), blend(table[spam], labels[spam])
    return Predictor(6, stages, (record,))


@pytest.mark.parametrize("fit", [fit_forest, fit_boosting, fit_svm])
@pytest.mark.parametrize("labels", [(0, 1, 2, 3), (0, 2), (1, 2, 3)])
@pytest.mark.parametrize("missing", [0, 0.1])
def test_probabilities_equal_those_of_scikit_learn(fit, labels, missing):
    table, truth = simulated_table(labels=labels, missing=missing)
    member, expected = fit(table, truth)
    rows = np.vstack([table, UNSEEN])
    found = Predictor(6, (Stage(np.array(labels), (member,)),)).probabilities(rows)
    np.testing.assert_allclose(found[:, labels], expected(rows), atol=1e-6)
    assert not np.delete(found, labels, axis=1).any()


def test_neighbouring_floats_are_split_as_scikit_learn_splits_them():
    low = np.nextafter(np.float32(1000), np.float32(2000))
    table = np.tile([[low], [np.nextafter(low, np.float32(2000))]], (30, 1))
    member, expected = fit_forest(table, np.tile([0, 1], 30))
    np.testing.assert_allclose(member.probabilities(table), expected(table), atol=1e-6)


def test_a_tip_scores_the_same_alone_as_in_a_batch(predictor):
    for method in (predictor.probabilities, predictor.contributions):
        alone = np.vstack([method(row[None]) for row in UNSEEN[490:530]])
        np.testing.assert_array_equal(alone, method(UNSEEN)[490:530])


def test_an_empty_batch_gives_empty_results(predictor):
    assert predictor.probabilities(UNSEEN[:0]).shape == (0, 4)
    assert predictor.contributions(UNSEEN[:0]).shape == (0, 6, 4)


def test_contributions_add_up_to_the_move_from_the_baseline(predictor):
    moved = predictor.baseline() + predictor.contributions(UNSEEN).sum(axis=1)
    np.testing.assert_allclose(moved, predictor.probabilities(UNSEEN), atol=1e-4)


def test_the_feature_that_marks_a_label_contributes_most_to_it(predictor):
    tips = 4 * np.eye(3, 6)
    shares = predictor.contributions(tips)
    assert [shares[tip, :, tip + 1].argmax() for tip in range(3)] == [0, 1, 2]


def test_stored_arrays_load_without_pickle_and_score_the_same(predictor):
    stored = io.BytesIO()
    np.savez(stored, allow_pickle=False, **predictor.to_arrays())
    loaded = Predictor.from_arrays(np.load(io.BytesIO(stored.getvalue())))
    np.testing.assert_array_equal(loaded.probabilities(UNSEEN), predictor.probabilities(UNSEEN))


def test_any_missing_or_misshapen_array_is_refused(predictor):
    arrays = predictor.to_arrays()
    for name, array in arrays.items():
        with pytest.raises(PlaceguardError, match="is missing"):
            Predictor.from_arrays({key: arrays[key] for key in arrays.keys() - {name}})
        with pytest.raises(PlaceguardError, match="damaged"):
            Predictor.from_arrays(arrays | {name: array[:0]})


@pytest.mark.parametrize(
    ("name", "index", "value", "message"),
    [
        ("header", 0, 2, "has format 2"),
        ("0.labels", 0, 4, "labels are out of range"),
        ("0.members", 0, "os", "unknown kind"),
        ("0.0.roots", 0, 10**6, "root is out of range"),
        ("0.0.links", (0, 0), 0, "leads nowhere"),
        ("0.0.links", (0, 2), 10**6, "leads nowhere"),
        ("0.1.links", (0, 3), 10, "feature is out of range"),
        ("record.0.columns", 0, 6, "column is out of range"),
        ("0.2.weights", (0, 0), np.nan, "not finite"),
    ],
)
def test_a_damaged_value_is_refused(predictor, name, index, value, message):
    arrays = {key: array.copy() for key, array in predictor.to_arrays().items()}
    arrays[name][index] = value
    with pytest.raises(PlaceguardError, match=message):
        Predictor.from_arrays(arrays)


def test_a_table_of_another_width_is_refused(predictor):
    with pytest.raises(ValueError, match="expected 6 columns"):
        predictor.probabilities(UNSEEN[:, :5])


def test_serving_does_not_import_scikit_learn():
    code = (
        "import sys, placeguard.moderation.learning.predictor; sys.exit('sklearn' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
