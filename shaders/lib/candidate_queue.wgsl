// The edge indices of the candidates. Their order varies between runs, and affects no result.

#import lib/parameters
#import lib/summary

struct AtomicCandidateQueue {
    count: atomic<u32>,
    edge_indices: array<u32>,
}

// The same memory, for dispatches that do not append.
struct CandidateQueue {
    count: u32,
    edge_indices: array<u32>,
}

@group(0) @binding(CANDIDATE_QUEUE_BINDING)
var<storage, read_write> atomic_candidate_queue: AtomicCandidateQueue;
@group(0) @binding(CANDIDATE_QUEUE_BINDING)
var<storage, read_write> candidate_queue: CandidateQueue;

// The number of edges to score: the candidates, or every edge if the host links.
fn get_scored_count() -> u32 {
    return select(summary.edge_count, candidate_queue.count, has_mode(MODE_LINKS_ON_DEVICE));
}

// `queue_index` must be below `get_scored_count()`.
fn get_scored_edge_index(queue_index: u32) -> u32 {
    let queued_index = candidate_queue.edge_indices[queue_index];
    return select(queue_index, queued_index, has_mode(MODE_LINKS_ON_DEVICE));
}
