"""What a coding session keeps from its coders: how it was made."""

from collections.abc import Mapping

from msgspec import Struct


class CodingSettings(Struct, frozen=True):
    """How a coding session's documents were read and parsed."""

    first_sentences: int | None
    model: str | None
    """The name and version of the model that found the phrases, if one did."""
    columns: Mapping[str, str]
    sentence_base: int | None = None
    """What the documents' file calls a first sentence, or None if they came uncut."""
