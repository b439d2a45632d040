"""The span editor with keys for attributes and links."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from textual.content import Content

from adjudica.model.link import SOURCE, TARGET, Annotation, End, Link
from adjudica.model.span import FLAG, Span
from adjudica.tasks.curation.editor import GoldEditor, with_attribute
from adjudica.tasks.curation.kind import CurationScheme, elide_middle
from adjudica.tasks.curation.rows import attribute_names, describe_annotation
from adjudica.tasks.curation.structure import has_structure, spans_of
from adjudica_tui.screens.dialogs import ListPicker
from adjudica_tui.screens.editing.editor import EDITING_HINTS, EditorScreen, LabelPicker
from adjudica_tui.views.site_blocks import version_blocks, words_before
from adjudica_tui.widgets.bars import Hint, plain

_MOST_ROWS = 6
_NEAREST = 500
"""How many spans and events are offered as a link's end."""

Choice = tuple[str, Callable[[], object]]
"""A row of a list, and what picking it does."""


class AttributePicker(ListPicker):
    """A list of changes to attributes, whose last rows set what was typed on each holder."""

    def __init__(
        self, choices: Sequence[Choice], holders: Sequence[tuple[str, Callable[[str, str], object]]]
    ) -> None:
        title = "Which attribute? Type a new one as NAME=VALUE, or NAME alone."
        super().__init__(title, [row for row, _ in choices], self._act)
        self._choices, self._holders, self._typed = choices, holders, ("", "")

    def find(self, query: str) -> Sequence[int]:
        name, _, value = map(str.strip, query.partition("="))
        self._typed, count = (name, value or FLAG), len(self._choices)
        return [*super().find(query), *range(count, count + len(self._holders) * bool(name))]

    def label(self, index: int) -> str:
        if (place := index - len(self._choices)) < 0:
            return super().label(index)
        return f"set {attribute_names((self._typed,))[0]} (as typed) · {self._holders[place][0]}"

    def _act(self, index: int) -> None:
        if (place := index - len(self._choices)) < 0:
            self._choices[index][1]()
        else:
            self._holders[place][1](*self._typed)


