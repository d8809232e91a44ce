//! Training sets: labelled cues from annotated images.

use super::training::{Example, train_network};
use crate::base::error::{Error, Result};
use crate::base::fixed_point::LUMA_WEIGHTS;
use crate::eval::annotations::count_nearby_annotators;
use crate::extractor::Extractor;
use crate::image::view::{ImageView, Layout};
use crate::options::contour::{Method, Options};
use crate::plan::cue_layout::cue_names;
use crate::plan::network::Weights;

/// The part of a label, in 255ths, for agreement with any annotator, which precision measures.
const PRECISION_WEIGHT: usize = 76;
/// The part that is proportional to the annotators who agree, which recall measures.
const RECALL_WEIGHT: usize = 255 - PRECISION_WEIGHT;

/// A training set: each candidate's cues, labelled by the annotators' agreement on it.
#[derive(Debug, Clone, Default)]
pub struct Examples(Vec<Example>);

impl Examples {
    /// The examples in one image. Each annotation marks its contours, one pixel wide, in raster
    /// order.
    ///
    /// # Errors
    ///
    /// [`Error::BufferSize`] if an annotation's length is not the image's pixel count.
    pub fn of(image: ImageView, annotations: &[Vec<bool>]) -> Result<Self> {
        let options = Options { method: Method::Fused, ..Options::default() };
        let mut extractor = Extractor::new(options)?;
        extractor.set_parallel(false);
        let (edges, cues) = extractor.compute_cues(image)?;
        let pixels: Vec<[u32; 2]> = edges.iter().map(|edge| [edge.x, edge.y]).collect();
        let votes = count_nearby_annotators(&pixels, annotations, [image.width, image.height])?;
        let annotator_count = annotations.len().max(1);
        let examples = cues.into_iter().zip(votes).map(|(cues, votes)| {
            let label = PRECISION_WEIGHT * votes.min(1) + RECALL_WEIGHT * votes / annotator_count;
            Example { cues, label: label as u8 }
        });
        Ok(Self(examples.collect()))
    }

    /// The examples in a colour image, followed by those in its greyscale copy. This augmentation
    /// makes the weights suit both kinds of image. A greyscale image is not repeated.
    ///
    /// # Errors
    ///
    /// As [`Examples::of`].
    pub fn with_grey_copy(image: ImageView, annotations: &[Vec<bool>]) -> Result<Self> {
        let mut examples = Self::of(image, annotations)?;
        if image.layout.channels() >= 3 {
            let lumas: Vec<u16> = image.to_rgb8()?.into_iter().map(compute_luma).collect();
            let grey_copy = ImageView::new(&lumas, image.width, image.height, Layout::Grey)?;
            examples.append(Self::of(grey_copy, annotations)?);
        }
        Ok(examples)
    }

    /// Appends another set's examples.
    pub fn append(&mut self, mut other: Self) {
        self.0.append(&mut other.0);
    }

    /// The number of examples.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Trains weights in `steps` steps of 512 examples. Cues in the groups that `without` names get
    /// zero weights. The same examples and `seed` give the same weights.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] if `without` names an unknown group, or if no example lies on an
    /// annotated contour.
    pub fn fit(&self, steps: usize, seed: u64, without: &[String]) -> Result<Weights> {
        let cue_groups: Vec<&str> =
            cue_names().iter().filter_map(|name| name.split('.').next()).collect();
        if let Some(unknown) = without.iter().find(|group| !cue_groups.contains(&group.as_str())) {
            let mut known_groups = cue_groups;
            known_groups.sort_unstable();
            known_groups.dedup();
            return Err(Error::InvalidArgument {
                name: "without",
                expected: format!("a list of cue groups ({})", known_groups.join(", ")),
                actual: format!("{unknown:?}"),
            });
        }
        if self.0.iter().all(|example| example.label == 0) {
            return Err(Error::InvalidArgument {
                name: "annotations",
                expected: "near at least one candidate".into(),
                actual: format!("0 of {} candidates", self.count()),
            });
        }
        let is_enabled =
            std::array::from_fn(|cue| !without.iter().any(|group| group == cue_groups[cue]));
        Ok(train_network(&self.0, &is_enabled, steps, seed))
    }
}

/// The luma in 256ths of a grey level.
fn compute_luma(rgb: [u8; 3]) -> u16 {
    let terms = rgb.into_iter().zip(LUMA_WEIGHTS);
    terms.map(|(sample, weight)| weight * i32::from(sample)).sum::<i32>() as u16
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIDE: usize = 32;

    fn generate_step<T: Copy>(left: T, right: T) -> Vec<T> {
        (0..SIDE * SIDE).map(|index| if index % SIDE < SIDE / 2 { left } else { right }).collect()
    }

    #[test]
    fn grey_copy_follows_a_colour_image_only() {
        let annotations = [(0..SIDE * SIDE).map(|index| index % SIDE == SIDE / 2).collect()];
        let colours = generate_step([200_u8, 10, 0], [0, 10, 200]);
        let colour = ImageView::new(colours.as_flattened(), SIDE, SIDE, Layout::Rgb).unwrap();
        let lumas = generate_step(16_900_u16, 7300);
        let grey = ImageView::new(&lumas, SIDE, SIDE, Layout::Grey).unwrap();
        let [colour_examples, grey_examples] =
            [colour, grey].map(|image| Examples::of(image, &annotations).unwrap().0);
        assert_eq!(grey_examples.len(), SIDE);
        assert_eq!(Examples::with_grey_copy(grey, &annotations).unwrap().0, grey_examples);
        assert_eq!(
            Examples::with_grey_copy(colour, &annotations).unwrap().0,
            [colour_examples, grey_examples].concat()
        );
    }

    #[test]
    fn fit_errors_name_the_parameter_and_the_value() {
        let get_message =
            |without: &[String]| Examples::default().fit(1, 1, without).unwrap_err().to_string();
        let message = get_message(&["color".into()]);
        assert!(message.starts_with("without must be a list of cue groups (colour, "), "{message}");
        assert!(message.ends_with("got \"color\""), "{message}");
        assert_eq!(
            get_message(&[]),
            "annotations must be near at least one candidate; got 0 of 0 candidates"
        );
    }
}
