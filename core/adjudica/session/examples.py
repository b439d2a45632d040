"""The file of adjudicated examples that one session exports and the next one trains on."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress

from msgspec import ValidationError, convert, to_builtins

from adjudica.base.errors import InputError
from adjudica.io.files import File
from adjudica.session.kind import Kind
from adjudica.session.records import Answer, Example, Item

EXAMPLES_PER_GROUP = 100
"""As many as the ACCENT study trained on for each code."""

COLUMNS = ("kind", "item", "group", "text", "content", "answer")


def example_row(kind: Kind, item: Item, answer: Answer) -> Mapping[str, object]:
    values = (kind.name, item.id, item.group, item.text, item.content, answer)
    return dict(zip(COLUMNS, to_builtins(values), strict=True))


def read_examples(file: File, kind: Kind, live: Iterable[Item]) -> list[Example]:
    """Leaves out any that would give a live item away."""
    asked = {_question(kind, item) for item in live}
    counts: Counter[str] = Counter()
    examples: dict[str, Example] = {}
    for line, row in file.records():
        example = _example(row, kind)
        if example is None:
            raise InputError(
                f"this is no training example for this session's {kind.name}.",
                path=file.path,
                line=line,
                remedy="Write the file with `adjudica export SESSION training -o FILE.jsonl`, "
                "from a session of the same kind and ontology.",
            )
        item = example.item
        if _question(kind, item) not in asked and counts[item.group] < EXAMPLES_PER_GROUP:
            counts[item.group] += 1
            examples[item.id] = example
    if not examples:
        raise InputError(
            "it holds no example that is not also an item of this session.",
            path=file.path,
            remedy="Train on a session that was drawn from other documents.",
        )
    return [examples[name] for name in sorted(examples)]


def _example(row: object, kind: Kind) -> Example | None:
    match row:
        case {"kind": kind.name, "item": name, "group": group, "text": str(text), **rest}:
            with suppress(ValidationError, InputError):
                content = convert(rest.get("content"), kind.content_type)
                answer = convert(rest.get("answer"), kind.answer_type)
                item = Item(str(name), str(group), "", (), "", text, content)
                if kind.is_verdict(answer.verdict or "") and kind.fits(item):
                    return Example(item, kind.checked(item, answer))
    return None


def _question(kind: Kind, item: Item) -> tuple[str, ...]:
    # Sorted, because the sides of a span pair come in random order.
    return item.text, *sorted(map(str, kind.columns(item).values()))
