//! The input options, and the frames that they load.

mod crop;
mod density;
mod frame;
mod frames;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use fpga_dbscan_host::io::{self, Decimal, ReadOptions, Slab};
use rayon::prelude::*;

use crop::Crop;
pub use density::{Density, count, positive};
pub use frame::Frame;
pub use frames::Input;

/// So many files are read side by side.
const FILES_AT_ONCE: usize = 64;

/// Where the points come from.
#[derive(clap::Args, Clone, Debug, Default)]
#[group(id = "input-options")]
#[command(next_help_heading = "Input")]
pub struct Args {
    /// Point files: CSV or other text (gzipped or not), .npy, .h5, .bin, .pcd, .ply, .las or .laz; - is standard input.
    /// Each file is a frame
    #[arg(required = true, value_name = "INPUT", help_heading = None)]
    pub files: Vec<PathBuf>,

    /// The coordinate columns, by name or by number from 1 [default: x, y and z, or else all numeric columns]
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    columns: Vec<String>,

    /// A factor per axis, applied before distances are measured
    #[arg(long, value_delimiter = ',', value_parser = positive, allow_hyphen_values = true, value_name = "W,W")]
    weights: Vec<f64>,

    /// Cluster the rows of each value of this column on their own
    #[arg(long, value_name = "COLUMN")]
    frames: Option<String>,

    /// Keep the points in a range, ends included, such as z=-1.4..3 or x=..50; the others are noise. May be repeated
    #[arg(long, value_delimiter = ',', value_name = "COLUMN=LOW..HIGH")]
    crop: Vec<Crop>,

    /// The data set of an HDF5 file [default: DATA, DBSCAN, or the only one]
    #[arg(long, value_name = "NAME")]
    dataset: Option<String>,

    /// Floats per point in a .bin file [default: 4, or 5 in a .pcd.bin file]
    #[arg(long, value_name = "N")]
    stride: Option<usize>,

    /// The decimal mark of a text table [default: as its numbers show]
    #[arg(long, value_enum, value_name = "MARK")]
    decimal: Option<Decimal>,
}

impl Args {
    /// Reads every file.
    pub fn load(&self) -> Result<Input> {
        self.load_slab(Slab::default())
    }

    /// Reads one slab of every file's rows.
    pub fn load_slab(&self, slab: Slab) -> Result<Input> {
        let options = ReadOptions {
            columns: self.columns.clone(),
            frames: self.frames.clone(),
            extra: self.crop.iter().map(|crop| crop.column.clone()).collect(),
            dataset: self.dataset.clone(),
            stride: self.stride,
            decimal: self.decimal,
            slab,
        };
        let piped = self.files.iter().filter(|path| path.as_os_str() == "-").count();
        ensure!(piped <= 1, "standard input (-) can be read only once");
        let mut input = Input::new(self.weights.clone(), self.files.len() > 1 || self.frames.is_some());
        for paths in self.files.chunks(FILES_AT_ONCE) {
            let tables: Vec<_> = paths.par_iter().map(|path| io::read(path, &options)).collect();
            paths.iter().zip(tables).try_for_each(|(path, table)| input.append(path, table?, self))?;
        }
        Ok(input)
    }
}
