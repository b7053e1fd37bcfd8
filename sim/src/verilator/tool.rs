//! Runs Verilator and the C++ compiler as processes.

use std::io::ErrorKind;
use std::process::{Command, Stdio};

use super::Error;

/// Returns what the command printed.
pub fn run(command: &mut Command) -> Result<String, Error> {
    let tool = command.get_program().to_string_lossy().into_owned();
    match command.stdin(Stdio::null()).output() {
        Ok(done) if done.status.success() => Ok(String::from_utf8_lossy(&done.stdout).trim().to_owned()),
        Ok(done) => {
            let printed = String::from_utf8_lossy(&done.stderr);
            let output = printed.lines().take(40).collect::<Vec<_>>().join("\n");
            Err(Error::Tool { tool, output: if output.is_empty() { done.status.to_string() } else { output } })
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Err(Error::Missing(tool)),
        Err(error) => Err(Error::Tool { tool, output: error.to_string() }),
    }
}
