//! `cpu kmeans`.

mod tables;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use fpga_dbscan_host::kmeans::{Algorithm, Decomposition, Error, Fit, KMeans, Scheme, Seeding};
use fpga_dbscan_host::{Metric, with_points};
use rayon::prelude::*;

use crate::input::{self, Frame, Input};
use crate::output;
use crate::report::{self, Report, counted};

const EXAMPLES: &str = "\
Examples:
  fpga-dbscan cpu kmeans points.csv -k 8 -o labels.csv --centres centres.csv
  fpga-dbscan cpu kmeans more.csv -k 8 --init centres.csv --variant median
  fpga-dbscan cpu kmeans points.csv -k 3 --variant fuzzy --memberships memberships.csv";

const USUAL_FUZZINESS: f64 = 2.0;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub struct Args {
    /// The number of clusters
    #[arg(short, value_name = "K", value_parser = input::count)]
    k: usize,

    /// The algorithm
    #[arg(long, value_enum, default_value_t)]
    variant: Variant,

    /// How an iteration is spread over threads
    #[arg(long, value_enum, default_value_t)]
    scheme: Scheme,

    /// The first centres: k-means++, random, or a point file of K rows
    #[arg(long, value_name = "FILE", default_value = "k-means++")]
    init: Init,

    /// The number of starts in all; the one with the least inertia is kept
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = input::count)]
    restarts: usize,

    /// The seed of the random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// The most iterations of one start
    #[arg(long, value_name = "N", default_value_t = KMeans::MAX_ITER, value_parser = input::count)]
    max_iter: usize,

    /// Stop once the centres' squared moves add up to at most this times the mean variance of the axes
    #[arg(long, value_name = "T", default_value_t = KMeans::TOL)]
    tol: f64,

    /// The distance. Each variant has one: manhattan for median, and euclidean for the others
    #[arg(long, value_enum)]
    metric: Option<Metric>,

    /// For kd-tree: how the points are shared out among the trees [default: spatial]
    #[arg(long, value_enum, value_name = "KIND")]
    decomposition: Option<Decomposition>,

    /// For fuzzy: the exponent m, above 1 [default: 2]
    #[arg(long, value_name = "M")]
    fuzziness: Option<f64>,

    #[command(flatten)]
    input: input::Args,

    #[command(flatten)]
    output: output::Args,

    /// Write the centres as .csv, which --init reads
    #[arg(long, alias = "centers", value_name = "FILE", value_parser = csv_path, help_heading = "Output")]
    centres: Option<PathBuf>,

    /// For fuzzy: write each input row's membership of each cluster, as .csv
    #[arg(long, value_name = "FILE", value_parser = csv_path, help_heading = "Output")]
    memberships: Option<PathBuf>,

    #[command(flatten)]
    cpu: super::CpuArgs,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Variant {
    /// Lloyd's algorithm
    #[default]
    Lloyd,
    /// Lloyd's result by kd-tree filtering, for few dimensions and many clusters
    KdTree,
    /// k-median: Manhattan distances, and the median along each axis
    Median,
    /// Fuzzy c-means
    Fuzzy,
}

#[derive(Clone)]
enum Init {
    PlusPlus,
    Random,
    File(PathBuf),
}

impl From<std::ffi::OsString> for Init {
    fn from(text: std::ffi::OsString) -> Self {
        match text.to_str() {
            Some("k-means++" | "kmeans++") => Self::PlusPlus,
            Some("random") => Self::Random,
            _ => Self::File(text.into()),
        }
    }
}

fn csv_path(text: &str) -> Result<PathBuf, String> {
    output::path_ending(text, &["csv"])
}

