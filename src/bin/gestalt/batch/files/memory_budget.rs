//! Limits the memory of the images in progress. A permit's weight is a number of bytes.

use bytesize::ByteSize;

use crate::detectors::DetectorAdapter;
use crate::detectors::semaphore::Semaphore;
use crate::io::decode::PageHeader;
use crate::io::encode::Format;

/// An overlay's RGB pixels, and the PNG encoder's copy of them.
const OVERLAY_BYTES_PER_PIXEL: u64 = 6;

/// `limit` is the value of `--memory`.
pub fn create_budget(limit: Option<ByteSize>) -> Semaphore {
    Semaphore::new(limit.map_or_else(|| measure_available_memory() / 2, |size| size.0))
}

/// The bytes available to the machine or to this process's cgroup, whichever is fewer. It is 0 if
/// unknown, so that each image is processed alone.
fn measure_available_memory() -> u64 {
    let Ok(mut system) = sysinfo::System::new() else { return 0 };
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    let cgroup_bytes = system
        .cgroup_limits()
        .map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    system.available_memory().min(cgroup_bytes)
}

/// The peak memory of decoding, detecting and encoding one page.
pub fn estimate_bytes(header: PageHeader, adapter: &impl DetectorAdapter, format: Format) -> u64 {
    let decoded = header.bytes_per_pixel;
    // Applying the orientation copies the image, but frees the copy before detection starts.
    let working = decoded.max(adapter.bytes_per_pixel());
    let overlay = if format == Format::Overlay { decoded + OVERLAY_BYTES_PER_PIXEL } else { 0 };
    header.pixel_count() * (decoded + working + overlay)
}
