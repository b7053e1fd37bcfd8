//! Times one library call for `scripts/bench survey`, and prints its least seconds.
//!
//! `time_host MODULE FILE ARGUMENT...`, where each module says what its arguments are.

mod dbscan;
mod files;
mod kmeans;
mod parma;

use std::error::Error;
use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

type Seconds = Result<f64, Box<dyn Error>>;

/// The least time of the calls that start within a third of a second.
fn least_seconds<T>(mut call: impl FnMut() -> T) -> f64 {
    let deadline = Instant::now() + Duration::from_millis(333);
    let mut least = Duration::MAX;
    while Instant::now() < deadline {
        let start = Instant::now();
        black_box(call());
        least = least.min(start.elapsed());
    }
    least.as_secs_f64()
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let seconds = match arguments[..] {
        ["dbscan", file, ref rest @ ..] => dbscan::time(Path::new(file), rest)?,
        ["files", file, ref rest @ ..] => files::time(Path::new(file), rest)?,
        ["kmeans", file, ref rest @ ..] => kmeans::time(Path::new(file), rest)?,
        ["parma", file, ref rest @ ..] => parma::time(Path::new(file), rest)?,
        _ => return Err("usage: time_host MODULE FILE ARGUMENT...".into()),
    };
    println!("{seconds}");
    Ok(())
}
