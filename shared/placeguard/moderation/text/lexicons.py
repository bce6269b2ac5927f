"""Loads the word lists: the built-in ones, and those that an operator adds."""

import codecs
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np

from placeguard.errors import PlaceguardError
from placeguard.moderation.text.dictionary import ENTRY, Listed, build_dictionary
from placeguard.moderation.text.folding import fold_texts
from placeguard.moderation.text.phrases import LONGEST_PHRASE, phrase_entries
from placeguard.moderation.text.ragged import Array

BUILT_IN = Path(__file__).with_name("lists")
VOCABULARY = BUILT_IN / "vocabulary-1.npz"
_MOST_CHOICES = 10_000


@dataclass(frozen=True, eq=False)
class Lexicons:
    """Everything known about words before any model is fitted."""

    dictionary: Array
    spelling: Array
    """Log-probability of a letter after two others, over many languages; 26 is a word's edge."""

    @staticmethod
    @cache
    def load(folder: Path | None = None) -> "Lexicons":
        """The built-in lists, extended by each `<list>.txt` in or below `folder`."""
        phrases = [*_read_lists(BUILT_IN), *(_read_lists(Path(folder)) if folder else ())]
        with np.load(VOCABULARY) as stored:
            words = np.zeros(len(stored["zipf"]), ENTRY)
            for field in ("hash", "zipf", "familiarity", "valence"):
                words[field] = stored[field]
            spelling = stored["spelling"]
        # With no dictionary, folding cannot take a listed word for a misspelling of another.
        _, tokens = fold_texts([text for text, _ in phrases], build_dictionary(words[:0]))
        sizes = np.diff(tokens.offsets)
        if sizes.max() > LONGEST_PHRASE:
            text, listed = phrases[sizes.argmax()]
            raise PlaceguardError(
                f"{text[:40]!r} in {listed.name.lower()}.txt has more than {LONGEST_PHRASE} "
                "words and marks: shorten it"
            )
        lists = np.array([listed.value for _, listed in phrases])
        entries = phrase_entries(tokens.values["hash"].copy(), tokens.offsets, lists)
        # The first entry for a hash gives its ratings, and a phrase's start has none.
        entries = entries[np.argsort(entries["zipf"] == 0, kind="stable")]
        taught = entries[entries["lists"] == Listed.VOCABULARY]
        everything = np.concatenate([taught, words, entries], dtype=ENTRY)
        return Lexicons(build_dictionary(everything), spelling)


def _read_lists(folder: Path) -> Iterator[tuple[str, Listed]]:
    paths = sorted(folder.rglob("*.txt"))
    if not paths:
        raise PlaceguardError(f"{folder} holds no lexicons: name a folder with .txt word lists")
    for path in paths:
        if (listed := Listed.__members__.get(path.stem.upper())) is None:
            names = ", ".join(f"{name.lower()}.txt" for name in Listed.__members__)
            raise PlaceguardError(f"{path} is not a lexicon: name it one of {names}")
        try:
            stored = path.read_bytes()
            wide = stored.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            lines = stored.decode("utf-16" if wide else "utf-8-sig").splitlines()
        except (OSError, UnicodeError) as error:
            raise PlaceguardError(f"cannot read {path} as UTF-8: {error}") from error
        for line in lines:
            for entry in () if line.startswith("#") else line.split(","):
                yield from ((phrase, listed) for phrase in _expand(entry.strip(), path) if phrase)


def _expand(entry: str, path: Path) -> list[str]:
    """Every phrase that an entry stands for.

    >>> _expand("(my|our) site(s|)", Path())
    ['my sites', 'my site', 'our sites', 'our site']
    """
    if "(" not in entry:
        return [entry]
    choices = [part.split("|") for part in re.split(r"[()]", entry)]
    if math.prod(map(len, choices)) > _MOST_CHOICES:
        raise PlaceguardError(f"{entry[:40]!r} in {path} has too many choices: split it")
    return ["".join(parts) for parts in product(*choices)]
