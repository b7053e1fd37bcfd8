//! One frame, cropped and weighted.

use anyhow::{Result, bail};
use fpga_dbscan_host::{Cloud, Points, Real, with_points};

/// Points that are clustered together.
#[derive(Debug)]
pub struct Frame {
    /// The value of the `--frames` column, the file's name, or both.
    pub name: String,
    /// The points to cluster, weighted. Cropped and invalid points are rows of NaN.
    pub cloud: Cloud,
    /// The points as the file has them, where `cloud` differs.
    original: Option<Cloud>,
    pub(super) invalid: usize,
    pub(super) cropped: usize,
}

impl Frame {
    pub(super) fn empty(name: String, dims: usize) -> Self {
        Self { name, cloud: Cloud::F64 { values: vec![], dims }, original: None, invalid: 0, cropped: 0 }
    }

    /// `inside` says which rows `--crop` keeps.
    pub(super) fn new(
        name: String,
        cloud: Cloud,
        inside: Option<impl Fn(usize) -> bool>,
        weights: &[f64],
    ) -> Result<Self> {
        let mut dropped = with_points!(&cloud, |points| invalid_rows(points));
        let invalid = dropped.len();
        if let Some(inside) = inside {
            with_points!(&cloud, |points| {
                dropped.extend((0..points.len()).filter(|&row| !inside(row) && is_finite(points.row(row))));
            });
        }
        let cropped = dropped.len() - invalid;
        let mut changed = if weights.iter().any(|&weight| weight != 1.0) {
            weighted(&cloud, weights)?
        } else if dropped.is_empty() {
            return Ok(Self { name, cloud, original: None, invalid, cropped });
        } else {
            cloud.clone()
        };
        for row in dropped {
            match &mut changed {
                Cloud::F32 { values, dims } => values[row * *dims..][..*dims].fill(f32::NAN),
                Cloud::F64 { values, dims } => values[row * *dims..][..*dims].fill(f64::NAN),
            }
        }
        Ok(Self { name, cloud: changed, original: Some(cloud), invalid, cropped })
    }

    /// The points as the file has them: neither cropped nor weighted.
    pub fn original(&self) -> &Cloud {
        self.original.as_ref().unwrap_or(&self.cloud)
    }
}

/// Rounding the products to `f32` would move points that lie just eps apart.
fn weighted(cloud: &Cloud, weights: &[f64]) -> Result<Cloud> {
    let (mut values, dims) = (cloud.to_f64(), cloud.dims());
    for (value, weight) in values.iter_mut().zip(weights.iter().cycle()) {
        if !(*value * weight).is_finite() && value.is_finite() {
            bail!("--weights: {value:e} x {weight:e} overflows");
        }
        *value *= weight;
    }
    Ok(Cloud::F64 { values, dims })
}

/// Has no early exit, so that it vectorises.
fn is_finite<T: Real>(values: &[T]) -> bool {
    let (low, high) = (T::from_f64(f64::NEG_INFINITY), T::from_f64(f64::INFINITY));
    values.iter().fold(true, |all, &value| all & (value > low) & (value < high))
}

fn invalid_rows<T: Real>(points: Points<'_, T>) -> Vec<usize> {
    if is_finite(points.values()) {
        return Vec::new();
    }
    (0..points.len()).filter(|&row| !is_finite(points.row(row))).collect()
}
