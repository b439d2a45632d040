"""What `score events` makes of triples as people and models get them wrong."""

import csv

import adjudica

TEXT = "Rebels shelled Goma and police held Ali."


def test_a_reversed_triple_is_one_error_of_roles(tmp_path):
    def side(*triples):
        return [{"doc_id": "d", "text": TEXT, "triples": list(triples)}]

    adjudica.score_events(
        gold={"gold": side(["Rebels", "shelled", "Goma"], ["police", "held", "Ali"])},
        systems={"mine": side(["Goma", "shelled", "Rebels"], ["police", "held", "Goma"])},
        errors=(path := tmp_path / "errors.csv"),
    )
    with path.open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["side"] == "system"]
    assert [(row["kind"], row["nearest"]) for row in rows] == [
        ("wrong role", "Rebels | shelled | Goma"),
        ("wrong argument", "police | held | Ali"),
    ]


def test_a_row_of_totals_is_no_document_and_a_firm_may_be_called_total(tmp_path):
    path = tmp_path / "triples.csv"
    path.write_text(
        "doc_id,subject,relation,object\nTotal,Total,bought,Elf\nd,a,b,c\nGrand total,,,\n"
    )
    counts = adjudica.inspect(path)["counts"]
    assert (counts["documents"], counts["events"], counts["set_aside"]) == (2, 2, 1)
