//! `explore`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use fpga_dbscan_hdl::board::Board;
use fpga_dbscan_hdl::{Arch, Settings};
use fpga_dbscan_sim::fixed::FEWEST_STEPS;
use fpga_dbscan_sim::sizing::{self, Candidate};

use crate::hardware::{self, Clock, Progress, Range, Workload};
use crate::output::{self, Files};
use crate::plot::{self, Axis, Chart, Curves, Mark, Series};
use crate::report::{Cell, Report, counted, duration, grouped, significant};
use crate::{Verdict, board, input};

/// Whose units resources are counted in, when no board is named.
const DEFAULT_BOARD: &str = "ulx3s";

/// Predict cycles and resources over PE counts, and recommend a core
///
/// Both architectures are tried, unless --arch names one, and every power of two of PEs, unless --pes names a count.
/// With several frames, the slowest counts. The recommended core is the smallest that is within 10 % of the fastest,
/// among those that fit the board.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fpga-dbscan explore corners.csv --eps 25 --min-pts 80 --plot pes.png
  fpga-dbscan explore radar.csv --frames frame --eps 0.4 --min-pts 3 --board tangnano20k --live -o core.toml")]
pub struct Args {
    #[command(flatten)]
    input: input::Args,

    #[command(flatten)]
    density: hardware::Density,

    #[arg(long, value_name = "NAME", help = board::help(), help_heading = "Core")]
    board: Option<String>,

    #[command(flatten)]
    core: hardware::Args,

    #[command(flatten)]
    clock: Clock,

    /// Size for a live sensor: fix the step and origin for twice the span of these points, and record eps and min-pts
    #[arg(long, help_heading = "Core")]
    live: bool,

    /// Write the recommended core: .toml
    #[arg(short, long, value_name = "FILE", value_parser = |text: &str| output::path_ending(text, &["toml"]))]
    #[arg(help_heading = "Output")]
    output: Option<PathBuf>,

    /// Draw time and LUTs against PEs: .svg or .png
    #[arg(long, value_name = "FILE", value_parser = plot::path, help_heading = "Output")]
    plot: Option<PathBuf>,

    /// Print the report as one JSON object
    #[arg(long, help_heading = "Output")]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<Verdict> {
        let board = board::load(self.board.as_deref().unwrap_or(DEFAULT_BOARD))?;
        let must_fit = self.board.is_some();
        let mut given = self.clock.apply(self.core.settings()?);
        let density = self.density.or_keys_of(&given)?;
        if must_fit {
            given.clock_mhz = Some(board.design(&given)?.config().clock_mhz());
        }
        let board_file = self.board.as_deref().and_then(board::file);
        let mut files = Files::new(self.input.files.iter().chain(&self.core.config).chain(&board_file));
        self.output.iter().chain(&self.plot).try_for_each(|path| files.reserve(path))?;
        let input = self.input.load()?;

        let progress = Progress::new("rounding the points");
        let range = if self.live { Range::Doubled } else { Range::Points };
        let workload = Workload::reaching(range, &given, &input, density)?;
        let frames: Vec<_> = workload.frames.iter().map(|frame| (&frame.frame, &frame.golden)).collect();
        let core = recorded(&workload, self.live.then_some(density));
        let mut candidates = Vec::new();
        for arch in given.arch.map_or(vec![Arch::Sweep, Arch::Paper], |arch| vec![arch]) {
            progress.set(format!("counting the {arch} core's cycles"));
            let mut config = Settings { arch: Some(arch), ..core.clone() }.check()?;
            if must_fit && given.max_points.is_none() {
                config =
                    sizing::trim_capacity(config, frames.iter().map(|frame| frame.0.len()).max().unwrap_or(0), &board);
            }
            let counts =
                self.core.pes.map_or_else(|| sizing::pe_counts(&config, must_fit.then_some(&board)), |pes| vec![pes]);
            candidates.extend(sizing::candidates(&config, &counts, &frames, &board));
        }
        drop(progress);
        let Some(best) = sizing::best(candidates.iter().filter(|candidate| candidate.fits || !must_fit)) else {
            return refuse(&board, &candidates[0]);
        };

        let results: Vec<_> =
            frames.iter().enumerate().map(|(index, frame)| workload.clustering(index, frame.1)).collect();
        let mut report = Report::of_clustering(&input, workload.config.metric(), &results);
        workload.describe_rounding(&mut report);
        describe_candidates(&mut report, &candidates, &board, must_fit);
        describe_best(&mut report, best, &workload);
        if let Some(path) = &self.output {
            files.write_bytes(path, best.config.to_toml())?;
        }
        if let Some(path) = &self.plot {
            plot::draw(&mut files, path, &charts(&candidates, best, &board))?;
        }
        files.commit()?;
        report.print(self.json)?;
        Ok(Verdict::Done)
    }
}

fn refuse(board: &Board, smallest: &Candidate) -> Result<Verdict> {
    let (config, title) = (&smallest.config, board.title());
    let needs = smallest.resources.named().into_iter().zip(sizing::usable(board).named());
    let short = needs.filter(|(needed, usable)| needed.2 > usable.2);
    let short: Vec<_> =
        short.map(|((_, what, needed), (.., usable))| format!("{needed} {what} of {usable} usable")).collect();
    let holds = board.largest_frame(config).filter(|&points| points < config.max_points());
    bail!(
        "no core for these points fits the {title}: with {} of {} x {} bits, it takes {}{}; --crop, --columns and \
         --width make it smaller",
        counted(config.pes() as usize, "PE"),
        config.dims(),
        config.width(),
        short.join(" and "),
        holds.map(|points| format!(", and the memories hold {} points", grouped(points.into()))).unwrap_or_default()
    )
}

