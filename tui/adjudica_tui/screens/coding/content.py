"""The text of the coding screens: lists of annotations, the event form, titles and help."""

from collections.abc import Sequence
from typing import cast

from textual.content import Content

from adjudica.base.text import plural
from adjudica.io.ontology import subcode_guideline
from adjudica.model.event import DYAD, Argument
from adjudica.model.ontology import Role
from adjudica.model.span import Span
from adjudica.session.judging.desk import format_duration, format_item_time
from adjudica.session.judging.editor import SpanEditor
from adjudica.session.judging.practice import Overruled
from adjudica.session.judging.review import review_reason
from adjudica.tasks.coding.draft import CoderDraft, CodingDraft, SupervisorCodingDraft
from adjudica.tasks.coding.form import EventForm, antecedent_of, fillers
from adjudica.tasks.coding.kind import Annotation, CodingAnswer, CodingKind, EventCoding
from adjudica_tui.settings import Settings
from adjudica_tui.widgets.bars import Hint, button, flow, plain, progress_bar
from adjudica_tui.widgets.excerpt import wrap_truncated

_TYPE_WIDTH = 24

LIST_KEYS: list[Hint] = [
    ("a", "add an event"),
    ("next_mark", "select"),
    ("edit", "edit"),
    ("v", "copy"),
    ("none", "delete"),
    ("↑ ↓", "scroll"),
    ("/", "find"),
]
FORM_KEYS: list[list[Hint]] = [
    [
        ("a-z", "a word"),
        ("tab", "skip role"),
        ("1-9", "role"),
        ("=", "antecedent"),
        ("⌫", "clear"),
        ("enter", "save"),
    ],
    [
        ("[ ] ← →", "edges"),
        ("↑ ↓", "scroll"),
        ("/", "find"),
        ("#", "type"),
        ("+", "another"),
        ("help", "help"),
        ("escape", "cancel"),
    ],
]
LAST_WORD_KEYS: list[list[Hint]] = [
    [("enter", "take the words that are offered"), ("a-z", "or choose the last word")],
    [("↑ ↓", "scroll"), ("escape", "back")],
]
EVENT_HELP: list[Hint] = [
    ("a", "add an event: search for its type, then mark each role"),
    ("next_mark", "select the next event, as → does; ← the one before"),
    ("edit", "edit the selected event"),
    ("v", "copy it, to change a role or its type"),
    ("none", "delete it"),
    ("", ""),
    ("a-z", "in an event: the two letters under a role's first word,"),
    ("", "then Enter for the phrase offered, or its last word's letter"),
    ("mouse", "drag over a role's words, or click its first word"),
    ("tab", "go on to the next role; a digit goes to that role"),
    ("=", "give the words just marked an antecedent, anywhere in the text"),
    ("/", "find the words by typing them"),
    ("[ ] ← →", "move their start or end by a word; { } < > by a character"),
    ("⌫", "clear them"),
    ("+", "give their role more words, as for a second victim"),
    ("#", "change the type"),
    ("enter", "save the event, without the roles that are still empty"),
]
_PRONOUNS = {"he", "she", "it", "they", "we", "i", "you", "him", "her", "them", "us", "me", "who"}
_PRONOUNS |= {"his", "its", "their", "our", "which"}


def guideline(kind: EventCoding, code: str) -> str:
    """Return a type's guideline. A subcode's own comes first, as the end may be cut off."""
    ontology, entry = kind.ontology, kind.ontology.codes[code]
    shared = ontology.strata[entry.stratum].guideline
    if ontology.has_roles:
        return entry.guideline or shared
    return f"{subcode_guideline(ontology, code)} {shared}".strip()


def abbreviate(words: str, limit: int = 28) -> str:
    """Put words on one line, and cut out the middle of long ones."""
    words = " ".join(words.split())
    return f"{words[: limit // 2]}…{words[1 - limit // 2 :]}" if len(words) > limit else words


def annotation_count(kind: CodingKind, answer: CodingAnswer) -> Content:
    noun = kind.worded(kind.noun)
    return plain(plural(len(answer.annotations), noun) if answer.annotations else f"no {noun}s")


def title_rule(title: Content, end: str, width: int) -> Content:
    """Return a horizontal rule with a title at its left and a notice at its right."""
    right = Content.styled(f" {end}" if end else "", "bold $text-accent")
    left = Content.assemble(("─ ", "dim"), title, " ").truncate(width - right.cell_length)
    return Content.assemble(
        left, ("─" * (width - left.cell_length - right.cell_length), "dim"), right
    )


