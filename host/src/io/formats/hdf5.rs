//! A 1-D or 2-D data set of an HDF5 file, as HPDBSCAN keeps its points.
//!
//! `rust-hdf5` reads it. To load the C library and all that it links would add 5 ms to the start of every command.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;
use rust_hdf5::{DatatypeMessage, H5Dataset, H5File, H5Type, Hdf5Error, ReadNumeric, ViewRefusal};

use crate::io::columns::Column;
use crate::io::error::{Fault, Result, quoted};
use crate::io::records::{Collector, Field, Scalar};
use crate::io::source::Source;
use crate::io::{ReadOptions, Table, limits};

/// The names that HPDBSCAN's files use.
const USUAL: [&str; 2] = ["DATA", "DBSCAN"];
const BLOCK_VALUES: usize = 1 << 16;
const BLOCKS_PER_THREAD: usize = 4;

impl From<Hdf5Error> for Fault {
    fn from(error: Hdf5Error) -> Self {
        Self::damaged("HDF5", error)
    }
}

pub fn read(source: &Source, options: &ReadOptions) -> Result<Table> {
    let Some(path) = source.file else {
        // The library reads only files that have a name.
        let mut copy = tempfile::NamedTempFile::new()?;
        copy.write_all(source.bytes.as_ref())?;
        return read_file(copy.path(), options);
    };
    read_file(path, options)
}

fn read_file(path: &Path, options: &ReadOptions) -> Result<Table> {
    let file = H5File::open(path)?;
    let dataset = find(&file, options.dataset.as_deref())?;
    let unusable = |why: String| Fault::Content(format!("data set {} {why}", quoted(dataset.name())));
    let shape = dataset.shape()?;
    let (rows, columns) = match shape[..] {
        [rows] => (limits::points(rows)?, 1),
        [rows, columns] => (limits::points(rows)?, limits::columns(columns)?),
        _ => return Err(unusable(format!("has the shape {shape:?}, and points need a row each"))),
    };
    if rows * columns > 0 && !is_written(&dataset, &shape) {
        return Err(unusable(format!("claims {rows} points, but not all of them were ever written")));
    }
    let matrix = Matrix { dataset: &dataset, rank: shape.len(), rows: options.slab.of(rows), columns };
    match dataset.datatype()? {
        DatatypeMessage::FloatingPoint { size: ..=4, .. } => matrix.collect::<f32>(Scalar::F32, options),
        DatatypeMessage::FloatingPoint { .. } => matrix.collect::<f64>(Scalar::F64, options),
        DatatypeMessage::FixedPoint { signed: true, .. } => matrix.collect::<i64>(Scalar::I64, options),
        DatatypeMessage::FixedPoint { .. } => matrix.collect::<u64>(Scalar::U64, options),
        _ => Err(unusable("does not hold plain numbers".into())),
    }
}

/// What was never written would read as points at the fill value.
fn is_written(dataset: &H5Dataset, shape: &[u64]) -> bool {
    let Some(chunk) = dataset.chunk_dims() else {
        return !matches!(dataset.read_mapped::<u8>(), Err(Hdf5Error::NotViewable(ViewRefusal::Unallocated)));
    };
    let along =
        |axis: usize| shape.get(axis).zip(chunk.get(axis)).map_or(1, |(size, &chunk)| size.div_ceil(chunk.max(1)));
    // A chunk that is there but damaged is reported when it is read.
    let is_missing = |place: &[u64]| matches!(dataset.read_chunk_raw_at(place), Err(Hdf5Error::InvalidState(_)));
    !(0..along(0)).any(|row| (0..along(1)).any(|column| is_missing(&[row, column][..shape.len()])))
}

/// The rows to read of a data set.
struct Matrix<'a> {
    dataset: &'a H5Dataset,
    rank: usize,
    rows: Range<usize>,
    columns: usize,
}

impl Matrix<'_> {
    fn collect<T>(&self, scalar: Scalar, options: &ReadOptions) -> Result<Table>
    where
        T: H5Type + ReadNumeric + bytemuck::Pod + Send,
    {
        let fields = Field::matrix(scalar, cfg!(target_endian = "big"), self.columns);
        let layout: Vec<_> = fields.map(|field| (Column::numeric(""), Some(field))).collect();
        let mut collector = Collector::new(&layout, self.rows.len(), options)?;
        if let Ok(values) = self.dataset.read_mapped::<T>() {
            collector.push(bytemuck::cast_slice(&values), self.rows.clone());
            return Ok(collector.finish());
        }
        // Blocks of whole chunks unpack each chunk once.
        let chunk_rows = self.dataset.chunk_dims().map_or(1, |chunk| chunk[0].max(1) as usize);
        let block_rows = (BLOCK_VALUES / self.columns).next_multiple_of(chunk_rows);
        let block = |&first: &usize| {
            let counts = [block_rows.min(self.rows.end - first), self.columns].map(|count| count as u64);
            self.dataset.read_numeric_slice_as::<T>(&[first as u64, 0][..self.rank], &counts[..self.rank])
        };
        let firsts: Vec<usize> = self.rows.clone().step_by(block_rows).collect();
        for batch in firsts.chunks(BLOCKS_PER_THREAD * rayon::current_num_threads()) {
            for values in batch.par_iter().map(block).collect::<Vec<_>>() {
                let values = values?;
                collector.push(bytemuck::cast_slice(&values), 0..values.len() / self.columns);
            }
        }
        Ok(collector.finish())
    }
}

fn find(file: &H5File, name: Option<&str>) -> Result<H5Dataset> {
    for name in name.as_ref().map_or(&USUAL[..], std::slice::from_ref) {
        match file.dataset(name) {
            Err(Hdf5Error::NotFound(_)) => {}
            found => return Ok(found?),
        }
    }
    let all = file.dataset_names()?;
    let is_table = |name: &&String| file.dataset(name).and_then(|dataset| dataset.ndims()).is_ok_and(|rank| rank == 2);
    let tables: Vec<&String> = all.iter().filter(is_table).take(2).collect();
    let listed = all.iter().take(20).map(|name| quoted(&format!("/{name}"))).collect::<Vec<_>>().join(", ");
    match (name, &all[..], &tables[..]) {
        (_, [], _) => Err(Fault::Content("it has no data set".into())),
        (Some(name), ..) => Err(Fault::Options(format!("it has no data set {}, only {listed}", quoted(name)))),
        (None, [only], _) | (None, _, &[only]) => Ok(file.dataset(only)?),
        _ => Err(Fault::Options(format!("choose one of its data sets with --dataset: {listed}"))),
    }
}
