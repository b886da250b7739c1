//! From payloads to assets.
//!
//! `loader` reads the other records that an asset needs, and `assembler` joins their pieces. The other files each shape one kind of thing.

mod assembler;
mod curve;
mod facts;
mod guesses;
mod level;
mod loader;
mod mesh;
mod paints;
mod picture;
mod piece;
mod preview;
mod references;
mod resource;
mod shapes;
mod skin;
mod surface;
mod traced;
mod weights;

use assembler::Assembler;
pub use level::Level;
use loader::Loader;

use super::records::node::Prefab;
use super::records::{Payload, Record, Ref, Version};
use super::scope::{Scope, Target};
use super::types::Type;
use crate::asset::{Asset, NewPicture, Row, Sound, Table};
use crate::bytes::{Patches, Reader, Result, Severity};
use crate::codec::gamecube::dsp;
use crate::formats::kit::text::{game_text, looks_like_text};
use crate::formats::{Content, Context};

impl Content for Record {
    fn store_picture(&self, new: &NewPicture, cx: &mut Context, patches: &mut Patches) -> Result<bool> {
        let Payload::Bitmap(bitmap) = self.load()? else { return Ok(false) };
        let own = Target { record: self.clone(), address: cx.place.address().clone() };
        picture::store(new, &bitmap, &own, cx, patches).map(|()| true)
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let scope = Scope::of(cx.place);
        facts::of_record(self, cx, &scope);
        let build = if self.dialect.version == Version::V175 { "version 1.75" } else { "PlayStation 2" };
        if self.is_foreign() {
            if let Some(misfit) = self.misfit() {
                let message = format!(
                    "the {build} layout is not known, and that of GameCube 1.73 does not fit ({misfit})"
                );
                r.report("chum.layout.build", Severity::Note, None, message);
                return self.read_opaque(r, &scope).map(|()| Asset::None);
            }
            cx.fact("Layout", format!("unverified for {build}, though it passes every check"));
        } else if self.dialect.version == Version::V173UnderBanner175 {
            cx.fact("Layout", "unverified: the banner says version 1.75, but only the layout of 1.73 fits");
        } else if self.dialect.is_ps2() && self.kind_of() == Some(Type::Bitmap) {
            cx.fact("Layout", format!("unverified for {build}: the order of the texels is a guess"));
        }
        let payload = self.read(r, &scope)?;
        facts::of_payload(&payload, cx, &scope);
        let own = Target { record: self.clone(), address: cx.place.address().clone() };
        let mut assembler = Assembler::new(Loader::new(&scope, cx));
        let needs = payload.needs();
        let asset = show(payload, &own, &mut assembler, r, cx);
        references::follow(&assembler.loader, needs, r, cx.progress)?;
        let scene = assembler.loader.scene.finish(r);
        Ok(asset?.unwrap_or(Asset::Scene(scene)))
    }
}

/// `None` for a scene, which the loader then holds.
fn show(
    payload: Payload,
    own: &Target,
    assembler: &mut Assembler,
    r: &mut Reader,
    cx: &mut Context,
) -> Result<Option<Asset>> {
    let loader = &mut assembler.loader;
    Ok(Some(match payload {
        Payload::Bitmap(bitmap) => picture::show(&bitmap, own, cx)?,
        Payload::Material(_) => Asset::Image(preview::of_material(loader, own, payload)),
        Payload::MaterialAnim(_) => {
            loader.guesses.choose_for_tracks(cx)?;
            Asset::Sprite(preview::of_material(loader, own, payload))
        }
        Payload::Materials(materials) => Asset::Table(material_table(&materials, loader.scope)),
        Payload::Prefabs(prefabs) => Asset::Table(prefab_table(&prefabs, loader.scope)),
        Payload::Sound(sound) if sound.rate > 0 => {
            let decoded = dsp::sound(&sound.frames, sound.coefficients, sound.rate, Some(sound.len))?;
            Asset::Sound(Sound { loop_range: sound.loop_range, ..decoded })
        }
        Payload::Text(span) if looks_like_text(&span.read()?) => game_text(r, cx, &span)?,
        Payload::Mesh(_)
        | Payload::Surface(_)
        | Payload::Spline(_)
        | Payload::Billboard(_)
        | Payload::Sky(_)
        | Payload::Model(_) => return resource::show(assembler, own, payload, cx).map(|()| None),
        _ => Asset::None,
    }))
}

fn material_table(materials: &[Ref], scope: &Scope) -> Table {
    let rows = materials.iter().map(|material| Row {
        cells: vec![scope.label(material.id).into()],
        span: Some(material.span.clone()),
        links: scope.find(material.id).map(|it| ("material", it.address)).into_iter().collect(),
        ..Row::default()
    });
    Table { has_thumbnails: true, ..Table::new(&["Material"], rows) }
}

fn prefab_table(prefabs: &[Prefab], scope: &Scope) -> Table {
    let rows = prefabs.iter().map(|prefab| Row {
        cells: vec![scope.label(prefab.name).into(), scope.label(prefab.node.resource).into()],
        span: Some(prefab.span.clone()),
        links: scope.find(prefab.node.resource).map(|it| ("resource", it.address)).into_iter().collect(),
        ..Row::default()
    });
    Table { has_thumbnails: true, ..Table::new(&["Prefab", "Resource"], rows) }
}
