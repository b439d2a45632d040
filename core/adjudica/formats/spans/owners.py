"""Settling whose work each sheet is, where the user and the file may both say."""

from pathlib import Path

from adjudica.base.errors import InputError, listing
from adjudica.formats.shared.sheets import AnnotatedDocument, SpanContext

CURATOR = "CURATION_USER"
"""What INCEpTION and WebAnno call the merged version."""


def of_one(name: str, sheets: list[AnnotatedDocument], path: Path) -> list[AnnotatedDocument]:
    """All of the sheets, or from an export of several annotators the named one's."""
    inside = sorted({sheet.annotator for sheet in sheets if sheet.annotator})
    people = [person for person in inside if person != CURATOR]
    if name in inside and len(inside) > 1:
        return [sheet for sheet in sheets if sheet.annotator == name]
    if len(people) > 1:
        raise InputError(
            f"This holds the work of several annotators: {listing(inside)}.",
            path=path,
            remedy="Read them all with --annotations PATH, or one by name with --annotator.",
        )
    return [s._replace(annotator=name) for s in sheets if not (people and s.annotator == CURATOR)]


def of_several(
    sheets: list[AnnotatedDocument], path: Path, context: SpanContext
) -> list[AnnotatedDocument]:
    inside = {sheet.annotator for sheet in sheets if sheet.annotator}
    if not inside:
        raise InputError(
            "This does not say whose spans it holds.",
            path=path,
            remedy="Give it as --annotator NAME=PATH.",
        )
    kept = []
    for sheet in sheets:
        if sheet.annotator is None:
            context.skip(sheet.path, sheet.line, "No annotator is named for this document.")
            context.leave(sheet.path, sheet.line, "with no annotator", len(sheet.marks))
        elif sheet.annotator == CURATOR and len(inside) > 1:
            context.skip(sheet.path, sheet.line, "Curation is no independent annotator's work.")
            context.leave(sheet.path, sheet.line, "in the curated version", len(sheet.marks))
        else:
            kept.append(sheet)
    # Or the order of a file's rows would decide whose share is precision and whose is recall.
    return sorted(kept, key=lambda sheet: sheet.annotator or "")
