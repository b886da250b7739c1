//! Palette members, and the user's choice among them.

use super::index::{Id, Index, Subject};
use super::pairing::Pairing;
use super::types::PALETTE;
use crate::asset::{Asset, Choice, Palette};
use crate::bytes::{Reader, Result, Span};
use crate::codec::cdi::palette::{read_program, read_triples};
use crate::formats::Context;

/// A palette of 256 entries holds the back plane's colours and then the front plane's.
const PLANE_ENTRIES: usize = 128;

enum Body {
    Triples { first: usize, count: usize },
    Program,
}

/// Reads the header, and gives the body's shape if its size agrees.
fn read_header(r: &mut Reader) -> Result<Option<Body>> {
    const HEADER_BYTES: usize = 6;
    if r.remaining() < HEADER_BYTES {
        return Ok(None);
    }
    r.u16(("target", "2 is one plane. 0 is both, the back plane first."))?;
    let (first, last) = (usize::from(r.u16("first")?), usize::from(r.u16("last")?));
    Ok(match (first..last + 1).len() {
        count if count == 0 || last >= 2 * PLANE_ENTRIES => None,
        count if r.remaining() == 3 * count => Some(Body::Triples { first, count }),
        // A program may also select up to four banks.
        count if (4 * count..=4 * (count + 4)).contains(&r.remaining()) => Some(Body::Program),
        _ => None,
    })
}

pub fn coding_name(r: &mut Reader) -> Result<Option<&'static str>> {
    Ok(read_header(r)?.map(|body| if matches!(body, Body::Program) { "instructions" } else { "triples" }))
}

pub fn decode(r: &mut Reader, cx: &mut Context) -> Result<Asset> {
    Ok(match read_header(r)? {
        Some(Body::Triples { first, count }) => Asset::Palette(read_triples(r, first, count)?),
        Some(Body::Program) => {
            cx.fact("Stored as", "display instructions (a guess)");
            Asset::Palette(read_program(r, r.remaining())?)
        }
        None => {
            r.rest("unknown");
            r.note("bolt.palette.size", "the size does not fit the palette's first and last entries");
            Asset::None
        }
    })
}

/// Triples with no header.
pub fn plain(span: &Span) -> Result<Asset> {
    Reader::quietly(span, |r| read_triples(r, 0, r.remaining() / 3)).map(Asset::Palette)
}

impl Index {
    /// The colours that a palette member gives one plane, if it passes its test.
    pub fn palette(&self, id: Id, is_front: bool) -> Option<Palette> {
        let member = self.member(id).filter(|member| member.record.kind == PALETTE)?;
        let read = |r: &mut Reader| match read_header(r)? {
            Some(Body::Triples { first, count })
                if first >= PLANE_ENTRIES || (is_front && first + count > PLANE_ENTRIES) =>
            {
                let of_back_plane = PLANE_ENTRIES.saturating_sub(first);
                r.skip("back_plane", 3 * of_back_plane)?;
                read_triples(r, first + of_back_plane - PLANE_ENTRIES, count - of_back_plane).map(Some)
            }
            Some(Body::Triples { first, count }) => read_triples(r, first, count).map(Some),
            Some(Body::Program) => read_program(r, r.remaining()).map(Some),
            None => Ok(None),
        };
        self.parse(member, read).ok()?
    }
}

/// Declares the palette options of a picture, and states the outcome. `None` is grey.
pub fn choose(
    r: &mut Reader,
    cx: &mut Context,
    Subject { index, member, .. }: &Subject,
) -> Result<Option<Palette>> {
    let paired = index.palette_of(member.id);
    let offer = |cx: &mut Context, from_every_group: bool| {
        let groups = if from_every_group { 0..=u8::MAX } else { member.id.group..=member.id.group };
        let members = groups.flat_map(|group| index.members_of(group));
        let ids: Vec<Id> = members.filter(|it| it.record.kind == PALETTE).map(|it| it.id).collect();
        let automatic = paired.map_or("Automatic".to_owned(), |it| format!("Automatic ({})", it.palette));
        let choices = [Choice::new("auto", automatic), Choice::new("grey", "Grey")];
        let choices = choices
            .into_iter()
            .chain(ids.iter().map(Id::to_string).map(|id| Choice::new(id.as_str(), id.as_str())));
        cx.choice("palette", "Palette", choices.collect(), 0).map(|chosen| match chosen {
            0 => paired,
            1 => None,
            _ => Some(Pairing { palette: ids[chosen - 2], is_front: false, reason: "chosen" }),
        })
    };
    // A library has hundreds of palettes and thousands of pictures, so the long list is made on request.
    let from_every_group = cx.switch("all-palettes", "List all palettes", false)?;
    let pairing = offer(cx, from_every_group).or_else(|_| offer(cx, true))?;
    let palette = pairing.and_then(|it| index.palette(it.palette, it.is_front));
    pairing.and_then(|it| index.member(it.palette)).inspect(|it| r.depends_on(&it.stored));
    match (pairing, &palette) {
        (Some(it), Some(_)) => cx.fact("Palette", format_args!("{} ({})", it.palette, it.reason)),
        (Some(it), None) => cx.fact("Palette", format_args!("grey, as {} cannot be read", it.palette)),
        (None, _) => cx.fact("Palette", "grey"),
    }
    Ok(palette)
}
