//! 7z archives, through `sevenz-rust2`. A block is one stream, and holds the data of one or many members.
//!
//! Sources:
//! - `DOC/7zFormat.txt` of the LZMA SDK: <https://www.7-zip.org/sdk.html>

use std::collections::BTreeSet;
use std::io::{self, BufReader, Write};
use std::sync::{Arc, OnceLock};

use sevenz_rust2::{Archive, BlockDecoder, EncoderMethod, Error as Failure, Password};

use super::{record_bytes, unpacked};
use crate::asset::{Asset, Kind};
use crate::bytes::limits::Limit;
use crate::bytes::{Endian, Error, Layer, Reader, Result, Severity, Span};
use crate::formats::kit::Tree;
use crate::formats::{Candidate, Content, Context, Entry, Identity};

pub const SIGNATURE: &[u8; 6] = b"7z\xBC\xAF\x27\x1C";
const START_BYTES: u64 = 32;
const INPUT_BYTES: usize = 1 << 16;
/// The library holds the header and the dictionary that it is packed with to the same limit.
const HEADER_KIB: Limit = Limit {
    code: "limit.7z.header_kib",
    name: "KiB of memory for the header of a 7z archive",
    max: 24 << 10,
};
const DICTIONARY_KIB: Limit =
    Limit { code: "limit.7z.dictionary_kib", name: "KiB of memory for unpacking a 7z block", max: 520 << 10 };

/// The methods that are named by the library, but that this build of it does not decode.
const LACKING: [EncoderMethod; 6] = [
    EncoderMethod::ZSTD,
    EncoderMethod::BROTLI,
    EncoderMethod::LZ4,
    EncoderMethod::LZS,
    EncoderMethod::LIZARD,
    EncoderMethod::DEFLATE64,
];

pub fn probe(candidate: &Candidate) -> Option<Identity> {
    let archive = SevenZip { file: candidate.bytes.clone(), header: OnceLock::new() };
    candidate.head.starts_with(SIGNATURE).then(|| Identity::new(Kind::Container, "7Z", archive))
}

/// The length of the archive that starts `rest`.
pub fn measure(rest: &Span) -> Option<u64> {
    let header = Reader::quietly(&rest.sub(0, START_BYTES), read_start).ok()??;
    rest.contains(&header).then(|| header.end() - rest.start)
}

/// Gives where the header lies, unless the checksum of that statement is wrong.
fn read_start(r: &mut Reader) -> Result<Option<Span>> {
    r.set_endian(Endian::Little);
    r.bytes("signature", SIGNATURE.len())?;
    r.tuple::<u8, _>("version", ["major", "minor"])?;
    let is_sound = r.hex::<u32>(("crc32", "Of the three fields that follow."))? == crc32fast::hash(r.peek());
    let offset = r.hex::<u64>(("header_offset", "Counts from the end of these fields."))?;
    let size = r.u64("header_size")?;
    r.hex::<u32>("header_crc32")?;
    Ok(is_sound.then(|| r.ahead().sub(offset, size)))
}

struct SevenZip {
    file: Layer,
    header: OnceLock<Result<Arc<Header>>>,
}

struct Header {
    /// Without its members' checksums, since the library would give up on a block at the first that fails.
    archive: Archive,
    checksums: Vec<Option<u32>>,
}

impl Content for SevenZip {
    fn is_branch(&self) -> bool {
        true
    }

