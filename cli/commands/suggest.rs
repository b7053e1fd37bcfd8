//! `suggest`: the k-distance curve, and an eps from its knee.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use fpga_dbscan_host::{Metric, k_distance};

use crate::Verdict;
use crate::input::{self, Input};
use crate::output::Files;
use crate::plot::{self, Axis, Chart, Curves, Mark, Series};
use crate::report::{Cell, Report, counted, significant};

/// The shares of core points, in per cent, that the report gives an eps for.
const SHARES: [usize; 8] = [10, 25, 50, 75, 90, 95, 99, 100];

/// Propose an eps, from the knee of the sorted k-distance curve
#[derive(clap::Args)]
#[command(after_help = "Example:\n  fpga-dbscan suggest scan.bin --min-pts 10 --metric euclidean --plot curve.svg")]
pub struct Args {
    /// The min-pts that you will cluster with [default: twice the number of axes, from 4 to 20]
    #[arg(long, value_parser = input::count, allow_hyphen_values = true, value_name = "M")]
    min_pts: Option<usize>,

    /// How distance is measured
    #[arg(long, value_enum, default_value_t)]
    metric: Metric,

    /// Draw the curve: .svg or .png
    #[arg(long, value_name = "FILE", value_parser = plot::path)]
    plot: Option<PathBuf>,

    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    input: input::Args,
}

impl Args {
    pub fn run(self) -> Result<Verdict> {
        let mut files = Files::new(&self.input.files);
        self.plot.iter().try_for_each(|path| files.reserve(path))?;
        let input = self.input.load()?;
        let min_pts = self.min_pts.unwrap_or((2 * input.dims()).clamp(4, 20));
        // At min-pts 1 every point is a core point, and what matters is the way to its nearest neighbour.
        let rank = min_pts.max(2);
        let curve = curve(&input, self.metric, rank);
        ensure!(!curve.is_empty(), "no frame has {} to measure; lower --min-pts", counted(rank, "valid point"));
        let knee = k_distance::knee(&curve).with_context(|| {
            format!("each point lies on {} or more, so any eps will do", counted(rank - 1, "other"))
        })?;
        let eps = round_up(curve[knee]);
        ensure!(eps.is_finite(), "the distances between the points overflow; scale them down with --weights");
        let within = curve.partition_point(|&distance| distance <= eps) as f64 / curve.len() as f64;

        if let Some(path) = &self.plot {
            plot::draw(&mut files, path, &[chart(&curve, self.metric, rank, eps, within)])?;
        }
        files.commit()?;

        let core_share = if min_pts == 1 { 1.0 } else { within };
        let mut report = Report::of_input(&input, self.metric);
        report.add("sampled", curve.len()).show("min_pts", min_pts, min_pts.to_string()).add("eps", eps);
        report.show("core_share", core_share, format!("{:.0} % of the points at that eps", 100.0 * core_share));
        let row = |share: usize| {
            let distance = curve[(curve.len() * share).div_ceil(100) - 1];
            vec![Cell::shown(share, format!("{share} %")), Cell::shown(distance, significant(distance, 3))]
        };
        report.table("curve", &[("percent", "points"), ("distance", "k-distance at most")], SHARES.map(row).into());
        report.note(format!("Start from: --eps {} --min-pts {min_pts} --metric {}", significant(eps, 2), self.metric));
        report.print(self.json)?;
        Ok(Verdict::Done)
    }
}

/// The sorted k-distances of a sample of all frames' points.
fn curve(input: &Input, metric: Metric, rank: usize) -> Vec<f64> {
    // With many axes a search reads nearly every point, so there are fewer searches.
    let values_read = if input.dims() > 6 { input.points() * input.dims() } else { 50 * rank };
    let samples = (2_000_000_000 / values_read.max(1)).clamp(500, 20_000);
    let frames: Vec<_> = input.frames.iter().map(|frame| &frame.cloud).collect();
    let mut curve = k_distance::distances_in_frames(&frames, metric, rank, samples);
    curve.sort_unstable_by(f64::total_cmp);
    curve
}

/// The least number of two significant digits that is at least `value`.
fn round_up(value: f64) -> f64 {
    let round = |value: f64| significant(value, 2).parse().unwrap_or(value);
    let nearest = round(value);
    if nearest >= value { nearest } else { round(nearest + 10_f64.powf(value.log10().floor() - 1.0)) }
}

fn chart(curve: &[f64], metric: Metric, rank: usize, eps: f64, within: f64) -> Chart {
    // The farthest few points would flatten the rest.
    let ceiling = (5.0 * eps).max(curve[curve.len() * 99 / 100]);
    let place = |at: usize| (100.0 * (at + 1) as f64 / curve.len() as f64, curve[at]);
    let points = (0..curve.len()).step_by(curve.len().div_ceil(2000)).map(place).filter(|point| point.1 <= ceiling);
    Chart::Curves(Curves {
        title: format!("The {metric} distance within which a point has {rank} neighbours, itself included"),
        x: Axis::linear("points, densest first (%)"),
        y: Axis::linear("k-distance"),
        series: vec![Series { name: "k-distance".into(), points: points.collect() }],
        marks: vec![Mark { label: format!("eps {}", significant(eps, 2)), x: 100.0 * within, y: eps }],
    })
}
