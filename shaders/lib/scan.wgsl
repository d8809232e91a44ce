// Sums over a workgroup of `WORKGROUP_SIZE_1D` invocations. Every invocation must make each call.

struct ScanResult {
    // The sum over the invocations with a lower index.
    prefix: u32,
    total: u32,
}

var<workgroup> scan_rows: array<array<u32, WORKGROUP_SIZE_1D>, 2>;
var<workgroup> workgroup_total: atomic<u32>;

fn workgroup_exclusive_scan(local_index: u32, value: u32) -> ScanResult {
    var sum = value;
    var row = 0u;
    for (var stride = 1u; stride < WORKGROUP_SIZE_1D; stride *= 2) {
        scan_rows[row][local_index] = sum;
        workgroupBarrier();
        if local_index >= stride {
            sum += scan_rows[row][local_index - stride];
        }
        row ^= 1;
    }
    scan_rows[row][local_index] = sum;
    workgroupBarrier();
    return ScanResult(sum - value, scan_rows[row][WORKGROUP_SIZE_1D - 1]);
}

// An entry point may call this only once.
fn workgroup_sum(local_index: u32, value: u32) -> u32 {
    if local_index == 0 {
        atomicStore(&workgroup_total, 0u);
    }
    workgroupBarrier();
    atomicAdd(&workgroup_total, value);
    workgroupBarrier();
    return atomicLoad(&workgroup_total);
}
