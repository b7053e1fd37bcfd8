//! Count, centre and extent of each cluster.

use crate::{Clustering, Points, Real};

/// One cluster in a few numbers. Each vector has an entry per axis.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// How many points the cluster has.
    pub count: usize,
    /// The mean of its points.
    pub centre: Vec<f64>,
    /// Its lowest coordinates.
    pub min: Vec<f64>,
    /// Its highest coordinates.
    pub max: Vec<f64>,
}

/// Summarises each cluster, in the order of their numbers. A cluster with no points has NaN coordinates.
///
/// ```
/// use fpga_dbscan_host::{Clustering, Label, Points, summary::summarise};
///
/// let points = Points::new(&[1.0, 3.0, 50.0], 1)?;
/// let labels = vec![Label::cluster(0), Label::cluster(0), Label::NOISE];
/// let clusters = summarise(points, &Clustering { labels, core: vec![], clusters: 1 });
/// assert_eq!((clusters[0].count, clusters[0].centre[0], clusters[0].max[0]), (2, 2.0, 3.0));
/// # Ok::<(), fpga_dbscan_host::ShapeError>(())
/// ```
pub fn summarise<T: Real>(points: Points<'_, T>, clustering: &Clustering) -> Vec<Summary> {
    let dims = points.dims();
    let mut counts = vec![0; clustering.clusters];
    let mut tallies = vec![Tally::starting_at(f64::NAN); clustering.clusters * dims];
    for (row, label) in points.rows().zip(&clustering.labels) {
        let Some(number) = label.number().map(|number| number as usize) else { continue };
        let axes = tallies[number * dims..][..dims].iter_mut().zip(row);
        if counts[number] == 0 {
            axes.for_each(|(tally, &value)| *tally = Tally::starting_at(value.into()));
        } else {
            axes.for_each(|(tally, &value)| tally.add(value.into()));
        }
        counts[number] += 1;
    }
    let summary = |(axes, count): (&[Tally], usize)| Summary {
        count,
        centre: axes.iter().map(|axis| axis.first + axis.offsets / count as f64).collect(),
        min: axes.iter().map(|axis| axis.min).collect(),
        max: axes.iter().map(|axis| axis.max).collect(),
    };
    tallies.chunks(dims).zip(counts).map(summary).collect()
}

/// One axis of a cluster.
#[derive(Clone, Copy)]
struct Tally {
    first: f64,
    /// Summing offsets from the first point keeps the centre accurate in map coordinates and time stamps.
    offsets: f64,
    min: f64,
    max: f64,
}

impl Tally {
    fn starting_at(first: f64) -> Self {
        Self { first, offsets: 0.0, min: first, max: first }
    }

    #[inline]
    fn add(&mut self, value: f64) {
        self.offsets += value - self.first;
        self.min = if value < self.min { value } else { self.min };
        self.max = if value > self.max { value } else { self.max };
    }
}
