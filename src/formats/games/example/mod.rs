//! A made-up picture: `PIC1`, a width and a height, then RGB pixels row by row.

use std::sync::Arc;

use glam::UVec2;

use crate::asset::{Asset, Kind, Picture, Raster, Strided};
use crate::bytes::{Endian, Layer, Reader, Result, Rgb8, Stored};
use crate::formats::{Candidate, Confidence, Content, Context, Identity, Registry};

pub fn register(registry: &mut Registry) {
    registry.add_with("pic1", "PIC1 picture", Confidence::Certain, probe);
}

fn probe(candidate: &Candidate) -> Option<Identity> {
    let is_picture = candidate.head.starts_with(b"PIC1") || candidate.is_chosen;
    is_picture.then(|| Identity::new(Kind::Image, "PIC1", File(candidate.bytes.clone())))
}

struct File(Layer);

impl Content for File {
    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let alpha = if cx.switch("ghost", "Half transparent", false)? { 128 } else { 255 };
        r.open(&self.0.all(), |r| {
            r.set_endian(Endian::Little);
            r.tag("signature")?;
            let size = UVec2::new(r.u16("width")?.into(), r.u16("height")?.into());
            if size.min_element() == 0 {
                return Err(r.damaged("pic1.empty", "the picture has no pixels"));
            }
            let stored = r.values::<Rgb8>("pixels", size.element_product() as usize)?;
            let pixels = stored.iter().map(|it| [it.red, it.green, it.blue, alpha]).collect();
            let source = Arc::new(Strided { span: stored.span, stride: Rgb8::BYTES as u64 });
            Ok(Asset::Image(Raster::still(Picture { size, pixels, source })))
        })
    }
}

#[cfg(test)]
mod tests;
