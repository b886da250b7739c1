//! `UVLV`: the lists of what to load for a level, a pilot or a menu.

use crate::asset::{Kind, Row, Table};
use crate::bytes::cache::Weigh;
use crate::bytes::{Array, Reader, Result};
use crate::formats::games::pilotwings::container::form::{Stored, Tag, tag_text};
use crate::formats::games::pilotwings::game::{Game, Handle, Parse};

/// Each list's type, its name and the name of its count.
pub const LISTS: [(&Tag, &str, &str); 10] = [
    (b"UVTR", "terras", "terra_count"),
    (b"UVLT", "lights", "light_count"),
    (b"UVEN", "environments", "environment_count"),
    (b"UVMD", "models", "model_count"),
    (b"UVCT", "contours", "contour_count"),
    (b"UVTX", "textures", "texture_count"),
    (b"UVSQ", "sequences", "sequence_count"),
    (b"UVAN", "animations", "animation_count"),
    (b"UVFT", "fonts", "font_count"),
    (b"UVBT", "blits", "blit_count"),
];
pub const TERRAS: usize = 0;
pub const ENVIRONMENTS: usize = 2;
const MODELS: usize = 3;
const ANIMATIONS: usize = 7;

/// In the order of `LISTS`.
pub struct Level(pub Vec<Array<u16>>);

impl Parse for Level {
    const TYPE: Tag = *b"UVLV";

    fn parse(r: &mut Reader, own: &Handle, game: &Game) -> Result<Self> {
        own.stored.read_main(r, |r| read_lists(r, game)).map(Self)
    }
}

impl Weigh for Level {
    fn weight(&self) -> usize {
        self.0.iter().map(|list| list.items.weight()).sum()
    }
}

/// A list places nothing, so one without terrain is only a table.
pub fn kind(stored: &Stored) -> Kind {
    let terra_count =
        stored.plain(b"COMM").and_then(|payload| Reader::quietly(&payload, |r| r.u16("terra_count")).ok());
    if terra_count == Some(0) { Kind::Table } else { Kind::Scene }
}

fn read_lists(r: &mut Reader, game: &Game) -> Result<Vec<Array<u16>>> {
    let lists = LISTS.iter().map(|&(file_type, name, count_name)| {
        let (count, game) = (r.u16(count_name)?, game.clone());
        r.array(name, count.into(), size_of::<u16>(), move |r| {
            r.u16("index").inspect(|index| game.refer(r, *file_type, *index))
        })
    });
    lists.collect()
}

/// The models and the animations of each level that loads both.
pub fn models_with_animations(game: &Game) -> impl Iterator<Item = [Vec<u16>; 2]> {
    let levels = game.indices(Level::TYPE).filter_map(|index| game.load::<Level>(index).ok());
    levels
        .map(|level| [MODELS, ANIMATIONS].map(|list| level.0[list].to_vec()))
        .filter(|[_, it]| !it.is_empty())
}

pub fn table(lists: &[Array<u16>], game: &Game) -> Table {
    let rows = LISTS.iter().zip(lists).flat_map(|(&(file_type, name, _), list)| {
        list.iter().enumerate().map(move |(position, &index)| {
            let link = game.address(*file_type, index);
            Row {
                cells: vec![name.into(), tag_text(*file_type).into(), index.into()],
                span: Some(list.span_of(position)),
                is_flagged: link.is_none() && !game.is_loose(),
                links: link.map(|address| ("asset", address)).into_iter().collect(),
            }
        })
    });
    Table { has_thumbnails: true, ..Table::new(&["list", "type", "index"], rows) }
}
