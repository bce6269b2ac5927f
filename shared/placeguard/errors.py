"""The one exception that users are meant to read."""


class PlaceguardError(Exception):
    """A problem that the user can fix. The message is one line: the cause, then the remedy."""
