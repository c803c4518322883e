"""The one kind of failure that is shown to people as a plain sentence."""


class QbdError(Exception):
    """An expected failure. Its message names the cause and, where it can, the remedy."""


class Unreadable(QbdError):
    """The system would not hand over a file's bytes. The file itself may be fine."""


class Cancelled(Exception):
    """Raised inside work that is no longer wanted."""
