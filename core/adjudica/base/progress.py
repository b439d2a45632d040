"""How long-running work tells its caller where it is."""

from collections.abc import Callable

Progress = Callable[[str, float | None], None]
"""A callback that gets the current stage and the share of it done, or None if that is unknown."""


def silent(stage: str, share: float | None) -> None:
    """Ignore the progress, for a caller that does not show it."""
