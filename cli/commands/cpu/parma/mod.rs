//! `cpu parma`: approximate clustering by merging summaries.

mod queries;
mod score;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use fpga_dbscan_host::dbscan::Dbscan;
use fpga_dbscan_host::parma::{
    self, LocalStep, Outcome, Parma, PhaseTimes, Scaling, Shape, SplitBy, Swaps, Variant, Work,
};
use fpga_dbscan_host::{Clustering, Metric, with_points};
use rayon::prelude::*;

use self::score::score;
use crate::input::{self, Frame};
use crate::report::{Report, duration, grouped, significant};
use crate::{Verdict, output};

const EXAMPLES: &str = "Examples:
  fpga-dbscan cpu parma scan.bin --eps 0.7 --min-pts 10 --metric euclidean --score -o labels.csv
  fpga-dbscan cpu parma scan.bin --eps 0.7 --min-pts 10 --split-by input --summary gaussian --patch whole
  fpga-dbscan cpu parma scan.bin --eps 0.7 --min-pts 10 --query new.csv --answers answers.csv";

/// Approximate clustering: cluster splits in parallel, and merge their summaries (PARMA-CC)
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    density: input::Density,

    /// How distance is measured
    #[arg(long, value_enum, default_value_t)]
    metric: Metric,

    /// How threads share the splits and merge their summaries
    #[arg(long, value_enum, default_value_t)]
    variant: Variant,

    /// How many splits to cluster, from 1 to 1024 [default: up to 8 in a flexi variant, or else one per thread]
    #[arg(long, value_parser = input::count, allow_hyphen_values = true, value_name = "S")]
    splits: Option<usize>,

    /// How the points are dealt into splits
    #[arg(long, value_enum, default_value_t, value_name = "HOW")]
    split_by: SplitBy,

    /// With --split-by input, whether to divide min-pts by the number of splits [default: auto]
    #[arg(long, value_enum, value_name = "WHEN")]
    scale_min_pts: Option<Scaling>,

    /// What clusters each split
    #[arg(long, value_enum, default_value_t, value_name = "STEP")]
    local: LocalStep,

    /// The shape that stands for a patch of a local cluster
    #[arg(long, value_enum, default_value_t, value_name = "SHAPE")]
    summary: Shape,

    /// The longest diagonal of a patch, in eps; or `whole` for one summary per local cluster, as in the paper
    #[arg(long, value_parser = patch, allow_hyphen_values = true, default_value_t = parma::DEFAULT_PATCH, value_name = "SIZE")]
    patch: f64,

    /// Also run exact DBSCAN, and give the Rand index and the adjusted Rand index against it
    #[arg(long)]
    score: bool,

    #[command(flatten)]
    queries: queries::Args,

    #[command(flatten)]
    cpu: super::CpuArgs,

    #[command(flatten)]
    input: input::Args,

    #[command(flatten)]
    output: output::Args,
}

fn patch(text: &str) -> Result<f64, &'static str> {
    if text == "whole" {
        Ok(f64::INFINITY)
    } else {
        input::positive(text).or(Err("expected a number above 0, or `whole`"))
    }
}

impl Args {
    pub fn run(self) -> Result<Verdict> {
        let vectors = self.cpu.start()?;
        let parma = self.parameters()?.vectors(vectors);
        let mut output = self.output.check(&self.input)?;
        self.queries.check(&mut output.files)?;
        let input = self.input.load()?;
        let queries = self.queries.load(&self.input, &input)?;

        let start = Instant::now();
        let (mut outcomes, map) = if queries.is_some() {
            let (outcome, map) = with_points!(&input.only_frame()?.cloud, |points| parma.map(points))?;
            (vec![outcome], Some(map))
        } else {
            let cluster = |frame: &Frame| with_points!(&frame.cloud, |points| parma.cluster(points));
            (input.frames.par_iter().map(cluster).collect::<Result<_, _>>()?, None)
        };
        let seconds = start.elapsed().as_secs_f64();

        let results: Vec<Clustering> = outcomes.iter_mut().map(|it| std::mem::take(&mut it.clustering)).collect();
        let mut report = Report::of_clustering(&input, self.metric, &results);
        self.describe(&mut report, &outcomes);
        report.add("threads", rayon::current_num_threads()).add("simd", vectors.to_string());
        report.data("seconds", seconds).line("time", duration(seconds));
        describe_phases(&mut report, &outcomes);
        if self.score {
            let dbscan = Dbscan::new(self.density.eps, self.density.min_pts)?.metric(self.metric).vectors(vectors);
            let exact = |frame: &Frame| with_points!(&frame.cloud, |points| dbscan.cluster(points));
            score(&mut report, ("", "exact DBSCAN"), &input, &results, &exact);
            if self.local == LocalStep::Euclidean {
                let exact = |frame: &Frame| with_points!(&frame.cloud, |points| parma.exact(points));
                score(&mut report, ("extraction_", "exact Euclidean cluster extraction"), &input, &results, &exact);
            }
        }
        if let Some((queries, map)) = queries.zip(map) {
            self.queries.answer(&queries, &map, results[0].clusters, &mut output.files, &mut report)?;
        }
        output.finish(&input, &results, &report)?;
        Ok(Verdict::Done)
    }

