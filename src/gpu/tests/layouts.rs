//! The memory layout of every struct that Rust and WGSL share.

use std::collections::BTreeMap;
use std::mem::offset_of;

use bytemuck::Zeroable;
use wgpu::naga::{AddressSpace, Handle, Module, Type, TypeInner};

use super::reflection::{ParsedModule, get_modules};
use super::sequences::enumerate_runs;
use crate::gpu::bindings::ExternalBinding;
use crate::gpu::buffers::LogicalBuffer;
use crate::gpu::records::{ContourPixel, PackedEdgePixel, Summary};
use crate::gpu::uniforms::{LineParameters, Parameters, SearchParameters};
use crate::image::normalize::range::IntensitySummary;
use crate::model::endpoint_search::PackedEndpoint;
use crate::model::statistics::Thresholds;
use crate::model::temporal_state::TemporalState;

#[derive(Debug, PartialEq)]
struct Member {
    name: String,
    offset: usize,
    size: usize,
}

#[derive(Debug, PartialEq)]
struct StructLayout {
    members: Vec<Member>,
    size: usize,
}

/// `a + b` is a WGSL word named `a_b`, which packs two consecutive Rust fields.
macro_rules! describe_structs {
    ($($name:ident { $($field:ident $(+ $packed:ident)*),+ })+) => {
        BTreeMap::from([$((stringify!($name), {
            let value = $name::zeroed();
            let members = vec![$(Member {
                name: [stringify!($field) $(, stringify!($packed))*].join("_"),
                offset: offset_of!($name, $field),
                size: size_of_val(&value.$field) $(+ size_of_val(&value.$packed))*,
            }),+];
            StructLayout { members, size: size_of::<$name>() }
        })),+])
    };
}

fn describe_rust_structs() -> BTreeMap<&'static str, StructLayout> {
    describe_structs! {
        Parameters {
            kernel_weights, tangents, quantile_weights, step_weights,
            size, origin, core_start, core_end, last_cell, byte_range,
            pitch, filtered_offset, modes, source_format, output_bit, scale, kernel_radius,
            kernel_shift, fill_distance, reflection_depth, bin_count, mask_side, low_fraction,
            high_fraction, ema_divisor, span_factor, roughness_factor, grey_weight, luma_weight,
            chroma_weight, max_bridge_length, max_spur_length, max_branch_length,
            endpoint_factor, smoothing_steps, min_run_length, low_strength, high_strength,
            logistic_offset, directions_offset, network_offset, prior_offset, entropy_offset
        }
        LineParameters { weights, size, pitch }
        SearchParameters {
            grid_size, endpoint_count, max_distance, position_tolerance, angle_tolerance
        }
        Summary { temporal_state, thresholds, intensity, edge_count, output_count }
        IntensitySummary { inlier_span, is_uniform, range_bits, has_chroma }
        TemporalState { scales, median, upper_quantile, tau, range_bits, step_gain }
        Thresholds { prior_scale, max_magnitude, median, tau, low, high }
        PackedEdgePixel { position, scores, geometry, state }
        PackedEndpoint { position, angle, cell }
        ContourPixel { position, pixel, strength + direction }
    }
}

/// Adds the structs that `ty` is or contains. A uniform's size excludes its trailing padding, which
/// the host does not upload.
fn collect_structs<'a>(
    module: &'a Module,
    ty: Handle<Type>,
    is_uniform: bool,
    layouts: &mut Vec<(&'a str, StructLayout)>,
) {
    match &module.types[ty].inner {
        TypeInner::Array { base, .. } => collect_structs(module, *base, false, layouts),
        TypeInner::Struct { members: naga_members, span } => {
            let mut members = Vec::new();
            for member in naga_members {
                collect_structs(module, member.ty, false, layouts);
                members.push(Member {
                    name: member.name.clone().unwrap(),
                    offset: member.offset as usize,
                    size: module.types[member.ty].inner.size(module.to_ctx()) as usize,
                });
            }
            let data_size = members.last().map_or(0, |last| last.offset + last.size);
            let size = if is_uniform { data_size } else { *span as usize };
            layouts
                .push((module.types[ty].name.as_deref().unwrap(), StructLayout { members, size }));
        }
        _ => {}
    }
}

/// A struct is shared if it is in an external resource, or in a buffer that any sequence transfers.
#[test]
fn shared_structs_have_equal_layouts() {
    let mut is_transferred = vec![false; LogicalBuffer::ALL.len()];
    for sequence in enumerate_runs([8, 8]).iter().flatten() {
        for transfer in sequence.uploads.iter().chain(&sequence.readbacks) {
            is_transferred[transfer.buffer as usize] = true;
        }
    }
    let mut wgsl_layouts = Vec::new();
    for ParsedModule { module, .. } in get_modules() {
        for (_, variable) in module.global_variables.iter() {
            if let Some(binding) = &variable.binding
                && (binding.group == 1 || is_transferred[binding.binding as usize])
            {
                let is_uniform = variable.space == AddressSpace::Uniform;
                collect_structs(module, variable.ty, is_uniform, &mut wgsl_layouts);
            }
        }
    }
    let rust_layouts = describe_rust_structs();
    for (name, layout) in &wgsl_layouts {
        assert_eq!(rust_layouts.get(name), Some(layout), "{name}: Rust is left, WGSL is right");
    }
    for name in rust_layouts.keys() {
        assert!(wgsl_layouts.iter().any(|(shared, _)| shared == name), "{name} is not shared");
    }
}

#[test]
fn minimum_binding_sizes_hold_the_wgsl_types() {
    for ParsedModule { module, .. } in get_modules() {
        for (_, variable) in module.global_variables.iter() {
            let Some(binding) = &variable.binding else { continue };
            let binding_type = match binding.group {
                0 => LogicalBuffer::ALL[binding.binding as usize].binding_type(),
                _ => ExternalBinding::ALL[binding.binding as usize].binding_type(),
            };
            if let wgpu::BindingType::Buffer { min_binding_size, .. } = binding_type {
                let type_size = module.types[variable.ty].inner.size(module.to_ctx());
                assert!(min_binding_size.unwrap().get() >= type_size.into(), "{:?}", variable.name);
            }
        }
    }
}
