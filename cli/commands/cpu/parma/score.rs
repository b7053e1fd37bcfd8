//! `--score`: agreement with an exact clustering.

use fpga_dbscan_host::score::Agreement;
use fpga_dbscan_host::{Clustering, Label, with_points};
use rayon::prelude::*;

use crate::input::{Frame, Input};
use crate::report::Report;

/// Adds both scores. Those of several frames are the means of the frames' own, weighted by their points.
pub fn score(
    report: &mut Report,
    (prefix, baseline): (&str, &str),
    input: &Input,
    results: &[Clustering],
    exact: &(dyn Fn(&Frame) -> Clustering + Sync),
) {
    let agree = |(frame, result): (&Frame, &Clustering)| {
        // Cropped and invalid points are noise to both, and would only flatter the score.
        let valid = |row: &usize| with_points!(&frame.cloud, |points| points.row(*row)[0].is_finite());
        let kept = |labels: &[Label]| (0..labels.len()).filter(valid).map(|row| labels[row]).collect::<Vec<_>>();
        let ours = kept(&result.labels);
        (ours.len() as f64, Agreement::between(&ours, &kept(&exact(frame).labels)))
    };
    let frames: Vec<(f64, Agreement)> = input.frames.par_iter().zip(results).map(agree).collect();
    let points = frames.iter().map(|frame| frame.0).sum::<f64>().max(1.0);
    let indices =
        [("rand_index", Agreement::rand_index as fn(&_) -> _), ("adjusted_rand_index", Agreement::adjusted_rand_index)];
    for (key, index) in indices {
        let mean = 1.0 - frames.iter().map(|(weight, frame)| weight / points * (1.0 - index(frame))).sum::<f64>();
        report.show(&format!("{prefix}{key}"), mean, format!("{mean:.6} against {baseline}"));
    }
}
