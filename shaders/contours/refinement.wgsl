// Thins and connects the pixels that pass non-maximum suppression. src/cpu/refinement documents the
// rules. An invocation owns one word of `nms_bits`.
//
// Thinning writes the thinned plane. Bridging and pruning read that, and update the current plane
// with atomic operations that commute, so the order of invocations affects no result.

#import lib/addressing
#import lib/directions
#import lib/gradient_planes
#import lib/nms_bits
#import lib/parameters
#import lib/summary

// The end of a branch is one of these, or the plane index of a junction.
const UNKNOWN_END = -1;
const ENDPOINT_END = -2;

// The pixels from a junction to the next endpoint or junction, without the junctions.
struct Branch {
    pixel_count: u32,
    magnitude_sum: u32,
    end: i32,
}

// One element per link of a junction.
struct Branches {
    directions: vec4<u32>,
    pixel_counts: vec4<u32>,
    keys: vec4<u32>,
    ends: vec4<i32>,
}

fn load_link_mask(plane: u32, position: vec2<i32>) -> u32 {
    return to_link_mask(load_neighbour_mask(plane, position));
}

// Whether the links are one along each axis, and no others.
fn is_corner(links: u32) -> bool {
    return links == 0x05 || links == 0x14 || links == 0x50 || links == 0x41;
}

fn is_removed_by_thinning(position: vec2<i32>) -> bool {
    let links = load_link_mask(CURRENT_PLANE, position);
    if !is_corner(links) {
        return links == 0;
    }
    let magnitude = load_magnitude(position);
    for (var remaining = links; remaining != 0; remaining &= remaining - 1) {
        let neighbour = position + get_direction_offset(firstTrailingBit(remaining));
        if load_magnitude(neighbour) <= magnitude
            && is_corner(load_link_mask(CURRENT_PLANE, neighbour)) {
            return false;
        }
    }
    return true;
}

@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn remove_corners(@builtin(global_invocation_id) global_id: vec3<u32>) {
    var members = load_members(CURRENT_PLANE, global_id.x);
    for (var remaining = members; remaining != 0; remaining &= remaining - 1) {
        let is_removed = is_removed_by_thinning(get_first_member(global_id.x, remaining));
        members ^= u32(is_removed) << firstTrailingBit(remaining);
    }
    atomicStore(&nms_bits[to_nms_index(THINNED_PLANE, global_id.x)], members);
}

// Uses the high half, because the word's owner may be clearing the same bit of the low half.
fn insert_member(position: vec2<i32>) {
    let index = u32(to_index(position));
    atomicOr(&nms_bits[to_nms_index(CURRENT_PLANE, index / 16)], 0x10000u << (index % 16));
}

fn remove_member(position: vec2<i32>) {
    let index = u32(to_index(position));
    atomicAnd(&nms_bits[to_nms_index(CURRENT_PLANE, index / 16)], ~(0x10001u << (index % 16)));
}

// The neighbours that a step in `direction` makes adjacent.
fn get_front_mask(direction: u32) -> u32 {
    return rotate_neighbour_mask(select(0xc7u, 0x83u, direction % 2 == 0), 8 - direction);
}

// Prefers the shortest bridge, then the straightest, then the one with the stronger last pixel.
fn extend_endpoint(endpoint: vec2<i32>, ahead: u32) {
    let relative_limit = (u32(load_magnitude(endpoint)) * BRIDGE_SIXTEENTHS + 15) / 16;
    let min_magnitude = i32(max(relative_limit, summary.thresholds.low));
    var best_key = 0;
    var best_offset = vec2(0);
    var best_length = 0;
    var max_length = i32(parameters.max_bridge_length);
    for (var turn_index = 0; turn_index < BRIDGE_TURN_COUNT; turn_index++) {
        let turn = BRIDGE_TURNS[turn_index];
        let direction = u32(i32(ahead) + turn + 8) % 8;
        let offset = get_direction_offset(direction);
        for (var step_count = 1; step_count <= max_length; step_count++) {
            let position = endpoint + step_count * offset;
            let magnitude = load_magnitude(position);
            if !is_inside(position) || magnitude < min_magnitude {
                break;
            }
            if (load_neighbour_mask(THINNED_PLANE, position) & get_front_mask(direction)) != 0 {
                let key = magnitude - (4 * step_count + abs(turn)) * MAGNITUDE_LIMIT;
                if best_length == 0 || key > best_key {
                    best_key = key;
                    best_offset = offset;
                    best_length = step_count;
                }
                max_length = step_count;
            }
        }
    }
    for (var step_count = 1; step_count <= best_length; step_count++) {
        insert_member(endpoint + step_count * best_offset);
    }
}

