//! From payloads to assets.
//!
//! `stage` gathers what a scene needs across records. The other files each shape one kind of thing.

mod curve;
mod facts;
mod guesses;
mod level;
mod mesh;
mod paints;
mod picture;
mod preview;
mod references;
mod shapes;
mod skin;
mod stage;
mod surface;
mod traced;
mod weights;

pub use level::Level;
use stage::Stage;

use super::records::node::Prefab;
use super::records::{Payload, Record, Ref, Version};
use super::scope::{Scope, Target};
use super::types::Type;
use crate::asset::{Asset, Row, Sound, Table};
use crate::bytes::{Reader, Result, Severity};
use crate::codec::gamecube::dsp;
use crate::formats::kit::text::{game_text, looks_like_text};
use crate::formats::{Content, Context};

impl Content for Record {
    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let scope = Scope::of(cx.place);
        let has_summary = r.is_describing();
        if has_summary {
            facts::of_record(self, cx, &scope);
        }
        let build = if self.dialect.version == Version::V175 { "version 1.75" } else { "PlayStation 2" };
        if self.is_foreign() {
            if let Some(misfit) = self.misfit() {
                let message = format!(
                    "the {build} layout is not known, and that of GameCube 1.73 does not fit ({misfit})"
                );
                r.report(Severity::Note, None, message);
                return self.read_opaque(r, &scope).map(|()| Asset::None);
            }
            cx.fact("Layout", format!("unverified for {build}, though it passes every check"));
        } else if self.dialect.version == Version::V173UnderBanner175 {
            cx.fact("Layout", "unverified: the banner says version 1.75, but only the layout of 1.73 fits");
        } else if self.dialect.is_ps2() && self.kind_of() == Some(Type::Bitmap) {
            cx.fact("Layout", format!("unverified for {build}: the order of the texels is a guess"));
        }
        let payload = self.read(r, &scope)?;
        if has_summary {
            facts::of_payload(&payload, cx, &scope);
        }
        let own = Target { record: self.clone(), address: cx.place.address().clone() };
        let mut stage = Stage::new(&scope, cx);
        let needs = payload.needs();
        let asset = show(payload, &own, &mut stage, r, cx);
        references::follow(&stage, needs, r, cx.progress)?;
        stage.report_to(r);
        asset
    }
}

fn show(
    payload: Payload,
    own: &Target,
    stage: &mut Stage,
    r: &mut Reader,
    cx: &mut Context,
) -> Result<Asset> {
    if matches!(payload, Payload::MaterialAnim(_)) {
        stage.guesses.choose_for_tracks(cx)?;
    }
    match payload {
        Payload::Bitmap(bitmap) => picture::show(&bitmap, own, cx),
        Payload::Material(_) | Payload::MaterialAnim(_) if !stage.is_drawn => Ok(Asset::None),
        Payload::Material(_) => preview::of_material(stage, own, payload).map(Asset::Image),
        Payload::MaterialAnim(_) => preview::of_material(stage, own, payload).map(Asset::Sprite),
        Payload::Materials(materials) => Ok(Asset::Table(material_table(&materials, stage.scope))),
        Payload::Prefabs(prefabs) => Ok(Asset::Table(prefab_table(&prefabs, stage.scope))),
        Payload::Sound(sound) if sound.rate > 0 => {
            let decoded = dsp::sound(&sound.frames, sound.coefficients, sound.rate, Some(sound.len))?;
            Ok(Asset::Sound(Sound { loop_range: sound.loop_range, ..decoded }))
        }
        Payload::Text(span) if looks_like_text(&span.read()?) => game_text(r, cx, &span),
        Payload::Mesh(_)
        | Payload::Surface(_)
        | Payload::Spline(_)
        | Payload::Billboard(_)
        | Payload::Sky(_)
        | Payload::Model(_) => stage.scene_of(own, payload, cx).map(Asset::Scene),
        _ => Ok(Asset::None),
    }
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
