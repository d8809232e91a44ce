// Computes an edge's cues, in the order of src/plan/cue_layout.rs, and evaluates the network on
// them. An invocation scores one edge at a time.

#import lib/bin_directions
#import lib/candidate_queue
#import lib/edge_list
#import lib/gradient_planes
#import lib/math
#import lib/orientation_codes
#import lib/packing
#import lib/parameters
#import lib/pyramid_cells
#import lib/summary
#import lib/tables

const HIDDEN_QUAD_COUNT = HIDDEN_UNIT_COUNT / 4;

// Each cue is added to the hidden units' sums at once, so the cues are never stored.
var<private> hidden_sums: array<vec4<i32>, HIDDEN_QUAD_COUNT>;
var<private> cue_index: u32;

// A word of `Network::inputs` holds a unit's weights for two consecutive cues.
fn push_cue(cue: i32) {
    let inputs_offset = parameters.network_offset + NETWORK_INPUTS_OFFSET;
    let first_quad = (inputs_offset + cue_index / 2 * HIDDEN_UNIT_COUNT) / 4;
    for (var quad = 0u; quad < HIDDEN_QUAD_COUNT; quad++) {
        let words = table_quads[first_quad + quad] << vec4(16 * (~cue_index & 1));
        hidden_sums[quad] += unpack_high_halves(words) * clamp(cue, 0, 255);
    }
    cue_index++;
}

fn push_sorted_cues(a: i32, b: i32) {
    push_cue(min(a, b));
    push_cue(max(a, b));
}

// Interpolates bilinearly. `position` is in 1/16 of a first-octave cell.
fn sample_pyramid(octave: u32, position: vec2<i32>) -> Cell {
    let size = get_octave_size(octave);
    let offset = get_octave_offset(octave);
    let sixteenths = max((position >> vec2(octave)) - 8, vec2(0));
    var sum: CellSum;
    for (var corner = 0; corner < 4; corner++) {
        let corner_offset = vec2(corner & 1, corner >> 1);
        let cell_position = min(sixteenths / 16 + corner_offset, size - 1);
        let weights = select(16 - sixteenths % 16, sixteenths % 16, corner_offset == vec2(1));
        let cell = pyramid[offset + cell_position.y * size.x + cell_position.x];
        sum = add_weighted_cell(sum, cell, u32(weights.x * weights.y));
    }
    return round_cell_sum(sum);
}

// The L1 distance between the bytes of two words.
fn measure_distance(a: u32, b: u32) -> i32 {
    return dot(abs(unpack_bytes(a) - unpack_bytes(b)), vec4(1));
}

fn sum_bytes(word: u32) -> i32 {
    return dot(unpack_bytes(word), vec4(1));
}

// The L1 distances in lightness, colour and grain.
fn measure_cell_distances(a: Cell, b: Cell) -> vec3<i32> {
    let lightness = measure_distance(a.low.x, b.low.x) + measure_distance(a.low.y, b.low.y);
    let colour = measure_distance(a.low.z, b.low.z)
        + measure_distance(a.low.w, b.low.w)
        + measure_distance(a.high.x, b.high.x);
    return vec3(lightness, colour, measure_distance(get_grain_word(a), get_grain_word(b)));
}

fn measure_total_distance(a: Cell, b: Cell) -> i32 {
    return scaled_sqrt(dot(measure_cell_distances(a, b), vec3(1)));
}

// The alignment of a cell's grain, and of its edges, with the candidate. Biased by 128.
fn measure_alignments(cell: Cell, double_angle: vec2<i32>) -> vec2<i32> {
    let grain = unpack_bytes(get_grain_word(cell));
    let grain_alignment = dot(grain.xy - grain.zw, double_angle);
    let edge_alignment = dot(unpack_bytes(get_edge_word(cell)).xy - 128, double_angle);
    return (vec2(grain_alignment, edge_alignment) >> vec2(5)) + 128;
}

fn push_alignment_cues(a: Cell, b: Cell, double_angle: vec2<i32>) {
    let first = measure_alignments(a, double_angle);
    let second = measure_alignments(b, double_angle);
    push_sorted_cues(first.x, second.x);
    push_sorted_cues(first.y, second.y);
}

fn push_texture_cues(a: Cell, b: Cell) {
    push_cue(scaled_sqrt(4 * measure_distance(get_edge_word(a), get_edge_word(b))));
    push_sorted_cues(sum_bytes(get_grain_word(a)) / 4, sum_bytes(get_grain_word(b)) / 4);
    push_sorted_cues(sum_bytes(get_edge_word(a) >> 16) / 2, sum_bytes(get_edge_word(b) >> 16) / 2);
}

// The three tones, and the relative size of the edges.
fn get_cell_means(cell: Cell) -> vec4<i32> {
    return vec4(unpack_bytes(get_tone_word(cell)).xyz, unpack_bytes(get_edge_word(cell)).z);
}

// `direction` has length 256.
fn scale_direction(direction: vec2<i32>, distance: i32) -> vec2<i32> {
    return (direction * distance + 128) >> vec2(8);
}

