//! `-mesh` and `-path`

use std::sync::Arc;

use foldhash::HashMap;
use glam::{Mat4, Vec3};

use super::Maker;
use super::elements::{Elements, Reads, Rounds};
use crate::asset::Rgba;
use crate::asset::scene::{
    Batch, Blend, Curve, CurvePoint, Filter, Form, Geometry, Lighting, Material, Mesh, Object, Pose, Purpose,
    Scene, Texture, Up, Vertex,
};
use crate::bytes::Error;
use crate::formats::layouts::datum::{Datum, StructId};
use crate::formats::layouts::limits;
use crate::formats::layouts::program::{AssetKey, ExprId, MeshKey, PathKey, Topology};
use crate::formats::layouts::run::{Failure, Machine, Outcome, Route, Scope};
use crate::jobs::Progress;

const PATH_COLOUR: Rgba = [255, 170, 40, 255];
const BARE_COLOUR: Rgba = [205, 205, 205, 255];
/// A point further out than this would hide all the others.
const FARTHEST: f32 = 1e10;

fn floats<const N: usize>(machine: &mut Machine, ids: [ExprId; N], scope: &Scope) -> Outcome<[f32; N]> {
    let mut values = [0.0; N];
    for (value, id) in values.iter_mut().zip(ids) {
        *value = machine.float(id, scope)? as f32;
    }
    Ok(values)
}

/// Integers count to 255, and floats to 1.
fn colour(machine: &mut Machine, ids: &[ExprId], scope: &Scope) -> Outcome<Rgba> {
    let mut colour = [255; 4];
    for (level, id) in colour.iter_mut().zip(ids) {
        *level = match machine.evaluate(*id, scope)? {
            Datum::Integer(number) => number.clamp(0, 255) as u8,
            other => (other.as_float()? * 255.0).round() as u8,
        };
    }
    Ok(colour)
}

/// Joins corners into triangles as they come. `None` stands for a corner that is left out.
struct Assembly {
    topology: Topology,
    run: Vec<Option<u32>>,
    outermost: Option<usize>,
}

impl Assembly {
    fn add(&mut self, corner: Option<u32>, indices: &[usize]) -> Option<[u32; 3]> {
        let outermost =
            indices.first().copied().filter(|_| indices.len() > 1 && self.topology != Topology::Triangles);
        if std::mem::replace(&mut self.outermost, outermost) != outermost {
            self.run.clear();
        }
        self.run.push(corner);
        let last = self.run.len().checked_sub(3)? + 2;
        let [a, b, c] = match self.topology {
            Topology::Triangles if last % 3 == 2 => [last - 2, last - 1, last],
            Topology::Strip if last % 2 == 0 => [last - 2, last - 1, last],
            // Every other triangle of a strip would face the other way.
            Topology::Strip => [last - 1, last - 2, last],
            Topology::Fan => [0, last - 1, last],
            Topology::Triangles | Topology::Points => return None,
        };
        Some([self.run[a]?, self.run[b]?, self.run[c]?])
    }
}

