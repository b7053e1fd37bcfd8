//! Commands that a report proposes.

use std::path::Path;

/// A path as one word of a shell command.
pub fn quoted(path: &Path) -> String {
    // A leading dash would make it an option.
    let start = if path.to_string_lossy().starts_with('-') { "." } else { "" };
    let word = Path::new(start).join(path).display().to_string();
    shlex::try_quote(&word).expect("an argument holds no zero byte").into_owned()
}
