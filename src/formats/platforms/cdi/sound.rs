//! ADPCM sound groups, in a stream or a bare file.

use crate::asset::{Asset, Kind};
use crate::bytes::{ElementLayout, Naming, Reader, Result, Severity, Span};
use crate::codec::cdi::adpcm::{GROUP_BYTES, looks_like_groups};
use crate::codec::cdi::{Adpcm, Packing};
use crate::formats::platforms::cd::sector::FORM_2_BYTES;
use crate::formats::{Candidate, Content, Context, Identity};

/// Holds whole groups and whole sectors alike.
const BLOCK_BYTES: u64 = 128 * FORM_2_BYTES as u64;

/// A file of sound groups and nothing else.
pub fn probe(candidate: &Candidate) -> Option<Identity> {
    let packing = [(Packing::Sectors, FORM_2_BYTES), (Packing::Groups, GROUP_BYTES)].into_iter().find(
        |(packing, unit)| {
            let len = candidate.bytes.len();
            len >= 4 * GROUP_BYTES as u64
                && len.is_multiple_of(*unit as u64)
                && looks_like_groups(candidate.head, *packing)
        },
    );
    let packing = packing.or(candidate.is_chosen.then_some((Packing::Groups, GROUP_BYTES)))?;
    Some(Groups { stored: candidate.bytes.all(), packing: packing.0, labelled: None }.identity())
}

pub struct Groups {
    pub stored: Span,
    pub packing: Packing,
    /// What a subheader or a header says.
    pub labelled: Option<Adpcm>,
}

impl Groups {
    pub fn identity(self) -> Identity {
        Identity::new(Kind::Sound, "ADPCM", self)
    }

    /// Records the groups, and gives their coding.
    pub fn read(&self, r: &mut Reader, cx: &mut Context) -> Result<Adpcm> {
        let (stored, packing) = (&self.stored, self.packing);
        let coding = match self.labelled {
            Some(coding) => coding,
            None => cx.pick("level", "Coding", Adpcm::LEVELS).inspect(|_| cx.mark_guess())?,
        };
        cx.fact(
            "Coding",
            format!("ADPCM {coding}{}", if self.labelled.is_none() { " (a guess)" } else { "" }),
        );
        record(r, stored, packing, coding);
        let (mut count, mut first) = (0, None);
        for block in stored.blocks(BLOCK_BYTES) {
            cx.progress.check()?;
            for offset in coding.invalid_groups(&block.read()?, packing) {
                count += 1;
                first.get_or_insert_with(|| block.sub(offset as u64, 16));
            }
        }
        if count > 0 {
            let message = format!("{count} sound groups have a filter or range that the standard forbids");
            r.report("cdi.adpcm.parameters", Severity::Warning, first, message);
        }
        Ok(coding)
    }
}

/// Records sound groups without reading them.
pub fn record(r: &mut Reader, stored: &Span, packing: Packing, coding: Adpcm) {
    let (sector, group) = (FORM_2_BYTES as u64, GROUP_BYTES as u64);
    let in_sectors = if packing == Packing::Sectors { stored.len - stored.len % sector } else { 0 };
    if in_sectors > 0 {
        r.distant_array("sound_sectors", stored, sector, move |r, _| coding.read_sector(r));
        r.last().mark_layout(ElementLayout::Uniform).mark_naming(Naming::Alike);
    }
    if stored.len - in_sectors >= group {
        r.distant_array("groups", &stored.after(in_sectors), group, move |r, _| coding.read_group(r));
        r.last().mark_layout(ElementLayout::Uniform).mark_naming(Naming::Alike);
    }
}

impl Content for Groups {
    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        Ok(Asset::Sound(self.read(r, cx)?.sound(&self.stored, self.packing)?))
    }
}
