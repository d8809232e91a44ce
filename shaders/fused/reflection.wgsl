// Reflects the first octave's cells into excluded regions, as src/cpu/pyramid/reflection.rs does.
// Only excluded cells are written, and only other cells are read.

#import lib/gradient_planes
#import lib/parameters
#import lib/pyramid_cells

fn is_in_octave(cell_position: vec2<i32>) -> bool {
    return all(vec2<u32>(cell_position) < vec2<u32>(get_octave_size(0)));
}

// Whether a cell is inside the octave, and is not excluded.
fn has_cell_data(cell_position: vec2<i32>) -> bool {
    let position = 2 * parameters.scale * cell_position + parameters.scale / 2;
    return is_in_octave(cell_position) && load_magnitude_or(position, -1) >= 0;
}

fn to_cell_index(cell_position: vec2<i32>) -> i32 {
    return cell_position.y * get_octave_size(0).x + cell_position.x;
}

@compute @workgroup_size(WORKGROUP_WIDTH, WORKGROUP_HEIGHT)
fn reflect_cells(@builtin(global_invocation_id) global_id: vec3<u32>) {
    let cell_position = vec2<i32>(global_id.xy);
    if !is_in_octave(cell_position) || has_cell_data(cell_position) {
        return;
    }
    var directions = array(vec2(1, 0), vec2(-1, 0), vec2(0, 1), vec2(0, -1));
    for (var distance = 1; distance <= parameters.reflection_depth; distance++) {
        for (var index = 0; index < 4; index++) {
            let border = cell_position + distance * directions[index];
            if has_cell_data(border) {
                let mirrored = border + (distance - 1) * directions[index];
                let source = select(border, mirrored, has_cell_data(mirrored));
                pyramid[to_cell_index(cell_position)] = pyramid[to_cell_index(source)];
                return;
            }
        }
    }
}