    fn parameters(&self) -> Result<Parma> {
        ensure!(
            self.scale_min_pts.is_none() || (self.split_by == SplitBy::Input && self.local == LocalStep::Dbscan),
            "--scale-min-pts needs --split-by input and --local dbscan; the others need no scaling"
        );
        let parma = Parma::new(self.density.eps, self.density.min_pts)?
            .metric(self.metric)
            .variant(self.variant)
            .split_by(self.split_by)
            .scaling(self.scale_min_pts.unwrap_or_default())
            .local(self.local)
            .summary(self.summary)
            .patch(self.patch)?;
        Ok(self.splits.map_or(Ok(parma), |splits| parma.splits(splits))?)
    }

    fn describe(&self, report: &mut Report, outcomes: &[Outcome]) {
        let each = |of: fn(&Work) -> usize| outcomes.iter().map(move |outcome| of(&outcome.work));
        report.show("variant", self.variant.to_string(), format!("{} (approximate)", self.variant));
        report.data("approximate", true);

        let splits = each(|work| work.splits).max().unwrap_or(1);
        let mut text = format!("{splits} by {}", self.split_by);
        if let Some(asked) = self.splits.filter(|&asked| asked > splits) {
            text += &format!(", not {asked}: the points are too few, or too close for eps, to divide further");
        }
        report.show("splits", splits, text).data("split_by", self.split_by.to_string());

        let min_pts = each(|work| work.local_min_pts).min().unwrap_or(1);
        let mut text = self.local.to_string();
        if self.local == LocalStep::Dbscan && min_pts != self.density.min_pts {
            text += &format!(", with min-pts scaled to {} for shuffled input", grouped(min_pts as u64));
        }
        report.show("local", self.local.to_string(), text).data("local_min_pts", min_pts);
        report.add("local_points", each(|work| work.local_points).sum::<usize>());
        report.add("local_clusters", each(|work| work.local_clusters).sum::<usize>());

        let patch = self.patch.is_finite().then_some(self.patch);
        let per =
            patch.map_or("local cluster".to_owned(), |size| format!("patch of up to {} eps", significant(size, 6)));
        report
            .show("summary", self.summary.to_string(), format!("one {} per {per}", self.summary))
            .data("patch", patch);
        report.add("summaries", each(|work| work.summaries).sum::<usize>());
    }
}

fn describe_phases(report: &mut Report, outcomes: &[Outcome]) {
    let total = |of: fn(&PhaseTimes) -> Duration| outcomes.iter().map(|outcome| of(&outcome.times)).sum();
    let phases = [
        ("split", total(|times| times.split)),
        ("local", total(|times| times.local)),
        ("merge", total(|times| times.merge)),
        ("relabel", total(|times| times.relabel)),
    ];
    report.times("phase_seconds", "phases", &phases);

    let swaps: Swaps = outcomes.iter().map(|outcome| outcome.swaps).sum();
    let share = significant(100.0 * swaps.failed_share(), 3);
    report
        .data("cas_tried", swaps.tried)
        .data("cas_failed", swaps.failed)
        .data("cas_failed_share", swaps.failed_share());
    report
        .line("compare-and-swaps", format!("{} of {} failed ({share} %)", grouped(swaps.failed), grouped(swaps.tried)));
}
