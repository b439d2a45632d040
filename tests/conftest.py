"""Fixtures for every test."""

import importlib.util
import io
import os
import shutil
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from adjudica_tui.cli import main

SHARED = Path(__file__).parents[2] / "shared" / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def _missing(what):
    """Skip on a developer's machine, but never in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not available")


@pytest.fixture(scope="session")
def shared():
    """The folder of public test data."""
    if not SHARED.is_dir():
        _missing("../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def need_model():
    """Call with a spaCy model's name to get it back, if it is installed."""

    def need(name):
        if importlib.util.find_spec(name) is None:
            _missing(f"the spaCy model {name}")
        return name

    return need


@pytest.fixture(scope="session")
def chromium():
    """The path of the system's Chromium."""
    return shutil.which("chromium") or shutil.which("chromium-browser") or _missing("Chromium")


class Run(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run `adjudica` in this process, inside the test's folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))

    def run(*arguments, expect=0):
        monkeypatch.setattr(sys, "argv", ["adjudica", *map(str, arguments)])
        out, err = io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stop:
            main()
        result = Run(stop.value.code or 0, out.getvalue(), err.getvalue())
        assert result.code == expect, result
        return result

    return run
