//! Zip files. The records are read here, so that each is a field and namesakes all stay reachable.
//!
//! Sources:
//! - PKWARE's APPNOTE: <https://pkware.cachefly.net/webdocs/casestudies/APPNOTE.TXT>

mod inflate;
mod rebuild;
mod records;

use std::collections::BTreeMap;

use records::{CENTRAL, DESCRIPTOR, END, End, LOCAL, Record};

use super::{record_bytes, unpacked};
use crate::asset::{Asset, Kind};
use crate::bytes::{Endian, Error, Layer, Patches, Reader, Result, Severity, Span, limits};
use crate::formats::kit::Tree;
use crate::formats::{Candidate, Content, Context, Entry, Identity};

/// The end record, and the longest comment that can follow it.
const END_SEARCH_BYTES: u64 = 22 + 0xFFFF;
/// Little but filler compresses better than this.
const DENSE_RATIO: u64 = 100;

pub fn probe(candidate: &Candidate) -> Option<Identity> {
    let (head, zip) = (candidate.head, Zip(candidate.bytes.clone()));
    let after_mark = head.strip_prefix(DESCRIPTOR).unwrap_or(head);
    // Looking at the end of every file would unpack every member of an archive that is being listed.
    let may_have_prefix = [&b"MZ"[..], b"\x7FELF", b"#!"].iter().any(|it| head.starts_with(it))
        || candidate.extension() == "ZIP";
    let has_directory = || {
        let end = zip.read_end(&mut Reader::silent(&zip.0));
        end.is_ok_and(|end| records::starts_with(&end.directory, CENTRAL))
    };
    let is_zip =
        after_mark.starts_with(LOCAL) || head.starts_with(END) || (may_have_prefix && has_directory());
    (is_zip || candidate.is_chosen).then(|| Identity::new(Kind::Container, "ZIP", zip))
}

/// The zip whose end record starts `tail`, in bytes that hold other things too.
pub fn ending_at(tail: &Span) -> Option<Span> {
    const END_BYTES: u64 = 22;
    let comment_length = u16::from_le_bytes(*tail.sub(0, END_BYTES).read().ok()?.last_chunk()?);
    let record = tail.sub(0, END_BYTES + u64::from(comment_length)).clipped();
    let mut r = Reader::silent(&tail.layer);
    r.set_endian(Endian::Little);
    let End { directory, base, end, .. } = records::read_end(&mut r, &record).ok()?;
    let is_zip = directory.end() <= tail.start && records::starts_with(&directory, CENTRAL);
    is_zip.then(|| tail.layer.span(base, end - base))
}

struct Zip(Layer);

struct Member {
    record: Record,
    /// From the local header to the end of the data.
    stored: Span,
    data: Span,
}

impl Content for Zip {
    fn is_branch(&self) -> bool {
        true
    }

    fn write_back(&self, cx: &mut Context, patches: &mut Patches) -> Result<()> {
        rebuild::write_back(self, cx, patches)
    }

    fn children(&self, cx: &mut Context) -> Result<Vec<Entry>> {
        let mut tree = Tree::default();
        let members = self.read(&mut Reader::silent(&self.0), cx)?;
        let dense = self.charge_dense(&members);
        for member in &members {
            let entry = Entry::file(&member.record.path, member.layer(&dense));
            tree.insert_path(Entry { caption: member.record.obstacle(), ..entry });
        }
        Ok(tree.into_entries())
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let members = self.read(r, cx)?;
        cx.fact("Members", members.len());
        r.recover(self.charge_dense(&members));
        let mut obstacles: BTreeMap<String, usize> = BTreeMap::new();
        members
            .iter()
            .filter_map(|it| it.record.obstacle())
            .for_each(|it| *obstacles.entry(it).or_default() += 1);
        for (obstacle, count) in obstacles {
            let message = format!("{count} of {} members cannot be read, being {obstacle}", members.len());
            r.report("zip.members.unsupported", Severity::Warning, None, message);
        }
        if let Some(first) = members.first().filter(|_| !records::starts_with(&self.0.all(), LOCAL)) {
            let label =
                ("prefix", "What precedes the members, such as the program of a self-extracting zip.");
            record_bytes(r, label, &self.0.span(0, first.stored.start))?;
        }
        Ok(Asset::None)
    }
}

