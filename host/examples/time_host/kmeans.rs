//! `K`

use std::path::Path;

use fpga_dbscan_host::kmeans::KMeans;
use fpga_dbscan_host::{io, with_points};

use crate::{Seconds, least_seconds};

pub fn time(file: &Path, arguments: &[&str]) -> Seconds {
    let [k] = arguments else { return Err("expected K".into()) };
    let table = io::read(file, &io::ReadOptions::default())?;
    let kmeans = KMeans::new(k.parse()?);
    Ok(with_points!(&table.cloud, |points| least_seconds(|| kmeans.fit(points))))
}
