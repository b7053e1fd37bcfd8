//! `build`.

mod folder;
mod results;
mod tools;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use fpga_dbscan_hdl::board::{Board, Design, Family, Flow, Resources};
use fpga_dbscan_hdl::{File, Settings};

use crate::hardware::{self, Progress, quoted};
use crate::report::{Report, grouped};
use crate::{Verdict, board, input};
use folder::Folder;
use results::Routed;

/// Take a core to a bitstream for a board: synthesis, place and route, and packing
///
/// The core gets a PLL, a reset, status LEDs and the serial port that `run` talks to. What the Core options leave unsaid
/// comes from the board's default core, in place of the defaults below. Xilinx boards get a count of resources by Yosys
/// and a script for Vivado.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fpga-dbscan build --board icebreaker -o build/icebreaker
  fpga-dbscan build --board ulx3s --pes 64 --max-points 16384 --dims 2 --width 16 -o build/ulx3s
  fpga-dbscan build --board my-board.toml --config configs/radar.toml -o build/radar")]
pub struct Args {
    #[arg(long, value_name = "NAME|FILE", help = board::help())]
    board: String,

    /// The folder to write into
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,

    /// The core's clock; the PLL makes the fastest that is not above it [default: the board's]
    #[arg(long, value_parser = input::positive, allow_hyphen_values = true, value_name = "MHZ")]
    clock_mhz: Option<f64>,

    /// The rate of the serial port [default: the board's]
    #[arg(long, value_name = "N")]
    baud: Option<u32>,

    /// Stop after synthesis, with a count of resources
    #[arg(long)]
    synth_only: bool,

    /// Varies the placement, and with it the clock reached, by a few per cent
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=i64::from(i32::MAX)))]
    seed: u32,

    /// Whose builds of Yosys and nextpnr to run
    #[arg(long, value_enum, default_value_t)]
    tools: tools::Choice,

    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    core: hardware::Args,
}

impl Args {
    pub fn run(self) -> Result<Verdict> {
        let board = board::load_at(&self.board, self.baud)?;
        let settings = Settings { clock_mhz: self.clock_mhz, ..Settings::default() }.or(self.core.settings()?);
        let design = board.design(&settings)?;
        board.check_memories(design.config())?;

        let (yosys, flow) = (self.tools.yosys(board.family())?, design.flow(self.seed).filter(|_| !self.synth_only));
        let back_end = |flow: &Flow| self.tools.back_end(flow.place_and_route.tool, flow.pack.tool);
        let back_end = flow.as_ref().map(back_end).transpose()?;
        let (bitstream, synthesis) = (design.bitstream(), design.synthesis());
        let inputs: Vec<_> = self.core.config.iter().cloned().chain(board::file(&self.board)).collect();
        let products = [&Flow::PRODUCTS[..], &[&bitstream]].concat();
        let folder = Folder::new(&self.output, &inputs, &self.sources(&design), &products)?;
        let (work, log) = (folder.work(), folder.failure_log());

        let progress = Progress::new(format!("synthesis by {}", yosys.name()));
        yosys.run(&synthesis, work, &log)?;
        let mut used = results::synthesised(work, board.family())?;
        check_fit(&board, used)?;
        let (mut tools, mut routed) = (vec![yosys.name()], None);
        if let Some((flow, (nextpnr, packer))) = flow.as_ref().zip(back_end) {
            warn_if_crowded(used, board.capacity());
            progress.set(format!("place and route by {}", nextpnr.name()));
            nextpnr.run(&flow.place_and_route, work, &log)?;
            let result = routed.insert(results::routed(work, flow)?);
            used.luts = used.luts.max(result.luts.unwrap_or(0));
            tools.push(nextpnr.name());
            if meets_timing(&design, result) {
                progress.set(format!("packing by {}", packer.name()));
                packer.run(&flow.pack, work, &log)?;
            }
        }
        let stale = folder.commit(&bitstream)?;
        drop(progress);

        let mut report = board::describe(&design);
        if let Some(stale) = stale {
            report.warn(format!("an earlier build's bitstream is now {}", stale.display()));
        }
        report.add("tools", tools);
        describe_resources(&mut report, used, board.capacity());
        let verdict = match &routed {
            Some(routed) => self.describe_routed(&mut report, &design, routed),
            None => self.describe_unrouted(&mut report, &design),
        };
        report.print(self.json)?;
        Ok(verdict)
    }

