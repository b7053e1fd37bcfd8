//! How well two labelings of the same points agree.
//!
//! Both scores look at pairs of points, so they do not depend on how clusters are numbered. As in scikit-learn, noise
//! counts as one more cluster.

use std::hash::Hash;

use foldhash::HashMap;

use crate::Label;

/// The pairs of points that two labelings put together or apart.
///
/// ```
/// use fpga_dbscan_host::{Label, score::Agreement};
///
/// let agreement = Agreement::between(&[0, 0, 1, 2].map(Label::cluster), &[0, 0, 1, 1].map(Label::cluster));
/// assert_eq!(agreement.rand_index(), 5.0 / 6.0);
/// assert_eq!(agreement.adjusted_rand_index(), 4.0 / 7.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Agreement {
    together_in_both: u64,
    together_in_first_only: u64,
    together_in_second_only: u64,
    apart_in_both: u64,
}

impl Agreement {
    /// Counts the pairs, in time linear in the number of points.
    ///
    /// # Panics
    ///
    /// If the labelings differ in length.
    pub fn between(first: &[Label], second: &[Label]) -> Self {
        assert_eq!(first.len(), second.len(), "both labelings must have one label per point");
        let cells = totals(first.iter().zip(second).map(|(&a, &b)| ((a, b), 1)));
        let in_both = pairs_within(&cells);
        let in_first = pairs_within(&totals(cells.iter().map(|(&(a, _), &count)| (a, count))));
        let in_second = pairs_within(&totals(cells.iter().map(|(&(_, b), &count)| (b, count))));
        Self {
            together_in_both: in_both,
            together_in_first_only: in_first - in_both,
            together_in_second_only: in_second - in_both,
            apart_in_both: pairs(first.len() as u64) - in_first - (in_second - in_both),
        }
    }

    /// The share of pairs on which the labelings agree, from 0 to 1.
    pub fn rand_index(&self) -> f64 {
        let agreed = self.together_in_both + self.apart_in_both;
        match self.disputed() {
            0 => 1.0,
            disputed => agreed as f64 / (agreed + disputed) as f64,
        }
    }

    /// The Rand index corrected for chance: 1 for the same partition, near 0 for unrelated ones.
    pub fn adjusted_rand_index(&self) -> f64 {
        if self.disputed() == 0 {
            return 1.0;
        }
        // The products pass 64 bits at about 100,000 points.
        let [both, first, second, neither] =
            [self.together_in_both, self.together_in_first_only, self.together_in_second_only, self.apart_in_both]
                .map(i128::from);
        let above_chance = 2 * (both * neither - first * second);
        let at_best = (both + first) * (first + neither) + (both + second) * (second + neither);
        above_chance as f64 / at_best as f64
    }

    fn disputed(&self) -> u64 {
        self.together_in_first_only + self.together_in_second_only
    }
}

/// [`Agreement::rand_index`] of two labelings of equal length.
///
/// ```
/// use fpga_dbscan_host::{Label, score::rand_index};
///
/// assert_eq!(rand_index(&[0, 0, 1].map(Label::cluster), &[0, 0, 0].map(Label::cluster)), 1.0 / 3.0);
/// ```
pub fn rand_index(first: &[Label], second: &[Label]) -> f64 {
    Agreement::between(first, second).rand_index()
}

/// [`Agreement::adjusted_rand_index`] of two labelings of equal length.
///
/// ```
/// use fpga_dbscan_host::{Label, score::adjusted_rand_index};
///
/// assert_eq!(adjusted_rand_index(&[0, 0, 1].map(Label::cluster), &[1, 1, 0].map(Label::cluster)), 1.0);
/// ```
pub fn adjusted_rand_index(first: &[Label], second: &[Label]) -> f64 {
    Agreement::between(first, second).adjusted_rand_index()
}

fn totals<K: Eq + Hash>(counts: impl Iterator<Item = (K, u64)>) -> HashMap<K, u64> {
    let mut totals = HashMap::default();
    for (key, count) in counts {
        *totals.entry(key).or_default() += count;
    }
    totals
}

fn pairs(points: u64) -> u64 {
    points * points.saturating_sub(1) / 2
}

fn pairs_within<K>(groups: &HashMap<K, u64>) -> u64 {
    groups.values().copied().map(pairs).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(numbers: impl IntoIterator<Item = i64>) -> Vec<Label> {
        numbers.into_iter().map(|number| u32::try_from(number).ok().into()).collect()
    }

    #[test]
    fn the_same_partition_scores_one_under_any_numbering() {
        let cases: [(&[i64], &[i64]); 5] =
            [(&[], &[]), (&[3], &[-1]), (&[0, 0], &[5, 5]), (&[0, 1, 2], &[2, 0, 1]), (&[-1, -1, 1], &[9, 9, 0])];
        for (first, second) in cases {
            let (first, second) = (labels(first.iter().copied()), labels(second.iter().copied()));
            assert_eq!((rand_index(&first, &second), adjusted_rand_index(&first, &second)), (1.0, 1.0));
        }
    }

    #[test]
    fn crossed_partitions_score_below_chance() {
        let agreement = Agreement::between(&labels([0, 0, 1, 1]), &labels([0, 1, 0, 1]));
        assert_eq!((agreement.rand_index(), agreement.adjusted_rand_index()), (1.0 / 3.0, -0.5));
    }

    #[test]
    fn large_labelings_with_noise_score_as_in_scikit_learn() {
        let first = labels((0..300_000).map(|i| i / 50_000 - 1));
        let second = labels((0..300_000).map(|i| (i + i * i % 9973) / 70_000 - 1));
        let agreement = Agreement::between(&first, &second);
        assert!((agreement.rand_index() - 0.8649659075752475).abs() < 1e-15);
        assert!((agreement.adjusted_rand_index() - 0.5664823125185385).abs() < 1e-15);
    }
}
