"""Codes that a spreadsheet took for numbers, so that CAMEO's 020 became 20, which is another."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from shlex import quote

from msgspec.structs import replace

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import AmbiguousInputError, listing
from adjudica.base.text import plural
from adjudica.io.ontology import fits_ontology, read_ontology, stated_ontology
from adjudica.io.options import ReadOptions
from adjudica.model.corpus import Annotations
from adjudica.model.ontology import Ontology


def as_numbers(code: str) -> tuple[str, ...]:
    """Return the ways in which a code is written once it has been taken for a number."""
    bare = code.lstrip("0") or "0"
    return bare, f"{bare}.0", f"{bare},0"


def zeros_to_restore(name: str, options: ReadOptions) -> dict[str, str]:
    """Return the code that each number means, for an input that --lost-zeros names."""
    if name not in options.lost_zeros:
        return {}
    ontology = stated_ontology(options) or read_ontology()
    codes = sorted((code for code in ontology.codes if code.startswith("0")), key=len)
    return {written: code for code in codes for written in as_numbers(code)}


def check_zeros(
    name: str, path: Path, used: Mapping[str, int], ontology: Ontology, is_settled: bool
) -> list[Diagnostic]:
    """Refuse a "20" that could be 20 or 020, and give notice of a "42" that can only be 042.

    `used` counts the codes as written. `is_settled` says that 20 is known to be itself, as where
    the same system has other codes that kept their zero.
    """
    codes = {w: candidates for w in sorted(used) if (candidates := ontology.restore(w))}
    lost = {w: candidates[0] for w, candidates in codes.items() if not ontology.find(w)}
    ambiguous = [f"{w} ({' or '.join(both)})" for w, both in codes.items() if len(both) > 1]
    examples = listing((f"{written} for {code}" for written, code in lost.items()), 3)
    if ambiguous and not is_settled:
        cause = (
            f"codes were saved as numbers ({examples}), losing leading zeros."
            if lost
            else "no code starts with a zero, so leading zeros may have been lost."
        )
        raise AmbiguousInputError(
            f"{cause} These codes are ambiguous: {listing(ambiguous, 6)}.",
            path=path,
            remedy="If they are top-level codes, give --top-level-codes. If they all lost a zero, "
            f"give --lost-zeros {quote(name)}. Or save the code column again as text.",
        )
    if not lost:
        return []
    rows = plural(sum(used[written] for written in lost), "row")
    message = f"restored the codes of {rows} that were saved as numbers ({examples})."
    return [Diagnostic("restored-zeros", f"{path}: {message}")]


def restore_zeros(sides: Collection[Annotations], options: ReadOptions) -> Iterator[Diagnostic]:
    """Read a side's 42 as 042 where another side has such codes, and refuse a doubtful 20."""
    types = {side.name: Counter(event.type for event in side.events()) for side in sides}
    if not any(code.startswith("0") for used in types.values() for code in used):
        return
    ontology = stated_ontology(options) or read_ontology()
    intact = [used for used in types.values() if has_kept_zeros(used, ontology)]
    codes = (ontology.find(written) for used in intact for written in used)
    are_top_level = all(code.code == code.top for code in codes if code)
    for side in sides:
        used = types[side.name]
        if intact and used not in intact and fits_ontology(ontology, used, only_dyads=True):
            is_settled = are_top_level or says_top_level(side.name, options)
            yield from check_zeros(side.name, side.path, used, ontology, is_settled)
            _retype(side, {w: meant[0] for w in used if (meant := ontology.restore(w))})


def has_kept_zeros(used: Mapping[str, int], ontology: Ontology) -> bool:
    """Say whether some code starts with a zero, and none has lost one."""
    codes = [written for written in used if ontology.restore(written)]
    return any(code.startswith("0") for code in codes) and all(map(ontology.find, codes))


def says_top_level(name: str, options: ReadOptions) -> bool:
    """Say whether the options, or a release that made the session, took 20 for itself."""
    return options.top_level_codes or name in options.legacy_inputs


def _retype(side: Annotations, codes: Mapping[str, str]) -> None:
    for records in side.documents.values():
        for number, record in enumerate(records):
            events = (replace(e, type=codes.get(e.type, e.type)) for e in record.document.events)
            records[number] = replace(record, document=replace(record.document, events=(*events,)))
