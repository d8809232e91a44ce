//! The Rust constants that the shaders use, as WGSL declarations.

use std::fmt::{Debug, Display};
use std::mem::offset_of;
use std::sync::LazyLock;

use super::bindings::ExternalBinding;
use super::buffers::{INTENSITY_STATISTICS_WORDS, LogicalBuffer, QUANTILE_COUNT};
use super::flags::{Modes, SourceFormat};
use super::{limits, records};
use crate::base::fixed_point::{self, LUMA_WEIGHTS};
use crate::image::missing::map;
use crate::image::normalize::{exponent, grid, inliers, range, texel};
use crate::model::{endpoint_search, temporal_state};
use crate::plan::cue_constants::{self, CONTINUITY_DISTANCES, SIDE_DISTANCES};
use crate::plan::cue_tables::{self, BinDirection};
use crate::plan::network::{self, Network};
use crate::plan::refinement::{self, BRIDGE_TURNS};
use crate::plan::{chain_thresholds, cue_layout, gradient_scale, masks, resampling};

/// A WGSL constant. Scalars are abstract integers, which convert to any numeric type.
#[derive(Debug)]
pub struct Constant {
    pub name: String,
    pub value: String,
}

pub fn get_constants() -> &'static [Constant] {
    static CONSTANTS: LazyLock<Vec<Constant>> = LazyLock::new(collect_constants);
    &CONSTANTS
}

