//! Compiles the shaders on demand. Nothing here depends on an image or on the options.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::dispatch::{Dispatch, Stage};
use super::limits::WORKGROUP_SIZE_1D;
use super::source::ShaderFile;
use super::stages::ALL_STAGES;
use crate::base::error::{Error, Result};

/// The shaders, for one device. Clones share them, and each is compiled when it is first used.
#[derive(Debug, Clone)]
pub struct Pipelines {
    pub(super) device: wgpu::Device,
    /// By [`Stage::module`].
    modules: Arc<HashMap<&'static str, OnceLock<wgpu::ShaderModule>>>,
    /// By [`Dispatch::entry_point`].
    compiled: Arc<HashMap<&'static str, OnceLock<CompiledPipeline>>>,
}

#[derive(Debug)]
pub(super) struct CompiledPipeline {
    pub pipeline: wgpu::ComputePipeline,
    /// Bind group 0.
    pub scratch_layout: wgpu::BindGroupLayout,
    /// Bind group 1, if the dispatch has external bindings.
    pub external_layout: Option<wgpu::BindGroupLayout>,
}

impl Pipelines {
    /// The device needs no features, and no more than wgpu's default limits.
    ///
    /// # Errors
    ///
    /// [`Error::Unsuitable`] if one of the device's compute limits is too low.
    pub fn new(device: &wgpu::Device) -> Result<Self> {
        check_limits(&device.limits())?;
        let modules = ALL_STAGES.iter().map(|stage| (stage.module, OnceLock::new()));
        let dispatches = ALL_STAGES.iter().flat_map(|stage| stage.dispatches);
        let compiled = dispatches.map(|dispatch| (dispatch.entry_point, OnceLock::new()));
        Ok(Self {
            device: device.clone(),
            modules: Arc::new(modules.collect()),
            compiled: Arc::new(compiled.collect()),
        })
    }

    /// Compiles every shader now, so that no frame has to wait for one.
    pub fn compile_all(&self) {
        for stage in ALL_STAGES {
            for dispatch in stage.dispatches {
                self.get_or_compile(stage, dispatch);
            }
        }
    }

    pub(super) fn get_or_compile(&self, stage: &Stage, dispatch: &Dispatch) -> &CompiledPipeline {
        self.compiled[dispatch.entry_point].get_or_init(|| {
            let module =
                self.modules[stage.module].get_or_init(|| self.create_module(stage.module));
            self.create_pipeline(module, dispatch)
        })
    }

    fn create_module(&self, path: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(ShaderFile::from_path(path).build_source().into());
        let descriptor = wgpu::ShaderModuleDescriptor { label: Some(path), source };
        // wgpu's iteration counter in each loop adds a fifth to the mask stage's time.
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..Default::default() };
        // SAFETY: every loop in the shaders terminates. It counts to a limit, sets or clears bits,
        // or has a strictly decreasing value.
        #[allow(unsafe_code)]
        unsafe {
            self.device.create_shader_module_trusted(descriptor, checks)
        }
    }

    fn create_pipeline(
        &self,
        module: &wgpu::ShaderModule,
        dispatch: &Dispatch,
    ) -> CompiledPipeline {
        let label = Some(dispatch.entry_point);
        let buffers = dispatch.collect_buffers();
        let scratch_layout = self
            .create_layout(label, buffers.iter().map(|&item| (item as u32, item.binding_type())));
        let external = dispatch.external_bindings;
        let external_layout = (!external.is_empty()).then(|| {
            self.create_layout(
                label,
                external.iter().map(|&item| (item as u32, item.binding_type())),
            )
        });
        let layouts = [Some(&scratch_layout), external_layout.as_ref()];
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: if external.is_empty() { &layouts[..1] } else { &layouts },
            immediate_size: 0,
        });
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&layout),
            module,
            entry_point: label,
            // The shaders write workgroup memory before they read it.
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        CompiledPipeline { pipeline, scratch_layout, external_layout }
    }

    fn create_layout(
        &self,
        label: wgpu::Label,
        bindings: impl Iterator<Item = (u32, wgpu::BindingType)>,
    ) -> wgpu::BindGroupLayout {
        let visibility = wgpu::ShaderStages::COMPUTE;
        let entries: Vec<_> = bindings
            .map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility,
                ty,
                count: None,
            })
            .collect();
        let descriptor = wgpu::BindGroupLayoutDescriptor { label, entries: &entries };
        self.device.create_bind_group_layout(&descriptor)
    }
}

fn check_limits(limits: &wgpu::Limits) -> Result<()> {
    let defaults = wgpu::Limits::default();
    macro_rules! require_limits {
        ($($name:ident >= $minimum:expr,)+) => {
            $(if limits.$name < $minimum {
                let needs = format!("{} ≥ {}; got {}", stringify!($name), $minimum, limits.$name);
                return Err(Error::Unsuitable { what: "the device", needs });
            })+
        };
    }
    require_limits! {
        max_storage_buffers_per_shader_stage >= defaults.max_storage_buffers_per_shader_stage,
        max_storage_textures_per_shader_stage >= 1,
        max_compute_invocations_per_workgroup >= WORKGROUP_SIZE_1D,
        max_compute_workgroup_size_x >= WORKGROUP_SIZE_1D,
        max_compute_workgroup_storage_size >= defaults.max_compute_workgroup_storage_size,
        max_compute_workgroups_per_dimension >= defaults.max_compute_workgroups_per_dimension,
    }
    Ok(())
}
