"""The demos' inputs, as files to try the commands on."""

import shutil
from pathlib import Path

from adjudica.demo import events, roles, spans
from adjudica.store.disk import writing

FOLDER = Path("demo-files")
_INPUTS = {
    events.DATA: ("news.csv", "parser.csv", "patterns.csv"),
    roles.DATA: ("gold.jsonl", "prompted.jsonl", "tagger.jsonl"),
    spans.DATA: ("first", "second", "parses"),
}


def copy_out() -> list[str]:
    """Return their names in `FOLDER`. One that is there already is left as it is."""
    with writing(FOLDER):
        FOLDER.mkdir(exist_ok=True)
        for folder, names in _INPUTS.items():
            for name in (name for name in names if not (FOLDER / name).exists()):
                copy = shutil.copytree if (folder / name).is_dir() else shutil.copyfile
                copy(folder / name, FOLDER / name)
    return [name for names in _INPUTS.values() for name in names]
