//! One member of a library: its checks, and the reader for its type.

use std::sync::Arc;

use super::index::{Id, Index, Member, Subject};
use super::layouts::Layout;
use super::types::{BUTTONS, COLOURS, PALETTE, PICTURE, SCENE, SOUND, SOUND_MAP, SPRITES};
use super::{palette, picture, scene, sound, types};
use crate::asset::{Asset, Kind};
use crate::bytes::{Error, Layer, Reader, Result, Severity};
use crate::formats::kit::Resolver;
use crate::formats::{Content, Context, Entry, Identity};

pub fn entry(index: &Arc<Index>, member: &Member) -> Entry {
    let (kind, size) = (member.record.kind, member.record.size);
    let has_records = size > 0 && Layout::of(kind).is_some_and(|layout| layout.fits_size(size));
    let asset_kind = match kind {
        PICTURE if size > picture::HEADER_BYTES => Kind::Image,
        SPRITES | BUTTONS | SCENE if has_records => Kind::Image,
        PALETTE => Kind::Palette,
        COLOURS if has_records => Kind::Palette,
        SOUND | SOUND_MAP => Kind::Sound,
        _ => Kind::Data,
    };
    let bytes = index.content(member);
    let content = Resource { index: index.clone(), id: member.id, bytes: bytes.clone() };
    let identity = Identity::new(asset_kind, types::type_name(kind), content);
    let caption = Some(identity.type_name.to_string());
    Entry { caption, ..Entry::known(member.id.to_string(), bytes, identity) }
}

impl Member {
    /// Whether the stored bytes are all there, and can be what the table says.
    pub fn check_extent(&self) -> Result<()> {
        let (stored, size) = (&self.stored, self.record.size);
        let message = if stored.len == 0 && size > 0 {
            format!("its offset, {:#X}, is outside its group's data or is another member's", stored.start)
        } else if stored.clipped().len < stored.len {
            format!("the library ends after {} of its {} stored bytes", stored.clipped().len, stored.len)
        } else if !self.record.is_compressed() && size > stored.len {
            format!("it should have {size} bytes, but the next member starts after {}", stored.len)
        } else {
            return Ok(());
        };
        Err(Error::damaged("bolt.member.extent", message).at(stored.clipped()))
    }
}

struct Resource {
    index: Arc<Index>,
    id: Id,
    bytes: Layer,
}

impl Content for Resource {
    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let library = Resolver::around(cx.place);
        let (Some(member), Some(library)) = (self.index.member(self.id), library) else {
            return Ok(Asset::None);
        };
        member.check_extent()?;
        if member.record.is_compressed() {
            let stored = &member.stored;
            cx.fact("Compressed", format_args!("{} bytes to {}", self.bytes.len(), stored.len));
        }
        let subject = Subject { index: &self.index, member, library: &library };
        self.index.open(r, &self.bytes.all(), |r| match member.record.kind {
            PICTURE => picture::decode(r, cx, &subject),
            PALETTE => palette::decode(r, cx),
            SOUND | SOUND_MAP => sound::decode(r, cx),
            _ => decode_records(r, cx, &subject),
        })
    }
}

fn decode_records(r: &mut Reader, cx: &mut Context, subject: &Subject) -> Result<Asset> {
    let kind = subject.member.record.kind;
    let Some(layout) = Layout::of(kind) else {
        r.rest("unknown");
        return Ok(Asset::None);
    };
    let span = r.ahead();
    let records = match layout.test(subject.index, subject.member)? {
        Ok(records) => records,
        Err(reason) => {
            r.report(
                "bolt.member.layout",
                Severity::Note,
                Some(span),
                format_args!("the layout of type {kind} does not fit: {reason}"),
            );
            r.rest("unknown");
            return Ok(Asset::None);
        }
    };
    layout.read(r, subject.library)?;
    match kind {
        COLOURS => palette::plain(&span),
        SPRITES | BUTTONS | SCENE if !records.is_empty() => scene::draw(r, cx, subject, &records),
        _ => Ok(Asset::None),
    }
}
