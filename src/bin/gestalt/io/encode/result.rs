//! What the encoders need from a detector's output.

use anyhow::Result;
use gestalt_contours::Raster;
use serde::Serialize;

use super::stroke::{Colour, Stroke};

/// The name of the total that counts candidate pixels, which `eval` reads back from a PNG.
pub const CANDIDATE_TOTAL: &str = "candidates";

/// A detector's output for one image.
pub trait DetectionResult {
    /// Named counts, for the report and the PNG's text chunks.
    fn list_totals(&self) -> Vec<(&'static str, usize)>;

    /// Calls `set_pixel` with the column, row, grey level and overlay colour of each pixel that is
    /// not black.
    fn plot_pixels(
        &self,
        _: Raster,
        size: [usize; 2],
        mut set_pixel: impl FnMut(usize, usize, u8, Colour),
    ) -> Result<()> {
        for stroke in self.to_strokes()? {
            stroke.plot_pixels(size, |x, y| set_pixel(x, y, u8::MAX, stroke.colour));
        }
        Ok(())
    }

    fn to_strokes(&self) -> Result<Vec<Stroke>>;

    /// Lines that an overlay draws beneath the result.
    fn to_background_strokes(&self) -> Result<Vec<Stroke>> {
        Ok(Vec::new())
    }

    /// The fields of the JSON document that are specific to the detector.
    fn to_json_fields(&self) -> Result<impl Serialize>;
}
