//! Choosing, from a sample, the cuts that make regions of about equal load.

use super::regions::{Region, Wall};
use super::splits::scattered;
use crate::points::is_finite;
use crate::{Points, Real};

/// A cut may copy this share of a region's points into both sides, and no more.
const MOST_COPIED: f64 = 0.5;

pub enum Plan {
    Whole,
    Cut(Box<[(Wall, Plan); 2]>),
}

/// Rows at scattered places, so that no period in the input shows through, as one column per axis.
pub fn sample<T: Real>(points: Points<'_, T>, regions: usize) -> Vec<Vec<f64>> {
    const PER_REGION: usize = 32;
    /// Enough to fill the sample when most rows were cropped.
    const DRAWS_PER_ROW: usize = 64;
    let wanted = (points.len() / 512).min(4096).max(regions * PER_REGION);
    let rows: Vec<&[T]> = if points.len() <= wanted {
        points.rows().filter(|row| is_finite(row)).collect()
    } else {
        let draws = scattered(points.len()).take(wanted * DRAWS_PER_ROW);
        draws.map(|row| points.row(row)).filter(|row| is_finite(row)).take(wanted).collect()
    };
    (0..points.dims()).map(|axis| rows.iter().map(|row| row[axis].into()).collect()).collect()
}

/// Cuts a region in up to `count`, and appends them to `regions`.
pub fn plan(sample: &[Vec<f64>], count: usize, halo: f64, region: Region, regions: &mut Vec<Region>) -> Plan {
    let shares = [count / 2, count - count / 2];
    let cuts = (0..sample.len()).filter(|_| count > 1).filter_map(|axis| {
        let inside = |at| region.walls.iter().all(|wall| wall.axis != axis || wall.depth(at) > 0.0);
        best_cut(sample[axis].clone(), shares, halo, &inside).map(|(cost, at)| (cost, axis, at))
    });
    let Some((_, axis, at)) = cuts.min_by(|a, b| a.0.total_cmp(&b.0)) else {
        regions.push(region);
        return Plan::Whole;
    };
    Plan::Cut(Box::new([(true, shares[0]), (false, shares[1])].map(|(below, count)| {
        let wall = Wall { axis, at, below };
        let seen = |column: &Vec<f64>| {
            let rows = column.iter().zip(&sample[axis]);
            rows.filter(|&(_, &along)| wall.depth(along) >= -halo).map(|(&value, _)| value).collect()
        };
        let side = Region { walls: [&region.walls[..], &[wall]].concat() };
        (wall, plan(&sample.iter().map(seen).collect::<Vec<_>>(), count, halo, side, regions))
    })))
}

/// The cost and the place of the best cut along one axis. Squaring the sizes rewards both balance and a thin halo.
fn best_cut(mut values: Vec<f64>, shares: [usize; 2], halo: f64, inside: &dyn Fn(f64) -> bool) -> Option<(f64, f64)> {
    values.sort_unstable_by(f64::total_cmp);
    let (mut only_below, mut seen_below, mut best) = (0, 0, None);
    for pair in values.windows(2).filter(|pair| pair[0] < pair[1]) {
        let at = pair[0].midpoint(pair[1]);
        only_below += values[only_below..].iter().take_while(|&&value| value - at < -halo).count();
        seen_below += values[seen_below..].iter().take_while(|&&value| value - at <= halo).count();
        let sizes = [seen_below as f64, (values.len() - only_below) as f64];
        let cost = sizes[0].powi(2) / shares[0] as f64 + sizes[1].powi(2) / shares[1] as f64;
        let is_thin = (seen_below - only_below) as f64 <= MOST_COPIED * values.len() as f64;
        if is_thin && best.is_none_or(|(least, _)| cost < least) && inside(at) {
            best = Some((cost, at));
        }
    }
    best
}
