//! Builds a shader module's WGSL source from the files under shaders/.
//!
//! A line `#import lib/name` makes the declarations of shaders/lib/name.wgsl visible. WGSL ignores
//! the order of declarations, so a module is a file followed by its transitive imports.

use std::fmt::Write;

use super::constants::get_constants;

const IMPORT_PREFIX: &str = "#import ";

#[derive(Debug)]
pub struct ShaderFile {
    /// Relative to shaders/, without the extension.
    pub path: &'static str,
    pub text: &'static str,
}

macro_rules! embed_files {
    ($($directory:ident: $($name:ident),+;)+) => {
        &[$($(ShaderFile {
            path: concat!(stringify!($directory), "/", stringify!($name)),
            text: include_str!(
                concat!("../../shaders/", stringify!($directory), "/", stringify!($name), ".wgsl")
            ),
        },)+)+]
    };
}

pub static SHADER_FILES: &[ShaderFile] = embed_files! {
    lib: addressing, bin_directions, block_counts, candidate_queue, classifications, colour,
        directions, edge_list, gradient_planes, gradient_scale, histogram, intensity_statistics,
        level_scale, levels, math, missing_pixels, neighbours, nms_bits, orientation,
        orientation_codes, packing, parameters, pyramid_cells, ranks, scan, summary, tables,
        temporal_state, texels, u64, union_find;
    contours: adaptive, candidate_output, chains, classification, compaction, fill, gradient,
        hysteresis, inliers, mask, median, normalize, pixel_rule, range_reduction, refinement,
        statistics, suppression, target_output;
    fused: cues, pyramid, reflection;
    segments: endpoint_search, level_lines;
};

impl ShaderFile {
    pub fn from_path(path: &str) -> &'static Self {
        let file = SHADER_FILES.iter().find(|file| file.path == path);
        file.unwrap_or_else(|| panic!("SHADER_FILES has no entry for shaders/{path}.wgsl"))
    }

    /// The direct imports.
    pub fn iter_imports(&self) -> impl Iterator<Item = &'static Self> {
        self.text.lines().filter_map(|line| line.strip_prefix(IMPORT_PREFIX)).map(Self::from_path)
    }

    /// This file, and then each direct or indirect import once.
    pub fn resolve_imports(&'static self) -> Vec<&'static Self> {
        let mut files = vec![self];
        let mut next_index = 0;
        while let Some(&file) = files.get(next_index) {
            for import in file.iter_imports() {
                if files.iter().all(|file| file.path != import.path) {
                    files.push(import);
                }
            }
            next_index += 1;
        }
        files
    }

    /// The whole module. This file comes first, so its line numbers are those of naga's messages.
    pub fn build_source(&'static self) -> String {
        let files = self.resolve_imports();
        let mut source: String =
            files.iter().map(|file| file.text.replace(IMPORT_PREFIX, "// import ")).collect();
        for constant in get_constants() {
            if source.contains(&constant.name) {
                _ = writeln!(source, "const {} = {};", constant.name, constant.value);
            }
        }
        source
    }
}
