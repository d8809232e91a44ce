//! Parses and validates shader modules with naga.

use std::sync::LazyLock;

use wgpu::naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use wgpu::naga::{Module, front};

use crate::gpu::source::{SHADER_FILES, ShaderFile};

pub struct ParsedModule {
    pub file: &'static ShaderFile,
    pub module: Module,
    pub info: ModuleInfo,
}

/// Each file with its imports, as a module of its own. Panics if one is invalid.
pub fn get_modules() -> &'static [ParsedModule] {
    static MODULES: LazyLock<Vec<ParsedModule>> =
        LazyLock::new(|| SHADER_FILES.iter().map(parse_module).collect());
    &MODULES
}

pub fn find_module(path: &str) -> &'static ParsedModule {
    get_modules().iter().find(|parsed| parsed.file.path == path).unwrap()
}

fn parse_module(file: &'static ShaderFile) -> ParsedModule {
    let source = file.build_source();
    let module = front::wgsl::parse_str(&source)
        .unwrap_or_else(|error| panic!("{}: {}", file.path, error.emit_to_string(&source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty())
        .validate(&module)
        .unwrap_or_else(|error| panic!("{}: {}", file.path, error.emit_to_string(&source)));
    ParsedModule { file, module, info }
}
