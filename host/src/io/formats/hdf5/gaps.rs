//! The parts of a data set that are not there. The library gives a fill value for them, and no error.

use std::collections::BTreeSet;
use std::path::Path;

use hdf5_metno::dataset::Layout;
use hdf5_metno::plist::DatasetCreate;
use hdf5_metno::{Dataset, File};
use hdf5_metno_sys::{h5p, h5s};

use crate::io::error::{Result, quoted};

const UNWRITTEN: &str = "not all of them were ever written";

/// Why some of a data set's points are missing, if its storage shows that they are.
pub fn cause(dataset: &Dataset) -> Result<Option<String>> {
    let settings = dataset.dcpl()?;
    let unwritten = match (dataset.layout(), dataset.chunk()) {
        _ if dataset.shape().contains(&0) => false,
        (Layout::Virtual, _) => return Ok(missing_source(dataset, &settings)),
        (Layout::Contiguous, _) if dataset.storage_size() == 0 => true,
        (Layout::Contiguous, _) => return Ok(short_file(dataset, &settings)),
        (_, Some(chunk)) => {
            let along = dataset.shape().into_iter().zip(chunk).map(|(size, chunk)| size.div_ceil(chunk.max(1)));
            dataset.num_chunks().is_some_and(|chunks| chunks < along.fold(1, usize::saturating_mul))
        }
        _ => false,
    };
    Ok(unwritten.then(|| UNWRITTEN.into()))
}

/// Raw files hold the values one after another. The library itself reports one that it cannot open.
fn short_file(dataset: &Dataset, settings: &DatasetCreate) -> Option<String> {
    let mut left = dataset.storage_size();
    settings.external().into_iter().find_map(|part| {
        // A size of 0 is no limit.
        let bytes = if part.size == 0 { left } else { left.min(part.size as u64) };
        left -= bytes;
        let held = std::fs::metadata(&part.name).ok()?.len().saturating_sub(part.offset as u64);
        (held < bytes).then(|| format!("their file {} is cut off", quoted(&part.name)))
    })
}

fn missing_source(dataset: &Dataset, settings: &DatasetCreate) -> Option<String> {
    // Gaps of NaN are counted as invalid points.
    if settings.fill_value_as::<f64>().is_some_and(f64::is_nan) {
        return None;
    }
    let parts = parts(settings)?;
    let values = dataset.shape().into_iter().fold(1, usize::saturating_mul);
    if parts.iter().map(|part| part.values).fold(0, usize::saturating_add) < values {
        return Some(UNWRITTEN.into());
    } else if std::env::var_os("HDF5_VDS_PREFIX").is_some() {
        return None;
    }
    let sources: BTreeSet<_> = parts.iter().map(|part| &part.source).collect();
    let [file, name] = sources.into_iter().find(|[file, name]| !exists(dataset, file, name))?;
    Some(format!("their source {} in {} cannot be opened", quoted(name), quoted(file)))
}

/// A part of a virtual data set.
struct Part {
    /// The names of a file and of a data set in it.
    source: [String; 2],
    values: usize,
}

/// `None` if a part has no limit: it ends where its sources do. `virtual_map` fails on the slices that h5py writes.
fn parts(settings: &DatasetCreate) -> Option<Vec<Part>> {
    let id = settings.id();
    // SAFETY: the library's lock is held, `id` is open, and each buffer is as long as the length that is passed with it.
    hdf5_metno::sync::sync(|| unsafe {
        let part = |at: usize| {
            let source = [h5p::H5Pget_virtual_filename, h5p::H5Pget_virtual_dsetname].map(|get| {
                let mut name = vec![0_u8; get(id, at, std::ptr::null_mut(), 0).max(0) as usize + 1];
                get(id, at, name.as_mut_ptr().cast(), name.len());
                String::from_utf8_lossy(&name[..name.len() - 1]).replace("%%", "%")
            });
            let space = h5p::H5Pget_virtual_vspace(id, at);
            let values = h5s::H5Sget_select_npoints(space);
            h5s::H5Sclose(space);
            Some(Part { source, values: values.try_into().ok()? })
        };
        let mut count = 0;
        h5p::H5Pget_virtual_count(id, &mut count);
        (0..count).map(part).collect()
    })
}

/// Looks for the source of a virtual data set where the library does.
fn exists(dataset: &Dataset, file: &str, name: &str) -> bool {
    let own = dataset.filename();
    let (own, file) = (Path::new(&own), Path::new(if file == "." { own.as_str() } else { file }));
    let real = own.canonicalize().unwrap_or_default();
    let relative = file.file_name().filter(|_| file.is_absolute()).map_or(file, Path::new);
    let nearby = [own, Path::new(""), &real].map(|beside| beside.with_file_name(relative));
    let mut places = nearby.iter().map(AsRef::as_ref).chain([file]);
    places.any(|path: &Path| File::open(path).and_then(|file| file.dataset(name)).is_ok())
}
