import json
import re
from pathlib import Path

from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import Report, ResultsTable, Section, Table
from adjudica.reports.formats import render
from tests.core.reports.sample import report

HOSTILE = r"\input{x} 50% $_#&~^ [1] --"
AS_TEXT = (
    r"\textbackslash{}input\{x\} 50\% \$\_\#\&\textasciitilde{}\textasciicircum{} {[}1{]} -{}-"
)


def test_text_is_escaped_and_tables_are_booktabs():
    text = render(report(HOSTILE), "latex")
    assert r"\input{" not in text
    assert f"\\caption{{{AS_TEXT}}}" in text
    assert r"75.6\%" in text
    assert (
        text.count(r"\toprule") == text.count(r"\bottomrule") == text.count(r"\begin{table}") == 2
    )
    assert r"\hline" not in text


def test_a_long_table_goes_on_over_pages_and_a_wide_one_wraps():
    rows = [[f"row {number}", "word " * 40, number] for number in range(100)]
    text = render(Report("", {}, [Section("", [Table("T", "abc", rows)])]), "latex")
    assert re.findall(r"row (\d+)", text) == [str(number) for number in range(100)]
    assert text.count("(continued)") > 1
    assert re.search(r"\{lp\{0\.\d\d\\linewidth\}r\}", text)


def test_each_character_beyond_ascii_has_a_fallback():
    assert r"\orNumber{東}{6771}" in render(report("東"), "latex")


def first_table(text):
    return text[text.index(r"\begin{table}") : text.index(r"\end{table}")]


def test_it_opens_with_a_labelled_table_in_which_the_best_is_bold(cli):
    for name, count in {"gold": 4, "all": 4, "half": 2}.items():
        events = [[{"type": "Attack", "trigger": "hit"}] * (n < count) for n in range(4)]
        rows = ({"doc_id": n, "text": "They hit it.", "events": e} for n, e in enumerate(events))
        Path(f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    systems = ("--system", "all=all.jsonl", "--system", "half=half.jsonl")
    text = cli("score", "events", "--gold", "g=gold.jsonl", *systems, "--format", "latex").out
    table = first_table(text)
    assert r"\label{tab:results}" in table
    assert text.count(r"\label") == 1
    best, other = (line for line in table.splitlines() if line.startswith(("all &", "half &")))
    assert re.findall(r"textbf{(.*?)}", best) == ["100.0"] * 3
    assert re.findall(r"textbf{(.*?)}", other) == ["100.0"]
    assert re.search(r"66\.7\\\\{\\scriptsize .*\d, ", other)


def test_nothing_is_bold_while_values_cover_a_part():
    shares = {"a": Estimate(0.9, 0.1, 1, 9, covered=0.2), "b": Estimate(0.5, 0.4, 0.6, 99)}
    table = first_table(render(Report("", {}, [], results=ResultsTable({"P": shares})), "latex"))
    assert "90.0" in table
    assert "textbf" not in table


def test_a_long_label_may_break_in_a_narrowed_column():
    table = Table("T", "ab", [["Conflict.DetonateExplode " * 9, "Life.Die.Unspecified"]])
    text = render(Report("", {}, [Section("", [table])]), "latex")
    assert r"Conflict.\allowbreak{}Detonate\allowbreak{}Explode" in text
    assert "& Life.Die.Unspecified" in text
