"""The guideline of each of CAMEO's subcodes."""

import tomllib
from functools import cache
from pathlib import Path

from adjudica.model.ontology import Ontology


def subcode_guideline(ontology: Ontology, code: str) -> str:
    """Its own, or the built-in one for a code of CAMEO. A top-level code has none."""
    found = ontology.codes[code]
    if found.code == found.top:
        return ""
    return found.guideline or (_of_cameo().get(code, "") if ontology.name == "CAMEO" else "")


@cache
def _of_cameo() -> dict[str, str]:
    return tomllib.loads(
        (Path(__file__).parent / "data" / "cameo_subcodes.toml").read_text("utf-8")
    )
