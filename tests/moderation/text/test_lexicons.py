import pytest

from placeguard.errors import PlaceguardError
from placeguard.moderation.text import Lexicons, read_texts
from placeguard.moderation.text.columns import At


def count(column, text, folder=None):
    return read_texts([text], Lexicons.load(folder)).columns[0, column]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_operator_s_list_adds_to_the_built_in_one(tmp_path, encoding):
    lines = "# Ours\r\nZorblax(es|), grüner  kobold\r\n\r\n"
    (tmp_path / "insults.txt").write_bytes(lines.encode(encoding))
    text = "idiot, z0rblaxes, GRUNER KOBOLD, ours"
    assert (count(At.insults, text), count(At.insults, text, tmp_path)) == (1, 3)


def test_a_harmless_phrase_overrides_the_built_in_lists(tmp_path):
    (tmp_path / "harmless.txt").write_text("the village idiot")
    assert count(At.insults, "Lunch at The Village Idiot", tmp_path) == 0
    assert count(At.insults, "The idiot", tmp_path) == 1


def test_a_taught_word_is_not_gibberish(tmp_path):
    (tmp_path / "vocabulary.txt").write_text("sdfghj")
    assert count(At.gibberish, "sdfghj") > 0.9
    assert count(At.gibberish, "sdfghj", tmp_path) < 0.5


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("insults.csv", b"fool", "holds no lexicons"),
        ("rude.txt", b"fool", "name it one of .*insults.txt"),
        ("insults.txt", "otário".encode("latin-1"), "as UTF-8"),
        ("insults.txt", b"word " * 13, "more than 12"),
        ("insults.txt", b"(a|b)" * 30, "too many choices"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(PlaceguardError, match=cause):
        Lexicons.load(tmp_path)
