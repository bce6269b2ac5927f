"""The measures that need more than a tip's text, in the order in which they are recorded.

Stored tips hold these as bare numbers, so a new column goes at the end.
"""

from typing import Literal, NamedTuple

Group = Literal["content", "user", "place", "social"]


class Feature(NamedTuple):
    """A column. `phrase` says what it means when it drives a score, in a moderator's words."""

    name: str
    group: Group
    in_paper: bool
    phrase: str


_LIKENESS = "its likeness to the author's earlier tips is typical of spam"
_SPREAD = "the spread of the author's places is typical of spam"
_CIRCLE = "the author's circle is typical of spam accounts"
_FOLLOWS = "the author's follower counts are typical of spam accounts"
_STATISTICS = ("mean", "median", "max", "min", "sd")

BEHAVIOUR_COLUMNS = (
    Feature("helpful_clicks", "content", True, "readers' helpful clicks are typical of spam"),
    Feature("abuse_reports", "content", True, "was reported by readers"),
    *(Feature(f"similarity_{name}", "content", True, _LIKENESS) for name in _STATISTICS),
    *(
        Feature(f"reused_{gram}_{measure}", "content", True, _LIKENESS)
        for gram in ("unigram", "bigram", "trigram")
        for measure in ("count", "share")
    ),
    *(Feature(f"distance_{name}", "user", True, _SPREAD) for name in _STATISTICS),
    Feature("areas", "user", True, _SPREAD),
    Feature("tip_focus", "user", True, _SPREAD),
    Feature("tip_entropy", "user", True, _SPREAD),
    Feature("earlier_tips", "user", False, "the author's number of tips is typical of spam"),
    Feature("tips_at_place", "user", False, "the author keeps posting at this place"),
    Feature("tips_in_hour", "user", False, "is one of a burst of tips"),
    Feature("tips_in_day", "user", False, "is one of a burst of tips"),
    Feature("seconds_since_tip", "user", False, "the author's pace is typical of spam"),
    Feature("own_copies", "content", False, "the author has posted much the same text before"),
    Feature("copying_accounts", "content", False, "other accounts posted much the same text"),
    Feature(
        "copying_accounts_in_day", "content", False, "other accounts posted much the same text"
    ),
    Feature("user_places", "user", True, "the author's registered places are typical of spam"),
    Feature("user_tips", "user", True, "the author's number of tips is typical of spam"),
    Feature("user_photos", "user", True, "the author's number of photos is typical of spam"),
    Feature("place_rating", "place", True, "places with this rating draw spam"),
    Feature("place_clicks", "place", True, "places with this much traffic draw spam"),
    Feature("place_tips", "place", True, "places with this many tips draw spam"),
    Feature("place_thumbs_up", "place", True, "places with these votes draw spam"),
    Feature("place_thumbs_down", "place", True, "places with these votes draw spam"),
    Feature("followers", "social", True, _FOLLOWS),
    Feature("followees", "social", True, _FOLLOWS),
    Feature("degree", "social", True, _FOLLOWS),
    Feature("followers_per_followee", "social", True, _FOLLOWS),
    Feature("reciprocity", "social", True, "the author is followed back as spam accounts are"),
    Feature("clustering", "social", True, _CIRCLE),
    *(
        Feature(f"assortativity_{own}_{others}", "social", True, _CIRCLE)
        for own in ("in", "out")
        for others in ("in", "out")
    ),
    Feature("pagerank", "social", True, _CIRCLE),
    Feature("betweenness", "social", True, _CIRCLE),
)

COLUMN = {feature.name: index for index, feature in enumerate(BEHAVIOUR_COLUMNS)}


def span(first: str, last: str) -> slice:
    return slice(COLUMN[first], COLUMN[last] + 1)
