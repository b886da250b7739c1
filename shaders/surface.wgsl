// Triangles. Colours multiply as they are stored, with no colour space applied, as on the consoles.

// In the order of `Shading`.
const TEXTURED = 0u;
const COLOURS = 1u;
const LIT = 2u;
const WIREFRAME = 3u;
const NORMALS = 4u;

// In the order of `Fogging`.
const HAZE = 1u;
const FULL_FOG = 2u;

// In the order of `ReflectionLookup`.
const BY_EYE = 1u;
const BY_LIGHT = 2u;

// An operand of the combiner is the number of an `Input`, with this bit if it means the input's alpha.
const ALPHA_BIT = 8u;

struct PointLight {
    position: vec3f,
    inner: f32,
    colour: vec3f,
    outer: f32,
}

struct Lighting {
    ambient: vec4f,
    colour: vec4f,
    towards_light: vec4f,
    fog_colour: vec4f,
    // Its dot product with a position is the height in the fog's own space.
    fog_height: vec4f,
    // For each point light, 1 if it falls off with the inverse of the distance.
    is_inverse: vec4f,
    points: array<PointLight, 4>,
}

struct UvMatrix {
    u: vec4f,
    v: vec4f,
}

struct Material {
    colour: vec4f,
    emission: vec3f,
    nudge: f32,
    false_colour: vec3f,
    is_cut_out: u32,
    // The two textures, then the reflection. `u.w` is 1 where there is one.
    uv: array<UvMatrix, 3>,
    // For each cycle, the operands of its colour and then of its alpha.
    combiner: array<vec4u, 4>,
    primitive: vec4f,
    environment: vec4f,
    reflection_lookup: u32,
}

// The first stands for no lighting.
@group(0) @binding(1) var<storage> lightings: array<Lighting>;

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var first_texture: texture_2d<f32>;
@group(1) @binding(2) var first_sampler: sampler;
@group(1) @binding(3) var second_texture: texture_2d<f32>;
@group(1) @binding(4) var second_sampler: sampler;
@group(1) @binding(5) var reflection_texture: texture_2d<f32>;
@group(1) @binding(6) var reflection_sampler: sampler;

// Pipelines leave out what their materials do not use, which matters on software adapters.
override IS_LAYERED: bool;
override IS_COMBINED: bool;
override IS_LIT: bool;
override IS_BACKDROP: bool;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) colour: vec4f,
}

struct Instance {
    @location(4) x_axis: vec3f,
    @location(5) y_axis: vec3f,
    @location(6) z_axis: vec3f,
    @location(7) translation: vec3f,
    @location(8) lighting: u32,
    @location(9) fogging: u32,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    // Counted from the eye, so that derivatives keep their precision far from the origin.
    @location(0) from_eye: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) colour: vec4f,
    @location(4) @interpolate(flat) lighting: u32,
    @location(5) @interpolate(flat) fogging: u32,
}

fn unit(direction: vec3f) -> vec3f {
    return direction * inverseSqrt(max(dot(direction, direction), 1e-36));
}

@vertex
fn place(vertex: Vertex, instance: Instance) -> Fragment {
    let x = instance.x_axis;
    let y = instance.y_axis;
    let z = instance.z_axis;
    let position = mat3x3f(x, y, z) * vertex.position + instance.translation;
    let inverse_transpose = mat3x3f(cross(y, z), cross(z, x), cross(x, y)) * sign(dot(x, cross(y, z)));
    return Fragment(
        nudged(frame.clip_from_world * vec4f(position, 1.0), material.nudge),
        position - frame.eye,
        unit(inverse_transpose * vertex.normal),
        vertex.uv,
        vertex.colour,
        instance.lighting,
        instance.fogging,
    );
}

fn mapped(slot: u32, uv: vec2f) -> vec2f {
    return vec2f(dot(material.uv[slot].u.xyz, vec3f(uv, 1.0)), dot(material.uv[slot].v.xyz, vec3f(uv, 1.0)));
}

struct Inputs {
    previous: vec4f,
    first_texel: vec4f,
    second_texel: vec4f,
    vertex: vec4f,
}

fn input(number: u32, inputs: Inputs) -> vec4f {
    switch number {
        case 0u: { return inputs.previous; }
        case 1u: { return inputs.first_texel; }
        case 2u: { return inputs.second_texel; }
        case 3u: { return inputs.vertex; }
        case 4u: { return material.primitive; }
        case 5u: { return material.environment; }
        case 6u: { return vec4f(1.0); }
        default: { return vec4f(0.0); }
    }
}

fn operand(colour: u32, alpha: u32, inputs: Inputs) -> vec4f {
    let value = input(colour % ALPHA_BIT, inputs);
    return vec4f(select(value.rgb, value.aaa, colour >= ALPHA_BIT), input(alpha % ALPHA_BIT, inputs).a);
}

fn cycle(colour: vec4u, alpha: vec4u, inputs: Inputs) -> vec4f {
    let difference = operand(colour.x, alpha.x, inputs) - operand(colour.y, alpha.y, inputs);
    return difference * operand(colour.z, alpha.z, inputs) + operand(colour.w, alpha.w, inputs);
}

