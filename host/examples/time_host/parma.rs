//! `EPS MIN_PTS METRIC`

use std::path::Path;

use fpga_dbscan_host::parma::Parma;
use fpga_dbscan_host::{io, with_points};

use crate::{Seconds, least_seconds};

pub fn time(file: &Path, arguments: &[&str]) -> Seconds {
    let [eps, min_pts, metric] = arguments else { return Err("expected EPS MIN_PTS METRIC".into()) };
    let table = io::read(file, &io::ReadOptions::default())?;
    let parma = Parma::new(eps.parse()?, min_pts.parse()?)?.metric(metric.parse()?);
    Ok(with_points!(&table.cloud, |points| least_seconds(|| parma.cluster(points))))
}
