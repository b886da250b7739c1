//! Compares a US ROM with the figures that others have published about it.
//!
//! This is how an owner of the game can tell whether the program reads the real thing rightly.

use std::fmt::Display;

use glam::Vec3;

use super::container::form::{Tag, tag_text};
use super::container::system::System;
use super::container::table::Layout;
use super::game::{Game, Parse};
use super::gameplay::flight::Flight;
use super::gameplay::island::Fixtures;
use super::gameplay::mission::Mission;
use super::gameplay::text::Strings;
use super::graphics::blit::Blit;
use super::graphics::font::Font;
use super::graphics::sequence::Sequence;
use super::graphics::terra::Terra;
use super::graphics::texture::Texture;
use crate::bytes::{Reader, Severity};
use crate::formats::Context;

/// What the label of each verdict starts with.
pub const LABEL: &str = "US release, ";
/// Each type's number of files, and where the first lies.
#[rustfmt::skip]
const FILES: [(&Tag, usize, u64); 20] = [
    (b"UVSY", 1, 0x0D_F5B0), (b"UVEN", 1, 0x0D_F5F8), (b"UVLT", 1, 0x0D_FD70), (b"UVTR", 1, 0x0D_FD88),
    (b"UVLV", 1, 0x0E_2028), (b"UVSQ", 1, 0x0E_4FA8), (b"UVTP", 1, 0x0E_5030), (b"UVMD", 363, 0x0E_5138),
    (b"UVCT", 101, 0x1B_B0AC), (b"UVTX", 463, 0x24_0100), (b"UVAN", 115, 0x30_85DC), (b"UVFT", 9, 0x32_C3F8),
    (b"UPWL", 4, 0x33_020C), (b"SPTH", 8, 0x34_2B7C), (b"UPWT", 61, 0x34_2E2C), (b"ADAT", 1, 0x35_C08C),
    (b"3VUE", 12, 0x36_E754), (b"PDAT", 25, 0x37_F434), (b"UVBT", 102, 0x44_D494), (b"UVSX", 1, 0x4B_577C),
];
const CHUNKS: [(&Tag, usize); 6] =
    [(b"UVEN", 24), (b"UVLT", 0), (b"UVTR", 10), (b"UVLV", 136), (b"UVSQ", 1), (b"UVTP", 7)];
const GRIDS: [(usize, &str); 5] = [
    (0, "2 × 2 cells of 600"),
    (1, "8 × 8 cells of 512"),
    (3, "8 × 5 cells of 1000"),
    (7, "2 × 5 cells of 1000"),
    (9, "1 × 1 cells of 6000"),
];
/// The first gyrocopter test, which is file 1097 of the table.
const SAMPLE_MISSION: usize = 34;
/// After the credits' camera path.
const FIRST_DEMO: usize = 1;

struct Audit<'a, 'b> {
    cx: &'a mut Context<'b>,
    game: &'a Game,
    checked: usize,
    failed: usize,
}

impl Audit<'_, '_> {
    fn expect(&mut self, label: impl Display, found: impl ToString, published: impl ToString) {
        let (found, published) = (found.to_string(), published.to_string());
        let passed = found == published;
        let value = if passed { found } else { format!("{found}; published: {published}") };
        self.cx.verdict(format!("{LABEL}{label}"), value, passed);
        self.checked += 1;
        self.failed += usize::from(!passed);
    }

    fn expect_asset<T: Parse>(&mut self, index: usize, published: &str, describe: impl Fn(&T) -> String) {
        let found =
            self.game.load::<T>(index).map_or_else(|error| error.to_string(), |asset| describe(&asset));
        self.expect(format!("{}/{index}", tag_text(T::TYPE)), found, published);
    }

