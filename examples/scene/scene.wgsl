// A torus and two spheres on a textured floor, and the passes that draw contours over them.

struct Uniforms {
    size: vec2<f32>,
    elapsed_seconds: f32,
    // 0 draws the contours on the scene, and 1 on white.
    white_fraction: f32,
}

struct Surface {
    @builtin(position) clip_position: vec4<f32>,
    @location(0) world_position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) @interpolate(flat) object: u32,
}

struct Sphere {
    centre: vec3<f32>,
    radius: f32,
}

@group(0) @binding(0) var<uniform> uniforms: Uniforms;
@group(1) @binding(0) var scene_texture: texture_2d<f32>;

const GRID_SIZE = 64u;
const TAU = 6.2831853;
const UP = vec3(0.0, 1.0, 0.0);
const LIGHT_DIRECTION = vec3(-0.48, 0.8, 0.36);
const FOCAL_LENGTH = 2.6;
const NEAR_PLANE = 0.5;
// A stroke's length and width in pixels. Adjacent strokes overlap.
const STROKE_SIZE = vec2(2.6, 2.0);

// Instance indices. The torus is 0.
const FLOOR = 1u;
const FIRST_SPHERE = 2u;
const SPHERES = array(Sphere(vec3(-1.9, 0.7, 0.6), 0.7), Sphere(vec3(1.8, 0.5, 1.1), 0.5));
const OBJECT_COLOURS = array(
    vec3(0.9, 0.4, 0.13),
    vec3(0.04, 0.1, 0.03),
    vec3(0.3, 0.48, 0.95),
    vec3(0.62, 0.55, 0.3),
);

// World space to clip space, for a camera that orbits the scene.
fn project_point(world_position: vec3<f32>) -> vec4<f32> {
    let azimuth = 0.5 + 0.3 * uniforms.elapsed_seconds;
    let eye = vec3(6.5 * sin(azimuth), 3.4, 6.5 * cos(azimuth));
    let forward = normalize(vec3(0.0, 0.7, 0.0) - eye);
    let right = normalize(cross(forward, UP));
    let view_position = (world_position - eye) * mat3x3(right, cross(right, forward), forward);
    return vec4(
        FOCAL_LENGTH * view_position.x * uniforms.size.y / uniforms.size.x,
        FOCAL_LENGTH * view_position.y,
        view_position.z - NEAR_PLANE,
        view_position.z,
    );
}

// Each instance is one object: a parametric surface of `GRID_SIZE` × `GRID_SIZE` quads.
@vertex
fn generate_surface(
    @builtin(vertex_index) vertex: u32,
    @builtin(instance_index) object: u32,
) -> Surface {
    // Bit i of each mask is the x or y offset of the quad's vertex i.
    let corner = (vec2(0x32u, 0x2cu) >> vec2(vertex % 6)) & vec2(1);
    let cell = vec2(vertex / 6 % GRID_SIZE, vertex / 6 / GRID_SIZE);
    let uv = vec2<f32>(cell + corner) / f32(GRID_SIZE);
    let radial = vec3(cos(TAU * uv.x), sin(TAU * uv.x), 0.0);
    var normal = radial * cos(TAU * uv.y) + vec3(0.0, 0.0, sin(TAU * uv.y));
    var position = vec3(0.0, 1.35, -0.4) + radial + 0.35 * normal;
    if object == FLOOR {
        normal = UP;
        position = vec3(radial.x, 0.0, radial.y) * 4.2 * uv.y;
    } else if object >= FIRST_SPHERE {
        let sphere = SPHERES[object - FIRST_SPHERE];
        position = sphere.centre + sphere.radius * normal;
    }
    return Surface(project_point(position), position, normal, object);
}

// A hash of the unit cell that contains `position`, from 0 to 1.
fn sample_noise(position: vec3<f32>) -> f32 {
    let cell = vec3<u32>(position + 1000.5);
    let hash = (cell.x * 73856093u) ^ (cell.y * 19349663u) ^ (cell.z * 83492791u);
    return f32(((hash ^ (hash >> 15)) * 2654435761u) >> 24) / 255.0;
}

@fragment
fn shade_surface(surface: Surface) -> @location(0) vec4<f32> {
    let noise_amplitude = select(0.25, 1.0, surface.object == FLOOR);
    let noise = sample_noise(45.0 * surface.world_position) - 0.5;
    let albedo = OBJECT_COLOURS[surface.object] * (1.0 + noise_amplitude * noise);
    let diffuse = max(dot(normalize(surface.normal), LIGHT_DIRECTION), 0.0);
    return vec4(albedo * (0.4 + 0.6 * diffuse), 1.0);
}

// The corners of the unit square, in triangle strip order.
fn get_quad_corner(vertex: u32) -> vec2<f32> {
    return vec2<f32>(vec2(vertex & 1, vertex >> 1));
}

@vertex
fn cover_viewport(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4<f32> {
    return vec4(get_quad_corner(vertex) * 2.0 - 1.0, 0.0, 1.0);
}

@fragment
fn shade_background(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let colour = textureLoad(scene_texture, vec2<i32>(position.xy), 0);
    return mix(colour, vec4(1.0), uniforms.white_fraction);
}

// One short stroke per `ContourPixel`, along the contour's direction.
@vertex
fn expand_stroke(
    @builtin(vertex_index) vertex: u32,
    @location(0) position: vec2<f32>,
    @location(2) strength_and_direction: vec2<u32>,
) -> @builtin(position) vec4<f32> {
    // A direction of 65,536 is 180°.
    let angle = f32(strength_and_direction.y) / 65536.0 * TAU / 2.0;
    let rotation = mat2x2(cos(angle), sin(angle), -sin(angle), cos(angle));
    let pixel = position + 0.5 + rotation * ((get_quad_corner(vertex) - 0.5) * STROKE_SIZE);
    return vec4((pixel / uniforms.size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}

@fragment
fn shade_stroke() -> @location(0) vec4<f32> {
    return vec4(0.0, 0.0, 0.0, 1.0);
}
