//! One module per subcommand, each with its `Flags` and its `run`.

pub mod bench;
pub mod devices;
pub mod eval;
pub mod explain;
pub mod extract;
pub mod fit;
pub mod lines;
pub mod stream;
pub mod subjective;
pub mod verify;
