"""Writing brat files, afresh or over an annotator's own."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import listing
from adjudica.io.common.offsets import placed
from adjudica.io.common.spans import RevisedDocument, SpanContext
from adjudica.io.common.writing import changes, encoded_like, losses, named, refusal, write_document
from adjudica.io.files import File
from adjudica.io.formats.brat.reading import KINDS, OTHER, UNCUT, cut, mark_of, offsets_of, uncut
from adjudica.model.document import Document
from adjudica.model.span import Span


def relinked(lines: dict[int, str], heirs: Mapping[str, str], gone: Mapping[str, str]) -> list[str]:
    """Point `lines` to the `heirs`, and clear them of what is `gone`. Names what they lose."""
    gone, lost = dict(gone), list[str]()
    links = [place for place, line in lines.items() if OTHER.match(line)]
    present = {lines[place].partition("\t")[2].strip() for place in links}
    flags = {_flag(lines[place]) for place in links}
    for place in links:
        if (line := _redirected(lines[place], heirs)) == lines[place]:
            continue
        name, _, body = line.partition("\t")
        circular = name[0] in "R*" and len({_target(word) for word in _words(line)[1:]}) < 2
        repeated = _flag(line) in flags if name[0] in "AM" else body.strip() in present
        if circular or (repeated and name[0] != "E"):
            gone[name] = _title(lines.pop(place))
            lost.append(f"{gone[name]}, as its spans were joined")
        else:
            lines[place] = line
            present.add(body.strip())
            flags.add(_flag(line))
    count = -1
    while count != len(gone):  # An event that goes takes its own attributes and events along.
        count = len(gone)
        for place in filter(lines.__contains__, links):
            lost += _cleared(lines, place, gone)
    return lost


def _cleared(lines: dict[int, str], place: int, gone: dict[str, str]) -> list[str]:
    line = lines[place]
    name, words = line.partition("\t")[0], _words(line)
    dead = [at for at in _pointers(line) if _target(words[at]) in gone]
    if not dead:
        return []
    whom = " and ".join(gone[_target(words[at])] for at in dead)
    kept = [word for at, word in enumerate(words) if at not in dead]
    # An event outlives an argument, and a set of equivalents outlives a member.
    if (name[0] == "E" and 0 not in dead) or (name[0] == "*" and len(kept) > 2):
        lines[place] = _with_words(line, kept)
        return [f"the link from {_title(line)} to {whom}"]
    del lines[place]
    gone[name] = _title(line)
    return [f"{_title(line)} on {whom}"]


def _redirected(line: str, heirs: Mapping[str, str]) -> str:
    words = _words(line)
    for at in _pointers(line):
        if (old := _target(words[at])) in heirs:
            words[at] = words[at].removesuffix(old) + heirs[old]
    if words == _words(line):
        return line
    return _with_words(line, list(dict.fromkeys(words)) if line[0] == "*" else words)


def _words(line: str) -> list[str]:
    return line.split("\t")[1].split()


def _with_words(line: str, words: list[str]) -> str:
    name, old, *rest = line.split("\t")
    return "\t".join([name, " ".join(words) + old[len(old.rstrip()) :], *rest])


def _pointers(line: str) -> range:
    """Which of its words hold an id. An attribute's value may only look like one."""
    count = len(_words(line))
    return range(0 if line[0] == "E" else 1, count if line[0] in "ER*" else min(count, 2))


def _target(word: str) -> str:
    return word.rpartition(":")[2]


def _flag(line: str) -> tuple[str, ...]:
    return tuple(_words(line)[:2]) if line[0] in "AM" else ()


def _title(line: str) -> str:
    name, kind = line.partition("\t")[0], "".join(_words(line)[:1]).partition(":")[0]
    return f"{KINDS[line[0]]} {name} {kind}"


_UNLABELLED = "Span"


def write(folder: Path, documents: Sequence[Document]) -> None:
    for document in documents:
        spans = {f"T{number}": span for number, span in enumerate(sorted(document.spans), 1)}
        own = [_line(name, span, document) for name, span in spans.items()]
        lines = "".join(f"{line}\n" for line in (*own, *_comments(spans, document.text, ())))
        write_document(folder, document.id, ".ann", lines)
        write_document(folder, document.id, ".txt", document.text)
    labels = sorted({span.label or _UNLABELLED for each in documents for span in each.spans})
    sections = ["[entities]", *labels, "", "[relations]", "", "[events]", "", "[attributes]", ""]
    write_document(folder, "annotation", ".conf", "\n".join(sections))


