import re

from adjudica.reports.blocks import Report, Section, Table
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
