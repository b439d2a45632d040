"""A folder of .txt files. A document's id is its path there, without the ending."""

from collections.abc import Iterator

from adjudica.base.hashes import text_files
from adjudica.io.common.contract import TextFormat
from adjudica.io.files import FOLDER, File, read_text
from adjudica.model.document import Document


def read(folder: File) -> Iterator[Document]:
    for path in text_files(folder.path):
        yield Document(path.relative_to(folder.path).with_suffix("").as_posix(), read_text(path))


FORMAT = TextFormat("folder of texts", (FOLDER,), read)
