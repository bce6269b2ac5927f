"""The steps from raw texts to tokens in which no disguise is left."""

from collections.abc import Sequence

from placeguard.moderation.text.characters import fold
from placeguard.moderation.text.contacts import merge_contacts
from placeguard.moderation.text.disguises import decode_leet, rejoin
from placeguard.moderation.text.ragged import Array, Ragged
from placeguard.moderation.text.tokens import tokenize


def fold_texts(texts: Sequence[str], dictionary: Array) -> tuple[Ragged, Ragged]:
    """Each text's folded characters, and its tokens, which point into them."""
    characters = fold(texts)
    rejoin(characters.values, characters.offsets)
    decode_leet(characters.values, characters.offsets, dictionary)
    tokens, offsets = tokenize(characters.values, characters.offsets, dictionary)
    merge_contacts(characters.values, tokens, offsets)
    return characters, Ragged(tokens[: offsets[-1]], offsets)
