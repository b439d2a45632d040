import subprocess
import sys

IMPORT_ALL = """
import importlib, pkgutil, sys
import adjudica

for module in pkgutil.walk_packages(adjudica.__path__, "adjudica."):
    importlib.import_module(module.name)
print(*sys.modules)
"""


def test_core_imports_no_interface():
    run = subprocess.run([sys.executable, "-c", IMPORT_ALL], capture_output=True, check=True)
    modules = set(run.stdout.decode().split())
    assert "adjudica.session.desk" in modules
    assert not modules & {"adjudica_tui", "textual", "typer", "rich", "spacy"}
