import inspect
import json
import pickle
import subprocess
import sys

import pytest
import typer

import adjudica
from adjudica_tui.cli import app

FUNCTIONS = [name for name in adjudica.__all__ if name.islower() and name[0] != "_"]
RENAMED = {"import": "import_decisions", "demo": "new_demo"}
OPTIONS = {
    **{"system": "systems", "judge": "judges", "annotator": "annotators", "column": "columns"},
    **{"label": "labels", "code": "codes", "exclude_code": "exclude_codes", "role": "roles"},
    **{
        "sentence_base": "sentence_bases",
        "file": "documents",
        "name": "supervisor",
        "paths": "events",
    },
}


def commands(group=None, prefix=""):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        name = prefix + name.replace("-", "_")
        if hasattr(command, "commands"):
            yield from commands(command, f"{name}_")
        elif name not in ("judge", "review"):
            yield RENAMED.get(name, name), command


@pytest.mark.parametrize(("name", "command"), list(commands()))
def test_each_command_has_a_function_with_its_options(name, command):
    function = getattr(adjudica, name)
    keywords = set(inspect.signature(function).parameters)
    if reading := function.__annotations__.get("reading"):
        keywords |= set(reading.__args__[0].__annotations__)
    options = {each.name for each in command.params} - {"format", "output", "full", "history"}
    assert {each for each in options if not {each, OPTIONS.get(each)} & keywords} == set()
    assert function.__doc__
    assert name in FUNCTIONS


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