    fn layout(&mut self, layout: &Layout) {
        let table = layout
            .table
            .as_ref()
            .map_or("none".to_owned(), |it| format!("{:#X} to {:#X}", it.start, it.end()));
        self.expect("file table", table, "0xDE720 to 0xDF5A4");
        let end = layout.files.last().map_or(0, |last| last.span.end());
        self.expect("files", format!("{} up to {end:#X}", layout.files.len()), "1272 up to 0x618B6C");
        for (tag, count, start) in FILES {
            let mut files = layout.files.iter().filter(|file| file.file_type == *tag).peekable();
            let first = files.peek().map_or(0, |first| first.span.start);
            let label = format!("{} files", tag_text(*tag));
            self.expect(
                label,
                format!("{} from {first:#X}", files.count()),
                format!("{count} from {start:#X}"),
            );
        }
        for (tag, count) in CHUNKS {
            self.expect(format!("{} assets", tag_text(*tag)), self.game.indices(*tag).count(), count);
        }
    }

    fn graphics(&mut self) {
        let system = "version 13, counts [363, 101, 463, 24, 0, 10, 1, 136, 115, 9, 0, 111, 0, 7]";
        self.expect_asset(0, system, |it: &System| format!("version {}, counts {:?}", it.version, it.counts));
        for (index, grid) in GRIDS {
            self.expect_asset(index, grid, |it: &Terra| {
                format!("{} × {} cells of {}", it.grid.x, it.grid.y, it.cell_size.x)
            });
        }
        self.expect_asset(26, "64 × 64, second texture 26", |it: &Texture| {
            let second = it.body.second_texture.map_or("none".to_owned(), |index| index.to_string());
            format!("{} × {}, second texture {second}", it.picture.size.x, it.picture.size.y)
        });
        self.expect_asset(0, "RGBA16, 83 × 16 in tiles of 100 × 20", |Blit { texels, .. }: &Blit| {
            let (size, tile) = (texels.size, texels.tile_size);
            format!("{}, {} × {} in tiles of {} × {}", texels.format.name(), size.x, size.y, tile.x, tile.y)
        });
        self.expect_asset(0, "IA4, 44 glyphs", |it: &Font| {
            format!("{}, {} glyphs", it.format.name(), it.glyphs.len())
        });
        self.expect_asset(0, "16 textures from 69 at rate 20", |it: &Sequence| {
            format!(
                "{} textures from {} at rate {}",
                it.frames.len(),
                it.frames.first().map_or(0, |it| it.0),
                it.rate
            )
        });
    }

    fn gameplay(&mut self) {
        self.expect_asset(
            0,
            "counts [43, 0, 1, 3, 0, 4, 1], pad site at -168, -252, 10",
            |Fixtures(objects)| {
                let pad = place(objects.of_sort(b"LPAD").next().map(|pad| pad.position));
                format!("counts {:?}, pad site at {pad}", objects.counts().collect::<Vec<_>>())
            },
        );
        let mission = "E_GC_1: Beginner gyrocopter, test 1, 3 rings from -294, 175, 55";
        self.expect_asset(SAMPLE_MISSION, mission, |it: &Mission| {
            let rings: Vec<Vec3> = it.objects.of_sort(b"RNGS").map(|ring| ring.position).collect();
            format!(
                "{}: {}, {} rings from {}",
                it.id.escape_debug(),
                it.conditions.test,
                rings.len(),
                place(rings.first().copied())
            )
        });
        self.expect_asset(FIRST_DEMO, "360 samples at 6 a second from -41, -406, 10", |it: &Flight| {
            format!(
                "{} samples at {} a second from {}",
                it.samples.len(),
                it.rate,
                place(it.samples.first().map(|it| it.position))
            )
        });
        self.expect_asset(0, "439 strings", |it: &Strings| format!("{} strings", it.0.len()));
    }
}

fn place(point: Option<Vec3>) -> String {
    point.map_or("nowhere".to_owned(), |it| format!("{:.0}, {:.0}, {:.0}", it.x, it.y, it.z))
}

pub fn compare(r: &mut Reader, cx: &mut Context, layout: &Layout, game: &Game) {
    let mut audit = Audit { cx, game, checked: 0, failed: 0 };
    audit.layout(layout);
    audit.graphics();
    audit.gameplay();
    let Audit { checked, failed, .. } = audit;
    cx.verdict(
        "Published figures of the US release",
        format!("{} of {checked} match", checked - failed),
        failed == 0,
    );
    if failed > 0 {
        let message = format!(
            "{failed} of {checked} published figures of the US release differ; if the ROM is not patched, please report it"
        );
        r.report("pw64.audit", Severity::Warning, None, message);
    }
}