/// The core to write. Its range stays free for other points, unless it is for a `live` sensor or has a coarse step,
/// which a fixed width alone would refuse.
fn recorded(workload: &Workload<'_>, live: Option<input::Density>) -> Settings {
    let (config, scale, mut settings) = (&workload.config, &workload.scale, workload.config.settings());
    let coarse = config.step().is_none() && scale.step() != 1.0 && scale.steps_to_eps().round() < FEWEST_STEPS.into();
    if config.origin().is_none() && (coarse || live.is_some()) {
        (settings.step, settings.origin) = (Some(scale.step()), Some(workload.origin()));
    }
    if let Some(density) = live {
        (settings.eps, settings.min_pts) = (Some(density.eps), Some(density.min_pts as u32));
    }
    settings
}

fn by_arch(candidates: &[Candidate]) -> impl Iterator<Item = &[Candidate]> {
    candidates.chunk_by(|a, b| a.config.arch() == b.config.arch())
}

fn describe_candidates(report: &mut Report, candidates: &[Candidate], board: &Board, must_fit: bool) {
    let row = |candidate: &Candidate| {
        let (config, seconds) = (&candidate.config, Clock::seconds(&candidate.config, candidate.cycles));
        let mut cells = vec![Cell::new(config.arch()), Cell::new(config.pes()), Cell::new(candidate.cycles)];
        cells.push(Cell::shown(seconds, duration(seconds)));
        cells.extend(candidate.resources.named().map(|(.., count)| Cell::new(count)));
        cells.extend(must_fit.then(|| Cell::new(candidate.fits)));
        cells
    };
    let mut columns = vec![("arch", "core"), ("pes", "PEs"), ("cycles", "cycles"), ("seconds", "time")];
    columns.extend(board.capacity().named().map(|(key, heading, _)| (key, heading)));
    columns.extend(must_fit.then_some(("fits", "fits")));
    report.table("candidates", &columns, candidates.iter().map(row).collect());

    let capacity = board.capacity().named().map(|(_, what, count)| format!("{} {what}", grouped(count))).join(", ");
    let limit = if must_fit { format!("which has {capacity}") } else { "but not limited to it (see --board)".into() };
    report.data("board", must_fit.then(|| board.title()));
    report.line("resources", format!("estimated for the {}, {limit}", board.part()));

    let knees = by_arch(candidates).filter(|cores| cores.len() > 1).filter_map(sizing::best);
    let knees: Vec<_> = knees.map(|knee| (knee.config.arch().to_string(), knee.config.pes())).collect();
    if !knees.is_empty() {
        let text: Vec<_> = knees.iter().map(|(arch, pes)| format!("{pes} for the {arch} core")).collect();
        let object: serde_json::Map<_, _> = knees.into_iter().map(|(arch, pes)| (arch, pes.into())).collect();
        let room = if must_fit { ", where there is room for them" } else { "" };
        report.data("enough_pes", object).line("PEs stop paying", format!("past {}{room}", text.join(", and ")));
    }
}

fn describe_best(report: &mut Report, best: &Candidate, workload: &Workload<'_>) {
    let (config, cycles) = (&best.config, best.cycles);
    report.line("recommended", hardware::core_in_words(config));
    hardware::add_core_keys(report, config);
    let detail = match workload.points() {
        _ if workload.frames.len() > 1 => " in the slowest frame".into(),
        0 => String::new(),
        points => format!(", {} a point", significant(cycles as f64 / points as f64, 4)),
    };
    report.show("cycles", cycles, grouped(cycles) + &detail).data("seconds", Clock::seconds(config, cycles));
    report
        .line("time", Clock::time(config, cycles))
        .data("clock_mhz", config.clock_mhz())
        .data("clock_source", "assumed");
    best.resources.named().into_iter().for_each(|(key, _, count)| _ = report.data(key, count));
}

fn charts(candidates: &[Candidate], best: &Candidate, board: &Board) -> [Chart; 2] {
    let chart = |title: String, unit: &str, value: fn(&Candidate) -> f64| {
        let point = |candidate: &Candidate| (f64::from(candidate.config.pes()), value(candidate));
        let series = |cores: &[Candidate]| Series {
            name: format!("{} core", cores[0].config.arch()),
            points: cores.iter().map(point).collect(),
        };
        let marks = vec![Mark { label: "recommended".into(), x: point(best).0, y: point(best).1 }];
        Chart::Curves(Curves {
            title,
            x: Axis::log("PEs"),
            y: Axis::log(unit),
            series: by_arch(candidates).map(series).collect(),
            marks,
        })
    };
    let time = format!("Time for a frame, at an assumed {} MHz", best.config.clock_mhz());
    [
        chart(time, "ms", |candidate| Clock::seconds(&candidate.config, candidate.cycles) * 1e3),
        chart(format!("Estimated logic on the {}", board.part()), "LUTs", |candidate| candidate.resources.luts as f64),
    ]
}
