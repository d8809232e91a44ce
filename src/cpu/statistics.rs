//! Whole-image statistics: the gradient scale, τ, and Canny's thresholds.

use crate::base::fixed_point::{FRACTION_BITS, MAGNITUDE_LIMIT, Q15_ONE};
use crate::model::context::ExtractionContext;
use crate::model::statistics::{FrameStatistics, Thresholds};
use crate::model::temporal_state::{STATE_FRACTION_BITS, TemporalState};
use crate::options::contour::Tau;
use crate::options::temporal::Statistics;
use crate::plan::chain_thresholds::PHOTOGRAPH_RATIO;
use crate::plan::gradient_scale::{MagnitudeStatistics, STEP_ROUNDING, compute_upper_rank};
use crate::plan::probability::Prior;

/// Marks a pixel that is in no statistic. It is below every magnitude, and wraps to the last count,
/// which is above every magnitude and is never read.
pub const UNCOUNTED_MAGNITUDE: i16 = -1;

/// The maximum magnitude, and a histogram of the magnitudes at even x and even y. The gradient is
/// smooth, so a quarter of the pixels gives the same τ to within a fraction of a percent.
#[derive(Debug, Default)]
pub struct MagnitudeHistogram {
    /// Zero above `max_magnitude`, except for the last.
    counts: Vec<u32>,
    max_magnitude: usize,
}

impl MagnitudeHistogram {
    pub fn clear(&mut self) {
        self.counts.resize(MAGNITUDE_LIMIT, 0);
        self.counts[..=self.max_magnitude].fill(0);
        self.counts[MAGNITUDE_LIMIT - 1] = 0;
        self.max_magnitude = 0;
    }

    #[inline(always)]
    pub fn add_row(&mut self, y: usize, magnitudes: &[i16]) {
        let row_max = magnitudes.iter().copied().fold(0, i16::max);
        self.max_magnitude = self.max_magnitude.max(row_max as usize);
        if y.is_multiple_of(2) {
            let counts = &mut self.counts[..MAGNITUDE_LIMIT];
            let (chunks, tail) = magnitudes.as_chunks::<8>();
            for chunk in chunks {
                for x in [0, 2, 4, 6] {
                    counts[chunk[x] as usize % MAGNITUDE_LIMIT] += 1;
                }
            }
            for &magnitude in tail.iter().step_by(2) {
                counts[magnitude as usize % MAGNITUDE_LIMIT] += 1;
            }
        }
    }

    pub fn add_histogram(&mut self, other: &Self) {
        self.max_magnitude = self.max_magnitude.max(other.max_magnitude);
        for (count, other_count) in self.counts.iter_mut().zip(other.used_counts()) {
            *count += other_count;
        }
    }

    pub fn compute_statistics(&self, context: &ExtractionContext) -> FrameStatistics {
        let plan = &context.plan;
        let intensity = context.image.summary();
        let step_gain = plan.channel_weights.compute_step_gain(intensity.has_chroma != 0);
        let sample_count: u32 = self.used_counts().iter().sum();
        let step_magnitude = (intensity.inlier_span * step_gain) >> FRACTION_BITS;
        let excess_start = step_magnitude.next_multiple_of(STEP_ROUNDING) as usize;
        let excess_count = self.used_counts().iter().skip(excess_start).sum();
        let statistics = MagnitudeStatistics {
            median: self.find_rank(sample_count.div_ceil(2)),
            upper_quantile: self.find_rank(compute_upper_rank(sample_count, excess_count)),
            max_magnitude: self.max_magnitude as u32,
            step_magnitude,
            is_uniform: intensity.is_uniform != 0,
        };
        let max_magnitude = statistics.max_magnitude;
        let scale_weights = plan.scale_weights[intensity.has_chroma as usize];
        let scales @ [threshold_scale, prior_scale] = match plan.is_robust() {
            true => scale_weights.map(|weights| statistics.compute_robust_scale(weights)),
            false => [max_magnitude; 2],
        };
        let tau = match plan.options.tau {
            Tau::Median => statistics.median,
            Tau::Mean => self.invert_mean_prior(sample_count, prior_scale),
        };
        let mut frame = TemporalState {
            scales: scales.map(|scale| scale << STATE_FRACTION_BITS),
            median: statistics.median << STATE_FRACTION_BITS,
            upper_quantile: statistics.upper_quantile << STATE_FRACTION_BITS,
            tau: tau << STATE_FRACTION_BITS,
            range_bits: intensity.range_bits,
            step_gain,
        };
        let mut temporal_state = context.temporal_state;
        let is_featureless = statistics.is_featureless();
        match context.steadiness.statistics {
            _ if is_featureless => {}
            Statistics::PerFrame => {}
            Statistics::Smoothed(divisor) => {
                temporal_state = temporal_state.smooth_towards(&frame, divisor.into());
                frame.scales = temporal_state.scales;
            }
            Statistics::Fixed if !temporal_state.is_empty() => {
                frame = temporal_state.convert_units(&frame);
            }
            Statistics::Fixed if has_clear_edges(&statistics, threshold_scale) => {
                temporal_state = frame
            }
            Statistics::Fixed => {}
        }

        let [threshold_scale, prior_scale] = frame.scales.map(|scale| scale >> STATE_FRACTION_BITS);
        let to_threshold = |fraction: u32| match is_featureless {
            true => max_magnitude + 1,
            false => (threshold_scale * fraction).div_ceil(Q15_ONE).max(1),
        };
        let thresholds = Thresholds {
            prior_scale,
            max_magnitude,
            median: frame.median >> STATE_FRACTION_BITS,
            tau: frame.tau >> STATE_FRACTION_BITS,
            low: to_threshold(plan.low_fraction),
            high: to_threshold(plan.high_fraction),
        };
        FrameStatistics { thresholds, temporal_state }
    }

    fn used_counts(&self) -> &[u32] {
        &self.counts[..=self.max_magnitude]
    }

    /// The magnitude of the sample at `rank` in ascending order, counted from 1.
    fn find_rank(&self, rank: u32) -> u32 {
        let mut cumulative_count = 0;
        let is_below_rank = |count: &&u32| {
            cumulative_count += *count;
            cumulative_count < rank
        };
        self.used_counts().iter().take_while(is_below_rank).count() as u32
    }

    /// The largest magnitude whose prior is at most the mean prior, or 0.
    fn invert_mean_prior(&self, sample_count: u32, scale: u32) -> u32 {
        let prior = Prior::new(scale);
        let get_prior = |magnitude: u32| u64::from(prior.look_up(magnitude));
        let terms =
            (0..).zip(self.used_counts()).map(|(m, &count)| get_prior(m) * u64::from(count));
        let mean = terms.sum::<u64>().checked_div(sample_count.into()).unwrap_or(u64::MAX);
        (1..=self.max_magnitude as u32).take_while(|&m| get_prior(m) <= mean).count() as u32
    }
}

/// Whether a frame can set the fixed statistics: it is not noise, dense or sparse.
fn has_clear_edges(statistics: &MagnitudeStatistics, scale: u32) -> bool {
    !statistics.is_mostly_noise()
        && statistics.max_magnitude >= (PHOTOGRAPH_RATIO * statistics.median).max(scale / 2)
}
