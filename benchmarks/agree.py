"""`adjudica agree` with its parses cached, beside bratiaa, and on a crowd, and the span report.

python -m benchmarks.agree [--polnear ../shared/data/spans/polnear] [--model en_core_web_sm]
"""

import argparse
import json
import os
import random
import time
from itertools import product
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
from benchmarks.events import Job, records
from benchmarks.measure import run, show
from tests.support.terminal import ADJUDICA

POLNEAR = Path(__file__).parents[2] / "shared" / "data" / "spans" / "polnear"
BRATIAA = Path(ADJUDICA).with_name("brat-iaa")
LABELS = ["Attribution", "Attribution-no-source", "Content", "Cue", "Discard", "Discuss", "Source"]
CONFIGURATION = ["[entities]", *LABELS, "[relations]", "[events]", "[attributes]"]
RUNS, CROWD_RUNS = 5, 3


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


def write_crowd(path: Path, each: int) -> None:
    """Write 2,000 noisy annotations of a text by 100 annotators, `each` of them to a text."""
    rng, rows = random.Random(1), []
    for number in range(2000 // each):
        words = [f"w{rng.randrange(1000):03d}" + ".,"[n % 12 < 11] for n in range(240)]
        meant = [(n, n + rng.randint(1, 3), rng.choice(LABELS[:4])) for n in range(1, 230, 12)]
        for annotator in sorted(rng.sample(range(100), each)):
            kept = [span for span in meant if rng.random() > 0.15]
            spans = [
                {
                    "start": 6 * (start - (rng.random() < 0.1)),
                    "end": 6 * (stop + (rng.random() < 0.1)) - 2,
                    "label": label if rng.random() > 0.1 else rng.choice(LABELS[:4]),
                }
                for start, stop, label in kept
            ]
            row = {"doc_id": f"d{number}", "text": " ".join(words), "spans": spans}
            rows.append(json.dumps(row | {"annotator": f"worker{annotator}"}))
    path.write_text("\n".join(rows))


def write_event_crowd(path: Path, each: int) -> None:
    """Write 2,000 codings of five events by 100 coders, `each` of them to a text."""
    rng, job = random.Random(1), Job(2000 // each)
    codings = [records(job, 0.15, coder) for coder in range(100)]
    rows = [
        json.dumps(versions[coder] | {"annotator": f"worker{coder}"})
        for versions in zip(*codings, strict=True)
        for coder in sorted(rng.sample(range(100), each))
    ]
    path.write_text("\n".join(rows))


def crowd_times(folder: Path) -> None:
    for (kind, write), each in product(
        {"spans": write_crowd, "events": write_event_crowd}.items(), (100, 5)
    ):
        write(path := folder / f"{kind}{each}.jsonl", each)
        given = ["--annotations", path, *(["--model", "blank:en"] if kind == "spans" else [])]
        curate = [ADJUDICA, "new", "curation", "--judge", "me", *given]
        rounds = [
            (run([*curate, folder / f"{kind}{each}-{n}"]), run([ADJUDICA, "agree", *given]))
            for n in range(CROWD_RUNS + 1)
        ]
        curation, crowd = (
            median(c.seconds for c in costs) for costs in zip(*rounds[1:], strict=True)
        )
        show(f"new curation of {kind}, 100 annotators, {each} to a text", f"{curation:.2f} s")
        show("agree on the same", f"{crowd:.2f} s, {crowd / curation:.2f}x", "at most 3x")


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
        crowd_times(folder)
        report_times(folder / "session", SpanSources(huge, model=model))


if __name__ == "__main__":
    main()
