"""Seeded inputs of any size, shape and order."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..common import Array

TINY, USUAL, TENFOLD = 300, 100_000, 1_000_000
METRICS = ("manhattan", "euclidean", "chebyshev")


@dataclass(frozen=True)
class Cloud:
    count: int
    dims: int
    shape: Literal["clustered", "uniform"] = "clustered"
    order: Literal["shuffled", "sorted"] = "shuffled"

    def __str__(self) -> str:
        return f"{self.count:,} x {self.dims}, {self.shape}, {self.order}"

    def points(self, seed: int) -> Array:
        """f32 points in a cube of side 100. Clusters differ in size, spread and tilt, and a tenth is noise."""
        rng = np.random.default_rng([seed, self.count, self.dims])
        points = rng.uniform(0, 100, (self.count, self.dims))
        if self.shape == "clustered":
            shares = rng.dirichlet(np.ones(max(3, round(self.count ** (1 / 3)))))
            start = 0
            for size in rng.multinomial(self.count * 9 // 10, shares):
                tilt = np.linalg.qr(rng.standard_normal((self.dims, self.dims)))[0]
                spread = rng.standard_normal((size, self.dims)) * rng.lognormal(0, 0.7, self.dims)
                points[start : start + size] = rng.uniform(0, 100, self.dims) + spread @ tilt
                start += size
        order = np.lexsort(points.T[::-1]) if self.order == "sorted" else rng.permutation(self.count)
        return points[order].astype(np.float32)


def typical_eps(points: Array, metric: str, min_pts: int) -> float:
    """The eps at which about seven in ten points are core points."""
    from scipy.spatial.distance import cdist

    sample = points[:: max(1, len(points) // 50)]
    name = "cityblock" if metric == "manhattan" else metric
    doubles = points.astype(np.float64)
    reaches = [np.partition(cdist([point], doubles, name)[0], min_pts - 1)[min_pts - 1] for point in sample]
    return float(f"{np.quantile(reaches, 0.7):.3g}")
