// Stream compaction in two dispatches: the first counts each workgroup's entries, and the second
// writes them. Unlike an atomic append, this gives the same order on every device.

#import lib/scan

// The number of entries that each workgroup adds to the list.
@group(0) @binding(BLOCK_COUNTS_BINDING) var<storage, read_write> block_counts: array<u32>;

// Every invocation must call this.
fn store_block_count(block_index: u32, local_index: u32, entry_count: u32) {
    let sum = workgroup_sum(local_index, entry_count);
    if local_index == 0 {
        block_counts[block_index] = sum;
    }
}

// The list index of the invocation's first entry. Every invocation must call this.
fn compute_list_offset(block_index: u32, local_index: u32, entry_count: u32) -> u32 {
    var preceding_count = 0u;
    for (var block = local_index; block < block_index; block += WORKGROUP_SIZE_1D) {
        preceding_count += block_counts[block];
    }
    let block_offset = workgroup_sum(local_index, preceding_count);
    return block_offset + workgroup_exclusive_scan(local_index, entry_count).prefix;
}
