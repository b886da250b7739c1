//! Turns resources into pieces of a scene, reading and shaping each only once.

use std::rc::Rc;

use foldhash::HashMap;

use super::loader::Loader;
use super::piece::{Category, Piece};
use super::{curve, mesh, shapes, skin, surface};
use crate::asset::scene::{Form, MarkerShape};
use crate::bytes::limits::{self, Limit};
use crate::bytes::{Result, Severity};
use crate::formats::games::chum::records::Payload;
use crate::formats::games::chum::records::model::Model;
use crate::formats::games::chum::scope::Target;

const MODEL_DEPTH: Limit = Limit { code: "limit.chum.model_depth", name: "models inside models", max: 16 };
const MODEL_PIECES: Limit = Limit { code: "limit.chum.model_pieces", name: "pieces in one model", max: 4096 };

pub struct Assembler<'a> {
    pub loader: Loader<'a>,
    /// `None` while the resource's parts are being gathered.
    pieces: HashMap<u32, Option<Rc<[Piece]>>>,
    depth: u64,
    /// Counted over all models, since each keeps a copy of its parts' pieces.
    copied_pieces: u64,
    /// Over all resources: a model can name more of them than a scene would take.
    triangles: u64,
}

impl<'a> Assembler<'a> {
    pub fn new(loader: Loader<'a>) -> Self {
        Self { loader, pieces: HashMap::default(), depth: 0, copied_pieces: 0, triangles: 0 }
    }

    /// [`Assembler::pieces`] of the record that is being decoded.
    pub fn own_pieces(&mut self, own: &Target, payload: &Payload) -> Result<Vec<Piece>> {
        if own.record.id != 0 {
            self.pieces.insert(own.record.id, None);
        }
        self.shape(own, payload)
    }

    /// What to draw for a resource; nothing if it is missing.
    pub fn pieces(&mut self, id: u32) -> Rc<[Piece]> {
        match self.pieces.get(&id) {
            Some(Some(known)) => return known.clone(),
            Some(None) => {
                let message = format!("{} is among its own parts", self.loader.scope.label(id));
                self.loader.scene.report("chum.model.cycle", Severity::Error, None, message);
                return Rc::default();
            }
            None => self.pieces.insert(id, None),
        };
        let pieces = self.loader.scope.find(id).and_then(|target| {
            let shaped = self.loader.read(&target).and_then(|payload| self.shape(&target, &payload));
            self.loader.keep(&target, shaped)
        });
        let pieces: Rc<[Piece]> = pieces.unwrap_or_default().into();
        self.pieces.insert(id, Some(pieces.clone()));
        pieces
    }

    fn shape(&mut self, of: &Target, payload: &Payload) -> Result<Vec<Piece>> {
        limits::DISTINCT_TRIANGLES.check(self.triangles)?;
        let pieces = match payload {
            Payload::Model(model) => return self.assemble(model),
            Payload::Mesh(stored) => mesh::pieces(&mut self.loader, of, stored),
            Payload::Surface(stored) => vec![surface::tessellate(&mut self.loader, of, stored)?],
            Payload::Spline(stored) => vec![curve::smooth(of, stored)],
            Payload::Billboard(stored) => {
                shapes::billboard(&mut self.loader, of, stored).into_iter().collect()
            }
            Payload::Sky(stored) => {
                vec![Piece::new(of, Category::Geometry, shapes::sky(&mut self.loader, of, stored))]
            }
            Payload::Volume(stored) => shapes::volume(&self.loader, of, stored).into_iter().collect(),
            Payload::Light(stored) => vec![shapes::light(of, stored)],
            Payload::Omni(stored) => vec![shapes::omni(of, stored)],
            Payload::Fog(_) => vec![Piece::marker(of, Category::Lights, MarkerShape::Point)],
            Payload::Camera(_) => vec![Piece::marker(of, Category::Cameras, MarkerShape::Point)],
            _ => vec![Piece::marker(of, Category::Markers, MarkerShape::Point)],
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
            limits::DISTINCT_TRIANGLES.check(self.triangles)?;
            skin::bind(model, &mut parts, self.loader.scope);
        }
        Ok(parts.concat())
    }
}

/// The triangles of a resource's own mesh, which is its first piece.
fn triangles_of(pieces: &[Piece]) -> u64 {
    match pieces.first() {
        Some(Piece { form: Form::Mesh(mesh), .. }) => mesh.triangle_count() as u64,
        _ => 0,
    }
}
