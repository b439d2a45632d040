"""Write reference.md from the signatures and docstrings of the public functions."""

import inspect
import re
import textwrap
from pathlib import Path

import adjudica

_OPENING = """# API reference

`make reference` writes this page from the docstrings, which `help()` shows too.
[Python and JSON](api.md) describes results, errors and the data that can stand for a file.
"""


def reference() -> str:
    public = (getattr(adjudica, name) for name in adjudica.__all__)
    return "\n".join([_OPENING, *map(_section, filter(inspect.isfunction, public))])


def _section(function: object) -> str:
    description, arguments = inspect.getdoc(function).split("\n\nArguments:\n")
    signature = inspect.signature(function).replace(return_annotation=inspect.Signature.empty)
    call = re.sub(r"<function (\w+) at \w+>", r"\1", f"adjudica.{function.__name__}{signature}")
    rows = (
        f"| `{name}` | {' '.join(text.split())} |"
        for name, text in re.findall(r"(?m)^    (\w+): (.*(?:\n        .*)*)", arguments)
    )
    call = textwrap.fill(call, 100, subsequent_indent="    ")
    table = "\n".join(["| Argument | Meaning |", "|---|---|", *rows])
    return f"## {function.__name__}\n\n```text\n{call}\n```\n\n{description}\n\n{table}\n"


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(reference(), encoding="utf-8")