// The same as `Material::mix`.
fn mixed(first_texel: vec4f, second_texel: vec4f, vertex: vec4f) -> vec4f {
    if !IS_COMBINED {
        return first_texel * second_texel * vertex;
    }
    var inputs = Inputs(vec4f(0.0), first_texel, second_texel, vertex);
    inputs.previous = cycle(material.combiner[0], material.combiner[1], inputs);
    return saturate(cycle(material.combiner[2], material.combiner[3], inputs));
}

fn reflection_uv(in: Fragment, view_normal: vec3f) -> vec2f {
    switch material.reflection_lookup {
        case BY_EYE: { return reflect(unit((frame.view_from_world * vec4f(-in.from_eye, 0.0)).xyz), view_normal).xy; }
        case BY_LIGHT: { return reflect(lightings[in.lighting].towards_light.xyz, view_normal).xy; }
        default: { return view_normal.xy * 0.5 + 0.5; }
    }
}

// How much of the scene's fog lies between the eye and a point.
fn fog_share(in: Fragment) -> f32 {
    let depth = max(-(frame.view_from_world * vec4f(in.from_eye, 0.0)).z, 1e-6);
    let start = frame.fog_depths.x;
    let end = frame.fog_depths.y;
    var share = 0.0;
    if in.fogging == FULL_FOG {
        share = (1.0 - start / depth) / (1.0 - start / end);
    } else if in.fogging == HAZE {
        // The last eighth of the way to the horizon, or the outer third of a sea that ends sooner.
        let towards_edge = length(in.from_eye + frame.eye) / frame.sea_radius;
        share = max(8.0 * depth / end - 7.0, smoothstep(2.0 / 3.0, 1.0, towards_edge));
    }
    return saturate(share) * frame.fog_colour.a;
}

fn game_light(index: u32, position: vec3f, normal: vec3f) -> vec3f {
    let lighting = &lightings[index];
    var light = lighting.ambient.rgb + lighting.colour.rgb * max(0.0, dot(normal, lighting.towards_light.xyz));
    for (var i = 0; i < 4; i++) {
        let point = lighting.points[i];
        let towards = point.position - position;
        let linear = (point.outer - length(towards)) / max(point.outer - point.inner, 1e-6);
        let inverse = (point.outer - point.inner) / max(length(towards) - point.inner, 1e-6);
        let reach = saturate(select(linear, inverse, lighting.is_inverse[i] > 0.0));
        light += point.colour * reach * max(0.0, dot(normal, unit(towards)));
    }
    return light;
}

// A lamp above the viewer's left shoulder.
fn inspection_light(view_normal: vec3f) -> f32 {
    return 0.35 + 0.8 * max(0.0, dot(view_normal, normalize(vec3f(-0.45, 0.65, 0.6))));
}

@fragment
fn shade(in: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let side = select(-1.0, 1.0, is_front);
    let face_normal = unit(cross(unit(dpdy(in.from_eye)), unit(dpdx(in.from_eye)))) * side;
    let normal = select(face_normal, unit(in.normal), dot(in.normal, in.normal) > 1e-4);
    let view_normal = (frame.view_from_world * vec4f(normal, 0.0)).xyz;

    let first_texel = textureSample(first_texture, first_sampler, mapped(0, in.uv));
    var second_texel = vec4f(1.0);
    var reflection = vec3f(0.0);
    if IS_LAYERED {
        second_texel = textureSample(second_texture, second_sampler, mapped(1, in.uv));
        let uv = mapped(2, reflection_uv(in, view_normal));
        reflection = textureSample(reflection_texture, reflection_sampler, uv).rgb * material.uv[2].u.w;
    }
    let texel = mixed(first_texel, second_texel, in.colour);
    var alpha = texel.a * material.colour.a;
    // Sharpened to one pixel's width, alpha becomes multisample coverage.
    let coverage = saturate((alpha - 0.5) / max(fwidth(alpha), 1e-4) + 0.5);
    alpha = select(alpha, coverage, material.is_cut_out != 0);

    let lamp = select(inspection_light(view_normal * side), 1.0, IS_BACKDROP);
    var colour: vec3f;
    switch frame.shading {
        case TEXTURED: {
            colour = texel.rgb * (material.colour.rgb + material.emission) + reflection;
            if IS_LIT {
                let position = in.from_eye + frame.eye;
                let light = game_light(in.lighting, position, normal);
                colour = texel.rgb * material.colour.rgb * light + reflection;
                let fog = saturate(1.0 - dot(lightings[in.lighting].fog_height, vec4f(position, 1.0)));
                colour = mix(saturate(colour), lightings[in.lighting].fog_colour.rgb, fog) + texel.rgb * material.emission;
            }
            colour = mix(saturate(colour), frame.fog_colour.rgb, fog_share(in));
        }
        case COLOURS: { colour = in.colour.rgb * material.colour.rgb; }
        case LIT: { colour = texel.rgb * (material.colour.rgb * lamp + material.emission) + reflection; }
        case WIREFRAME: { colour = mix(frame.paper, vec3f(lamp * 0.7), 0.22); }
        case NORMALS: { colour = normal * 0.5 + 0.5; }
        default: { colour = material.false_colour * (0.45 + 0.55 * lamp); }
    }
    return vec4f(colour, alpha);
}

// Edges, highlights, and surfaces that the game does not draw.
@fragment
fn tint() -> @location(0) vec4f {
    return material.colour;
}
