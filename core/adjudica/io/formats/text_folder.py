"""A folder of .txt files. A document's id is its path there, without the ending."""

from collections.abc import Iterator

from adjudica.io.common.contract import TextFormat
from adjudica.io.files import FOLDER, File
from adjudica.io.sources import text_files
from adjudica.model.document import Document


def read(folder: File) -> Iterator[Document]:
    for path in text_files(folder.path):
        doc_id = path.relative_to(folder.path).with_suffix("").as_posix()
        yield Document(doc_id, File.at(path, folder.options).text)


FORMAT = TextFormat("folder of texts", (FOLDER,), read)
