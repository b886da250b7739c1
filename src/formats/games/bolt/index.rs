//! The header and the tables: where every member lies.

use std::fmt;
use std::sync::Arc;

use crate::bytes::{Endian, Layer, Reader, Result, Span, guess};
use crate::codec::bolt::Scheme;
use crate::formats::kit::{Lookup, Resolver};

/// The size of the header, of a group's record and of a member's.
pub const RECORD_BYTES: u64 = 16;
const STORED_AS_IS: u8 = 0x08;

/// A member's group and its number there, by which resources refer to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id {
    pub group: u8,
    pub member: u8,
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04X}", u16::from_be_bytes([self.group, self.member]))
    }
}

pub struct Header {
    pub group_count: usize,
    pub size: u64,
}

/// Counts are bytes, in which 0 stands for 256.
fn count(r: &mut Reader, name: &'static str) -> Result<usize> {
    let stored = r.u8((name, "0 stands for 256."))?;
    Ok(if stored == 0 { 256 } else { stored.into() })
}

impl Header {
    pub fn read(r: &mut Reader) -> Result<Self> {
        r.tag("magic")?;
        let parts = ["hour", "minute", "second", "fraction", "month", "day", "years_since_1900"];
        let [hour, minute, second, _, month, day, year] = r.tuple::<u8, _>("built", parts)?;
        let year = 1900 + u32::from(year);
        r.last().means(|| format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"));
        Ok(Self { group_count: count(r, "group_count")?, size: r.u32("size")?.into() })
    }
}

#[derive(Clone, Copy)]
pub struct GroupRecord {
    pub member_count: usize,
    stored_size: u64,
    table_offset: u64,
}

impl GroupRecord {
    pub fn read(r: &mut Reader) -> Result<Self> {
        r.u8("flags")?;
        r.tuple::<u8, _>("callbacks", ["load", "free"])?;
        let member_count = count(r, "member_count")?;
        let stored_size = r.u32(("stored_size", "Of the members, without their table."))?.into();
        let table_offset = r.hex::<u32>(("table_offset", "The members' data follows their table."))?.into();
        r.skip("padding", 4)?;
        Ok(Self { member_count, stored_size, table_offset })
    }

    pub fn table(&self, library: &Layer) -> Span {
        library.span(self.table_offset, self.member_count as u64 * RECORD_BYTES)
    }

    /// The table and the data.
    pub fn extent(&self, library: &Layer) -> Span {
        library.span(self.table_offset, self.table(library).len + self.stored_size)
    }
}

#[derive(Clone, Copy)]
pub struct MemberRecord {
    pub flags: u8,
    pub kind: u8,
    pub size: u64,
    pub offset: u64,
}

impl MemberRecord {
    pub fn read(r: &mut Reader) -> Result<Self> {
        let flags = r.hex::<u8>("flags")?;
        r.last().flag(("stored_as_is", "Bit 3. Otherwise the member is compressed."), STORED_AS_IS.into());
        r.last().bits(guess("bank", "Bits 0 and 1: the memory bank to load into."), 0x03);
        r.tuple::<u8, _>("callbacks", ["load", "free"])?;
        let kind = r.u8("type")?;
        r.last().means(|| super::types::type_name(kind));
        let size = r.u32(("size", "After decompression."))?.into();
        let offset = r.hex::<u32>(("offset", "From the start of the library."))?.into();
        r.hex::<u32>(guess("name_hash", "No names are stored."))?;
        Ok(Self { flags, kind, size, offset })
    }

    pub fn is_compressed(&self) -> bool {
        self.flags & STORED_AS_IS == 0
    }
}

pub struct Member {
    pub id: Id,
    pub record: MemberRecord,
    /// Up to the next member or the end of the group, so that no two members share a byte.
    pub stored: Span,
}

pub struct Group {
    pub record: GroupRecord,
    /// Those whose records exist.
    pub members: Vec<Member>,
}

pub struct Index {
    pub bytes: Layer,
    pub endian: Endian,
    pub scheme: Scheme,
    pub groups: Vec<Group>,
}

impl Index {
    /// Whatever of the tables exists. The nodes report what is missing.
    pub fn read(bytes: &Layer, endian: Endian) -> Result<Self> {
        let header = Reader::quietly(&bytes.span(0, RECORD_BYTES), Header::read)?;
        let table = bytes.span(RECORD_BYTES, header.group_count as u64 * RECORD_BYTES);
        let mut groups = Vec::new();
        for (record, group) in records(&table, endian, GroupRecord::read)?.into_iter().zip(0..=u8::MAX) {
            let data = record.table(bytes).end()..record.extent(bytes).end();
            let records = records(&record.table(bytes), endian, MemberRecord::read).unwrap_or_default();
            let members = records.into_iter().zip(0..=u8::MAX).map(|(record, member)| {
                let len = if data.contains(&record.offset) { data.end - record.offset } else { 0 };
                Member { id: Id { group, member }, record, stored: bytes.span(record.offset, len) }
            });
            groups.push(Group { record, members: members.collect() });
        }
        end_members_at_the_next(&mut groups);
        let scheme = likeliest_scheme(&groups);
        Ok(Self { bytes: bytes.clone(), endian, scheme, groups })
    }

    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.groups.iter().flat_map(|group| &group.members)
    }

