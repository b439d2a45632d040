"""What a coding session keeps from its coders: how it was made."""

from collections.abc import Mapping

from msgspec import Struct


class CodingSettings(Struct, frozen=True):
    first_sentences: int | None
    model: str | None
    """With its version, if a model found the phrases."""
    columns: Mapping[str, str]
    sentence_base: int | None = None
    """What the documents' file calls a first sentence, or None if they came uncut."""
