//! `read`

use std::path::Path;

use fpga_dbscan_host::io;

use crate::{Seconds, least_seconds};

pub fn time(file: &Path, arguments: &[&str]) -> Seconds {
    let ["read"] = arguments else { return Err("expected read".into()) };
    Ok(least_seconds(|| io::read(file, &io::ReadOptions::default())))
}
