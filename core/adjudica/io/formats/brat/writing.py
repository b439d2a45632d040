"""Writing brat files, afresh or over an annotator's own."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import listing
from adjudica.io.common.offsets import place_spans
from adjudica.io.common.spans import RevisedDocument, SpanContext
from adjudica.io.common.writing import (
    LabelLayers,
    describe_span,
    diff_spans,
    encode_like,
    report_lost_links,
    unwritable_error,
    write_document,
)
from adjudica.io.files import File
from adjudica.io.formats.brat.reading import (
    KINDS,
    NAME,
    OTHER_ANNOTATION,
    UNCUT,
    format_ranges,
    parse_span_line,
    restore_split_spans,
    split_at_line_breaks,
)
from adjudica.model.document import Document
from adjudica.model.span import Span

_UNLABELLED = "Span"
_LABEL = re.compile("[A-Za-z0-9_-]*")


def write(folder: Path, documents: Sequence[Document]) -> None:
    """Write each document as a .ann and a .txt file, with an annotation.conf of the labels."""
    _check_labels(documents, ())
    for document in documents:
        spans = {f"T{number}": span for number, span in enumerate(sorted(document.spans), 1)}
        span_lines = [_format_span(name, span, document) for name, span in spans.items()]
        lines = "".join(
            f"{line}\n" for line in (*span_lines, *_uncut_comments(spans, document.text, ()))
        )
        write_document(folder, document.id, ".ann", lines)
        write_document(folder, document.id, ".txt", document.text)
    labels = sorted(
        {span.label or _UNLABELLED for document in documents for span in document.spans}
    )
    sections = ["[entities]", *labels, "", "[relations]", "", "[events]", "", "[attributes]", ""]
    write_document(folder, "annotation", ".conf", "\n".join(sections))


def rewrite(folder: Path, corpus: Sequence[RevisedDocument], context: SpanContext) -> None:
    """Write the gold into copies of the original files, and keep every other line as it is."""
    from_brat = [version for version in context.versions if version.format_name == NAME]
    _check_labels(
        [document for _, document in corpus],
        {raw_span.label for version in from_brat for raw_span in version.spans},
    )
    settings: dict[Path, File] = {}
    for revised in corpus:
        original, document = revised
        assert original.file
        content = encode_like(original.file, _revise_file(original.file, revised, context))
        path = write_document(folder, document.id, ".ann", content)
        text = next((file.read() for file in original.beside if file.ending == ".txt"), None)
        write_document(folder, document.id, ".txt", text or original.text)
        settings |= {path.with_name(f.name.name): f for f in original.beside if f.ending == ".conf"}
    for path, file in settings.items():
        write_document(path.parent, path.stem, path.suffix, file.read())
    context.diagnostics += _report_new_labels(corpus, settings.values())


def _check_labels(documents: Iterable[Document], in_use: Container[str]) -> None:
    """Refuse every label that brat would, unless the annotators' brat already has it `in_use`."""
    refused: dict[str, tuple[Document, Span]] = {}
    for document in documents:
        for span in document.spans:
            if span.label not in in_use and not _LABEL.fullmatch(span.label):
                refused.setdefault(span.label, (document, span))
    for document, span in refused.values():
        why = "a label in brat holds only the letters A to Z, digits, _ and -"
        remedy = f"Rename {listing(map(repr, refused), 40)}"
        raise unwritable_error(document, span, why, remedy, "webanno or jsonl")


def _revise_file(file: File, revised: RevisedDocument, context: SpanContext) -> str:
    original, document = revised
    lines = dict(enumerate(re.findall(r"[^\n]*\n|[^\n]+", file.text), 1))
    written = [
        raw_span for number, line in lines.items() if (raw_span := parse_span_line(line, number))
    ]
    fitted = place_spans(original.text, written, file.path)
    raw_spans = restore_split_spans(fitted, before := list(lines.values()), original.text)
    changed, merged, removed, added = diff_spans(raw_spans, revised, LabelLayers(()))
    if not (changed or removed or added):
        return file.text
    numbers = [raw_span.line or 0 for raw_span in raw_spans]
    names = [lines[number].partition("\t")[0] for number in numbers]
    ending = "\r\n" if "\r\n" in file.text else "\n"
    # A file that counts its offsets another way cannot have lines that count rightly beside them.
    recounted = {
        place: Span(tuple(new.ranges), new.label)
        for place, (old, new) in enumerate(zip(written, fitted, strict=True))
        if old.ranges != new.ranges
    }
    if recounted:
        context.warn(
            "recounted-offsets", f"Document {document.id}: offsets now count as brat does."
        )
    spans = {names[place]: span for place, span in (recounted | changed).items()}
    for place in recounted | changed:
        lines[numbers[place]] = _format_span(names[place], spans[names[place]], document) + ending
    for place in (*merged, *removed):
        del lines[numbers[place]]
    stale = {*spans, *(names[place] for place in (*merged, *removed))}
    lines = {n: x for n, x in lines.items() if not ((m := UNCUT.fullmatch(x)) and m[1] in stale)}
    successors = {names[place]: names[heir] for place, heir in merged.items()}
    deleted = {names[place]: describe_span(raw_spans[place], original.text) for place in removed}
    context.diagnostics += report_lost_links(document, _relink(lines, successors, deleted))
    _retype_events(
        lines, {names[at]: (raw_spans[at].label, new.label) for at, new in changed.items()}
    )
    new_spans = {
        f"T{number}": span for number, span in enumerate(added, _highest_id("T", before) + 1)
    }
    new = [_format_span(name, span, document) for name, span in new_spans.items()]
    new += _uncut_comments(spans | new_spans, original.text, before)
    return "".join(
        line if line.endswith("\n") else line + ending for line in (*lines.values(), *new)
    )


