import inspect
import json
import pickle
import pydoc
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import adjudica
from adjudica_tui.cli import app
from adjudica_tui.commands.derive import whole_command

FUNCTIONS = [name for name in adjudica.__all__ if name.islower() and name[0] != "_"]
RENAMED = {"import": "import_decisions", "demo": "new_demo"}


def commands(group=None, prefix=""):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        name = prefix + name.replace("-", "_")
        if hasattr(command, "commands"):
            yield from commands(command, f"{name}_")
        elif name not in ("judge", "review", "serve"):
            yield RENAMED.get(name, name), whole_command(command)


@pytest.mark.parametrize(("name", "command"), list(commands()))
def test_each_command_has_a_function_with_its_options(name, command):
    function = getattr(adjudica, name)
    keywords = set(inspect.signature(function).parameters)
    options = {option.name for option in command.params}
    assert options - {"format", "output", "full", "sections", "history", "force"} <= keywords
    assert keywords - {"progress"} <= options
    assert function.__doc__
    assert name in FUNCTIONS


@pytest.mark.parametrize("name", FUNCTIONS)
def test_help_names_and_explains_each_argument(name):
    function = getattr(adjudica, name)
    text = pydoc.render_doc(function, renderer=pydoc.plaintext)
    assert "Annotated" not in text
    for parameter in inspect.signature(function).parameters.values():
        assert parameter.kind is not parameter.VAR_KEYWORD
        assert re.search(rf"(?m)^ +{parameter.name}: \S+ \S", text), parameter.name


def test_the_reference_is_made_from_the_docstrings():
    docs = Path(__file__).parents[3] / "docs"
    reference = runpy.run_path(str(docs / "make_reference.py"))["reference"]()
    assert (docs / "reference.md").read_text("utf-8") == reference, "Run `make reference`."


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, adjudica; print({'duckdb', 'numpy', 'spacy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
    assert set(FUNCTIONS) <= set(dir(adjudica))
    with pytest.raises(AttributeError):
        adjudica.no_such_function  # noqa: B018


@pytest.mark.parametrize("kind", ["events", "spans"])
def test_a_result_is_what_the_command_prints(cli, kind):
    session = adjudica.new_demo(kind)["session"]
    result = adjudica.report(session)
    assert result == json.loads(cli("report", session, "--format", "json").out)
    assert result == json.loads(json.dumps(result)) == pickle.loads(pickle.dumps(result))


def test_results_show_as_tables_in_which_text_stays_text():
    row = {"doc_id": "d", "code": "042", "source": "A", "target": "B", "text": "<b>A met B."}
    made = adjudica.new_events("s", systems={"<script>": [row]}, judges="ann")
    shown = [
        made,
        adjudica.report("s"),
        adjudica.export("s", "items"),
        adjudica.agreement([[1, 1]]),
    ]
    pages = [each._repr_html_() for each in shown]
    assert all("<table" in page and "<script>" not in page for page in pages)
    assert "&lt;b&gt;A met B." in pages[2]
