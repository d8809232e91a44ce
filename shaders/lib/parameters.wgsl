// The uniform of the contour stages. src/gpu/uniforms.rs documents each field.

struct Parameters {
    kernel_weights: array<vec4<i32>, MAX_KERNEL_TAPS>,
    tangents: vec4<i32>,
    quantile_weights: vec4<u32>,
    step_weights: vec4<u32>,
    size: vec2<i32>,
    origin: vec2<i32>,
    core_start: vec2<i32>,
    core_end: vec2<i32>,
    last_cell: vec2<i32>,
    byte_range: vec2<u32>,
    pitch: i32,
    filtered_offset: i32,
    modes: u32,
    source_format: u32,
    output_bit: u32,
    scale: i32,
    kernel_radius: i32,
    kernel_shift: i32,
    fill_distance: i32,
    reflection_depth: i32,
    bin_count: u32,
    mask_side: u32,
    low_fraction: u32,
    high_fraction: u32,
    ema_divisor: u32,
    span_factor: u32,
    roughness_factor: u32,
    grey_weight: u32,
    luma_weight: u32,
    chroma_weight: u32,
    max_bridge_length: u32,
    max_spur_length: u32,
    max_branch_length: u32,
    endpoint_factor: u32,
    smoothing_steps: u32,
    min_run_length: u32,
    low_strength: u32,
    high_strength: u32,
    logistic_offset: u32,
    directions_offset: u32,
    network_offset: u32,
    prior_offset: u32,
    entropy_offset: u32,
}

@group(0) @binding(PARAMETERS_BINDING) var<uniform> parameters: Parameters;

// `mode` is one of the `MODE_*` flags.
fn has_mode(mode: u32) -> bool {
    return (parameters.modes & mode) != 0;
}
