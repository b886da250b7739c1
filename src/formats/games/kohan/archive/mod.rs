//! TGW and TGX archives: the game's own data and a mod's, in one layout, without compression.

mod write;

pub use write::pack;

use crate::asset::Asset;
use crate::bytes::{Array, Endian, Field, Layer, Patches, Reader, Result, Severity, Span, limits};
use crate::formats::kit::{Tree, sharing};
use crate::formats::{Content, Context, Entry, Identity};

const TGX_MAGIC: u32 = 0x0001_000F;
const TGW_MAGIC: u32 = 0x0001_000C;
const SIGNATURE: u32 = 0xFA7E_843F;
const HEADER_BYTES: u64 = 0x74;
const LENGTH_AT: usize = 0x14;
/// Of the name, length and position tables.
const ROW_BYTES: [usize; 3] = [104, 20, 8];
/// Members start on multiples of this.
const ALIGNMENT: u64 = 0x800;

pub fn type_name(head: &[u8]) -> Option<&'static str> {
    let [magic, _, signature, ..] = head.as_chunks().0 else { return None };
    match (u32::from_le_bytes(*magic), u32::from_le_bytes(*signature)) {
        (TGX_MAGIC, SIGNATURE) => Some("TGX"),
        (TGW_MAGIC, SIGNATURE) => Some("TGW"),
        _ => None,
    }
}

/// The length that the archive whose header starts `head` says it has.
pub fn archive_len(head: &[u8]) -> Option<u64> {
    let len = u32::from_le_bytes(*head.get(LENGTH_AT..)?.first_chunk()?).into();
    type_name(head).map(|_| len).filter(|len| *len >= HEADER_BYTES)
}

pub struct Archive(pub Layer);

impl Content for Archive {
    fn is_branch(&self) -> bool {
        true
    }

    fn children(&self, _: &mut Context) -> Result<Vec<Entry>> {
        let members = self.read_directory(&mut Reader::silent(&self.0)).map(|it| it.members);
        Ok(self.arrange(&members.unwrap_or_default()).0.into_entries())
    }

    fn write_back(&self, cx: &mut Context, patches: &mut Patches) -> Result<()> {
        self.write(cx, patches)
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let Directory { header, members, end } = self.read_directory(r)?;
        cx.fact("Members", members.len());
        cx.fact("Version", version_text(header.version));
        if !header.mod_id.is_empty() {
            cx.fact("Mod", &header.mod_id);
        }
        let mut placed: Vec<_> = members.iter().zip(self.arrange(&members).1).enumerate().collect();
        placed.sort_by_key(|(_, (member, _))| member.span.start);
        r.group("members", |r| {
            let mut reached = end;
            for (index, (member, path)) in placed {
                let gap = member.span.start.saturating_sub(reached);
                if (1..=ALIGNMENT).contains(&gap) {
                    r.add(Field::opaque("padding", self.0.span(reached, gap).clipped()));
                }
                r.open(&member.span.sub(0, 0).clipped(), |r| {
                    r.member(index, &member.span);
                    r.last().means(|| &member.path).link(|| cx.place.address().join(path));
                    Ok(())
                })?;
                reached = reached.max(member.span.end());
            }
            Ok(())
        })?;
        let (checksum, checksum_field) = header.checksum;
        if checksum == 0 {
            cx.fact("Checksum", "not set");
        } else if self.xor_of_words(cx)? == 0 {
            cx.verdict("Checksum", "matches", true);
        } else if self.0.is_edited() && !checksum_field.is_edited() {
            cx.fact("Checksum", "set when the edits are saved");
        } else {
            r.report(
                "tgx.checksum",
                Severity::Note,
                Some(checksum_field),
                "the checksum is wrong, which the game ignores",
            );
        }
        Ok(Asset::None)
    }
}

struct Header {
    version: u32,
    checksum: (u32, Span),
    mod_id: String,
    /// The offset and count of the name, length and position tables.
    tables: [[u32; 2]; 3],
}

