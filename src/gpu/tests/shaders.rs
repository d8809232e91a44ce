//! Imports, names, and the declared accesses of each entry point.

use std::collections::BTreeSet;

use wgpu::naga::valid::GlobalUse;

use super::reflection::{ParsedModule, find_module, get_modules};
use crate::gpu::bindings::ExternalBinding;
use crate::gpu::buffers::LogicalBuffer;
use crate::gpu::dispatch::Access;
use crate::gpu::source::{SHADER_FILES, ShaderFile};
use crate::gpu::stages::ALL_STAGES;

/// The names of a module's functions, variables, constants and types.
fn collect_global_names(ParsedModule { module, .. }: &ParsedModule) -> BTreeSet<&str> {
    let functions = module.functions.iter().map(|(_, function)| &function.name);
    let variables = module.global_variables.iter().map(|(_, variable)| &variable.name);
    let constants = module.constants.iter().map(|(_, constant)| &constant.name);
    let types = module.types.iter().map(|(_, ty)| &ty.name);
    functions.chain(variables).chain(constants).chain(types).flatten().map(String::as_str).collect()
}

/// The identifiers that a file declares at module scope, and all those that it mentions.
#[derive(Default)]
struct Identifiers {
    declared: BTreeSet<&'static str>,
    declared_locally: BTreeSet<&'static str>,
    mentioned: BTreeSet<&'static str>,
}

/// naga drops abstract constants and aliases, and records no file for a name, so this scans text.
fn scan_identifiers(file: &ShaderFile) -> Identifiers {
    let is_separator = |character: char| !character.is_alphanumeric() && !"_.".contains(character);
    let mut identifiers = Identifiers::default();
    let mut is_in_struct = false;
    for line in file.text.lines().filter(|line| !line.starts_with('#')) {
        let mut code = line.split("//").next().unwrap();
        is_in_struct = code.starts_with("struct ") || (is_in_struct && code != "}");
        if is_in_struct && let Some((_member, member_type)) = code.split_once(':') {
            code = member_type;
        }
        // A member access counts as a mention of its base only.
        let words = code.split(is_separator).filter_map(|word| word.split('.').next());
        let qualifiers = ["", "storage", "uniform", "workgroup", "private", "read", "read_write"];
        let words: Vec<_> = words.filter(|word| !qualifiers.contains(word)).collect();
        for pair in words.windows(2) {
            if ["fn", "struct", "alias", "const", "var", "let"].contains(&pair[0]) {
                let is_local = code.starts_with(' ');
                let Identifiers { declared, declared_locally, .. } = &mut identifiers;
                if is_local { declared_locally } else { declared }.insert(pair[1]);
            }
        }
        identifiers.mentioned.extend(words);
    }
    identifiers
}

#[test]
fn each_file_is_a_valid_module_with_its_imports() {
    for ParsedModule { file, module, .. } in get_modules() {
        assert_eq!(module.entry_points.is_empty(), file.path.starts_with("lib/"), "{}", file.path);
    }
}

#[test]
fn files_import_exactly_the_libraries_that_they_use() {
    for file in SHADER_FILES {
        let mentioned = scan_identifiers(file).mentioned;
        let is_used =
            |library: &&ShaderFile| !scan_identifiers(library).declared.is_disjoint(&mentioned);
        let libraries = file.resolve_imports().into_iter().skip(1);
        let used: BTreeSet<_> = libraries.filter(is_used).map(|library| library.path).collect();
        let imported: BTreeSet<_> = file.iter_imports().map(|library| library.path).collect();
        assert_eq!(imported, used, "{}", file.path);
    }
}

#[test]
fn imports_are_libraries_and_have_no_cycle() {
    for file in SHADER_FILES {
        for import in file.iter_imports() {
            assert!(import.path.starts_with("lib/"), "{} imports {}", file.path, import.path);
            let has_cycle = import.resolve_imports().iter().any(|other| other.path == file.path);
            assert!(!has_cycle, "{} and {} import each other", file.path, import.path);
        }
    }
}

#[test]
fn no_local_shadows_a_global() {
    for parsed in get_modules() {
        let mut globals = collect_global_names(parsed);
        let mut locals = BTreeSet::new();
        for file in parsed.file.resolve_imports() {
            let identifiers = scan_identifiers(file);
            globals.extend(identifiers.declared);
            locals.extend(identifiers.declared_locally);
        }
        let functions = parsed.module.functions.iter().map(|(_, function)| function);
        let entry_points = parsed.module.entry_points.iter().map(|entry| &entry.function);
        let arguments = functions.chain(entry_points).flat_map(|function| &function.arguments);
        locals.extend(arguments.filter_map(|argument| argument.name.as_deref()));
        assert_eq!(&locals & &globals, BTreeSet::new(), "{}", parsed.file.path);
    }
}

#[test]
fn lines_fit_100_columns() {
    for file in SHADER_FILES {
        let long_line = file.text.lines().find(|line| line.chars().count() > 100);
        assert_eq!(long_line, None, "{}", file.path);
    }
}

#[test]
fn each_entry_point_has_one_dispatch_and_a_unique_name() {
    let mut declared = Vec::new();
    for stage in ALL_STAGES {
        declared.extend(stage.dispatches.iter().map(|item| (item.entry_point, stage.module)));
    }
    let mut defined = Vec::new();
    for ParsedModule { file, module, .. } in get_modules() {
        defined.extend(module.entry_points.iter().map(|entry| (entry.name.as_str(), file.path)));
    }
    declared.sort_unstable();
    defined.sort_unstable();
    assert_eq!(declared, defined);
    assert_eq!(declared.windows(2).find(|pair| pair[0].0 == pair[1].0), None);
}

#[derive(Debug, Default, PartialEq)]
struct Accesses {
    reads: BTreeSet<LogicalBuffer>,
    writes: BTreeSet<LogicalBuffer>,
    external: BTreeSet<ExternalBinding>,
}

fn reflect_accesses(ParsedModule { module, info, .. }: &ParsedModule, name: &str) -> Accesses {
    let index = module.entry_points.iter().position(|entry| entry.name == name).unwrap();
    let mut accesses = Accesses::default();
    for (handle, variable) in module.global_variables.iter() {
        let usage = info.get_entry_point(index)[handle];
        let Some(binding) = variable.binding.as_ref().filter(|_| !usage.is_empty()) else {
            continue;
        };
        if binding.group == 1 {
            accesses.external.insert(ExternalBinding::ALL[binding.binding as usize]);
            continue;
        }
        let buffer = LogicalBuffer::ALL[binding.binding as usize];
        if usage.contains(GlobalUse::READ) {
            accesses.reads.insert(buffer);
        }
        if usage.contains(GlobalUse::WRITE) {
            accesses.writes.insert(buffer);
        }
    }
    accesses
}

#[test]
fn declared_accesses_match_reflection() {
    let to_set = |accesses: &[Access]| accesses.iter().map(|access| access.buffer).collect();
    for stage in ALL_STAGES {
        for dispatch in stage.dispatches {
            let declared = Accesses {
                reads: to_set(dispatch.reads),
                writes: to_set(dispatch.writes),
                external: dispatch.external_bindings.iter().copied().collect(),
            };
            let reflected = reflect_accesses(find_module(stage.module), dispatch.entry_point);
            assert_eq!(declared, reflected, "{}", dispatch.entry_point);
        }
    }
}
