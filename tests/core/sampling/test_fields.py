import json
import random

from adjudica.base.database import connect
from adjudica.io.tables.expressions import has_wording_sql, wording_sql

DEFINITION = r"""regexp_replace(
    replace(replace(replace(lower(nfc_normalize(text)), ' ', ''), ',', ''), '.', ''),
    '-[lr][rsc]b-|\\n|[^\pL\pN]', '', 'g')"""
"""What the fingerprints of stored sessions rest on."""


def test_the_wording_of_any_text_is_as_defined():
    chance = random.Random(1)
    pieces = [*"aZ9 ,.-_~/+%'İΣ\u212a", "e\u0301", "e \u0301", "-LRB-", "- rsb -", "\\n", "\\ N"]
    texts = [f"A {chr(code)}1" for code in range(0x3000)]
    texts += ["\0é", *(chr(code) for code in range(0x30000) if not 0xD800 <= code < 0xE000)]
    texts += ("".join(chance.choices(pieces, k=chance.randint(0, 5))) for _ in range(5000))
    query = f"""SELECT text FROM (SELECT unnest(strings(?)) AS text)
        WHERE {wording_sql("text")} IS DISTINCT FROM {DEFINITION}
            OR {has_wording_sql("text")} <> coalesce({DEFINITION} <> '', false)"""
    with connect() as connection:
        assert connection.execute(query, [json.dumps([*texts, None])]).fetchall() == []
