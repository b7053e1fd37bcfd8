//! `--clock-mhz`.

use fpga_dbscan_hdl::{Config, Settings};

use crate::input::positive;
use crate::report::duration;

/// The clock that turns cycles into time.
#[derive(clap::Args, Clone, Copy, Debug)]
#[command(next_help_heading = "Core")]
pub struct Clock {
    /// The clock to assume for times; `build` finds what a board reaches [default: 100]
    #[arg(long, value_parser = positive, allow_hyphen_values = true, value_name = "MHZ")]
    clock_mhz: Option<f64>,
}

impl Clock {
    /// Puts the flag in place of the key.
    pub fn apply(self, settings: Settings) -> Settings {
        Settings { clock_mhz: self.clock_mhz.or(settings.clock_mhz), ..settings }
    }

    pub fn seconds(config: &Config, cycles: u64) -> f64 {
        cycles as f64 / (config.clock_mhz() * 1e6)
    }

    /// A time, and where its clock comes from.
    pub fn time(config: &Config, cycles: u64) -> String {
        format!("{} at an assumed {} MHz", duration(Self::seconds(config, cycles)), config.clock_mhz())
    }
}
