//! What the choice of a scale needs to know of the points.

/// The box around some points, and whether all their coordinates are whole numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Extent {
    low: Vec<f64>,
    high: Vec<f64>,
    whole: bool,
}

impl Extent {
    /// Measures points of `dims` coordinates. Those with a NaN or infinite coordinate are left out.
    pub fn of<'a>(dims: usize, points: impl IntoIterator<Item = &'a [f64]>) -> Self {
        let mut points = points.into_iter().filter(|point| point.iter().all(|value| value.is_finite())).peekable();
        let first = points.peek().map_or(vec![0.0; dims], |point| point.to_vec());
        let mut extent = Self { low: first.clone(), high: first, whole: true };
        for (axis, &value) in points.flat_map(|point| point.iter().enumerate()) {
            extent.low[axis] = extent.low[axis].min(value);
            extent.high[axis] = extent.high[axis].max(value);
            extent.whole &= value.fract() == 0.0;
        }
        extent
    }

    /// The same with half of the greatest span added at both ends of every axis, for points that are yet to come.
    #[must_use]
    pub fn doubled(&self) -> Self {
        let half = self.widest().1 / 2.0;
        let margin = if self.whole { half.ceil() } else { half };
        let shifted = |ends: &[f64], by: f64| ends.iter().map(|end| end + by).collect();
        Self { low: shifted(&self.low, -margin), high: shifted(&self.high, margin), whole: self.whole }
    }

    /// Whether every coordinate is a whole number.
    pub fn is_whole(&self) -> bool {
        self.whole
    }

    /// The lowest value on each axis.
    pub fn low(&self) -> &[f64] {
        &self.low
    }

    /// The highest value on each axis.
    pub fn high(&self) -> &[f64] {
        &self.high
    }

    /// The axis with the greatest span, and that span.
    pub(super) fn widest(&self) -> (usize, f64) {
        let spans = self.high.iter().zip(&self.low).map(|(high, low)| high - low).enumerate();
        spans.rev().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
    }
}
