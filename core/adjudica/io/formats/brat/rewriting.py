"""Writing the gold over an annotator's brat files, so that what is unchanged keeps its line."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import listing
from adjudica.io.common.offsets import place_spans
from adjudica.io.common.revision import Revision
from adjudica.io.common.spans import (
    AnnotatedDocument,
    RawLink,
    RawSpan,
    RevisedDocument,
    SpanContext,
)
from adjudica.io.common.writing import (
    encode_like,
    report_lost_links,
    write_document,
)
from adjudica.io.files import File
from adjudica.io.formats.brat.reading import (
    NAME,
    UNCUT,
    parse_annotations,
    parse_detail,
    parse_span_line,
    standoff_text,
)
from adjudica.io.formats.brat.writing import (
    Raw,
    Standoff,
    all_annotations,
    check_writable,
    details_of,
    names_in,
    with_writable_notes,
)
from adjudica.model.link import Link


def rewrite(folder: Path, corpus: Sequence[RevisedDocument], context: SpanContext) -> None:
    """Write the gold into copies of the original files, and keep every other line as it is."""
    from_brat = [version for version in context.versions if version.format_name == NAME]
    check_writable([document for _, document in corpus], _names_in_use(from_brat))
    references = dict(_references(version.file for version in from_brat if version.file))
    versions = defaultdict(list)
    for version in from_brat:
        versions[version.doc_id].append(version)
    settings: dict[Path, File] = {}
    for revised in corpus:
        original, document = revised
        assert original.file
        content = encode_like(
            original.file, _revise_file(original.file, revised, references, context)
        )
        path = write_document(folder, document.id, ".ann", content)
        text = next((file.read() for file in original.beside if file.ending == ".txt"), None)
        write_document(folder, document.id, ".txt", text or original.text)
        for file in (file for v in (original, *versions[document.id]) for file in v.beside):
            if file.ending == ".conf":
                settings.setdefault(path.with_name(file.name.name), file)
    for path, file in settings.items():
        write_document(path.parent, path.stem, path.suffix, file.read())
    context.diagnostics += _report_new_names(corpus, settings.values())


class _BratRevision(Revision):
    """A revision in which a link that changes keeps its id, as other lines may name it."""

    FEWEST_EVENT_ENDS = 1

    def _revise_links(self, old: Iterable[tuple[RawLink, Link]], new: Iterable[Link]) -> None:
        old = list(old)
        super()._revise_links(old, new)
        leaving = defaultdict(list)
        for raw in (raw for raw, _ in old if raw.key in self.removed):
            leaving[_place(raw, self.removed)].append(raw)
        renamed: dict[str, str | None] = {}
        # A new link stands after those that it holds, which have their ids by then.
        for key in [key for key in self.links if key.startswith("+")]:
            link = self.links.pop(key)
            ends = [end._replace(key=renamed.get(end.key) or end.key) for end in link.ends]
            if heirs := leaving[_place(link, renamed)]:
                before = heirs.pop(0)
                renamed[key] = before.key
                del self.removed[before.key]
                self.edited.add(before.key)
                self.gold[before.key] = self.gold.pop(key)
                if link.kind == "event":
                    order = {end.role: place for place, end in enumerate(before.ends)}
                    ends[1:] = sorted(ends[1:], key=lambda end: order.get(end.role, len(order)))
            link = link._replace(key=renamed.get(key) or key, ends=ends)
            self.links[link.key] = link


def _revise_file(
    file: File,
    revised: RevisedDocument,
    references: Mapping[tuple[str, str], str],
    context: SpanContext,
) -> str:
    original, document = revised
    spans, links = parse_annotations(file, original.text)
    links = [link._replace(key=f"*{link.line}") if link.kind == "chain" else link for link in links]
    revision = _BratRevision(spans, links, RevisedDocument(original, with_writable_notes(document)))
    if revision.is_unchanged:
        return standoff_text(file)
    context.diagnostics += report_lost_links(document, revision.lost)
    lines = dict(enumerate(re.findall(r"[^\n]*\n|[^\n]+", standoff_text(file)), 1))
    # A file that counts its offsets another way cannot have lines that count rightly beside them.
    if recounted := _miscounted(lines, original.text, file.path):
        context.warn(
            "recounted-offsets", f"Document {document.id}: offsets now count as brat does."
        )
    standoff = Standoff(revision, [*lines.values()], references)
    before: dict[str, Raw] = {raw.key: raw for raw in spans} | {raw.key: raw for raw in links}
    after: dict[str, Raw] = {**revision.spans, **_retyped(revision, before)}
    rewritten = {
        key
        for key in before.keys() & after.keys()
        if key in recounted or _statement(before[key]) != _statement(after[key])
    }
    added, ending = [*standoff.new_lines()], "\r\n" if "\r\n" in file.text else "\n"
    for key, raw in before.items():
        if key not in after:
            del lines[raw.line or 0]
            continue
        if key in rewritten:
            lines[raw.line or 0] = standoff.line(after[key]) + ending
            added += standoff.uncut_comment(after[key])
        added += standoff.detail_lines(after[key], details_of(raw))

    def stays(line: str) -> bool:
        if comment := UNCUT.fullmatch(line):
            return comment[1] in after and comment[1] not in rewritten
        if not (detail := parse_detail(line)) or detail.target not in before:
            return True
        said = "#" if line[0] == "#" else "A", detail.name, detail.value
        return detail.target in after and said in details_of(after[detail.target])

    kept = [*filter(stays, lines.values()), *added]
    return "".join(line if line.endswith("\n") else line + ending for line in kept)


def _statement(raw: Raw) -> Hashable:
    """Return what an annotation's own line says."""
    return raw.label, frozenset(raw.ranges if isinstance(raw, RawSpan) else enumerate(raw.ends))


