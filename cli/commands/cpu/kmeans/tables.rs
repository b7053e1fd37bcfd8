//! The files of centres and of memberships.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use fpga_dbscan_host::io::{self, ReadOptions, spreadsheet_text};
use fpga_dbscan_host::kmeans::Fit;
use fpga_dbscan_host::{Cloud, with_points};
use rayon::prelude::*;

use crate::input::Input;
use crate::report::counted;

/// How many memberships a thread turns into text at a time.
const VALUES_PER_TASK: usize = 1 << 12;

/// The heading of each axis. A bare number would read back as a centre.
fn headings(input: &Input) -> Vec<String> {
    let heading = |name: &String| match name.parse::<f64>() {
        Ok(_) => format!("axis_{name}"),
        Err(_) => spreadsheet_text(name).into_owned(),
    };
    input.columns.iter().map(heading).collect()
}

/// Reads `k` centres in the input's units, and weights them as its points are.
pub fn read_centres(path: &Path, input: &Input, k: usize) -> Result<Cloud> {
    // Columns go by name where the file has the input's names, and by position otherwise.
    let by_name = io::read(path, &ReadOptions { columns: headings(input), ..ReadOptions::default() });
    let centres = match by_name {
        Ok(table) if table.columns.iter().all(|name| name.parse::<usize>().is_err()) => table.cloud,
        _ => io::read(path, &ReadOptions::default())?.cloud,
    };
    let path = path.display();
    ensure!(centres.len() == k, "{path} has {}, but -k is {k}", counted(centres.len(), "centre"));
    let mut values = centres.to_f64();
    values.iter_mut().zip(input.weights.iter().cycle()).for_each(|(value, weight)| *value *= weight);
    Ok(Cloud::F64 { values, dims: centres.dims() })
}

/// Writes a row per cluster in the input's units, frame after frame.
pub fn write_centres(writer: impl Write, input: &Input, fits: &[Fit]) -> Result<()> {
    let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(writer);
    table.write_record(headings(input).into_iter().chain(input.framed.then(|| "frame".to_owned())))?;
    for (frame, fit) in input.frames.iter().zip(fits) {
        for centre in fit.model.centres().rows() {
            let mut centre = centre.to_vec();
            input.unweight(&mut centre);
            table.serialize((centre, input.framed.then(|| spreadsheet_text(&frame.name)).as_slice()))?;
        }
    }
    Ok(table.flush()?)
}

/// Writes a row per input row, with a column per cluster. Noise, and clusters that a frame lacks, get zeros.
pub fn write_memberships(mut writer: impl Write, input: &Input, fits: &[Fit]) -> Result<()> {
    let mut frames = Vec::new();
    for (frame, fit) in input.frames.iter().zip(fits) {
        let memberships = with_points!(&frame.cloud, |points| fit.model.memberships(points))?;
        frames.push((memberships, frame.cloud.len(), fit.model.centres().len()));
    }
    let rows: Vec<Vec<&[f64]>> = frames
        .iter()
        .map(|(values, points, k)| (0..*points).map(|point| &values[point * k..][..*k]).collect())
        .collect();
    let width = frames.iter().map(|&(_, _, k)| k).fold(1, usize::max);
    writeln!(writer, "{}", (0..width).map(|cluster| format!("cluster_{cluster}")).collect::<Vec<_>>().join(","))?;
    let rows_per_task = VALUES_PER_TASK.div_ceil(width);
    let rows = input.in_row_order(rows.iter().map(Vec::as_slice).collect(), 1);
    for rows in rows.chunks(rows_per_task * 4 * rayon::current_num_threads()) {
        let texts: Vec<Vec<u8>> = rows.par_chunks(rows_per_task).map(|rows| lines(rows, width)).collect();
        texts.iter().try_for_each(|text| writer.write_all(text))?;
    }
    Ok(())
}

/// Rows as CSV, filled up with zeros.
fn lines(rows: &[&[f64]], width: usize) -> Vec<u8> {
    let (mut text, mut digits) = (Vec::with_capacity(rows.len() * width * 24), zmij::Buffer::new());
    for row in rows {
        for column in 0..width {
            text.extend_from_slice(digits.format(row.get(column).copied().unwrap_or(0.0)).as_bytes());
            text.push(if column + 1 < width { b',' } else { b'\n' });
        }
    }
    text
}
