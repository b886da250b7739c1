//! What lies under a pixel, by casting a ray through the same surfaces that are drawn.

use glam::{Mat4, Vec2, Vec3, Vec4};

use super::guides::labels;
use super::materials::{at_time, unit_colour};
use super::shot::Ray;
use super::{Aid, Part, Pick, Shot};
use crate::asset::scene::{Blend, Bounds, Cull, Curve, Form, Material, Mesh, Purpose, Texture, Vertex, Wrap};

/// How far from a dot or a line a click still counts, in points.
const DOT_REACH: f32 = 8.0;
const LINE_REACH: f32 = 5.0;
const VERTEX_REACH: f32 = 5.0;
/// Surfaces closer together than this share of their distance count as one plane.
const COPLANAR_SHARE: f32 = 5e-4;

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub pick: Pick,
    pub position: Vec3,
}

struct SurfaceHit {
    object: usize,
    triangle: usize,
    /// Along the ray.
    distance: f32,
    /// The same, but less for decals and overlays.
    rank: f32,
}

impl Shot<'_> {
    /// Labels win over points and wires, those over surfaces, and the backdrop comes last.
    pub fn pick(&self, pixel: Vec2) -> Option<Hit> {
        let label = labels(self).into_iter().find(|label| label.covers(pixel));
        let label =
            label.map(|it| Hit { pick: Pick { object: it.object, part: Part::Whole }, position: it.anchor });
        label.or_else(|| self.pick_wire(pixel)).or_else(|| {
            let ray = self.ray(pixel);
            let hit = self.first_surface(ray).or_else(|| self.backdrop_surface(ray))?;
            let part = self.corner_near(&hit, pixel).map_or(Part::Triangle(hit.triangle), Part::Vertex);
            Some(Hit {
                pick: Pick { object: hit.object, part },
                position: ray.start + ray.direction * hit.distance,
            })
        })
    }

    /// The point of a surface under a pixel, leaving out the backdrop.
    pub fn surface_at(&self, pixel: Vec2) -> Option<Vec3> {
        let ray = self.ray(pixel);
        self.first_surface(ray).map(|hit| ray.start + ray.direction * hit.distance)
    }

    fn pick_wire(&self, pixel: Vec2) -> Option<Hit> {
        let points_from = |position: Vec3| {
            self.project(position)
                .map_or(f32::INFINITY, |it| it.truncate().distance(pixel) / self.view.px_per_point)
        };
        let ray = self.ray(pixel);
        // Dots come before lines, and each sort nearest first.
        let mut found: Vec<(f32, Hit)> = Vec::new();
        let wires = self.placed().filter(|(_, it, _)| matches!(it.form, Form::Curve(_) | Form::Marker(_)));
        for (object, item, world_from_object) in wires.filter(|(object, _, at)| self.may_see(*object, *at)) {
            let place = |position| world_from_object.transform_point3(position);
            let mut offer = |part, position, reach: f32, handicap: f32| {
                let distance = points_from(position);
                if distance <= reach {
                    found.push((distance + handicap, Hit { pick: Pick { object, part }, position }));
                }
            };
            match &item.form {
                Form::Curve(curve) => {
                    for (index, point) in curve.points.iter().enumerate() {
                        if self.view.draws(Aid::Points) || point.handle_of.is_none() {
                            offer(Part::Point(index), place(point.pose.position), DOT_REACH, 0.0);
                        }
                    }
                    for pair in curve.line.windows(2) {
                        let position = nearest_to_ray([pair[0].position, pair[1].position].map(place), ray);
                        if points_from(position) <= LINE_REACH {
                            let part = knot_nearest(curve, pair[0].time).map_or(Part::Whole, Part::Point);
                            offer(part, position, LINE_REACH, DOT_REACH);
                        }
                    }
                }
                Form::Marker(marker) => {
                    let lines = marker.shape.lines();
                    if lines.is_empty() {
                        offer(Part::Whole, place(Vec3::ZERO), DOT_REACH, 0.0);
                    }
                    for line in lines {
                        offer(Part::Whole, nearest_to_ray(line.map(place), ray), LINE_REACH, DOT_REACH);
                    }
                }
                Form::Mesh(_) | Form::Empty => {}
            }
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        // Hidden wires show faintly, so they can be picked too, but only by a click right on them.
        let wall = (!found.is_empty())
            .then(|| self.first_surface(ray))
            .flatten()
            .map_or(f32::INFINITY, |it| it.distance);
        let is_hidden = |hit: &Hit| {
            (hit.position - ray.start).dot(ray.direction)
                > wall + self.units_per_point(hit.position) * DOT_REACH * 4.0
        };
        found.into_iter().map(|(_, hit)| hit).find(|hit| !is_hidden(hit) || points_from(hit.position) < 2.5)
    }

    /// The vertex under the pointer, unless the triangle is so small that it would be all corners.
    fn corner_near(&self, hit: &SurfaceHit, pixel: Vec2) -> Option<usize> {
        let mesh = &self.prepared.meshes[self.prepared.measures[hit.object].mesh?];
        let world_from_object = self.placement(hit.object)?;
        let distances = mesh.corners(hit.triangle)?.map(|vertex| {
            let corner = self.project(world_from_object.transform_point3(vertex.position));
            corner.map_or(f32::INFINITY, |it| it.truncate().distance(pixel) / self.view.px_per_point)
        });
        let corner = distances.iter().position(|distance| *distance < VERTEX_REACH)?;
        let is_large = distances.iter().filter(|distance| **distance > VERTEX_REACH * 3.0).count() == 2;
        is_large.then(|| mesh.triangles[hit.triangle][corner] as usize)
    }

    fn first_surface(&self, ray: Ray) -> Option<SurfaceHit> {
        self.surfaces(ray, false).into_iter().min_by(|a, b| a.rank.total_cmp(&b.rank))
    }

    /// The backdrop has no depth: what is drawn last is seen.
    fn backdrop_surface(&self, ray: Ray) -> Option<SurfaceHit> {
        self.surfaces(ray, true).pop()
    }

    fn surfaces(&self, ray: Ray, in_backdrop: bool) -> Vec<SurfaceHit> {
        let mut hits = Vec::new();
        for (object, item, world_from_object) in self.placed() {
            let (purpose, bounds) =
                (self.prepared.scene.purpose(item), self.prepared.measures[object].bounds);
            if let (Form::Mesh(mesh), Some(bounds)) = (&item.form, bounds)
                && (purpose == Purpose::Backdrop) == in_backdrop
                && may_cross(ray, bounds, world_from_object)
            {
                self.cross_mesh(ray, (object, purpose), mesh, world_from_object, &mut hits);
            }
        }
        hits
    }

    fn cross_mesh(
        &self,
        ray: Ray,
        (object, purpose): (usize, Purpose),
        mesh: &Mesh,
        world_from_object: Mat4,
        hits: &mut Vec<SurfaceHit>,
    ) {
        let positions: Vec<_> = mesh
            .vertices
            .iter()
            .map(|it| world_from_object.transform_point3(it.position) - ray.start)
            .collect();
        for batch in &mesh.batches {
            let is_collision = purpose == Purpose::Collision;
            if batch.material.is_hidden && !is_collision && !self.view.draws(Aid::Hidden) {
                continue;
            }
            let is_tinted = is_collision || batch.material.is_hidden;
            for triangle in batch.triangles.clone() {
                let Some(corners) = mesh.corners(triangle) else { continue };
                let placed = mesh.triangles[triangle].map(|index| positions[index as usize]);
                let Some((distance, weights, is_front)) = crossing(ray.direction, placed) else { continue };
                let material = at_time(&batch.material, self.view.seconds);
                let is_culled = material.cull == if is_front { Cull::Front } else { Cull::Back };
                let is_clear =
                    self.honours_alpha() && is_clear_at(&material, corners, weights, self.view.seconds);
                if is_tinted || !(is_culled || is_clear) {
                    let from_eye =
                        if self.view.camera.is_orthographic { self.view.camera.distance() } else { distance };
                    let lead = if is_tinted || material.is_decal { from_eye * COPLANAR_SHARE } else { 0.0 };
                    hits.push(SurfaceHit { object, triangle, distance, rank: distance - lead });
                }
            }
        }
    }
}