def rewrite(folder: Path, corpus: Sequence[RevisedDocument], context: SpanContext) -> None:
    settings: dict[Path, File] = {}
    for revised in corpus:
        sheet, document = revised
        assert sheet.file
        content = encoded_like(sheet.file, _revised(sheet.file, revised, context))
        path = write_document(folder, document.id, ".ann", content)
        text = next((file.read() for file in sheet.beside if file.ending == ".txt"), None)
        write_document(folder, document.id, ".txt", text or sheet.text)
        settings |= {path.with_name(f.name.name): f for f in sheet.beside if f.ending == ".conf"}
    for path, file in settings.items():
        write_document(path.parent, path.stem, path.suffix, file.read())
    context.diagnostics += _undeclared(corpus, settings.values())


def _undeclared(corpus: Sequence[RevisedDocument], settings: Iterable[File]) -> list[Diagnostic]:
    texts = [file.text for file in settings if file.name.name == "annotation.conf"]
    known = {word for text in texts for word in text.split()}
    known |= {mark.label for sheet, _ in corpus for mark in sheet.marks}
    new = sorted({span.label for _, document in corpus for span in document.spans} - known)
    message = f"Add these new labels to annotation.conf: {listing(new)}."
    return [Diagnostic("undeclared-labels", message)] if texts and new else []


def _line(name: str, span: Span, document: Document) -> str:
    if re.search(r"\s", span.label):
        why = "a label in brat holds no white space"
        raise refusal(document, span, why, "Rename the label", "webanno or jsonl")
    ranges = cut(span.ranges, document.text) or span.ranges
    quote = " ".join(document.text[start:end] for start, end in ranges).replace("\n", " ")
    return f"{name}\t{span.label or _UNLABELLED} {offsets_of(ranges)}\t{quote}"


def _comments(spans: dict[str, Span], text: str, lines: Iterable[str]) -> Iterator[str]:
    numbers = count(_last("#", lines) + 1)
    for name, span in spans.items():
        if len(cut(span.ranges, text)) > len(span.ranges):
            yield f"#{next(numbers)}\tUncut {name}\t{offsets_of(span.ranges)}"


def _last(letter: str, lines: Iterable[str]) -> int:
    ids = (re.match(rf"{letter}(\d{{1,12}})\t", line) for line in lines)
    return max((int(found[1]) for found in ids if found), default=0)


def _revised(file: File, revised: RevisedDocument, context: SpanContext) -> str:
    sheet, document = revised
    lines = dict(enumerate(re.findall(r"[^\n]*\n|[^\n]+", file.text), 1))
    written = [mark for number, line in lines.items() if (mark := mark_of(line, number))]
    fitted = placed(sheet.text, written, file.path)
    marks = uncut(fitted, before := list(lines.values()), sheet.text)
    changed, merged, removed, added = changes(marks, revised, {})
    if not (changed or removed or added):
        return file.text
    numbers = [mark.line or 0 for mark in marks]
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
        lines[numbers[place]] = _line(names[place], spans[names[place]], document) + ending
    for place in (*merged, *removed):
        del lines[numbers[place]]
    stale = {*spans, *(names[place] for place in (*merged, *removed))}
    lines = {n: x for n, x in lines.items() if not ((m := UNCUT.fullmatch(x)) and m[1] in stale)}
    heirs = {names[place]: names[heir] for place, heir in merged.items()}
    gone = {names[place]: named(marks[place], sheet.text) for place in removed}
    context.diagnostics += losses(document, relinked(lines, heirs, gone))
    _retype_events(lines, {names[at]: (marks[at].label, new.label) for at, new in changed.items()})
    fresh = {f"T{number}": span for number, span in enumerate(added, _last("T", before) + 1)}
    new = [_line(name, span, document) for name, span in fresh.items()]
    new += _comments(spans | fresh, sheet.text, before)
    return "".join(
        line if line.endswith("\n") else line + ending for line in (*lines.values(), *new)
    )


def _retype_events(lines: dict[int, str], labels: dict[str, tuple[str, str]]) -> None:
    """An event has the type of its trigger."""
    for number, line in lines.items():
        if (event := re.match(r"(E\S*\t)(\S+):(\S+)", line)) and event[3] in labels:
            old, new = labels[event[3]]
            if old != new:
                lines[number] = event[1] + (new or _UNLABELLED) + line[event.end(2) :]
