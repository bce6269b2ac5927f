"""Turns a batch of texts into everything that later steps want to know about them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from placeguard.moderation.text.columns import TEXT_COLUMNS
from placeguard.moderation.text.counts import count_tokens, measure_language
from placeguard.moderation.text.folding import fold_texts
from placeguard.moderation.text.grams import hash_grams
from placeguard.moderation.text.lexicons import Lexicons
from placeguard.moderation.text.phrases import match_phrases
from placeguard.moderation.text.ragged import Ragged
from placeguard.moderation.text.sentiment import measure_sentiment
from placeguard.moderation.text.signature import sign


@dataclass(frozen=True, slots=True)
class TextFeatures:
    """A row for each text. No row depends on the rest of the batch."""

    columns: NDArray[np.float32]
    """The measures named in `TEXT_COLUMNS`."""
    grams: Ragged
    """The distinct buckets of hashed n-grams."""
    words: Ragged
    """The hashes of the folded words, in order."""
    bands: NDArray[np.uint64]
    """Texts that share a value are near-duplicates. All zero for a text too short to tell."""

    def __len__(self) -> int:
        return len(self.columns)

    def take(self, rows: ArrayLike) -> Self:
        """The rows picked by indices or by a mask."""
        rows = np.asarray(rows) if np.size(rows) else np.empty(0, np.int64)
        return type(self)(
            self.columns[rows], self.grams.take(rows), self.words.take(rows), self.bands[rows]
        )


def read_texts(texts: Sequence[str], lexicons: Lexicons | None = None) -> TextFeatures:
    """Measure the texts, in time and memory linear in their length."""
    lexicons = lexicons or Lexicons.load(None)
    folded, cut = fold_texts(texts, lexicons.dictionary)
    characters, tokens, offsets = folded.values, cut.values, cut.offsets
    match_phrases(tokens, offsets, lexicons.dictionary)
    columns = np.zeros((len(texts), len(TEXT_COLUMNS)), np.float32)
    count_tokens(characters, tokens, offsets, columns)
    measure_language(characters, tokens, offsets, lexicons.spelling, columns)
    measure_sentiment(characters, folded.offsets, tokens, offsets, columns)
    words, word_offsets, bands = sign(tokens, offsets)
    grams = Ragged(*hash_grams(characters, tokens, offsets))
    return TextFeatures(columns, grams, Ragged(words, word_offsets), bands)
