//! What the commands that deal with a core have in common.

mod density;
mod options;
mod progress;
mod rounding;
mod rtl;
mod shell;
mod simulation;
mod verdict;
mod workload;

pub use density::Density;
pub use options::{Args, Clock, add_core_keys, core_in_words, describe_core};
pub use progress::Progress;
pub use rounding::{Range, is_exact_on_cpu, on_cpu};
pub use rtl::Rtl;
pub use shell::quoted;
pub use simulation::{Simulated, Simulation};
pub use verdict::describe_verdict;
pub use workload::Workload;
