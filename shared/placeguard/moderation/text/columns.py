"""The named measures of one text, in the order of `TextFeatures.columns`."""

from enum import IntEnum
from typing import NamedTuple


class Column(NamedTuple):
    """A measure. `phrase` says what a high value means, in words fit for a moderator."""

    name: str
    in_paper: bool
    phrase: str


TEXT_COLUMNS = (
    Column("words", True, "is unusually long"),
    Column("digits", True, "contains many digits"),
    Column("capital_letters", True, "contains many capital letters"),
    Column("capital_words", True, "has words in capitals"),
    Column("urls", True, "contains a link"),
    Column("emails", True, "contains an email address"),
    Column("phones", True, "contains a phone number"),
    Column("contacts", True, "gives contact details"),
    Column("spam_words", True, "uses advertising phrases"),
    Column("offensive_words", True, "contains offensive words"),
    Column("has_offensive_word", True, "contains offensive words"),
    Column("sentiment_balance", True, "has an unusual tone"),
    Column("sentiment_emoticons", True, "has an unusual tone"),
    Column("sentiment_mood", True, "has an unusual tone"),
    Column("sentiment_compound", True, "has an unusual tone"),
    Column("sentiment_phrases", True, "has an unusual tone"),
    Column("sentiment_happiness", True, "has an unusual tone"),
    Column("sentiment_strength", True, "has an unusual tone"),
    Column("sentiment_combined", True, "has an unusual tone"),
    Column("insults", False, "contains an insult"),
    Column("slurs", False, "contains a slur"),
    Column("threats", False, "contains a threat or a curse"),
    Column("solicitations", False, "asks readers to call, click or follow"),
    Column("off_topic_words", False, "is about something other than the place"),
    Column("place_words", False, "describes the place"),
    Column("place_word_share", False, "describes the place"),
    Column("gibberish", False, "looks like random typing"),
    Column("unknown_word_share", False, "has few recognisable words"),
    Column("repetition", False, "repeats itself"),
    Column("unknown_language", False, "is in a language that the model does not know"),
)

# Compiled code can index by an enum member, but not by a string.
At = IntEnum("At", [column.name for column in TEXT_COLUMNS], start=0)  # type: ignore[misc]
