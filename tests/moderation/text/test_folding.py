import pytest

from placeguard.moderation.text import read_texts
from placeguard.moderation.text.columns import At
from tests.moderation.text.disguises import LOSSLESS

ADVERT = "Buy cheap watches today, call 212-555-0147 or write to sales@example.com"


def words(text):
    return read_texts([text]).words[0].tolist()


def contacts(text):
    row = read_texts([text]).columns[0]
    return {kind.name: row[kind] for kind in (At.urls, At.emails, At.phones) if row[kind]}


@pytest.mark.parametrize("disguise", LOSSLESS.values(), ids=LOSSLESS)
def test_odd_characters_fold_to_the_plain_words(disguise):
    assert disguise(ADVERT) != ADVERT
    assert words(disguise(ADVERT)) == words(ADVERT)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("f r e e money", "free money"),
        ("f.r.e.e m-o-n-e-y", "free money"),
        ("c a l l n o w", "call now"),
        ("ch34p w4tch3s", "cheap watches"),
        ("fr33 de1ivery", "free delivery"),
        ("ca$h pr!zes", "cash prizes"),
        ("goooood", "good"),
        ("#bestpizzaever", "best pizza ever"),
        ("don\u2019t", "dont"),
        ("Promoção", "promocao"),
    ],
)
def test_disguised_words_are_read_as_meant(written, meant):
    assert words(written) == words(meant)


@pytest.mark.parametrize(
    ("written", "misread"),
    [("10am", "loam"), ("1st", "ist"), ("room 505", "room sos"), ("$5", "ss")],
)
def test_quantities_are_not_leetspeak(written, misread):
    assert words(written) != words(misread)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("phones", "call 212-555-0147"),
        ("phones", "(212) 555 0147"),
        ("phones", "2125550147"),
        ("phones", "+44 20 7946 0958"),
        ("phones", "ligue (11) 98765-4321"),
        ("phones", "2 1 2 5 5 5 0 1 4 7"),
        ("phones", "two one two five five five zero one four seven"),
        ("phones", "nove oito sete seis cinco quatro três dois um"),
        ("emails", "ana.silva@example.com.br"),
        ("emails", "ana [at] example [dot] com"),
        ("emails", "ana at gmail dot com"),
        ("emails", "ana arroba gmail ponto com"),
        ("urls", "https://example.org/a?b=1&c=2"),
        ("urls", "www.example.de"),
        ("urls", "book at example.com"),
        ("urls", "example dot com"),
        ("urls", "example (dot) com"),
        ("urls", "bit.ly/3xYz"),
        ("urls", "e x a m p l e . c o m"),
        ("urls", "e.x.a.m.p.l.e.c.o.m"),
    ],
)
def test_a_contact_counts_once_however_it_is_written(kind, text):
    assert contacts(text) == {kind: 1}


@pytest.mark.parametrize(
    "text",
    [
        "open 9:00-17:30",
        "open 0900-1730",
        "from 1998-2004",
        "closed since 12/03/2019",
        "closed since 2019-03-12",
        "it costs $1,250,000",
        "R$ 1.250,00",
        "CEP 01310-100",
        "take the 4, 5 or 6",
        "meet @ the bar at 5",
        "Muito bom. Com fila, mas vale",
        "carne ao ponto com arroz",
        "thanks @maria",
    ],
)
def test_hours_dates_prices_and_prose_are_no_contacts(text):
    assert contacts(text) == {}
