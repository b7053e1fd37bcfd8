//! `CALL EPS MIN_PTS METRIC [CHOICE...]`, where a choice is a variant, summary, local step or way to split, and `CALL`
//! is `cluster`, `exact`, `map`, or a query about every point of the file `queries.npy` beside the input: `predict`, `nearest`
//! or `distance`.

use std::fmt::Display;
use std::path::Path;

use fpga_dbscan_host::parma::{LocalStep, Parma, Shape, SplitBy, Variant};
use fpga_dbscan_host::{io, with_points};
use rayon::prelude::*;

use crate::{Seconds, least_seconds};

fn chosen<T: Copy + Default + Display>(all: &[T], names: &[&str]) -> T {
    all.iter().copied().find(|choice| names.contains(&choice.to_string().as_str())).unwrap_or_default()
}

pub fn time(file: &Path, arguments: &[&str]) -> Seconds {
    let &[call, eps, min_pts, metric, ref choices @ ..] = arguments else {
        return Err("expected CALL EPS MIN_PTS METRIC [CHOICE...]".into());
    };
    let cloud = io::read(file, &io::ReadOptions::default())?.cloud;
    let parma = Parma::new(eps.parse()?, min_pts.parse()?)?
        .metric(metric.parse()?)
        .variant(chosen(Variant::ALL, choices))
        .summary(chosen(Shape::ALL, choices))
        .local(chosen(LocalStep::ALL, choices))
        .split_by(chosen(SplitBy::ALL, choices));
    let map = || with_points!(&cloud, |points| parma.map(points)).expect("few axes").1;
    match call {
        "cluster" => Ok(least_seconds(|| with_points!(&cloud, |points| parma.cluster(points)).expect("few axes"))),
        "exact" => Ok(least_seconds(|| with_points!(&cloud, |points| parma.exact(points)))),
        "map" => Ok(least_seconds(map)),
        _ => {
            let values = io::read(&file.with_file_name("queries.npy"), &io::ReadOptions::default())?.cloud.to_f64();
            let (map, queries) = (map(), || values.par_chunks(cloud.dims()));
            Ok(match call {
                "predict" => least_seconds(|| queries().map(|point| map.predict(point)).collect::<Vec<_>>()),
                "nearest" => least_seconds(|| queries().map(|point| map.nearest(point)).collect::<Vec<_>>()),
                "distance" => least_seconds(|| queries().map(|point| map.distance(0, point)).collect::<Vec<_>>()),
                _ => return Err("no such call".into()),
            })
        }
    }
}