def describe_annotation(kind: CodingKind, text: str, annotation: Annotation) -> Content:
    """Return a span or an event on one line."""
    if isinstance(annotation, Span):
        return plain(f"{annotation.label} ", "bold") + plain(abbreviate(annotation.words(text), 60))
    coding = cast(EventCoding, kind)
    if annotation.is_triple:
        subject, object_ = (plain(_describe_argument(a, text) or "—") for a in annotation.arguments)
        relation = " +".join([abbreviate(coding.named(annotation.type)), *annotation.modifiers])
        return Content(" ").join([subject, plain(f"«{relation}»", "bold"), object_])
    parts = [plain(coding.named(annotation.type), "bold").truncate(_TYPE_WIDTH, ellipsis=True)]
    parts += [plain(modifier, "bold italic") for modifier in annotation.modifiers]
    parts += [plain(f"“{abbreviate(annotation.trigger.text)}”")] if annotation.trigger else []
    arguments = list(annotation.arguments)
    if not coding.ontology.has_roles:
        parts.append(
            plain(
                " → ".join(
                    _describe_argument(annotation.argument(role), text) or "—" for role in DYAD
                )
            )
        )
        arguments = [argument for argument in arguments if argument.role not in DYAD]
    parts += [
        plain(f"{argument.role} ", "dim") + plain(_describe_argument(argument, text))
        for argument in arguments
    ]
    return Content("  ").join(parts)


def _describe_argument(argument: Argument, text: str) -> str:
    antecedent = argument.antecedent
    return abbreviate(argument.text) + (
        f" = {abbreviate(antecedent.words(text))}" if antecedent else ""
    )


def annotation_row(
    draft: CodingDraft, text: str, index: int, annotation: Annotation, is_selected: bool, width: int
) -> Content:
    """Return an annotation's row in the list. A supervisor also sees which coders have it."""
    head = f"{'▸' if is_selected else ' '}{index + 1:>2} "
    if isinstance(draft, SupervisorCodingDraft):
        versions = enumerate(draft.versions.values(), 1)
        coders = (str(n) if annotation in version.annotations else "·" for n, version in versions)
        head = f"{head[0]}[{''.join(coders)}] "
    style = "bold $text-warning" if is_selected else "dim"
    return (plain(head, style) + describe_annotation(draft.kind, text, annotation)).truncate(
        width, ellipsis=True
    )


def remarks(draft: CodingDraft, answer: CodingAnswer) -> list[Content]:
    """Return the notes and flags on a document as one line, or as none."""
    parts = [_remark("Your note", answer)] if answer.note else []
    if isinstance(draft, SupervisorCodingDraft) and draft.outcome:
        for number, (who, version) in enumerate(draft.versions.items(), 1):
            parts.append(
                _remark(
                    f"{number} {who}: {draft.kind.describe(draft.outcome.item, version)}", version
                )
            )
        parts += [_remark(who, version) for who, version in draft.outcome.remarks.items() if who]
    return [plain(" │ ".join(parts), "italic")] if parts else []


def _remark(who: str, answer: CodingAnswer) -> str:
    return who + " · flagged" * answer.flagged + (f" “{answer.note}”" if answer.note else "")


def title_bar(draft: CodingDraft, answer: CodingAnswer) -> tuple[Content, Content]:
    """Return the left and the right of the top bar."""
    where = Content()
    if item := draft.item:
        codes = ", ".join(map(draft.kind.title, item.content.codes))
        where = plain(abbreviate(item.doc_id, 24), "bold")
        where += plain(f" · only {codes}", "bold $text-warning") if codes else ""
    if isinstance(draft, SupervisorCodingDraft):
        why = review_reason(draft.outcome) if draft.outcome else None
        state = why or ("ruled" if answer.verdict else "needs no ruling")
        return where + f" · {state}" if item else Content("Review"), Content(
            f"{len(draft.queue):,} waiting"
        )
    desk = cast(CoderDraft, draft).desk
    where += " · finished" * bool(answer.verdict) + " · flagged" * answer.flagged
    total, left, pace = len(desk.queue), desk.left, desk.pace
    overall = f" {total - left:,}/{total:,}"
    if pace is not None and left:
        overall += f" · {format_item_time(pace)} · {format_duration(pace * left)} left"
    return where or plain(desk.judge, "bold"), progress_bar(total - left, total, 8) + overall


def finished_message(draft: CodingDraft, settings: Settings) -> str:
    if not isinstance(draft, CoderDraft):
        return "Nothing is waiting for a ruling."
    rulings, leave = map(settings.label, ("overruled", "quit"))
    if not (total := len(draft.desk.queue)):
        return f"No document is assigned to you yet. {leave} quits."
    return (
        f"All done: {plural(total, 'document')} finished and saved.\n"
        f"p goes back over them, {rulings} shows where you were overruled, and {leave} quits."
    )


