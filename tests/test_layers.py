import ast
from pathlib import Path

import adjudica


def imported_packages(path):
    """Those of every import in a file, also inside functions."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def test_core_imports_no_interface():
    files = Path(adjudica.__file__).parent.rglob("*.py")
    packages = {package for file in files for package in imported_packages(file)}
    assert {"tinydb", "duckdb", "spacy"} <= packages
    assert not packages & {"adjudica_tui", "textual", "typer", "click", "rich"}
