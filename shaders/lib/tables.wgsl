// The plan's look-up tables. The mask offsets come first; `parameters` locates the other tables.

#import lib/parameters

@group(0) @binding(TABLES_BINDING) var<storage, read> tables: array<u32>;
@group(0) @binding(TABLE_QUADS_BINDING) var<storage, read> table_quads: array<vec4<u32>>;

// Samples per mask. The table has the offsets of half of them; the others are their negations.
fn get_mask_area() -> u32 {
    return parameters.mask_side * parameters.mask_side;
}

// `magnitude / scale` with `PRIOR_BITS`, clamped to 1.
fn normalize_magnitude(magnitude: u32, scale: u32) -> u32 {
    let numerator = (min(magnitude, scale) << PRIOR_BITS) + scale / 2;
    return numerator / max(scale, 1);
}

// The prior g^N of Wang et al., in Q15.
fn look_up_prior(magnitude: u32, scale: u32) -> u32 {
    return tables[parameters.prior_offset + normalize_magnitude(magnitude, scale)];
}
