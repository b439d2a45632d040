"""Rows, data frames and spaCy Docs, encoded as JSON Lines so that they are read as a file is."""

import re
from collections.abc import Iterable, Mapping, Sequence
from io import IOBase
from itertools import groupby
from typing import Any

from msgspec.json import Encoder

from adjudica.base.errors import InputError

UNANNOTATED = "unannotated"
"""The field of a record that lists the ranges of its text which have no annotation."""
_ACCEPTED_INPUTS = "Give a path, a pandas or Polars frame, spaCy Docs, or an iterable of mappings."


def is_frame(data: object) -> bool:
    """Say whether the data is a pandas or Polars frame."""
    return bool(_packages_of(data) & {"pandas", "polars"}) and hasattr(type(data), "columns")


def is_doc(data: object) -> bool:
    """Say whether the data is a spaCy Doc."""
    return "spacy" in _packages_of(data) and hasattr(data, "user_data")


def unannotated_ranges(doc: Any) -> list[tuple[int, int]]:
    """Return the runs of a Doc's tokens whose entity tag is missing, which is not the tag O."""
    runs = groupby((token for token in doc if not token.is_space), lambda token: token.ent_iob == 0)
    missing = (list(tokens) for is_unset, tokens in runs if is_unset)
    return [(run[0].idx, run[-1].idx + len(run[-1])) for run in missing]


def is_missing(value: Any) -> bool:
    """Say whether a value is None, NaN, or pandas' NA or NaT."""
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def frame_rows(frame: Any) -> Iterable[Mapping[str, object]]:
    """Return the rows of a pandas or Polars frame as mappings."""
    is_polars = "polars" in _packages_of(frame)
    return list(frame.lazy().collect().to_dicts() if is_polars else frame.to_dict("records"))


def as_rows(data: Any, keys: Sequence[str]) -> Iterable[object]:
    """Return any data as rows. With two `keys`, a mapping or Series is a table of those columns."""
    if len(keys) == 2 and hasattr(data, "items"):
        return [dict(zip(keys, pair, strict=True)) for pair in data.items()]
    if isinstance(data, Mapping):
        sizes = {
            len(column) if isinstance(column, list | tuple) else None for column in data.values()
        }
        if len(sizes) == 1 and None not in sizes:  # Columns, as `to_dict("list")` gives them.
            return [dict(zip(data, row, strict=True)) for row in zip(*data.values(), strict=True)]
    is_one = isinstance(data, Mapping | IOBase | bytes) or is_doc(data)
    return [data] if is_one or not isinstance(data, Iterable) else data


def encode_frame(frame: Any, label: str) -> bytes:
    """Return a pandas or Polars frame as JSON Lines. Errors call it `label`."""
    if "polars" in _packages_of(frame):
        # JSON cannot hold these, and Polars panics over them.
        types = frame.lazy().collect_schema().items()
        opaque = [name for name, dtype in types if re.search(r"\b(Binary|Object)\b", str(dtype))]
        return str(frame.lazy().drop(opaque).collect().write_ndjson()).encode()
    try:
        # A named index, as after set_index or groupby, is a column like any other.
        named = [name for name in frame.index.names if name and name not in frame.columns]
        frame = frame.reset_index(named) if named else frame
        periods = [name for name, dtype in frame.dtypes.items() if dtype.name.startswith("period")]
        frame = frame.astype(dict.fromkeys(periods, "string")) if periods else frame
        lines = frame.to_json(orient="records", lines=True, date_format="iso", double_precision=15)
        return str(lines).encode()
    except (ValueError, OverflowError) as error:
        raise InputError(f"this frame cannot be read ({error}).", path=label) from None


def encode_rows(rows: Iterable[object], label: str) -> bytes:
    """Return mappings, named tuples, Series or Docs as JSON Lines. Errors call them `label`."""
    encode, lines = Encoder(enc_hook=_to_builtin).encode, bytearray()
    for number, row in enumerate(rows, 1):
        record = row if isinstance(row, dict) else _as_record(row, number - 1, label)
        if not isinstance(record, Mapping):
            raise InputError(
                f"{row!r:.40} is no row.", path=label, line=number, remedy=_ACCEPTED_INPUTS
            )
        try:
            lines += encode(record) + b"\n"
        except (TypeError, UnicodeError, RecursionError) as error:
            problem = f"this row cannot be read ({error})."
            raise InputError(problem, path=label, line=number, remedy=_ACCEPTED_INPUTS) from None
    return bytes(lines)


def _packages_of(data: object) -> set[str]:
    """Return the packages that define its class and bases, which needs no slow import."""
    return {base.__module__.partition(".")[0] for base in type(data).__mro__}


def _as_record(row: Any, place: int, label: str) -> object:
    if is_doc(row):
        # Docs that only lend their texts keep the bytes by which a session knows them.
        gaps = [] if row.spans or label == "documents" else unannotated_ranges(row)
        return {**_doc_record(row, place), **({UNANNOTATED: gaps} if gaps else {})}
    if "pandas" in _packages_of(row) and hasattr(row, "items"):  # A Series, from `iterrows`.
        return dict(row.items())
    return row._asdict() if hasattr(row, "_asdict") else row


def _doc_record(doc: Any, place: int) -> Mapping[str, object]:
    spans = (*doc.ents, *(span for group in doc.spans.values() for span in group))
    span_records = [{"start": s.start_char, "end": s.end_char, "label": s.label_} for s in spans]
    identity = {"doc_id": doc.user_data["doc_id"]} if "doc_id" in doc.user_data else {"id": place}
    return {**identity, "text": doc.text, "spans": span_records}


def _to_builtin(value: Any) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers.
        return value.tolist()
    return None if is_missing(value) else str(value)
