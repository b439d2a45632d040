"""`adjudica agree` with its parses cached, beside bratiaa, and the live span report.

python -m benchmarks.agree [--polnear ../shared/data/spans/polnear] [--model en_core_web_sm]
"""

import argparse
import os
import random
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from adjudica.compare.corpus import SpanSources
from adjudica.session.create import Team
from adjudica.session.exchange.importing import store_decisions
from adjudica.session.records import Answer
from adjudica.session.study import load_study
from adjudica.tasks.kinds import open_session
from adjudica.tasks.spans.build import create_span_session
from adjudica.tasks.spans.report import score
from benchmarks.measure import run, show
from tests.support.terminal import ADJUDICA

POLNEAR = Path(__file__).parents[2] / "shared" / "data" / "spans" / "polnear"
BRATIAA = Path(ADJUDICA).with_name("brat-iaa")
LABELS = ["Attribution", "Attribution-no-source", "Content", "Cue", "Discard", "Discuss", "Source"]
CONFIGURATION = ["[entities]", *LABELS, "[relations]", "[events]", "[attributes]"]
RUNS = 5


def copied(polnear: Path, project: Path, times: int) -> dict[str, list[Path]]:
    """Lay out a brat project that holds each document so many times."""
    for file in polnear.glob("*/*"):
        (project / file.parent.name).mkdir(parents=True, exist_ok=True)
        for copy in range(times):
            (project / file.parent.name / f"{copy}-{file.name}").write_bytes(file.read_bytes())
    (project / "annotation.conf").write_text("\n".join(CONFIGURATION))
    return {folder.name: [folder] for folder in sorted(project.iterdir()) if folder.is_dir()}


def agree(annotators: dict[str, list[Path]], model: str) -> list[object]:
    given = [f"--annotator={name}={path}" for name, [path] in annotators.items()]
    return [ADJUDICA, "agree", *given, "--model", model, "--matcher", "dice-heads:0.8"]


def seconds(*commands: list[object]) -> list[float]:
    """Take turns, so that a busy moment slows all alike. The first round fills the caches."""
    rounds = [[run(command).seconds for command in commands] for _ in range(RUNS + 1)]
    return [median(times) for times in zip(*rounds[1:], strict=True)]


def report_times(path: Path, sources: SpanSources) -> None:
    session = create_span_session(path, sources, Team(["ann"]), seed=1).session
    verdicts = random.Random(1).choices(session.kind.verdicts, [4, 1], k=len(session.items))
    store_decisions(
        session, [(item, "ann", Answer(v)) for item, v in zip(session.items, verdicts, strict=True)]
    )
    start = time.perf_counter()
    study = load_study(open_session(path))
    loading = time.perf_counter() - start
    show(f"Loading a session of {len(session.items):,} judged pairs", f"{loading:.2f} s")
    for label in ("Scoring it", "Scoring it again, as the dashboard does"):
        start = time.perf_counter()
        score(study)
        taken = time.perf_counter() - start
        show(label, f"{taken:.2f} s, {taken / loading:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--polnear", type=Path, default=POLNEAR)
    parser.add_argument("--model", default="en_core_web_sm")
    arguments = parser.parse_args()
    with TemporaryDirectory() as name:
        folder, model = Path(name), arguments.model
        os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
        small, large, huge = (copied(arguments.polnear, folder / str(n), n) for n in (1, 10, 25))
        baseline, once, tenfold = seconds(
            [BRATIAA, "--silent", folder / "1"], agree(small, model), agree(large, model)
        )
        show("bratiaa, exact match on PolNeAR", f"{baseline:.2f} s")
        show("agree, heads at 0.8", f"{once:.2f} s, {once / baseline:.2f}x", "at most 1x")
        show("Ten times the documents", f"{tenfold:.2f} s, {tenfold / once:.1f}x", "at most 12x")
        report_times(folder / "session", SpanSources(huge, model=model))


if __name__ == "__main__":
    main()
