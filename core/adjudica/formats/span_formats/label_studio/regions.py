"""The values of Label Studio's results. Each control that is set on a region repeats its place."""

from collections.abc import Iterable, Sequence

from adjudica.formats.shared.objects import JsonObject
from adjudica.formats.shared.sheets import RawSpan

TAXONOMY = "taxonomy"
_LEVELS = "/"


def is_region(value: JsonObject) -> bool:
    return "start" in value.fields and (TAXONOMY in value.fields or _has_labels(value))


def places(values: Iterable[JsonObject]) -> set[str]:
    """One for each region."""
    keys = ("start", "end", "startOffset", "endOffset")
    return {repr([*map(value.fields.get, keys)]) for value in values if "start" in value.fields}


def marks_of(regions: Sequence[JsonObject]) -> list[RawSpan]:
    """On a region that has labels, a taxonomy is a further detail and no second span."""
    labelled = places(r for r in regions if r.fields.get("labels"))
    classed = places(r for r in regions if r.fields.get(TAXONOMY)) - labelled
    marks = []
    for region in regions:
        if "startOffset" in region:
            raise region.error("These spans are in HTML or paragraphs. Only <Text> can be read.")
        if not places([region]) & (classed if _has_labels(region) else labelled):
            quote = region.text("text") if "text" in region else None
            labels = _labels(region) or [""]
            marks += [RawSpan([region.offsets()], label, region.line, quote) for label in labels]
    return marks


def _has_labels(value: JsonObject) -> bool:
    return any(key.endswith("labels") for key in value.fields)


def _labels(region: JsonObject) -> list[str]:
    paths = region.values("labels" if _has_labels(region) else TAXONOMY)
    return [
        _LEVELS.join(
            region.child({"label": step}).name("label") or ""
            for step in (path if isinstance(path, list) else [path])
        )
        for path in paths
    ]
