//! Phase II of the hierarchical variants: maps are combined two at a time, each by one thread alone.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard};

use super::Swaps;
use super::forest::{Forest, Node};
use super::merger::Merger;
use super::scene::Scene;
use super::trees::Trees;

/// Local clusters that overlap, directly or through others.
struct Object {
    members: Vec<Node>,
    /// The members' delimiting boxes. The root's is the object's.
    index: Trees,
}

impl Object {
    fn new(scene: Scene<'_>, members: Vec<Node>) -> Self {
        let index = Trees::over(scene.style.dims, members.iter().map(|&member| scene.outline(member).bounds()));
        Self { members, index }
    }

    fn bounds(&self) -> &[f64] {
        self.index.first().expect("an object has a member").bounds()
    }

    fn overlaps(&self, other: &Self, scene: Scene<'_>) -> bool {
        self.index.any_pair(&other.index, scene.reach, &mut |a, b| scene.overlap(self.members[a], other.members[b]))
    }
}

/// The objects of some of the splits.
type Objects = Vec<Object>;

/// The paper's `mapCombining`.
fn combine(scene: Scene<'_>, maps: [Objects; 2]) -> Objects {
    let forest = Forest::<Cell<u64>>::new(2);
    let node = |side: usize, object: usize| Node { group: side as u32, index: object as u32 };
    let [first, second] = [0, 1].map(|side| {
        forest.plant(side, maps[side].len());
        Trees::over(scene.style.dims, maps[side].iter().map(Object::bounds))
    });
    first.any_pair(&second, scene.reach, &mut |a, b| {
        forest.merge_if(node(0, a), node(1, b), &mut Swaps::default(), || maps[0][a].overlaps(&maps[1][b], scene));
        false
    });

    let mut by_root: [Vec<Objects>; 2] = maps.each_ref().map(|map| map.iter().map(|_| Vec::new()).collect());
    for (side, map) in maps.into_iter().enumerate() {
        for (index, object) in map.into_iter().enumerate() {
            let root = forest.root(node(side, index));
            by_root[root.group as usize][root.index as usize].push(object);
        }
    }
    let unite = |mut parts: Objects| match parts.len() {
        0 | 1 => parts.pop(),
        _ => Some(Object::new(scene, parts.into_iter().flat_map(|part| part.members).collect())),
    };
    by_root.into_iter().flatten().filter_map(unite).collect()
}

pub struct Hierarchy<'a> {
    scene: Scene<'a>,
    /// A fixed tree, in heap order: at each fork, the first map to arrive waits for the second. Without it, maps are
    /// combined in the order in which they become ready.
    forks: Option<Vec<Mutex<Option<Objects>>>>,
    ready: Mutex<VecDeque<Objects>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics under the lock")
}

impl<'a> Hierarchy<'a> {
    pub fn new(scene: Scene<'a>, flexible: bool) -> Self {
        let forks = (!flexible).then(|| (0..scene.splits()).map(|_| Mutex::default()).collect());
        Self { scene, forks, ready: Mutex::default() }
    }

    fn take_two(&self) -> Option<[Objects; 2]> {
        let mut ready = lock(&self.ready);
        if ready.len() < 2 { None } else { Some([ready.pop_front()?, ready.pop_front()?]) }
    }
}

impl Merger for Hierarchy<'_> {
    fn announce(&self, split: usize) {
        let mut map = self.scene.nodes(split).map(|node| Object::new(self.scene, vec![node])).collect();
        if let Some(forks) = &self.forks {
            let mut fork = (forks.len() + split) / 2;
            while fork > 0 {
                let mut waiting = lock(&forks[fork]);
                let Some(other) = waiting.take() else { return *waiting = Some(map) };
                drop(waiting);
                map = combine(self.scene, [other, map]);
                fork /= 2;
            }
        }
        lock(&self.ready).push_back(map);
    }

    fn merge(&self) -> Swaps {
        while let Some(maps) = self.take_two() {
            let map = combine(self.scene, maps);
            lock(&self.ready).push_back(map);
        }
        Swaps::default()
    }

    fn roots(&self) -> Vec<(Node, Node)> {
        let map = lock(&self.ready).pop_front().expect("one map is left");
        map.iter().flat_map(|object| object.members.iter().map(|&member| (member, object.members[0]))).collect()
    }
}
