"""spaCy's parses, kept between runs as one small JSON file for each text and model."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from platformdirs import user_cache_path

from adjudica.base.errors import AdjudicaError, InputError
from adjudica.base.outputs import atomic_file
from adjudica.base.progress import Progress
from adjudica.model.parse import Parse

_SOURCES = ("text/heads.py", "model/parse.py", "text/pipeline.py")
"""The code that shapes a parse. A change to it makes every cached one stale."""


def model_parses(
    model: str, texts: Mapping[str, str], progress: Progress, tokens: Mapping[str, Parse] = {}
) -> dict[str, Parse]:
    """Return the parse of each text, from the cache or else by spaCy.

    A document that has `tokens` is parsed on those.
    """
    folder = user_cache_path("adjudica", appauthor=False) / "parses" / _fingerprint(model)
    keys = {name: repr((t, tokens[name])) if name in tokens else t for name, t in texts.items()}
    paths = {name: folder / f"{_digest(key)}.json" for name, key in keys.items()}
    parses = {name: parse for name, path in paths.items() if (parse := _read(path))}
    if missing := {name: text for name, text in texts.items() if name not in parses}:
        progress(f"Loading {model}", None)
        from adjudica.text.pipeline import parse_texts

        parsed_characters, total = 0, sum(map(len, missing.values())) or 1
        for name, parse in parse_texts(model, missing, tokens):
            parses[name] = parse
            _write(paths[name], parse)
            parsed_characters += len(missing[name])
            progress("Parsing", parsed_characters / total)
    return parses


def model_version(model: str) -> str:
    """Return the release that a model's name stands for, without importing it."""
    if model.startswith("blank:"):
        return f"spaCy {metadata.version('spacy')}"
    with suppress(metadata.PackageNotFoundError, ValueError):
        return f"{metadata.version(model)}, spaCy {metadata.version('spacy')}"
    if (Path(model) / "config.cfg").is_file():
        files = sorted(path for path in Path(model).rglob("*") if path.is_file())
        stamps = [(str(path.resolve()), path.stat().st_mtime_ns) for path in files]
        return f"{_digest(repr(stamps))[:12]}, spaCy {metadata.version('spacy')}"
    language = model[:2] if model[2:3] == "_" else "en"
    raise InputError(
        f"The spaCy model {model!r} is not installed.",
        remedy=f"Install it with: python -m spacy download {model}\n"
        f"Or match on tokens alone, with no model: --model blank:{language}",
    )


def _fingerprint(model: str) -> str:
    code = [(Path(__file__).parents[1] / name).read_text(encoding="utf-8") for name in _SOURCES]
    return _digest(repr([model, model_version(model), code]))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def _read(path: Path) -> Parse | None:
    try:
        return Parse(**json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def _write(path: Path, parse: Parse) -> None:
    # A cache that cannot be written only costs time.
    with suppress(OSError, AdjudicaError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_file(path) as temporary:
            temporary.write_text(json.dumps(parse._asdict(), separators=(",", ":")))
