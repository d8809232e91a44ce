// Combines the gradients of luma and two chromas into one.

#import lib/gradient_planes

// Adds a chroma gradient, negated if it opposes `sum`.
fn add_aligned_gradients(sum: GradientQuad, chroma: GradientQuad) -> GradientQuad {
    let signs = select(vec4(1), vec4(-1), sum.x * chroma.x + sum.y * chroma.y < vec4(0));
    return GradientQuad(sum.x + signs * chroma.x, sum.y + signs * chroma.y);
}

fn clamp_gradients(quad: GradientQuad) -> GradientQuad {
    let limit = vec4<i32>(GRADIENT_LIMIT);
    return GradientQuad(clamp(quad.x, -limit, limit), clamp(quad.y, -limit, limit));
}