    pub fn members_of(&self, group: u8) -> &[Member] {
        self.groups.get(usize::from(group)).map_or(&[], |group| &group.members)
    }

    pub fn member(&self, id: Id) -> Option<&Member> {
        self.members_of(id.group).get(usize::from(id.member))
    }

    /// A member's expanded bytes. Nothing is read yet.
    pub fn content(&self, Member { id, record, stored }: &Member) -> Layer {
        if record.is_compressed() {
            stored.clipped().unpacked(format!("{id} expanded"), record.size, self.scheme)
        } else {
            stored.sub(0, record.size.min(stored.len)).to_layer(id.to_string())
        }
    }

    /// Reads `span` in the library's byte order.
    pub fn open<T>(
        &self,
        r: &mut Reader,
        span: &Span,
        read: impl FnOnce(&mut Reader) -> Result<T>,
    ) -> Result<T> {
        r.open(span, |r| {
            r.set_endian(self.endian);
            read(r)
        })
    }

    /// Parses a member for another's sake, keeping no fields.
    pub fn parse<T>(&self, member: &Member, read: impl FnOnce(&mut Reader) -> Result<T>) -> Result<T> {
        let content = self.content(member);
        self.open(&mut Reader::silent(&content), &content.all(), read)
    }
}

impl Lookup for Index {
    type Id = Id;
    type Item = Member;

    fn get(&self, id: Id) -> Option<&Member> {
        self.member(id)
    }

    fn path(member: &Member) -> impl fmt::Display {
        format!("{:02X}/{}", member.id.group, member.id)
    }
}

/// A member that is being decoded, and the library around it.
pub struct Subject<'a> {
    pub index: &'a Arc<Index>,
    pub member: &'a Member,
    pub library: &'a Resolver<Index>,
}

/// The whole records of `table` that exist.
fn records<T>(table: &Span, endian: Endian, read: fn(&mut Reader) -> Result<T>) -> Result<Vec<T>> {
    Reader::quietly(&table.clipped(), |r| {
        r.set_endian(endian);
        (0..r.remaining() / RECORD_BYTES as usize).map(|_| read(r)).collect()
    })
}

fn end_members_at_the_next(groups: &mut [Group]) {
    let stored = groups.iter_mut().flat_map(|group| &mut group.members).map(|member| &mut member.stored);
    let mut by_offset: Vec<_> = stored.filter(|span| span.len > 0).collect();
    by_offset.sort_by_key(|span| span.start);
    let mut next = u64::MAX;
    for span in by_offset.into_iter().rev() {
        span.len = span.len.min(next - span.start);
        next = span.start;
    }
}

/// Nothing in a library names its scheme, so the first few members vote.
fn likeliest_scheme(groups: &[Group]) -> Scheme {
    const VOTERS: usize = 16;
    let members = groups.iter().flat_map(|group| &group.members);
    let voters: Vec<_> = (members.filter(|member| member.record.is_compressed()).take(VOTERS))
        .filter_map(|member| Some((member.stored.read().ok()?, member.record.size as usize)))
        .collect();
    let votes =
        |scheme: Scheme| voters.iter().filter(|(packed, len)| scheme.verify(packed, *len).is_ok()).count();
    if votes(Scheme::Early) > votes(Scheme::Late) { Scheme::Early } else { Scheme::Late }
}

/// The byte order of a library that starts with `head`, if it is one. The DOS ports are little-endian.
pub fn byte_order(head: &[u8]) -> Option<Endian> {
    const FIRST_TABLE_OFFSET: usize = 24;
    let stored = *head.strip_prefix(b"BOLT").and(head.get(FIRST_TABLE_OFFSET..))?.first_chunk()?;
    let (big, little) = (u32::from_be_bytes(stored), u32::from_le_bytes(stored));
    // The first table follows at most 256 group records, so the right reading is the small one.
    let is_plausible = (2 * RECORD_BYTES..1 << 24).contains(&big.min(little).into());
    is_plausible.then_some(if little < big { Endian::Little } else { Endian::Big })
}
