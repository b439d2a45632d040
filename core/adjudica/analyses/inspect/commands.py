"""The command to go on with, quoted for a shell."""

import re
import shlex
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from adjudica.analyses.inspect.findings import InspectRequest, ProposedOptions
from adjudica.matching.corpus import MODEL
from adjudica.session.folder import free_name

TEXTS = "TEXTS"
"""Stands for documents that the user has yet to name."""


def new_events(request: InspectRequest, options: ProposedOptions, needs_documents: bool) -> str:
    words = ["--system", f"{name_of(request.path)}={request.path}"]
    if options.each:
        # A colon would otherwise end the name of a system.
        words += ["--each", f"{name_of(request.path)}:" * (":" in options.each) + options.each]
    for option, pairs in (("--column", options.columns), ("--role", options.roles)):
        words += [word for pair in pairs.items() for word in (option, "=".join(pair))]
    words += [word for code in options.exclude_codes for word in ("--exclude-code", code)]
    words += _common(request, needs_documents)
    return shlex.join(["adjudica", "new", "events", free_name(), *words, "--judge", "me"])


def agree(
    request: InspectRequest,
    has_several: bool,
    needs_documents: bool = False,
    has_tokens: bool = False,
) -> str:
    path = str(request.path)
    words = ["--annotator", f"{name_of(request.path)}={path}", "--annotator", "other=OTHER"]
    words = ["--annotations", path] if has_several else words
    words += [w for pair in request.layout.columns.items() for w in ("--column", "=".join(pair))]
    words += [] if has_tokens or find_spec(MODEL) else ["--model", "blank:en"]
    return shlex.join(["adjudica", "agree", *words, *_common(request, needs_documents)])


def agree_on_columns(request: InspectRequest, columns: Sequence[str]) -> str:
    words = []
    for number, column in enumerate(columns, 1):
        words += ["--annotator", f"a{number}={request.path}", "--column", f"a{number}:tag={column}"]
    return shlex.join(["adjudica", "agree", *words, *_common(request, needs_documents=False)])


def name_of(path: Path) -> str:
    name = re.sub(r"[^A-Za-z0-9_]+", "-", path.name.partition(".")[0])[:24].strip("-")
    return "mine" if name in ("", "documents", "other") else name


def _common(request: InspectRequest, needs_documents: bool) -> list[str]:
    documents = request.documents or (TEXTS if needs_documents else None)
    words = ["--documents", str(documents)] if documents else []
    for field, header in request.document_columns.items():
        words += ["--column", f"documents:{field}={header}"]
    words += [word for sheet in request.sheets for word in ("--sheet", sheet)]
    words += [] if request.missing is None else ["--missing", ",".join(request.missing)]
    return words + (["--encoding", request.encoding] if request.encoding else [])
