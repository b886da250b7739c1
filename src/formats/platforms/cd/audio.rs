//! CD audio: 16-bit stereo samples, with no header.

use std::sync::Arc;

use crate::asset::{Asset, Kind, Samples, Sound, Strided};
use crate::bytes::{ElementLayout, Endian, Layer, Naming, Reader, Result, Span};
use crate::formats::{Content, Context, Entry, Identity};

/// A left and a right sample.
const FRAME_BYTES: u64 = 4;
const BLOCK_BYTES: u64 = 256 << 10;

pub fn entry(name: &str, samples: Layer) -> Entry {
    Entry::known(name, samples.clone(), Identity::new(Kind::Sound, "CDDA", CdAudio(samples.all())))
}

#[derive(Clone)]
struct CdAudio(Span);

impl Content for CdAudio {
    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        r.distant_array("samples", &self.0, FRAME_BYTES, |r, _| {
            r.set_endian(Endian::Little);
            r.tuple::<i16, _>("sample", ["left", "right"])
        });
        r.last().mark_layout(ElementLayout::Uniform).mark_naming(Naming::Alike);
        cx.fact("Coding", "CD audio");
        Ok(Asset::Sound(Sound {
            rate: 44_100,
            channels: 2,
            len: (self.0.len / FRAME_BYTES) as usize,
            samples: Arc::new(self.clone()),
            loop_range: None,
            source: Arc::new(Strided { span: self.0.clone(), stride: FRAME_BYTES }),
        }))
    }
}

impl Samples for CdAudio {
    fn decode(&self, sink: &mut dyn FnMut(&[i16]) -> Result<()>) -> Result<()> {
        self.0.blocks(BLOCK_BYTES).try_for_each(|block| {
            let stored = block.read()?;
            sink(&stored.as_chunks().0.iter().copied().map(i16::from_le_bytes).collect::<Vec<_>>())
        })
    }
}
