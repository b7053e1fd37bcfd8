//! Finds a table's header and first row beneath any titles, and what its columns hold.

use std::collections::HashSet;

use super::dialect;
use super::number::{self, Look};
use super::sample::{Row, Sample};
use super::split::{COMMENT_MARKS, Separator};
use crate::io::Decimal;
use crate::io::columns::{Column, Holds, names_axes};
use crate::io::error::{Fault, Result};

/// What a row beneath the header may say without being data.
const UNITS: [&str; 20] = [
    "m", "mm", "cm", "km", "um", "µm", "nm", "ft", "in", "px", "pixels", "s", "ms", "deg", "rad", "db", "kg", "metres",
    "meters", "unit",
];

pub struct Layout {
    pub separator: Separator,
    pub columns: Vec<Column>,
    /// Where the data begin.
    pub start: usize,
}

impl Layout {
    /// The layout of a table, or `None` if the text has no rows.
    pub fn find(text: &str, decimal: Option<Decimal>) -> Result<Option<Self>> {
        let sample = dialect::sample(text, decimal)?;
        if sample.width == 0 {
            return Self::without_numbers(text, sample);
        }
        let mut holds: Vec<Holds> = (0..sample.width).map(|at| holds(&sample, at)).collect();
        let (header, first) = split_head(&sample, &holds);
        let data = || sample.rows[first..].iter().filter(|row| row.has_numbers() && row.fields.len() == sample.width);
        let mut names = header.map(|row| names(row, sample.separator)).unwrap_or_default();
        // A separator at the end of every row makes no column.
        let filled = data().map(Row::filled).max().unwrap_or(sample.width);
        while names.len() > filled && names.last().is_some_and(String::is_empty) {
            names.pop();
        }
        let width = if header.is_some() { names.len() } else { filled };
        names.resize(width, String::new());
        holds.resize(width, Holds::Nothing);
        let headed = header.is_some() || is_numbered_header(&sample.rows);
        mark_tags(&mut holds, &data().collect::<Vec<_>>(), headed);
        // pandas and R leave their index without a name, and it is in no order once rows are filtered or sorted.
        let nameless = header.or(sample.rows.first()).is_some_and(|row| row.fields[0].is_empty());
        if headed && nameless && holds.first() == Some(&Holds::Numbers) && data().all(starts_with_index) {
            holds[0] = Holds::Tags;
        }
        let columns = names.into_iter().zip(holds).map(|(name, holds)| Column { name, holds }).collect();
        let start = sample.rows.get(first).map_or(text.len(), |row| row.place.start);
        Ok(Some(Self { separator: sample.separator, columns, start }))
    }

    /// A header alone is a table with no points.
    fn without_numbers(text: &str, sample: Sample) -> Result<Option<Self>> {
        if let Some(fault) = sample.fault {
            return Err(fault);
        }
        let rows: Vec<&Row> = sample.rows.iter().filter(|row| !row.comment).collect();
        let header = match rows[..] {
            [] => return Ok(None),
            [only] if only.looks.contains(&Look::Text) && is_list_of_names(only) => Some(only),
            _ => rows.iter().copied().find(|row| has_axes(row, sample.separator)),
        };
        let no_numbers = || Fault::at(text.as_bytes(), rows[0].place.start, "no row from here on has numbers");
        let header = header.ok_or_else(no_numbers)?;
        let columns = header.fields[..header.filled()].iter().map(Column::numeric).collect();
        Ok(Some(Self { separator: sample.separator, columns, start: header.place.end }))
    }
}

/// A column with one number in five is a column of numbers with mistakes in it.
fn holds(sample: &Sample, at: usize) -> Holds {
    let numbers = sample.typical().filter(|row| row.looks[at].is_numeric()).count();
    let words = sample.typical().filter(|row| row.looks[at] == Look::Text).count();
    match (numbers, words) {
        (0, 0) => Holds::Nothing,
        _ if numbers * 4 >= words => Holds::Numbers,
        _ => Holds::Other,
    }
}

/// The header, and the index of the first row of data. No row that could be a point is passed over.
fn split_head<'a>(sample: &'a Sample, holds: &[Holds]) -> (Option<&'a Row>, usize) {
    let (rows, separator) = (&sample.rows, sample.separator);
    let is_word = |row: &Row, at: usize| holds.get(at) == Some(&Holds::Numbers) && row.looks[at] == Look::Text;
    let has_words = |row: &Row| (0..row.looks.len()).any(|at| is_word(row, at));
    let is_point = |row: &Row| row.has_numbers() && row.fields.len() == sample.width && !has_words(row);
    let head = &rows[..rows.iter().position(is_point).unwrap_or(rows.len())];
    if head.is_empty() && is_numbered_header(rows) {
        return (None, 1);
    }

    let filled = sample.typical().map(Row::filled).max().unwrap_or(0);
    let fits = |row: &Row| {
        let names = names(row, separator);
        let named = names.iter().filter(|name| !name.is_empty()).count();
        names.len() >= filled && names.iter().skip(sample.width).all(String::is_empty) && named * 2 >= filled
    };
    let is_heading = |row: &Row| !row.has_numbers() && has_words(row);
    let tests: [&dyn Fn(&Row) -> bool; 5] = [
        &|row| has_axes(row, separator) && fits(row),
        &|row| is_heading(row) && fits(row) && !row.comment && !is_units(row),
        &|row| is_heading(row) && fits(row) && (!row.comment || !row.looks.contains(&Look::Number)),
        // A header of another width is kept, so that the rows beneath it are refused.
        &|row| !row.comment && (has_axes(row, separator) || row.fields == ["x"]) && is_list_of_names(row),
        &|row| {
            is_heading(row)
                && !row.comment
                && separator != Separator::Spaces
                && row.filled() > 1
                && is_list_of_names(row)
        },
    ];
    let header = tests.iter().find_map(|test| head.iter().rposition(test));
    let is_title = |row: &Row| {
        let lone_words = row.filled() == 1 && !row.has_numbers() && row.looks[0] == Look::Text;
        lone_words || (is_word(row, 0) && (!row.has_numbers() || row.filled() != filled))
    };
    let named = header.is_some_and(|at| !head[at].comment);
    let passed = |row: &&Row| row.comment || is_units(row) || (!named && is_title(row));
    let after = header.map_or(0, |at| at + 1);
    (header.map(|at| &head[at]), after + head[after..].iter().take_while(passed).count())
}

