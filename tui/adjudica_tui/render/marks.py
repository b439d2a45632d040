"""What tells series apart: a symbol, so that colour is never needed, and a colour."""

_MARKS = (
    ("●", "cyan"),
    ("□", "yellow"),
    ("▲", "green"),
    ("◇", "magenta"),
    ("▼", "blue"),
    ("+", "red"),
)


def mark(series: int) -> tuple[str, str]:
    return _MARKS[series % len(_MARKS)]
