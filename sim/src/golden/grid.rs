//! Spares a search the points that are too far away on one axis alone.

use std::cmp::Reverse;
use std::collections::HashMap;

use fpga_dbscan_hdl::Metric;

use crate::Frame;

/// The points, in cells wider than eps on at most three axes.
pub struct Grid {
    cell_of_point: Vec<usize>,
    members: Vec<Vec<usize>>,
    /// For each cell, itself and then the cells that touch it.
    touching: Vec<Vec<usize>>,
}

impl Grid {
    pub fn new(frame: &Frame, metric: Metric) -> Self {
        let reach = (frame.threshold as f64).powf(f64::from(metric.power()).recip()).round() as u32;
        let side = i64::from(reach) + 1;
        let column = |axis: usize| frame.points().map(move |point| point[axis]);
        let mut axes: Vec<usize> = (0..frame.dims).collect();
        axes.sort_by_cached_key(|&axis| Reverse(column(axis).max().unwrap_or(0) - column(axis).min().unwrap_or(0)));

        let (mut cell_at, mut places, mut members) = (HashMap::new(), Vec::new(), Vec::<Vec<usize>>::new());
        let mut cell_of_point = Vec::new();
        for (index, point) in frame.points().enumerate() {
            let place = [0, 1, 2].map(|rank| axes.get(rank).map_or(0, |&axis| i64::from(point[axis]) / side));
            let cell = *cell_at.entry(place).or_insert_with(|| {
                places.push(place);
                members.push(Vec::new());
                members.len() - 1
            });
            members[cell].push(index);
            cell_of_point.push(cell);
        }
        const STEPS: [i64; 3] = [0, -1, 1];
        let touching = |&[x, y, z]: &[i64; 3]| {
            let around = (0..27).map(|way| [x + STEPS[way % 3], y + STEPS[way / 3 % 3], z + STEPS[way / 9]]);
            around.filter_map(|place| cell_at.get(&place).copied()).collect()
        };
        Self { cell_of_point, members, touching: places.iter().map(touching).collect() }
    }

    /// Every remaining point that may be a neighbour of `point`.
    pub fn around(&self, point: usize) -> impl Iterator<Item = usize> {
        self.touching[self.cell_of_point[point]].iter().flat_map(|&cell| &self.members[cell]).copied()
    }

    /// Removes and returns those of [`Grid::around`] that are `wanted`.
    pub fn remove_around(&mut self, point: usize, wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut removed = Vec::new();
        for &cell in &self.touching[self.cell_of_point[point]] {
            removed.extend(self.members[cell].extract_if(.., |other| wanted(*other)));
        }
        removed
    }
}