struct Directory {
    header: Header,
    members: Vec<Member>,
    /// Where the last table ends.
    end: u64,
}

struct Member {
    path: String,
    span: Span,
    /// Its row of the name table.
    row: Span,
    /// Its row of the other two.
    index: u32,
    /// Whether the header or another member has some of its bytes.
    is_shared: bool,
}

impl Member {
    fn layer(&self) -> Layer {
        self.span.to_layer(self.path.rsplit(['\\', '/']).next().unwrap_or_default())
    }
}

struct Name {
    path: String,
    length: u32,
    index: u32,
}

impl Archive {
    fn read_directory(&self, r: &mut Reader) -> Result<Directory> {
        r.set_endian(Endian::Little);
        let header = r.open(&self.0.span(0, HEADER_BYTES).clipped(), |r| r.group("header", read_header))?;
        let [names, lengths, positions] = header.tables;
        let names = self.read_table(r, "names", names, ROW_BYTES[0], read_name)?;
        let lengths = r.attempt(|r| self.read_table(r, "lengths", lengths, ROW_BYTES[1], read_length));
        let positions = self.read_table(r, "positions", positions, ROW_BYTES[2], read_position)?;
        let mut members = Vec::with_capacity(names.len());
        for (row, Name { path, length, index }) in names.iter().enumerate() {
            let mut complain = |message: String| {
                r.report("tgx.member.extent", Severity::Error, Some(names.span_of(row)), message);
            };
            let Some(&[start, end]) = positions.get(*index as usize) else {
                complain(format!("{path:?} has index {index}, but there are {} positions", positions.len()));
                continue;
            };
            let span = self.0.span(start.into(), end.saturating_sub(start).into());
            if end.checked_sub(start) != Some(*length) {
                complain(format!("{path:?} is {length} bytes long, but lies from {start:#X} to {end:#X}"));
            } else if span.clipped().len < span.len {
                complain(format!("{path:?} ends at {end:#X}, past the end of the archive"));
            }
            members.push(Member {
                path: path.clone(),
                span,
                row: names.span_of(row),
                index: *index,
                is_shared: false,
            });
        }
        mark_shared(r, &mut members);

        let end = names.span.end().max(positions.span.end()).max(lengths.map_or(0, |it| it.span.end()));
        Ok(Directory { header, members, end })
    }

    fn read_table<T: 'static>(
        &self,
        r: &mut Reader,
        name: &'static str,
        [offset, count]: [u32; 2],
        stride: usize,
        read: fn(&mut Reader) -> Result<T>,
    ) -> Result<Array<T>> {
        limits::MEMBERS.check(count.into())?;
        let span = self.0.span(offset.into(), u64::from(count) * stride as u64);
        // The three tables list the same members, which are charged once.
        self.0.all().charge_members(span.clipped().len as usize / stride)?;
        r.open(&span.clipped(), |r| r.array(name, count as usize, stride, read))
    }

    /// The members in their folders, and the path that each has there.
    fn arrange(&self, members: &[Member]) -> (Tree, Vec<String>) {
        let lens = members.iter().map(|member| member.span.clipped().len);
        let (mut tree, charged) =
            (Tree::default(), sharing::charge_surplus(&self.0.all(), self.0.len(), lens));
        let entries = members.iter().map(|it| match charged.clone() {
            Err(error) if it.is_shared => Entry::derived(&it.path, Identity::failed(error)),
            _ => sharing::entry(&it.path, it.layer(), it.is_shared),
        });
        let paths = entries.map(|entry| tree.insert_path(entry)).collect();
        (tree, paths)
    }

    fn xor_of_words(&self, cx: &Context) -> Result<u32> {
        const BLOCK: u64 = 1 << 20;
        self.0.all().blocks(BLOCK).try_fold(0, |sum, block| {
            cx.progress.check()?;
            Ok(sum ^ xor_of_words(&block.read()?))
        })
    }
}