def navigation_help(draft: CodingDraft, can_switch_role: bool) -> list[Hint]:
    """Return the help for the keys that finish, leave or move between documents."""
    shared = [
        ("undo", "undo your last change, and go back to its document"),
        ("p n", "the document before, and the next"),
        ("space", "the next page; ↑ ↓ PgUp and PgDn scroll too"),
        ("note", "write a note"),
    ]
    if isinstance(draft, SupervisorCodingDraft):
        take = ("1 2 …", "keep just what that coder marked; [1·] says who has each")
        return [("document", "rule that the list is right"), take, *shared]
    switch = ("switch_role", "the supervisor's desk; reports will say that you saw the scores")
    return [
        ("document", "finish this document, with or without anything marked"),
        ("skip", "leave it for later"),
        *shared,
        ("flag", "flag it for the supervisor, or take the flag away"),
        ("overruled", "see where you were overruled, once your documents are done"),
        *[switch] * can_switch_role,
        ("quit", "quit; all that is listed is already saved"),
    ]


def overruled_page(kind: CodingKind, overrulings: Sequence[Overruled]) -> Content:
    """Return what the supervisor took out of, or added to, each of a coder's documents."""
    entries = []
    for item, answer, ruling in overrulings:
        coded, ruled = (
            cast(CodingAnswer, answer).annotations,
            cast(CodingAnswer, ruling).annotations,
        )
        changes = [("Taken out", annotation) for annotation in coded if annotation not in ruled]
        changes += [("Added", annotation) for annotation in ruled if annotation not in coded]
        lines = [
            plain(f"{what}: ") + describe_annotation(kind, item.text, annotation)
            for what, annotation in changes
        ]
        lines += [plain(f"“{ruling.note}”", "italic")] if ruling.note else []
        entries.append(Content("\n").join([plain(item.doc_id, "bold"), *lines]))
    nowhere = Content("Nowhere so far. Rulings show here once you have finished your documents.")
    return Content("\n\n").join(entries or [nowhere])


def form_title(form: EventForm) -> Content:
    name = " · ".join([form.kind.named(form.code), *form.original.modifiers])
    return plain(f"{'Editing' if form.is_edit else 'New'}: {name}", "bold")


def form_question(form: EventForm, editor: SpanEditor) -> str:
    """Return what the form asks words for, or nothing if it is complete."""
    if form.wants == "antecedent" and (filler := form.filler(editor)):
        return f"What “{abbreviate(filler.span.words(editor.text))}” refers to"
    if form.role is None:
        return ""
    return f"{'Another' if form.wants == 'another' else 'The'} {form.role.name.strip('()')}"


def form_rows(form: EventForm, editor: SpanEditor, width: int, height: int) -> list[Content]:
    """Return the form's roles with their fillers, above as much guideline as fits."""
    cells = [_role_cell(form, place, role, editor) for place, role in enumerate(form.roles)]
    lines = flow(cells, width, "   ").split("\n")
    asked = next((n for n, line in enumerate(lines) if "▸" in line.plain), len(lines) - 1)
    lines = lines[max(0, asked + 2 - height) :][: height - 1]
    advice = _advice(form, editor) + plain(guideline(form.kind, form.code), "dim")
    return [
        *lines,
        *(wrap_truncated(advice, width, room) if (room := height - 1 - len(lines)) else ()),
    ]


def _advice(form: EventForm, editor: SpanEditor) -> Content:
    filler = form.filler(editor)
    words = filler.span.words(editor.text) if filler and not antecedent_of(filler, editor) else ""
    if words.casefold() in _PRONOUNS and words != "US" and form.wants == "filler":
        return plain(f"= says what “{words}” refers to. ", "bold $text-warning")
    return plain(f"{form.role.guideline} " if form.role and form.role.guideline else "")


def _role_cell(form: EventForm, index: int, role: Role, editor: SpanEditor) -> Content:
    values = [abbreviate(part.text) for part in form.unplaced(role)]
    for piece in fillers(role, editor):
        antecedent = antecedent_of(piece, editor)
        spans = [piece.span, antecedent.span] if antecedent else [piece.span]
        values.append(" = ".join(abbreviate(span.words(editor.text)) for span in spans))
    is_asked = index == form.at and form.wants != "antecedent"
    cell = Content.assemble(
        (f"{'▸' if is_asked else ' '}{index + 1} ", "bold $text-accent"),
        plain(role.name.strip("()"), "bold reverse" if is_asked else "dim"),
        plain(f" {', '.join(values)}" if values else "", "bold"),
    )
    return button(cell, str(index + 1)[-1]) if index < 10 else cell