/// The line between points has no bytes of its own, so it stands for the point nearest in time.
fn knot_nearest(curve: &Curve, time: f32) -> Option<usize> {
    let knots = curve.points.iter().enumerate().filter(|(_, point)| point.handle_of.is_none());
    let apart = knots.map(|(index, point)| (index, (point.pose.time - time).abs()));
    apart.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}

/// Whether the ray's line passes through the box that holds the placed one.
fn may_cross(ray: Ray, bounds: Bounds, world_from_object: Mat4) -> bool {
    let centre = world_from_object.transform_point3(bounds.centre()) - ray.start;
    let half = world_from_object.abs().transform_vector3(bounds.size() / 2.0) + centre.length() * 1e-5;
    let (one, other) = ((centre - half) / ray.direction, (centre + half) / ray.direction);
    one.min(other).max_element().max(0.0) <= one.max(other).min_element()
}

/// Möller and Trumbore's test for a ray from the origin: distance, weights of the corners, and the side hit.
fn crossing(direction: Vec3, [a, b, c]: [Vec3; 3]) -> Option<(f32, Vec3, bool)> {
    const SEAM: f32 = -1e-5;
    let (first, second) = (b - a, c - a);
    let across = direction.cross(second);
    let determinant = first.dot(across);
    let u = -a.dot(across) / determinant;
    if !(SEAM..=1.0).contains(&u) {
        return None;
    }
    let over = first.cross(a);
    let (v, distance) = (direction.dot(over) / determinant, second.dot(over) / determinant);
    let weights = Vec3::new(1.0 - u - v, u, v);
    (v >= SEAM && weights.x >= SEAM && distance > 0.0).then_some((distance, weights, determinant > 0.0))
}

