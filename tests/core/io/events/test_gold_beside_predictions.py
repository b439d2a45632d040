import json

import pytest

import adjudica
from adjudica.base.errors import InputError

TEXT = "rebels attacked the bridge and the army base"


def write(path, predicted, gold):
    def templates(target):
        return [{"incident_type": "attack", "PerpInd": [["rebels"]], "Target": [[target]]}]

    record = {"doctext": TEXT, "pred_templates": templates(predicted)}
    path.write_text(json.dumps({"1": record | {"gold_templates": templates(gold)}}))
    return path


def test_two_systems_files_are_not_said_to_agree_by_the_gold_that_they_share(tmp_path):
    first = write(tmp_path / "first.json", predicted="bridge", gold="army base")
    second = write(tmp_path / "second.json", predicted="army", gold="the army base")
    with pytest.raises(InputError, match="same gold beside their predictions"):
        adjudica.agree(annotators={"first": first, "second": second}, events=True)


def test_two_annotators_corrections_of_one_systems_output_are_compared(tmp_path):
    first = write(tmp_path / "first.json", predicted="army", gold="army base")
    second = write(tmp_path / "second.json", predicted="army", gold="bridge")
    report = adjudica.agree(annotators={"first": first, "second": second}, events=True)
    [pair] = report["coder_pairs"]
    assert pair["criteria"]["argument"]["f1"]["value"] == 0.5
