//! `sim`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use fpga_dbscan_sim::bench::Traffic;
use fpga_dbscan_sim::verilator::Verilator;

use crate::hardware::{self, Clock, Simulated, Simulation, Workload};
use crate::plot::{Axis, Bar, Bars, Chart, Curves, Mark, Series};
use crate::report::{Report, counted, duration, grouped, significant};
use crate::{Verdict, board, input, output};

/// Simulate the Verilog in Verilator, and check it against the golden model
///
/// What the Core options leave unsaid is sized from the points. Several frames go back to back through one core.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fpga-dbscan sim corners.csv --eps 25 --min-pts 80 -o labels.csv
  fpga-dbscan sim scan.bin --eps 0.5 --min-pts 10 --crop z=-1.4.. --clusters objects.csv --plot scan.png
  fpga-dbscan sim radar.csv --frames 'Scan #' --eps 0.4 --min-pts 3 --config core.toml
  fpga-dbscan sim --board ulx3s --serve")]
#[command(
    mut_arg("files", |files| files.required(false).required_unless_present("serve")),
    mut_arg("serve", |serve| serve.conflicts_with_all(ONLY_WITH_POINTS))
)]
pub struct Args {
    #[command(flatten)]
    input: input::Args,

    #[command(flatten)]
    density: hardware::Density,

    #[command(flatten)]
    core: hardware::Args,

    #[command(flatten)]
    clock: Clock,

    #[command(flatten)]
    rtl: hardware::Rtl,

    #[command(flatten)]
    streams: Streams,

    #[command(flatten)]
    output: output::Args,

    /// Write a trace of every signal: .vcd
    #[arg(long, value_name = "FILE", value_parser = |text: &str| output::path_ending(text, &["vcd"]))]
    vcd: Option<PathBuf>,

    #[command(flatten)]
    serve: board::Serve,
}

const ONLY_WITH_POINTS: [&str; 11] =
    ["files", "eps", "min_pts", "rtl", "idle", "back_pressure", "cycle_budget", "output", "clusters", "plot", "vcd"];

#[derive(clap::Args)]
#[command(next_help_heading = "Test bench")]
struct Streams {
    /// The percentage of cycles in which no point is offered
    #[arg(long, value_name = "PERCENT", default_value_t, value_parser = clap::value_parser!(u8).range(..100))]
    idle: u8,

    /// The percentage of cycles in which the output streams are not ready
    #[arg(long, value_name = "PERCENT", default_value_t, value_parser = clap::value_parser!(u8).range(..100))]
    back_pressure: u8,

    /// Have the core give up a frame that is not clustered so many cycles after its first point; 0 for never
    /// [default: the key of --config, or 0]
    #[arg(long, value_name = "CYCLES")]
    cycle_budget: Option<u32>,

