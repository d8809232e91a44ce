//! A plan's look-up tables, concatenated for one buffer.

use bytemuck::{bytes_of, cast_slice};

use crate::plan::Plan;
use crate::plan::cue_tables::logistic_table;
use crate::plan::probability::prior_table;

/// The offset of each table, in words. The mask offsets are at 0. Unused tables have offset 0.
#[derive(Debug, Clone, Copy, Default)]
pub struct TableOffsets {
    pub logistic: u32,
    pub directions: u32,
    pub network: u32,
    pub prior: u32,
    pub entropy: u32,
}

#[derive(Debug, Default)]
pub struct TableLayout<'a> {
    /// The buffer's contents, in order.
    pub parts: Vec<&'a [u8]>,
    pub offsets: TableOffsets,
    /// In bytes.
    pub size: usize,
}

impl<'a> TableLayout<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let mut layout = Self::default();
        // A mask is symmetric about its centre, so half of its offsets define it.
        for offsets in plan.masks.offsets.chunks(plan.masks.area()) {
            layout.append_table(cast_slice(&offsets[..offsets.len() / 2]));
        }
        if let Some(weights) = plan.weights() {
            layout.offsets.logistic = layout.append_table(bytes_of(logistic_table()));
            layout.offsets.directions = layout.append_table(cast_slice(&plan.bin_directions));
            layout.offsets.network = layout.append_table(bytes_of(&*weights.0));
            // The shader loads the network's input weights four words at a time.
            debug_assert!(layout.offsets.network.is_multiple_of(4));
        }
        layout.offsets.prior = layout.append_table(cast_slice(prior_table()));
        layout.offsets.entropy = layout.append_table(cast_slice(&plan.entropy.terms));
        layout
    }

    /// Returns the table's offset in words.
    fn append_table(&mut self, table: &'a [u8]) -> u32 {
        debug_assert!(table.len().is_multiple_of(4));
        let offset = self.size / 4;
        self.parts.push(table);
        self.size += table.len();
        offset as u32
    }
}
