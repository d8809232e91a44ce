//! Assigns a unique output name to every input.
//!
//! Names depend only on the list of inputs, so shards and reruns agree on them. They are compared
//! case-insensitively, because the output's file system may be case-insensitive.

use std::collections::HashSet;
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use crate::io::decode::may_be_image;
use crate::io::discovery::Inputs;

const PAGE_MARKER: &str = ".page";

/// How an input's result is named.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    /// `a.jpg` gives `a.png`.
    Stem,
    /// `a.jpg` gives `a.jpg.png`, because another image has the same stem.
    FullName,
    /// `A.jpg` gives `A.jpg~2.png`, because another image's name differs only in case.
    Numbered(u32),
    /// No result: the file is listed twice, or is a sidecar such as `a.xmp`.
    Skipped,
}

impl Naming {
    /// The result's path relative to the output directory, without its extension.
    pub fn get_base(self, relative_input: &Path) -> PathBuf {
        match self {
            Self::Stem | Self::Skipped => relative_input.with_extension(""),
            Self::FullName => relative_input.into(),
            Self::Numbered(number) => append_suffix(relative_input, &format!("~{number}")),
        }
    }
}

pub fn append_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = OsString::from(path);
    name.push(suffix);
    name.into()
}

/// The suffix for one page of a multi-page file. Index 0 gives `.page0001`.
pub fn format_page_suffix(page_index: usize) -> String {
    format!("{PAGE_MARKER}{:04}", page_index + 1)
}

/// An image whose name may collide with another's. Ordered by path.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Collision {
    relative_path: PathBuf,
    file_index: usize,
}

/// One naming per input file.
pub fn assign_namings(inputs: &Inputs) -> Vec<Naming> {
    let mut namings = vec![Naming::Stem; inputs.files.len()];
    let get_relative_path = |index: usize| inputs.get_relative_path(&inputs.files[index]);
    // A longer name can collide with a third file's stem, so iterate to a fixed point.
    loop {
        let mut hashed_indices: Vec<(u64, usize)> = (0..namings.len())
            .filter(|&index| namings[index] != Naming::Skipped)
            .map(|index| (hash_base(&namings[index].get_base(&get_relative_path(index))), index))
            .collect();
        hashed_indices.sort_unstable();
        let previous_namings = namings.clone();
        for group in hashed_indices.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1) {
            let mut collisions = Vec::new();
            for &(_, file_index) in group {
                let input = &inputs.files[file_index];
                if input.is_discovered && !may_be_image(&input.path) {
                    namings[file_index] = Naming::Skipped;
                } else {
                    let relative_path = get_relative_path(file_index);
                    collisions.push(Collision { relative_path, file_index });
                }
            }
            collisions.sort();
            collisions.dedup_by(|current, previous| {
                let is_duplicate = current.relative_path == previous.relative_path;
                if is_duplicate {
                    namings[current.file_index] = Naming::Skipped;
                }
                is_duplicate
            });
            resolve_collisions(&collisions, &mut namings);
        }
        if namings == previous_namings {
            return namings;
        }
    }
}

/// Lengthens the names of images whose bases have the same hash, if their results could collide.
fn resolve_collisions(collisions: &[Collision], namings: &mut [Naming]) {
    let bases: Vec<String> = collisions
        .iter()
        .map(|image| fold_case(&namings[image.file_index].get_base(&image.relative_path)))
        .collect();
    // Exported pages, `a.page1.png` and `a.page2.png`, collide only if `a` is an input too.
    let are_distinct = bases.iter().collect::<HashSet<_>>().len() == bases.len();
    let are_all_pages = bases.iter().all(|base| strip_page_suffix(base) != base);
    if are_distinct && (bases.len() == 1 || are_all_pages) {
        return;
    }
    let has_stem_naming = collisions.iter().any(|image| namings[image.file_index] == Naming::Stem);
    for (rank, image) in (1..).zip(collisions) {
        namings[image.file_index] = match namings[image.file_index] {
            Naming::Stem => Naming::FullName,
            naming if has_stem_naming || rank == 1 => naming,
            Naming::Numbered(number) => Naming::Numbered(number + rank),
            _ => Naming::Numbered(rank),
        };
    }
}

/// `Debug` escapes invalid Unicode, whereas a lossy conversion would make distinct names equal.
fn fold_case(base: &Path) -> String {
    format!("{:?}", base.as_os_str()).trim_matches('"').to_lowercase()
}

fn strip_page_suffix(base: &str) -> &str {
    base.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(PAGE_MARKER).unwrap_or(base)
}

/// Equal for bases that could give the same output path, with or without a page suffix.
fn hash_base(base: &Path) -> u64 {
    let mut hasher = DefaultHasher::new();
    strip_page_suffix(&fold_case(base)).hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Both lists are separated by spaces.
    fn list_bases(input_names: &str) -> String {
        let paths = input_names.split(' ').map(|name| Path::new("/missing").join(name));
        let inputs = Inputs::find_files(paths, None);
        let bases: Vec<String> = std::iter::zip(&inputs.files, assign_namings(&inputs))
            .filter(|(_, naming)| *naming != Naming::Skipped)
            .map(|(input, naming)| naming.get_base(&inputs.get_relative_path(input)))
            .map(|base| base.display().to_string())
            .collect();
        bases.join(" ")
    }

    #[test]
    fn only_colliding_names_are_lengthened() {
        assert_eq!(list_bases("a.jpg b.v2.png c"), "a b.v2 c");
        assert_eq!(list_bases("x/a.jpg y/a.jpg x/a.jpg"), "x/a y/a");
        assert_eq!(list_bases("a.jpg a.png a.jpg.tif b.jpg"), "a.jpg a.png a.jpg.tif b");
        assert_eq!(list_bases("a.jpg A.JPG"), "a.jpg~2 A.JPG");
        assert_eq!(list_bases("s.page0001.png s.page0002.png"), "s.page0001 s.page0002");
        assert_eq!(list_bases("s.tif s.page0001.png"), "s.tif s.page0001.png");
    }
}
