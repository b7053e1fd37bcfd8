//! What a report says of a core, and of whether it was right.

use fpga_dbscan_hdl::Config;

use crate::report::{Report, counted, grouped};

/// Adds a line that names the core, and its keys to the JSON.
pub fn describe_core(report: &mut Report, config: &Config) {
    add_core_keys(report.line("core", core_in_words(config)), config);
}

pub fn core_in_words(config: &Config) -> String {
    let (pes, points) = (counted(config.pes() as usize, "PE"), grouped(config.max_points().into()));
    format!("{}, {pes}, {} x {} bits, up to {points} points", config.arch(), config.dims(), config.width())
}

/// Adds the core to the JSON alone.
pub fn add_core_keys(report: &mut Report, config: &Config) {
    report.data("arch", config.arch()).data("pes", config.pes()).data("width", config.width());
    report.data("max_points", config.max_points()).data("max_clusters", config.max_clusters());
}

/// Adds the first thing that went wrong, or else what `agrees`. Returns whether all is well.
pub fn describe_verdict(report: &mut Report, failure: Option<String>, agrees: &str) -> bool {
    match &failure {
        Some(failure) => report.show("verified", false, format!("no: {failure}")).data("failure", failure),
        None => report.show("verified", true, format!("yes, {agrees} the golden model")),
    };
    failure.is_none()
}
