//! The mathematics of a variant that puts each point in one cluster.

use super::median::medians;
use crate::Points;

/// A k-means variant: how far a point is from a centre, and where a cluster's centre belongs.
///
/// The skeleton runs it in parallel. This one clusters by direction (spherical k-means):
///
/// ```
/// use std::sync::Arc;
///
/// use fpga_dbscan_host::Points;
/// use fpga_dbscan_host::kmeans::{Algorithm, KMeans, Variant};
///
/// struct Spherical;
///
/// fn dot(a: &[f64], b: &[f64]) -> f64 {
///     a.iter().zip(b).map(|(a, b)| a * b).sum()
/// }
///
/// impl Variant for Spherical {
///     fn distance(&self, point: &[f64], centre: &[f64]) -> f64 {
///         dot(point, point).sqrt() - dot(point, centre) / dot(centre, centre).sqrt()
///     }
///
///     fn centre(&self, members: Points<'_, f64>, centre: &mut [f64]) {
///         for (axis, value) in centre.iter_mut().enumerate() {
///             *value = members.rows().map(|row| row[axis]).sum();
///         }
///         let length = dot(centre, centre).sqrt();
///         centre.iter_mut().for_each(|value| *value /= length);
///     }
///
///     fn is_summable(&self) -> bool {
///         true
///     }
/// }
///
/// let points = Points::new(&[1.0, 0.1, 90.0, 2.0, 0.1, 1.0, 3.0, 80.0], 2)?;
/// let fit = KMeans::new(2).algorithm(Algorithm::Custom(Arc::new(Spherical))).fit(points)?;
/// let labels = fit.clustering.labels;
/// assert!(labels[0] == labels[1] && labels[2] == labels[3] && labels[0] != labels[2]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Variant: Send + Sync {
    /// The expectation step: a point joins the centre for which this is least. The inertia is its sum.
    fn distance(&self, point: &[f64], centre: &[f64]) -> f64;

    /// The maximisation step: moves `centre` to suit its members, of which there is at least one.
    fn centre(&self, members: Points<'_, f64>, centre: &mut [f64]);

    /// Whether the centre depends only on the members' mean. If so, [`centre`](Self::centre) is given that mean as the
    /// only member, only points that change cluster are summed, and the partial merge is allowed.
    fn is_summable(&self) -> bool {
        false
    }

    /// The convergence test, on all centres before and after an iteration. `tolerance` is a squared distance.
    fn has_converged(&self, before: Points<'_, f64>, after: Points<'_, f64>, tolerance: f64) -> bool {
        Norm::Squared.between(before.values(), after.values()) <= tolerance
    }
}

/// The distances that have vector kernels. Each is also the variant whose centre minimises it.
#[derive(Clone, Copy, PartialEq)]
pub enum Norm {
    /// Lloyd's algorithm: squared Euclidean distance, and the mean.
    Squared,
    /// k-median: Manhattan distance, and the median along each axis.
    Manhattan,
}

impl Norm {
    /// What one axis adds to a distance.
    #[inline(always)]
    pub fn term(self, difference: f64) -> f64 {
        match self {
            Self::Squared => difference * difference,
            Self::Manhattan => difference.abs(),
        }
    }

    #[inline]
    pub fn between(self, point: &[f64], centre: &[f64]) -> f64 {
        point.iter().zip(centre).map(|(&point, centre)| self.term(point - centre)).sum()
    }
}

impl Variant for Norm {
    fn distance(&self, point: &[f64], centre: &[f64]) -> f64 {
        self.between(point, centre)
    }

    fn centre(&self, members: Points<'_, f64>, centre: &mut [f64]) {
        if self.is_summable() {
            return centre.copy_from_slice(members.row(0));
        }
        medians(members, centre);
    }

    fn is_summable(&self) -> bool {
        *self == Self::Squared
    }
}
