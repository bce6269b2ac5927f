"""Counts what a text is made of, and judges whether its language is a known one."""

from numba import njit

from placeguard.moderation.kernel_loading import quick_to_load
from placeguard.moderation.text.characters import CAPITAL, CODE, DIGIT, LETTER
from placeguard.moderation.text.columns import At
from placeguard.moderation.text.dictionary import Listed
from placeguard.moderation.text.gibberish import mashed
from placeguard.moderation.text.ragged import Array
from placeguard.moderation.text.tokens import Kind

_OFFENSIVE = Listed.PROFANITY | Listed.INSULTS | Listed.SLURS | Listed.THREATS
_LISTED_COUNTS = (
    (At.spam_words.value, Listed.ADVERTS | Listed.SOLICITATIONS),
    (At.offensive_words.value, _OFFENSIVE),
    (At.insults.value, Listed.INSULTS.value),
    (At.slurs.value, Listed.SLURS.value),
    (At.threats.value, Listed.THREATS.value),
    (At.solicitations.value, Listed.SOLICITATIONS.value),
    (At.off_topic_words.value, Listed.OFF_TOPIC.value),
    (At.place_words.value, Listed.PLACES | Listed.PRAISE | Listed.COMPLAINTS),
)
_SURELY_A_WORD = 40  # On the Zipf scale of the dictionary.
_UNKNOWN_WORD = -4  # On its scale of familiarity.
_REPEAT_REACH = 4


@quick_to_load
@njit(cache=True, nogil=True)
def count_tokens(characters: Array, tokens: Array, offsets: Array, columns: Array) -> None:
    """Fill each text's columns of words, characters, contacts and listed phrases."""
    for text in range(len(offsets) - 1):
        row = columns[text]
        for token in tokens[offsets[text] : offsets[text + 1]]:
            if token["lists"]:
                for column, lists in _LISTED_COUNTS:
                    row[column] += token["lists"] & lists != 0
            if token["kind"] >= Kind.EMOJI:
                continue
            letters = capitals = digits = 0
            for at in range(token["start"], token["end"]):
                letters += characters[at] & LETTER != 0
                capitals += characters[at] & CAPITAL != 0
                digits += characters[at] & DIGIT != 0
            row[At.words.value] += 1
            row[At.digits.value] += digits
            row[At.capital_letters.value] += capitals
            row[At.capital_words.value] += capitals == letters > 1
            row[At.urls.value] += token["kind"] == Kind.URL
            row[At.emails.value] += token["kind"] == Kind.EMAIL
            row[At.phones.value] += token["kind"] == Kind.PHONE
        row[At.contacts.value] = row[At.emails.value] + row[At.phones.value]
        row[At.has_offensive_word.value] = row[At.offensive_words.value] > 0
        row[At.place_word_share.value] = row[At.place_words.value] / max(row[At.words.value], 1)


@quick_to_load
@njit(cache=True, nogil=True)
def measure_language(
    characters: Array, tokens: Array, offsets: Array, spelling: Array, columns: Array
) -> None:
    """Fill each text's columns of gibberish, unknown words, repetition and language."""
    for text in range(len(offsets) - 1):
        size = unknown = foreign = repeated = familiarity = 0
        noise = 0.0
        for at in range(offsets[text], offsets[text + 1]):
            token = tokens[at]
            start, end, kind = token["start"], token["end"], token["kind"]
            length = end - start
            size += length
            if kind == Kind.WORD:
                familiarity += token["familiarity"] if token["zipf"] else _UNKNOWN_WORD
                unknown += 0 if token["zipf"] else length
                if token["zipf"] < _SURELY_A_WORD:
                    noise += length * mashed(characters, start, end, token["zipf"], spelling)
            elif kind == Kind.FOREIGN_WORD:
                foreign += length
            if kind > Kind.NUMBER:
                continue
            again = 0
            for earlier in range(max(offsets[text], at - _REPEAT_REACH), at):
                if tokens[earlier]["hash"] == token["hash"] and kind != Kind.NUMBER:
                    again = length
            if not again:
                for letter in range(start + 3, end):
                    code = characters[letter] & CODE
                    again += code == characters[letter - 1] & CODE == characters[letter - 3] & CODE
            repeated += again
        row = columns[text]
        # In Greek or Russian, a word made only of look-alikes has been folded into Latin nonsense.
        row[At.gibberish.value] = 0 if 3 * foreign > size else noise / max(size, 1)
        row[At.unknown_word_share.value] = unknown / max(size, 1)
        row[At.repetition.value] = repeated / max(size, 1)
        row[At.unknown_language.value] = familiarity + _UNKNOWN_WORD * foreign < 0
