//! The loaded points of all files, split into frames.

use std::borrow::Cow;
use std::path::Path;

use anyhow::{Result, ensure};
use fpga_dbscan_host::Cloud;
use fpga_dbscan_host::io::{Frames, Table};
use fpga_dbscan_host::summary::Summary;
use rayon::prelude::*;

use super::{Args, Frame};
use crate::report::{counted, printable};

/// All that the input options loaded.
#[derive(Debug)]
pub struct Input {
    /// The frames, in the order of their first rows. There is at least one.
    pub frames: Vec<Frame>,
    /// The name of each axis.
    pub columns: Vec<String>,
    /// The factor of each axis; empty without `--weights`.
    pub weights: Vec<f64>,
    /// How many points have a NaN, infinite or empty coordinate.
    pub invalid: usize,
    /// How many of the others `--crop` cut away.
    pub cropped: usize,
    /// How many rows of text held only separators, and are not points.
    pub empty_rows: usize,
    /// How many points other MPI ranks hold.
    pub points_elsewhere: usize,
    /// Whether the user asked for frames, so that outputs name each row's frame.
    pub framed: bool,
    points: usize,
    /// The frames of the input's rows, in runs: a frame's index, and how many rows in a row it has.
    runs: Vec<(usize, usize)>,
}

impl Input {
    pub(super) fn new(weights: Vec<f64>, framed: bool) -> Self {
        Self {
            frames: vec![],
            columns: vec![],
            weights,
            invalid: 0,
            cropped: 0,
            empty_rows: 0,
            points_elsewhere: 0,
            framed,
            points: 0,
            runs: vec![],
        }
    }

    /// The number of points in all frames.
    pub fn points(&self) -> usize {
        self.points
    }

    /// The number of axes.
    pub fn dims(&self) -> usize {
        self.columns.len()
    }

    /// The one frame of a command that cannot take several.
    pub fn only_frame(&self) -> Result<&Frame> {
        ensure!(self.frames.len() == 1, "this command takes one frame, and the input has {}", self.frames.len());
        Ok(&self.frames[0])
    }

