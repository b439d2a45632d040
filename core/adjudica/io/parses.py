"""Reading a folder of parses made elsewhere, and aligning them with the annotators' texts."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from adjudica.base.errors import InputError
from adjudica.base.progress import Progress
from adjudica.io.common.contract import ParseFormat
from adjudica.io.files import File
from adjudica.io.registry import by_ending, detect_format, formats
from adjudica.model.parse import Parse, Token, Word
from adjudica.model.span import Range


def read_parses(folder: File, texts: Mapping[str, str], progress: Progress) -> dict[str, Parse]:
    """Return each document's parse from the folder, with offsets into its text."""
    return {
        name: Parse.of(_align_words(sentences, texts[name], path), has_heads)
        for name, path, sentences, has_heads in _read_parse_files(folder, texts, progress)
    }


def read_noun_phrases(
    folder: File, texts: Mapping[str, str], progress: Progress
) -> dict[str, list[Range]]:
    """Return the ranges of each document's noun phrases, from its parse in the folder."""
    phrases: dict[str, list[Range]] = {name: [] for name in texts}
    for name, path, sentences, _ in _read_parse_files(folder, texts, progress):
        for words, tokens in zip(
            sentences, _align_words(sentences, texts[name], path), strict=True
        ):
            visible = (word for word in words if not all(map(_is_blank, word.form)))
            parts = (tokens[at : at + word.phrase] for at, word in enumerate(visible))
            phrases[name] += [(part[0].start, part[-1].end) for part in parts if part]
    return phrases


def _read_parse_files(
    folder: File, texts: Mapping[str, str], progress: Progress
) -> Iterator[tuple[str, Path, Sequence[Sequence[Word]], bool]]:
    if not folder.path.is_dir():
        raise InputError("there is no such folder of parses.", path=folder.path)
    # Looked up among what the folder holds, so that no document id leads outside it.
    paths = {path.relative_to(folder.path).as_posix(): path for path in folder.path.rglob("*")}
    endings = [
        ending.rstrip("/")
        for parse_format in formats(ParseFormat)
        for ending in parse_format.endings
    ]
    for done, name in enumerate(texts):
        progress("Reading parses", done / len(texts))
        files = (
            File.at(paths[name + ending], folder.options)
            for ending in endings
            if name + ending in paths
        )
        file = next((file for file in files if by_ending(file, ParseFormat)), None)
        if file is None:
            raise InputError(
                f"there is no parse of the document {name!r}.",
                path=folder.path,
                remedy=f"Add {name}.conllu, {name}.xml, or a folder {name} of 1.xml, 2.xml, …",
            )
        # Where no format fits, the one of that ending says why.
        parse_format = detect_format(file, ParseFormat) or by_ending(file, ParseFormat)[0]
        yield name, file.path, *parse_format.read(file)


def _align_words(sentences: Sequence[Sequence[Word]], text: str, path: Path) -> list[list[Token]]:
    """Give each word its offsets. The words must spell the whole text, white space aside."""
    offsets = [offset for offset, character in enumerate(text) if not _is_blank(character)]
    letters = "".join(text[offset] for offset in offsets)
    aligned: list[list[Token]] = []
    place = 0
    for number, sentence in enumerate(sentences, start=1):
        aligned.append([])
        for word in sentence:
            form = "".join(character for character in word.form if not _is_blank(character))
            if not letters.startswith(form, place):
                problem = f"sentence {number} has {word.form!r}"
                raise _mismatch_error(problem, text, offsets[place:], path)
            if form:
                end = offsets[place + len(form) - 1] + 1
                aligned[-1].append(Token(offsets[place], end, word.marks))
            place += len(form)
    if place < len(letters):
        raise _mismatch_error("the parse ends", text, offsets[place:], path)
    return aligned


def _is_blank(character: str) -> bool:
    return character.isspace() or character == "\ufeff"


def _mismatch_error(problem: str, text: str, remaining: Sequence[int], path: Path) -> InputError:
    where = (
        f"has {text[remaining[0] : remaining[0] + 30]!r}, at character {remaining[0]}"
        if remaining
        else "has ended"
    )
    return InputError(
        f"{problem} where the annotated text {where}.",
        path=path,
        remedy="Parse the very text that was annotated. Only white space may differ.",
    )
