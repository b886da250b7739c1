// Lines, dots and arrowheads of constant width on screen: one quad each, cut to shape by distance.

// In the order of `Nib`.
const LINE = 0u;
const DOT = 1u;
const ARROWHEAD = 2u;

const ARROW_SPACING_POINTS = 70.0;

// Strokes are drawn a second time, faintly, where something hides them.
override OPACITY: f32;
override NUDGE: f32;

struct Stroke {
    @location(0) start: vec3f,
    @location(1) end: vec3f,
    @location(2) colour: vec4f,
    @location(3) width_points: f32,
    @location(4) nib: u32,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    // Pixels along and across the stroke, from its start.
    @location(0) at_px: vec2f,
    @location(1) @interpolate(flat) length_and_radius_px: vec2f,
    @location(2) @interpolate(flat) colour: vec4f,
    @location(3) @interpolate(flat) nib: u32,
}

// Moves `point` towards `other` until it is inside a plane, given both distances from that plane.
fn clipped(point: vec4f, other: vec4f, inside: f32, other_inside: f32) -> vec4f {
    return select(point, mix(point, other, inside / (inside - other_inside)), inside < 0.0);
}

@vertex
fn place(@builtin(vertex_index) index: u32, stroke: Stroke) -> Fragment {
    var start = nudged(frame.clip_from_world * vec4f(stroke.start, 1.0), NUDGE);
    var end = nudged(frame.clip_from_world * vec4f(stroke.end, 1.0), NUDGE);
    // The near plane, then a margin around the picture, which keeps pixel distances small and exact.
    var planes = array(vec4f(0, 0, -1, 1), vec4f(1, 0, 0, 2), vec4f(-1, 0, 0, 2), vec4f(0, 1, 0, 2), vec4f(0, -1, 0, 2));
    for (var i = 0; i < 5; i++) {
        let inside = vec2f(dot(planes[i], start), dot(planes[i], end));
        if inside.x < 0.0 && (inside.y < 0.0 || stroke.nib != LINE) {
            return Fragment();
        }
        let kept_start = clipped(start, end, inside.x, inside.y);
        end = clipped(end, start, inside.y, inside.x);
        start = kept_start;
    }

    let half_size = frame.size_px / 2.0;
    let span = (end.xy / end.w - start.xy / start.w) * half_size;
    let along = select(vec2f(1.0, 0.0), normalize(span), length(span) > 1e-4);
    let length_px = select(0.0, length(span), stroke.nib == LINE);
    let room_points = length(span) / frame.px_per_point;
    if stroke.nib == ARROWHEAD && room_points < ARROW_SPACING_POINTS {
        return Fragment();
    }
    let is_crowded = stroke.nib == DOT && any(stroke.start != stroke.end);
    let width_points = min(stroke.width_points, select(stroke.width_points, room_points * 0.55, is_crowded));
    let radius = width_points * frame.px_per_point / 2.0;

    let corner = strip_corner(index);
    let outwards = (corner * 2.0 - 1.0) * (radius + 1.0);
    let anchor = select(start, end, corner.x > 0.0 && stroke.nib == LINE);
    let offset = (along * outwards.x + vec2f(-along.y, along.x) * outwards.y) / half_size;
    return Fragment(
        vec4f(anchor.xyz / anchor.w + vec3f(offset, 0.0), 1.0),
        outwards + vec2f(corner.x * length_px, 0.0),
        vec2f(length_px, radius),
        stroke.colour,
        stroke.nib,
    );
}

@fragment
fn shade(in: Fragment) -> @location(0) vec4f {
    let radius = in.length_and_radius_px.y;
    var outside = length(in.at_px - vec2f(clamp(in.at_px.x, 0.0, in.length_and_radius_px.x), 0.0)) - radius;
    if in.nib == ARROWHEAD {
        let across = abs(in.at_px.y);
        let flank = dot(vec2f(in.at_px.x - radius, across), normalize(vec2f(0.42, 1.0)));
        outside = max(flank, -0.55 * radius - in.at_px.x - 0.5 * across);
    }
    let rim = select(saturate(outside + frame.px_per_point + 0.5), 0.0, in.nib == LINE || radius < 2.0 * frame.px_per_point);
    // Round ends overlap at the joints of a line, which would show as beads where it is faint.
    let is_joint = in.nib == LINE && (in.at_px.x < 0.0 || in.at_px.x > in.length_and_radius_px.x);
    let opacity = select(OPACITY * saturate(radius), 0.0, is_joint && OPACITY < 1.0);
    return vec4f(in.colour.rgb * (1.0 - 0.7 * rim), in.colour.a * saturate(0.5 - outside) * opacity);
}
