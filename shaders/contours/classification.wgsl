// The first and the last dispatch of classification without chains.

#import lib/block_counts
#import lib/classifications
#import lib/edge_list
#import lib/parameters
#import lib/summary

// The strength is the posterior. If no mask runs, every candidate is a contour.
@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn copy_posteriors(@builtin(global_invocation_id) global_id: vec3<u32>) {
    let contour_bit = select(CONTOUR_BIT, 0u, has_mode(MODE_RUNS_MASKS));
    for (var index = global_id.x; index < summary.edge_count; index += get_invocation_count()) {
        classifications[index] = get_posterior(edges[index].scores) | contour_bit;
    }
}

@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn count_output(
    @builtin(global_invocation_id) global_id: vec3<u32>,
    @builtin(local_invocation_index) local_index: u32,
) {
    let output_count = count_output_edges(get_edge_range(global_id.x));
    store_block_count(global_id.x / WORKGROUP_SIZE_1D, local_index, output_count);
}
