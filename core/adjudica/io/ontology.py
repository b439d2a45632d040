"""Reading and drafting an ontology's TOML file. Those in `data/` show the format."""

import json
import re
import sys
import tomllib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, TypeVar

from msgspec import Meta, Struct, ValidationError, convert
from msgspec.structs import replace

from adjudica.base.errors import InputError, listing
from adjudica.base.outputs import atomic_file
from adjudica.base.text import plural
from adjudica.io.files import File
from adjudica.io.options import ReadOptions
from adjudica.model.event import TRIPLE_ROLES
from adjudica.model.ontology import Code, LabelGuidelines, Ontology, Role, Stratum, name_key

BUILT_IN = {name: Path(__file__).parent / "data" / f"{name}.toml" for name in ("cameo", "plover")}
AUTO = "auto"
"""The name that asks for an ontology made of the types that the events have."""

ROLE_RULES = """An event is right when the passage reports an
event of this type, and every argument has
the role that it is given.

An argument is wrong when it did not play that
role, or when its words are far too few or
too many. A missing one is no fault.

There is no such event when it is of another
type, or is negated or hypothetical and the
claim does not say so.

Garbled: the text is far from fluent."""

TRIPLE_RULES = """A triple is correct when the passage says that
this relation holds from its subject to its
object. What you know from elsewhere does not
count. Clumsy wording is no fault.

The subject or object is wrong when the passage
states the relation, but of something else, or
when its words are far too few or too many.

It is not stated when the relation is another,
runs the other way, or is negated or only
supposed and the triple does not say so.

Garbled: the passage itself is far from fluent."""

_DYAD_RULES = """Correct needs the right top-level code, source and target.
Negated, failed, denied, hypothetical and generic events are incorrect.
Garbled: the sentence is far from fluent."""
_COMMON_MISTAKES = """
What the whole file has, such as `rules`, belongs above the first [table].
A code with a dot goes in quotes, as in "Conflict.Attack"."""
_Table = TypeVar("_Table", bound=Struct)


class _OntologyFile(Struct, forbid_unknown_fields=True):
    """The top level. Named tables are converted one by one, as msgspec would not name a bad one."""

    name: Annotated[str, Meta(min_length=1)]
    codes: Annotated[dict[str, object], Meta(min_length=1)]
    rules: str | None = None
    others: Annotated[str, Meta(min_length=1)] | None = None
    related: tuple[tuple[str, ...], ...] = ()
    recall_excludes: tuple[str, ...] = ()
    merged: dict[str, object] = {}


class _Subcode(Struct, forbid_unknown_fields=True):
    label: str | None = None
    goldstein: Annotated[float, Meta(ge=-sys.float_info.max, le=sys.float_info.max)] | None = None
    guideline: str = ""


class _TopCode(_Subcode):
    subcodes: dict[str, object] = {}
    roles: dict[str, str] | list[str] = {}


class _MergedStratum(Struct, forbid_unknown_fields=True):
    codes: Annotated[list[str], Meta(min_length=1)]
    label: str | None = None
    guideline: str = ""


def read_ontology(source: File | Path | str | Ontology | None = None) -> Ontology:
    """Read an ontology file, or a built-in one by its name. The default is CAMEO."""
    if isinstance(source, Ontology):
        return source
    if source == AUTO:
        remedy = "Draft a file with `adjudica ontology`, and give that."
        raise InputError("--ontology auto cannot be used here.", remedy=remedy)
    if not isinstance(source, File):
        source = File.at(
            source if isinstance(source, Path) else BUILT_IN[source or "cameo"], ReadOptions()
        )
    path, text = source.path, source.text
    try:
        return _build_ontology(_convert_table(tomllib.loads(text), _OntologyFile, "the file"))
    except tomllib.TOMLDecodeError as error:
        remedy = 'An ontology is a TOML file. Codes in lists go in quotes, as in ["05", "06"].'
        raise InputError(f"not valid TOML: {error}", path=path, remedy=remedy) from error
    except RecursionError as error:
        raise InputError("nested too deeply to be an ontology", path=path) from error
    except InputError as error:
        raise InputError(error.problem, path=path, remedy=error.remedy) from error


def stated_ontology(options: ReadOptions) -> Ontology | None:
    """Read the ontology that the options name. Return None if they leave it to the events."""
    return None if options.ontology in (None, AUTO) else required_ontology(options)


