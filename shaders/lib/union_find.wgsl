// A lock-free union-find structure over the edge list.

// The key of a virtual element that is the root of any set united with it.
const STRONG_ROOT = 0u;

// Each edge's parent, as a key.
@group(0) @binding(PARENTS_BINDING) var<storage, read_write> parents: array<atomic<u32>>;

// A parent has a smaller key than its child. Keys are hashed indices: with raster order, a line
// would become a tree as deep as the line is long.
fn to_key(edge_index: u32) -> u32 {
    return (edge_index + 1) * 0x9e3779b1u;
}

// The multiplier is the inverse of that in `to_key`, modulo 2³².
fn to_edge_index(key: u32) -> u32 {
    return key * 0x0e8b2f51u - 1;
}

fn make_set(edge_index: u32) {
    atomicStore(&parents[edge_index], to_key(edge_index));
}

fn load_parent(key: u32) -> u32 {
    if key == STRONG_ROOT {
        return STRONG_ROOT;
    }
    return atomicLoad(&parents[to_edge_index(key)]);
}

// Uses path splitting. Parents only decrease, so concurrent updates cannot undo each other.
fn find_root(start_key: u32) -> u32 {
    var key = start_key;
    var parent = load_parent(key);
    while parent != key {
        let grandparent = load_parent(parent);
        if grandparent != parent {
            atomicMin(&parents[to_edge_index(key)], grandparent);
        }
        key = parent;
        parent = grandparent;
    }
    return key;
}

fn unite_sets(first_key: u32, second_key: u32) {
    var keys = vec2(first_key, second_key);
    while keys.x != keys.y {
        let low = min(keys.x, keys.y);
        let high = max(keys.x, keys.y);
        let previous_parent = atomicMin(&parents[to_edge_index(high)], low);
        // Unless `high` was a root, its previous parent must be united too.
        keys = vec2(select(previous_parent, low, previous_parent == high), low);
    }
}
