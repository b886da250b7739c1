//! BOLT libraries: the groups of numbered resources that Merlin's Apprentice and its siblings load.
//!
//! Sources:
//! - BOLTextract, for the tables and both compression schemes: <https://github.com/heinermann/BOLTextract>
//! - beholdnec's ScummVM engine, for the resources: <https://github.com/beholdnec/scummvm-funhouse>

mod guesses;
mod index;
mod layouts;
mod member;
mod pairing;
mod palette;
mod picture;
mod rebuild;
mod scene;
mod sound;
mod survey;
#[cfg(test)]
mod tests;
mod types;

use std::any::Any;
use std::sync::{Arc, OnceLock};

use index::{GroupRecord, Header, Index, MemberRecord, RECORD_BYTES};
use survey::{Members, Survey};

use crate::asset::{Asset, Choice, Kind};
use crate::bytes::{Endian, Error, Field, Layer, Naming, Patches, Reader, Result, Span};
use crate::formats::kit::Resolver;
use crate::formats::platforms::cdi::colours::{Offer, PaletteLibrary};
use crate::formats::platforms::cdi::real_time::title::StreamFile;
use crate::formats::{
    Candidate, Confidence, Content, Context, Entry, Guesses, Identity, Place, Registry, Signature,
};

pub fn register(registry: &mut Registry) {
    registry
        .add_with("bolt", "BOLT library", Confidence::Certain, probe)
        .described_in("bolt.md")
        .mark_release();
    registry.extend(Guesses(guesses::GUESSES));
    registry.extend(Signature { magic: b"BOLT", len: stated_len });
    registry.extend(StreamFile(|head| index::byte_order(head).is_some()));
    registry.extend(PaletteLibrary { ending: ".blt", offers });
}

/// The header ends with the library's size, in the byte order of its machine.
fn stated_len(head: &[u8], available: u64) -> Option<u64> {
    let stored = *head.get(12..)?.first_chunk()?;
    let lens = [u32::from_be_bytes(stored), u32::from_le_bytes(stored)].map(u64::from);
    lens.into_iter().find(|len| (2 * RECORD_BYTES..=available).contains(len))
}

fn probe(candidate: &Candidate) -> Option<Identity> {
    let endian = index::byte_order(candidate.head).or(candidate.is_chosen.then_some(Endian::Big))?;
    let bytes = candidate.bytes.clone();
    Some(Identity::new(Kind::Container, "BOLT", Library { bytes, endian, index: OnceLock::new() }))
}

/// Its palettes, if `place` is a library.
fn offers(place: &dyn Place) -> Vec<Offer> {
    let Some(index) = place.content::<Library>().and_then(|library| library.index().ok()) else {
        return Vec::new();
    };
    let ids = index.members().filter(|member| member.record.kind == types::PALETTE).map(|member| member.id);
    let offers = ids.map(|id| {
        let index = index.clone();
        let unreadable = move || {
            Error::unsupported(
                "bolt.palette.unreadable",
                format!("BOLT member {id} cannot be read as a palette"),
            )
        };
        Offer::new(Choice::new(id, format!("BOLT member {id}")), move || {
            index.palette(id, false).ok_or_else(unreadable)
        })
    });
    offers.collect()
}

struct Library {
    bytes: Layer,
    endian: Endian,
    index: OnceLock<Arc<Index>>,
}

impl Library {
    fn index(&self) -> Result<Arc<Index>> {
        if let Some(index) = self.index.get() {
            return Ok(index.clone());
        }
        let index = Arc::new(Index::read(&self.bytes, self.endian)?);
        Ok(self.index.get_or_init(|| index).clone())
    }

