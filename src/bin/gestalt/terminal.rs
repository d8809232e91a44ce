//! Human-readable output. A file name can contain any character, so all text is escaped.

use std::fmt::Display;
use std::io::{self, Write};

/// Escapes control and bidirectional formatting characters, which a terminal would interpret.
fn escape_controls(text: impl Display) -> String {
    let mut escaped = String::new();
    for character in text.to_string().chars() {
        let is_bidi = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || is_bidi {
            escaped.extend(character.escape_default())
        } else {
            escaped.push(character)
        }
    }
    escaped
}

/// Prints a line on standard error. A failure is ignored, because it cannot be reported.
pub fn print_stderr(line: impl Display) {
    _ = io::stderr().write_all((escape_controls(line) + "\n").as_bytes());
}

/// Prints a line on standard output.
pub fn print_stdout(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{}", escape_controls(line))
}

pub fn print_json(value: &impl serde::Serialize) -> io::Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string_pretty(value)?)
}

/// "1 image", "2 images".
pub fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
