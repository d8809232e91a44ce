//! Trains the network by AdamW on the cross-entropy, and quantizes it. A seed fixes the result.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, dispatch};

use crate::plan::cue_layout::{CUE_COUNT, Cues};
use crate::plan::network::{
    HIDDEN_SHIFT, HIDDEN_UNIT_COUNT, MAX_WEIGHT, Network, OUTPUT_SHIFT, Weights,
};

/// Examples per step.
const BATCH_SIZE: usize = 512;
/// The learning rate before its linear warm-up and its linear decay to zero.
const PEAK_LEARNING_RATE: f32 = 0.006;
/// Steps of warm-up. It replaces Adam's bias correction, since the moments start at zero.
const WARMUP_STEPS: f32 = 200.0;
/// 1 − β₁: the gradient is averaged over about 10 steps.
const FIRST_MOMENT_RATE: f32 = 0.1;
/// 1 − β₂: its square is averaged over about 100 steps.
const SECOND_MOMENT_RATE: f32 = 0.01;
/// Adam's ε², added to the squared gradient so that the divisor is never zero.
const SECOND_MOMENT_FLOOR: f32 = 1e-12;
/// Keeps an unused weight and its first moment out of the slow subnormal range.
const SUBNORMAL_GUARD: f32 = 1e-20;
/// Decoupled weight decay. Limits overfitting on the 200 BSDS500 training images.
const WEIGHT_DECAY: f32 = 0.12;
/// The width of the uniform initial distribution. It gives hidden sums a variance near 1.
const INITIAL_WEIGHT_RANGE: f32 = 0.4;
/// The least variance of a cue, in squared 8-bit levels. It bounds a nearly constant cue's gain.
const MIN_CUE_VARIANCE: f64 = 100.0;
/// The sigmoid is saturated beyond this logit, and a larger one would give subnormal gradients.
const MAX_LOGIT: f32 = 20.0;
/// The integer activation that represents 1.0.
const ACTIVATION_UNIT: f32 = 256.0;
/// The integer logit that represents 1.0, after the shift by `OUTPUT_SHIFT`.
const LOGIT_UNIT: i32 = 32;
/// Added to the logit, so that the default confidence is near the best F-measure in training.
const LOGIT_OFFSET: f32 = 0.85;

/// One candidate's cues and target.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Example {
    pub cues: Cues,
    /// The target probability, in 255ths.
    pub label: u8,
}

/// One value per hidden unit.
type UnitRow = [f32; HIDDEN_UNIT_COUNT];

/// One float per network parameter: its value, its gradient or one of Adam's moments.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Parameters {
    inputs: [UnitRow; CUE_COUNT],
    biases: UnitRow,
    outputs: UnitRow,
    output_bias: f32,
    /// Completes the last row. It is initialized too, so its size affects a seed's result.
    padding: [f32; HIDDEN_UNIT_COUNT - 1],
}

impl Parameters {
    #[inline(always)]
    fn as_slice(&self) -> &[f32] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    #[inline(always)]
    fn as_mut_slice(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(std::slice::from_mut(self))
    }
}

/// Maps each cue to zero mean and at most unit variance: `(cue - mean) * gain`.
struct Standardization {
    means: [f32; CUE_COUNT],
    /// Zero for a disabled cue.
    gains: [f32; CUE_COUNT],
}

impl Standardization {
    fn from_examples(examples: &[Example], is_enabled: &[bool; CUE_COUNT]) -> Self {
        let mut sums = [0_u64; CUE_COUNT];
        let mut sums_of_squares = [0_u64; CUE_COUNT];
        for example in examples {
            for (cue, value) in example.cues.map(u64::from).into_iter().enumerate() {
                sums[cue] += value;
                sums_of_squares[cue] += value * value;
            }
        }
        let compute_mean = |sum: u64| sum as f64 / examples.len() as f64;
        let means = sums.map(compute_mean);
        let gains = std::array::from_fn(|cue| {
            let variance = compute_mean(sums_of_squares[cue]) - means[cue] * means[cue];
            f32::from(is_enabled[cue]) / variance.max(MIN_CUE_VARIANCE).sqrt() as f32
        });
        Self { means: means.map(|mean| mean as f32), gains }
    }

    #[inline(always)]
    fn standardize_cues(&self, cues: &Cues) -> [f32; CUE_COUNT] {
        std::array::from_fn(|cue| (f32::from(cues[cue]) - self.means[cue]) * self.gains[cue])
    }
}

struct Adam {
    first_moments: Parameters,
    second_moments: Parameters,
}