// The high halves of the current plane must be 0.
@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn bridge_gaps(@builtin(global_invocation_id) global_id: vec3<u32>) {
    let members = load_members(THINNED_PLANE, global_id.x);
    atomicAnd(&nms_bits[to_nms_index(CURRENT_PLANE, global_id.x)], members | 0xffff0000);
    let thresholds = summary.thresholds;
    let min_magnitude = parameters.endpoint_factor
        * min(thresholds.high, BRIDGING_MEDIAN_FACTOR * thresholds.median);
    for (var remaining = members; remaining != 0; remaining &= remaining - 1) {
        let position = get_first_member(global_id.x, remaining);
        let links = load_link_mask(THINNED_PLANE, position);
        if countOneBits(links) == 1 && u32(load_magnitude(position)) >= min_magnitude {
            extend_endpoint(position, reverse_direction(firstTrailingBit(links)));
        }
    }
}

fn follow_branch(junction: vec2<i32>, link: u32, max_steps: u32, removes_pixels: bool) -> Branch {
    var branch = Branch(0, 0, UNKNOWN_END);
    var position = junction;
    var direction = link;
    while branch.pixel_count < max_steps {
        position += get_direction_offset(direction);
        let back_link = 1u << reverse_direction(direction);
        let onward_links = load_link_mask(THINNED_PLANE, position) ^ back_link;
        if countOneBits(onward_links) > 1 {
            branch.end = to_index(position);
            break;
        }
        if removes_pixels {
            remove_member(position);
        }
        branch.pixel_count++;
        branch.magnitude_sum += u32(load_magnitude(position));
        if onward_links == 0 {
            branch.end = ENDPOINT_END;
            break;
        }
        direction = firstTrailingBit(onward_links);
    }
    return branch;
}

fn measure_branches(junction: vec2<i32>, links: u32, max_steps: u32) -> Branches {
    var branches = Branches(vec4(0), vec4(0), vec4(0), vec4(UNKNOWN_END));
    for (var remaining = links; remaining != 0; remaining &= remaining - 1) {
        let direction = firstTrailingBit(remaining);
        let branch = follow_branch(junction, direction, max_steps, false);
        let key = ((branch.pixel_count - 1) << BRANCH_LENGTH_SHIFT) | branch.magnitude_sum;
        branches = Branches(
            vec4(direction, branches.directions.xyz),
            vec4(branch.pixel_count, branches.pixel_counts.xyz),
            vec4(key, branches.keys.xyz),
            vec4(branch.end, branches.ends.xyz),
        );
    }
    return branches;
}

fn prune_junction(junction: vec2<i32>, links: u32) {
    var branches = measure_branches(junction, links, parameters.max_spur_length + 1);
    if any(branches.ends >= vec4(0)) {
        branches = measure_branches(junction, links, parameters.max_branch_length);
    }
    for (var index = 0u; index < countOneBits(links); index++) {
        let end = branches.ends[index];
        let pixel_count = branches.pixel_counts[index];
        let is_spur = end == ENDPOINT_END && pixel_count <= parameters.max_spur_length;
        let is_preferred = branches.keys > vec4(branches.keys[index]);
        if is_spur || (end >= 0 && any((branches.ends == vec4(end)) & is_preferred)) {
            follow_branch(junction, branches.directions[index], pixel_count, true);
        }
    }
}

@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn prune_branches(@builtin(global_invocation_id) global_id: vec3<u32>) {
    let members = load_members(THINNED_PLANE, global_id.x);
    atomicAnd(&nms_bits[to_nms_index(CURRENT_PLANE, global_id.x)], members * 0x10001);
    let min_magnitude = PRUNING_MEDIAN_FACTOR * summary.thresholds.median;
    for (var remaining = members; remaining != 0; remaining &= remaining - 1) {
        let position = get_first_member(global_id.x, remaining);
        let links = load_link_mask(THINNED_PLANE, position);
        if countOneBits(links) > 2 && u32(load_magnitude(position)) >= min_magnitude {
            prune_junction(position, links);
        }
    }
}
