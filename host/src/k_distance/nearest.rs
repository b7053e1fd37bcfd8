//! The least distances that each query of a packet has met.

use std::collections::BinaryHeap;

/// The queries that search together, one in each vector lane.
pub const PACKET: usize = 16;
/// Up to this rank, a pass through sorted vectors costs less than the branches of a heap.
const MOST_SORTED: usize = 96;

/// A value for each query.
pub type Lanes = [f64; PACKET];

pub enum Nearest {
    /// From the least up.
    Sorted(Vec<Lanes>),
    /// Of the distances' bits, which order as the distances do.
    Heaps(Box<[BinaryHeap<u64>; PACKET]>),
}

impl Nearest {
    /// Keeps `rank` distances for each query. They start infinite.
    pub fn new(rank: usize) -> Self {
        if rank <= MOST_SORTED {
            Self::Sorted(vec![[f64::INFINITY; PACKET]; rank])
        } else {
            Self::Heaps(Box::new(std::array::from_fn(|_| vec![f64::INFINITY.to_bits(); rank].into())))
        }
    }

    /// Takes in one more distance for each query, and lowers `reach` to the greatest that are kept.
    #[inline(always)]
    pub fn offer(&mut self, mut distances: Lanes, reach: &mut Lanes) {
        match self {
            Self::Sorted(ranks) => {
                for rank in ranks.iter_mut() {
                    let kept = *rank;
                    *rank = zip(kept, distances, |a, b| if a < b { a } else { b });
                    distances = zip(kept, distances, |a, b| if a > b { a } else { b });
                }
                *reach = ranks[ranks.len() - 1];
            }
            Self::Heaps(heaps) => {
                for ((heap, reach), distance) in heaps.iter_mut().zip(reach).zip(distances) {
                    if distance < *reach {
                        *heap.peek_mut().expect("the heap is full") = distance.to_bits();
                        *reach = f64::from_bits(heap.as_slice()[0]);
                    }
                }
            }
        }
    }
}

/// Combines two values lane by lane.
#[inline(always)]
fn zip(mut a: Lanes, b: Lanes, combine: impl Fn(f64, f64) -> f64) -> Lanes {
    for lane in 0..PACKET {
        a[lane] = combine(a[lane], b[lane]);
    }
    a
}
