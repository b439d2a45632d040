"""The inputs that a session keeps, laid out so that they read as the originals did."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from adjudica.formats.folders import paths_in
from adjudica.formats.spans.annotations import Annotations
from adjudica.formats.spans.layout import may_be_read
from adjudica.matching.corpus import SpanSources
from adjudica.tasks.curation.key import InputCopies


def copies_of(sources: SpanSources, read: Annotations) -> tuple[InputCopies, dict[str, Path]]:
    """The place of each input in the key, and the file that belongs at each place."""
    files: dict[str, Path] = {}
    texts = sources.options.documents

    def members(path: Path, name: str) -> Iterator[tuple[str, Path]]:
        if not path.is_dir():
            yield name, path
            yield from ((file.name, file) for file in read.beside.get(path, ()))
            return
        for file in paths_in(path):
            if file != texts and may_be_read(file) and file.is_file():
                yield f"{name}/{file.relative_to(path).as_posix()}", file

    @cache
    def copy(path: Path) -> str:
        # A link keeps its own name, which may say what format and document it is.
        name = path.resolve().name if path.name in ("", "..") else path.name
        folder = f"inputs/{len(files) + 1}"
        files.update({f"{folder}/{place}": file for place, file in members(path, name)})
        return f"{folder}/{name}"

    annotators = {who: list(map(copy, own)) for who, own in sources.annotators.items()}
    exports = list(map(copy, sources.exports))
    return InputCopies(annotators, exports, copy(texts) if texts else None), files
