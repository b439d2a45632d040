import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adjudica.base.errors import InputError
from adjudica.sampling.actors import ActorNames
from adjudica.text.detokenize import detokenize
from tests.support.reading import file_at

FORMS = {
    "Troops (about 40) left, officials said; none stayed.": [
        "Troops -LRB- about 40 -RRB- left , officials said ; none stayed .",
        "Troops ( about 40 ) left , officials said ; none stayed .",
        r'"Troops (about 40) left,\n\nofficials said; none stayed.\n"',
        '"Troops (about 40) left, officials said;\r\n none stayed.',
        ' Troops (about 40)\xa0left, officials said; none stayed."',
    ],
    '"We won\'t go," the miners\' leader said, "and they can\'t make us."': [
        "`` We wo n't go , '' the miners ' leader said , `` and they ca n't make us . ''",
        "''We won't go,'' the miners' leader said, ''and they can't make us.''",
        "“We won’t go,” the miners’ leader said, “and they can’t make us.”",
        '" We wo n\'t go , " the miners \' leader said , " and they ca n\'t make us . "',
        '"""We won\'t go,"" the miners\' leader said, ""and they can\'t make us."""',
    ],
    "He said, \"They shout 'Go home.'\"": [
        "He said , `` They shout ` Go home . ' ''",
        "He said, ''They shout 'Go home.'''",
        "He said, “They shout ‘Go home.’”",
    ],
    "Iraq's $3.5 million — 40% — cannot reach the U.S.": [
        "Iraq 's $ 3.5 million -- 40 % -- can not reach the U.S. .",
        "Iraq’s $3.5 million—40%—cannot reach the U.S.",
    ],
    "AT&T and/or <b> its rivals </b> waited...": [
        r"AT&amp;T and\/or &lt;b&gt;its rivals&lt;/b&gt; waited…",
        "AT&T and/or <b> its rivals </b> waited ...",
    ],
}


@pytest.mark.parametrize(
    ("plain", "form"), [(plain, form) for plain in FORMS for form in [plain, *FORMS[plain]]]
)
def test_every_form_gives_the_same_sentence(plain, form):
    assert detokenize(form) == plain


@pytest.mark.parametrize(
    "text",
    [
        "A .22 rifle from the '80s [sic] was found at 7:40 a.m. on R&D land.",
        "They can not only march but 'strike' too.",
        '"Go," she said.',
        "警方逮捕了三人。🙂 [/b] =SUM(A1)",
        "",
    ],
)
def test_plain_text_is_left_alone(text):
    assert detokenize(text) == text


PIECES = [
    *"\"'`“”‘’.,()$-—<>\\ \n",
    " ",
    "''",
    "``",
    "n't",
    "'s",
    "-LRB-",
    "&amp;",
    "U.S.",
    "n",
    "4",
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text())
def test_a_second_pass_changes_nothing(text):
    plain = detokenize(text)
    assert detokenize(plain) == plain


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("ISRMIL", "Military (Israel)"),
        ("JPNMNC", "Multinational Company (Japan)"),
        ("MNCJPN", "Multinational Company (Japan)"),
        ("NGOUSAMED", "Non-Governmental Organization, Media (United States)"),
        ("KOR", "South Korea"),
        ("---COP", "Police"),
        ("GOV", "Government"),
        ("IGOUNO", "United Nations"),
        ("IGOUNOMIL", "Military (United Nations)"),
        ("IMGMUSALQ", "Al Qaeda"),
        ("IRQOCCCOP", "Police (Iraq)"),
        ("USAGOVGOVMIL", "Government, Military (United States)"),
        ("SUN", "Soviet Union"),
        ("IRQMUS", "Muslim (Iraq)"),
        ("MUS", "Mauritius"),
        ("ISRGOVXYZ", "Government, XYZ (Israel)"),
        ("MIL (ISR)", "Military (Israel)"),
    ],
)
def test_actor_codes_are_spelled_out(code, words):
    assert ActorNames(spell_codes=True).display(code) == words
    assert ActorNames().display(code) == code


@pytest.mark.parametrize(
    "name", ["FRANCE", "POLICE", "MILITANTS", "NATO", "XYZ", "---", "Police (Iraq)", "Chad", ""]
)
def test_what_is_no_known_code_stays(name):
    assert ActorNames(spell_codes=True).display(name) == name


def test_a_table_renames_actors_agents_and_parts_of_codes(tmp_path):
    path = tmp_path / "names.csv"
    path.write_text(
        "Actor;Display name\nlaw enforcement;Police\nPSE;Palestinian Territories\n"
        "Civilian;Citizen\nUSAGOV;Washington\nKUR;Kurd\nRebel (Peru);Shining Path\n"
    )
    shown = {
        "Law Enforcement (Iraq)": "Police (Iraq)",
        "PSECVL": "Citizen (Palestinian Territories)",
        "USAGOV": "Washington",
        "IRQKUR": "Kurd (Iraq)",
        "PERREB": "Shining Path",
        "Iraq": "Iraq",
    }
    names = ActorNames.load(file_at(path), spell_codes=True)
    assert {actor: names.display(actor) for actor in shown} == shown


@pytest.mark.parametrize(
    ("rows", "message"),
    [("USA,America\nusa,States\n", "line 3: usa is shown both"), ("USA,\n", "line 2: a row needs")],
)
def test_an_unclear_table_is_refused(tmp_path, rows, message):
    path = tmp_path / "names.csv"
    path.write_text("actor,display\n" + rows)
    with pytest.raises(InputError, match=message):
        ActorNames.load(file_at(path))
