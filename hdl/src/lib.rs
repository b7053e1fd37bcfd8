//! Generates parameterised Verilog for DBSCAN cores: a checked configuration in, files out.
//!
//! ```
//! use fpga_dbscan_hdl::{Arch, Settings};
//!
//! let settings = Settings { arch: Some(Arch::Paper), pes: Some(8), dims: Some(3), ..Settings::default() };
//! let config = settings.check()?;
//! for file in config.rtl() {
//!     println!("{}: {} bytes", file.path, file.text.len());
//! }
//! assert!(config.rtl().iter().any(|file| file.path == "rtl/dbscan.v"));
//!
//! let error = Settings { pes: Some(0), ..settings }.check().unwrap_err();
//! assert_eq!(error.to_string(), "pes must be from 1 to 1024, not 0");
//! # Ok::<(), fpga_dbscan_hdl::ConfigError>(())
//! ```

#[macro_use]
mod file;

mod architecture;
mod beats;
mod bench;
pub mod board;
mod config;
mod datapath;
mod example;
mod front_end;
mod integration;
mod paper;
mod ports;
pub mod protocol;
mod registers;
#[cfg(feature = "rust-hdl")]
pub mod rust_hdl;
mod shell;
mod sweep;
mod system;
mod verilog;

pub use architecture::Memory;
pub use beats::{Beats, ClusterBeat, Field, Flags, LabelBeat};
pub use bench::TestFrame;
pub use config::{Arch, Config, ConfigError, FrontEndSettings, Settings, limits};
pub use file::File;
pub use fpga_dbscan_metric::{Metric, Order};
pub use front_end::FrontEnd;
pub use paper::PaperTiming;
pub use ports::{Direction, Port};
pub use sweep::SweepPlan;