impl Zip {
    fn read(&self, r: &mut Reader, cx: &Context) -> Result<Vec<Member>> {
        let end = r.attempt(|r| self.read_end(r));
        let is_first_part = end.is_none() && records::starts_with(&self.0.all(), DESCRIPTOR);
        if is_first_part || end.as_ref().is_some_and(|end| end.is_split) {
            return Err(Error::unsupported(
                "zip.split",
                "this is a part of a split zip; join or unpack it with another tool first",
            ));
        }
        end.iter().try_for_each(|end| Self::charge_entries(&end.directory))?;
        let directory = end.and_then(|end| r.attempt(|r| Self::read_directory(r, &end)));
        r.group("members", |r| {
            let Some(records) = directory else { return self.salvage(r, cx) };
            let mut records: Vec<_> = records.into_iter().enumerate().collect();
            records.sort_by_key(|(_, record)| record.local_offset);
            let mut members: Vec<Member> = Vec::new();
            for (index, record) in records {
                cx.progress.check()?;
                let start = record.local_offset;
                // No zip may share data, unlike a disc: unzip refuses the same entries, as the mark of a bomb.
                if members.last().is_some_and(|last| start < last.data.end()) {
                    let message = format!("{:?} overlaps another member, and is left out", record.path);
                    r.report("zip.member.overlap", Severity::Error, Some(record.span), message);
                    continue;
                }
                members.extend(r.attempt(|r| r.group(index, |r| self.read_member(r, start, Some(record)))));
            }
            Ok(members)
        })
        .map(|members| members.into_iter().filter(|it| !it.record.is_folder()).collect())
    }

    fn read_end(&self, r: &mut Reader) -> Result<End> {
        r.set_endian(Endian::Little);
        let tail = self.0.all().after(self.0.len().saturating_sub(END_SEARCH_BYTES));
        let missing = || {
            Error::damaged("zip.no_end", "the zip has no end record; it may be cut short")
                .at(tail.after(tail.len))
        };
        let end = memchr::memmem::rfind(&tail.read()?, END).ok_or_else(missing)?;
        records::read_end(r, &tail.after(end as u64))
    }

    /// Entries are charged before they are parsed, since many zips may be read at once.
    fn charge_entries(directory: &Span) -> Result<()> {
        let count = directory.read().map_or(0, |bytes| memchr::memmem::find_iter(&bytes, CENTRAL).count());
        directory.charge_members(count)
    }

    fn read_directory(r: &mut Reader, end: &End) -> Result<Vec<Record>> {
        r.open(&end.directory, |r| {
            r.group("directory", |r| {
                let mut records = Vec::new();
                while r.peek().starts_with(CENTRAL) {
                    let mut record = r.deferred(records.len(), records::read_central)?;
                    record.local_offset = record.local_offset.saturating_add(end.base);
                    records.push(record);
                }
                if r.remaining() > 0 {
                    r.rest("unknown");
                    r.error("zip.directory", "the directory holds something other than entries");
                }
                Ok(records)
            })
        })
    }

    /// Without a directory, members are found one after another for as long as their headers give sizes.
    fn salvage(&self, r: &mut Reader, cx: &Context) -> Result<Vec<Member>> {
        let (mut members, mut next) = (Vec::new(), 0);
        while records::starts_with(&self.0.span(next, 4), LOCAL) {
            cx.progress.check()?;
            limits::MEMBERS.check(members.len() as u64 + 1)?;
            let member = r.attempt(|r| r.group(members.len(), |r| self.read_member(r, next, None)));
            let Some(member) = member.filter(|it| !it.record.has_descriptor()) else { break };
            member.stored.charge_members(1)?;
            next = member.data.end();
            members.push(member);
        }
        Ok(members)
    }

