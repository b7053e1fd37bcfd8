//! What the commands that deal with a core have in common.

mod clock;
mod density;
mod describe;
mod options;
mod progress;
mod rounding;
mod rtl;
mod shell;
mod simulation;
mod workload;

pub use clock::Clock;
pub use density::Density;
pub use describe::{add_core_keys, core_in_words, describe_core, describe_verdict};
pub use options::Args;
pub use progress::Progress;
pub use rounding::{Range, is_exact_on_cpu, on_cpu};
pub use rtl::Rtl;
pub use shell::quoted;
pub use simulation::{Simulated, Simulation};
pub use workload::Workload;
