//! Checks that make whatever is read from a damaged sector say so.

use std::ops::Range;

use smol_str::SmolStr;

use super::census::Census;
use super::sector::{Damage, Layout, Subheader};
use super::sectors::Sectors;
use crate::bytes::{Check, Error, Layer, Pieces, Ranges, Reader, Result, Severity, Span, limits};
use crate::jobs::Progress;

/// The farthest apart that the sectors of a playing stream lie: those of level C mono sound.
const WIDEST_INTERLEAVE: usize = 16;

fn describe(run: &Range<usize>, owner: &str, damage: Damage) -> String {
    match (run.start, run.end - 1) {
        (first, last) if first == last => format!("sector {first} of {owner}: {damage}"),
        (first, last) => format!("sectors {first} to {last} of {owner}: {damage}"),
    }
}

impl Sectors {
    /// The same sectors, which report their damage as that of `owner`.
    pub fn checked(&self, owner: &str) -> Self {
        let layer = self.attach_check(&self.span.layer, owner, self.span.start, self.stride());
        Self { span: Span { layer, ..self.span }, ..self.clone() }
    }

    /// [`Sectors::payload`] of the file `name`, which reports its damage.
    pub fn checked_payload(&self, name: &str, user_bytes: usize, len: u64) -> Layer {
        self.attach_check(&self.payload(name, user_bytes, len), name, 0, user_bytes as u64)
    }

    fn attach_check(&self, layer: &Layer, owner: &str, start: u64, sector_bytes: u64) -> Layer {
        if self.layout == Layout::Cooked {
            return layer.clone();
        }
        layer.checked_by(SectorCheck { sectors: self.clone(), owner: owner.to_owned(), start, sector_bytes })
    }
}

/// For a layer that has `sector_bytes` of each sector, from `start` on.
struct SectorCheck {
    sectors: Sectors,
    owner: String,
    start: u64,
    sector_bytes: u64,
}

impl Check for SectorCheck {
    fn damage(&self, ranges: &Ranges, progress: &Progress) -> Result<Vec<Error>> {
        let Self { sectors, owner, start, sector_bytes } = self;
        let inside = ranges.within(*start..start + sectors.len() as u64 * sector_bytes);
        let touched: Ranges = inside
            .map(|it| (it.start - start) / sector_bytes..(it.end - start).div_ceil(*sector_bytes))
            .collect();
        let Some(hull) = touched.hull() else { return Ok(Vec::new()) };
        let first = hull.start as usize;
        let census = Census::of(&sectors.part(first..hull.end as usize), progress)?;
        // What cannot be decompressed is reported by the layer that fails to, which knows more of it.
        let runs = census.damaged_runs(0..census.len()).filter(|(_, damage)| *damage != Damage::Unreadable);
        let runs = runs.map(|(run, damage)| (first + run.start..first + run.end, damage));
        let errors = runs.filter(|(run, _)| touched.overlaps(run.start as u64..run.end as u64)).map(
            |(run, damage)| {
                Error::damaged(damage.code(), describe(&run, owner, damage)).at(sectors.part(run).span)
            },
        );
        Ok(errors.take(limits::PROBLEMS_KEPT).collect())
    }
}

/// A sector that has lost its subheader joins no stream, which would be shorter without a word.
///
/// This makes the bytes on both sides of the gap report it. `payload` is that of the sectors at `indices`.
fn with_gaps_checked(payload: Layer, census: &Census, indices: &[usize]) -> Layer {
    let (Some(&first), Some(&last)) = (indices.iter().min(), indices.iter().max()) else { return payload };
    let around = first.saturating_sub(WIDEST_INTERLEAVE)..census.len().min(last + 1 + WIDEST_INTERLEAVE);
    let mut lost = census.damaged_runs(around).filter(|(_, damage)| *damage != Damage::WrongEdc).peekable();
    if lost.peek().is_none() {
        return payload;
    }
    let mut offset = 0;
    let ends = indices.iter().map(|index| {
        offset += census[*index].subheader.user_bytes() as u64;
        offset
    });
    let offsets: Vec<u64> = [0].into_iter().chain(ends).collect();
    let gaps = lost.filter_map(|(run, damage)| {
        let next = indices.partition_point(|index| *index < run.start);
        let is_own = indices.get(next).is_some_and(|index| run.contains(index));
        let is_open = next > 0 && !census[indices[next - 1]].subheader.has(Subheader::END_OF_RECORD);
        let sides = offsets[next] - u64::from(is_open)..payload.len().min(offsets[next] + 1);
        let cause = describe(&run, census.sectors.span.layer.name(), damage);
        let error = Error::damaged("cd.stream.gap", format!("{cause}, so part of this stream may be lost"));
        (!is_own).then(|| (sides, error.at(census.sectors.part(run).span)))
    });
    payload.checked_by(Gaps(gaps.take(limits::PROBLEMS_KEPT).collect()))
}

struct Gaps(Vec<(Range<u64>, Error)>);

impl Check for Gaps {
    fn damage(&self, ranges: &Ranges, _: &Progress) -> Result<Vec<Error>> {
        Ok(self
            .0
            .iter()
            .filter(|(sides, _)| ranges.overlaps(sides.clone()))
            .map(|(_, error)| error.clone())
            .collect())
    }
}

impl Census {
    /// The user data of some sectors, joined.
    pub fn payload(&self, name: impl Into<SmolStr>, indices: &[usize]) -> Layer {
        let mut pieces = Pieces::default();
        indices.iter().for_each(|index| pieces.push(&self.user_data(*index)));
        with_gaps_checked(pieces.into_layer(name), self, indices)
    }

    pub fn report_damage(&self, r: &mut Reader, owner: &str, severity: impl Fn(Damage) -> Severity) {
        for (run, damage) in self.damaged_runs(0..self.len()) {
            let message = describe(&run, owner, damage);
            r.report(damage.code(), severity(damage), Some(self.sectors.part(run).span), message);
        }
    }
}
