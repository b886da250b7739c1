//! Which triangles are drawn how, and in what order.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{Mat4, Vec3};

use super::pipelines::{Surface, Technique};
use super::upload::Upload;
use super::wires::SELECTED;
use super::{Aid, Highlight, Shading, Shot};
use crate::asset::Rgba;
use crate::asset::scene::{Blend, Material, Purpose};

const COLLISION: Rgba = [0x2E, 0xE6, 0xA8, 0xFF];
const HIDDEN: Rgba = [0xC9, 0x7B, 0xFF, 0xFF];
/// A selection that is scattered further is shown in part.
const MOST_HIGHLIGHT_DRAWS: usize = 20_000;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Instance {
    columns: [Vec3; 4],
    lighting: u32,
    fogging: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Paint {
    Material(usize),
    Tint(Rgba),
}

pub struct Draw {
    pub technique: Technique,
    pub paint: Paint,
    pub triangles: Range<u32>,
    pub instances: Range<u32>,
}

/// In the order that they are drawn.
#[derive(Default)]
pub struct Passes {
    pub instances: Vec<Instance>,
    pub backdrop: Vec<Draw>,
    /// One for each batch of each mesh, however often the mesh is placed.
    pub solid: Vec<Draw>,
    pub decals: Vec<Draw>,
    /// Far to near.
    pub blended: Vec<Draw>,
    pub tints: Vec<Draw>,
}

/// Objects that can be drawn together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Crowd {
    /// The backdrop is drawn one object at a time, in order.
    backdrop_object: Option<usize>,
    is_collision: bool,
    is_lit: bool,
    mesh: usize,
}

impl Passes {
    pub fn of(shot: &Shot, upload: &Upload, highlight: &Highlight) -> Self {
        let mut crowds: BTreeMap<Crowd, Vec<(usize, Mat4)>> = BTreeMap::new();
        for (index, object, world_from_object) in shot.placed() {
            let Some(mesh) = shot.prepared.measures[index].mesh else { continue };
            let purpose = shot.prepared.scene.purpose(object);
            let crowd = Crowd {
                backdrop_object: (purpose == Purpose::Backdrop).then_some(index),
                is_collision: purpose == Purpose::Collision,
                is_lit: object.lighting.is_some(),
                mesh,
            };
            if shot.may_see(index, world_from_object) {
                crowds.entry(crowd).or_default().push((index, world_from_object));
            }
        }
        let mut passes = Self::default();
        let mut by_depth = Vec::new();
        for (crowd, members) in crowds {
            passes.add_crowd(shot, upload, crowd, &members, &mut by_depth);
        }
        by_depth.sort_by(|a, b| a.0.total_cmp(&b.0));
        passes.blended = by_depth.into_iter().map(|(_, draw)| draw).collect();
        passes.add_highlight(shot, upload, highlight);
        passes
    }

    pub fn draws(&self) -> impl Iterator<Item = &Draw> {
        [&self.backdrop, &self.solid, &self.decals, &self.blended, &self.tints].into_iter().flatten()
    }

    fn place(&mut self, shot: &Shot, upload: &Upload, objects: &[(usize, Mat4)]) -> Range<u32> {
        let first = self.instances.len() as u32;
        self.instances.extend(objects.iter().map(|(object, matrix)| Instance {
            columns: [matrix.x_axis, matrix.y_axis, matrix.z_axis, matrix.w_axis].map(|it| it.truncate()),
            lighting: upload.lighting_numbers[*object],
            fogging: shot.prepared.scene.objects[*object].fogging as u32,
        }));
        first..self.instances.len() as u32
    }

    fn add_crowd(
        &mut self,
        shot: &Shot,
        upload: &Upload,
        crowd: Crowd,
        members: &[(usize, Mat4)],
        by_depth: &mut Vec<(f32, Draw)>,
    ) {
        let instances = self.place(shot, upload, members);
        for (triangles, number) in &upload.meshes[crowd.mesh].batches {
            let material = &upload.materials[*number].current;
            let draw = |technique, paint| Draw {
                technique,
                paint,
                triangles: triangles.clone(),
                instances: instances.clone(),
            };
            if crowd.is_collision || material.is_hidden {
                if crowd.is_collision || shot.view.draws(Aid::Hidden) {
                    let colour = if crowd.is_collision { COLLISION } else { HIDDEN };
                    self.tints.extend([
                        draw(Technique::Tint, tint(colour, 0x38)),
                        draw(Technique::Edges, tint(colour, 0xD0)),
                    ]);
                }
                continue;
            }
            let surface = surface(shot, crowd, material);
            let whole = || draw(Technique::Surface(surface), Paint::Material(*number));
            match surface {
                Surface { is_backdrop: true, .. } => self.backdrop.push(whole()),
                Surface { is_decal: true, .. } => self.decals.push(whole()),
                Surface { blend: Blend::Opaque | Blend::CutOut, .. } => self.solid.push(whole()),
                _ => by_depth.extend(members.iter().zip(instances.clone()).map(
                    |((object, matrix), instance)| {
                        let centre =
                            shot.prepared.measures[*object].bounds.map_or(Vec3::ZERO, |it| it.centre());
                        let depth = shot.view_from_world.transform_point3(matrix.transform_point3(centre)).z;
                        (depth, Draw { instances: instance..instance + 1, ..whole() })
                    },
                )),
            }
            if shot.view.shading == Shading::Wireframe {
                self.tints.push(draw(Technique::Edges, Paint::Tint(shot.ink(0x74))));
            }
        }
    }

    fn add_highlight(&mut self, shot: &Shot, upload: &Upload, highlight: &Highlight) {
        let most = self.tints.len() + MOST_HIGHLIGHT_DRAWS;
        for (object, marked, world_from_object) in highlight.placed(shot) {
            let Some(mesh) = shot.prepared.measures[object].mesh else { continue };
            let Range { start, end } = upload.meshes[mesh].triangles;
            let all = 0..u64::from(end - start);
            let (runs, alpha) = match marked.is_whole {
                true => (vec![all], 0x40),
                false => (marked.triangles.within(all).collect(), 0x70),
            };
            let instances = self.place(shot, upload, &[(object, world_from_object)]);
            let draws = runs.into_iter().map(|run| Draw {
                technique: Technique::Tint,
                paint: tint(SELECTED, alpha),
                triangles: start + run.start as u32..start + run.end as u32,
                instances: instances.clone(),
            });
            self.tints.extend(draws.take(most - self.tints.len()));
        }
    }
}

fn surface(shot: &Shot, crowd: Crowd, material: &Material) -> Surface {
    let is_true_colour = matches!(shot.view.shading, Shading::Textured | Shading::Lit);
    let blend = match material.blend {
        _ if !shot.honours_alpha() => Blend::Opaque,
        Blend::Glow if !is_true_colour => Blend::Alpha,
        blend => blend,
    };
    Surface {
        blend,
        writes_depth: material.writes_depth || matches!(blend, Blend::Opaque | Blend::CutOut),
        cull: material.cull,
        is_decal: material.is_decal,
        is_backdrop: crowd.backdrop_object.is_some(),
        is_layered: material.textures.len() > 1 || material.reflection.is_some(),
        is_combined: material.combiner.is_some(),
        is_lit: crowd.is_lit,
    }
}

fn tint([red, green, blue, _]: Rgba, alpha: u8) -> Paint {
    Paint::Tint([red, green, blue, alpha])
}
