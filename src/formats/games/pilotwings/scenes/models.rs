//! Models on the assembler: alone, animated, or placed on terrain.

use smallvec::smallvec;
use smol_str::format_smolstr;
use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::mesh::MeshBuilder;
use super::{Appearance, Assembler};
use crate::asset::Origin;
use crate::asset::scene::{Facing, Form, Marker, MarkerShape, Mesh, Motion, Object, Purpose, looped};
use crate::bytes::cache::{Weigh, key};
use crate::bytes::{LayerId, Result, Severity, Span};
use crate::formats::Context;
use crate::formats::games::pilotwings::graphics::animation::Animation;
use crate::formats::games::pilotwings::graphics::contour::Placement;
use crate::formats::games::pilotwings::graphics::model::{Model, Part};
use crate::formats::games::pilotwings::life;
use crate::formats::games::pilotwings::life::Actor;
use crate::formats::kit::MissingPart;

const COLLISION_COLOUR: [u8; 4] = [255, 110, 60, 255];

/// One level of detail of a model, ready to be placed any number of times.
pub(super) struct Rig {
    pub model: Arc<Model>,
    lod: usize,
    /// By part.
    pub meshes: Vec<Option<Arc<Mesh>>>,
    missing: Vec<MissingPart>,
}

impl Weigh for Rig {
    fn weight(&self) -> usize {
        self.model.weight() + self.meshes.iter().flatten().map(|mesh| mesh.weight()).sum::<usize>()
    }
}

impl Rig {
    fn parts(&self) -> &[Part] {
        self.model.lods.get(self.lod).map_or(&[], |lod| &lod.parts)
    }

    /// Each part in the world, given where the model stands and each part's own matrix.
    fn pose(&self, world_from_model: Mat4, own_matrix: impl Fn(usize, bool) -> Mat4) -> Vec<Mat4> {
        let mut pose: Vec<Mat4> = Vec::with_capacity(self.parts().len());
        for (index, part) in self.parts().iter().enumerate() {
            pose.push(
                part.parent.map_or(world_from_model, |parent| pose[parent])
                    * own_matrix(index, part.parent.is_none()),
            );
        }
        pose
    }

    fn own_origin(&self, part: usize) -> Arc<Origin> {
        Origin::new(self.model.matrices.span_of(part))
            .owned_by(self.model.geometry.owner.address.clone())
            .into()
    }
}