def _relink(
    lines: dict[int, str], successors: Mapping[str, str], deleted: Mapping[str, str]
) -> list[str]:
    """Point links to the spans' `successors`, drop those to `deleted` ones, and list the losses."""
    deleted, lost = dict(deleted), list[str]()
    links = [place for place, line in lines.items() if OTHER_ANNOTATION.match(line)]
    present = {lines[place].partition("\t")[2].strip() for place in links}
    flags = {_attribute_key(lines[place]) for place in links}
    for place in links:
        if (line := _redirect(lines[place], successors)) == lines[place]:
            continue
        name, _, body = line.partition("\t")
        circular = name[0] in "R*" and len({_target(word) for word in _line_words(line)[1:]}) < 2
        repeated = _attribute_key(line) in flags if name[0] in "AM" else body.strip() in present
        if circular or (repeated and name[0] != "E"):
            deleted[name] = _describe_line(lines.pop(place))
            lost.append(f"{deleted[name]}, as its spans were joined")
        else:
            lines[place] = line
            present.add(body.strip())
            flags.add(_attribute_key(line))
    count = -1
    while count != len(deleted):  # An event that goes takes its own attributes and events along.
        count = len(deleted)
        for place in filter(lines.__contains__, links):
            lost += _drop_dead_links(lines, place, deleted)
    return lost


def _drop_dead_links(lines: dict[int, str], place: int, deleted: dict[str, str]) -> list[str]:
    line = lines[place]
    name, words = line.partition("\t")[0], _line_words(line)
    dead = [at for at in _id_positions(line) if _target(words[at]) in deleted]
    if not dead:
        return []
    targets = " and ".join(deleted[_target(words[at])] for at in dead)
    remaining = [word for at, word in enumerate(words) if at not in dead]
    # An event outlives an argument, and a set of equivalents outlives a member.
    if (name[0] == "E" and 0 not in dead) or (name[0] == "*" and len(remaining) > 2):
        lines[place] = _with_words(line, remaining)
        return [f"the link from {_describe_line(line)} to {targets}"]
    del lines[place]
    deleted[name] = _describe_line(line)
    return [f"{_describe_line(line)} on {targets}"]


def _redirect(line: str, successors: Mapping[str, str]) -> str:
    words = _line_words(line)
    for at in _id_positions(line):
        if (old := _target(words[at])) in successors:
            words[at] = words[at].removesuffix(old) + successors[old]
    if words == _line_words(line):
        return line
    return _with_words(line, list(dict.fromkeys(words)) if line[0] == "*" else words)


def _line_words(line: str) -> list[str]:
    return line.split("\t")[1].split()


def _with_words(line: str, words: list[str]) -> str:
    name, old, *tail = line.split("\t")
    return "\t".join([name, " ".join(words) + old[len(old.rstrip()) :], *tail])


def _id_positions(line: str) -> range:
    """Return which of its words hold an id. An attribute's value may only look like one."""
    count = len(_line_words(line))
    return range(0 if line[0] == "E" else 1, count if line[0] in "ER*" else min(count, 2))


def _target(word: str) -> str:
    return word.rpartition(":")[2]


def _attribute_key(line: str) -> tuple[str, ...]:
    return tuple(_line_words(line)[:2]) if line[0] in "AM" else ()


def _describe_line(line: str) -> str:
    name, kind = line.partition("\t")[0], "".join(_line_words(line)[:1]).partition(":")[0]
    return f"{KINDS[line[0]]} {name} {kind}"


def _report_new_labels(
    corpus: Sequence[RevisedDocument], settings: Iterable[File]
) -> list[Diagnostic]:
    texts = [file.text for file in settings if file.name.name == "annotation.conf"]
    known = {word for text in texts for word in text.split()}
    known |= {raw_span.label for original, _ in corpus for raw_span in original.spans}
    new = sorted({span.label for _, document in corpus for span in document.spans} - known)
    message = f"Add these new labels to annotation.conf: {listing(new)}."
    return [Diagnostic("undeclared-labels", message)] if texts and new else []


def _format_span(name: str, span: Span, document: Document) -> str:
    ranges = split_at_line_breaks(span.ranges, document.text) or span.ranges
    quote = " ".join(document.text[start:end] for start, end in ranges).replace("\n", " ")
    return f"{name}\t{span.label or _UNLABELLED} {format_ranges(ranges)}\t{quote}"


def _uncut_comments(spans: dict[str, Span], text: str, lines: Iterable[str]) -> Iterator[str]:
    numbers = count(_highest_id("#", lines) + 1)
    for name, span in spans.items():
        if len(split_at_line_breaks(span.ranges, text)) > len(span.ranges):
            yield f"#{next(numbers)}\tUncut {name}\t{format_ranges(span.ranges)}"


def _highest_id(letter: str, lines: Iterable[str]) -> int:
    ids = (re.match(rf"{letter}(\d{{1,12}})\t", line) for line in lines)
    return max((int(match[1]) for match in ids if match), default=0)


def _retype_events(lines: dict[int, str], labels: dict[str, tuple[str, str]]) -> None:
    """Change the type of each event whose trigger got a new label."""
    for number, line in lines.items():
        if (event := re.match(r"(E\S*\t)(\S+):(\S+)", line)) and event[3] in labels:
            old, new = labels[event[3]]
            if old != new:
                lines[number] = event[1] + (new or _UNLABELLED) + line[event.end(2) :]