impl Maker<'_> {
    fn position(
        &mut self,
        machine: &mut Machine,
        ids: [ExprId; 3],
        scope: &Scope,
        made: usize,
    ) -> Outcome<Option<Vec3>> {
        limits::CORNERS.check(made as u64 + 1)?;
        let position = Some(Vec3::from(floats(machine, ids, scope)?))
            .filter(|it| it.abs().cmplt(Vec3::splat(FARTHEST)).all());
        if position.is_none() {
            let error = Error::unsupported(
                "layout.position.not_finite",
                "points that are not finite or very far are left out",
            );
            self.report(Failure::from(error).on_line(&machine.program.expressions[ids[0]].at));
        }
        Ok(position)
    }

    pub(super) fn mesh(&mut self, machine: &mut Machine, key: &MeshKey, this: StructId) -> Outcome<Scene> {
        let mut rounds = Rounds::new(machine, this, &key.each);
        let (mut vertices, mut triangles, mut batches) = (Vec::new(), Vec::new(), Vec::<Batch>::new());
        let mut assembly = Assembly { topology: key.topology, run: Vec::new(), outermost: None };
        let mut materials = HashMap::default();
        let outcome = machine.for_each(&key.each, this, &mut |machine, scope, indices| {
            let position =
                self.position(machine, key.position, scope, vertices.len().max(assembly.run.len()))?;
            let corner = position.map(|_| vertices.len() as u32);
            if let Some(position) = position {
                vertices.push(Vertex {
                    position,
                    normal: key
                        .normal
                        .map_or(Ok([0.0; 3]), |it| floats(machine, it, scope))
                        .map(Vec3::from)?
                        .normalize_or_zero(),
                    uv: key
                        .uv
                        .map_or(Ok([0.0; 2]), |it| floats(machine, it, scope))
                        .map(|uv| uv.map(|it| if it.is_finite() { it } else { 0.0 }))?
                        .into(),
                    colour: colour(machine, &key.colour, scope)?,
                });
                rounds.push(indices);
            }
            let Some(triangle) = assembly.add(corner, indices) else { return Ok(()) };
            let material = self.material(machine, key, scope, &mut materials);
            triangles.push(triangle);
            match batches.last_mut().filter(|batch| Arc::ptr_eq(&batch.material, &material)) {
                Some(batch) => batch.triangles.end += 1,
                None => batches.push(Batch { triangles: triangles.len() - 1..triangles.len(), material }),
            }
            Ok(())
        });
        self.keep(outcome);
        let name = machine.type_of(this).name.as_str();
        if key.topology == Topology::Points {
            let poses = (0..).zip(&vertices).map(|(index, it)| Pose {
                time: index as f32,
                position: it.position,
                rotation: None,
            });
            return scene(
                name,
                key.up,
                curve(poses.collect(), rounds.trace(self.view, machine, true), false, false),
                false,
            );
        }
        // Without normals, a texture has its light painted in.
        let is_lit = key.texture.is_none() || key.normal.is_some();
        let view = self.view.clone();
        let geometry = move || {
            let reads =
                view.parse().with(&Progress::default(), |machine| rounds.trace(&view, machine, false));
            let triangle_source = Arc::new(Elements { reads: reads.clone(), made_of: triangles.clone() });
            Geometry {
                vertices,
                triangles,
                triangle_source,
                vertex_source: Arc::new(Elements::one_each(reads)),
            }
        };
        scene(name, key.up, Form::Mesh(Arc::new(Mesh::new(name, batches, geometry))), is_lit)
    }

    /// A texture that cannot be had costs only the triangle's colour.
    fn material(
        &mut self,
        machine: &mut Machine,
        key: &MeshKey,
        scope: &Scope,
        known: &mut HashMap<Option<Route>, Arc<Material>>,
    ) -> Arc<Material> {
        let picture =
            key.texture.and_then(|texture| self.keep(machine.evaluate(texture, scope))?.as_struct().ok());
        let route = picture.map(|id| machine.route_of(id));
        let make = || {
            let texture = picture.and_then(|id| self.texture(machine, id));
            let is_bare = texture.is_none() && key.colour.is_empty();
            let has_holes = texture.iter().flat_map(|it| &it.picture.pixels).any(|pixel| pixel[3] < 128);
            Arc::new(Material {
                name: picture.map(|id| machine.path_of(id)).unwrap_or_default(),
                colour: glam::Vec4::from(if is_bare { BARE_COLOUR } else { [255; 4] }.map(f32::from)) / 255.0,
                blend: if has_holes { Blend::CutOut } else { Blend::Opaque },
                textures: texture.into_iter().collect(),
                ..Material::default()
            })
        };
        known.entry(route).or_insert_with(make).clone()
    }

    fn texture(&mut self, machine: &mut Machine, id: StructId) -> Option<Texture> {
        let ty = machine.type_of(id);
        let Some(AssetKey::Picture(key)) = &ty.asset else {
            self.report(Failure::new(
                "layout.texture",
                format!("the texture is a `{}`, which has no `-picture`", ty.name),
            ));
            return None;
        };
        let picture = self.raster(machine, key, id).frames.first()?.picture();
        let link = self.view.reading.address_of(machine, id);
        Some(Texture {
            filter: Filter::Point,
            ..Texture::new(self.keep(picture.map_err(Failure::from))??, Some(link))
        })
    }

    pub(super) fn path(&mut self, machine: &mut Machine, key: &PathKey, this: StructId) -> Outcome<Scene> {
        let (mut rounds, mut poses) = (Rounds::new(machine, this, &key.each), Vec::new());
        let outcome = machine.for_each(&key.each, this, &mut |machine, scope, indices| {
            let Some(position) = self.position(machine, key.position, scope, poses.len())? else {
                return Ok(());
            };
            let time = key.time.map_or(Ok(poses.len() as f64), |time| machine.float(time, scope))? as f32;
            poses.push(Pose { time: if time.is_finite() { time } else { 0.0 }, position, rotation: None });
            rounds.push(indices);
            Ok(())
        });
        self.keep(outcome);
        scene(
            &machine.type_of(this).name,
            key.up,
            curve(poses, rounds.trace(self.view, machine, true), true, key.time.is_some()),
            false,
        )
    }
}

fn curve(poses: Vec<Pose>, reads: Arc<Reads>, is_joined: bool, has_times: bool) -> Form {
    // Time never runs backwards along the line.
    let onwards = |latest: &mut f32, pose: &Pose| {
        *latest = latest.max(pose.time);
        Some(Pose { time: *latest, ..*pose })
    };
    Form::Curve(Arc::new(Curve {
        colour: PATH_COLOUR,
        line: poses.iter().filter(|_| is_joined).scan(f32::MIN, onwards).collect(),
        points: poses.into_iter().map(|pose| CurvePoint { pose, handle_of: None, angles: None }).collect(),
        source: Arc::new(Elements::one_each(reads)),
        time_unit: if has_times { "s" } else { "points" }.into(),
        time_per_second: if has_times { 1.0 } else { 10.0 },
    }))
}

fn scene(name: &str, up: Up, form: Form, is_lit: bool) -> Outcome<Scene> {
    let mut scene = Scene::new(up);
    let group = scene.group(name, Purpose::Content);
    let lighting = is_lit.then(|| Arc::new(Lighting::stand_in(up)));
    scene.add(Object { lighting, ..Object::new(name, group, Mat4::IDENTITY, form) })?;
    Ok(scene)
}
