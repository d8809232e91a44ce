//! The logarithms of Wang et al.: entropy (Eqs. 2 and 3) and the prior g^N.

use std::sync::LazyLock;

use crate::base::fixed_point::{ENTROPY_BITS, MAGNITUDE_LIMIT, PRIOR_BITS, to_q15};

/// One bin's term of H / H_max, for every sample count in the bin and every null sample count.
#[derive(Debug)]
pub struct EntropyTable {
    area: usize,
    /// Indexed by `null_count × (area + 1) + count`.
    pub terms: Vec<u32>,
}

impl EntropyTable {
    pub fn new(area: u32, bin_count: u32) -> Self {
        let terms_by_height = Self::compute_terms(area * bin_count, bin_count);
        // The padding lets `get_row` return 256 entries, which a `u8` indexes with no bounds check.
        let mut terms = vec![0; (area * (area + 1)) as usize + 256];
        for null_count in 0..=area {
            for count in 0..=area - null_count {
                // A null sample adds 1 / bin_count to every bin.
                let height = count * bin_count + null_count;
                terms[(null_count * (area + 1) + count) as usize] =
                    terms_by_height[height as usize];
            }
        }
        Self { area: area as usize, terms }
    }

    /// The term of a bin of each height, in a histogram whose heights sum to `total_height`.
    pub fn compute_terms(total_height: u32, bin_count: u32) -> Vec<u32> {
        let compute_term = |height: u32| {
            let p = f64::from(height) / f64::from(total_height);
            if height == 0 { 0.0 } else { -p * libm::log(p) / libm::log(bin_count.into()) }
        };
        (0..=total_height)
            .map(|height| (compute_term(height) * f64::from(1 << ENTROPY_BITS)).round() as u32)
            .collect()
    }

    /// The terms, indexed by sample count, of a histogram with `null_count` null samples.
    #[inline(always)]
    pub fn get_row(&self, null_count: u32) -> &[u32] {
        &self.terms[null_count as usize * (self.area + 1)..][..256]
    }
}

/// g^N = ln(1 + 255 m) / ln 256 in Q15, for m from 0 to 1.
pub fn prior_table() -> &'static [u32] {
    static TABLE: LazyLock<Vec<u32>> = LazyLock::new(|| {
        let steps = 1 << PRIOR_BITS;
        let prior = |step| libm::log2(1.0 + 255.0 * f64::from(step) / f64::from(steps)) / 8.0;
        (0..=steps).map(prior).map(to_q15).collect()
    });
    &TABLE
}

/// Makes [`Prior::reciprocal`] exact for a numerator of 28 bits and a divisor of 15.
const RECIPROCAL_BITS: u32 = 43;

/// g^N in an image with a given gradient scale.
#[derive(Debug, Clone, Copy)]
pub struct Prior {
    table: &'static [u32],
    scale: u32,
    /// 1 / `scale`, rounded up.
    reciprocal: u64,
}

impl Prior {
    pub fn new(scale: u32) -> Self {
        debug_assert!((scale as usize) < MAGNITUDE_LIMIT);
        let reciprocal = (1_u64 << RECIPROCAL_BITS).div_ceil(scale.max(1).into());
        Self { table: prior_table(), scale, reciprocal }
    }

    #[inline(always)]
    pub fn look_up(&self, magnitude: u32) -> u32 {
        self.table[self.normalize_magnitude(magnitude) as usize]
    }

    /// `magnitude / scale` with `PRIOR_BITS`, clamped to 1.
    #[inline(always)]
    pub fn normalize_magnitude(&self, magnitude: u32) -> u32 {
        let numerator = (magnitude.min(self.scale) << PRIOR_BITS) + self.scale / 2;
        ((u64::from(numerator) * self.reciprocal) >> RECIPROCAL_BITS) as u32
    }
}
