//! `gestalt devices`.

use anyhow::Result;
use gestalt_contours::wgpu::{AdapterInfo, DeviceType, Features};
use gestalt_contours::{Gpu, InstructionSet};

use crate::exit::ExitStatus;
use crate::terminal::print_stdout;

pub fn run() -> Result<ExitStatus> {
    let names: Vec<&str> = InstructionSet::available().iter().map(InstructionSet::name).collect();
    let thread_count = rayon::current_num_threads();
    print_stdout(format_args!("cpu  {thread_count} threads; {}", names.join(", ")))?;
    let adapters = Gpu::adapters();
    for adapter in &adapters {
        let AdapterInfo { name, backend, device_type, driver, driver_info, .. } =
            adapter.get_info();
        let kind = match device_type {
            DeviceType::DiscreteGpu => "discrete",
            DeviceType::IntegratedGpu => "integrated",
            DeviceType::VirtualGpu | DeviceType::Other => "virtual",
            DeviceType::Cpu => "software",
        };
        let has_timestamps = adapter.features().contains(Features::TIMESTAMP_QUERY);
        let features = if has_timestamps { "; timestamps" } else { "" };
        print_stdout(format_args!(
            "gpu  {name}; {kind}; {backend}; {driver} {driver_info}{features}"
        ))?;
    }
    if adapters.is_empty() {
        print_stdout("gpu  none: no Vulkan, Metal or DirectX 12 adapter was found")?;
    }
    Ok(ExitStatus::Success)
}
