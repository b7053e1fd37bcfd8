//! What a reader gives.

use foldhash::HashMap;

use crate::Cloud;

/// The points of a file, one per row.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// The coordinates. An empty field is NaN.
    pub cloud: Cloud,
    /// The name of each axis, or its column's number from 1 where it has none.
    pub columns: Vec<String>,
    /// Each column of [`ReadOptions::extra`](super::ReadOptions::extra), as points of one axis.
    pub extra: Vec<Cloud>,
    /// The frames, if [`ReadOptions::frames`](super::ReadOptions::frames) named a column.
    pub frames: Option<Frames>,
    /// How many rows of a text table held separators and nothing else. They are not points.
    pub empty_rows: usize,
}

/// Which frame each row belongs to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frames {
    /// The frame column's values, in the order of their first rows.
    pub names: Vec<String>,
    /// For each row, an index into `names`.
    pub of_row: Vec<u32>,
}

/// Builds [`Frames`] from rows in order.
#[derive(Default)]
pub(super) struct FrameIndex {
    pub frames: Frames,
    numbers: HashMap<String, u32>,
}

impl FrameIndex {
    /// Adds `rows` rows of the frame `name`.
    pub fn push(&mut self, name: &str, rows: usize) {
        let Frames { names, of_row } = &mut self.frames;
        let number = self.numbers.get(name).copied().unwrap_or_else(|| {
            self.numbers.insert(name.to_owned(), names.len() as u32);
            names.push(name.to_owned());
            names.len() as u32 - 1
        });
        of_row.extend(std::iter::repeat_n(number, rows));
    }
}