/// The point of a line segment that the ray passes closest to.
fn nearest_to_ray([start, end]: [Vec3; 2], ray: Ray) -> Vec3 {
    let across = |vector: Vec3| vector.reject_from_normalized(ray.direction);
    let (offset, span) = (across(start - ray.start), across(end - start));
    let along = -offset.dot(span) / span.length_squared();
    start.lerp(end, if along.is_nan() { 0.0 } else { along.clamp(0.0, 1.0) })
}

/// Whether a point of a triangle is so transparent that a click is meant for what lies behind.
fn is_clear_at(material: &Material, corners: [&Vertex; 3], weights: Vec3, seconds: f32) -> bool {
    let weighted = || corners.into_iter().zip(weights.to_array());
    let uv: Vec2 = weighted().map(|(vertex, weight)| vertex.uv * weight).sum();
    let colour: Vec4 = weighted().map(|(vertex, weight)| unit_colour(vertex.colour) * weight).sum();
    let texels =
        [0, 1].map(|slot| material.textures.get(slot).map_or(Vec4::ONE, |it| texel(it, uv, seconds)));
    let mixed = material.mix(texels, colour);
    let alpha = mixed.w * material.colour.w;
    match material.blend {
        Blend::Opaque => false,
        Blend::CutOut => alpha < 0.5,
        Blend::Alpha => alpha < 0.1,
        Blend::Glow => mixed.truncate().max_element() < 0.25,
    }
}

fn texel(texture: &Texture, uv: Vec2, seconds: f32) -> Vec4 {
    let uv = texture.uv_matrix.transform_point2(uv) + texture.scroll * seconds;
    let wrapped = Vec2::from_array([0, 1].map(|axis| match texture.wrap[axis] {
        Wrap::Repeat => uv[axis].rem_euclid(1.0),
        Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
        Wrap::Clamp => uv[axis].clamp(0.0, 1.0),
    }));
    let picture = &texture.picture;
    let pixel = (wrapped * picture.size.as_vec2()).as_ivec2().min(picture.size.as_ivec2() - 1);
    let colour = picture.index_of(pixel).and_then(|index| picture.pixels.get(index));
    colour.map_or(Vec4::ONE, |colour| unit_colour(*colour))
}
