// The fused method's table of `BinDirection`s, which src/plan/cue_tables.rs documents.

#import lib/packing
#import lib/parameters
#import lib/tables

fn load_direction_word(bin: u32, word_index: u32) -> u32 {
    return tables[parameters.directions_offset + BIN_DIRECTION_WORDS * bin + word_index];
}

fn load_normal(bin: u32) -> vec2<i32> {
    let x = load_direction_word(bin, NORMAL_OFFSET);
    return vec2<i32>(vec2(x, load_direction_word(bin, NORMAL_OFFSET + 1)));
}

fn load_double_angle(bin: u32) -> vec2<i32> {
    return unpack_pair(load_direction_word(bin, DOUBLE_ANGLE_OFFSET));
}
