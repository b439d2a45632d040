"""What a score saves, and that it never misleads, by seeded simulation through a real session."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.measure import show
from tests.support.assisted import assisted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=4000)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as folder:
        for per_code in (15, 50, 200):
            for name, result in assisted(Path(folder), per_code, runs).items():
                text = (
                    f"saves {result.saved:.1%}, claims {result.claimed:.1%}, "
                    f"bias {100 * result.bias:+.2f}, covers {result.coverage:.1%}"
                )
                show(f"{3 * per_code} verdicts, {name}", text)


if __name__ == "__main__":
    main()
