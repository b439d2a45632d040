"""What a user should be warned of, once all annotators' sheets are read."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from adjudica.base.errors import listing
from adjudica.base.text import counted
from adjudica.formats.shared.offsets import countings
from adjudica.formats.shared.sheets import AnnotatedDocument, RawSpan, SpanContext
from adjudica.formats.shared.word_edges import MarkedText, cuts, misfit
from adjudica.formats.spans.given_tokens import is_tokenised

# People cut a word in a few spans of a hundred. Offsets that slid do in most.
_FEWEST_CUT, _SHARE_CUT = 3, 0.25
_FEWEST_EMPTY = 5


def unread(context: SpanContext) -> Iterator[str]:
    counts: Counter[str] = Counter()
    for (_, _, what), count in context.unread.items():
        counts[what] += count
    if parts := [f"{counted(count, 'span')} {what}" for what, count in (+counts).most_common()]:
        yield f"Not read: {listing(parts)}."


def cut_words(sheets: Sequence[AnnotatedDocument]) -> Iterator[str]:
    by_annotator: dict[str | None, list[AnnotatedDocument]] = defaultdict(list)
    for sheet in sheets:
        if not is_tokenised(sheet):
            by_annotator[sheet.annotator].append(sheet)
    for annotator, own in by_annotator.items():
        found = [(s, cut) for s in own if (cut := [m for m in s.marks if cuts(s.text, m)])]
        count, total = sum(len(cut) for _, cut in found), sum(len(s.marks) for s in own)
        is_common = count >= max(_FEWEST_CUT, _SHARE_CUT * total)
        if worst := found if is_common else [each for each in found if _has_slid(*each)]:
            sheet, [mark, *_] = worst[0]
            (start, end), *_ = mark.ranges
            place = f"{sheet.path}, line {mark.line}" if mark.line else sheet.path
            yield (
                f"Offsets cut through words in {count:,} of {annotator}'s {counted(total, 'span')}"
                f", such as {sheet.text[start:end][:60]!r} in {place}. They may count another way, "
                "or belong to another version of the text. Offsets count characters from 0, and "
                "the end is the first one after the span."
            )


def _has_slid(sheet: AnnotatedDocument, cut: Sequence[RawSpan]) -> bool:
    """One document may, among many that are sound: most spans cut, or none if counted otherwise."""
    if len(cut) >= max(2 * _FEWEST_CUT, len(sheet.marks) / 2) or len(cut) == len(sheet.marks) > 1:
        return True
    if sum(cuts(sheet.text, mark) for mark in cut) < 2:
        return False
    work = MarkedText(sheet.text, sheet.marks)
    return any(not any(misfit(work, way)) for way in countings(sheet.text)[1:])


def idle_members(
    sheets: Sequence[AnnotatedDocument], listed: set[str], context: SpanContext
) -> set[str]:
    """Those to leave out, of the annotators that an export `listed`. The others get a warning."""
    working = {sheet.annotator for sheet in sheets if sheet.marks}
    done = {sheet.annotator for sheet in sheets if sheet.is_done}
    idle = listed - working
    out = idle - done if len(working) > 1 else set()
    if out:
        context.notices.append(
            f"Left out for marking nothing at all: {listing(sorted(out))}. The tool exports "
            "members who never worked. To count one, name each with --annotator NAME=PATH."
        )
    if working and (kept := idle - out):
        context.notices.append(
            f"{listing(sorted(kept))} marked nothing at all, which counts against the others' "
            "spans. To leave someone out, name the others with --annotator NAME=PATH."
        )
    context.notices += _unopened([s for s in sheets if s.annotator in working])
    return out


def _unopened(sheets: Sequence[AnnotatedDocument]) -> Iterator[str]:
    """An export may hold every document for each member, however far they came."""
    marked = {sheet.text for sheet in sheets if sheet.marks}
    own = [sheet for sheet in sheets if not sheet.is_done and sheet.text in marked]
    sizes = Counter(sheet.annotator for sheet in own)
    for annotator, empty in Counter(sheet.annotator for sheet in own if not sheet.marks).items():
        if empty >= max(_FEWEST_EMPTY, sizes[annotator] / 2):
            yield (
                f"{annotator} marked nothing in {empty:,} of the {sizes[annotator]:,} documents "
                "that have spans, and may not have opened them. If so, export only the documents "
                "that were approved or finished."
            )