    /// The design's files, less a `--config` that is the folder's own `core.toml` and already says the same.
    fn sources(&self, design: &Design<'_>) -> Vec<File> {
        let is_unchanged_input = |file: &File| {
            let path = self.output.join(&file.path);
            self.core.config.as_ref().is_some_and(|input| same_file::is_same_file(input, &path).unwrap_or(false))
                && std::fs::read_to_string(&path).is_ok_and(|text| text == file.text)
        };
        design.files().into_iter().filter(|file| !is_unchanged_input(file)).collect()
    }

    fn describe_routed(&self, report: &mut Report, design: &Design<'_>, routed: &Routed) -> Verdict {
        let (clock, fmax, path) = (design.config().clock_mhz(), routed.fmax_mhz, &routed.critical_path);
        let met = meets_timing(design, routed);
        report.line("clock", format!("{clock} MHz; place and route reached {fmax:.1} MHz"));
        let (logic, routing) = (path.logic_ns, path.routing_ns);
        let text = format!("{} to {}: {logic:.2} ns of logic, {routing:.2} ns of routing", path.from, path.to);
        report.data("fmax_mhz", fmax).show("critical_path", path, text).data("timing_met", met);
        if !met {
            let slower = (fmax * 0.95).floor();
            report.show("bitstream", (), "none");
            report.warn(format!("timing is not met: try --clock-mhz {slower}, another --seed, or a smaller core"));
            return Verdict::Failed;
        }
        self.describe_loading(
            report.add("bitstream", self.output.join(design.bitstream()).display().to_string()),
            design,
        );
        Verdict::Done
    }

    fn describe_unrouted(&self, report: &mut Report, design: &Design<'_>) -> Verdict {
        report
            .line("clock", format!("{} MHz, assumed: there has been no place and route", design.config().clock_mhz()));
        report.data("fmax_mhz", ()).data("timing_met", ());
        if design.board().family() != Family::Xilinx7 {
            report.show("bitstream", (), "none, for --synth-only");
            return Verdict::Done;
        }
        report.show("bitstream", (), "none: the counts are Yosys's, and Vivado has not been run");
        let command = format!("cd {} && vivado -mode batch -source vivado.tcl", quoted(&self.output.join("")));
        self.describe_loading(report.show("vivado_command", &command, &command), design);
        Verdict::Done
    }

    fn describe_loading(&self, report: &mut Report, design: &Design<'_>) {
        if let Some(loader) = design.board().loader() {
            let command = format!("openFPGALoader -b {loader} {}", quoted(&self.output.join(design.bitstream())));
            report.add("load_command", command);
        }
        report.line("use with", board::run_command(design.board(), "PORT"));
    }
}

fn meets_timing(design: &Design<'_>, routed: &Routed) -> bool {
    routed.fmax_mhz >= design.config().clock_mhz()
}

fn check_fit(board: &Board, used: Resources) -> Result<()> {
    for ((_, what, used), (_, _, available)) in used.named().into_iter().zip(board.capacity().named()) {
        ensure!(
            used <= available,
            "the design takes {} {what}, and the {} has {}: `fpga-dbscan explore --board` finds a core that fits",
            grouped(used),
            board.title(),
            grouped(available)
        );
    }
    Ok(())
}

/// Packing adds to Yosys's counts, and nextpnr is slow to give up.
fn warn_if_crowded(used: Resources, capacity: Resources) {
    if 4 * used.luts > 3 * capacity.luts || 4 * used.ffs > 3 * capacity.ffs {
        eprintln!("warning: the device is nearly full, so placement may take very long or fail; fewer PEs would help");
    }
}

fn describe_resources(report: &mut Report, used: Resources, capacity: Resources) {
    for ((key, what, used), (_, _, available)) in used.named().into_iter().zip(capacity.named()) {
        let percent = 100.0 * used as f64 / available.max(1) as f64;
        report.data(key, used).line(what, format!("{} of {} ({percent:.0} %)", grouped(used), grouped(available)));
    }
    report.data("capacity", capacity);
}
