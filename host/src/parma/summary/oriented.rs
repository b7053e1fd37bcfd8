//! Shapes along a patch's principal axes: oriented boxes and ellipsoids.
//!
//! A shape is its centre, its semi-axes' lengths, and their directions. Nothing is ever inverted, so flat and collinear
//! patches are no special case.

use nalgebra::{DMatrix, SymmetricEigen};

use super::{Patch, Summary, dot, stretch};
use crate::parma::MAX_DIMS;
use crate::parma::boxes::{corners, sides};
use crate::{Metric, Order};

/// The semi-axes of [`Form::Gaussian`], in standard deviations.
const DEVIATIONS: f64 = 1.6;

/// The least semi-axis of an ellipsoid, and the margin of every shape, as a share of the patch's longest side.
const THINNEST: f64 = 1e-7;

/// A point or a direction. Coordinates past the last axis are 0.
type Vector = [f64; MAX_DIMS];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Box,
    Ellipsoid,
    Gaussian,
}

#[derive(Debug)]
pub struct Oriented {
    pub form: Form,
    pub dims: usize,
    pub metric: Metric,
}

#[derive(Clone, Copy)]
struct Body<'a> {
    is_box: bool,
    centre: &'a [f64],
    radii: &'a [f64],
    axes: &'a [f64],
}

fn vector(values: impl Iterator<Item = f64>) -> Vector {
    let mut vector = [0.0; MAX_DIMS];
    vector.iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
    vector
}

fn difference(a: &[f64], b: &[f64]) -> Vector {
    vector(a.iter().zip(b).map(|(a, b)| a - b))
}

/// A way at a length that can be squared, unless it has none.
fn direction(way: &[f64]) -> Option<Vector> {
    let longest = stretch(Metric::Manhattan, way);
    longest.is_normal().then(|| vector(way.iter().map(|value| value / longest)))
}

fn add_scaled(sum: &mut [f64], factor: f64, step: &[f64]) {
    sum.iter_mut().zip(step).for_each(|(sum, step)| *sum += factor * step);
}

impl<'a> Body<'a> {
    fn semi_axes(self) -> impl Iterator<Item = (f64, &'a [f64])> {
        self.radii.iter().copied().zip(self.axes.chunks_exact(self.radii.len()))
    }

    /// How far the body reaches from its centre, as a dot product with `direction`.
    fn extent(self, direction: &[f64]) -> f64 {
        let spans = self.semi_axes().map(|(radius, axis)| radius * dot(axis, direction));
        if self.is_box { spans.map(f64::abs).sum() } else { spans.map(|span| span * span).sum::<f64>().sqrt() }
    }

    /// Adds the way from the centre to the point that reaches furthest against `direction`.
    fn add_rearmost(self, direction: &[f64], sum: &mut [f64]) {
        let extent = self.extent(direction);
        for (radius, axis) in self.semi_axes() {
            let span = radius * dot(axis, direction);
            add_scaled(sum, -radius * if self.is_box { span.signum() } else { span / extent }, axis);
        }
    }

    /// The way from the body's nearest point, in a straight line, to the point at `offset` from its centre.
    fn outward(self, offset: &[f64]) -> Vector {
        const NEWTON_STEPS: usize = 24;
        let along = vector(self.semi_axes().map(|(_, axis)| dot(axis, offset)));
        let parts = || self.radii.iter().zip(&along);
        // The nearest point of an ellipsoid is at r^2 y / (t + r^2), for the t that puts it on the surface.
        let mut t = parts().fold(0.0, |t: f64, (r, y)| t.max(r * (y.abs() - r)));
        for _ in 0..if self.is_box { 0 } else { NEWTON_STEPS } {
            let terms = parts().map(|(r, y)| ((r * y / (t + r * r)).powi(2), t + r * r));
            let (level, slope) = terms.fold((0.0, 0.0), |sum, (term, by)| (sum.0 + term, sum.1 + 2.0 * term / by));
            if level <= 1.0 + THINNEST {
                break;
            }
            t += (level - 1.0) / slope;
        }
        let mut outward = [0.0; MAX_DIMS];
        for ((r, axis), y) in self.semi_axes().zip(along) {
            add_scaled(&mut outward, if self.is_box { y - y.max(-r).min(r) } else { y * t / (t + r * r) }, axis);
        }
        outward
    }
}

