import random
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeguard.moderation.text import TEXT_COLUMNS, read_texts
from placeguard.moderation.text.columns import At
from placeguard.moderation.text.grams import BUCKETS
from starter.data import corpus
from tests.moderation.text import oracle

PIECES = [
    *("the", "was", "very", "and", "we", "our", "you", "so", "here", "Maria", "GREAT", "NYC", "I"),
    *("not", "never", "hardly", "good", "bad", "love", "happy", "sad", "awful", "rude", "cold"),
    *("food", "pizza", "front desk", "never again", "call us", "free", "quote", "we offer"),
    *("damn", "damn good", "idiot", "piece of shit", "go to hell", "moby dick", "dick", "retard"),
    *("senate", "Scunthorpe", "22 seats", "yes,", "well!", "ok?", "nice :)", "closed :("),
    *("on 212-555-0147 daily", "www.example.com", "http://example.org/menu", "ana@example.com"),
]  # fmt: skip
NASTY = ["a", "a ", "a.", "1", "1 ", "1-", "@", "a@", "a@a.", ".com", " dot ", "www.", "http://"]
NASTY += ["one ", "1l", "f*", "#ab", "a'", "\u200b", "e\u0301", "\ufdfa", "👨‍👩‍👧", "\0", "not "]


def measured(text):
    return dict(zip(At.__members__, read_texts([text]).columns[0].tolist(), strict=True))


def same_rows(ours, theirs):
    return (
        np.array_equal(ours.columns, theirs.columns)
        and np.array_equal(ours.bands, theirs.bands)
        and np.array_equal(ours.grams.values, theirs.grams.values)
        and np.array_equal(ours.words.values, theirs.words.values)
    )


def test_content_features_match_the_oracle():
    chance = random.Random(0)
    texts = [" ".join(chance.choices(PIECES, k=chance.randrange(14))) for _ in range(1500)]
    columns = read_texts(texts).columns
    for text, row in zip(texts, columns, strict=True):
        expected = oracle.content(text)
        assert {name: row[At[name]] for name in expected} == pytest.approx(expected, abs=1e-6), text
    assert {column.name for column in TEXT_COLUMNS if column.in_paper} <= set(expected)
    assert all(columns[:, At[name]].any() for name in expected)


@pytest.mark.parametrize(
    "text", ["Scunthorpe", "Ask for Shital", "a classic cocktail", "spotted dick", "vaca atolada"]
)
def test_offence_inside_a_word_or_a_harmless_phrase_is_none(text):
    assert measured(text)["offensive_words"] == 0


@pytest.mark.parametrize("text", ["asdkjh askjdh", "qwrtpsdf", "sdfsdfsdf", "hjkhjk"])
def test_mashing_is_gibberish(text):
    assert measured(text)["gibberish"] > 0.9


@pytest.mark.parametrize(
    "text", ["gnocchi", "strengths", "pão de queijo", "10/10", "και ευγενικό φαγητό"]
)
def test_hard_words_are_not_gibberish(text):
    assert measured(text)["gibberish"] < 0.1


def test_repetition_and_unknown_words_are_shares_of_the_characters():
    assert measured("spam spam spam spam")["repetition"] == 0.75
    assert measured("good zxqvbn")["unknown_word_share"] == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("text", "unknown"),
    [
        ("The soup was cold", False),
        ("O garçom trouxe a sopa fria", False),
        ("10/10", False),
        ("Die Suppe war leider kalt", True),
        ("La sopa estaba muy fría y el camarero también", True),
        ("Суп был холодный", True),
        ("スープが冷たかった", True),
    ],
)
def test_only_english_and_portuguese_are_known(text, unknown):
    assert measured(text)["unknown_language"] == unknown


@given(
    st.lists(
        st.lists(st.sampled_from([*NASTY, *PIECES, "\ud800"]) | st.text()).map("".join), max_size=8
    )
)
def test_no_text_depends_on_its_neighbours(texts):
    together = read_texts(texts)
    assert np.isfinite(together.columns).all()
    assert ((together.grams.values >= 0) & (together.grams.values < BUCKETS)).all()
    assert all(same_rows(together.take([n]), read_texts([text])) for n, text in enumerate(texts))


def test_a_text_cut_anywhere_does_not_reach_into_the_next():
    whole = "c a l l 212-555-0147 or a@b.com, www.x.com :) f*ck #ch34p d.e.a.l.s dot com"
    halves = [half for cut in range(len(whole)) for half in (whole[:cut], whole[cut:])]
    together = read_texts(halves)
    assert all(same_rows(together.take([n]), read_texts([text])) for n, text in enumerate(halves))


@pytest.mark.parametrize("piece", NASTY, ids=ascii)
def test_a_million_nasty_characters_are_read_in_linear_memory(piece):
    """Anything quadratic would take hours here, and so meet the suite's timeout."""
    text = piece * (1_000_000 // len(piece))
    read_texts([piece])
    tracemalloc.start()
    try:
        columns = read_texts([text]).columns
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert np.isfinite(columns).all()
    assert peak < 300 * len(text)


def shared_bands(first, second):
    bands = read_texts([first, second]).bands
    return int(((bands[0] == bands[1]) & (bands[0] != 0)).sum())


def test_a_campaign_that_varies_its_number_shares_every_band():
    advert = "Cheap watches and bags for sale, call {} today"
    assert shared_bands(advert.format("212-555-0147"), advert.format("718-555-0199").upper()) == 6


def test_short_texts_have_no_signature():
    assert not read_texts(["great food, very friendly staff"]).bands.any()


def test_bands_match_as_often_as_minhash_promises():
    chance = random.Random(0)
    words = sorted({word for row in corpus() for word in row.text.split() if word.isalpha()})
    words = [word for word in words if word.islower() and word.isascii() and len(word) > 5]
    drawn = [chance.sample(words, 23) for _ in range(2000)]
    first, second = (
        read_texts([" ".join(own[start : start + 21]) for own in drawn]).bands for start in (0, 2)
    )
    assert (first == second).mean() == pytest.approx((18 / 22) ** 4, abs=0.02)


def test_unrelated_texts_share_no_band():
    """With 32 bits, some 80 of these 840,000 bands would collide."""
    letters = np.random.default_rng(0).integers(ord("a"), ord("z"), (140_000, 8, 7), np.uint8)
    letters[..., -1] = ord(" ")
    bands = read_texts([row.tobytes().decode() for row in letters]).bands
    assert len(np.unique(bands)) == bands.size
