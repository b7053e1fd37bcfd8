"""k-means beside scikit-learn, scikit-learn-intelex and faiss: Lloyd's iterations, and whole fits."""

import argparse
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import fmean

import faiss
import numpy as np
import sklearn.cluster
import sklearnex.cluster

from .common import (
    THREADS,
    Array,
    MissingData,
    milliseconds,
    note,
    print_header,
    print_machine,
    print_row,
    public_points,
    saved,
    time_call,
    time_ours,
)

ITERATIONS = 20
SCIKITS = {"scikit-learn": sklearn.cluster, "intelex": sklearnex.cluster}


def uniform(count: int, dims: int) -> Array:
    return np.random.default_rng(0).random((count, dims), np.float32)


def images() -> Array:
    """Made in the shape of MNIST: pixels from 0 to 255, mostly dark, from 30 classes that overlap in 24 dimensions."""
    rng = np.random.default_rng(0)
    latent = 0.7 * rng.normal(size=(30, 24))[rng.integers(30, size=60_000)] + rng.normal(size=(60_000, 24))
    pixels = latent.astype(np.float32) @ rng.standard_normal((24, 784), np.float32)
    pixels += rng.standard_normal(pixels.shape, np.float32)
    return np.asarray(np.clip(30 * pixels - 100, 0, 255).round())


Case = tuple[str, Callable[[], Array], int]

ITERATION_CASES: list[Case] = [
    ("5 M x 3 uniform", partial(uniform, 5_000_000, 3), 10),
    ("1 M x 30 uniform", partial(uniform, 1_000_000, 30), 3),
    ("1 M x 8 uniform", partial(uniform, 1_000_000, 8), 8),
    ("birch1", partial(public_points, "tables/birch1.txt"), 100),
    ("letter-16d", partial(public_points, "tables/letter-16d.npy"), 26),
    ("kitti_odometry_000000", partial(public_points, "lidar/kitti_odometry_000000.bin"), 50),
    ("100,000 x 64 uniform", partial(uniform, 100_000, 64), 100),
]

FIT_CASES: list[Case] = [
    ("birch1", partial(public_points, "tables/birch1.txt"), 100),
    ("s1", partial(public_points, "tables/s1.txt"), 15),
    ("air-7d", partial(public_points, "tables/air-7d.npy"), 10),
    ("60,000 x 784 made images", images, 10),
]


def memory_bandwidth() -> float:
    """Bytes a second that all threads together read from an array far larger than the caches."""
    parts = np.array_split(np.ones(1 << 27, np.uint32), THREADS)
    with ThreadPoolExecutor(THREADS) as pool:
        seconds, _ = time_call(lambda: list(pool.map(np.max, parts)), runs=10)
    return sum(part.nbytes for part in parts) / seconds


def first_centres(points: Array, k: int) -> Array:
    start: Array = points[np.random.default_rng(1).choice(len(points), k, replace=False)]
    return start


def rival_iterations(points: Array, start: Array, iterations: int, budget: float = 2.0) -> dict[str, tuple[float, int]]:
    """Each rival's seconds for Lloyd's algorithm from the given centres, with the iterations that it ran."""
    runs = {}
    for name, module in SCIKITS.items():
        kmeans = module.KMeans(len(start), init=start, max_iter=iterations, tol=0)
        runs[name] = time_call(partial(kmeans.fit, points), budget=budget)[0], kmeans.n_iter_
    counts = {"min_points_per_centroid": 1, "max_points_per_centroid": len(points)}
    trainer = faiss.Kmeans(points.shape[1], len(start), niter=iterations, **counts)
    runs["faiss-cpu"] = time_call(partial(trainer.train, points, init_centroids=start), budget=budget)[0], iterations
    return runs


def iteration_row(points: Array, k: int, bandwidth: float) -> list[str]:
    """Every program starts from the same centres, and its whole fit is divided by the iterations that it ran."""
    points = np.ascontiguousarray(points, np.float32)
    start = first_centres(points, k)
    with saved(points) as path, saved(start) as init:
        options = ["-k", k, "--init", init, "--max-iter", ITERATIONS, "--tol", 0, "--threads", THREADS]
        seconds, report = time_ours("cpu", "kmeans", path, *options, budget=4.0)
    ours = seconds / report["iterations"]
    rivals = [seconds / count for seconds, count in rival_iterations(points, start, ITERATIONS).values()]
    rate = points.nbytes / ours
    return [
        *map(milliseconds, [ours, *rivals]),
        f"{min(rivals) / ours:.1f}",
        f"{rate / 1e9:.0f} ({rate / bandwidth:.0%})",
    ]


def fit_row(points: Array, k: int, seeds: int) -> list[str]:
    """Means over seeds, since the seed decides both the iterations and the inertia."""
    ours, theirs = [], []
    with saved(points) as path:
        for seed in range(seeds):
            options = ["-k", k, "--seed", seed, "--threads", THREADS]
            seconds, report = time_ours("cpu", "kmeans", path, *options, runs=3, budget=1.0)
            ours.append((seconds, report["inertia"]))
    for seed in range(seeds):
        seconds, model = time_call(partial(sklearn.cluster.KMeans(k, random_state=seed).fit, points), 3, 0.3)
        # scikit-learn's own figure is summed in the points' precision.
        offsets = points - model.cluster_centers_[model.labels_]
        theirs.append((seconds, float(np.square(offsets).sum(dtype=np.float64))))
    (our_time, our_inertia), (their_time, their_inertia) = (
        map(fmean, zip(*runs, strict=True)) for runs in (ours, theirs)
    )
    ratios = [f"{their_time / our_time:.1f}", f"{our_inertia / their_inertia:.4f}"]
    return [milliseconds(our_time), milliseconds(their_time), *ratios]


def print_rows(cases: list[Case], row: Callable[[Array, int], list[str]], only: str) -> None:
    for name, load, k in cases:
        try:
            if only in name:
                print_row([name, k, *row(load(), k)])
        except MissingData as missing:
            note(f"skipped: {missing}")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="scripts/bench kmeans", description=__doc__, epilog="example: scripts/bench kmeans --table fits --only s1"
    )
    parser.add_argument("--table", choices=["iterations", "fits"], help="print only this table")
    parser.add_argument("--only", default="", metavar="TEXT", help="run only the inputs whose name has this text")
    parser.add_argument("--seeds", type=int, default=8, help="the seeds of each whole fit (default 8)")
    args = parser.parse_args()
    print_machine("scikit-learn", "scikit-learn-intelex", "faiss-cpu")
    if args.table != "fits":
        bandwidth = memory_bandwidth()
        print(f"Lloyd, ms per iteration. Memory reads at {bandwidth / 1e9:.0f} GB/s.\n")
        rivals = ["scikit-learn", "intelex", "faiss-cpu"]
        print_header("Input", "k", "fpga-dbscan", *rivals, "Speed-up", "Input GB/s (of memory)")
        print_rows(ITERATION_CASES, partial(iteration_row, bandwidth=bandwidth), args.only)
    if args.table != "iterations":
        print(f"Whole fits with default settings, ms, mean of {args.seeds} seeds.\n")
        print_header("Input", "k", "fpga-dbscan", "scikit-learn", "Speed-up", "Inertia ratio")
        print_rows(FIT_CASES, partial(fit_row, seeds=args.seeds), args.only)


if __name__ == "__main__":
    main()
