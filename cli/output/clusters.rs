//! The table that `--clusters` writes.

use std::io::Write;

use anyhow::Result;
use fpga_dbscan_host::io::spreadsheet_text;
use fpga_dbscan_host::summary::Summary;
use rayon::prelude::*;

use crate::input::{Frame, Input};

/// The frames that a thread takes at a time.
const BLOCK_FRAMES: usize = 256;

/// Writes a row per cluster, frame after frame. `summaries` gives those of a frame by its index.
pub fn write(mut writer: impl Write, input: &Input, summaries: impl Fn(usize) -> Vec<Summary> + Sync) -> Result<()> {
    let mut header = vec!["cluster".to_owned(), "count".to_owned()];
    for what in ["centre", "min", "max"] {
        header.extend(input.columns.iter().map(|column| format!("{what}_{column}")));
    }
    header.extend(input.framed.then(|| "frame".to_owned()));
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(header)?;
    writer.write_all(&table.into_inner()?)?;

    let block = |(at, frames): (usize, &[Frame])| {
        let mut table = csv::Writer::from_writer(Vec::new());
        for (index, frame) in (at * BLOCK_FRAMES..).zip(frames) {
            write_frame(&mut table, &summaries(index), input.framed.then(|| spreadsheet_text(&frame.name)).as_deref())?;
        }
        Ok(table.into_inner()?)
    };
    let blocks: Vec<Vec<u8>> = input.frames.par_chunks(BLOCK_FRAMES).enumerate().map(block).collect::<Result<_>>()?;
    Ok(blocks.iter().try_for_each(|block| writer.write_all(block))?)
}

fn write_frame(table: &mut csv::Writer<Vec<u8>>, summaries: &[Summary], name: Option<&str>) -> Result<()> {
    let mut digits = zmij::Buffer::new();
    for (number, Summary { count, centre, min, max }) in summaries.iter().enumerate() {
        for &value in [number as f64, *count as f64].iter().chain(centre).chain(min).chain(max) {
            let text = digits.format(value);
            table.write_field(text.strip_suffix(".0").unwrap_or(text))?;
        }
        table.write_record(name)?;
    }
    Ok(())
}
