// What every shader knows about the picture being drawn. Depth is reversed: 1 is nearest.

struct Frame {
    clip_from_world: mat4x4f,
    view_from_world: mat4x4f,
    eye: vec3f,
    px_per_point: f32,
    paper: vec3f,
    shading: u32,
    size_px: vec2f,
    // How far apart in depth the eye and its target are when rays are parallel; otherwise 0.
    parallel_depth: f32,
    sea_radius: f32,
    // Its alpha is 0 where there is no fog.
    fog_colour: vec4f,
    // The depths at which the fog starts and ends.
    fog_depths: vec2f,
}

@group(0) @binding(0) var<uniform> frame: Frame;

// Brings a point closer by a fraction of its distance, without moving it on screen.
fn nudged(clip: vec4f, fraction: f32) -> vec4f {
    let depth = select(clip.z, frame.parallel_depth, frame.parallel_depth > 0.0);
    return vec4f(clip.xy, clip.z + depth * fraction, clip.w);
}

// The corners of a four-vertex strip, from (0, 0) to (1, 1).
fn strip_corner(index: u32) -> vec2f {
    return vec2f(f32(index & 1u), f32(index >> 1u));
}
