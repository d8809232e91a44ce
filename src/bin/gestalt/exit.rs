//! Exit codes.

use std::process::ExitCode;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ExitStatus {
    Success = 0,
    /// The command failed, or at least one of its inputs did.
    Failure = 1,
    /// The same code as for clap's own errors.
    InvalidUsage = 2,
    /// 128 + SIGINT, as shells report it.
    Interrupted = 130,
}

impl From<ExitStatus> for ExitCode {
    fn from(status: ExitStatus) -> Self {
        Self::from(status as u8)
    }
}

/// The arguments are invalid, whatever the files contain.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct UsageError(String);

/// An error that exits with [`ExitStatus::InvalidUsage`].
pub fn make_usage_error(cause: impl ToString) -> anyhow::Error {
    UsageError(cause.to_string()).into()
}

impl ExitStatus {
    pub fn from_error(error: &anyhow::Error) -> Self {
        if error.is::<UsageError>() { Self::InvalidUsage } else { Self::Failure }
    }
}
