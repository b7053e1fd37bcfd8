//! Label files.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use rayon::prelude::*;

use super::{Frames, colour};
use crate::{Cloud, Label, Points, Real, with_points};

/// A kind of label file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LabelFormat {
    /// A `label` column, and `frame` if there are frames.
    Csv,
    /// A 1-D array of 32-bit integers.
    Npy,
    /// The data sets `labels`, `core` and `frame`.
    #[cfg(feature = "hdf5")]
    Hdf5,
    /// The points, with a colour per cluster and a `label` property.
    Ply,
}

impl LabelFormat {
    /// Each format with its extension.
    pub const ALL: &[(&str, Self)] = &[
        ("csv", Self::Csv),
        ("npy", Self::Npy),
        #[cfg(feature = "hdf5")]
        ("h5", Self::Hdf5),
        #[cfg(feature = "hdf5")]
        ("hdf5", Self::Hdf5),
        ("ply", Self::Ply),
    ];

    /// The format that a file's extension names.
    ///
    /// ```
    /// use fpga_dbscan_host::io::LabelFormat;
    ///
    /// assert_eq!(LabelFormat::of("labels.NPY".as_ref()), Some(LabelFormat::Npy));
    /// ```
    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        Self::ALL.iter().find(|(name, _)| extension.eq_ignore_ascii_case(name)).map(|&(_, format)| format)
    }
}

/// What a label file can hold. Each part has one entry per point.
///
/// ```
/// use fpga_dbscan_host::Label;
/// use fpga_dbscan_host::io::{LabelFormat, Labelled};
///
/// let mut file = Vec::new();
/// Labelled { labels: &[Label::cluster(0), Label::NOISE], ..Default::default() }.write(LabelFormat::Csv, &mut file)?;
/// assert_eq!(file, b"label\n0\n-1\n");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Labelled<'a> {
    /// The labels.
    pub labels: &'a [Label],
    /// Which points are core points.
    pub core: Option<&'a [bool]>,
    /// The frames within which the labels are numbered.
    pub frames: Option<&'a Frames>,
    /// The points, which only PLY needs.
    pub points: Option<&'a Cloud>,
}

