//! `verify`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use fpga_dbscan_hdl::Config;
use fpga_dbscan_sim::verify::{self, Case, Failure, Plan, Tally, Verifier};
use fpga_dbscan_sim::verilator::{self, Design, Verilator};

use crate::Verdict;
use crate::hardware::{self, Progress, quoted};
use crate::output::Files;
use crate::report::{Report, counted, grouped};

/// How long a failure is shrunk for, at most.
const SHRINKING: Duration = Duration::from_secs(30);

/// Lint one configuration, and put it through directed and random frames
///
/// The frames come with idle cycles, back-pressure, resets in mid-frame, cycle budgets and changing parameters, and
/// some are empty or oversized. Registers and memories start random. A failure is shrunk to a small frame, and saved
/// with its trace and the command that repeats it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fpga-dbscan verify --pes 8 --dims 3 --max-points 256
  fpga-dbscan verify --config core.toml --frames 10000 --seed 7")]
pub struct Args {
    /// How many random frames follow the directed ones
    #[arg(long, value_name = "N", default_value_t = Plan::default().frames as u32)]
    frames: u32,

    /// Decides every frame, and the state at each power-up
    #[arg(long, value_name = "N", default_value_t = Plan::default().seed)]
    seed: u64,

    /// The most points of a random frame [default: 200, or more than twice the PEs]
    #[arg(long, value_name = "N", value_parser = crate::input::count)]
    largest_frame: Option<usize>,

    /// Run one saved case.json, and nothing else
    #[arg(long, value_name = "FILE", conflicts_with_all = ["frames", "seed", "largest_frame"])]
    replay: Option<PathBuf>,

    /// Where a failure is saved
    #[arg(short, long, value_name = "DIR", default_value = "verify-failure")]
    output: PathBuf,

    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    core: hardware::Args,

    #[command(flatten)]
    rtl: hardware::Rtl,
}

impl Args {
    pub fn run(self) -> Result<Verdict> {
        let config = self.rtl.core(&self.core).settings()?.check()?;
        let replay = self.replay.as_deref().map(read_case).transpose()?;
        let (verilator, design) = (Verilator::find()?, self.rtl.design(&config)?);
        let mut report = Report::default();
        report.add("metric", config.metric()).data("dims", config.dims());
        hardware::describe_core(&mut report, &config);
        report.add("simulator", verilator.version());

        let progress = Progress::new("linting and compiling the core");
        let (linted, library) = rayon::join(|| verilator.lint(&design), || verilator.build(&design));
        let clean = match linted {
            Ok(()) => true,
            Err(verilator::Error::Tool { output, .. }) => {
                eprintln!("{output}");
                false
            }
            Err(error) => return Err(error.into()),
        };
        report.show("lint", clean, if clean { "clean, with -Wall" } else { "failed: see standard error" });

        let library = library?;
        let verifier = Verifier::new(&library, &config);
        let plan = Plan { seed: self.seed, frames: self.frames as usize, largest_frame: self.largest_frame };
        let frames = AtomicUsize::new(0);
        let passed = |case: &Case| {
            let frames = frames.fetch_add(case.jobs.len(), Ordering::Relaxed) + case.jobs.len();
            progress.set(format!("{} passed", counted(frames, "frame")));
        };
        let result = match &replay {
            Some(case) => verifier.run_case(case, None),
            None => verifier.run(&plan, passed),
        };
        let verified = clean && result.is_ok();
        match result {
            Ok(tally) => describe_tally(&mut report, &tally),
            Err(verify::Error::Failed(failure)) if replay.is_some() => describe_failure(&mut report, &failure),
            Err(verify::Error::Failed(failure)) => {
                progress.set(format!("shrinking a failure: {failure}"));
                let start = Instant::now();
                let failure = verifier.shrink(*failure, || start.elapsed() < SHRINKING);
                describe_failure(&mut report, &failure);
                progress.set("tracing the failure".into());
                match self.save(&verilator, design, &config, &failure) {
                    Ok(command) => report.add("saved", self.output.display().to_string()).add("repeat", command),
                    Err(error) => report.warn(format!("the failure was not saved: {error:#}")),
                };
            }
            Err(error) => return Err(error.into()),
        }
        drop(progress);
        report.data("seed", replay.map_or(self.seed, |case| case.seed)).add("verified", verified).print(self.json)?;
        Ok(if verified { Verdict::Done } else { Verdict::Failed })
    }

    /// Writes the case, its trace and its core, and returns the command that repeats it.
    fn save(&self, verilator: &Verilator, design: Design, config: &Config, failure: &Failure) -> Result<String> {
        fs::create_dir_all(&self.output).with_context(|| format!("cannot make {}", self.output.display()))?;
        let path = |name: &str| self.output.join(name);
        let mut files = Files::new(&self.rtl.core(&self.core).config);
        let core = match &self.rtl.rtl {
            Some(folder) => format!("--rtl {}", quoted(folder)),
            None => {
                files.write_bytes(&path("failing-core.toml"), config.to_toml())?;
                format!("--config {}", quoted(&path("failing-core.toml")))
            }
        };
        let command = format!("fpga-dbscan verify {core} --replay {}", quoted(&path("case.json")));
        files.write_bytes(&path("case.json"), serde_json::to_string(&failure.case)? + "\n")?;
        files.write_bytes(&path("failure.txt"), format!("{failure}\n\n{command}\n"))?;

        let library = verilator.build(&Design { trace: true, effort: verilator::Effort::Low, ..design })?;
        // A build for tracing keeps more signals, so the same seed may power it up in a state that hides the fault.
        let (verifier, trace) = (Verifier::new(&library, config), files.stage(&path("trace.vcd"))?);
        for seed in (0..32).map(|offset| failure.case.seed + offset) {
            match verifier.run_case(&Case { seed, ..failure.case.clone() }, Some(&trace)) {
                Ok(_) => (),
                Err(verify::Error::Failed(_)) => break,
                Err(error) => return Err(error.into()),
            }
        }
        files.commit()?;
        Ok(command)
    }
}

fn read_case(path: &Path) -> Result<Case> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    serde_json::from_str(&text).with_context(|| format!("{} is not a case that `verify` saved", path.display()))
}

fn describe_tally(report: &mut Report, tally: &Tally) {
    let [frames, cycles, labels, clusters, largest] =
        [tally.frames, tally.cycles, tally.labels, tally.clusters, tally.largest_frame].map(grouped);
    report.show("frames", tally.frames, format!("{frames} in {cycles} cycles")).data("tally", tally);
    report.line("labels", format!("{labels} in {clusters} clusters, at most {largest} in a frame"));
    let kinds = [
        (tally.disturbed, "with idle cycles or back-pressure"),
        (tally.empty, "empty"),
        (tally.oversized, "oversized"),
        (tally.table_full, "with a full table"),
        (tally.over_budget, "over budget"),
        (tally.resets, "reset"),
    ];
    report.line("of them", kinds.map(|(count, kind)| format!("{} {kind}", grouped(count))).join(", "));
}

fn describe_failure(report: &mut Report, failure: &Failure) {
    /// Longer frames are left to case.json.
    const SHOWN: usize = 24;
    let frame = &failure.case.jobs[failure.job].frame;
    report.add("failure", failure.to_string()).data("failing_points", frame.len());
    let points: String = frame.points().filter(|_| frame.len() <= SHOWN).map(|point| format!(" {point:?}")).collect();
    let (eps, min_pts) = (frame.threshold, frame.min_pts);
    report.line("frame", format!("eps {eps}, min_pts {min_pts}, {}{points}", counted(frame.len(), "point")));
}
