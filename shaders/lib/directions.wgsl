// A direction counts 45° steps anticlockwise from the east, and a neighbour mask has one bit per
// direction.

const DIAGONAL_DIRECTIONS = 0xaau;
// The directions of the neighbours that come earlier in raster order.
const PRECEDING_DIRECTIONS = 0x1eu;

fn get_direction_offset(direction: u32) -> vec2<i32> {
    // Two bits per direction hold dx + 1 and dy + 1.
    return vec2<i32>((vec2(0x901au, 0xa901u) >> vec2(2 * direction)) & vec2(3)) - 1;
}

fn reverse_direction(direction: u32) -> u32 {
    return direction ^ 4;
}

// Rotates clockwise by `steps`, from 0 to 8.
fn rotate_neighbour_mask(mask: u32, steps: u32) -> u32 {
    return ((mask * 0x101) >> steps) & 0xff;
}

// The neighbours without the diagonal ones that an axial neighbour already connects.
fn to_link_mask(neighbour_mask: u32) -> u32 {
    let next = rotate_neighbour_mask(neighbour_mask, 1);
    let previous = rotate_neighbour_mask(neighbour_mask, 7);
    return neighbour_mask & ~((next | previous) & DIAGONAL_DIRECTIONS);
}