def _retyped(revision: Revision, before: Mapping[str, Raw]) -> dict[str, RawLink]:
    """Return the links. An event that was not curated takes its trigger's new label."""
    links = dict(revision.links)
    for key, link in revision.links.items():
        if link.kind == "event" and key not in revision.gold:
            old, new = before.get(link.ends[0].key), revision.spans.get(link.ends[0].key)
            if old and new and old.label != new.label:
                links[key] = link._replace(label=new.label)
    return links


def _miscounted(lines: Mapping[int, str], text: str, path: Path) -> set[str]:
    """Return the ids of the spans whose offsets do not count the text's characters."""
    written = [raw for number, line in lines.items() if (raw := parse_span_line(line, number))]
    fitted = place_spans(text, written, path)
    return {new.key for old, new in zip(written, fitted, strict=True) if old.ranges != new.ranges}


def _place(link: RawLink, successors: Mapping[str, str | None]) -> Hashable:
    """Return what a link shares with its successor: an event's trigger, or else every end."""
    ends = link.ends[:1] if link.kind == "event" else link.ends
    return link.kind, frozenset(successors.get(end.key) or end.key for end in ends)


def _names_in_use(versions: Iterable[AnnotatedDocument]) -> set[str]:
    """Return the labels, roles, attributes and values that some files have."""
    names: set[str] = set()
    for version in versions:
        for span in version.spans:
            names.update([span.label], *span.attributes)
        for link in version.links:
            names.update([link.label], (end.role for end in link.ends), *link.attributes)
    return names


def _references(files: Iterable[File]) -> Iterator[tuple[tuple[str, str], str]]:
    """Yield the name and value of each normalisation, with its text."""
    for line in (line for file in files for line in standoff_text(file).split("\n")):
        if line.startswith("N") and (detail := parse_detail(line)):
            yield (detail.name, detail.value), "\t".join(line.rstrip("\r").split("\t")[2:])


def _report_new_names(
    corpus: Sequence[RevisedDocument], settings: Iterable[File]
) -> list[Diagnostic]:
    texts = [file.text for file in settings if file.name.name == "annotation.conf"]
    known = {word for text in texts for word in re.split(r"[\s:,?*+{]", text)}
    known |= _names_in_use(original for original, _ in corpus)
    used = {name for _, d in corpus for member in all_annotations(d) for name in names_in(member)}
    # brat numbers the roles that an event has several times.
    new = sorted(name for name in used if not {name, name.rstrip("0123456789")} & known)
    message = f"Add these new labels to annotation.conf: {listing(new)}."
    return [Diagnostic("undeclared-labels", message)] if texts and new else []
