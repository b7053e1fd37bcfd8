//! Phase I: clustering one split and summarising its clusters.

use std::borrow::Cow;

use super::Parma;
use super::outlines::{Member, Outline, Outlines, Style};
use super::splits::{Split, Splits};
use super::trees::Trees;
use crate::source::{Source, with_source};
use crate::{Clustering, Label, Points, Real};

/// What ties a local cluster to the input: the row of one of its core points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Anchor {
    /// The first that the split owns.
    Own(u32),
    /// One of the halo: the split owns only border points.
    Halo(u32),
    /// The split owns no point of the cluster, which then needs no name.
    Foreign,
}

/// A split after phase I.
pub struct Local {
    /// Ascending rows of the input.
    pub rows: Vec<u32>,
    /// The local clusters, with the points of the halo as noise.
    pub clustering: Clustering,
    pub has_halo: bool,
    pub anchors: Vec<Anchor>,
    pub outlines: Outlines,
    /// The delimiting boxes of `outlines`.
    pub index: Trees,
}

impl Local {
    pub fn new(parma: &Parma, style: &Style, source: Source<'_>, splits: &Splits, split: usize) -> Self {
        let split = &splits.all[split];
        let rows = split.rows.concat();
        let (clustering, anchors, members) = with_source!(source, |points| {
            let values = gather(points, &rows);
            let points = Points::new(&values, points.dims()).expect("whole rows were gathered");
            let mut clustering = parma.engine(splits.min_pts).cluster(points);
            let (anchors, members) = survey(points, &rows, split, parma.radius(), splits.mends, &mut clustering);
            (clustering, anchors, members)
        });
        let outlines = Outlines::fit(style, source, &members, clustering.clusters);
        let index = Trees::over(style.dims, outlines.iter().map(Outline::bounds));
        Self { rows, clustering, has_halo: split.region.is_some(), anchors, outlines, index }
    }
}

pub fn gather<'a, T: Real>(points: Points<'a, T>, rows: &[u32]) -> Cow<'a, [T]> {
    fn fixed<T: Real, const DIMS: usize>(values: &[T], rows: &[u32]) -> Vec<T> {
        let all = values.as_chunks::<DIMS>().0;
        rows.iter().map(|&row| all[row as usize]).collect::<Vec<_>>().into_flattened()
    }
    match (rows, points.dims()) {
        (&[first, .., last], dims) if (last - first) as usize + 1 == rows.len() => {
            points.values()[first as usize * dims..][..rows.len() * dims].into()
        }
        (_, 2) => fixed::<T, 2>(points.values(), rows).into(),
        (_, 3) => fixed::<T, 3>(points.values(), rows).into(),
        _ => rows.iter().flat_map(|&row| points.row(row as usize)).copied().collect(),
    }
}

/// Finds each cluster's anchor and the points to summarise, and turns the halo into noise.
fn survey<T: Real>(
    points: Points<'_, T>,
    rows: &[u32],
    split: &Split,
    eps: f64,
    with_borders: bool,
    clustering: &mut Clustering,
) -> (Vec<Anchor>, Vec<Member>) {
    let mut anchors = vec![Anchor::Halo(u32::MAX); clustering.clusters];
    let (mut members, mut labels_any) = (Vec::new(), vec![false; clustering.clusters]);
    for (((point, &row), label), &core) in points.rows().zip(rows).zip(&mut clustering.labels).zip(&clustering.core) {
        let Some(cluster) = label.number() else { continue };
        let (owned, may_touch) = split.region.as_ref().map_or((true, true), |region| region.place(point, eps));
        labels_any[cluster as usize] |= owned;
        if !owned {
            *label = Label::NOISE;
        }
        let anchor = &mut anchors[cluster as usize];
        if core && matches!(anchor, Anchor::Halo(_)) {
            *anchor = if owned { Anchor::Own(row) } else { Anchor::Halo(row) };
        }
        if may_touch && (core || with_borders) {
            members.push(Member { cluster, row });
        }
    }
    anchors.iter_mut().zip(labels_any).filter(|(_, any)| !any).for_each(|(anchor, _)| *anchor = Anchor::Foreign);
    (anchors, members)
}
