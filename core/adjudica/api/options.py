"""From keyword arguments to the options for reading and drawing events."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Unpack

from adjudica.api.arguments import check_positive, plain
from adjudica.api.call import Call, listed, path_of
from adjudica.api.values import Data, FilePath, FileReading
from adjudica.base.errors import InputError
from adjudica.io.ontology import AUTO, BUILT_IN
from adjudica.sampling.options import EventOptions
from adjudica.sampling.sizes import DrawSize


def event_options(
    call: Call,
    *,
    documents: Data | None = None,
    each: str | Mapping[str, str] | None = None,
    columns: Mapping[str, str | int] | None = None,
    roles: Mapping[str, str | int] | None = None,
    sentence_bases: int | Mapping[str, int] | None = None,
    first_sentences: int | None = None,
    exclude_codes: Iterable[str] = (),
    ontology: FilePath | None = None,
    **files: Unpack[FileReading],
) -> EventOptions:
    check_positive(first_sentences=first_sentences)
    bases = sentence_bases if isinstance(sentence_bases, Mapping) else {"": sentence_bases}
    return EventOptions(
        call.file(documents, "documents", "doc_id", "text"),
        {field: str(where) for field, where in (columns or {}).items()},
        {name: plain("sentence_bases", n, int) for name, n in bases.items() if n is not None},
        first_sentences,
        listed(exclude_codes),
        ontology_of(ontology),
        files.get("encoding"),
        {"": each} if isinstance(each, str) else each or {},
        {role: str(where) for role, where in (roles or {}).items()},
        call.tables.sheets,
        call.tables.missing,
    )


def covered_lists(call: Call, covered: Mapping[str, Data] | Data | None) -> dict[str, list[Path]]:
    """By coder, with "" for every gold coder."""
    every = covered is not None and not isinstance(covered, Mapping)
    return {"": call.files(covered, "covered")} if every else call.named(covered, "covered")  # type: ignore[arg-type]


def draw_size(per_code: int | str | None, budget: int | None, least: int | None) -> DrawSize | None:
    """The size that the options ask for, if they ask for any."""
    check_positive(budget=budget, min_per_code=least)
    if per_code is not None and budget:
        raise InputError("Give --per-code or --budget, not both.")
    if budget:
        return DrawSize(None, int(budget), int(least or DrawSize().min_per_code))
    if least:
        raise InputError("--min-per-code goes with --budget.", remedy="Did you mean --per-code?")
    if per_code is None:
        return None
    if not (str(per_code).isdecimal() or str(per_code).lower() == "all"):
        raise InputError(f"--per-code takes a number or `all`, not {per_code!r}.")
    return DrawSize(int(per_code) if str(per_code).isdecimal() else None)


def ontology_of(given: FilePath | None) -> Path | str | None:
    """A built-in one's name, unless there is a file of that name."""
    path, name = path_of(given), str(given).lower()
    return name if path and name in (*BUILT_IN, AUTO) and not path.is_file() else path