    /// Joins `width` values per point, given frame by frame, in the order of the input's rows.
    pub fn in_row_order<'a, T: Clone>(&self, mut frames: Vec<&'a [T]>, width: usize) -> Cow<'a, [T]> {
        if let [only] = frames[..] {
            return Cow::Borrowed(only);
        }
        let mut rows = Vec::with_capacity(self.points() * width);
        for &(frame, count) in &self.runs {
            rows.extend_from_slice(frames[frame].split_off(..count * width).expect("a value for every point"));
        }
        Cow::Owned(rows)
    }

    /// The frame of each of the input's rows.
    pub fn frames_of_rows(&self) -> Frames {
        let of_row = self.runs.iter().flat_map(|&(frame, count)| std::iter::repeat_n(frame as u32, count));
        Frames { names: self.frames.iter().map(|frame| frame.name.clone()).collect(), of_row: of_row.collect() }
    }

    /// Takes weighted coordinates back to the input's units.
    pub fn unweight(&self, point: &mut [f64]) {
        point.iter_mut().zip(&self.weights).for_each(|(value, weight)| *value /= weight);
    }

    /// Takes the summary of weighted points back to the input's units.
    pub fn unweight_summary(&self, summary: &mut Summary) {
        for point in [&mut summary.centre, &mut summary.min, &mut summary.max] {
            self.unweight(point);
        }
    }

    /// Adds the frames of one file.
    pub(super) fn append(&mut self, path: &Path, table: Table, args: &Args) -> Result<()> {
        let (crops, several) = (&args.crop, args.files.len() > 1);
        self.agree_on_columns(path, &table, !args.columns.is_empty())?;
        self.empty_rows += table.empty_rows;
        self.points += table.cloud.len();
        let inside = |row: usize| crops.iter().zip(&table.extra).all(|(crop, column)| crop.keeps(column, row));
        let (first, cropping) = (self.frames.len(), !crops.is_empty());
        let frames = match table.frames {
            _ if table.cloud.is_empty() => vec![Frame::empty(path.display().to_string(), self.dims())],
            None => {
                self.runs.push((first, table.cloud.len()));
                vec![Frame::new(path.display().to_string(), table.cloud, cropping.then_some(inside), &self.weights)?]
            }
            Some(Frames { names, of_row }) => {
                self.runs.extend(of_row.chunk_by(|a, b| a == b).map(|run| (first + run[0] as usize, run.len())));
                let (rows, bounds) = group(&of_row, names.len());
                let frame = |(name, bounds): (String, &[usize])| {
                    let rows = &rows[bounds[0]..bounds[1]];
                    let name = if several { format!("{}:{name}", path.display()) } else { name };
                    let inside = cropping.then_some(|row: usize| inside(rows[row] as usize));
                    Frame::new(name, take(&table.cloud, rows), inside, &self.weights)
                };
                let frames: Vec<_> = names.into_par_iter().zip(bounds.par_windows(2)).map(frame).collect();
                frames.into_iter().collect::<Result<_>>()?
            }
        };
        self.invalid += frames.iter().map(|frame| frame.invalid).sum::<usize>();
        self.cropped += frames.iter().map(|frame| frame.cropped).sum::<usize>();
        self.frames.extend(frames);
        Ok(())
    }

    fn agree_on_columns(&mut self, path: &Path, table: &Table, chosen: bool) -> Result<()> {
        if self.frames.is_empty() || (self.points() == 0 && !table.cloud.is_empty()) {
            self.columns = table.columns.clone();
            for frame in &mut self.frames {
                *frame = Frame::empty(std::mem::take(&mut frame.name), table.columns.len());
            }
        }
        if table.cloud.is_empty() {
            return Ok(());
        }
        let (columns, earlier) = (printable(&table.columns.join(", ")), printable(&self.columns.join(", ")));
        let unnamed = |name: &String| name.parse::<usize>().is_ok();
        let alike = |(a, b): (&String, &String)| chosen || unnamed(a) || unnamed(b) || a.eq_ignore_ascii_case(b);
        ensure!(
            table.columns.len() == self.dims() && table.columns.iter().zip(&self.columns).all(alike),
            "{}: its coordinates ({columns}) do not match those of the files before it ({earlier}); choose them with --columns",
            path.display()
        );
        ensure!(
            self.weights.is_empty() || self.weights.len() == self.dims(),
            "--weights has {}, but there are {} axes ({columns})",
            counted(self.weights.len(), "factor"),
            self.dims()
        );
        Ok(())
    }
}

/// The rows sorted by frame, and where each frame's begin and the last one's end.
fn group(frame_of_row: &[u32], frames: usize) -> (Vec<u32>, Vec<usize>) {
    let mut bounds = vec![0; frames + 1];
    frame_of_row.iter().for_each(|&frame| bounds[frame as usize] += 1);
    (1..=frames).for_each(|frame| bounds[frame] += bounds[frame - 1]);
    let mut rows = vec![0; frame_of_row.len()];
    for (row, &frame) in frame_of_row.iter().enumerate().rev() {
        bounds[frame as usize] -= 1;
        rows[bounds[frame as usize]] = row as u32;
    }
    (rows, bounds)
}

fn take(cloud: &Cloud, rows: &[u32]) -> Cloud {
    fn take<T: Copy>(values: &[T], dims: usize, rows: &[u32]) -> Vec<T> {
        let mut taken = Vec::with_capacity(rows.len() * dims);
        rows.iter().for_each(|&row| taken.extend_from_slice(&values[row as usize * dims..][..dims]));
        taken
    }
    match cloud {
        Cloud::F32 { values, dims } => Cloud::F32 { values: take(values, *dims, rows), dims: *dims },
        Cloud::F64 { values, dims } => Cloud::F64 { values: take(values, *dims, rows), dims: *dims },
    }
}
