"""Times every part, then ranks the rows by their gaps."""

import argparse
import importlib

from .. import common
from ..common import milliseconds, note, print_header, print_row
from .timing import Floor, Rival, Timing

# Each is a module here with `timings(seed: int) -> Iterator[Timing]`.
PARTS = ["dbscan", "parma", "kmeans", "files", "hardware"]


def print_ranking(timings: list[Timing]) -> None:
    worst_first = sorted(timings, key=lambda timing: -timing.ratio)
    for kind, heading in (Rival, "Speed-up"), (Floor, "Times the floor"):
        print_header("Entry", "Input", "Ours, ms", kind.__name__, "Its ms", heading)
        for timing in worst_first:
            if isinstance(timing.against, kind):
                figure = 1 / timing.ratio if kind is Rival else timing.ratio
                over = "over " if isinstance(timing.against, Rival) and timing.against.stopped else ""
                against = [timing.against.name, over + milliseconds(timing.against.seconds)]
                print_row([timing.entry, timing.case, milliseconds(timing.seconds), *against, f"{over}{figure:,.1f}"])
        print()


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench survey", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, help="what to time")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives inputs that nothing was tuned to")
    options = parser.parse_args()

    common.print_machine("dbscan", "scikit-learn", "scikit-learn-intelex", "faiss-cpu", "pandas")
    timings = []
    for part in options.parts:
        for timing in importlib.import_module(f".{part}", __package__).timings(options.seed):
            note(timing)
            timings.append(timing)
    print_ranking(timings)


if __name__ == "__main__":
    main()
