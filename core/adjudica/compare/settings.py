"""How spans were read and paired, as a key or a signature keeps it."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import UNSET, Struct, UnsetType

Tokens = Literal["files", "offsets"]


class SpanSettings(Struct, frozen=True):
    model: str | None
    """With its version. None stands for stored parses, or for `tokens`."""
    labels: Sequence[str]
    same_label: bool
    columns: Mapping[str, str]
    encoding: str | UnsetType = UNSET
    sample_sentences: int | UnsetType | None = UNSET
    layer: str | UnsetType = UNSET
    feature: str | UnsetType = UNSET
    tokens: Tokens | UnsetType = UNSET
    """Where they came from, if from no parser."""
    sheets: Sequence[str] | UnsetType = UNSET
    missing: Sequence[str] | UnsetType = UNSET
