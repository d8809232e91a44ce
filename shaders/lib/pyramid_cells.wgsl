// The pyramid of local histograms. Its octaves are stored consecutively, finest first.

#import lib/parameters

// 32 one-byte features.
struct Cell {
    // Two words of lightness bins, then two of colour bins.
    low: vec4<u32>,
    // A third word of colour bins, then the grain, edge and tone words.
    high: vec4<u32>,
}

// A weighted sum of cells, with 16 bits for each even and each odd byte.
struct CellSum {
    low_even: vec4<u32>,
    low_odd: vec4<u32>,
    high_even: vec4<u32>,
    high_odd: vec4<u32>,
}

const EVEN_BYTES = vec4(0x00ff00ffu);

@group(0) @binding(PYRAMID_BINDING) var<storage, read_write> pyramid: array<Cell>;

// The local contrast at 0°, 45°, 90° and 135°.
fn get_grain_word(cell: Cell) -> u32 {
    return cell.high.y;
}

// The gradient's double-angle vector biased by 128, its relative size, and its magnitude.
fn get_edge_word(cell: Cell) -> u32 {
    return cell.high.z;
}

// The logarithms of red over green and of green over blue, biased by 128, and that of luma.
fn get_tone_word(cell: Cell) -> u32 {
    return cell.high.w;
}

// In cells.
fn get_octave_size(octave: u32) -> vec2<i32> {
    return (parameters.last_cell >> vec2(octave)) + 1;
}

// In cells.
fn get_octave_offset(octave: u32) -> i32 {
    var offset = 0;
    for (var finer_octave = 0u; finer_octave < octave; finer_octave++) {
        let size = get_octave_size(finer_octave);
        offset += size.x * size.y;
    }
    return offset;
}

fn add_weighted_cell(sum: CellSum, cell: Cell, weight: u32) -> CellSum {
    return CellSum(
        sum.low_even + (cell.low & EVEN_BYTES) * weight,
        sum.low_odd + ((cell.low >> vec4(8)) & EVEN_BYTES) * weight,
        sum.high_even + (cell.high & EVEN_BYTES) * weight,
        sum.high_odd + ((cell.high >> vec4(8)) & EVEN_BYTES) * weight,
    );
}

fn round_byte_sums(even: vec4<u32>, odd: vec4<u32>) -> vec4<u32> {
    const HALVES = vec4(0x00800080u);
    return (((even + HALVES) >> vec4(8)) & EVEN_BYTES) | ((odd + HALVES) & ~EVEN_BYTES);
}

// The weights must sum to 256.
fn round_cell_sum(sum: CellSum) -> Cell {
    let low = round_byte_sums(sum.low_even, sum.low_odd);
    return Cell(low, round_byte_sums(sum.high_even, sum.high_odd));
}
