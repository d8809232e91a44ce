// The decision on each candidate, at its edge index.

#import lib/edge_list
#import lib/parameters

// The strength in the low half, `IN_RUN_BIT` and `CONTOUR_BIT`. Undefined for other edges.
@group(0) @binding(CLASSIFICATIONS_BINDING) var<storage, read_write> classifications: array<u32>;
@group(0) @binding(CLASSIFICATIONS_BINDING)
var<storage, read_write> atomic_classifications: array<atomic<u32>>;

// A candidate's classification with `CANDIDATE_BIT`, or 0 for any other edge.
fn load_classification(edge_index: u32) -> u32 {
    let classification = classifications[edge_index] | CANDIDATE_BIT;
    return select(0u, classification, is_candidate(edges[edge_index].state));
}

fn get_strength(classification: u32) -> u32 {
    return classification & 0xffff;
}

fn is_contour(classification: u32) -> bool {
    return (classification & CONTOUR_BIT) != 0;
}

// The number of edges in `range` that go into the output list.
fn count_output_edges(range: EdgeRange) -> u32 {
    var count = 0u;
    for (var edge_index = range.start; edge_index < range.end; edge_index++) {
        count += u32((load_classification(edge_index) & parameters.output_bit) != 0);
    }
    return count;
}
