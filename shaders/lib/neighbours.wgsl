// The neighbours of an edge in the edge list.

#import lib/directions
#import lib/ranks

// x: the rank of the pixel above, and in the top byte the mask of listed neighbours.
// y: the rank of the pixel below.
alias Node = vec2<u32>;

@group(0) @binding(NODES_BINDING) var<storage, read_write> nodes: array<Node>;

fn get_neighbour_mask(node: Node) -> u32 {
    return node.x >> 24;
}

fn build_node(position: vec2<i32>) -> Node {
    var mask = 0u;
    for (var direction = 0u; direction < 8; direction++) {
        mask |= load_rank(position + get_direction_offset(direction)).listed_bit << direction;
    }
    let rank_above = load_rank(position - vec2(0, 1)).edge_index;
    return Node(rank_above | (mask << 24), load_rank(position + vec2(0, 1)).edge_index);
}

// The edge index of a neighbour. `direction` must be in the node's neighbour mask.
fn get_neighbour_index(edge_index: u32, node: Node, direction: u32) -> u32 {
    let offset = get_direction_offset(direction);
    // The pixel in the neighbour's row and the edge's column.
    let rank = select(select(node.y, node.x, offset.y < 0) & 0xffffff, edge_index, offset.y == 0);
    let vertical_bit = select(0x40u, 0x04u, offset.y < 0);
    let is_listed = offset.y == 0 || (get_neighbour_mask(node) & vertical_bit) != 0;
    return rank + u32(min(offset.x, i32(is_listed)));
}
