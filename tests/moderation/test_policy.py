from dataclasses import replace

import numpy as np
import pytest

from placeguard.errors import PlaceguardError
from placeguard.moderation.features import FEATURES, Features
from placeguard.moderation.fitting import fit_model
from placeguard.moderation.learning.learners import fit_predictor
from placeguard.moderation.model import COLUMN_OF, Model
from placeguard.moderation.policy import Policy, judge
from placeguard.moderation.text import read_texts
from placeguard.moderation.text.columns import At
from placeguard.moderation.wording import SIGNALS
from starter.data import corpus

GENUINE = "Lovely terrace and good coffee"
ADVERT = "We offer cheap loans! Call us now on 212-555-0147 or email loans@example.com"
ABUSE = "The owner is a fucking idiot and I hope he dies"


@pytest.fixture(scope="module")
def starter():
    return Model.load()


def features(*texts, **behaviour):
    found = Features.join(read_texts(texts))
    for name, value in behaviour.items():
        found.table[:, COLUMN_OF[name]] = value
    return found


def test_nothing_is_hidden_until_hiding_is_on(starter):
    tips = features(GENUINE, ADVERT)
    for hide, action in ((False, "review"), (True, "hide")):
        assert [own.action for own in judge(starter, tips, Policy(hide=hide))] == ["allow", action]


def test_an_unknown_language_is_never_hidden(starter):
    tips = features(ADVERT)
    tips.text.columns[:, At.unknown_language] = 1
    assert starter.evidence(tips)[0].sum() > Policy(hide=True).thresholds(starter)[1]
    assert judge(starter, tips, Policy(hide=True))[0].action == "review"


@pytest.mark.parametrize("spam_rate", [0.001, 0.05, 0.2, 0.6, 0.95])
@pytest.mark.parametrize("precision", [0.1, 0.7])
def test_evidence_against_spam_never_flags(starter, spam_rate, precision):
    review, hide = Policy(spam_rate, precision, precision, hide=True).thresholds(starter)
    assert 1 <= review <= hide


def test_rarer_spam_and_higher_precision_ask_for_more_evidence(starter):
    usual, rarer, stricter = (
        policy.thresholds(starter)[0]
        for policy in (Policy(), Policy(spam_rate=0.01), Policy(review_precision=0.9))
    )
    assert usual < min(rarer, stricter)


@pytest.mark.parametrize("name", ["spam_rate", "review_precision", "hide_precision"])
@pytest.mark.parametrize("share", [0, 1, 5, float("nan")])
def test_a_share_out_of_range_is_refused(name, share):
    with pytest.raises(PlaceguardError, match=name):
        Policy(**{name: share})


def test_abuse_is_queued_ahead_of_adverts(starter):
    genuine, advert, abuse = judge(starter, features(GENUINE, ADVERT, ABUSE), Policy())
    assert 0 <= genuine.priority < advert.priority < abuse.priority <= 1
    assert sum(advert.scores.values()) == pytest.approx(1, abs=1e-5)


def test_a_tip_is_judged_the_same_alone_and_in_a_batch(starter):
    texts = [row.text for row in corpus()[::40]]
    alone = [judge(starter, features(text), Policy(hide=True))[0] for text in texts]
    assert judge(starter, features(*texts), Policy(hide=True)) == alone


def test_copying_sends_a_harmless_text_to_review_and_is_the_reason(starter):
    [copied] = judge(starter, features(GENUINE, copying_accounts_in_day=1e6), Policy(hide=True))
    phrase = FEATURES[COLUMN_OF["copying_accounts_in_day"]].phrase
    assert (copied.action, copied.reasons) == ("review", [phrase])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Guitar lessons 212-555-0147", "contains a phone number"),
        ("Guitar lessons ana@example.com", "contains an email address"),
        ("http://example.com/x", "contains a link"),
        ("sdfkjh lkjsdf", "looks like random typing"),
        (ABUSE, "contains offensive words"),
    ],
)
def test_the_plain_cause_is_among_the_reasons(starter, text, reason):
    assert reason in judge(starter, features(text), Policy())[0].reasons


def test_taking_away_a_named_measure_lowers_the_score(starter):
    tips = features(*(row.text for row in corpus()[::3]))
    judgements = judge(starter, tips, Policy())
    assert all((own.action != "allow") == (1 <= len(own.reasons) <= 3) for own in judgements)
    kinds = starter.evidence(tips)[1].argmax(axis=1)
    checked = 0
    for column in SIGNALS:
        rows = [n for n, own in enumerate(judgements) if FEATURES[column].phrase in own.reasons]
        named = tips.text.take(rows)
        without = replace(named, columns=named.columns.copy())
        without.columns[:, column] = 0
        drop = starter.wording.log_odds(named) - starter.wording.log_odds(without)
        assert (drop[np.arange(len(rows)), kinds[rows]] > 0).all(), column.name
        checked += len(rows)
    assert checked > 500


def test_describing_the_place_is_never_a_reason(starter):
    weights = starter.wording.signal_weights.copy()
    weights[list(SIGNALS).index(At.place_word_share)] = 50
    model = replace(starter, wording=replace(starter.wording, signal_weights=weights))
    [flagged] = judge(model, features(GENUINE), Policy())
    assert flagged.reasons
    assert "describes the place" not in flagged.reasons


def test_a_trained_model_names_the_behaviour_that_marks_its_spammers():
    texts = [row.text for row in corpus() if row.label == "non_spam"][:240]
    spam = np.arange(len(texts)) % 3 == 0
    tips = features(*texts, tips_in_hour=np.where(spam, 18, 1))
    model = fit_model(
        tips,
        ["pollution" if own else "non_spam" for own in spam],
        learner=lambda table, classes, _: fit_predictor(table, classes, learner="forest"),
    )
    bursting, calm = judge(model, features(GENUINE, GENUINE, tips_in_hour=[18, 1]), Policy())
    assert (bursting.label, calm.label) == ("pollution", "non_spam")
    assert bursting.reasons[0] == FEATURES[COLUMN_OF["tips_in_hour"]].phrase
