"""Reading files: a whole run beside its clustering time, and a long CSV beside its rivals."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv

from .common import (
    BINARY,
    THREADS,
    MissingData,
    milliseconds,
    note,
    print_header,
    print_machine,
    print_row,
    public_path,
    run,
    time_call,
)

SCAN = "lidar/kitti_odometry_000000.bin"
RUNS = 41
# The long tables repeat a block of this many rows, since pandas takes minutes to write them.
BLOCK = 100_000


def csv_readers(
    path: Path, sep: str = ",", decimal: str = ".", columns: Sequence[str] | None = ("x", "y", "z")
) -> dict[str, Callable[[], object]]:
    """The rivals' calls that read these columns of a table."""
    pa.set_cpu_count(THREADS)
    names = list(columns) if columns else None
    parse = pyarrow.csv.ParseOptions(delimiter=sep)
    convert = pyarrow.csv.ConvertOptions(decimal_point=decimal, include_columns=names)
    return {
        "pandas": partial(pd.read_csv, path, sep=sep, decimal=decimal, usecols=names),
        "PyArrow": partial(pyarrow.csv.read_csv, path, parse_options=parse, convert_options=convert),
        "Polars": partial(pl.read_csv, path, separator=sep, decimal_comma=decimal == ",", columns=names),
    }


def whole_and_clustering(*args: object) -> tuple[float, float]:
    """The seconds from starting `cpu dbscan` to its exit, and those of them that it spent clustering."""
    start = time.perf_counter()
    report = run("cpu", "dbscan", *args, "--threads", THREADS, "--metric", "euclidean")
    return time.perf_counter() - start, report["seconds"]


def start_up() -> float:
    return time_call(lambda: subprocess.run([BINARY, "--version"], stdout=subprocess.PIPE, check=True), runs=1)[0]


def lidar_scan(folder: Path) -> None:
    options = (public_path(SCAN), "--eps", 0.7, "--min-pts", 10, "-o", folder / "labels.npy")
    trials = [(start_up(), *whole_and_clustering(*options)) for _ in range(RUNS)]
    bare, whole, clustering = (statistics.median(times) for times in zip(*trials, strict=True))
    print_header("Median ms", "Start-up", "Clustering", "Whole run", "Start-up + 2 x clustering")
    print_row([f"{Path(SCAN).name} to .npy", *map(milliseconds, [bare, clustering, whole, bare + 2 * clustering])])
    print()


def long_table(path: Path, name: str, block: pd.DataFrame, rows: int, sep: str = ",", decimal: str = ".") -> None:
    body = block.to_csv(index=False, header=False, sep=sep, decimal=decimal).encode()
    with path.open("wb") as file:
        file.write(f"{sep.join(block.columns)}\n".encode())
        file.writelines(body for _ in range(rows // BLOCK))
        # Writing back in the background would disturb the timing.
        file.flush()
        os.fsync(file.fileno())
    trials = (whole_and_clustering(path, "--eps", 1000, "--min-pts", 1) for _ in range(2))
    ours = min(whole - clustering for whole, clustering in trials)
    theirs = [time_call(read, runs=2)[0] for read in csv_readers(path, sep, decimal).values()]
    print_row([name, path.stat().st_size // 10**6, *map(milliseconds, [ours, *theirs]), f"{min(theirs) / ours:.1f}x"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000, help="rows in the long tables; 0 leaves them out")
    rows = parser.parse_args().rows
    print_machine("pandas", "pyarrow", "polars")
    with tempfile.TemporaryDirectory() as folder:
        try:
            lidar_scan(Path(folder))
        except MissingData as missing:
            note(missing)
        if rows < BLOCK:
            return
        path = Path(folder) / "table.csv"
        points = pd.DataFrame(np.random.default_rng(0).uniform(-100, 100, (BLOCK, 3)), columns=list("xyz"))
        print_header(f"{rows:,} rows of x, y, z", "MB", "Ours, ms", *csv_readers(path), "Speed-up")
        long_table(path, "3 decimals", points.round(3), rows)
        long_table(path, "17 digits", points, rows)
        long_table(path, "semicolons and decimal commas", points.round(3), rows, sep=";", decimal=",")
        long_table(path, "with a quoted text column", points.round(3).assign(kind="car, red"), rows)


if __name__ == "__main__":
    main()
