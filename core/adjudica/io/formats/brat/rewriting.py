"""Writing the gold over an annotator's brat files, so that what is unchanged keeps its line."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import listing
from adjudica.io.common.links import ResolvedSpan, resolve_links
from adjudica.io.common.offsets import normalize_ranges, place_spans
from adjudica.io.common.spans import AnnotatedDocument, RawLink, RevisedDocument, SpanContext
from adjudica.io.common.writing import (
    LabelLayers,
    describe_span,
    diff_spans,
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
)
from adjudica.io.formats.brat.relinking import line_words, relink, retype_events
from adjudica.io.formats.brat.writing import (
    Detail,
    Standoff,
    all_annotations,
    check_writable,
    names_in,
)
from adjudica.model.link import Annotation, Link, links_among
from adjudica.model.span import Span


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
        revision = _Revision(original.file, revised, references, context)
        content = encode_like(original.file, revision.text())
        path = write_document(folder, document.id, ".ann", content)
        text = next((file.read() for file in original.beside if file.ending == ".txt"), None)
        write_document(folder, document.id, ".txt", text or original.text)
        for file in (file for v in (original, *versions[document.id]) for file in v.beside):
            if file.ending == ".conf":
                settings.setdefault(path.with_name(file.name.name), file)
    for path, file in settings.items():
        write_document(path.parent, path.stem, path.suffix, file.read())
    context.diagnostics += _report_new_names(corpus, settings.values())


class _Revision:
    """One file on its way to the gold.

    Its curated spans, the links among them, and their attributes and notes become the gold's. An
    annotation keeps its id if one of the gold's clearly takes its place.
    """

    def __init__(
        self,
        file: File,
        revised: RevisedDocument,
        references: Mapping[tuple[str, str], str],
        context: SpanContext,
    ) -> None:
        self._file, self._revised, self._context = file, revised, context
        self._before = dict(enumerate(re.findall(r"[^\n]*\n|[^\n]+", file.text), 1))
        self._lines = dict(self._before)
        self._ending = "\r\n" if "\r\n" in file.text else "\n"
        self._standoff = Standoff(revised.document, self._before.values(), references)
        self._gold = all_annotations(revised.document)
        self._kept: dict[str, Annotation] = {}
        """What each id that stays now stands for."""
        self._merged: dict[str, str] = {}
        """For each span that was joined to another, the id of that."""
        self._deleted: dict[str, str] = {}
        """The ids that go, each with a description."""
        self._rewritten: dict[str, Span] = {}

    def text(self) -> str:
        original, document = self._revised
        raw_spans, raw_links = parse_annotations(self._file, original.text)
        curated = {raw.label for raw in original.spans}
        spans = [
            (raw, Span(tuple(ranges), raw.label, raw.attributes))
            for raw in raw_spans
            if raw.label in curated and (ranges := normalize_ranges(raw, original.text))
        ]
        self._revise_spans(spans)
        links = self._revise_links(resolve_links(raw_links, spans))
        added = [member for member in self._gold if member not in self._standoff.ids]
        new = [*self._standoff.new_lines(added)]
        for number, link in links.items():
            self._write_link(number, link)
        new += self._revise_details()
        if self._lines == self._before and not new:
            return self._file.text
        self._recount_offsets()
        for name, span in self._rewritten.items():
            new += self._standoff.uncut_comment(name, span)
        others = {
            number: line
            for number, line in self._lines.items()
            if number not in links and not ((m := UNCUT.fullmatch(line)) and self._is_stale(m[1]))
        }
        lost = relink(others, self._merged, self._deleted)
        self._context.diagnostics += report_lost_links(document, lost)
        now = ((raw, self._rewritten.get(raw.key, span)) for raw, span in spans)
        retype_events(others, {raw.key: (raw.label, span.label) for raw, span in now})
        lines = others | {number: self._lines[number] for number in links}
        ordered = [*(lines[number] for number in sorted(lines)), *new]
        return "".join(line if line.endswith("\n") else line + self._ending for line in ordered)

    def _keep(self, name: str, annotation: Annotation) -> None:
        self._kept[name] = annotation
        self._standoff.ids.setdefault(annotation, name)

    def _is_stale(self, name: str) -> bool:
        return name in self._rewritten or name in self._merged or name in self._deleted

    def _revise_spans(self, spans: Sequence[ResolvedSpan]) -> None:
        original, document = self._revised
        gold, by_bare = {*document.spans}, defaultdict[Span, list[Span]](list)
        for span in sorted(gold):
            by_bare[span.bare].append(span)
        bare = RevisedDocument(original, replace(document, spans=(*by_bare,), links=(), notes=()))
        raws = [raw._replace(attributes=()) for raw, _ in spans]
        changed, merged, removed, _ = diff_spans(raws, bare, LabelLayers(()))
        ids = self._standoff.ids
        for place, (raw, span) in sorted(enumerate(spans), key=lambda p: p[1][1] not in gold):
            alike = by_bare.get(changed.get(place, span.bare), [])
            heir = span if span in gold else next((s for s in alike if s not in ids), None)
            if heir:
                self._keep(raw.key, heir)
                if heir.bare != span.bare:
                    self._write_span(raw.line or 0, raw.key, heir)
                continue
            del self._lines[raw.line or 0]
            if place in removed:
                self._deleted[raw.key] = describe_span(raw, original.text)
            else:
                self._merged[raw.key] = ids[alike[0]] if alike else raws[merged[place]].key

    def _write_span(self, number: int, name: str, span: Span) -> None:
        self._rewritten[name] = span
        self._lines[number] = self._standoff.line(name, span) + self._ending

    def _write_link(self, number: int, link: Link) -> None:
        """Rewrite a link's line if it differs. An event's slots keep their order."""
        old, (head, *ends) = line_words(self._lines[number]), self._standoff.link_words(link)
        if sorted(old) != sorted([head, *ends]):
            if link.kind == "event":
                order = {word.partition(":")[0]: place for place, word in enumerate(old)}
                ends.sort(key=lambda word: order.get(word.partition(":")[0], len(old)))
            name = self._standoff.id_of(link)
            self._lines[number] = f"{name}\t{' '.join([head, *ends])}{self._ending}"

    def _revise_links(self, resolved: Sequence[tuple[RawLink, Link]]) -> dict[int, Link]:
        """Delete the links that nothing replaces, and return the gold's for the other lines."""
        ids, gold = self._standoff.ids, dict.fromkeys(links_among(self._gold))
        staying = {raw.line or 0: link for raw, link in resolved if link in gold}
        for raw, link in resolved:
            if link in gold:
                self._keep(raw.key or "*", link)
        waiting = defaultdict[Hashable, list[Link]](list)
        for link in (link for link in gold if link not in ids):
            waiting[_place(link.kind, [ids.get(end.target) for end in link.ends])].append(link)
        for raw, link in ((raw, link) for raw, link in resolved if link not in gold):
            kept = (self._kept.get(self._merged.get(end.key, end.key)) for end in raw.ends)
            names = [ids[target] if target else None for target in kept]
            if names[0] and (heirs := waiting[_place(link.kind, names)]):
                staying[raw.line or 0] = heirs.pop(0)
                self._keep(raw.key or "*", staying[raw.line or 0])
            else:
                del self._lines[raw.line or 0]
                self._deleted[raw.key] = f"{link.kind} {raw.key} {link.label}"
        return staying

    def _revise_details(self) -> Iterator[str]:
        """Delete the attributes and notes that the gold lacks, and yield those that it adds."""
        present: set[tuple[Annotation, Detail]] = set()
        for number, line in self._before.items():
            if not (parsed := parse_detail(line)):
                continue
            detail = "#" if line[0] == "#" else "A", parsed.name, parsed.value
            target = self._kept.get(parsed.target)
            if target and detail in self._standoff.details(target):
                present.add((target, detail))
            elif target or parsed.target in self._deleted or parsed.target in self._merged:
                del self._lines[number]
        for annotation in dict.fromkeys(self._kept.values()):
            for detail in self._standoff.details(annotation):
                if (annotation, detail) not in present:
                    yield self._standoff.detail_line(annotation, detail)

    def _recount_offsets(self) -> None:
        """Rewrite offsets that are counted another way, as new lines count as brat does."""
        original, document = self._revised
        lines = self._before.items()
        written = [raw for number, line in lines if (raw := parse_span_line(line, number))]
        fitted = place_spans(original.text, written, self._file.path)
        moved = [new for old, new in zip(written, fitted, strict=True) if old.ranges != new.ranges]
        for raw in (raw for raw in moved if not self._is_stale(raw.key)):
            self._write_span(raw.line or 0, raw.key, Span(tuple(raw.ranges), raw.label))
        if moved:
            message = f"Document {document.id}: offsets now count as brat does."
            self._context.warn("recounted-offsets", message)


def _place(kind: str, ends: Sequence[str | None]) -> Hashable:
    """Return what a link shares with its successor: an event's trigger, or else every end."""
    return kind, frozenset(ends[:1] if kind == "event" else ends)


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
    for line in (line for file in files for line in file.text.split("\n")):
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
