//! Whether the hardware was right.

use crate::report::Report;

/// Adds the first thing that went wrong, or else what `agrees`. Returns whether all is well.
pub fn describe_verdict(report: &mut Report, failure: Option<String>, agrees: &str) -> bool {
    match &failure {
        Some(failure) => report.show("verified", false, format!("no: {failure}")).data("failure", failure),
        None => report.show("verified", true, format!("yes, {agrees} the golden model")),
    };
    failure.is_none()
}
