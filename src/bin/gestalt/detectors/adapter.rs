//! The interface through which commands run any detector.

use std::fmt::Debug;

use anyhow::Result;
use gestalt_contours::{Error, Gpu, ImageView, InstructionSet, Timings};

use crate::io::encode::{DetectionResult, Format};

/// A kind of detector, with its validated options. Threads share the adapter, and each creates its
/// own detector from it.
pub trait DetectorAdapter: Sync {
    type Detector: Send;
    type Output: DetectionResult;
    const DEFAULT_FORMAT: Format;

    /// The command and the arguments that determine the result, for the stamp. Fails if they
    /// conflict with `format`.
    fn format_arguments(&self, format: Format) -> Result<String>;

    fn needs_colour(&self) -> bool {
        false
    }

    /// The memory for detection and encoding, excluding the decoded image.
    fn bytes_per_pixel(&self) -> u64;

    fn create_detector(
        &self,
        gpu: Option<&Gpu>,
        instruction_set: InstructionSet,
    ) -> Result<Self::Detector, Error>;

    /// Sets whether the detector may use several threads for one image.
    fn set_parallel(detector: &mut Self::Detector, parallel: bool);

    /// Returns one output per image.
    fn detect_images(
        &self,
        detector: &mut Self::Detector,
        images: &[ImageView],
    ) -> Result<Vec<Self::Output>, Error>;

    fn profile_stages(detector: &mut Self::Detector, image: ImageView) -> Result<Timings, Error>;

    /// Describes the first difference between the outputs of two detectors.
    fn compare_detectors(
        detectors: [&mut Self::Detector; 2],
        image: ImageView,
    ) -> Result<Option<String>, Error>;
}

/// Describes the first index at which two lists differ.
pub fn describe_first_difference<T: PartialEq + Debug>(
    noun: &str,
    first: &[T],
    second: &[T],
) -> Option<String> {
    let index =
        (0..first.len().max(second.len())).find(|&index| first.get(index) != second.get(index))?;
    Some(format!("{noun} {index} differs: {:?} against {:?}", first.get(index), second.get(index)))
}
