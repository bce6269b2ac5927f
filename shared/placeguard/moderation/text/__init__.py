"""What a tip's text says by itself."""

from placeguard.moderation.text.columns import TEXT_COLUMNS
from placeguard.moderation.text.lexicons import Lexicons
from placeguard.moderation.text.reading import TextFeatures, read_texts
from placeguard.moderation.text.signature import BANDS

__all__ = ["BANDS", "TEXT_COLUMNS", "Lexicons", "TextFeatures", "read_texts"]
