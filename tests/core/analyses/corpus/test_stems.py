import pytest

from adjudica.analyses.corpus.loading import load_stems
from adjudica.base.database import connect
from adjudica.base.progress import silent


def stems(text):
    with connect() as connection:
        connection.execute("CREATE TABLE corpus AS SELECT 'd' AS doc_id, ? AS text", [text])
        load_stems(connection, silent)
        return {stem for (stem,) in connection.execute("SELECT stem FROM stems").fetchall()}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        # Keywords as the paper's Appendix A prints them.
        ("angry anti-government demonstrators rallied", "angri antigovern demonstr ralli"),
        ("they would agree on its 60th anniversary", "would agre 60th anniversari"),
        ("Police in Paris fired, al-Qaeda and the U.S. said", "fire said"),
        ("we'll see—the army’s 1,200 “monks” didn't", "see armi monk"),
        ("ALL CAPITALS", ""),
    ],
)
def test_stems_of_lowercase_words(text, expected):
    assert stems(text) == set(expected.split())