impl Args {
    pub fn run(self) -> Result<crate::Verdict> {
        let vectors = self.cpu.start()?;
        let (algorithm, metric) = self.algorithm()?;
        let settings = KMeans::new(self.k).algorithm(algorithm.clone()).scheme(self.scheme).vectors(vectors);
        let settings = settings.seed(self.seed).restarts(self.restarts).max_iter(self.max_iter).tol(self.tol);
        settings.check()?;
        let mut output = self.output.check(&self.input)?;
        if let Init::File(path) = &self.init {
            output.files.protect(path)?;
        }
        for path in [&self.centres, &self.memberships].into_iter().flatten() {
            output.files.reserve(path)?;
        }
        let input = self.input.load()?;
        let settings = settings.seeding(match &self.init {
            Init::PlusPlus => Seeding::PlusPlus,
            Init::Random => Seeding::Random,
            Init::File(path) => Seeding::Centres(tables::read_centres(path, &input, self.k).context("--init")?),
        });

        let started = Instant::now();
        let fits: Vec<_> = input.frames.par_iter().map(|frame| self.fit(&settings, frame, input.framed)).collect();
        let seconds = started.elapsed().as_secs_f64();
        let mut fits = fits.into_iter().collect::<Result<Vec<Fit>>>()?;

        if let Some(path) = &self.centres {
            output.files.write(path, |writer| tables::write_centres(writer, &input, &fits))?;
        }
        if let Some(path) = &self.memberships {
            output.files.write(path, |writer| tables::write_memberships(writer, &input, &fits))?;
        }
        let results: Vec<_> = fits.iter_mut().map(|fit| std::mem::take(&mut fit.clustering)).collect();
        let mut report = Report::of_clustering(&input, metric, &results);
        let short = results.iter().filter(|result| (1..self.k).contains(&result.clusters)).count();
        self.warn(&mut report, &input, short, fits.iter().filter(|fit| !fit.converged).count());
        let largest = input.frames.iter().zip(&fits).max_by_key(|(frame, _)| frame.cloud.len());
        report
            .add("variant", algorithm.to_string())
            .add("scheme", largest.map(|(_, fit)| fit.scheme.to_string()))
            .add("iterations", fits.iter().map(|fit| fit.iterations).max())
            .add("converged", fits.iter().all(|fit| fit.converged))
            .add("inertia", fits.iter().map(|fit| fit.inertia).sum::<f64>())
            .add("threads", rayon::current_num_threads())
            .add("simd", vectors.to_string())
            .show("seconds", seconds, report::duration(seconds));
        output.finish(&input, &results, &report)?;
        Ok(crate::Verdict::Done)
    }

    fn algorithm(&self) -> Result<(Algorithm, Metric)> {
        for (option, is_given, variant, name) in [
            ("--decomposition", self.decomposition.is_some(), Variant::KdTree, "kd-tree"),
            ("--fuzziness", self.fuzziness.is_some(), Variant::Fuzzy, "fuzzy"),
            ("--memberships", self.memberships.is_some(), Variant::Fuzzy, "fuzzy"),
        ] {
            ensure!(!is_given || self.variant == variant, "{option} needs --variant {name}");
        }
        let algorithm = match self.variant {
            Variant::Lloyd => Algorithm::Lloyd,
            Variant::KdTree => Algorithm::KdTree(self.decomposition.unwrap_or_default()),
            Variant::Median => Algorithm::Median,
            Variant::Fuzzy => Algorithm::Fuzzy { fuzziness: self.fuzziness.unwrap_or(USUAL_FUZZINESS) },
        };
        let metric = if self.variant == Variant::Median { Metric::Manhattan } else { Metric::Euclidean };
        ensure!(
            self.metric.is_none_or(|asked| asked == metric),
            "--metric does not suit --variant {algorithm}: median measures manhattan distances, and the others euclidean"
        );
        Ok((algorithm, metric))
    }

    fn fit(&self, settings: &KMeans, frame: &Frame, framed: bool) -> Result<Fit> {
        let fit = |settings: &KMeans| with_points!(&frame.cloud, |points| settings.fit(points));
        let result = match fit(settings) {
            // One thin frame must not stop a whole recording.
            Err(Error::TooFewPoints { points, .. }) if framed => {
                fit(&settings.clone().k(points).seeding(Seeding::Random))
            }
            result => result,
        };
        if framed { result.with_context(|| format!("frame {}", report::printable(&frame.name))) } else { Ok(result?) }
    }

    /// Takes how many frames have fewer than k clusters, and how many did not converge.
    fn warn(&self, report: &mut Report, input: &Input, short: usize, unfinished: usize) {
        let place = |frames| if input.framed { format!(" in {}", counted(frames, "frame")) } else { String::new() };
        if short > 0 {
            let or = if self.variant == Variant::Fuzzy { ", or a cluster is no point's first choice" } else { "" };
            report.warn(format!("fewer than {} clusters{}: there are fewer distinct points{or}", self.k, place(short)));
        }
        if unfinished > 0 {
            report.warn(format!("stopped at --max-iter {} without converging{}", self.max_iter, place(unfinished)));
        }
    }
}
