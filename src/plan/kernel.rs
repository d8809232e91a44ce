//! The gradient operators, as integer weights.

use std::f64::consts::PI;

use crate::base::fixed_point::{DERIVATIVE_GAIN, Q15_ONE};
use crate::options::contour::Operator;

/// Gaussians are truncated at this many σ.
const RADIUS_IN_SIGMAS: f64 = 3.0;
/// The σ of the Gabor envelope over that of the Gaussian operator.
const GABOR_SIGMA_FACTOR: f64 = 1.5;

/// One half of each separable filter, from the centre outwards.
#[derive(Debug)]
pub struct Kernel {
    /// An even filter. The whole kernel sums to exactly `Q15_ONE`.
    pub smoothing: Vec<i16>,
    /// An odd filter. This half sums to exactly `DERIVATIVE_GAIN`, so a step has the same magnitude
    /// at every σ.
    pub derivative: Vec<i16>,
    /// 1 if the filters are centred between pixels: tap t then weights the offsets t and 1 − t.
    pub shift: usize,
}

impl Kernel {
    /// `operator`, with `sigma` if it has one, after a Gaussian prefilter whose σ may be 0.
    pub fn new(operator: Operator, sigma: f64, prefilter_sigma: f64) -> Self {
        // Successive Gaussians combine into one.
        let gaussian_sigma = libm::hypot(sigma, prefilter_sigma);
        let gabor_sigma = libm::hypot(GABOR_SIGMA_FACTOR * sigma, prefilter_sigma);
        let radius = match operator {
            Operator::Gaussian => RADIUS_IN_SIGMAS * gaussian_sigma,
            Operator::Gabor => RADIUS_IN_SIGMAS * gabor_sigma,
            _ => RADIUS_IN_SIGMAS * prefilter_sigma + 1.0,
        };
        // Convolves the prefilter with taps at the offsets -1, 0 and 1.
        let blur_taps = |taps: [f64; 3], t: f64| {
            let terms = taps.into_iter().zip([-1.0, 0.0, 1.0]);
            terms.map(|(tap, offset)| tap * sample_gaussian(prefilter_sigma, t - offset)).sum()
        };
        let smoothing_at = |t: f64| match operator {
            Operator::Gaussian => sample_gaussian(gaussian_sigma, t),
            Operator::Gabor => sample_gaussian(gabor_sigma, t),
            Operator::Sobel => blur_taps([1.0, 2.0, 1.0], t),
            Operator::Prewitt => blur_taps([1.0, 1.0, 1.0], t),
            Operator::Roberts => blur_taps([0.0, 1.0, 1.0], t),
        };
        let derivative_at = |t: f64| match operator {
            Operator::Gaussian => t * smoothing_at(t),
            // One period spans the kernel, so no weight of this half is negative.
            Operator::Gabor => libm::sin(PI * t / radius).max(0.0) * smoothing_at(t),
            Operator::Sobel | Operator::Prewitt => blur_taps([-1.0, 0.0, 1.0], t),
            Operator::Roberts => blur_taps([0.0, -1.0, 1.0], t),
        };
        let offsets = (1..=radius.ceil() as u32).map(f64::from);
        let shift = usize::from(operator == Operator::Roberts);

        let centre = if shift == 0 { smoothing_at(0.0) } else { 0.0 };
        let weights: Vec<f64> = offsets.clone().map(smoothing_at).collect();
        let gain = f64::from(Q15_ONE) / (centre + 2.0 * weights.iter().sum::<f64>());
        let mut smoothing = quantize_weights(&weights, gain);
        let side_total: u32 = smoothing.iter().map(|&weight| weight as u32).sum();
        smoothing.insert(0, (Q15_ONE - 2 * side_total) as i16);

        let weights: Vec<f64> = offsets.map(derivative_at).collect();
        let gain = f64::from(DERIVATIVE_GAIN) / weights.iter().sum::<f64>();
        let mut derivative = quantize_weights(&weights, gain);
        derivative.insert(0, 0);
        Self { smoothing, derivative, shift }
    }

    pub fn radius(&self) -> usize {
        self.smoothing.len() - 1
    }
}

/// A Gaussian with a peak of 1, or a unit impulse if `sigma` is 0.
fn sample_gaussian(sigma: f64, t: f64) -> f64 {
    if sigma > 0.0 { libm::exp(-0.5 * t * t / (sigma * sigma)) } else { f64::from(t == 0.0) }
}

/// Multiplies by `gain` and rounds the running sum, so that rounding errors do not accumulate.
pub fn quantize_weights(weights: &[f64], gain: f64) -> Vec<i16> {
    let mut total = 0.0_f64;
    let quantize = |weight: &f64| {
        let before = total.round();
        total += weight * gain;
        (total.round() - before) as i16
    };
    weights.iter().map(quantize).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_operators_have_standard_weights() {
        let smoothing = |operator| Kernel::new(operator, 1.0, 0.0).smoothing;
        assert_eq!(
            [Operator::Sobel, Operator::Prewitt, Operator::Roberts].map(smoothing),
            [[16_384, 8192], [10_922, 10_923], [0, 16_384]]
        );
    }

    #[test]
    fn gains_are_exact_and_weights_non_negative_at_every_sigma() {
        for tenths in 5..=650 {
            let Kernel { smoothing, derivative, .. } =
                Kernel::new(Operator::Gaussian, f64::from(tenths) / 10.0, 0.0);
            let sum = |weights: &[i16]| weights.iter().copied().map(i32::from).sum::<i32>();
            assert_eq!(2 * sum(&smoothing) - i32::from(smoothing[0]), Q15_ONE as i32);
            assert_eq!(sum(&derivative), DERIVATIVE_GAIN as i32);
            assert!(smoothing.iter().chain(&derivative).all(|&weight| weight >= 0));
        }
    }
}