    fn children(&self, _: &mut Context) -> Result<Vec<Entry>> {
        let header = self.header()?;
        let Header { archive, checksums } = &*header;
        let mut members_of = vec![Vec::new(); archive.blocks.len()];
        let mut tree = Tree::default();
        for ((file, checksum), block) in
            archive.files.iter().zip(checksums).zip(&archive.stream_map.file_block_index)
        {
            match block.filter(|_| file.has_stream).and_then(|index| members_of.get_mut(index)) {
                Some(members) => members.push((file, checksum)),
                None if file.is_directory || file.is_anti_item => {}
                None => {
                    _ = tree.insert_path(Entry::file(
                        &file.name,
                        self.file.span(0, 0).to_layer(last_name(&file.name)),
                    ));
                }
            }
        }
        for (index, members) in members_of.into_iter().enumerate() {
            let is_solid = members.len() != 1;
            let name =
                if is_solid { format!("block {index}") } else { last_name(&members[0].0.name).to_owned() };
            let (block, mut start) = (self.block(&header, index, &name), 0_u64);
            for (member, checksum) in members {
                let span = block.span(start, member.size);
                let bytes = if is_solid { span.to_layer(last_name(&member.name)) } else { block.clone() };
                let bytes = checksum.map(|it| bytes.with_crc32(it)).unwrap_or(bytes);
                tree.insert_path(Entry {
                    caption: obstacle(archive, index),
                    ..Entry::file(&member.name, bytes)
                });
                start = span.end();
            }
        }
        Ok(tree.into_entries())
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let stated = r.open(&self.file.span(0, START_BYTES).clipped(), |r| r.group("start", read_start))?;
        let archive = &self.header()?.archive;
        cx.fact("Members", archive.files.iter().filter(|file| !file.is_directory).count());
        cx.fact("Solid", if archive.is_solid { "yes" } else { "no" });
        let (mut obstacles, mut end) = (BTreeSet::new(), START_BYTES);
        r.group("blocks", |r| {
            for (index, block) in archive.blocks.iter().enumerate() {
                let packed = self.packed(archive, index);
                r.member(index, &packed);
                let methods =
                    block.coders.iter().map(|coder| EncoderMethod::by_id(coder.encoder_method_id()));
                let names = methods.map(|method| method.map_or("unknown", |it| it.name()));
                r.last().means(|| {
                    format!(
                        "{} bytes, by {}",
                        block.get_unpack_size(),
                        names.collect::<Vec<_>>().join(" and ")
                    )
                });
                r.recover(packed.charge_expansion(block.get_unpack_size()));
                obstacles.extend(obstacle(archive, index));
                end = end.max(packed.end());
            }
            Ok(())
        })?;
        for obstacle in obstacles {
            r.report(
                "7z.members.unsupported",
                Severity::Warning,
                None,
                format_args!("members cannot be read, being {obstacle}"),
            );
        }
        let header_end = stated.map_or(self.file.len(), |header| header.end());
        let label = ("header", "The list of members and blocks, which is itself packed as a rule.");
        record_bytes(r, label, &self.file.span(end, header_end.saturating_sub(end)).clipped())?;
        Ok(Asset::None)
    }
}

impl SevenZip {
    fn header(&self) -> Result<Arc<Header>> {
        self.header.get_or_init(|| self.read_header().map(Arc::new)).clone()
    }

    fn read_header(&self) -> Result<Header> {
        let stated = Reader::quietly(&self.file.span(0, START_BYTES).clipped(), read_start)?;
        if stated.is_some_and(|header| header.end() > self.file.len()) {
            let message = "the 7z archive is cut short, or is the first part of a split one; its list of members is missing";
            return Err(Error::damaged("7z.cut_short", message).at(self.file.span(self.file.len(), 0)));
        }
        let mut input = BufReader::with_capacity(INPUT_BYTES, self.file.stream());
        let archive =
            Archive::read_with_memory_limit(&mut input, &Password::empty(), HEADER_KIB.max as usize);
        let mut archive = archive.map_err(|failure| explain(failure, "the 7z header", HEADER_KIB))?;
        let count = archive.files.len().max(archive.blocks.len());
        self.file.all().charge_members(count)?;
        let checksums =
            archive.files.iter_mut().map(|it| std::mem::take(&mut it.has_crc).then_some(it.crc as u32));
        Ok(Header { checksums: checksums.collect(), archive })
    }