    /// Decides which cycles are idle, and what registers and memories hold at power-up
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

impl Args {
    pub fn run(self) -> Result<Verdict> {
        let core = self.rtl.core(&self.core);
        let settings = self.clock.apply(core.settings()?);
        if self.serve.serve {
            return self.serve.run(&settings, self.streams.seed, self.output.json);
        }
        let density = self.density.or_keys_of(&settings)?;
        ensure!(
            self.output.clusters.is_none() || settings.max_clusters != Some(0),
            "--clusters writes the core's cluster table, and max_clusters = 0 leaves that out"
        );
        let mut output = self.output.check(&self.input)?;
        core.config.iter().try_for_each(|path| output.files.protect(path))?;
        let trace = self.vcd.as_ref().map(|path| output.files.stage(path)).transpose()?;
        let verilator = Verilator::find()?;
        let input = self.input.load()?;
        let workload = Workload::new(&settings, &input, density)?;

        let Streams { idle, back_pressure, cycle_budget, seed } = self.streams;
        let traffic = Traffic { idle, back_pressure, ..Traffic::default() };
        let cycle_budget = cycle_budget.or(settings.cycle_budget).unwrap_or(0);
        let simulation = Simulation { traffic, cycle_budget, seed, trace };
        let run = simulation.run(&verilator, self.rtl.design(&workload.config)?, &workload)?;

        let outcomes = run.outcomes.iter().enumerate();
        let results: Vec<_> = outcomes.map(|(index, outcome)| workload.clustering(index, &outcome.labels)).collect();
        let mut report = Report::of_clustering(&input, workload.config.metric(), &results);
        workload.describe(&mut report);
        let charts = describe_cycles(&mut report, &workload, &run);
        let verified = describe_verdict(&mut report, &workload, &run);
        if !verified {
            // The trace is what explains a failure; labels that are wrong or missing are not written.
            output.files.commit()?;
            report.print(self.output.json)?;
            return Ok(Verdict::Failed);
        }
        let tables = run.outcomes.iter().map(|outcome| outcome.table.iter().map(|row| workload.summary(row)).collect());
        (output.summaries, output.charts) = (Some(tables.collect()), charts);
        output.finish(&input, &results, &report)?;
        Ok(Verdict::Done)
    }
}

/// Adds how long the core took, and returns the same as charts.
fn describe_cycles(report: &mut Report, workload: &Workload<'_>, run: &Simulated) -> Vec<Chart> {
    let (config, cycles) = (&workload.config, run.cycles());
    let Some((index, slowest)) = run.outcomes.iter().enumerate().rev().max_by_key(|(_, outcome)| outcome.cycles) else {
        report.data("cycles", None::<u64>);
        return Vec::new();
    };
    let per_point = (workload.points() > 0).then(|| cycles as f64 / workload.points() as f64);
    let rate = per_point.map(|rate| format!(", {} a point", significant(rate, 4))).unwrap_or_default();
    report.show("cycles", cycles, grouped(cycles) + &rate).data("cycles_per_point", per_point);
    report.data("seconds", Clock::seconds(config, cycles)).line("time", Clock::time(config, cycles));
    report.data("clock_mhz", config.clock_mhz()).data("clock_source", "assumed");

    let largest = workload.frames.iter().map(|frame| frame.rows.len() as u32).max().unwrap_or(0);
    report.data("worst_case_cycles", config.worst_case_cycles(largest));

    let totals = (0..slowest.phases.len()).map(|phase| run.outcomes.iter().map(|it| it.phases[phase]).sum::<u64>());
    let phases: Vec<_> = config.phases().into_iter().zip(totals).filter(|phase| phase.1 > 0).collect();
    let total: u64 = phases.iter().map(|phase| phase.1).sum();
    let share = |cycles: u64| format!("{:.0} %", 100.0 * cycles as f64 / total as f64);
    let shares = phases.iter().filter(|phase| 200 * phase.1 > total).map(|&(name, it)| format!("{name} {}", share(it)));
    let object: serde_json::Map<_, _> = phases.iter().map(|&(name, cycles)| (name.into(), cycles.into())).collect();
    report.show("phases", object, shares.collect::<Vec<_>>().join(", "));
    let bar = |&(name, cycles): &(&str, u64)| Bar {
        name: name.to_owned(),
        value: cycles as f64,
        text: format!("{} ({})", grouped(cycles), share(cycles)),
    };
    let (title, bars) = ("Where the cycles go".to_owned(), phases.iter().map(bar).collect());
    let mut charts = vec![Chart::Bars(Bars { title, axis: Axis::linear("cycles"), bars })];

    if workload.input.framed {
        let (name, points) = (&workload.input.frames[index].name, workload.frames[index].rows.len());
        let time = Clock::time(config, slowest.cycles);
        let text = format!("{name}: {}, {} cycles, {time}", counted(points, "point"), grouped(slowest.cycles));
        let object = serde_json::json!({ "name": name, "points": points, "cycles": slowest.cycles });
        let frame_cycles: Vec<_> = run.outcomes.iter().map(|outcome| outcome.cycles).collect();
        report.show("slowest_frame", object, text).data("frame_cycles", &frame_cycles);
        let points = (1..).map(f64::from).zip(frame_cycles.iter().map(|&cycles| cycles as f64)).collect();
        charts.push(Chart::Curves(Curves {
            title: "Cycles of each frame".into(),
            x: Axis::linear("frame, in the order of the input"),
            y: Axis::linear("cycles"),
            series: vec![Series { name: "cycles".into(), points }],
            marks: vec![Mark { label: "slowest".into(), x: (index + 1) as f64, y: slowest.cycles as f64 }],
        }));
    }
    report.data("simulation_seconds", run.seconds).line("simulated in", duration(run.seconds));
    charts
}

/// Adds the flags and the verdict, and returns whether every frame has the golden labels.
fn describe_verdict(report: &mut Report, workload: &Workload<'_>, run: &Simulated) -> bool {
    let frames = || run.outcomes.iter().zip(&workload.input.frames);
    let full = frames().filter(|(outcome, _)| outcome.flags.table_full).count();
    let late: Vec<_> =
        frames().filter(|(outcome, _)| outcome.flags.over_budget).map(|(_, frame)| &frame.name).collect();
    report.data("table_full", full).data("over_budget", late.len());
    if full > 0 {
        let (frames, rows) = (counted(full, "frame"), workload.config.max_clusters());
        report
            .warn(format!("the cluster table holds only the first {rows} clusters of {frames}; the labels are exact"));
    }
    let given_up =
        |first| format!("the core gave up {} at the cycle budget, first {first}", counted(late.len(), "frame"));
    hardware::describe_verdict(report, run.fault.clone().or(late.first().map(given_up)), "equal to")
}
