//! The stages of the line detector in order, and the buffers that they reuse.

use fearless_simd::{dispatch, prelude::*};

use super::cracks::remove_cracks;
use super::options::LineOptions;
use super::region::RegionGrower;
use super::validation::Validator;
use crate::base::allocation::try_resize;
use crate::base::error::Result;
use crate::base::timing::StageTimer;
use crate::plan::resampling::to_resampled_length;
use crate::segments::backend::Backend;
use crate::segments::domain::Domain;
use crate::segments::field::{FIELD_SCALE, LevelLineField, to_image_point};
use crate::segments::segment::Segment;

#[derive(Debug, Default)]
pub(in crate::segments) struct LinePipeline {
    options: LineOptions,
    field: LevelLineField,
    /// The field's directions, with zeros where a region owns the pixel.
    unused_directions: Vec<[i16; 2]>,
    seeds: Vec<u32>,
}

impl LinePipeline {
    pub fn new(options: LineOptions) -> Self {
        Self { options, ..Self::default() }
    }

    /// The segments, in the coordinates of `domain`.
    pub fn find_segments(
        &mut self,
        domain: &Domain,
        backend: &mut Backend,
        timer: &mut StageTimer,
    ) -> Result<Vec<Segment>> {
        let image = domain.view;
        let field_size =
            [image.width, image.height].map(|side| to_resampled_length(side).saturating_sub(1));
        if field_size.contains(&0) {
            return Ok(Vec::new());
        }
        let executor = backend.create_executor(&image);
        self.field.resize_planes(field_size)?;
        let normalized = domain.normalize_levels(executor)?;
        backend.fill_field(&normalized, executor, &mut self.field)?;
        domain.clear_excluded(&mut self.field);
        timer.record_stage("level lines");

        self.field.sort_seeds(&mut self.seeds)?;
        try_resize(&mut self.unused_directions, self.field.directions.len())?;
        self.unused_directions.copy_from_slice(&self.field.directions);
        timer.record_stage("ordering");

        let mut segments = dispatch!(executor.level, simd => self.grow_segments(simd, domain));
        timer.record_stage("regions");

        if self.options.remove_cracks {
            let max_gap = self.options.resolve_max_gap(domain.size());
            segments = remove_cracks(&segments, domain.size(), domain.area, max_gap);
            timer.record_stage("crack removal");
        }
        Ok(segments
            .into_iter()
            .filter_map(|segment| segment.clip_to_image(domain.size()))
            .collect())
    }

    #[inline(always)]
    fn grow_segments<S: Simd>(&mut self, simd: S, domain: &Domain) -> Vec<Segment> {
        let mut grower = RegionGrower::new(&self.field, &mut self.unused_directions);
        let mut validator =
            Validator::new(&self.field, domain.area / domain.size().element_product());
        let min_pixel_count = validator.min_region_size();
        let mut segments = Vec::new();
        for &seed in &self.seeds {
            if grower.is_unused(seed)
                && let Some(rectangle) = grower.find_rectangle(simd, seed, min_pixel_count)
                && let Some((rectangle, log_nfa)) = validator.validate_rectangle(rectangle)
            {
                let endpoints = rectangle.to_endpoints().map(to_image_point);
                segments.push(Segment::new(endpoints, FIELD_SCALE * rectangle.width, log_nfa));
            }
        }
        segments
    }
}
