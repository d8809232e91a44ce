//! `--shard I/N`.

use std::str::FromStr;

use crate::io::discovery::Input;

/// Every Nth input. Shard N is shard 0, so a job array may count from 0 or from 1.
#[derive(Debug, Clone, Copy)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    pub const ALL: Self = Self { index: 1, count: 1 };

    /// The indices of this shard's files. Files with an image extension are assigned round-robin,
    /// and others by a hash of the name, so that a sidecar file or another shard's new report does
    /// not change the assignment.
    pub fn select_indices(self, files: &[Input]) -> Vec<usize> {
        let mut image_count = 0;
        let mut selected = Vec::new();
        for (file_index, Input { path, .. }) in files.iter().enumerate() {
            let key = if image::ImageFormat::from_path(path).is_ok() {
                image_count += 1;
                image_count
            } else {
                crc32fast::hash(path.file_name().unwrap_or_default().as_encoded_bytes()) as usize
            };
            if key % self.count == self.index % self.count {
                selected.push(file_index);
            }
        }
        selected
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let shard = text.split_once('/').and_then(|(index, count)| {
            Some(Self { index: index.parse().ok()?, count: count.parse().ok()? })
        });
        shard
            .filter(|shard| shard.count > 0 && shard.index <= shard.count)
            .ok_or("expected I/N, with N above 0 and I at most N")
    }
}
