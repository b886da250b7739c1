//! Turns resources into pieces of a scene, reading and shaping each only once.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use glam::{Mat4, Vec3};

use super::guesses::Guesses;
use super::mesh::Corner;
use super::paints::Paints;
use super::{curve, mesh, shapes, skin, surface, weights};
use crate::asset::scene::{
    Facing, Form, Lighting, Marker, MarkerShape, Object, Purpose, Skin, Up, Viewpoint,
};
use crate::asset::{Origin, Rgba, Scene};
use crate::bytes::limits::{self, Limit};
use crate::bytes::{Address, Error, ErrorKind, Reader, Result, Severity};
use crate::formats::Context;
use crate::formats::games::chum::records::Payload;
use crate::formats::games::chum::records::model::Model;
use crate::formats::games::chum::records::surface::PATCH_BYTES;
use crate::formats::games::chum::scope::{Scope, Target};
use crate::formats::games::chum::types::Type;

const MODEL_DEPTH: Limit = Limit { name: "models inside models", max: 16 };
const MODEL_PIECES: Limit = Limit { name: "pieces in one model", max: 4096 };
const USUAL_PATCH_STEPS: usize = 4;

/// The group of a scene that a piece goes in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stratum {
    Geometry,
    Billboards,
    Splines,
    Sky,
    Triggers,
    Collision,
    Lights,
    Cameras,
    Markers,
    StandIns,
    ControlNet,
    Polyline,
}

impl Stratum {
    pub fn group_in(self, scene: &mut Scene) -> usize {
        let (name, purpose, visible) = match self {
            Self::Geometry => ("Geometry", Purpose::Content, true),
            Self::Billboards => ("Billboards", Purpose::Content, true),
            Self::Splines => ("Splines", Purpose::Content, true),
            Self::Sky => ("Sky", Purpose::Backdrop, true),
            Self::Triggers => ("Trigger volumes", Purpose::Guide, true),
            Self::Collision => ("Collision shapes", Purpose::Collision, false),
            Self::Lights => ("Lights", Purpose::Guide, false),
            Self::Cameras => ("Cameras", Purpose::Guide, false),
            Self::Markers => ("Other nodes", Purpose::Guide, false),
            Self::StandIns => ("Editor stand-ins", Purpose::Guide, false),
            Self::ControlNet => ("Control net", Purpose::Guide, true),
            Self::Polyline => ("Stored polyline", Purpose::Guide, false),
        };
        let index = scene.group(name, purpose);
        scene.groups[index].visible = visible;
        index
    }

    pub fn colour(self) -> Rgba {
        match self {
            Self::Splines => [255, 64, 160, 255],
            Self::Triggers => [255, 150, 0, 255],
            Self::Collision => [70, 220, 120, 255],
            Self::Lights => [255, 225, 90, 255],
            Self::Cameras | Self::Polyline => [90, 200, 255, 255],
            _ => [235, 235, 235, 255],
        }
    }
}

/// Something to draw wherever its resource is placed.
#[derive(Clone)]
pub struct Piece {
    pub name: String,
    pub stratum: Stratum,
    pub form: Form,
    pub transform: Mat4,
    /// Takes only its node's position, not its rotation or scale.
    pub is_in_world_axes: bool,
    pub facing: Facing,
    /// The record that it is made from.
    pub record: Address,
    /// Its own bytes, for a form that does not trace itself.
    pub origin: Option<Origin>,
    /// The id of the mesh or surface that it stands for, where nothing is drawn.
    pub unbuilt: Option<u32>,
    /// For a MESH, the stored indices behind each vertex.
    pub corners: Option<Arc<Vec<Corner>>>,
    pub skin: Option<Arc<Skin>>,
}

impl Piece {
    pub fn new(of: &Target, stratum: Stratum, form: Form) -> Self {
        Self {
            name: of.name().to_owned(),
            stratum,
            form,
            transform: Mat4::IDENTITY,
            is_in_world_axes: false,
            facing: Facing::Fixed,
            record: of.address.clone(),
            origin: None,
            unbuilt: None,
            corners: None,
            skin: None,
        }
    }

    pub fn marker(of: &Target, stratum: Stratum, shape: MarkerShape) -> Self {
        let is_labelled = matches!(stratum, Stratum::Lights | Stratum::Cameras | Stratum::Markers);
        Self::new(of, stratum, Form::Marker(Marker { shape, colour: stratum.colour(), is_labelled }))
    }
}

