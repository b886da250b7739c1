// Letters, copied pixel for pixel from an atlas.

@group(1) @binding(0) var atlas: texture_2d<f32>;

struct Glyph {
    // Pixels from the top left, and depth.
    @location(0) corner: vec3f,
    @location(1) size_px: vec2f,
    @location(2) atlas_px: vec2f,
    @location(3) colour: vec4f,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) atlas_px: vec2f,
    @location(1) @interpolate(flat) colour: vec4f,
}

@vertex
fn place(@builtin(vertex_index) index: u32, glyph: Glyph) -> Fragment {
    let offset = strip_corner(index) * glyph.size_px;
    let clip = frame.clip_from_world * vec4f(glyph.corner + vec3f(offset, 0.0), 1.0);
    return Fragment(clip, glyph.atlas_px + offset, glyph.colour);
}

@fragment
fn shade(in: Fragment) -> @location(0) vec4f {
    return vec4f(in.colour.rgb, in.colour.a * textureLoad(atlas, vec2u(in.atlas_px), 0).a);
}
