//! The tests of every member of a library, since no layout here has met the game's own disc.

use rayon::prelude::*;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::json;

use super::index::{Id, Index, Member, RECORD_BYTES};
use super::layouts::Layout;
use super::types::{PALETTE, PICTURE, SOUND, SOUND_MAP};
use super::{palette, picture, sound, types};
use crate::asset::{Asset, Row, Table};
use crate::bytes::cache::{OfType, Weigh};
use crate::bytes::{Endian, Reader, Result, Severity, Value};
use crate::codec::bolt::{Cause, Fault};
use crate::formats::kit::Resolver;
use crate::formats::{Content, Context};
use crate::jobs::Progress;

/// What was found for one member.
#[derive(Clone, Copy)]
pub struct Finding {
    /// `None` for a member that is stored as it is, or cannot be read.
    pub stream: Option<Result<(), Fault>>,
    /// The coding or layout that fits. `None` where the type has no test.
    pub layout: Option<Result<&'static str, ()>>,
}

/// In the order of [`Index::members`].
pub struct Survey(Vec<Finding>);

impl Weigh for Survey {
    fn weight(&self) -> usize {
        self.0.weight()
    }
}

fn examine(index: &Index, member: &Member) -> Finding {
    let record = member.record;
    let packed = record.is_compressed().then(|| member.stored.read().ok()).flatten();
    let stream = packed.map(|packed| index.scheme.verify(&packed, record.size as usize));
    let fit = match record.kind {
        PICTURE => Some(index.parse(member, picture::coding_name)),
        PALETTE => Some(index.parse(member, palette::coding_name)),
        SOUND | SOUND_MAP => {
            Some(index.parse(member, |r| Ok(sound::groups_start(r.peek()).map(|_| "ADPCM"))))
        }
        kind => Layout::of(kind).map(|layout| Ok(layout.test(index, member)?.ok().map(|_| "records"))),
    };
    Finding { stream, layout: fit.map(|fit| fit.ok().flatten().ok_or(())) }
}

#[derive(Default, serde::Serialize)]
struct TypeCensus {
    members: usize,
    smallest: u64,
    largest: u64,
    /// How many members fit each coding, or `unknown`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    layouts: BTreeMap<&'static str, usize>,
}

impl Survey {
    pub fn of(index: &Index, progress: &Progress) -> Result<Arc<Self>> {
        index.bytes.all().cached(&OfType::new(), || {
            progress.expect(index.groups.len() as u64);
            let by_group = index.groups.par_iter().with_max_len(1).map(|group| {
                progress.check()?;
                let findings: Vec<_> = group.members.iter().map(|member| examine(index, member)).collect();
                progress.advance(1);
                Ok(findings)
            });
            Ok(Self(by_group.collect::<Result<Vec<_>>>()?.concat()))
        })
    }

    pub fn by_member<'a>(&'a self, index: &'a Index) -> impl Iterator<Item = (&'a Member, &'a Finding)> {
        index.members().zip(&self.0)
    }

    /// How many members pass the strict test of their stream, and how many are compressed.
    fn verified(&self, index: &Index) -> (usize, usize) {
        let passed = self.0.iter().filter(|finding| finding.stream == Some(Ok(()))).count();
        (passed, index.members().filter(|member| member.record.is_compressed()).count())
    }

    pub fn state(&self, index: &Index, r: &mut Reader, cx: &mut Context) {
        let (passed, compressed) = self.verified(index);
        cx.fact("Compression", format_args!("the scheme of {}", index.scheme.name()));
        cx.verdict(
            "Compressed members verified",
            format_args!("{passed} of {compressed}"),
            passed == compressed,
        );
        for (member, finding) in self.by_member(index) {
            // A member that does not expand at all reports that itself.
            if let Some(Err(fault @ Fault { cause: Cause::NoEndCode | Cause::Leftover(_), .. })) =
                finding.stream
            {
                let span = member.stored.after(fault.at as u64);
                r.report(
                    "bolt.member.stream",
                    Severity::Warning,
                    Some(span),
                    format_args!("member {}: {}", member.id, fault.cause),
                );
            }
        }
        let tests = self.0.iter().filter_map(|finding| finding.layout);
        let (fitting, tested) = (tests.clone().filter(Result::is_ok).count(), tests.count());
        cx.fact("Members that fit their type's layout", format_args!("{fitting} of {tested}"));
        let is_unknown_picture = |(member, finding): &(&Member, &Finding)| {
            member.record.kind == PICTURE && finding.layout == Some(Err(()))
        };
        cx.fact("Pictures of unknown coding", self.by_member(index).filter(is_unknown_picture).count());
    }

    pub fn report(&self, index: &Index) -> serde_json::Value {
        let mut types = BTreeMap::<u8, TypeCensus>::new();
        for (member, finding) in self.by_member(index) {
            let size = member.record.size;
            let census = types
                .entry(member.record.kind)
                .or_insert(TypeCensus { smallest: size, ..Default::default() });
            census.members += 1;
            (census.smallest, census.largest) = (census.smallest.min(size), census.largest.max(size));
            if let Some(layout) = finding.layout {
                *census.layouts.entry(layout.unwrap_or("unknown")).or_default() += 1;
            }
        }
        let (verified, compressed) = self.verified(index);
        json!({
            "byte_order": if index.endian == Endian::Big { "big" } else { "little" },
            "scheme": index.scheme.name(),
            "groups": index.groups.len(),
            "members": self.0.len(),
            "compressed": compressed,
            "verified": verified,
            "types": types,
        })
    }
}

/// Every member of a library in one table.
pub struct Members(pub Arc<Index>);

impl Content for Members {
    fn decode(&self, _: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let (index, Some(library)) = (&self.0, Resolver::<Index>::around(cx.place)) else {
            return Ok(Asset::None);
        };
        let survey = Survey::of(index, cx.progress)?;
        let rows = survey.by_member(index).map(|(member, finding)| {
            let Member { id: id @ Id { group, member: number }, record, stored } = member;
            let table = index.groups[usize::from(*group)].record.table(&index.bytes);
            let stream = match (member.check_extent(), finding.stream) {
                (Err(_), _) => Err("not all there".to_owned()),
                (_, Some(Err(fault))) => Err(fault.cause.to_string()),
                (_, Some(Ok(()))) => Ok("verified"),
                (_, None) => Ok("none"),
            };
            Row {
                is_flagged: stream.is_err(),
                cells: vec![
                    id.to_string().into(),
                    record.kind.into(),
                    types::type_name(record.kind).as_ref().into(),
                    finding.layout.map_or(Value::None, |layout| layout.unwrap_or("unknown").into()),
                    Value::Hex(record.offset),
                    stored.len.into(),
                    record.size.into(),
                    stream.map_or_else(Value::from, Value::from),
                ],
                span: Some(table.sub(u64::from(*number) * RECORD_BYTES, RECORD_BYTES)),
                links: library.get(*id).map(|it| ("member", library.address(it))).into_iter().collect(),
            }
        });
        let columns = ["id", "type", "name", "layout", "offset", "stored", "size", "compression"];
        let mut totals = vec![Value::None; columns.len()];
        totals[0] = "total".into();
        totals[5] = index.members().map(|member| member.stored.len).sum::<u64>().into();
        totals[6] = index.members().map(|member| member.record.size).sum::<u64>().into();
        Ok(Asset::Table(Table { totals: Some(totals), has_thumbnails: true, ..Table::new(&columns, rows) }))
    }
}
