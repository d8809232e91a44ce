//! The host's side of one tile: writes its uploads, and parses its readbacks.

use bytemuck::{Pod, bytes_of, cast_slice};
use wgpu::WriteOnly;

use crate::base::fixed_point::LOCAL_MAXIMUM_BIT;
use crate::gpu::buffers::LogicalBuffer;
use crate::gpu::flags::Modes;
use crate::gpu::records::{
    CANDIDATE_BIT, EXCLUDED_BIT, ORIENTATION_CODE_MASK, PackedEdgePixel, Summary,
};
use crate::gpu::sequence::{Sequence, TRACED_PLANES, TileInputs, TileMode};
use crate::gpu::tables::TableOffsets;
use crate::gpu::tiling::Tile;
use crate::gpu::uniforms::Parameters;
use crate::image::missing::map::PixelState;
use crate::model::backend_output::{BackendEdges, BackendOutput};
use crate::model::context::ExtractionContext;
use crate::model::edge_pixel::{Classification, ClassifiedEdges, EdgePixel};
use crate::model::trace::{Trace, TracedPixel};

#[derive(Debug, Clone, Copy)]
pub struct TileTask<'a> {
    pub context: &'a ExtractionContext<'a>,
    pub tile: Tile,
    pub mode: TileMode,
}

#[derive(Debug, Default)]
pub struct TileOutput {
    pub summary: Summary,
    /// In raster order. With [`TileMode::Classify`], only the candidates.
    pub edges: Vec<EdgePixel>,
    /// Present with [`TileMode::Classify`].
    pub classifications: Option<Vec<Classification>>,
}

impl TileOutput {
    pub fn into_backend_output(self) -> BackendOutput {
        let edges = match self.classifications {
            Some(classifications) => {
                BackendEdges::Classified(ClassifiedEdges { edges: self.edges, classifications })
            }
            None => BackendEdges::Scored(self.edges),
        };
        BackendOutput { statistics: self.summary.to_statistics(), edges }
    }
}

impl<'a> TileTask<'a> {
    pub fn from_image(context: &'a ExtractionContext<'a>, mode: TileMode) -> Self {
        Self { context, tile: Tile::from_image_size([context.width(), context.height()]), mode }
    }

    pub fn build_sequence(&self) -> Sequence {
        let context = self.context;
        let inputs = TileInputs {
            has_grey_bytes: context.image.grey_bytes().is_some(),
            channel_count: context.image.channel_count(),
            has_candidate_mask: context.candidate_mask.is_some(),
            has_missing_pixels: context.missing.is_some(),
        };
        Sequence::for_tile(&context.plan, &self.tile, context.steadiness, inputs, self.mode)
    }

    fn build_parameters(&self, table_offsets: TableOffsets, modes: Modes) -> Parameters {
        let ExtractionContext { plan, steadiness, image, .. } = self.context;
        let mut parameters = Parameters::new(plan, table_offsets, &self.tile, *steadiness, modes);
        parameters.output_bit = CANDIDATE_BIT;
        if let Some(grey) = image.grey_bytes() {
            parameters.byte_range = grey.range;
        }
        parameters
    }

