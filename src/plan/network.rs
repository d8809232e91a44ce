//! The weights of the fused method's network, and their text format.

use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use bytemuck::{Pod, Zeroable};

use super::cue_layout::{CUE_COUNT, cue_names};
use crate::base::error::{Error, Result};

const HEADER: &str = "gestalt fused weights 1";
pub const HIDDEN_UNIT_COUNT: usize = 16;
/// A hidden unit's sum is shifted right by this, and clamped from 0 to [`MAX_ACTIVATION`].
pub const HIDDEN_SHIFT: u32 = 8;
pub const MAX_ACTIVATION: i32 = 4095;
/// The output's sum is shifted right by this to give the logit in 32nds.
pub const OUTPUT_SHIFT: u32 = 13;
/// With this limit and [`MAX_BIAS`], no sum overflows 32 bits.
pub const MAX_WEIGHT: i32 = 8191;
const MAX_BIAS: i32 = 1 << 29;
/// The most characters of an invalid line that an error quotes.
const MAX_QUOTED_LENGTH: usize = 160;

/// The shaders read this as 32-bit words.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Network {
    /// Indexed by pair of cues, then by unit: the layout of a two-term multiply-add.
    pub inputs: [[[i16; 2]; HIDDEN_UNIT_COUNT]; CUE_COUNT / 2],
    pub biases: [i32; HIDDEN_UNIT_COUNT],
    pub outputs: [i32; HIDDEN_UNIT_COUNT],
    pub output_bias: i32,
}

/// The weights of [`Method::Fused`](crate::Method::Fused): one hidden layer of 16 rectified units.
/// The default was fitted on BSDS500 train. `Display` and `FromStr` write and read the text format.
#[derive(Debug, Clone, PartialEq)]
pub struct Weights(pub(crate) Arc<Network>);

impl Default for Weights {
    fn default() -> Self {
        static BUILT_IN: LazyLock<Weights> = LazyLock::new(|| {
            include_str!("../../assets/fused-weights.txt")
                .parse()
                .expect("a test parses the built-in weights")
        });
        BUILT_IN.clone()
    }
}

impl fmt::Display for Weights {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{HEADER}")?;
        let mut write_row = |name: &str, values: &[i32]| {
            write!(f, "{name:<29}")?;
            for value in values {
                write!(f, " {value:>5}")?;
            }
            writeln!(f)
        };
        for (cue, name) in cue_names().iter().enumerate() {
            write_row(name, &self.0.inputs[cue / 2].map(|pair| pair[cue % 2].into()))?;
        }
        write_row("bias", &self.0.biases)?;
        write_row("output", &self.0.outputs)?;
        write_row("output_bias", &[self.0.output_bias])
    }
}

impl FromStr for Weights {
    type Err = Error;

    /// Blank lines, and lines that start with `#`, are ignored.
    fn from_str(text: &str) -> Result<Self> {
        let mut parser = Parser::new(text);
        if parser.next_line() != Some(HEADER) {
            return Err(parser.build_error(format!("{HEADER:?}")));
        }
        let mut network = Network::zeroed();
        for (cue, name) in cue_names().iter().enumerate() {
            let row: [i32; HIDDEN_UNIT_COUNT] = parser.parse_row(name, MAX_WEIGHT)?;
            for (pair, weight) in network.inputs[cue / 2].iter_mut().zip(row) {
                pair[cue % 2] = weight as i16;
            }
        }
        network.biases = parser.parse_row("bias", MAX_BIAS)?;
        network.outputs = parser.parse_row("output", MAX_WEIGHT)?;
        [network.output_bias] = parser.parse_row("output_bias", MAX_BIAS)?;
        match parser.next_line() {
            Some(_) => Err(parser.build_error("the end of the file".into())),
            None => Ok(Self(network.into())),
        }
    }
}

struct Parser<'a> {
    lines: std::str::Lines<'a>,
    line_number: usize,
    current_line: Option<&'a str>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        let lines = text.trim_start_matches('\u{feff}').lines();
        Self { lines, line_number: 0, current_line: None }
    }

    /// Skips blank lines and comments.
    fn next_line(&mut self) -> Option<&'a str> {
        loop {
            self.line_number += 1;
            self.current_line = self.lines.next().map(str::trim);
            if self.current_line.is_none_or(|line| !line.is_empty() && !line.starts_with('#')) {
                return self.current_line;
            }
        }
    }

    fn parse_row<const N: usize>(&mut self, name: &str, limit: i32) -> Result<[i32; N]> {
        let mut words = self.next_line().unwrap_or_default().split_whitespace();
        let has_name = words.next() == Some(name);
        let values: Option<Vec<i32>> = words
            .map(|word| word.parse().ok().filter(|value| (-limit..=limit).contains(value)))
            .collect();
        values
            .filter(|_| has_name)
            .and_then(|values| values.try_into().ok())
            .ok_or_else(|| self.build_error(format!("{name} and {N} integers within ±{limit}")))
    }

    fn build_error(&self, expected: String) -> Error {
        let quote = |line: &str| format!("{:?}", format!("{line:.MAX_QUOTED_LENGTH$}"));
        let actual = self.current_line.map_or("the end of the file".into(), quote);
        Error::InvalidWeights { line: self.line_number, expected, actual }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_byte_order_mark_comments_and_crlf() {
        let text = Weights::default().to_string().replace('\n', " \r\n");
        assert_eq!(format!("\u{feff}# mine\r\n{text}\r\n").parse(), Ok(Weights::default()));
    }

    #[test]
    fn errors_name_the_line_and_the_expected_row() {
        let text = Weights::default().to_string();
        for (invalid_text, expected) in [
            (text.replace("weights 1", "weights 2"), "line 1: expected \"gestalt fused weights 1"),
            (text[..text.len() - 60].into(), "line 101: expected output and 16 integers"),
            (text.replace("mask.width", "x"), "line 99: expected mask.width"),
            (text.clone() + "extra", "line 103: expected the end of the file; got \"extra\""),
        ] {
            let message = invalid_text.parse::<Weights>().unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