def required_ontology(options: ReadOptions) -> Ontology:
    """Read the ontology that the options name, or else CAMEO."""
    source = options.ontology
    return read_ontology(File.at(source, options) if isinstance(source, Path) else source)


def may_describe_spans(options: ReadOptions) -> bool:
    """Say whether the options name an ontology of the user's own that has no roles."""
    return isinstance(options.ontology, Path) and not required_ontology(options).has_roles


def label_guidelines(options: ReadOptions, labels: Iterable[str]) -> LabelGuidelines:
    """Return a guideline, perhaps empty, for each of an ontology's codes, as a label of spans.

    A code that is among `labels` goes by their spelling.
    """
    if not options.ontology:
        return LabelGuidelines()
    ontology = required_ontology(options)
    spellings: dict[Code | None, list[str]] = {}
    for label in labels:
        spellings.setdefault(ontology.listed(label), []).append(label)
    by_label = {
        label: code.guideline
        or ontology.strata[code.stratum].guideline
        or code.label * (code.label != code.code)
        for code in ontology.code_list
        for label in spellings.get(code, [code.code])
    }
    rules = "" if ontology.rules in (_DYAD_RULES, ROLE_RULES, TRIPLE_RULES) else ontology.rules
    return LabelGuidelines(rules, by_label)


def count_known(ontology: Ontology, types: Mapping[str, int], only_dyads: bool) -> int:
    """Count the events whose types an ontology has, given the count of each type as written.

    Small numbers are many a classifier's labels. So a code may have lost its leading zero only
    where every event has just a source and a target.
    """
    is_known = ontology.restore if only_dyads else ontology.find
    return sum(count for written, count in types.items() if is_known(written))


def fits_ontology(ontology: Ontology, types: Mapping[str, int], only_dyads: bool) -> bool:
    """Say whether events are of an ontology, such as CAMEO: it must have most of their types."""
    return 2 * count_known(ontology, types, only_dyads) > sum(types.values())


def write_draft(path: Path, ontology: Ontology, counts: Mapping[str, int]) -> None:
    """Write an ontology of the observed types, with blank guidelines and each type's count."""
    rare = [code.code for code in ontology.code_list if code.stratum == ontology.others]
    lines = [
        "# Fill in the guidelines that judges will see, and give this file as --ontology.",
        f"name = {_toml_string(path.stem)}",
        f'rules = """\n{ontology.rules}\n"""',
        "",
        "# The stratum of any type that is not listed. Without this line, such a type is an error.",
        f"others = {_toml_string(ontology.others or '')}",
    ]
    if rare:
        lines += ["", "# Rare types are drawn and scored as one."]
        lines += [f"[merged.{_toml_key(ontology.others or '')}]", "codes = ["]
        lines += [*(f"    {_toml_string(name)}," for name in rare), "]"]
    for code in ontology.code_list:
        lines += [
            "",
            f"[codes.{_toml_key(code.code)}]  # {plural(counts[name_key(code.code)], 'event')}",
        ]
        lines += ['guideline = ""', *(f'roles.{_toml_key(role.name)} = ""' for role in code.roles)]
    with atomic_file(path) as draft:
        draft.write_text("\n".join(lines) + "\n", "utf-8", errors="replace")


def subcode_guideline(ontology: Ontology, code: str) -> str:
    """Return a subcode's guideline, or the built-in one for CAMEO. A top-level code has none."""
    subcode = ontology.codes[code]
    if subcode.code == subcode.top:
        return ""
    return subcode.guideline or (
        _cameo_subcode_guidelines().get(code, "") if ontology.name == "CAMEO" else ""
    )


def _convert_table(table: object, kind: type[_Table], place: str) -> _Table:
    try:
        return convert(table, kind)
    except ValidationError as error:
        problem = str(error).replace(" | null", "").replace("`object`", "a table").replace("$.", "")
        remedy = f"It can have: {listing(kind.__struct_fields__)}. Text and codes go in quotes."
        hints = _COMMON_MISTAKES if "unknown field" in problem else ""
        raise InputError(f"in {place}: {problem}", remedy=remedy + hints) from None


