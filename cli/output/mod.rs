//! The output options, and the files that they write.

mod clusters;
mod files;
mod interrupt;
mod labels;

use std::path::PathBuf;

use anyhow::Result;
use fpga_dbscan_host::io::LabelFormat;
use fpga_dbscan_host::summary::{Summary, summarise};
use fpga_dbscan_host::{Clustering, with_points};

use crate::input::{self, Input};
use crate::plot::{self, Chart, Clusters};
use crate::report::Report;
pub use files::Files;
pub use interrupt::Scratch;

/// Where the results of a clustering go.
#[derive(clap::Args, Clone, Debug, Default)]
#[group(id = "output-options")]
#[command(next_help_heading = "Output")]
pub struct Args {
    /// Write a label per input row: .csv, .npy, .h5, or .ply with a colour per cluster
    #[arg(short, long, value_name = "FILE", value_parser = labels_path)]
    pub output: Option<PathBuf>,

    /// Write the count, centre and extent of each cluster: .csv
    #[arg(long, value_name = "FILE", value_parser = |text: &str| path_ending(text, &["csv"]))]
    pub clusters: Option<PathBuf>,

    /// Draw a picture: .svg or .png
    #[arg(long, value_name = "FILE", value_parser = plot::path)]
    pub plot: Option<PathBuf>,

    /// Print the report as one JSON object
    #[arg(long)]
    pub json: bool,
}

/// Parses the path of an output that must have one of `extensions`.
pub fn path_ending(text: &str, extensions: &[&str]) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    let known = path.extension().is_some_and(|given| extensions.iter().any(|known| given.eq_ignore_ascii_case(known)));
    if known { Ok(path) } else { Err(format!("the name must end in .{}", extensions.join(" or ."))) }
}

fn labels_path(text: &str) -> Result<PathBuf, String> {
    path_ending(text, &LabelFormat::ALL.iter().map(|&(extension, _)| extension).collect::<Vec<_>>())
}

impl Args {
    /// Checks that every output can be written. Call it before any long work.
    pub fn check(&self, input: &input::Args) -> Result<Output> {
        let mut files = Files::new(&input.files);
        for path in [&self.output, &self.clusters, &self.plot].into_iter().flatten() {
            files.reserve(path)?;
        }
        Ok(Output { args: self.clone(), files, summaries: None, charts: Vec::new() })
    }
}

/// Checked outputs that wait for their results.
#[derive(Debug)]
pub struct Output {
    args: Args,
    /// A command adds files of its own here, and they are committed with the rest.
    pub files: Files,
    /// What `--clusters` writes for each frame, in the input's units. Left unset, it is computed from the labels.
    pub summaries: Option<Vec<Vec<Summary>>>,
    /// What `--plot` draws beneath the clusters.
    pub charts: Vec<Chart>,
}

impl Output {
    /// Writes every file from one result per frame, then prints the report.
    pub fn finish(mut self, input: &Input, results: &[Clustering], report: &Report) -> Result<()> {
        if let Some(path) = &self.args.output {
            self.files.write(path, |writer| labels::write(writer, path, input, results))?;
        }
        if let Some(path) = &self.args.clusters {
            let of_frame = |at: usize| match &self.summaries {
                Some(summaries) => summaries[at].clone(),
                None => with_points!(input.frames[at].original(), |points| summarise(points, &results[at])),
            };
            self.files.write(path, |writer| clusters::write(writer, input, of_frame))?;
        }
        if let Some(path) = &self.args.plot {
            self.charts.insert(0, Chart::Clusters(Clusters::new(input, results)));
            plot::draw(&mut self.files, path, &self.charts)?;
        }
        self.files.commit()?;
        report.print(self.args.json)
    }
}