impl Labelled<'_> {
    /// Writes the file. `writer` should be buffered.
    pub fn write(&self, format: LabelFormat, writer: &mut impl Write) -> io::Result<()> {
        let lengths =
            [self.core.map(<[_]>::len), self.frames.map(|frames| frames.of_row.len()), self.points.map(Cloud::len)];
        if lengths.into_iter().flatten().any(|length| length != self.labels.len()) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "there is not one label for each point"));
        }
        match (format, self.points) {
            (LabelFormat::Csv, _) => self.csv(writer),
            (LabelFormat::Npy, _) => self.npy(writer),
            #[cfg(feature = "hdf5")]
            (LabelFormat::Hdf5, _) => writer.write_all(&self.hdf5().map_err(io::Error::other)?),
            (LabelFormat::Ply, Some(cloud)) => with_points!(cloud, |points| self.ply(points, writer)),
            (LabelFormat::Ply, None) => Err(io::Error::new(io::ErrorKind::InvalidInput, "a PLY file needs the points")),
        }
    }

    fn csv(&self, writer: &mut impl Write) -> io::Result<()> {
        writer.write_all(if self.frames.is_some() { b"label,frame\n" } else { b"label\n" })?;
        // What follows the label is quoted once for each frame.
        let (mut table, mut bounds) = (csv::Writer::from_writer(Vec::new()), vec![0]);
        for name in self.frames.iter().flat_map(|frames| &frames.names) {
            table.write_record(["", &spreadsheet_text(name)])?;
            table.flush()?;
            bounds.push(table.get_ref().len());
        }
        let tails = table.get_ref();
        self.write_rows(writer, |row, line| {
            // Byte by byte, since a call to copy so few would take longer.
            itoa::Buffer::new().format(i32::from(self.labels[row])).bytes().for_each(|byte| line.push(byte));
            match self.frames.map(|frames| frames.of_row[row] as usize) {
                Some(frame) => line.extend(&tails[bounds[frame]..bounds[frame + 1]]),
                None => line.push(b'\n'),
            }
        })
    }

    /// Writes what `encode` makes of each row. Blocks of rows are encoded on all threads.
    fn write_rows(&self, writer: &mut impl Write, encode: impl Fn(usize, &mut Vec<u8>) + Sync) -> io::Result<()> {
        const BLOCK_ROWS: usize = 8192;
        let rows = self.labels.len();
        let mut blocks = vec![Vec::new(); rows.div_ceil(BLOCK_ROWS).clamp(1, 16)];
        for first in (0..rows).step_by(blocks.len() * BLOCK_ROWS) {
            blocks.par_iter_mut().enumerate().for_each(|(at, block)| {
                // Threads would fight over the lengths of neighbouring blocks.
                let (mut bytes, first) = (std::mem::take(block), first + at * BLOCK_ROWS);
                bytes.clear();
                (first..rows.min(first + BLOCK_ROWS)).for_each(|row| encode(row, &mut bytes));
                *block = bytes;
            });
            blocks.iter().try_for_each(|block| writer.write_all(block))?;
        }
        Ok(())
    }

    /// `npyz` writes one value at a time, which shows beside the time to cluster a lidar frame.
    fn npy(&self, writer: &mut impl Write) -> io::Result<()> {
        let order = if cfg!(target_endian = "big") { '>' } else { '<' };
        let header = format!("{{'descr': '{order}i4', 'fortran_order': False, 'shape': ({},), }}", self.labels.len());
        // Version 1.0, and a header of 118 bytes, so that the data begin at byte 128.
        writer.write_all(b"\x93NUMPY\x01\x00\x76\x00")?;
        writeln!(writer, "{header:117}")?;
        writer.write_all(bytemuck::cast_slice(self.labels))
    }

    /// Builds the file in memory, since the library cannot close a file on a full disk.
    #[cfg(feature = "hdf5")]
    fn hdf5(&self) -> hdf5_metno::Result<Vec<u8>> {
        use hdf5_metno_sys::h5f::H5Fget_file_image;
        // The library tells open files apart by name, and reads any that exists.
        let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
        let mut options = hdf5_metno::File::with_options();
        let file = options.with_fapl(|access| access.core_filebacked(false)).create(folder.path().join("labels"))?;
        file.new_dataset_builder().with_data(bytemuck::cast_slice::<_, i32>(self.labels)).create("labels")?;
        if let Some(core) = self.core {
            file.new_dataset_builder().with_data(core).create("core")?;
        }
        if let Some(frames) = self.frames {
            file.new_dataset_builder().with_data(&frames.of_row).create("frame")?;
        }
        file.flush()?;
        hdf5_metno::sync::sync(|| {
            // SAFETY: the file is open, and a null buffer asks only for the size.
            let size = unsafe { H5Fget_file_image(file.id(), std::ptr::null_mut(), 0) };
            let mut image = vec![0_u8; size.max(0) as usize];
            // SAFETY: the buffer is as long as the length that is passed with it.
            let copied = unsafe { H5Fget_file_image(file.id(), image.as_mut_ptr().cast(), image.len()) };
            if size > 0 && copied == size { Ok(image) } else { Err("HDF5 could not lay out the file".into()) }
        })
    }

    fn ply<T: Real>(&self, points: Points<'_, T>, writer: &mut impl Write) -> io::Result<()> {
        let order = if cfg!(target_endian = "big") { "big" } else { "little" };
        let real = if size_of::<T>() == 4 { "float" } else { "double" };
        writeln!(writer, "ply\nformat binary_{order}_endian 1.0\nelement vertex {}", points.len())?;
        let frame = self.frames.map(|_| ("uint", "frame"));
        let properties =
            [(real, "x"), (real, "y"), (real, "z"), ("uchar", "red"), ("uchar", "green"), ("uchar", "blue")];
        for (scalar, name) in properties.into_iter().chain([("int", "label")]).chain(frame) {
            writeln!(writer, "property {scalar} {name}")?;
        }
        writeln!(writer, "end_header")?;
        let numbers =
            self.labels.iter().map(|&label| i32::from(label)).max().map_or(0, |last| (last as u32).wrapping_add(1));
        let palette: Vec<_> = (0..numbers).take(points.len()).map(Label::cluster).map(colour).collect();
        self.write_rows(writer, |row, record| {
            let (point, label) = (points.row(row), self.labels[row]);
            let position: [T; 3] = std::array::from_fn(|axis| point.get(axis).copied().unwrap_or(T::zeroed()));
            record.extend_from_slice(bytemuck::cast_slice(&position));
            record.extend_from_slice(&palette.get(i32::from(label) as usize).copied().unwrap_or_else(|| colour(label)));
            record.extend_from_slice(&i32::from(label).to_ne_bytes());
            if let Some(frames) = self.frames {
                record.extend_from_slice(&frames.of_row[row].to_ne_bytes());
            }
        })
    }
}

/// Text for a CSV field, behind an apostrophe where a spreadsheet would run it as a formula.
///
/// ```
/// use fpga_dbscan_host::io::spreadsheet_text;
///
/// assert_eq!(["=1+1", "-7"].map(spreadsheet_text), ["'=1+1", "-7"]);
/// ```
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    let formula = text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.parse::<f64>().is_err();
    if formula { format!("'{text}").into() } else { text.into() }
}