pub struct Stage<'a> {
    pub scope: &'a Scope<'a>,
    pub patch_steps: usize,
    pub guesses: Guesses,
    /// If not, the meshes and pictures of other records are left to their own nodes to check.
    pub is_drawn: bool,
    pub paints: Paints,
    /// [`Payload::needs`] of each record that has been read, by id.
    pub needs: HashMap<u32, Vec<u32>>,
    /// `None` while the resource's parts are being gathered.
    pieces: HashMap<u32, Option<Rc<[Piece]>>>,
    depth: u64,
    /// Counted over all models, since each keeps a copy of its parts' pieces.
    copied_pieces: u64,
    /// Over all resources: a model can name more of them than a scene would take.
    triangles: u64,
    /// How often each [`Piece::unbuilt`] is placed.
    unbuilt_placements: BTreeMap<u32, u64>,
    troubles: Vec<(Severity, String)>,
}

impl<'a> Stage<'a> {
    pub fn new(scope: &'a Scope<'a>, cx: &Context) -> Self {
        let (paints, needs, pieces, unbuilt_placements, troubles) = Default::default();
        Self {
            scope,
            patch_steps: USUAL_PATCH_STEPS,
            guesses: Guesses::default(),
            is_drawn: cx.wants_scenery,
            paints,
            needs,
            pieces,
            depth: 0,
            copied_pieces: 0,
            triangles: 0,
            unbuilt_placements,
            troubles,
        }
    }

    /// Reports what was wrong with the other records.
    pub fn report_to(mut self, r: &mut Reader) {
        r.recover(self.count_unbuilt_triangles());
        self.troubles.into_iter().for_each(|(severity, message)| r.report(severity, None, message));
    }

    /// A piece as it lies when its node has this transform.
    pub fn place(&mut self, piece: &Piece, group: usize, world_from_node: Mat4) -> Object {
        if let Some(id) = piece.unbuilt {
            *self.unbuilt_placements.entry(id).or_default() += 1;
        }
        let object =
            Object::new(&piece.name, group, shapes::placed(piece, world_from_node), piece.form.clone());
        Object { facing: piece.facing, origin: piece.origin.clone(), skin: piece.skin.clone(), ..object }
    }

    /// Builds the meshes after all, if their sizes alone do not show that they are within the limit.
    fn count_unbuilt_triangles(&mut self) -> Result<()> {
        let placements = std::mem::take(&mut self.unbuilt_placements);
        let most_triangles = |id: u32| {
            let len = self.scope.find(id).map_or(0, |target| target.record.bytes.len());
            (len / 2).max(len / PATCH_BYTES as u64 * 2 * (self.patch_steps as u64).pow(2))
        };
        let most: u64 = placements.iter().map(|(id, count)| most_triangles(*id) * count).sum();
        if most <= limits::SCENE_TRIANGLES.max {
            return Ok(());
        }
        self.is_drawn = true;
        self.pieces.clear();
        let mut triangles = 0;
        for (id, count) in placements {
            triangles += triangles_of(&self.pieces(id)) * count;
            limits::SCENE_TRIANGLES.check(triangles)?;
        }
        Ok(())
    }

    pub fn choose_patch_steps(&mut self, cx: &mut Context) -> Result<()> {
        self.patch_steps = cx.number("steps", "Patch steps", 1..=16, USUAL_PATCH_STEPS as i64)? as usize;
        Ok(())
    }

    /// The record of this id, if it is of one of these types and can be read.
    pub fn load(&mut self, id: u32, types: &[Type]) -> Option<(Target, Payload)> {
        let target =
            self.scope.find(id).filter(|it| it.record.kind_of().is_some_and(|it| types.contains(&it)))?;
        let payload = self.read(&target);
        let payload = self.keep(&target, payload)?;
        Some((target, payload))
    }

    fn read(&mut self, target: &Target) -> Result<Payload> {
        let payload = target.record.load()?;
        self.needs.entry(target.record.id).or_insert_with(|| payload.needs());
        Ok(payload)
    }

    /// A failure costs only the record that failed. Its own node reports damage in full.
    pub fn keep<T>(&mut self, of: &Target, result: Result<T>) -> Option<T> {
        let remember = |error: Error| {
            let severity = match error.kind() {
                ErrorKind::Unsupported => Severity::Note,
                ErrorKind::Limit => Severity::Error,
                _ => Severity::Warning,
            };
            self.troubles
                .push((severity, format!("{} {} is left out: {error}", of.record.type_name(), of.name())));
        };
        result.map_err(remember).ok()
    }

    /// What to draw for a resource; nothing if it is missing.
    pub fn pieces(&mut self, id: u32) -> Rc<[Piece]> {
        match self.pieces.get(&id) {
            Some(Some(known)) => return known.clone(),
            Some(None) => {
                self.troubles
                    .push((Severity::Error, format!("{} is among its own parts", self.scope.label(id))));
                return Rc::default();
            }
            None => self.pieces.insert(id, None),
        };
        let pieces = self.scope.find(id).and_then(|target| {
            if !self.is_drawn && matches!(target.record.kind_of(), Some(Type::Mesh | Type::Surface)) {
                return Some(vec![Piece {
                    unbuilt: Some(id),
                    ..Piece::new(&target, Stratum::Geometry, Form::Empty)
                }]);
            }
            let shaped = self.read(&target).and_then(|payload| self.shape(&target, &payload));
            self.keep(&target, shaped)
        });
        let pieces: Rc<[Piece]> = pieces.unwrap_or_default().into();
        self.pieces.insert(id, Some(pieces.clone()));
        pieces
    }

