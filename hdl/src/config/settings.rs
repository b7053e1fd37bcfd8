//! A configuration as the user gave it: the keys of `core.toml`, each optional and none checked.

use std::fmt;
use std::str::FromStr;

use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};

use super::ConfigError;
use crate::Metric;

/// The version of `core.toml` that this release writes. It reads every version up to this one.
pub(super) const FORMAT: u32 = 1;

/// Which core does the clustering.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Arch {
    /// Sorts on chip and streams only nearby points past the PEs.
    #[default]
    Sweep,
    /// Scicluna and Bouganis's design, which scans the whole frame for every batch of queries.
    Paper,
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Arch {
    type Err = serde::de::value::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::deserialize(text.into_deserializer())
    }
}

/// Declares [`Settings`] and the merging of two of them from one list of keys.
macro_rules! settings {
    ($($(#[$doc:meta])+ $key:ident: $type:ty,)*) => {
        /// What the user asked for. [`Settings::check`] fills in the rest and makes a [`Config`](super::Config).
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct Settings {
            $($(#[$doc])+ pub $key: Option<$type>,)*
        }

        impl Settings {
            /// Takes whatever these settings leave unsaid from `fallback`.
            #[must_use]
            pub fn or(self, fallback: Self) -> Self {
                Self { $($key: self.$key.or(fallback.$key),)* }
            }
        }
    };
}

settings! {
    /// The version of the file format.
    format: u32,
    /// The top module's name, and the prefix of every other. Default `dbscan`.
    name: String,
    /// The architecture. Default sweep.
    arch: Arch,
    /// The distance. Default Manhattan.
    metric: Metric,
    /// Processing elements. Default 16.
    pes: u32,
    /// Coordinates of a point. Default 2.
    dims: u32,
    /// Bits of a coordinate. Default 16.
    width: u32,
    /// Whether coordinates are two's complement. Default false.
    signed: bool,
    /// The largest frame. Default 4096.
    max_points: u32,
    /// Entries of the cluster table; 0 leaves it out. Default an eighth of `max_points`, from 16 to 512.
    max_clusters: u32,
    /// Bits of the tag on `tuser`. Default 8.
    tag_width: u32,
    /// Cycles from an address to its point. Default 2.
    read_latency: u32,
    /// Whether the input memory has one port, behind an address mux. Default false.
    single_port: bool,
    /// Extra registers on the broadcast to the PEs. Default 0.
    broadcast_stages: u32,
    /// Inputs that each stage of a pipelined mux chooses from. Default 4.
    mux_radix: u32,
    /// Entries of each PE's FIFO in the paper core. Default 1024, or what a full frame needs if that is less.
    fifo_depth: u32,
    /// Whether to add the AXI4-Lite register block. Default false, unless there is a front end.
    registers: bool,
    /// The clock in the timing constraints, in MHz. Default 100.
    clock_mhz: f64,
    /// The size of one unit of a coordinate, in the input's units after weights.
    step: f64,
    /// Where coordinate 0 lies on each axis, in the input's units after weights. With `step`, it fixes the range.
    origin: Vec<f64>,
    /// The eps that the registers hold after reset, in the input's units.
    eps: f64,
    /// The min-pts that the registers hold after reset.
    min_pts: u32,
    /// The cycle budget that the registers hold after reset. Default 0, for none.
    cycle_budget: u32,
    /// The front end for raw sensor samples, if there is to be one.
    front_end: FrontEndSettings,
}

/// The `[front_end]` table. Each list has one entry per axis, in the input's units before weights.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FrontEndSettings {
    /// Bits of a raw two's-complement sample. Default 16.
    pub sample_width: Option<u32>,
    /// The size of one count of a raw sample. Default 1.
    pub sample_step: Option<Vec<f64>>,
    /// A factor per axis. Default 1.
    pub weights: Option<Vec<f64>>,
    /// Points outside this box, given as `[lowest, highest]` per axis, are dropped. Default: none are.
    pub keep: Option<Vec<[f64; 2]>>,
    /// Points inside this box are dropped: the vehicle itself, and missing echoes. Default: none are.
    pub drop: Option<Vec<[f64; 2]>>,
}

impl Settings {
    /// Reads a `core.toml`.
    pub fn from_toml(text: &str) -> Result<Self, ConfigError> {
        #[derive(Deserialize)]
        struct Versioned {
            format: Option<u32>,
        }
        // A newer file may have keys that this release does not know: its version is the better complaint.
        match toml::from_str::<Versioned>(text)?.format {
            Some(format) if format > FORMAT => Err(ConfigError::NewerFormat(format)),
            _ => Ok(toml::from_str(text)?),
        }
    }
}