impl Oriented {
    fn body<'a>(&self, shape: &'a [f64]) -> Body<'a> {
        let (centre, rest) = shape.split_at(self.dims);
        let (radii, axes) = rest.split_at(self.dims);
        Body { is_box: self.form == Form::Box, centre, radii, axes }
    }

    /// Adds the step of `length` in the metric that goes furthest against `direction`.
    fn add_aura(&self, length: f64, direction: &[f64], sum: &mut [f64]) {
        let stretch = stretch(self.metric, direction);
        let steepest = direction.iter().position(|value| value.abs() == stretch);
        for (axis, (sum, value)) in sum.iter_mut().zip(direction).enumerate() {
            *sum -= match self.metric.order() {
                Order::Finite(1) if steepest != Some(axis) => 0.0,
                Order::Finite(1) | Order::Infinite => length * value.signum(),
                Order::Finite(2) => length * value / stretch,
                Order::Finite(power) => {
                    length * (value.abs() / stretch).powf(f64::from(power - 1).recip()).copysign(*value)
                }
            };
        }
    }
}

impl Summary for Oriented {
    fn size(&self) -> usize {
        self.dims * (2 + self.dims)
    }

    fn fit(&self, patch: Patch<'_>, shape: &mut [f64]) {
        const EIGEN_STEPS: usize = 30 * MAX_DIMS;
        let (dims, count) = (self.dims, patch.members.len());
        // Working from the corner, in units of the longest side, is accurate at any place and scale.
        let (corner, unit) = (corners(patch.bounds).0, sides(patch.bounds).fold(0.0, f64::max));
        let scaled = patch.rows().flat_map(|row| row.iter().zip(corner).map(|(value, corner)| (value - corner) / unit));
        let mut offsets = DMatrix::from_iterator(dims, count, scaled);
        let mut middle = offsets.column_mean();
        offsets.column_iter_mut().for_each(|mut offset| offset -= &middle);
        // The extents are measured below, so any orthonormal axes give a valid shape.
        let axes = SymmetricEigen::try_new(&offsets * offsets.transpose(), f64::EPSILON, EIGEN_STEPS)
            .map_or_else(|| DMatrix::identity(dims, dims), |eigen| eigen.eigenvectors);
        let along = axes.tr_mul(&offsets);

        let (centre, rest) = shape.split_at_mut(dims);
        let (radii, directions) = rest.split_at_mut(dims);
        for ((radius, along), axis) in radii.iter_mut().zip(along.row_iter()).zip(axes.column_iter()) {
            *radius = if self.form == Form::Box {
                middle.axpy(along.min().midpoint(along.max()), &axis, 1.0);
                (along.max() - along.min()) / 2.0
            } else {
                (along.norm_squared() / (count - 1) as f64).sqrt().max(THINNEST)
            };
        }
        let level = |point: &[f64]| point.iter().zip(&*radii).map(|(y, r)| (y / r).powi(2)).sum::<f64>();
        let scale = match self.form {
            Form::Box => 1.0,
            Form::Ellipsoid => along.as_slice().chunks_exact(dims).map(level).fold(0.0, f64::max).sqrt(),
            Form::Gaussian => DEVIATIONS,
        };
        // To hold a point that rounding moved sideways by e, the tip of a needle needs e^(2/3) more on each semi-axis.
        let rounding = patch.rounding() / unit;
        let margin = THINNEST + rounding + rounding.cbrt().powi(2);
        radii.iter_mut().for_each(|radius| *radius = (*radius * scale + margin) * unit);
        centre.copy_from_slice(corner);
        add_scaled(centre, unit, middle.as_slice());
        directions.copy_from_slice(axes.as_slice());
    }

    /// Says no only with a plane in hand that separates the shapes and their auras.
    fn overlap(&self, a: &[f64], b: &[f64], gap: f64) -> bool {
        const STEPS: usize = 64;
        let (a, b) = (self.body(a), self.body(b));
        let between = difference(a.centre, b.centre);
        let separates = |normal: &[f64]| {
            dot(normal, &between).abs() > a.extent(normal) + b.extent(normal) + gap * stretch(self.metric, normal)
        };
        if a.semi_axes().chain(b.semi_axes()).any(|(_, axis)| separates(axis)) {
            return false;
        }
        // Gilbert's algorithm walks to the shortest way from one to the other, which is such a plane's normal.
        let mut way = between;
        let way = &mut way[..self.dims];
        for _ in 0..STEPS {
            let Some(normal) = direction(way) else { break };
            let normal = &normal[..self.dims];
            if separates(normal) {
                return false;
            }
            let mut target = between;
            a.add_rearmost(normal, &mut target);
            b.add_rearmost(normal, &mut target);
            self.add_aura(gap, normal, &mut target);
            let step = &difference(&target, way)[..self.dims];
            add_scaled(way, (-dot(way, step) / dot(step, step)).clamp(0.0, 1.0), step);
        }
        true
    }

    fn distance(&self, shape: &[f64], point: &[f64]) -> f64 {
        let body = self.body(shape);
        let offset = difference(point, body.centre);
        let Some(normal) = direction(&body.outward(&offset)[..self.dims]) else { return 0.0 };
        let normal = &normal[..self.dims];
        ((dot(normal, &offset) - body.extent(normal)) / stretch(self.metric, normal)).max(0.0)
    }
}