class LinkEditorScreen(EditorScreen):
    """An editor in which `t` sets an attribute and `l` changes a link, each from a list."""

    editor: GoldEditor
    MORE_HELP = (
        ("t", "set or clear an attribute of the span, or of a link on it"),
        ("l", "change a link's label, end or role; drop a link, or add one"),
        ("o", "change the role that the span has in an event"),
    )

    def __init__(self, editor: GoldEditor, scheme: CurationScheme) -> None:
        super().__init__(editor, scheme.labels)
        self._vocabulary, self.guidelines = scheme.vocabulary, scheme.guidelines

    def links_above(self) -> list[Link]:
        """Return the links that stand above the text, which the keys reach from any span."""
        return []

    def hints(self) -> Sequence[Sequence[Hint]]:
        editing, leaving = super().hints()
        used = self._vocabulary
        if editing is not EDITING_HINTS or not (used.link_labels or used.span_attributes):
            return editing, leaving
        return editing, [("t", "attribute"), ("l", "link"), *leaving]

    def foot(self) -> list[Content]:
        """Show the selected span's attributes and links, which the text cannot."""
        if not (piece := self.editor.current):
            return []
        links = [
            link for link in self.editor.links_at(piece.span) if link not in self.links_above()
        ]
        shown: tuple[Annotation, ...] = (piece.span, *links)
        if not has_structure(shown):
            return []
        lines = version_blocks([shown], [Content()], self.editor.text, 0, self.app.size.width - 2)
        return [plain("─" * 20, "dim"), *at_most(lines, _MOST_ROWS)]

    def intercept_key(self, name: str, action: str) -> bool:
        if self.is_jumping or name not in ("t", "l", "o"):
            return False
        span = self.editor.current.span if self.editor.current else None
        links = [
            *dict.fromkeys([*(self.editor.links_at(span) if span else ()), *self.links_above()])
        ]
        if not (span or links):
            self.status.refuse("No span is selected. Tab selects one, and a adds one.")
        elif name == "t":
            holders = [*links, *filter(None, [span])]
            setters = [(self._brief(h), partial(self._set_attribute, h)) for h in holders]
            self.app.push_screen(AttributePicker([*self._attribute_choices(holders)], setters))
        elif name == "o":
            self._change_role_of(span, links)
        else:
            self._offer("Which change to a link?", [*self._link_choices(span, links)])
        return True

    def _change_role_of(self, span: Span | None, links: Sequence[Link]) -> None:
        """Ask for the new role of the span's slot, or first for the slot if that is in doubt."""
        slots = [(link, end) for link in links if link.kind == "event" for end in link.ends[1:]]
        slots = [(link, end) for link, end in slots if end.target == span] or slots
        choices = [
            (f"{self._end_name(end)} · {self._brief(link)}", partial(self._change_role, link, end))
            for link, end in slots
        ]
        if choices[1:]:
            self._offer("Whose role?", choices)
        elif choices:
            choices[0][1]()
        else:
            self.status.refuse("No event has a slot here. l adds one.")

    def _offer(self, title: str, choices: Sequence[Choice]) -> None:
        names = [name for name, _ in choices]
        self.app.push_screen(ListPicker(title, names, lambda index: choices[index][1]()))

    def _quoted(self, span: Span) -> str:
        return f"“{elide_middle(span.words(self.editor.text))}”"

    def _brief(self, annotation: Annotation) -> str:
        """Name a span, or a link by its first end, in a few words."""
        kind = annotation.kind if isinstance(annotation, Link) else ""
        parts = annotation.label, kind, self._quoted(spans_of(annotation)[0])
        return " ".join(filter(None, parts))

    def _attribute_choices(self, holders: Sequence[Annotation]) -> Iterator[Choice]:
        used = self._vocabulary
        for holder in holders:
            by_label = used.link_attributes if isinstance(holder, Link) else used.span_attributes
            likely = sorted({*holder.attributes, *by_label.get(holder.label, ())})
            others = sorted({pair for pairs in by_label.values() for pair in pairs} - {*likely})
            for pair in (*likely, *others):
                verb = "clear" if pair in holder.attributes else "set"
                row = f"{verb} {attribute_names((pair,))[0]} · {self._brief(holder)}"
                yield row, partial(self._toggle_attribute, holder, *pair)

    def _set_attribute(self, holder: Annotation, name: str, value: str) -> None:
        if (name, value) not in holder.attributes:
            self._toggle_attribute(holder, name, value)

    def _toggle_attribute(self, holder: Annotation, name: str, value: str) -> None:
        attributes = with_attribute(holder.attributes, name, value)
        self.change(self.editor.set_attributes(holder, attributes))

    def _link_choices(self, span: Span | None, links: Sequence[Link]) -> Iterator[Choice]:
        for link in links:
            whose = f" · {self._brief(link)}" if links[1:] else ""
            yield from ((row + whose, act) for row, act in self._changes_of(link))
        if span:
            yield f"new relation from {self._quoted(span)}", partial(self._add_relation, span)
            yield f"new event on {self._quoted(span)}", partial(self._add_event, span)

    def _changes_of(self, link: Link) -> Iterator[Choice]:
        slots = link.ends[1:] if link.kind == "event" else ()
        yield f"relabel {link.label}", partial(self._relabel_link, link)
        for end in slots or (link.ends if link.kind != "event" else ()):
            yield f"move {self._end_name(end)}", partial(self._move_end, link, end)
        for end in slots:
            yield f"change role {self._end_name(end)}", partial(self._change_role, link, end)
        if len(slots) == 2:
            yield "swap the roles", partial(self._swap_ends, link)
        for end in slots:
            yield f"remove {self._end_name(end)}", partial(self._replace_end, link, end, None)
        if link.kind == "event":
            yield "add a slot", partial(self._add_slot, link)
        elif link.kind == "relation":
            yield "reverse it", partial(self._swap_ends, link)
        yield (
            f"drop {describe_annotation(link, self._quoted)}",
            partial(self._substitute, link, None),
        )

    def _end_name(self, end: End) -> str:
        return f"{end.role or end.feature} {self._quoted(spans_of(end.target)[0])}".strip()

    def _substitute(self, old: Link, new: Link | None) -> None:
        self.change(self.editor.substitute(old, new))

    def _replace_end(self, link: Link, old: End | None, new: End | None) -> None:
        ends = [new if end == old else end for end in link.ends] if old else [*link.ends, new]
        self._substitute(link, link.with_ends(filter(None, ends)))

    def _swap_ends(self, link: Link) -> None:
        *trigger, one, other = link.ends
        swapped = one._replace(target=other.target), other._replace(target=one.target)
        self._substitute(link, link.with_ends([*trigger, *swapped]))

    def _relabel_link(self, link: Link) -> None:
        self._ask_link_label(link.kind, lambda to: self.change(self.editor.relabel_link(link, to)))

    def _move_end(self, link: Link, end: End) -> None:
        def move(target: Annotation) -> None:
            self._replace_end(link, end, end._replace(target=target))

        held = [e.target for e in (link.ends if link.kind != "event" else (link.ends[0], end))]
        self._ask_target(f"In place of {self._end_name(end)}", link, held, move)

    def _change_role(self, link: Link, end: End) -> None:
        change = partial(self._replace_end, link, end)
        self._ask_role(link, end.target, change, end.role or end.feature)

    def _add_slot(self, link: Link) -> None:
        def fill(target: Annotation) -> None:
            self._ask_role(link, target, partial(self._replace_end, link, None))

        self._ask_target("What fills the slot?", link, [link.ends[0].target], fill)

    def _add_relation(self, source: Span) -> None:
        def add(target: Annotation, label: str) -> None:
            link = Link("relation", label, (End(SOURCE, source), End(TARGET, target)))
            self.change(self.editor.add_link(link, self.owner_of(source)))

        def to(target: Annotation) -> None:
            self._ask_link_label("relation", partial(add, target))

        self._ask_target(f"From {self._quoted(source)} to", source, [source], to)

    def _add_event(self, trigger: Span) -> None:
        event = Link("event", trigger.label, (End("", trigger),))
        self.change(self.editor.add_link(event, self.owner_of(trigger)))

    def _ask_link_label(self, kind: str, then: Callable[[str], object]) -> None:
        labels = self._vocabulary.link_labels.get(kind, ())
        self.app.push_screen(LabelPicker(f"The label of the {kind}", labels, then))

    def _ask_role(
        self, link: Link, target: Annotation, then: Callable[[End], object], old: str = ""
    ) -> None:
        roles = self._vocabulary.roles
        known = [*roles.get(link.label, ()), *(pair for pairs in roles.values() for pair in pairs)]
        by_name = {role or feature: (role, feature) for role, feature in reversed(known)}
        names = [*dict.fromkeys(role or feature for role, feature in known)]
        names.sort(key=lambda name: name == old)

        def chosen(name: str) -> None:
            role, feature = by_name.get(name, (name, link.ends[-1].feature))
            then(End(role, target, feature))

        self.app.push_screen(LabelPicker(f"The role of {self._brief(target)}", names, chosen))

    def _ask_target(
        self,
        title: str,
        origin: Annotation,
        excluded: Sequence[Annotation],
        then: Callable[[Annotation], object],
    ) -> None:
        """Offer the spans and events, the nearest first, but no event that holds the `origin`."""
        at, text = spans_of(origin)[0].extent[0], self.editor.text
        events = (link for link, _ in self.editor.links if link.kind == "event")
        members: list[Annotation] = [piece.span for piece in self.editor.pieces]
        members += (event for event in events if not _contains(event, origin))
        members.sort(key=lambda member: abs(spans_of(member)[0].extent[0] - at))
        rows = {
            member: f"{self._brief(member)} {words_before(text, spans_of(member)[0].extent[0])}"
            for member in members[:_NEAREST]
            if member not in excluded
        }
        self._offer(title, [(row, partial(then, member)) for member, row in rows.items()])


def at_most(lines: Sequence[Content], count: int) -> list[Content]:
    """Return no more than so many lines, of which the last says if some are left out."""
    if len(lines) <= count:
        return [*lines]
    return [*lines[: count - 1], plain(f"  … and {len(lines) - count + 1} more lines", "dim")]


def _contains(outer: Annotation, inner: Annotation) -> bool:
    return isinstance(inner, Link) and (
        outer == inner
        or (isinstance(outer, Link) and any(_contains(end.target, inner) for end in outer.ends))
    )