def _build_ontology(file: _OntologyFile) -> Ontology:
    tops = {
        top: _convert_table(table, _TopCode, f"[codes.{top}]") for top, table in file.codes.items()
    }
    merged = {name: _parse_merged(name, table, tops) for name, table in file.merged.items()}
    _check_unique([top for table in merged.values() for top in table.codes], "in `merged`")
    stratum_of = {top: top for top in tops}
    stratum_of |= {top: name for name, table in merged.items() for top in table.codes}
    codes = tuple(code for top in tops for code in _expand_codes(top, tops[top], stratum_of[top]))
    _check_unique([code.code.casefold() for code in codes], "among the codes, letter case aside")
    related = [top for group in file.related for top in group]
    _check_known(related, tops, "a group of `related`")
    _check_unique(related, "in `related`")
    _check_known(file.recall_excludes, [code.code for code in codes], "`recall_excludes`")
    stratum_tables = {name: merged.get(name) or tops[name] for name in stratum_of.values()}
    strata = tuple(
        Stratum(name, _label(table, name), _one_line(table.guideline))
        for name, table in stratum_tables.items()
    )
    if file.others and file.others not in stratum_tables:
        strata += (Stratum(file.others, file.others, ""),)
    with_roles = bool(file.others) or any(code.roles for code in codes)
    if with_roles:  # Format 1 has no place for these, and only a session with roles shows them.
        codes = tuple(
            replace(c, guideline=_one_line(f"{tops[c.top].guideline} {c.guideline}")) for c in codes
        )
    rules = (role_rules(codes) if with_roles else _DYAD_RULES) if file.rules is None else file.rules
    rules = rules.replace("\r\n", "\n").strip()
    return Ontology(
        file.name, rules, codes, strata, file.related, file.recall_excludes, file.others
    )


def role_rules(codes: Iterable[Code]) -> str:
    """Return the built-in rules for these types, which have roles."""
    return TRIPLE_RULES if all(code.is_relation for code in codes) else ROLE_RULES


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _parse_merged(name: str, table: object, tops: Collection[str]) -> _MergedStratum:
    merged = _convert_table(table, _MergedStratum, place := f'[merged."{name}"]')
    _check_known(merged.codes, tops, f"`codes` in {place}")
    if name in tops and name not in merged.codes:
        raise InputError(f"{place} has the name of a top-level code that it does not hold")
    return merged


def _expand_codes(top: str, table: _TopCode, stratum: str) -> Iterator[Code]:
    subcodes = [
        (
            code,
            _Subcode(guideline)
            if type(guideline) is str
            else _convert_table(guideline, _Subcode, f"the subcode {code}"),
        )
        for code, guideline in table.subcodes.items()
    ]
    guidelines = table.roles if isinstance(table.roles, dict) else dict.fromkeys(table.roles, "")
    if is_relation := sorted(map(name_key, guidelines)) == sorted(TRIPLE_ROLES):
        by_key = {name_key(name): text for name, text in guidelines.items()}
        guidelines = {name: by_key[name] for name in TRIPLE_ROLES}
    roles = tuple(Role(name, _one_line(text)) for name, text in guidelines.items())
    for code, details in [(top, table), *subcodes]:
        if not code or code != code.strip():
            raise InputError(f"the code {code!r} is empty or has space around it")
        value = "" if details is table else _one_line(details.guideline)
        label = _label(details, code)
        yield Code(code, label, details.goldstein, top, stratum, roles, value, is_relation)


def _label(table: _Subcode | _MergedStratum, name: str) -> str:
    return name if table.label is None else table.label


def _check_known(codes: Sequence[str], known: Collection[str], place: str) -> None:
    if unknown := [code for code in codes if code not in known]:
        remedy = f"Choose from: {listing(known, 25)}"
        raise InputError(f"{place} cannot hold {listing(unknown)}", remedy=remedy)


def _check_unique(codes: list[str], where: str) -> None:
    if repeated := [code for code, count in Counter(codes).items() if count > 1]:
        raise InputError(f"{listing(repeated)} appears more than once {where}")


def _toml_string(text: str) -> str:
    """Quote a text for TOML, which takes a JSON string once DEL is escaped too."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _toml_key(text: str) -> str:
    return text if re.fullmatch(r"[A-Za-z0-9_-]+", text) else _toml_string(text)


@cache
def _cameo_subcode_guidelines() -> dict[str, str]:
    return tomllib.loads(
        (Path(__file__).parent / "data" / "cameo_subcodes.toml").read_text("utf-8")
    )
