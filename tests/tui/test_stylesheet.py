"""Textual ignores a selector that matches nothing, so a rename would lose its style in silence."""

import re
from pathlib import Path

import adjudica_tui

PACKAGE = Path(adjudica_tui.__file__).parent
TEXTUAL_WIDGETS = {"OptionList"}


def test_every_selector_names_a_widget_an_id_or_a_class_in_the_source():
    source = "".join(path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py"))
    selectors = re.sub(r"\{.*?\}", " ", (PACKAGE / "adjudica.tcss").read_text(encoding="utf-8"))
    names = set(re.findall(r"[#.]?[\w-]+", selectors)) - TEXTUAL_WIDGETS
    assert {"TopBar", "#body", ".wide"} <= names

    def definition(name):
        return {"#": f'id="{name[1:]}"', ".": f'"{name[1:]}"'}.get(name[0], f"class {name}(")

    assert [name for name in sorted(names) if definition(name) not in source] == []
