//! Clustering on the CPU, point-cloud files, and the driver for a board.

#[cfg(feature = "board")]
pub mod board;
pub mod dbscan;
pub mod io;
pub mod k_distance;
pub mod kmeans;
mod label;
mod metric;
pub mod parma;
mod points;
pub mod score;
pub mod simd;
mod source;
pub mod summary;

pub use fpga_dbscan_metric::{Metric, Order};
pub use label::{Clustering, Label};
pub use points::{Cloud, Points, Real, ShapeError};
