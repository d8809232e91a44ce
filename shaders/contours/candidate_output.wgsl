// Lists the classified candidates in raster order, for the host to read.

#import lib/block_counts
#import lib/classifications
#import lib/edge_list
#import lib/summary

// Candidates past its end are counted but not stored.
@group(0) @binding(CANDIDATE_LIST_BINDING)
var<storage, read_write> candidate_list: array<PackedEdgePixel>;

@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn write_candidate_list(
    @builtin(global_invocation_id) global_id: vec3<u32>,
    @builtin(local_invocation_index) local_index: u32,
) {
    let range = get_edge_range(global_id.x);
    let block_index = global_id.x / WORKGROUP_SIZE_1D;
    var output_index = compute_list_offset(block_index, local_index, count_output_edges(range));
    for (var edge_index = range.start; edge_index < range.end; edge_index++) {
        let classification = load_classification(edge_index);
        if is_candidate(classification) && output_index < arrayLength(&candidate_list) {
            candidate_list[output_index] = PackedEdgePixel(
                edges[edge_index].position,
                edges[edge_index].scores,
                edges[edge_index].geometry,
                classification,
            );
        }
        output_index += u32(is_candidate(classification));
    }
    if global_id.x == get_invocation_count() - 1 {
        summary.output_count = output_index;
    }
}
