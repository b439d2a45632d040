"""An event while it is being made: its roles so far, what is asked next, and the keys."""

from textual.content import Content

from adjudica.model.ontology import Role
from adjudica.session.judging.editor import SpanEditor
from adjudica.tasks.coding.form import EventForm, antecedent_of, fillers
from adjudica_tui.views.coding import brief, guideline
from adjudica_tui.widgets.bars import Hint, flowed, plain
from adjudica_tui.widgets.lines import shortened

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
HELP: list[Hint] = [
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


def title(form: EventForm) -> Content:
    return plain(f"{'Editing' if form.replaces else 'New'}: {form.kind.named(form.code)}", "bold")


def question(form: EventForm, editor: SpanEditor) -> str:
    """What words are wanted for, if any are."""
    if form.wants == "antecedent" and (filler := form.filler(editor)):
        return f"What “{brief(filler.span.words(editor.text))}” refers to"
    if form.role is None:
        return ""
    return f"{'Another' if form.wants == 'another' else 'The'} {form.role.name.strip('()')}"


def rows(form: EventForm, editor: SpanEditor, width: int, height: int) -> list[Content]:
    cells = [_role(form, place, role, editor) for place, role in enumerate(form.roles)]
    lines = flowed(cells, width, "   ").split("\n")
    asked = next((n for n, line in enumerate(lines) if "▸" in line.plain), len(lines) - 1)
    lines = lines[max(0, asked + 2 - height) :][: height - 1]
    advice = _advice(form, editor) + plain(guideline(form.kind, form.code), "dim")
    return [*lines, *(shortened(advice, width, room) if (room := height - 1 - len(lines)) else ())]


def _advice(form: EventForm, editor: SpanEditor) -> Content:
    filler = form.filler(editor)
    words = filler.span.words(editor.text) if filler and not antecedent_of(filler, editor) else ""
    if words.casefold() in _PRONOUNS and words != "US" and form.wants == "filler":
        return plain(f"= says what “{words}” refers to. ", "bold $text-warning")
    return plain(f"{form.role.guideline} " if form.role and form.role.guideline else "")


def _role(form: EventForm, place: int, role: Role, editor: SpanEditor) -> Content:
    values = []
    for piece in fillers(role, editor):
        meant = antecedent_of(piece, editor)
        spans = [piece.span, meant.span] if meant else [piece.span]
        values.append(" = ".join(brief(span.words(editor.text)) for span in spans))
    is_asked = place == form.at and form.wants != "antecedent"
    return Content.assemble(
        (f"{'▸' if is_asked else ' '}{place + 1} ", "bold $text-accent"),
        plain(role.name.strip("()"), "bold reverse" if is_asked else "dim"),
        plain(f" {', '.join(values)}" if values else "", "bold"),
    )