impl Assembler<'_> {
    /// Offers the levels of detail, if there are several. A number past the last is allowed, so that one
    /// setting can serve a whole ROM; the option is then declared again with the range worth showing.
    pub(super) fn choose_lod(&mut self, cx: &mut Context, levels: usize) -> Result<()> {
        if levels > 1 {
            let mut declare = |last: usize| cx.number("lod", "Level of detail", 0..=last as i64, 0);
            self.lod = declare(u8::MAX.into())? as usize;
            declare(self.lod.max(levels - 1))?;
        }
        Ok(())
    }

    /// A model that has fewer levels than asked for gives its last.
    pub(super) fn rig(&mut self, model: &Arc<Model>, lod: usize, appearance: Appearance) -> Result<Arc<Rig>> {
        let (owner, lod) = (&model.geometry.owner, lod.min(model.lods.len().saturating_sub(1)));
        let rig = self.game.shared(RigOf(owner.stored.layer.content_id(), lod, appearance), || {
            let mut builder = MeshBuilder::new(&model.geometry, 1.0);
            let parts = model.lods.get(lod).map_or(&[][..], |lod| &lod.parts);
            let meshes = parts.iter().enumerate().map(|(index, part)| {
                builder.drawn(format!("{} part {index}", owner.name()), &part.batches, self.game, appearance)
            });
            let meshes: Vec<_> = meshes.collect::<Result<_>>()?;
            Ok(Rig { model: model.clone(), lod, meshes, missing: builder.missing })
        })?;
        self.scene.report_missing(&rig.missing);
        Ok(rig)
    }

    /// The model by itself, with its collision shapes.
    pub fn show_model(
        &mut self,
        cx: &mut Context,
        model: &Arc<Model>,
        animation: Option<Arc<Animation>>,
    ) -> Result<()> {
        self.choose_lod(cx, model.lods.len())?;
        self.choose_fog(cx)?;
        let rig = self.rig(model, self.lod, self.outdoor_appearance(model))?;
        let (group, first) = (self.scene.group("Model", Purpose::Content), self.scene.objects.len());
        let pose_at = {
            let (rig, animation) = (rig.clone(), animation.clone());
            move |seconds: f32| {
                rig.pose(Mat4::IDENTITY, |part, is_root| {
                    let rest = rig.model.matrices[part];
                    let turned = |it: &Arc<Animation>| it.turn(part, looped(seconds, it.seconds()), rest);
                    rig.model.scaled(animation.as_ref().map_or(rest, turned), is_root)
                })
            }
        };
        let pose = pose_at(0.0);
        self.add_parts(&rig, group, None, &pose, |part| Some(rig.own_origin(part)))?;
        let Some(animation) = animation else { return self.add_collision(model, &pose, first) };
        self.animate(animation.name.clone(), animation.seconds(), first, pose_at);
        Ok(())
    }

    /// Moves the objects from `first` on to the matrices that `pose_at` gives for a time.
    fn animate(
        &mut self,
        name: String,
        seconds: f32,
        first: usize,
        pose_at: impl Fn(f32) -> Vec<Mat4> + Send + Sync + 'static,
    ) {
        let pose_at = Arc::new(move |seconds: f32, matrices: &mut [Mat4]| {
            let moved = matrices.iter_mut().skip(first).zip(pose_at(seconds));
            moved.filter(|(_, matrix)| matrix.is_finite()).for_each(|(slot, matrix)| *slot = matrix);
        });
        self.scene.motions.push(Motion { name, seconds, pose_at });
    }

    /// A model that the game's code places. That placement replaces the model's own first matrix.
    pub(super) fn add_actor(&mut self, actor: Actor, purpose: Purpose) -> Result<()> {
        let Actor { name, layer, model, note, origin, hidden_parts, seconds, placement, joints } = actor;
        self.scene.attempt()?;
        let field = origin.as_ref().map_or_else(|| self.own_bytes.span(0, 0), |origin| origin.focus.clone());
        let Some(rig) = self.placed_rig(model, &field)? else { return Ok(()) };
        let (group, first) = (self.scene.group(layer, purpose), self.scene.objects.len());
        let posed = rig.clone();
        let pose_at = move |seconds: f32| {
            posed.pose(placement(seconds), |part, is_root| {
                let rest = if part == 0 { Mat4::IDENTITY } else { posed.model.matrices[part] };
                let moved = joints.as_ref().map_or(rest, |joints| joints(&posed.model, seconds, part, rest));
                posed.model.scaled(moved, is_root)
            })
        };
        let origin_of =
            |part| if part == 0 { origin.clone().map(Arc::new) } else { Some(rig.own_origin(part)) };
        self.add_parts(&rig, group, None, &pose_at(0.0), origin_of)?;
        for (part, object) in self.scene.objects.latest_mut(first).iter_mut().enumerate() {
            if part == 0 {
                (object.name, object.note) = (name.as_str().into(), Some(note));
                object.links.extend(origin.iter().filter_map(|it| Some(("placed by", it.owner.clone()?))));
            }
            if hidden_parts.contains(&part) {
                object.form = Form::Empty;
            }
        }
        if let Some(seconds) = seconds {
            self.animate(name, seconds, first, pose_at);
        }
        Ok(())
    }

    /// One of a cell's models. `cell` is the cell's object.
    pub(super) fn place(&mut self, placement: &Placement, cell: usize, group: usize) -> Result<()> {
        self.scene.attempt()?;
        let Some(rig) = self.placed_rig(placement.model, &placement.model_field)? else { return Ok(()) };
        let (matrices, first) = (&placement.matrices, self.scene.objects.len());
        let world_from_cell = self.scene.objects[cell].world_from_object;
        let own_matrix = |part: usize, is_root: bool| {
            matrices.get(part).copied().unwrap_or_else(|| rig.model.scaled(rig.model.matrices[part], is_root))
        };
        let origin_of =
            |part: usize| placement.origins.get(part).cloned().unwrap_or_else(|| rig.own_origin(part));
        let pose = rig.pose(world_from_cell, own_matrix);
        self.add_parts(&rig, group, Some(cell), &pose, |part| Some(origin_of(part)))?;

        if let Some(toy) = life::Toy::of(placement.model).filter(|_| self.game.has_us_numbering()) {
            let parts = rig.parts().iter().enumerate();
            let rest: Vec<_> = parts.map(|(index, part)| own_matrix(index, part.parent.is_none())).collect();
            self.scene
                .objects
                .latest_mut(first)
                .iter_mut()
                .take(1)
                .for_each(|root| root.note = Some(life::Toy::NOTE));
            let rig = rig.clone();
            self.animate(toy.name.to_owned(), toy.seconds(), first, move |seconds| {
                rig.pose(world_from_cell, |part, _| rest[part] * toy.turn(seconds, part, &rest))
            });
        }
        Ok(())
    }

    fn placed_rig(&mut self, index: u16, field: &Span) -> Result<Option<Arc<Rig>>> {
        if let Some(known) = self.rigs.get(&index) {
            return Ok(known.clone());
        }
        let rig = self
            .load::<Model>(index, field)
            .map(|model| self.rig(&model, self.lod, self.appearance))
            .transpose()?;
        if rig.is_some() && self.game.has_guessed_models() {
            let message =
                "loose models do not record their index, so they are matched by the order of their names";
            self.scene.report("pw64.loose.model_order", Severity::Note, None, message);
        }
        self.rigs.insert(index, rig.clone());
        Ok(rig)
    }

    fn add_parts(
        &mut self,
        rig: &Rig,
        group: usize,
        holder: Option<usize>,
        pose: &[Mat4],
        origin: impl Fn(usize) -> Option<Arc<Origin>>,
    ) -> Result<()> {
        let (first, owner) = (self.scene.objects.len(), &rig.model.geometry.owner);
        let is_billboard = rig.model.lods.get(rig.lod).is_some_and(|lod| lod.is_billboard);
        for (index, part) in rig.parts().iter().enumerate() {
            let name = if index == 0 { owner.name().into() } else { format_smolstr!("part {index}") };
            let form = rig.meshes[index].clone().map_or(Form::Empty, Form::Mesh);
            self.scene.add(Object {
                parent: part.parent.map(|parent| first + parent).or(holder),
                facing: if is_billboard { Facing::Upright(Vec3::NEG_Y) } else { Facing::Fixed },
                origin: origin(index),
                links: smallvec![("model", owner.address.clone())],
                ..Object::new(name, group, pose[index], form)
            })?;
        }
        Ok(())
    }

    /// `first` is the object of part 0.
    fn add_collision(&mut self, model: &Model, pose: &[Mat4], first: usize) -> Result<()> {
        let builder = MeshBuilder::new(&model.geometry, 1.0);
        for (index, solid) in model.boxes.iter().enumerate() {
            let Some(&world_from_part) = pose.get(solid.part) else { continue };
            let group = self.scene.group("Collision", Purpose::Collision);
            let name = format!("collision box {index}");
            let mesh = builder.collision(format!("{name} triangles"), model.triangles_of_box(index));
            let (min, max) = (solid.min * model.divisor, solid.max * model.divisor);
            let marker =
                Marker { shape: MarkerShape::Box { min, max }, colour: COLLISION_COLOUR, is_labelled: false };
            let outline = (min.is_finite() && max.is_finite()).then_some((name, Form::Marker(marker)));
            for (name, form) in
                outline.into_iter().chain(mesh.map(|mesh| (mesh.name.clone(), Form::Mesh(mesh))))
            {
                let origin =
                    Origin::new(model.boxes.span_of(index)).owned_by(model.geometry.owner.address.clone());
                self.scene.add(Object {
                    parent: Some(first + solid.part),
                    origin: Some(origin.into()),
                    ..Object::new(name, group, world_from_part, form)
                })?;
            }
        }
        Ok(())
    }
}

// A model, and its level of detail.
key!(struct RigOf(LayerId, usize, Appearance) => Rig);
