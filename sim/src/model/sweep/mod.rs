//! The sweep core's cycles, from following its passes slot by slot. Only the overlap of slots in flight is left out.

mod array;
mod forest;
mod grid;
mod link;

use fpga_dbscan_hdl::{Config, SweepPlan};

pub use self::grid::Grid;
use self::link::Linker;
use crate::Frame;

/// The cycle of what has not happened.
const NEVER: u64 = u64::MAX;

/// Cycles to enter a run and to find its end.
const RUN_OVERHEAD: u64 = 2;

pub fn cycles(config: &Config, frame: &Frame, grid: &Grid) -> u64 {
    let plan = config.sweep_plan();
    let linker = Linker::run(plan, config.metric(), frame, grid);

    let mut trees = vec![None; frame.len()];
    for (&point, &tree) in grid.order.iter().zip(&linker.trees) {
        trees[point as usize] = tree;
    }
    let number = linker.forest.number(trees.into_iter(), plan.lookup.into());

    let core = sort_cycles(config, grid) + linker.now + number + border_cycles(&plan, grid, &linker.trees) + 6;
    core + config.shell_cycles(frame.len() as u32, plan.lookup)
}

/// The part of the sort that follows the load.
fn sort_cycles(config: &Config, grid: &Grid) -> u64 {
    let points = grid.order.len() as u64;
    let fill = if points > 0 { u64::from(config.sweep_plan().keyed) + 6 } else { 3 };
    let scale = u64::from(grid.scale_steps) + 3;
    let count = fill + if config.single_port() { points.max(scale) } else { scale };
    let count_again = if grid.shrinks > 0 { 2 * (points + fill + u64::from(grid.shrinks)) + 1 } else { 0 };
    count + count_again + grid.cells() as u64 + 7 + points + fill
}

/// From a batch's start until its window is known and its points are in the PEs.
fn load_cycles(plan: &SweepPlan, points: usize) -> u64 {
    (points as u64 + 1).max(u64::from(plan.keyed) + 17) + 5
}

/// From a batch's last slot until no clash can send the walk back.
fn drain_cycles(plan: &SweepPlan) -> u64 {
    u64::from(plan.retire) + 2
}

fn border_cycles(plan: &SweepPlan, grid: &Grid, trees: &[Option<u32>]) -> u64 {
    let list: Vec<usize> = (0..trees.len()).rev().filter(|&position| trees[position].is_none()).collect();
    if list.len() == trees.len() {
        return 0;
    }
    let batch_cycles = |batch: &[usize]| {
        let window: i64 = grid.window(batch[batch.len() - 1], batch[0]).iter().map(|run| run.end - run.start).sum();
        load_cycles(plan, batch.len())
            + (window as usize + batch.len()) as u64
            + 4 * RUN_OVERHEAD
            + 2 * drain_cycles(plan)
    };
    4 + list.chunks(plan.batch as usize).map(batch_cycles).sum::<u64>()
}