    /// All the packed streams of a block.
    fn packed(&self, archive: &Archive, index: usize) -> Span {
        let (map, sizes) = (&archive.stream_map, archive.pack_sizes());
        let stream = |block| map.block_first_pack_stream_index().get(block).map_or(sizes.len(), |it| *it);
        let start = map.pack_stream_offsets().get(stream(index)).copied().unwrap_or(0);
        let len = sizes.get(stream(index)..stream(index + 1)).map_or(0, |sizes| sizes.iter().sum());
        self.file.span(START_BYTES, 0).sub(archive.pack_pos().saturating_add(start), len)
    }

    fn block(&self, header: &Arc<Header>, index: usize, name: &str) -> Layer {
        let archive = &header.archive;
        let (packed, len) = (self.packed(archive, index), archive.blocks[index].get_unpack_size());
        let admitted = match obstacle(archive, index) {
            Some(obstacle) => Err(unreadable("this member", &obstacle)),
            None => packed.charge_expansion(len),
        };
        let (file, header) = (self.file.clone(), header.clone());
        match admitted {
            Ok(()) => unpacked::layer(name, &packed, len, index, move |len, sink| {
                unpack(&file, &header.archive, index, len, sink)
            }),
            Err(reason) => unpacked::refused(name, &packed, len, reason),
        }
    }
}

fn last_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// Why a block cannot be read, if it cannot.
fn obstacle(archive: &Archive, index: usize) -> Option<String> {
    archive.blocks[index].coders.iter().find_map(|coder| {
        match EncoderMethod::by_id(coder.encoder_method_id()) {
            Some(EncoderMethod::AES256_SHA256) => Some("encrypted".to_owned()),
            Some(method) => LACKING.contains(&method).then(|| format!("packed with {}", method.name())),
            None => Some("packed with an unknown method".to_owned()),
        }
    })
}

fn unreadable(what: &str, obstacle: &str) -> Error {
    Error::unsupported("7z.unsupported", format!("{what} is {obstacle}; unpack it with another tool first"))
}

fn unpack(file: &Layer, archive: &Archive, index: usize, len: u64, sink: &mut dyn Write) -> Result<()> {
    let (mut input, password) = (BufReader::with_capacity(INPUT_BYTES, file.stream()), Password::empty());
    let memory = DICTIONARY_KIB.max as usize;
    let decoder = BlockDecoder::new_with_memory_limit(1, memory, index, archive, &password, &mut input);
    let mut left = len;
    let finished = decoder.for_each_entries(&mut |member, data| {
        let wanted = member.size.min(left);
        left -= wanted;
        unpacked::copy(data, wanted, sink)?;
        Ok(left > 0)
    });
    finished.map(drop).map_err(|failure| explain(failure, "the 7z block", DICTIONARY_KIB))
}

fn explain(failure: Failure, what: &str, memory: Limit) -> Error {
    let cause = match failure {
        Failure::Io(error, _) | Failure::MaybeBadPassword(error) => match error.downcast::<Failure>() {
            Ok(inner) => return explain(inner, what, memory),
            Err(error) => error,
        },
        Failure::MaxMemLimited { actaul_kb, .. } => return memory.exceeded(actaul_kb as u64),
        Failure::UnsupportedCompressionMethod(method) if method == EncoderMethod::AES256_SHA256.name() => {
            return unreadable(what, "encrypted");
        }
        Failure::UnsupportedCompressionMethod(method) => {
            return unreadable(what, &format!("packed with {method}"));
        }
        Failure::UnsupportedVersion { major, minor } => {
            return unreadable(what, &format!("of version {major}.{minor}"));
        }
        Failure::ChecksumVerificationFailed | Failure::NextHeaderCrcMismatch => {
            return Error::damaged("7z.crc", format!("{what} does not match its checksum"));
        }
        Failure::Other(cause) | Failure::Unsupported(cause) => io::Error::other(cause),
        other => io::Error::other(other.to_string()),
    };
    unpacked::broken(what, cause)
}
