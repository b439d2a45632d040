"""Blind human judgment of event extraction.

The names in `__all__` are the public API, and keep working in later releases. Submodules are
internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from adjudica.base.errors import AdjudicaError, AdjudicaWarning, InputError, SessionError
from adjudica.base.version import __version__

if TYPE_CHECKING:
    from adjudica.api.ask import ask
    from adjudica.api.coding import new_actors, new_coding
    from adjudica.api.corpus import corpus_dedupe, corpus_keywords, corpus_target
    from adjudica.api.demo import new_demo
    from adjudica.api.events import new_events
    from adjudica.api.extend import extend
    from adjudica.api.inspect import inspect, ontology
    from adjudica.api.report import agreement, report
    from adjudica.api.results import export, import_decisions
    from adjudica.api.score import recall, score_events
    from adjudica.api.sessions import (
        check,
        merge,
        pack,
        team_add,
        team_double,
        team_hand_over,
        team_revoke,
        team_sign_off,
        team_train,
        unpack,
    )
    from adjudica.api.spans import agree, new_curation, new_spans, score_spans
else:

    def __getattr__(name: str) -> object:
        """Import a function on first use: a judge must not wait for DuckDB or SciPy."""
        for module, functions in _FUNCTIONS.items():
            if name in functions:
                return getattr(import_module(module), name)
        raise AttributeError(f"module 'adjudica' has no attribute {name!r}")


_FUNCTIONS = {
    "adjudica.api.ask": ["ask"],
    "adjudica.api.coding": ["new_actors", "new_coding"],
    "adjudica.api.corpus": ["corpus_dedupe", "corpus_keywords", "corpus_target"],
    "adjudica.api.demo": ["new_demo"],
    "adjudica.api.events": ["new_events"],
    "adjudica.api.extend": ["extend"],
    "adjudica.api.inspect": ["inspect", "ontology"],
    "adjudica.api.report": ["agreement", "report"],
    "adjudica.api.results": ["export", "import_decisions"],
    "adjudica.api.score": ["recall", "score_events"],
    "adjudica.api.sessions": [
        "check",
        "merge",
        "pack",
        "team_add",
        "team_double",
        "team_hand_over",
        "team_revoke",
        "team_sign_off",
        "team_train",
        "unpack",
    ],
    "adjudica.api.spans": ["agree", "new_curation", "new_spans", "score_spans"],
}

__all__ = [
    "AdjudicaError",
    "AdjudicaWarning",
    "InputError",
    "SessionError",
    "__version__",
    "agree",
    "agreement",
    "ask",
    "check",
    "corpus_dedupe",
    "corpus_keywords",
    "corpus_target",
    "export",
    "extend",
    "import_decisions",
    "inspect",
    "merge",
    "new_actors",
    "new_coding",
    "new_curation",
    "new_demo",
    "new_events",
    "new_spans",
    "ontology",
    "pack",
    "recall",
    "report",
    "score_events",
    "score_spans",
    "team_add",
    "team_double",
    "team_hand_over",
    "team_revoke",
    "team_sign_off",
    "team_train",
    "unpack",
]


def __dir__() -> list[str]:
    return __all__
