//! The layouts of the payloads. Each file reads its types into plain values and checks them.

pub mod bitmap;
mod common;
pub mod light;
pub mod material;
pub mod mesh;
pub mod model;
pub mod node;
pub mod shapes;
pub mod sound;
pub mod spline;
pub mod surface;

use std::sync::Arc;

pub use common::{Ref, bezier, bezier_weights};

pub use super::record::{Dialect, Record, Version};
use super::scope::Scope;
use super::types::Type;
use crate::asset::Kind;
use crate::bytes::{Error, Problem, Reader, Result, Severity, Span};
use crate::formats::Identity;
use crate::formats::kit::text::looks_like_text;

pub enum Payload {
    Bitmap(bitmap::Bitmap),
    Material(material::Material),
    MaterialAnim(Arc<material::Animation>),
    Materials(Vec<Ref>),
    Mesh(Arc<mesh::Mesh>),
    Surface(Arc<surface::Surface>),
    Spline(Arc<spline::Spline>),
    Billboard(shapes::Billboard),
    Sky(shapes::Sky),
    Volume(shapes::Volume),
    Model(model::Model),
    Node(node::Node),
    Prefabs(Vec<node::Prefab>),
    Light(light::Light),
    Omni(light::Omni),
    Fog(light::Fog),
    Camera(light::Camera),
    Sound(sound::Sound),
    Text(Span),
    Opaque,
}

impl Payload {
    /// The ids of the records that it takes to draw this one. Some may be 0.
    pub fn needs(&self) -> Vec<u32> {
        let ids = |references: &[Ref]| references.iter().map(|it| it.id).collect();
        match self {
            Self::Material(material) => vec![material.texture, material.reflection],
            Self::MaterialAnim(animation) => {
                animation.texture.keys.iter().map(|key| key.1).chain([animation.base]).collect()
            }
            Self::Mesh(mesh) => ids(&mesh.materials),
            Self::Surface(surface) => {
                surface.patches.chunk_by(|a, b| a.material == b.material).map(|run| run[0].material).collect()
            }
            Self::Billboard(billboard) => vec![billboard.material],
            Self::Sky(sky) => ids(&sky.materials),
            Self::Model(model) => ids(&model.parts),
            _ => Vec::new(),
        }
    }
}

impl Record {
    /// The record as version 1.73, if its banner says 1.75 and only the older layout fits.
    pub fn with_fitting_version(self) -> Self {
        if self.dialect.version != Version::V175 || !self.is_foreign() || self.fits() {
            return self;
        }
        let dialect = Dialect { version: Version::V173UnderBanner175, ..self.dialect };
        let older = Self { dialect, ..self.clone() };
        if older.read_silently(older.doubt()).1.is_none() { older } else { self }
    }

    pub fn identity(&self) -> Identity {
        let is_text = || match self.load() {
            Ok(Payload::Text(span)) => span.read().is_ok_and(|text| looks_like_text(&text)),
            _ => false,
        };
        let kind = match self.kind_of().map_or(Kind::Data, Type::kind) {
            Kind::Text if !is_text() => Kind::Data,
            Kind::Data => Kind::Data,
            _ if self.is_foreign() && !self.fits() => Kind::Data,
            kind => kind,
        };
        Identity::new(kind, self.type_name(), self.clone())
    }

    /// Whether its build is known to store it differently, so that the layout here may not apply at all.
    pub fn is_foreign(&self) -> bool {
        self.kind_of().is_some_and(|it| {
            (self.dialect.version == Version::V175 && it.has_layout())
                || (self.dialect.is_ps2() && it.differs_on_ps2())
        })
    }

    /// How bad it is when the known layout does not account for every byte. The readers that work on
    /// retail files pass over such bytes, so they only count against a layout that is still to be proved.
    fn doubt(&self) -> Severity {
        if self.is_foreign() { Severity::Warning } else { Severity::Note }
    }

    /// Whether it reads to its end and passes every check.
    pub fn fits(&self) -> bool {
        self.misfit().is_none()
    }

    /// The first check that fails.
    pub fn misfit(&self) -> Option<Problem> {
        self.read_silently(Severity::Warning).1
    }

    /// The values alone. Damage that leaves something to show is for the record's own node to report.
    pub fn load(&self) -> Result<Payload> {
        match self.read_silently(self.doubt()) {
            (_, Some(_)) if self.is_foreign() => {
                Err(Error::unsupported("chum.layout.build", "its layout is not known for this build"))
            }
            (payload, _) => payload,
        }
    }