fn collect_constants() -> Vec<Constant> {
    let mut constants = Vec::new();
    let mut define = |name: &str, value: &dyn Display| {
        constants.push(Constant { name: name.into(), value: value.to_string() });
    };
    macro_rules! export {
        ($($module:ident: $($name:ident),+;)+) => {
            $($(define(stringify!($name), &$module::$name);)+)+
        };
    }
    export! {
        fixed_point: FRACTION_BITS, Q15_ONE, LEVEL_LIMIT, LUMA_BITS, LUMA_LIMIT, OPAQUE_ALPHA,
            ADAPTIVE_RANGE_BITS, GRADIENT_LIMIT, MAGNITUDE_LIMIT, BANDING_MAGNITUDE,
            DERIVATIVE_GAIN,
            LOCAL_MAXIMUM_BIT, WEAK_BIN_OFFSET, NO_ORIENTATION, ENTROPY_BITS, PRIOR_BITS,
            OFFSET_UNIT;
        exponent: HEADROOM_BITS, ZERO_FLOAT_KEY;
        grid: MAX_GRID_SIDE, MIN_GRID_SPACING;
        inliers: SAMPLES_PER_OUTLIER;
        range: MARGIN_FRACTION_BITS, MIN_SPAN_STEPS, MARGIN_PER_LACKING_STEP;
        texel: BYTE_UNIT, WORD_UNIT;
        chain_thresholds: NOISE_RATIO, PHOTOGRAPH_RATIO;
        cue_constants: GREEN_FROM_YELLOW_CHROMA, GREEN_FROM_RED_CHROMA, DARK_FLOOR,
            LOG_OF_DARK_FLOOR, LOG_CORRECTION, RED_RATIO_GAIN, GREEN_RATIO_GAIN, LOG_LUMA_GAIN,
            COMPRESSION_GAIN, COMPRESSION_KNEE, LIGHTNESS_BIN_SPACING, COLOUR_BIN_SPACING;
        cue_layout: OCTAVE_COUNT;
        cue_tables: LOGISTIC_TABLE_LENGTH;
        gradient_scale: UPPER_QUANTILE_DIVISOR, MAX_TRIMMED_DIVISOR, STEP_ROUNDING,
            SCALE_FACTOR_BITS,
            MAX_QUANTILE_TERM, MAX_SCALE_FACTOR, NOISE_QUANTILE_RATIO, STRUCTURE_QUANTILE_RATIO,
            NOISE_SCALE_RATIO;
        temporal_state: STATE_FRACTION_BITS, CUT_TOLERANCE_DIVISOR, FADE_TOLERANCE_DIVISOR,
            MAX_EXCESS_DIVISOR, MAX_DEFICIT_DIVISOR;
        masks: SQUARE_MASK;
        network: HIDDEN_UNIT_COUNT, HIDDEN_SHIFT, OUTPUT_SHIFT, MAX_ACTIVATION;
        refinement: BRIDGING_MEDIAN_FACTOR, PRUNING_MEDIAN_FACTOR, BRIDGE_SIXTEENTHS,
            BRANCH_LENGTH_SHIFT;
        resampling: RESAMPLING_TAPS;
        endpoint_search: NEIGHBOUR_COUNT, MAX_WALK_STEPS, RESTART_INTERVAL, NO_ENDPOINT;
        limits: WORKGROUP_WIDTH, WORKGROUP_HEIGHT, WORKGROUP_SIZE_1D, SCORING_WORKGROUP_SIZE,
            BAND_HEIGHT, PIXELS_PER_INVOCATION, PIXELS_PER_BLOCK, REDUCTION_SIDE, HISTOGRAM_SIDE,
            MAX_KERNEL_TAPS;
        map: MAX_HOLE_LENGTH;
        records: EXCLUDED_BIT, ORIENTATION_CODE_MASK, IN_RUN_BIT, LINKS_SHIFT,
            CANDIDATE_BIT, CONTOUR_BIT;
    }
    define("INTENSITY_STATISTICS_WORDS", &INTENSITY_STATISTICS_WORDS);
    define("QUANTILE_COUNT", &QUANTILE_COUNT);
    define("BRIDGE_TURNS", &format_constructor("array", &BRIDGE_TURNS));
    define("BRIDGE_TURN_COUNT", &BRIDGE_TURNS.len());
    define("SIDE_DISTANCES", &format_constructor("array", &SIDE_DISTANCES));
    define("CONTINUITY_DISTANCES", &format_constructor("array", &CONTINUITY_DISTANCES));
    define("CONTINUITY_DISTANCE_COUNT", &CONTINUITY_DISTANCES.len());
    define("LUMA_WEIGHTS", &format_constructor("vec3<i32>", &LUMA_WEIGHTS));
    let offsets = grid::TAP_OFFSETS.map(|offset| format_constructor("vec2<i32>", &offset));
    define("TAP_OFFSETS", &format_constructor("array", &offsets));

    // The shaders read these structs from the table buffer, as words.
    for (name, bytes) in [
        ("BIN_DIRECTION_WORDS", size_of::<BinDirection>()),
        ("NORMAL_OFFSET", offset_of!(BinDirection, normal)),
        ("DOUBLE_ANGLE_OFFSET", offset_of!(BinDirection, double_angle)),
        ("NETWORK_INPUTS_OFFSET", offset_of!(Network, inputs)),
        ("NETWORK_BIASES_OFFSET", offset_of!(Network, biases)),
        ("NETWORK_OUTPUTS_OFFSET", offset_of!(Network, outputs)),
        ("NETWORK_OUTPUT_BIAS_OFFSET", offset_of!(Network, output_bias)),
    ] {
        define(name, &(bytes / 4));
    }

    for (name, mode) in Modes::all().iter_names() {
        define(&format!("MODE_{name}"), &mode.bits());
    }
    for (name, flag) in SourceFormat::all().iter_names() {
        define(&format!("SOURCE_{name}"), &flag.bits());
    }
    for &buffer in LogicalBuffer::ALL {
        define(&format_binding_name(buffer), &(buffer as u32));
    }
    for &binding in ExternalBinding::ALL {
        define(&format_binding_name(binding), &(binding as u32));
    }
    constants
}

fn format_constructor(type_name: &str, elements: &[impl ToString]) -> String {
    let elements: Vec<_> = elements.iter().map(ToString::to_string).collect();
    format!("{type_name}({})", elements.join(", "))
}

/// `MagnitudeBins` gives `MAGNITUDE_BINS_BINDING`.
fn format_binding_name(variant: impl Debug) -> String {
    let mut name = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_uppercase());
    }
    name + "_BINDING"
}
