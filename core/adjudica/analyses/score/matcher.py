"""Choosing the matcher that `--matcher` names, or that a span session recommends."""

import re
from pathlib import Path

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError
from adjudica.compare.corpus import MODEL, check_one_parser
from adjudica.compare.matchers import DICE, EXACT, NO_PUNCTUATION, OFFSETS, FuzzyMatcher, Matcher
from adjudica.io.files import File
from adjudica.session.folder import session_path
from adjudica.session.study import load_study
from adjudica.tasks.kinds import open_session
from adjudica.tasks.spans.key import SpanKey
from adjudica.tasks.spans.kind import SpanPairKind
from adjudica.tasks.spans.scores import MatcherScorer
from adjudica.text.cache import model_version


def choose_matcher(
    name: str | Path | None, model: str | None, parses: File | None, *, for_spans: bool = False
) -> FuzzyMatcher | None:
    """Return the matcher of this name or span session, or None for plain equality.

    `for_spans`, "exact" is the matcher of equal tokens, as it is in `agree`.
    """
    check_one_parser(model, parses)
    spelled = str(name).strip().lower()
    if name is None or spelled == OFFSETS or (spelled == EXACT and not for_spans):
        return None
    is_matcher = spelled.partition(":")[0] in (*DICE, NO_PUNCTUATION, EXACT)
    if isinstance(name, str) and (is_matcher or not _is_session(name)):
        return _with_parser(_parse_matcher(name), model, parses, MODEL)
    return _recommended_by(name, model, parses)


def _is_session(name: str) -> bool:
    return bool(name.strip()) and session_path(name).exists()


def _parse_matcher(name: str) -> Matcher:
    try:
        return Matcher.named(name)
    except InputError as error:
        remedy = f"{error.remedy} Or name a session made by `adjudica new spans`."
        raise InputError(error.problem, remedy=remedy) from None


def _recommended_by(name: str | Path, model: str | None, parses: File | None) -> FuzzyMatcher:
    session = open_session(name)
    session.require_owner()
    if not isinstance(session.kind, SpanPairKind):
        remedy = "Name one made by `adjudica new spans`, or a matcher such as dice-tokens:0.8."
        raise InputError("this session recommends no matcher.", path=session.path, remedy=remedy)
    study = load_study(session)
    scorer = MatcherScorer(study)
    if not scorer.verdicts.total:
        remedy = "Judge some first, or name a matcher such as dice-tokens:0.8."
        raise InputError("no pair is judged yet.", path=session.path, remedy=remedy)
    session_model = (session.key_as(SpanKey).settings.model or MODEL).rsplit(" (", 1)[0]
    chosen = _with_parser(scorer.best(scorer.candidates()), model, parses, session_model)
    done, items = len(study.outcomes), len(session.items)
    doubt = f"{name} has {done:,} of {items:,} items judged, so its matcher may yet change."
    notices = (Diagnostic("unfinished-matcher", doubt),) if done < items else ()
    return FuzzyMatcher(chosen.matcher, chosen.model, parses, session.path.name, notices)


def _with_parser(
    matcher: Matcher, model: str | None, parses: File | None, default: str
) -> FuzzyMatcher:
    """Tokens alone need only the rules of the `default` model's language."""
    if parses:
        if not parses.path.is_dir():
            raise InputError("there is no such folder of parses.", path=parses.path)
        return FuzzyMatcher(matcher, None, parses)
    language = re.match(r"([a-z]{2})_(core|dep|ent)_", default)
    model = model or (f"blank:{language[1]}" if language and not matcher.needs_heads else default)
    if matcher.needs_heads and model.startswith("blank:"):
        raise matcher.lacks_heads()
    model_version(model)
    return FuzzyMatcher(matcher, model)