    fn read_silently(&self, doubt: Severity) -> (Result<Payload>, Option<Problem>) {
        let mut r = Reader::silent(&self.bytes);
        let payload = self.read_with(&mut r, &Scope::silent(), doubt);
        let failure = payload.as_ref().err().map(|error| error.clone().into_problem());
        (payload, r.finish().problems.into_iter().find(|it| it.severity > Severity::Note).or(failure))
    }

    pub fn read(&self, r: &mut Reader, scope: &Scope) -> Result<Payload> {
        self.read_with(r, scope, self.doubt())
    }

    fn read_with(&self, r: &mut Reader, scope: &Scope, doubt: Severity) -> Result<Payload> {
        if self.kind_of() == Some(Type::Mesh) {
            mesh::BYTES.check(self.bytes.len())?;
        }
        self.whole(r, |r| {
            let payload = self.read_layout(r, scope, doubt)?;
            if r.remaining() > 0 {
                let len = r.rest("unknown_tail").len();
                r.report(
                    "chum.record.tail",
                    doubt,
                    Some(r.last_span()),
                    format_args!("{len} bytes follow the end of the known layout"),
                );
            }
            Ok(payload)
        })
    }

    /// Reads it as a record of no known layout.
    pub fn read_opaque(&self, r: &mut Reader, scope: &Scope) -> Result<()> {
        self.whole(r, |r| common::probable_references(r, self.dialect, scope))
    }

    fn whole<T>(&self, r: &mut Reader, read: impl FnOnce(&mut Reader) -> Result<T>) -> Result<T> {
        r.open(&self.bytes.all(), |r| {
            r.set_endian(self.dialect.endian);
            r.limited(r.remaining(), read)
        })
    }

    fn read_layout(&self, r: &mut Reader, scope: &Scope, doubt: Severity) -> Result<Payload> {
        let kind = self.kind_of();
        let flags = kind.map_or(Ok(0), |kind| common::object_header(r, kind))?;
        Ok(match kind {
            Some(Type::Bitmap) => Payload::Bitmap(bitmap::read(r, self.dialect)?),
            Some(Type::Material) => Payload::Material(material::read(r, scope)?),
            Some(Type::MaterialAnim) => Payload::MaterialAnim(material::read_animation(r, scope)?.into()),
            Some(Type::MaterialObj) => {
                Payload::Materials(common::references(r, ["material_count", "materials"], scope)?)
            }
            Some(Type::Mesh) => Payload::Mesh(mesh::read(r, flags, self.dialect, scope, doubt)?.into()),
            Some(Type::Surface) => Payload::Surface(surface::read(r, self.dialect, scope)?.into()),
            Some(Type::Spline) => Payload::Spline(spline::read(r)?.into()),
            Some(Type::RotShape) => Payload::Billboard(shapes::read_billboard(r, scope)?),
            Some(Type::Warp) => Payload::Sky(shapes::read_sky(r, scope)?),
            Some(Type::CollisionVol) => Payload::Volume(shapes::read_volume(r, scope)?),
            Some(Type::Skin) => Payload::Model(model::read_skin(r, scope)?),
            Some(Type::Lod) => Payload::Model(model::read_lod(r, flags, scope)?),
            Some(Type::Node) => Payload::Node(node::read(r, scope)?),
            Some(Type::GameObj) => Payload::Prefabs(node::read_prefabs(r, scope)?),
            Some(Type::Light) => Payload::Light(light::read_light(r)?),
            Some(Type::Omni) => Payload::Omni(light::read_omni(r)?),
            Some(Type::HFog) => Payload::Fog(light::read_fog(r)?),
            Some(Type::Camera) => Payload::Camera(light::read_camera(r, scope)?),
            Some(Type::Sound) => Payload::Sound(sound::read(r, self.is_foreign())?),
            Some(Type::UserDefine) if !holds_text(r.peek(), self.dialect) => {
                r.report(
                    "chum.userdefine.layout",
                    doubt,
                    None,
                    "the layout of USERDEFINE is a guess, a length and that many bytes, and does not fit",
                );
                common::probable_references(r, self.dialect, scope).map(|()| Payload::Opaque)?
            }
            Some(Type::Txt | Type::UserDefine) => Payload::Text(common::text(r)?),
            _ => common::probable_references(r, self.dialect, scope).map(|()| Payload::Opaque)?,
        })
    }
}

/// Whether the bytes start with a length that they have room for.
fn holds_text(bytes: &[u8], dialect: Dialect) -> bool {
    dialect.u32_at(bytes, 0).is_some_and(|len| len as usize <= bytes.len() - 4)
}