impl Adam {
    #[inline(always)]
    fn update_model(&mut self, model: &mut Parameters, gradient: &Parameters, learning_rate: f32) {
        let weights = model.as_mut_slice().iter_mut().zip(gradient.as_slice());
        let moments =
            self.first_moments.as_mut_slice().iter_mut().zip(self.second_moments.as_mut_slice());
        for ((weight, derivative), (first, second)) in weights.zip(moments) {
            *first += FIRST_MOMENT_RATE * (derivative - *first + SUBNORMAL_GUARD);
            *second +=
                SECOND_MOMENT_RATE * (derivative * derivative - *second + SECOND_MOMENT_FLOOR);
            *weight -=
                learning_rate * (*first / second.sqrt() + WEIGHT_DECAY * *weight + SUBNORMAL_GUARD);
        }
    }
}

/// Trains on `examples`, which must not be empty. Disabled cues get zero weights.
pub fn train_network(
    examples: &[Example],
    is_enabled: &[bool; CUE_COUNT],
    step_count: usize,
    seed: u64,
) -> Weights {
    debug_assert!(!examples.is_empty());
    let scaling = Standardization::from_examples(examples, is_enabled);
    let model = dispatch!(Level::new(), _simd => train_model(examples, &scaling, step_count, seed));
    quantize_model(&model, &scaling)
}

#[inline(always)]
fn train_model(
    examples: &[Example],
    scaling: &Standardization,
    step_count: usize,
    seed: u64,
) -> Parameters {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut model = Parameters::zeroed();
    model.as_mut_slice().fill_with(|| (random.f32() - 0.5) * INITIAL_WEIGHT_RANGE);
    let mut adam = Adam { first_moments: Zeroable::zeroed(), second_moments: Zeroable::zeroed() };
    for step in 0..step_count {
        // Copying the batch first overlaps its cache misses.
        let batch: [Example; BATCH_SIZE] =
            std::array::from_fn(|_| examples[random.u64(..examples.len() as u64) as usize]);
        let mut gradient = Parameters::zeroed();
        for example in &batch {
            let inputs = scaling.standardize_cues(&example.cues);
            accumulate_gradient(&model, &inputs, f32::from(example.label) / 255.0, &mut gradient);
        }
        let warmup = (step as f32 / WARMUP_STEPS).min(1.0);
        let decay = 1.0 - step as f32 / step_count as f32;
        adam.update_model(&mut model, &gradient, PEAK_LEARNING_RATE * warmup * decay);
    }
    model
}

/// Backpropagates one example's cross-entropy into `gradient`.
#[inline(always)]
fn accumulate_gradient(
    model: &Parameters,
    inputs: &[f32; CUE_COUNT],
    target: f32,
    gradient: &mut Parameters,
) {
    let mut sums = model.biases;
    for (weights, &input) in model.inputs.iter().zip(inputs) {
        add_scaled_row(&mut sums, weights, input);
    }
    let activations = sums.map(|sum| sum.max(0.0));
    let mut logit = model.output_bias;
    for (activation, weight) in activations.iter().zip(&model.outputs) {
        logit += activation * weight;
    }

    let error = 1.0 / (1.0 + libm::expf(-logit.clamp(-MAX_LOGIT, MAX_LOGIT))) - target;
    let unit_errors: UnitRow = std::array::from_fn(|unit| {
        if activations[unit] > 0.0 { error * model.outputs[unit] } else { 0.0 }
    });
    for (derivatives, &input) in gradient.inputs.iter_mut().zip(inputs) {
        add_scaled_row(derivatives, &unit_errors, input);
    }
    add_scaled_row(&mut gradient.biases, &unit_errors, 1.0);
    add_scaled_row(&mut gradient.outputs, &activations, error);
    gradient.output_bias += error;
}

#[inline(always)]
fn add_scaled_row(sums: &mut UnitRow, row: &UnitRow, factor: f32) {
    *sums = std::array::from_fn(|unit| sums[unit] + row[unit] * factor);
}

/// Folds the standardization into the weights, and rounds them to integers.
fn quantize_model(model: &Parameters, scaling: &Standardization) -> Weights {
    let hidden_scale = ACTIVATION_UNIT * (1 << HIDDEN_SHIFT) as f32;
    let output_scale = (LOGIT_UNIT << OUTPUT_SHIFT) as f32;
    let round_weight = |weight: f32| (weight.round() as i32).clamp(-MAX_WEIGHT, MAX_WEIGHT);
    let mut network = Network::zeroed();
    for unit in 0..HIDDEN_UNIT_COUNT {
        let mut bias = model.biases[unit] * hidden_scale;
        for (cue, weights) in model.inputs.iter().enumerate() {
            let weight = round_weight(weights[unit] * scaling.gains[cue] * hidden_scale);
            network.inputs[cue / 2][unit][cue % 2] = weight as i16;
            bias -= weight as f32 * scaling.means[cue];
        }
        network.biases[unit] = bias.round() as i32;
        network.outputs[unit] = round_weight(model.outputs[unit] * output_scale / ACTIVATION_UNIT);
    }
    network.output_bias = ((model.output_bias + LOGIT_OFFSET) * output_scale).round() as i32;
    Weights(network.into())
}
