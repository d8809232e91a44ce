// The histogram of gradient magnitudes.

const MAGNITUDES_PER_COARSE_BIN = MAGNITUDE_LIMIT / WORKGROUP_SIZE_1D;

struct AtomicHistogram {
    // Sums of `MAGNITUDES_PER_COARSE_BIN` consecutive counts.
    coarse_counts: array<atomic<u32>, WORKGROUP_SIZE_1D>,
    counts: array<atomic<u32>, MAGNITUDE_LIMIT>,
    max_magnitude: atomic<u32>,
}

// The same memory, for dispatches that only read it. Non-atomic loads can be pipelined.
struct Histogram {
    coarse_counts: array<u32, WORKGROUP_SIZE_1D>,
    counts: array<u32, MAGNITUDE_LIMIT>,
    max_magnitude: u32,
}

@group(0) @binding(HISTOGRAM_BINDING) var<storage, read_write> atomic_histogram: AtomicHistogram;
@group(0) @binding(HISTOGRAM_BINDING) var<storage, read_write> histogram: Histogram;
