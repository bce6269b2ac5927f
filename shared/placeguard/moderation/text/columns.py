"""The named measures of one text, in the order of `TextFeatures.columns`."""

from enum import IntEnum, auto
from typing import NamedTuple


class Column(NamedTuple):
    """A measure. `phrase` says what a high value means, in words fit for a moderator."""

    name: str
    in_paper: bool
    phrase: str


class At(IntEnum):
    """Each measure's column. The paper's come first."""

    words = 0
    digits = auto()
    capital_letters = auto()
    capital_words = auto()
    urls = auto()
    emails = auto()
    phones = auto()
    contacts = auto()
    spam_words = auto()
    offensive_words = auto()
    has_offensive_word = auto()
    sentiment_balance = auto()
    sentiment_emoticons = auto()
    sentiment_mood = auto()
    sentiment_compound = auto()
    sentiment_phrases = auto()
    sentiment_happiness = auto()
    sentiment_strength = auto()
    sentiment_combined = auto()
    insults = auto()
    slurs = auto()
    threats = auto()
    solicitations = auto()
    off_topic_words = auto()
    place_words = auto()
    place_word_share = auto()
    gibberish = auto()
    unknown_word_share = auto()
    repetition = auto()
    unknown_language = auto()


_PHRASES = {
    At.words: "is unusually long",
    At.digits: "contains many digits",
    At.capital_letters: "contains many capital letters",
    At.capital_words: "has words in capitals",
    At.urls: "contains a link",
    At.emails: "contains an email address",
    At.phones: "contains a phone number",
    At.contacts: "gives contact details",
    At.spam_words: "uses advertising phrases",
    At.offensive_words: "contains offensive words",
    At.has_offensive_word: "contains offensive words",
    At.sentiment_balance: "has an unusual tone",
    At.sentiment_emoticons: "has an unusual tone",
    At.sentiment_mood: "has an unusual tone",
    At.sentiment_compound: "has an unusual tone",
    At.sentiment_phrases: "has an unusual tone",
    At.sentiment_happiness: "has an unusual tone",
    At.sentiment_strength: "has an unusual tone",
    At.sentiment_combined: "has an unusual tone",
    At.insults: "contains an insult",
    At.slurs: "contains a slur",
    At.threats: "contains a threat or a curse",
    At.solicitations: "asks readers to call, click or follow",
    At.off_topic_words: "is about something other than the place",
    At.place_words: "describes the place",
    At.place_word_share: "describes the place",
    At.gibberish: "looks like random typing",
    At.unknown_word_share: "has few recognisable words",
    At.repetition: "repeats itself",
    At.unknown_language: "is in a language that the model does not know",
}
TEXT_COLUMNS = tuple(Column(at.name, at <= At.sentiment_combined, _PHRASES[at]) for at in At)
