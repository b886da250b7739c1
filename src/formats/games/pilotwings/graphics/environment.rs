//! `UVEN`: sky, sea and fog. `UVTP`: the textures that night or snow exchange.

use super::read_colour;
use crate::asset::{Asset, Kind, Rgba, Row, Table};
use crate::bytes::cache::Weigh;
use crate::bytes::{Array, Reader, Result, Span};
use crate::formats::Context;
use crate::formats::games::pilotwings::container::form::Stored;
use crate::formats::games::pilotwings::game::{Game, Handle, Parse, Subject};

pub struct Environment {
    pub owner: Handle,
    /// In drawing order.
    pub models: Array<Backdrop>,
    /// Background, fog, and one that is not used.
    pub colours: [Rgba; 3],
    pub colour_fields: Span,
    /// The share of projected depth at which fog starts, if it is on.
    pub fog_start: Option<f32>,
    pub clears_screen: bool,
}

#[derive(Clone, Copy)]
pub struct Backdrop {
    pub model: u16,
    pub keeps_depth_test: bool,
    pub is_fogged: bool,
    pub follows_camera: bool,
}

impl Parse for Environment {
    const TYPE: [u8; 4] = *b"UVEN";

    fn parse(r: &mut Reader, own: &Handle, game: &Game) -> Result<Self> {
        own.stored.read_main(r, |r| {
            let (count, game) = (r.u8("model_count")?, game.clone());
            let models = r.array("models", count.into(), 3, move |r| read_backdrop(r, &game))?;
            let start = r.offset();
            let colours =
                [read_colour(r, "background")?, read_colour(r, "fog")?, read_colour(r, "unused_colour")?];
            let colour_fields = r.since(start);
            r.skip("padding_0x0c", 8)?;
            let [start, end] =
                r.tuple::<f32, _>(("fog_range", "In thousandths of projected depth."), ["start", "end"])?;
            let is_on = r.u8("fog_on")? != 0;
            let fog_start = Some(start / end).filter(|share| is_on && *share > 0.0);
            r.skip("padding_0x1d", 17)?;
            let clears_screen = r.u8(("clears_screen", "To the background colour."))? != 0;
            r.skip(("junk_0x2f", "The game fills these in."), 13)?;
            Ok(Self { owner: own.clone(), models, colours, colour_fields, fog_start, clears_screen })
        })
    }
}

impl Environment {
    /// What lies behind the models. The island skies never clear the screen, and all store the same day-blue
    /// background, so there the fog's colour stands in.
    pub fn backing(&self) -> Rgba {
        let [red, green, blue, _] = self.colours[usize::from(!self.clears_screen)];
        [red, green, blue, u8::MAX]
    }
}

impl Weigh for Environment {
    fn weight(&self) -> usize {
        size_of::<Self>() + self.models.items.weight()
    }
}

fn read_backdrop(r: &mut Reader, game: &Game) -> Result<Backdrop> {
    let model = r.u16("model")?;
    game.link(r, *b"UVMD", model);
    let flags = r.u8("flags")?;
    for (bit, name) in ["depth_test", "far_projection", "fogged", "follows_camera"].into_iter().enumerate() {
        r.last().flag(name, 1 << bit);
    }
    Ok(Backdrop {
        model,
        keeps_depth_test: flags & 1 != 0,
        is_fogged: flags & 4 != 0,
        follows_camera: flags & 8 != 0,
    })
}

/// An environment without models is only its colours.
pub fn kind(stored: &Stored) -> Kind {
    let model_count =
        stored.plain(b"COMM").and_then(|payload| Reader::quietly(&payload, |r| r.u8("model_count")).ok());
    if model_count == Some(0) { Kind::Palette } else { Kind::Scene }
}

/// Pairs of the texture that is asked for and the one that is used.
pub struct Swaps(Array<[u16; 2]>);

impl Swaps {
    pub fn apply(&self, texture: u16) -> u16 {
        self.0.iter().find(|[asked, _]| *asked == texture).map_or(texture, |[_, used]| *used)
    }
}

impl Parse for Swaps {
    const TYPE: [u8; 4] = *b"UVTP";

    fn parse(r: &mut Reader, own: &Handle, game: &Game) -> Result<Self> {
        own.stored.read_main(r, |r| {
            let (count, game) = (r.u16("count")?, game.clone());
            let pairs = r.array("swaps", count.into(), 4, move |r| {
                let mut texture =
                    |name: &'static str| r.u16(name).inspect(|index| game.refer(r, *b"UVTX", *index));
                Ok([texture("asked_for")?, texture("used")?])
            });
            pairs.map(Self)
        })
    }
}

impl Weigh for Swaps {
    fn weight(&self) -> usize {
        self.0.items.weight()
    }
}

pub fn decode_swaps(r: &mut Reader, _: &mut Context, subject: &Subject) -> Result<Asset> {
    let swaps = subject.parse::<Swaps>(r)?;
    let rows = swaps.0.iter().enumerate().map(|(index, &[asked, used])| {
        let link =
            |(name, texture): (&'static str, u16)| Some((name, subject.game.address(*b"UVTX", texture)?));
        Row {
            cells: vec![asked.into(), used.into()],
            span: Some(swaps.0.span_of(index)),
            links: [("used", used), ("asked for", asked)].into_iter().filter_map(link).collect(),
            is_flagged: false,
        }
    });
    Ok(Asset::Table(Table { has_thumbnails: true, ..Table::new(&["asked for", "used"], rows) }))
}
