//! Finds, decodes, encodes and protects files.

pub mod decode;
pub mod discovery;
pub mod encode;
pub mod overwrite;
