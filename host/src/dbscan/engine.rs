//! The stages, in order.

use std::time::{Duration, Instant};

use super::cores::Roles;
use super::forest::Forest;
use super::geometry::Space;
use super::link::Links;
use super::pairs::Pairs;
use super::partition::{Cuts, Grid, Partitions};
use super::precision::{Referee, Scale, Work};
use super::search::Index;
use super::sort::Rules;
use super::source::Survey;
use super::tree::Tree;
use super::{Dbscan, MAX_POINTS, StageTimes, cores, labels};
use crate::source::Source;
use crate::{Clustering, Label};

/// Whether waking other threads would cost more than it gains.
pub fn is_small(source: Source<'_>) -> bool {
    source.len() * source.dims() < 1 << 13
}

/// Other ranks, whose points overlap with these.
pub trait Peers {
    /// Adds the core points that only other ranks can tell. It is called again if this rank starts again.
    fn complete_cores(&mut self, core: &mut [bool]);

    /// Given the clusters of the core points and each one's first point: their true numbers, and the count of all.
    fn number(&mut self, cores: &Clustering, firsts: &[u32]) -> (Vec<u32>, usize);
}

pub fn cluster(dbscan: &Dbscan, source: Source<'_>) -> (Clustering, StageTimes) {
    let run = || cluster_with(dbscan, source, None);
    // Entering the pool once is quicker than entering it for every stage.
    if is_small(source) { run() } else { rayon::scope(|_| run()) }
}

pub fn cluster_with<'a>(
    dbscan: &'a Dbscan,
    source: Source<'a>,
    peers: Option<&'a mut dyn Peers>,
) -> (Clustering, StageTimes) {
    assert!(source.len() <= MAX_POINTS, "DBSCAN takes at most {MAX_POINTS} points");
    let lap_start = Instant::now();
    let grid = Grid::new(dbscan, source.dims());
    let (survey, cuts) = (|| Survey::of(source, dbscan.vectors), || Cuts::plan(source, grid));
    let (survey, cuts) = if is_small(source) { (survey(), cuts()) } else { rayon::join(survey, cuts) };
    let mut run =
        Run { dbscan, source, peers, grid, cuts, all_finite: survey.finite, times: StageTimes::default(), lap_start };
    let clustering = Scale::single(dbscan, source, &survey)
        .and_then(|scale| run.attempt::<f32>(&scale))
        .or_else(|| run.attempt::<f64>(&Scale::double(dbscan, source.dims())))
        .expect("double precision needs no referee");
    (clustering, run.times)
}

struct Run<'a> {
    peers: Option<&'a mut dyn Peers>,
    dbscan: &'a Dbscan,
    source: Source<'a>,
    grid: Grid,
    cuts: Cuts,
    all_finite: bool,
    times: StageTimes,
    lap_start: Instant,
}

impl Run<'_> {
    /// Clusters in precision `W`, unless too many pairs are too close to call in it.
    fn attempt<W: Work>(&mut self, scale: &Scale) -> Option<Clustering> {
        let Self { dbscan, source, grid, .. } = *self;
        let partitions = Partitions::new(source, self.all_finite, &self.cuts);
        if partitions.order.is_empty() {
            return Some(self.all_noise());
        }
        let (tree, shapes) = Tree::build::<W>(Rules { dbscan, source, scale, grid }, partitions);
        let referee = Referee::new(dbscan, source);
        let geometry =
            Space { tree: &tree, shapes, dims: source.dims(), referee: &referee }.into_geometry(dbscan, scale);
        self.lap(|times| &mut times.sort);
        self.cluster_sorted(Index { tree: &tree, geometry: &*geometry, referee: &referee })
    }

    fn cluster_sorted(&mut self, index: Index<'_>) -> Option<Clustering> {
        let (tree, dims, min_pts) = (index.tree, self.source.dims(), self.dbscan.min_pts);
        let mut entries = Vec::new();
        let forest = Forest::new(&mut entries, &tree.order);
        let one_pass = self.dbscan.one_pass.unwrap_or_else(|| Pairs::would_pay(index, dims, min_pts));
        let (mut roles, mut pairs) =
            if one_pass { Pairs::find(index, dims, min_pts) } else { (cores::find(index, min_pts), None) };
        self.lap(|times| &mut times.count);
        if index.referee.is_overworked() {
            return None;
        }
        if let Some(peers) = &mut self.peers {
            cores::amend(index.tree, &mut roles, self.source.len(), |core| peers.complete_cores(core));
            self.lap(|times| &mut times.merge);
        }

        let links = if let Some(pairs) = &mut pairs {
            pairs.link(tree, forest, &mut roles);
            self.lap(|times| &mut times.link);
            Links::from_forest(index, forest, &roles)
        } else {
            let mut links = Links::within_groups(index, forest, &roles);
            self.lap(|times| &mut times.link);
            links.merge();
            links
        };
        self.lap(|times| &mut times.merge);
        if index.referee.is_overworked() {
            return None;
        }

        let roots = labels::roots(index, &links);
        (0..).zip(&roots).for_each(|(number, &root)| links.forest.set_number(root, number));
        let mut clusters = roots.len();
        if let Some(peers) = &mut self.peers {
            let no_borders = vec![Roles::default(); roles.len()];
            let cores = labels::assign(index, &links, &no_borders, self.source.len(), clusters);
            let firsts: Vec<u32> = roots.iter().map(|&root| index.tree.order[root as usize]).collect();
            let numbers;
            (numbers, clusters) = peers.number(&cores, &firsts);
            numbers.iter().zip(&roots).for_each(|(&number, &root)| links.forest.set_number(root, number));
            self.lap(|times| &mut times.merge);
        }
        let mut clustering = labels::assign(index, &links, &roles, self.source.len(), clusters);
        if let Some(pairs) = pairs {
            pairs.label_borders(tree, &mut clustering);
        }
        self.lap(|times| &mut times.label);
        Some(clustering)
    }

    fn all_noise(&mut self) -> Clustering {
        let points = self.source.len();
        let mut clustering = Clustering { labels: vec![Label::NOISE; points], core: vec![false; points], clusters: 0 };
        if let Some(peers) = &mut self.peers {
            peers.complete_cores(&mut clustering.core);
            clustering.clusters = peers.number(&clustering, &[]).1;
        }
        clustering
    }

    /// Books the time since the last lap to a stage.
    fn lap(&mut self, stage: impl FnOnce(&mut StageTimes) -> &mut Duration) {
        let now = Instant::now();
        *stage(&mut self.times) += now - std::mem::replace(&mut self.lap_start, now);
    }
}