fn xor_of_words(bytes: &[u8]) -> u32 {
    let (words, rest) = bytes.as_chunks();
    let last = rest.iter().rev().fold(0, |word, byte| word << 8 | u32::from(*byte));
    words.iter().fold(last, |sum, word| sum ^ u32::from_le_bytes(*word))
}

fn mark_shared(r: &mut Reader, members: &mut [Member]) {
    let mut by_offset: Vec<_> = members.iter_mut().filter(|member| member.span.len > 0).collect();
    by_offset.sort_by_key(|member| member.span.start);
    let mut reached = HEADER_BYTES;
    for member in by_offset {
        member.is_shared = member.span.start < reached;
        reached = reached.max(member.span.end());
        if member.is_shared {
            sharing::report(r, "tgx.member.overlap", &member.row, &member.path, "other data");
        }
    }
}

fn version_text(version: u32) -> String {
    let text = format!("{}.{}.{}", version / 1_000_000, version / 10_000 % 100, version / 100 % 100);
    match version % 100 {
        0 => text,
        last => format!("{text}.{last}"),
    }
}

fn read_header(r: &mut Reader) -> Result<Header> {
    let magic = r.hex::<u32>("magic")?;
    r.last().means(|| if magic == TGX_MAGIC { "TGX, a mod" } else { "TGW, the game's data" });
    r.u32(("unknown_0x04", "0x1F in the games' own archives."))?;
    r.hex::<u32>("signature")?;
    let version = r.u32(("version", "Pairs of decimal digits."))?;
    r.last().means(|| version_text(version));
    let checksum = (r.hex::<u32>(("checksum", "Makes the XOR of all the file's words 0."))?, r.last_span());
    let (length, actual) = (r.u32(("length", "Of the archive."))?, r.layer().len());
    if u64::from(length) != actual {
        r.warn("tgx.size", format_args!("the archive should have {length} bytes, but has {actual}"));
    }
    r.skip("unknown_0x18", 12)?;
    let mod_id = r.text("mod_id", 4)?;
    r.skip("unknown_0x28", 20)?;
    let mut table = |name| r.tuple::<u32, _>(name, ["offset", "count"]);
    let tables = [table("name_table")?, table("length_table")?, table("position_table")?];
    r.skip("unknown_0x54", 32)?;
    Ok(Header { version, checksum, mod_id, tables })
}

fn read_name(r: &mut Reader) -> Result<Name> {
    let path = r.text("path", 80)?;
    let (hash, expected) = (r.hex::<u32>(("path_hash", "Of the path in upper case."))?, path_hash(&path));
    if hash != expected && path.is_ascii() {
        r.warn("tgx.name.hash", format_args!("{path:?} hashes to {expected:#X}, not {hash:#X}"));
    }
    let length = r.u32("length")?;
    r.u32(("unknown_0x58", "Always 1."))?;
    let index = r.u32(("index", "The row of the length and position tables."))?;
    r.u32(("header_offset", "Set only for sounds in the games' own archives."))?;
    r.u32(("header_length", "Set only for sounds in the games' own archives."))?;
    Ok(Name { path, length, index })
}

fn read_length(r: &mut Reader) -> Result<()> {
    r.skip(("unknown_0x00", "Always 0."), 8)?;
    r.u32("length")?;
    r.u32(("unknown_0x0c", "Always 1."))?;
    r.u32("index").map(drop)
}

fn read_position(r: &mut Reader) -> Result<[u32; 2]> {
    let start = r.hex::<u32>("start")?;
    let end = r.hex::<u32>(("end", "Past the last byte."))?;
    Ok([start, end])
}

fn path_hash(path: &str) -> u32 {
    let mut letters = path.bytes().map(|letter| u32::from(letter.to_ascii_uppercase()));
    let first = letters.next().unwrap_or(0) << 8;
    letters.zip(0..).fold(first, |hash, (letter, index)| {
        hash.wrapping_add((hash >> 4).wrapping_mul(letter)).wrapping_add(index)
    })
}
