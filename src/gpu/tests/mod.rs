//! Checks of the contracts between Rust and WGSL. They need no GPU.

mod layouts;
mod lifetimes;
mod reflection;
mod sequences;
mod shaders;
mod sizes;
