//! `UVSQ`: textures shown one after another, for fire and smoke.

use glam::UVec2;

use super::texture::Texture;
use crate::asset::{Asset, Frame, Raster};
use crate::bytes::cache::Weigh;
use crate::bytes::{Array, Reader, Result, Severity};
use crate::formats::Context;
use crate::formats::games::pilotwings::game::{Game, Handle, Parse, Subject};

const MODES: [&str; 3] = ["loop", "once", "back and forth"];

pub struct Sequence {
    /// Each texture and its length.
    pub frames: Array<(u16, f32)>,
    mode: &'static str,
    is_backwards: bool,
    pub rate: f32,
}

impl Parse for Sequence {
    const TYPE: [u8; 4] = *b"UVSQ";

    fn parse(r: &mut Reader, own: &Handle, game: &Game) -> Result<Self> {
        own.stored.read_main(r, |r| {
            let (count, game) = (r.u8("frame_count")?, game.clone());
            let frames = r.array("frames", count.into(), 6, move |r| {
                let texture = r.u16("texture")?;
                game.link(r, Texture::TYPE, texture);
                Ok((texture, r.f32(("length", "Divided by the rate, it gives seconds."))?))
            })?;
            let mode = *MODES.get(usize::from(r.u8("mode")?)).unwrap_or(&"not known");
            r.last().means(|| mode).one_of((0..).zip(MODES));
            Ok(Self { frames, mode, is_backwards: r.u8("backwards")? != 0, rate: r.f32("rate")? })
        })
    }
}

impl Weigh for Sequence {
    fn weight(&self) -> usize {
        self.frames.items.weight()
    }
}

pub fn decode(r: &mut Reader, cx: &mut Context, subject: &Subject) -> Result<Asset> {
    let sequence = subject.parse::<Sequence>(r)?;
    cx.fact("Plays", format!("{}{}", sequence.mode, if sequence.is_backwards { ", backwards" } else { "" }));
    let frames = sequence.frames.iter().enumerate().map(|(index, &(texture, length))| {
        let record = sequence.frames.span_of(index);
        let mut frame = match subject.game.load::<Texture>(texture) {
            Ok(texture) => Frame::of(texture.picture.clone()),
            Err(error) => {
                r.report(
                    "pw64.sequence.texture",
                    Severity::Warning,
                    Some(record.clone()),
                    format!("{error}; the frame is empty"),
                );
                Frame::default()
            }
        };
        frame.label = format!("UVTX/{texture}");
        frame.seconds = Some(length / sequence.rate).filter(|seconds| seconds.is_normal() && *seconds > 0.0);
        frame.area_fields = Some(record);
        frame
    });
    let frames: Vec<Frame> = frames.collect();
    let canvas = frames.iter().fold(UVec2::ONE, |canvas, frame| canvas.max(frame.area.size));
    Ok(Asset::Sprite(Raster { canvas, frames, ..Raster::default() }))
}
