import numpy as np
import pytest

from placeguard.errors import PlaceguardError
from placeguard.files import read_checkins, read_friends, read_labelled, read_places

ARFF = """% A comment
@RELATION tips
@attribute 'word count' numeric
@attribute rating real
@attribute class1 {spam, notspam}
@attribute class2 {notspam, marketer}

@DATA
3, 4.5, notspam, notspam
% Another
?,0.0001,spam,'marketer'
1,high,spam,marketer
"""


def test_labels_may_be_spelled_freely_but_must_be_ours(saved):
    loaded = read_labelled(saved("Label,Text\nNon-spam,a\nspam,b\nBad mouthing,c\n"))
    assert [tip.text for tip in loaded.rows.tips] == ["a", "c"]
    assert loaded.rows.labels == ["non_spam", "bad_mouthing"]
    assert "line 3: `label` is not one of non_spam, local_marketing" in loaded.warnings[0]


def test_arff_gives_a_feature_table(saved):
    loaded = read_labelled(saved(ARFF))
    names, values, labels, users = loaded.rows
    assert (names, labels, users) == (
        ["word count", "rating"],
        ["non_spam", "local_marketing"],
        None,
    )
    np.testing.assert_array_equal(values, [[3, 4.5], [np.nan, 0.0001]])
    assert [row.line for row in loaded.rejected] == [12]


def test_ids_row_numbers_and_the_labels_other_form_are_not_features(saved):
    text = ";tip_id;user;is_spam;share;clicks;city;label\n0;7;1;1;0,5;1.234;Rio;pollution\n"
    loaded = read_labelled(saved(text))
    assert (loaded.rows.names, loaded.rows.users) == (["share", "clicks"], ["1"])
    assert loaded.rows.values.tolist() == [[0.5, 1234]]
    assert "left out the columns city" in loaded.warnings[0]


def test_text_under_an_unknown_name_asks_for_the_option(saved):
    with pytest.raises(PlaceguardError, match="--column text="):
        read_labelled(saved("opinion,label\nGood,non_spam\n"))


def test_all_the_research_data_is_read_with_nothing_rejected(real_data):
    folder = real_data / "checkins"
    expected = [
        (read_checkins(folder / "foursquare-nyc.csv.xz"), 227_428),
        (read_checkins(folder / "gowalla-nyc.tsv.gz"), 138_957),
        (read_friends(folder / "gowalla-nyc-friends.tsv"), 31_500),
        (read_places(folder / "gowalla-nyc-places.tsv"), 30_366),
    ]
    assert all((len(each.rows), each.warnings) == (rows, []) for each, rows in expected)
    assert read_labelled(real_data / "tips" / "apontador.arff").rows.values.shape == (7076, 60)
    for path in real_data.glob("tips/*/*.jsonl"):
        assert len(read_labelled(path).rows.tips) == path.read_bytes().count(b"\n")
