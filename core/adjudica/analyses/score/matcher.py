"""A span matcher in place of equality, and the parses that it needs."""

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
    given: str | Path | None, model: str | None, parses: File | None
) -> FuzzyMatcher | None:
    """`given` is a matcher's name, or a span session's. None stands for equality."""
    check_one_parser(model, parses)
    if given is None or str(given).strip().lower() in (EXACT, OFFSETS):
        return None
    is_named = str(given).strip().lower().partition(":")[0] in (*DICE, NO_PUNCTUATION)
    if isinstance(given, str) and (is_named or not _is_session(given)):
        return _with_parser(_named(given), model, parses, MODEL)
    return _recommended(given, model, parses)


def _is_session(name: str) -> bool:
    return bool(name.strip()) and session_path(name).exists()


def _named(name: str) -> Matcher:
    try:
        return Matcher.named(name)
    except InputError as error:
        remedy = f"{error.remedy} Or name a session made by `adjudica new spans`."
        raise InputError(error.problem, remedy=remedy) from None


def _recommended(name: str | Path, model: str | None, parses: File | None) -> FuzzyMatcher:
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
    own = (session.key_as(SpanKey).settings.model or MODEL).rsplit(" (", 1)[0]
    chosen = _with_parser(scorer.best(scorer.candidates()), model, parses, own)
    done, items = len(study.outcomes), len(session.items)
    doubt = f"{name} has {done:,} of {items:,} items judged, so its matcher may yet change."
    notices = (Diagnostic("unfinished-matcher", doubt),) if done < items else ()
    return FuzzyMatcher(chosen.matcher, chosen.model, parses, session.path.name, notices)


def _with_parser(
    matcher: Matcher, model: str | None, parses: File | None, usual: str
) -> FuzzyMatcher:
    """Tokens alone need only the rules of the `usual` model's language."""
    if parses:
        if not parses.path.is_dir():
            raise InputError("there is no such folder of parses.", path=parses.path)
        return FuzzyMatcher(matcher, None, parses)
    language = re.match(r"([a-z]{2})_(core|dep|ent)_", usual)
    model = model or (f"blank:{language[1]}" if language and not matcher.needs_heads else usual)
    if matcher.needs_heads and model.startswith("blank:"):
        raise matcher.lacks_heads()
    model_version(model)
    return FuzzyMatcher(matcher, model)