    fn shape(&mut self, of: &Target, payload: &Payload) -> Result<Vec<Piece>> {
        limits::SCENE_TRIANGLES.check(self.triangles)?;
        let pieces = match payload {
            Payload::Model(model) => return self.assemble(model),
            Payload::Mesh(stored) => mesh::pieces(self, of, stored),
            Payload::Surface(stored) => vec![surface::tessellate(self, of, stored)?],
            Payload::Spline(stored) => vec![curve::smooth(of, stored)],
            Payload::Billboard(stored) => shapes::billboard(self, of, stored).into_iter().collect(),
            Payload::Sky(stored) => vec![Piece::new(of, Stratum::Geometry, shapes::sky(self, of, stored))],
            Payload::Volume(stored) => shapes::volume(self, of, stored).into_iter().collect(),
            Payload::Light(stored) => vec![shapes::light(of, stored)],
            Payload::Omni(stored) => vec![shapes::omni(of, stored)],
            Payload::Fog(_) => vec![Piece::marker(of, Stratum::Lights, MarkerShape::Point)],
            Payload::Camera(_) => vec![Piece::marker(of, Stratum::Cameras, MarkerShape::Point)],
            _ => vec![Piece::marker(of, Stratum::Markers, MarkerShape::Point)],
        };
        self.triangles += triangles_of(&pieces);
        Ok(pieces)
    }

    fn assemble(&mut self, model: &Model) -> Result<Vec<Piece>> {
        MODEL_DEPTH.check(self.depth + 1)?;
        self.depth += 1;
        let parts: Vec<_> = model.parts.iter().map(|part| self.pieces(part.id)).collect();
        self.depth -= 1;
        let count = parts.iter().map(|part| part.len() as u64).sum();
        MODEL_PIECES.check(count)?;
        self.copied_pieces += count;
        limits::SCENE_OBJECTS.check(self.copied_pieces)?;
        let mut parts: Vec<_> = parts.iter().map(|part| part.to_vec()).collect();
        if !model.bones.is_empty() {
            // Weights take as much room as the meshes that they are for.
            self.triangles += parts.iter().map(|part| triangles_of(part)).sum::<u64>();
            limits::SCENE_TRIANGLES.check(self.triangles)?;
            skin::bind(model, &mut parts, self.scope);
        }
        Ok(parts.concat())
    }

    /// One resource by itself, with the aids that would clutter a level.
    pub fn scene_of(&mut self, own: &Target, payload: Payload, cx: &mut Context) -> Result<Scene> {
        let mut scene = Scene::new(Up::Y);
        let (mut aids, mut instead) = (Vec::new(), None);
        if own.record.id != 0 {
            self.pieces.insert(own.record.id, None);
        }
        match &payload {
            Payload::Surface(stored) => {
                self.choose_patch_steps(cx)?;
                if cx.switch("net", "Control net", false)? {
                    aids = surface::control_net(own, stored);
                }
            }
            Payload::Spline(stored) => aids.push(curve::stored_polyline(own, stored)),
            Payload::Model(model) => instead = weights::pieces(self, model, cx)?,
            Payload::Sky(_) => scene.viewpoints.push(Viewpoint {
                name: "From inside".to_owned(),
                eye: Vec3::ZERO,
                target: Vec3::NEG_Z,
                vertical_fov_radians: 1.2,
            }),
            _ => {}
        }
        let lighting = (!matches!(payload, Payload::Sky(_))).then(studio_lighting);
        for piece in instead.map_or_else(|| self.shape(own, &payload), Ok)?.iter().chain(&aids) {
            let mut object = self.place(piece, piece.stratum.group_in(&mut scene), Mat4::IDENTITY);
            object.lighting = lighting.clone();
            if piece.record != own.address {
                object.links.push(("part", piece.record.clone()));
            }
            scene.add(object)?;
        }
        Ok(scene)
    }
}

/// The triangles of a resource's own mesh, which is its first piece.
fn triangles_of(pieces: &[Piece]) -> u64 {
    match pieces.first() {
        Some(Piece { form: Form::Mesh(mesh), .. }) => mesh.triangles.len() as u64,
        _ => 0,
    }
}

/// Lights belong to nodes, so a resource by itself has none of its own.
pub fn studio_lighting() -> Arc<Lighting> {
    Arc::new(Lighting {
        ambient: Vec3::splat(0.55),
        colour: Vec3::splat(0.5),
        towards_light: Vec3::new(0.36, 0.8, 0.48),
        points: Vec::new(),
        fog: None,
        is_stand_in: true,
    })
}
