//! The frames that are on screen or about to be, decoded in the background and kept as textures.

use std::collections::HashMap;
use std::sync::Arc;

use egui::{TextureFilter, TextureHandle, TextureOptions};

use crate::asset::{Frame, Picture, Raster};
use crate::bytes::{Error, Result};
use crate::ui::task::Task;
use crate::ui::widgets;

const HELD_PIXELS: u64 = 12 << 20;
/// How much one task decodes, so that a jump does not wait behind a long queue.
const BATCH_PIXELS: u64 = 1 << 20;

pub struct Loaded {
    pub picture: Arc<Picture>,
    pub texture: TextureHandle,
}

/// `None` for an empty frame.
type Outcome = Result<Option<Loaded>>;

#[derive(Default)]
pub struct Frames {
    loaded: HashMap<usize, Outcome>,
    /// Pictures of an earlier decoding, shown until their successors arrive.
    outdated: HashMap<usize, Outcome>,
    wanted: Vec<usize>,
    /// Whether more was asked for than can be held.
    pub is_overfull: bool,
    loading: Option<Task<Vec<(usize, Outcome)>>>,
}

impl Frames {
    pub fn outdated(self) -> Self {
        Self { outdated: if self.loaded.is_empty() { self.outdated } else { self.loaded }, ..Self::default() }
    }

    /// A frame, if it has been decoded. If not, it will be.
    pub fn get(&mut self, frame: usize) -> Option<&Outcome> {
        self.wanted.push(frame);
        self.loaded.get(&frame).or_else(|| self.outdated.get(&frame))
    }

    /// Like [`Frames::get`], but before all others.
    pub fn get_first(&mut self, frame: usize) -> Option<&Outcome> {
        self.wanted.insert(0, frame);
        self.get(frame)
    }

    /// Starts on the frames that were asked for since the last call.
    pub fn load(&mut self, ctx: &egui::Context, raster: &Raster) {
        let mut wanted = std::mem::take(&mut self.wanted);
        if let Some(Ok(batch)) = Task::finish(&mut self.loading) {
            self.loaded.extend(batch);
            self.outdated.clear();
            ctx.request_repaint();
        }
        let pixels = |index: &usize| {
            raster
                .frames
                .get(*index)
                .map_or(0, |it| it.area.size.as_dvec2().element_product() as u64)
                .max(1024)
        };
        let within = |indices: &mut Vec<usize>, budget: u64| {
            let totals =
                indices.iter().scan(0, |total, index| Some(std::mem::replace(total, *total + pixels(index))));
            indices.truncate(totals.take_while(|before| *before < budget).count());
        };
        let mut seen = std::collections::HashSet::new();
        wanted.retain(|index| seen.insert(*index));
        let asked_for = wanted.len();
        within(&mut wanted, HELD_PIXELS);
        if std::mem::replace(&mut self.is_overfull, wanted.len() < asked_for) != self.is_overfull {
            ctx.request_repaint();
        }
        if self.loaded.keys().map(pixels).sum::<u64>() > HELD_PIXELS {
            self.loaded.retain(|index, _| wanted.contains(index));
        }
        wanted.retain(|index| !self.loaded.contains_key(index));
        within(&mut wanted, BATCH_PIXELS);
        let batch: Vec<(usize, Frame)> =
            wanted.iter().filter_map(|it| Some((*it, raster.frames.get(*it)?.clone()))).collect();
        if self.loading.is_none() && !batch.is_empty() {
            let uploader = ctx.clone();
            let load = move |(index, frame): (usize, Frame)| {
                (
                    index,
                    crate::jobs::contain_panic(|| upload(&uploader, &frame))
                        .unwrap_or_else(|it| Err(it.into())),
                )
            };
            self.loading = Some(Task::spawn(ctx, |_| Ok(batch.into_iter().map(load).collect())));
        }
    }
}

fn upload(ctx: &egui::Context, frame: &Frame) -> Outcome {
    let Some(picture) = frame.picture()?.filter(|picture| !picture.pixels.is_empty()) else {
        return Ok(None);
    };
    let (size, largest) = (picture.size, ctx.input(|input| input.max_texture_side));
    if size.max_element() as usize > largest {
        let cause = format!(
            "is larger than this graphics adapter can show ({largest} a side). It can still be exported."
        );
        return Err(Error::limit("limit.adapter", format!("A picture of {}×{} {cause}", size.x, size.y)));
    }
    let options = TextureOptions { magnification: TextureFilter::Nearest, ..TextureOptions::LINEAR };
    Ok(Some(Loaded { texture: ctx.load_texture("frame", widgets::color_image(&picture), options), picture }))
}