fn push_pyramid_cues(position: vec2<i32>, normal: vec2<i32>, double_angle: vec2<i32>) {
    var side_distances = SIDE_DISTANCES;
    let centre = (8 * position + 4) / parameters.scale;
    var finer_cells: array<Cell, 2>;
    // 1 if the side behind the normal is the lighter, and -1 if it is the darker.
    var polarity = 0;
    for (var octave = 0u; octave < OCTAVE_COUNT; octave++) {
        let across = scale_direction(normal, side_distances[octave]);
        let behind = sample_pyramid(octave, centre - across);
        let ahead = sample_pyramid(octave, centre + across);
        let distances = measure_cell_distances(behind, ahead);
        push_cue(scaled_sqrt(2 * distances.x));
        push_cue(scaled_sqrt(distances.y));
        push_cue(scaled_sqrt(4 * distances.z));
        let differences = get_cell_means(behind) - get_cell_means(ahead);
        for (var tone = 0; tone < 3 && octave < 4; tone++) {
            push_cue(scaled_sqrt(8 * abs(differences[tone])));
        }
        if octave == 1 {
            polarity = sign(differences.z);
        }
        if octave > 0 {
            push_texture_cues(behind, ahead);
            push_sorted_cues(
                measure_total_distance(finer_cells[0], behind),
                measure_total_distance(finer_cells[1], ahead),
            );
        }
        if octave > 0 && octave < 4 {
            push_alignment_cues(behind, ahead, double_angle);
        }
        if octave > 1 {
            let along = scale_direction(vec2(-normal.y, normal.x), side_distances[octave]);
            let start = sample_pyramid(octave, centre - along);
            let end = sample_pyramid(octave, centre + along);
            push_cue(measure_total_distance(start, end));
            if octave < 4 {
                push_alignment_cues(start, end, double_angle);
            }
        }
        if octave == 2 {
            push_sorted_cues(get_cell_means(behind).z, get_cell_means(ahead).z);
            for (var index = 0; index < 4; index++) {
                let difference = differences[index] * polarity;
                push_cue(scaled_sqrt(2 * abs(difference)) * sign(difference) + 128);
            }
        }
        finer_cells = array(behind, ahead);
    }
    push_cue(((normal.y * polarity) >> 1) + 128);
}

// The magnitude at `position`, halved for each bin by which its orientation differs from `bin`.
fn measure_continuity(position: vec2<i32>, bin: u32) -> i32 {
    let clamped = clamp(position, vec2(0), parameters.size - 1);
    let difference = u32(abs(i32(load_bin(clamped)) - i32(bin)));
    let bin_distance = min(difference, parameters.bin_count - difference);
    return scaled_sqrt(load_magnitude(clamped) >> (2 + bin_distance));
}

fn push_edge_cues(edge: PackedEdgePixel) {
    let position = get_position(edge);
    let bin = get_bin(edge.geometry);
    let normal = load_normal(bin);
    push_pyramid_cues(position, normal, load_double_angle(bin));

    let magnitude = get_magnitude(edge.scores);
    push_cue(scaled_sqrt(i32(magnitude / 4)));
    push_cue(i32(look_up_prior(magnitude, summary.thresholds.prior_scale) >> 7));
    push_cue(scaled_sqrt(2 * i32(summary.thresholds.median)));
    push_cue(abs(normal.x));
    // This cue saturates within the halo, so the border of an inner tile does not affect it.
    let border_distances = min(position, parameters.size - 1 - position);
    push_cue(min(border_distances.x, border_distances.y) * (16 / parameters.scale));

    var distances = CONTINUITY_DISTANCES;
    for (var index = 0; index < CONTINUITY_DISTANCE_COUNT; index++) {
        let along = scale_direction(vec2(-normal.y, normal.x), distances[index] * parameters.scale);
        let behind = measure_continuity(position - along, bin);
        push_sorted_cues(behind, measure_continuity(position + along, bin));
    }

    push_cue(i32(get_posterior(edge.scores) >> 7));
    let mask_index = get_mask_index(edge.geometry);
    let rotated_width = (mask_index - 1) / parameters.bin_count + 1;
    push_cue(16 * i32(select(rotated_width, parameters.mask_side, mask_index == SQUARE_MASK)));
}

fn load_network_word(index: u32) -> i32 {
    return i32(tables[parameters.network_offset + index]);
}

// The probability of a contour, in Q15, given the cues that have been pushed.
fn evaluate_network() -> u32 {
    var logit = load_network_word(NETWORK_OUTPUT_BIAS_OFFSET);
    for (var unit = 0u; unit < HIDDEN_UNIT_COUNT; unit++) {
        let sum = hidden_sums[unit / 4][unit % 4] + load_network_word(NETWORK_BIASES_OFFSET + unit);
        let activation = clamp(sum >> HIDDEN_SHIFT, 0, MAX_ACTIVATION);
        logit += activation * load_network_word(NETWORK_OUTPUTS_OFFSET + unit);
    }
    let index = (logit >> OUTPUT_SHIFT) + LOGISTIC_TABLE_LENGTH / 2;
    return tables[parameters.logistic_offset + u32(clamp(index, 0, LOGISTIC_TABLE_LENGTH - 1))];
}

@compute @workgroup_size(SCORING_WORKGROUP_SIZE)
fn fuse_cues(@builtin(global_invocation_id) global_id: vec3<u32>) {
    let stride = get_invocation_count();
    for (var queue_index = global_id.x; queue_index < get_scored_count(); queue_index += stride) {
        let edge_index = get_scored_edge_index(queue_index);
        hidden_sums = array<vec4<i32>, HIDDEN_QUAD_COUNT>();
        cue_index = 0;
        push_edge_cues(edges[edge_index]);
        edges[edge_index].scores = replace_posterior(edges[edge_index].scores, evaluate_network());
    }
}