    fn read_tables(&self, r: &mut Reader, cx: &Context) -> Result<Header> {
        let header = r.group("header", |r| {
            let header = Header::read(r)?;
            if header.size > self.bytes.len() {
                r.error("bolt.size", format_args!(
                    "the library should have {} bytes and has {}: it is cut off, or was copied from the disc \
                     at 2048 bytes a sector, which loses part of every sector",
                    header.size,
                    self.bytes.len()
                ));
            }
            Ok(header)
        })?;
        r.group("groups", |r| {
            for group in 0..header.group_count {
                let record = r.group(group, GroupRecord::read)?;
                r.last().means(|| format!("{} members", record.member_count));
                r.last().link(|| cx.place.address().join(format_args!("{group:02X}")));
                if record.extent(&self.bytes).end() > header.size {
                    r.error(
                        "bolt.group.past_end",
                        format_args!("group {group:02X} passes the end of the library"),
                    );
                }
            }
            Ok(())
        })?;
        Ok(header)
    }
}

impl Content for Library {
    fn write_back(&self, _: &mut Context, patches: &mut Patches) -> Result<()> {
        self.index().map_or(Ok(()), |index| rebuild::write_back(&index, patches))
    }

    fn resolver(&self, place: &dyn Place) -> Option<Box<dyn Any>> {
        Some(Box::new(Resolver::new(self.index().ok()?, place)))
    }

    fn is_branch(&self) -> bool {
        true
    }

    fn children(&self, _: &mut Context) -> Result<Vec<Entry>> {
        let index = self.index()?;
        let members =
            Entry::derived("members", Identity::new(Kind::Table, "member-list", Members(index.clone())));
        let groups = index.groups.iter().zip(0..=u8::MAX).map(|(group, number)| {
            let bytes = group.record.extent(&self.bytes).to_layer(format!("group {number:02X}"));
            let content = Group { index: index.clone(), number, record: group.record, bytes: bytes.clone() };
            let entry = Entry::known(
                format!("{number:02X}"),
                bytes,
                Identity::new(Kind::Container, "group", content),
            );
            Entry { caption: Some(format!("{} members", group.members.len())), ..entry }
        });
        Ok([members].into_iter().chain(groups).collect())
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let index = self.index()?;
        let tables = self.bytes.span(0, (1 + 256) * RECORD_BYTES).clipped();
        let header = index.open(r, &tables, |r| self.read_tables(r, cx))?;
        r.group("data", |r| {
            for (number, group) in index.groups.iter().enumerate() {
                r.member(number, &group.record.extent(&self.bytes));
            }
            Ok(())
        })?;
        let slack = self.bytes.all().after(header.size);
        add_unread(r, "padding", &slack);
        cx.fact("Groups", index.groups.len());
        cx.fact("Members", index.members().count());
        let survey = Survey::of(&index, cx.progress)?;
        survey.state(&index, r, cx);
        cx.report(survey.report(&index));
        Ok(Asset::None)
    }
}

struct Group {
    index: Arc<Index>,
    number: u8,
    record: GroupRecord,
    bytes: Layer,
}

impl Content for Group {
    fn is_branch(&self) -> bool {
        true
    }

    fn children(&self, _: &mut Context) -> Result<Vec<Entry>> {
        Ok(self
            .index
            .members_of(self.number)
            .iter()
            .map(|member| member::entry(&self.index, member))
            .collect())
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let table = self.record.table(&self.index.bytes);
        let count = self.record.member_count;
        cx.fact("Members", count);
        self.index.open(r, &self.bytes.span(0, table.len).clipped(), |r| {
            r.lazy_array("members", count, RECORD_BYTES as usize, MemberRecord::read)?;
            r.last().mark_naming(Naming::Alike);
            Ok(())
        })?;
        r.group("data", |r| {
            for member in self.index.members_of(self.number).iter().filter(|it| it.stored.len > 0) {
                let mut span = self.bytes.span(member.stored.start - table.start, member.stored.len);
                if !member.record.is_compressed() && member.record.size < span.len {
                    let slack = span.after(member.record.size);
                    add_unread(r, if slack.len == 1 { "padding" } else { "unknown" }, &slack);
                    span.len = member.record.size;
                }
                r.member(usize::from(member.id.member), &span);
            }
            Ok(())
        })?;
        Ok(Asset::None)
    }
}

/// Names some bytes without loading them.
fn add_unread(r: &mut Reader, name: &'static str, span: &Span) {
    let span = span.clipped();
    if span.len > 0 {
        r.add(Field::opaque(name, span));
    }
}