    /// Writes the sequence's uploads at the start of `memory`, and returns the rest of it.
    pub fn write_uploads<'m>(
        &self,
        sequence: &Sequence,
        table_offsets: TableOffsets,
        mut memory: WriteOnly<'m, [u8]>,
    ) -> WriteOnly<'m, [u8]> {
        let ExtractionContext { image, missing, candidate_mask, temporal_state, .. } = self.context;
        let left = self.tile.origin[0];
        let mut level_planes = Vec::new();
        for upload in &sequence.uploads {
            let (mut destination, rest) = memory.split_at(upload.size);
            memory = rest;
            match upload.buffer {
                LogicalBuffer::Parameters => {
                    let parameters = self.build_parameters(table_offsets, sequence.modes);
                    destination.copy_from_slice(bytes_of(&parameters));
                }
                LogicalBuffer::Summary => {
                    let summary = Summary {
                        temporal_state: *temporal_state,
                        intensity: image.summary(),
                        ..Summary::default()
                    };
                    destination.copy_from_slice(bytes_of(&summary));
                }
                LogicalBuffer::CandidateMask if let Some(mask) = candidate_mask => {
                    self.write_plane(destination, |y, row: &mut [u8]| {
                        for (x, byte) in (left..).zip(row) {
                            *byte = mask.contains(mask.bit_index(x as u32, y as u32)).into();
                        }
                    });
                }
                LogicalBuffer::ExcludedPixels if let Some(map) = missing => {
                    self.write_plane(destination, |y, row: &mut [u8]| {
                        for (byte, &state) in row.iter_mut().zip(&map.get_row(y)[left..]) {
                            *byte = (state == PixelState::Excluded).into();
                        }
                    });
                }
                LogicalBuffer::GreyBytes if let Some(grey) = image.grey_bytes() => {
                    self.write_plane(destination, |y, row: &mut [u8]| {
                        row.copy_from_slice(&grey.samples[y * grey.stride + left..][..row.len()]);
                    });
                }
                LogicalBuffer::Levels => level_planes.push(destination),
                buffer => unreachable!("a tile has no data for an upload to {buffer:?}"),
            }
        }
        self.write_planes(level_planes, |y, rows| {
            image.read_rows(left, y, rows.iter_mut().map(|row| &mut row[..self.tile.size[0]]));
        });
        memory
    }

    /// Fills a plane in parallel. `read_row` receives a row index in the image, and that row.
    fn write_plane<T: Pod>(
        &self,
        plane: WriteOnly<[u8]>,
        read_row: impl Fn(usize, &mut [T]) + Send + Sync,
    ) {
        self.write_planes(vec![plane], |y, rows| read_row(y, &mut rows[0][..self.tile.size[0]]));
    }

    /// Fills planes together. `read_rows` receives that row of each, with its padding.
    fn write_planes<T: Pod>(
        &self,
        planes: Vec<WriteOnly<[u8]>>,
        read_rows: impl Fn(usize, &mut [Vec<T>]) + Send + Sync,
    ) {
        let tile = self.tile;
        let executor = self.context.executor;
        let row_size = size_of::<T>() * tile.pitch();
        let rows_per_band = executor.chunk_size(tile.size[1]);
        // For each band, its part of each plane.
        let mut bands: Vec<Vec<_>> = Vec::new();
        for mut plane in planes {
            debug_assert_eq!(plane.len(), row_size * tile.size[1]);
            bands.resize_with(tile.size[1].div_ceil(rows_per_band), Vec::new);
            for parts in &mut bands {
                let part_size = plane.len().min(row_size * rows_per_band);
                let (part, rest) = plane.split_at(part_size);
                parts.push(part);
                plane = rest;
            }
        }
        let tops = (tile.origin[1]..).step_by(rows_per_band);
        executor.for_each(tops.zip(bands), |(top, mut parts)| {
            let mut rows = vec![vec![T::zeroed(); tile.pitch()]; parts.len()];
            for (y, offset) in (top..).zip((0..parts[0].len()).step_by(row_size)) {
                read_rows(y, &mut rows);
                for (part, row) in parts.iter_mut().zip(&rows) {
                    part.slice(offset..offset + row_size).copy_from_slice(cast_slice(row));
                }
            }
        });
    }

    /// Parses the sequence's readbacks from the start of `bytes`, and advances it. The output has
    /// fewer edges than `summary.output_count` if the readback's capacity was too small.
    pub fn parse_readbacks(
        &self,
        sequence: &Sequence,
        bytes: &mut &[u8],
        trace: Option<&mut Trace>,
    ) -> TileOutput {
        let mut readbacks = sequence.readbacks.iter();
        let mut take_readback = || {
            let readback = readbacks.next().and_then(|readback| bytes.split_off(..readback.size));
            readback.expect("`set_tile_readbacks` lists each readback")
        };
        let summary: Summary = bytemuck::pod_read_unaligned(take_readback());
        let entries: &[PackedEdgePixel] = cast_slice(take_readback());
        let entries = &entries[..entries.len().min(summary.output_count as usize)];
        let (edges, classifications) = self.context.executor.map_unzip(entries, |entry| {
            (entry.to_edge(self.tile.origin), entry.to_classification())
        });
        if let Some(trace) = trace {
            self.copy_core_to_trace(TRACED_PLANES.map(|_| take_readback()), trace);
        }
        let classifications = (self.mode == TileMode::Classify).then_some(classifications);
        TileOutput { summary, edges, classifications }
    }

    fn copy_core_to_trace(&self, planes: [&[u8]; TRACED_PLANES.len()], trace: &mut Trace) {
        let tile = self.tile;
        let [levels, gradients, magnitude_bins, orientation_codes] = planes;
        let has_filtered_plane = self.context.plan.options.prefilter.is_nonlinear();
        let filtered_offset = if has_filtered_plane { tile.area() } else { 0 };
        let levels: &[i16] = &cast_slice(levels)[filtered_offset..];
        let gradients: &[[i16; 2]] = cast_slice(gradients);
        let magnitude_bins: &[[i16; 2]] = cast_slice(magnitude_bins);
        for y in tile.core_start[1]..tile.core_end[1] {
            for x in tile.core_start[0]..tile.core_end[0] {
                let index = y * tile.pitch() + x;
                let [gx, gy] = gradients[index];
                let [magnitude, bin] = magnitude_bins[index];
                let trace_index = (tile.origin[1] + y) * trace.width + tile.origin[0] + x;
                trace.pixels[trace_index] = TracedPixel {
                    level: levels[index],
                    gx,
                    gy,
                    magnitude: if bin & EXCLUDED_BIT == 0 { magnitude } else { 0 },
                    bin: bin as u8,
                    is_local_maximum: orientation_codes[index] & LOCAL_MAXIMUM_BIT != 0,
                    orientation_code: orientation_codes[index] & ORIENTATION_CODE_MASK,
                };
            }
        }
    }
}