    /// Dense members are admitted together or not at all, so that none of a bomb is inflated.
    fn charge_dense(&self, members: &[Member]) -> Result<()> {
        let sizes = members.iter().filter(|member| member.is_dense()).map(|member| member.record.size);
        self.0.all().charge_expansion(sizes.fold(0, u64::saturating_add))
    }

    fn read_member(&self, r: &mut Reader, start: u64, listed: Option<Record>) -> Result<Member> {
        let header = records::local_header_at(&self.0, start)?;
        let local = r.open(&header, |r| r.deferred("header", records::read_local))?;
        let record = listed.unwrap_or(local);
        let data = header.sub(header.len, record.packed_size);
        r.member("data", &data);
        r.last().means(|| &record.path);
        if data.clipped().len < data.len {
            r.report(
                "zip.member.cut_short",
                Severity::Error,
                Some(header.clone()),
                format_args!("{:?} is cut short", record.path),
            );
        } else if record.has_descriptor() {
            records::read_descriptor(r, &data, &record)?;
        }
        Ok(Member { record, stored: header.sub(0, header.len.saturating_add(data.len)), data })
    }
}

impl Member {
    fn is_dense(&self) -> bool {
        self.record.is_deflated() && self.record.size / DENSE_RATIO > self.data.len
    }

    /// `dense` is the outcome of [`Zip::charge_dense`].
    fn layer(&self, dense: &Result<()>) -> Layer {
        let Self { record, data, .. } = self;
        let name = record.path.rsplit(['/', '\\']).next().unwrap_or_default();
        let admitted = match record.obstacle() {
            Some(obstacle) => Err(Error::unsupported(
                "zip.member.unsupported",
                format!("this member is {obstacle}; unpack it with another tool first"),
            )),
            None if record.is_stored() => return data.to_layer(name).with_crc32(record.crc32),
            None if self.is_dense() => dense.clone(),
            None => record.span.charge_expansion(record.size),
        };
        match admitted {
            Ok(()) => inflate::layer(name, self).with_crc32(record.crc32),
            Err(reason) => unpacked::refused(name, data, record.size, reason),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use proptest::prelude::*;
    use zip::CompressionMethod::{Deflated, Stored};

    use super::*;
    use crate::testing::{assert_survives, folder_of, open, seeded};

    fn archive() -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, method) in [("a/stored", Stored), ("deflated", Deflated)] {
            let options = zip::write::SimpleFileOptions::default().compression_method(method);
            zip.start_file(name, options.large_file(method == Stored)).unwrap();
            zip.write_all(&[b'x'; 40]).unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    fn errors_in(bytes: &[u8]) -> String {
        open(folder_of(&[("zip", bytes)]).path().join("zip")).problems_below(Severity::Error).concat()
    }

    #[test]
    fn every_truncated_zip_reports_an_error() {
        let bytes = archive();
        assert_eq!(errors_in(&bytes), "");
        for len in LOCAL.len()..bytes.len() {
            let errors = errors_in(&bytes[..len]);
            assert!(!errors.is_empty() && !errors.contains(": internal"), "at {len}: {errors}");
        }
    }

    #[test]
    fn old_names_are_read_as_code_page_437() {
        let mut bytes = archive();
        let name = memchr::memmem::rfind(&bytes, b"deflated").unwrap();
        bytes[name + 1] = 0x82;
        let folder = folder_of(&[("zip", &bytes)]);
        assert_eq!(open(folder.path().join("zip/déflated")).size(), Some(40));
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn damaged_bytes_cause_no_panic(edits: [(prop::sample::Index, u8); 3], seed: u64) {
            let mut bytes = archive();
            edits.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
            assert_survives(&[("zip", &bytes)], seed);
        }
    }
}
