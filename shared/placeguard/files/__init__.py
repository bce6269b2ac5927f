"""Reading check-ins, tips, context, places and friends from users' files."""

from placeguard.files.formats import Source
from placeguard.files.layout import DEFAULT_LAYOUT, Layout
from placeguard.files.loaded import BadRow, FeatureTable, LabelledTips, Loaded
from placeguard.files.readers import (
    read_checkins,
    read_context,
    read_friends,
    read_labelled,
    read_mapping,
    read_places,
    read_release,
    read_tips,
)

__all__ = [
    "DEFAULT_LAYOUT",
    "BadRow",
    "FeatureTable",
    "LabelledTips",
    "Layout",
    "Loaded",
    "Source",
    "read_checkins",
    "read_context",
    "read_friends",
    "read_labelled",
    "read_mapping",
    "read_places",
    "read_release",
    "read_tips",
]
