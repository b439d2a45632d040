"""The one family of errors that users see as a message instead of a traceback."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path


class AdjudicaError(Exception):
    """Something that the user can put right: what is wrong, where, and what to do."""

    def __init__(
        self,
        problem: str,
        *,
        path: Path | str | None = None,
        line: int | None = None,
        remedy: str | None = None,
    ) -> None:
        self.problem, self.path, self.line, self.remedy = problem, path, line, remedy
        place = f"{path}, line {line}" if line else path
        message = f"{place}: {problem}" if path else problem
        super().__init__(f"{message}\n{remedy}" if remedy else message)

    def __reduce__(self) -> tuple[object, ...]:
        """Keep the keyword arguments when the error is pickled for another process."""
        return partial(type(self), path=self.path, line=self.line, remedy=self.remedy), (
            self.problem,
        )


class InputError(AdjudicaError):
    """A file or an option cannot be used as given."""


class AmbiguousInputError(InputError):
    """An input can be read in ways that give different results, and an option must say which."""


class SessionError(AdjudicaError):
    """A session is missing, in use, not the caller's, or of another format."""


class InUseError(SessionError):
    """Another process is writing the same person's journal."""


class StorageError(SessionError):
    """A session's file is damaged, or could not be written."""


class AdjudicaWarning(UserWarning):
    """A problem with the input that did not stop the work."""


def listing(values: Iterable[object], most: int = 12) -> str:
    """Name the first few values, for a message that offers the valid ones."""
    names = [str(value) for value in values]
    remainder = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + remainder


def access_error(path: Path, error: OSError) -> InputError:
    """Return the error for an input that the system would not let us read."""
    remedy = "Check the name and its access."
    return InputError(f"cannot read it: {error.strerror}.", path=path, remedy=remedy)
