//! Giving edited sectors their EDC and ECC.

use super::image::parity;
use super::sector::{Layout, RAW_BYTES, SYNC};
use super::sectors::Sectors;
use crate::bytes::{Patches, Ranges, Result};

const HEADER_BYTES: usize = 4;
const ECC_BYTES: usize = 276;

impl Sectors {
    /// A Form 2 sector that had no EDC is left without.
    pub fn seal(&self, patches: &mut Patches) -> Result<()> {
        let (edited, start, layout) = (self.span.layer.edited(), self.span.start, self.layout);
        let indices = edited
            .within(self.span.range())
            .map(|it| (it.start - start) / self.stride()..(it.end - start).div_ceil(self.stride()));
        for span in indices.collect::<Ranges>().members().map(|index| self.sector(index as usize)) {
            let mut stored = span.read()?.to_vec();
            if layout.framing_damage(&stored).is_some() || layout.edc_holds(&stored).is_none() {
                continue;
            }
            let subheader = layout.subheader(&stored);
            let (edc, at) = (layout.edc_of(&stored).to_le_bytes(), layout.checked_bytes(subheader).end);
            stored[at..][..edc.len()].copy_from_slice(&edc);
            patches.mend(&span.after(at as u64), edc.to_vec())?;
            if !subheader.is_form_2() {
                let mut whole = [0; RAW_BYTES];
                whole[RAW_BYTES - stored.len()..].copy_from_slice(&stored);
                if layout != Layout::Mode1 {
                    whole[SYNC.len()..][..HEADER_BYTES].fill(0);
                }
                parity::write(&mut whole);
                patches.mend(
                    &span.after(span.len - ECC_BYTES as u64),
                    whole[RAW_BYTES - ECC_BYTES..].to_vec(),
                )?;
            }
        }
        Ok(())
    }
}
