//! Perceptual contours from photographs, with the same bits on the GPU and the CPU.
//!
//! ```
//! use gestalt_contours::{Extractor, ImageView, Layout, Options, Raster};
//!
//! // A bright square on a dark background.
//! let inside = |coordinate: usize| (16..48).contains(&coordinate);
//! let pixels: Vec<u8> =
//!     (0..64 * 64).map(|i| if inside(i % 64) && inside(i / 64) { 200 } else { 30 }).collect();
//!
//! let mut extractor = Extractor::new(Options::default())?;
//! let contours = extractor.extract(ImageView::new(&pixels, 64, 64, Layout::Grey)?)?;
//!
//! let top = contours.pixels().find(|pixel| pixel.x == 32).unwrap();
//! assert_eq!((top.position[1], top.direction), (15.5, 0.0));
//! assert!(top.posterior > 0.9);
//! assert_eq!(contours.to_raster(Raster::Binary).len(), 64 * 64);
//! # Ok::<(), gestalt_contours::Error>(())
//! ```
//!
//! [`Extractor::on_gpu`] runs the same method on a [`Gpu`], and gives the same result. A
//! [`Recorder`] does so from texture to texture, inside your own wgpu frame. A
//! [`LineDetector`] finds straight segments, and a [`SubjectiveDetector`] illusory contours.

mod base;
mod cpu;
pub mod eval;
mod extractor;
pub mod fused;
mod gpu;
mod image;
mod linking;
mod model;
mod options;
mod plan;
#[cfg(feature = "python")]
mod python;
mod segments;

pub use base::error::{Error, Result};
pub use base::executor::InstructionSet;
pub use base::polyline::Polyline;
pub use base::timing::Timings;
pub use extractor::Extractor;
pub use extractor::contours::{Contours, Mask, Pixel, Raster};
pub use extractor::difference::Difference;
pub use extractor::explanation::Explanation;
pub use gpu::{ContourPixel, Gpu, Pipelines, Recorder, Targets};
pub use image::narrowing::narrow_floats;
pub use image::view::{ImageView, Layout, Sample, Samples};
pub use model::mask_iteration::Step;
pub use options::choice::ParseChoiceError;
pub use options::contour::{
    Candidates, Channels, Grouping, MaskShape, Method, Normalization, Operator, Options, Prefilter,
    Tau,
};
pub use options::temporal::{Statistics, Steadiness};
pub use segments::lines::{LineDetector, LineOptions};
pub use segments::segment::Segment;
pub use segments::subjective::{
    Illusions, Kind, SubjectiveContour, SubjectiveDetector, SubjectiveOptions,
};
/// The version of wgpu that this crate's types come from.
pub use wgpu;

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingGuide;
