// Writes a recording's `Targets`: the texture, the contour pixels in raster order, and the
// arguments for drawing them.

#import lib/addressing
#import lib/block_counts
#import lib/classifications
#import lib/edge_list
#import lib/orientation
#import lib/parameters

// src/gpu/records.rs documents the fields.
struct ContourPixel {
    position: vec2<f32>,
    pixel: u32,
    strength_direction: u32,
}

@group(1) @binding(CONTOUR_TEXTURE_BINDING)
var contour_texture: texture_storage_2d<rgba8unorm, write>;
@group(1) @binding(CONTOUR_PIXELS_BINDING)
var<storage, read_write> contour_pixels: array<ContourPixel>;
@group(1) @binding(DRAW_ARGUMENTS_BINDING) var<storage, read_write> draw_arguments: array<u32, 4>;

// An invocation clears four pixels, since launching a workgroup costs more than one store.
@compute @workgroup_size(WORKGROUP_WIDTH, WORKGROUP_HEIGHT)
fn clear_texture(
    @builtin(workgroup_id) group_id: vec3<u32>,
    @builtin(global_invocation_id) global_id: vec3<u32>,
) {
    for (var iteration = 0u; iteration < 4; iteration++) {
        let position = global_id.xy + vec2((3 * group_id.x + iteration) * WORKGROUP_WIDTH, 0);
        if is_inside(vec2<i32>(position)) {
            textureStore(contour_texture, position, vec4(0.0));
        }
    }
}

fn compute_subpixel_position(edge: PackedEdgePixel) -> vec2<f32> {
    let offset = f32(get_subpixel_offset(edge.geometry)) * (1.0 / OFFSET_UNIT);
    let is_vertical = is_steep_bin(get_bin(edge.geometry));
    let centre = vec2<f32>(get_position(edge)) + 0.5 * f32(parameters.kernel_shift);
    return centre + select(vec2(offset, 0.0), vec2(0.0, offset), is_vertical);
}

// Writes a candidate's texel, and its entry at `output_index` if it is a contour.
fn write_candidate(edge: PackedEdgePixel, classification: u32, output_index: u32) {
    let contour_bit = u32(is_contour(classification));
    let strength = get_strength(classification);
    let bin_count = parameters.bin_count;
    let contour_bin = (get_principal_bin(edge.geometry) + bin_count / 2) % bin_count;
    let direction = (contour_bin << 16) / bin_count;
    // `Raster::Soft`: 128 to 255 for contours, and 1 to 127 for other candidates.
    let soft = 1 + 127 * contour_bit + (126 + contour_bit) * strength / Q15_ONE;
    let bytes = vec4(255 * contour_bit, soft, direction >> 8, 255 * contour_bit);
    textureStore(contour_texture, get_position(edge), vec4<f32>(bytes) / 255.0);
    if contour_bit != 0 {
        contour_pixels[output_index] = ContourPixel(
            compute_subpixel_position(edge),
            edge.position,
            strength | (direction << 16),
        );
    }
}

@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn write_contours(
    @builtin(global_invocation_id) global_id: vec3<u32>,
    @builtin(local_invocation_index) local_index: u32,
) {
    let range = get_edge_range(global_id.x);
    let block_index = global_id.x / WORKGROUP_SIZE_1D;
    var output_index = compute_list_offset(block_index, local_index, count_output_edges(range));
    for (var edge_index = range.start; edge_index < range.end; edge_index++) {
        let classification = load_classification(edge_index);
        if is_candidate(classification) {
            write_candidate(edges[edge_index], classification, output_index);
        }
        output_index += u32(is_contour(classification));
    }
    if global_id.x == get_invocation_count() - 1 {
        // Four vertices per instance, and one instance per contour pixel.
        draw_arguments = array(4u, output_index, 0u, 0u);
    }
}