/// A row's fields as column names.
fn names(row: &Row, separator: Separator) -> Vec<String> {
    let mut names = row.fields.clone();
    if row.comment && (names[0] != "#" || separator == Separator::Spaces) {
        let bare = COMMENT_MARKS.iter().fold(names[0].as_str(), |name, mark| name.trim_start_matches(mark));
        names[0] = bare.trim_start().to_owned();
    }
    if separator == Separator::Spaces {
        names.retain(|name| !name.is_empty() && !name.starts_with(['(', '[']));
    }
    names
}

fn has_axes(row: &Row, separator: Separator) -> bool {
    names_axes(names(row, separator).iter().map(String::as_str))
}

/// Whether a row's fields are names, and not the parts of a sentence or of another format.
fn is_list_of_names(row: &Row) -> bool {
    let is_name = |field: &String| field.split(' ').count() <= 3 && !field.contains(['{', '<', ':', '\u{fffd}']);
    row.fields.iter().all(is_name) && !row.looks.contains(&Look::Number)
}

fn is_units(row: &Row) -> bool {
    let is_unit = |field: &String| {
        let mut parts = field.split(|letter: char| !letter.is_alphabetic()).filter(|part| !part.is_empty());
        field.starts_with(['(', '[']) || parts.all(|part| UNITS.contains(&part.to_lowercase().as_str()))
    };
    // `?,?` or `-,-` is a point with no values, and to pass over it would shift every label.
    let is_placeholder = |field: &String| matches!(field.as_str(), "" | "?" | "-" | "." | "*");
    let says_something = row.looks.contains(&Look::Text) && !row.fields.iter().all(is_placeholder);
    !row.has_numbers() && says_something && row.fields.iter().all(is_unit)
}

/// Whether the first row is the `0,1,2` that pandas writes above columns without names.
fn is_numbered_header(rows: &[Row]) -> bool {
    let [header, data @ ..] = rows else { return false };
    let indexed = usize::from(header.fields[0].is_empty());
    let numbered = header.fields[indexed..].iter().enumerate().all(|(at, field)| *field == at.to_string());
    let is_float = |field: &String| field.parse::<i64>().is_err();
    let differs = match indexed {
        0 => data.iter().all(|row| row.fields.iter().all(is_float)) && data.len() > 2,
        _ => {
            let indices: HashSet<_> =
                data.iter().filter(|row| starts_with_index(row)).map(|row| &row.fields[0]).collect();
            let all_differ = indices.len() == data.len() && data.len() > 2 && header.fields.len() > 2;
            all_differ || data.first().is_some_and(|row| row.fields[0] == "0")
        }
    };
    numbered && differs && header.fields.len() > 1
}

fn starts_with_index(row: &Row) -> bool {
    row.fields[0].parse::<u64>().is_ok()
}

/// Marks a first column that counts the rows and, where there are no names, a last one of a few small integers.
fn mark_tags(holds: &mut [Holds], rows: &[&Row], named: bool) {
    const ENOUGH_ROWS: usize = 8;
    let numeric: Vec<usize> = (0..holds.len()).filter(|&at| holds[at] == Holds::Numbers).collect();
    let [first, ref between @ .., last] = numeric[..] else { return };
    let integers = |at: usize| rows.iter().map(|row| row.fields[at].parse().ok()).collect::<Option<Vec<i64>>>();
    let has_fractions = |&at: &usize| {
        let value = |field| number::parse(field, Decimal::Point).or(number::parse(field, Decimal::Comma));
        rows.iter().filter_map(|row| value(&row.fields[at])).any(|value| value.fract().abs() > 0.0)
    };
    // Points on a line or a grid count up too, so beside unnamed whole numbers a count may be an axis.
    let beside_fractions = rows.len() >= ENOUGH_ROWS && !between.is_empty() && between.iter().all(has_fractions);
    let counts =
        |values: Vec<i64>| matches!(values[..], [0 | 1, _, ..]) && values.iter().zip(values[0]..).all(|(&a, b)| a == b);
    if (named || beside_fractions) && rows.len() > 2 && integers(first).is_some_and(counts) {
        holds[first] = Holds::Tags;
    }
    let is_classes = |mut values: Vec<i64>| {
        values.sort_unstable();
        values.dedup();
        values.iter().all(|value| (-1..32).contains(value)) && (2..=rows.len() / 4).contains(&values.len())
    };
    if !named && beside_fractions && has_fractions(&first) && integers(last).is_some_and(is_classes) {
        holds[last] = Holds::Tags;
    }
}
