//! The bytes behind one element of an asset, through every layer.

use glam::IVec2;

use super::{Node, Spot, Whereabouts};
use crate::asset::{Asset, Origin, Settings};
use crate::bytes::{Error, Fragment, Region, Result, Trail};
use crate::jobs::Progress;

/// Something in an asset. Numbering starts at 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Element {
    /// A point of a picture's canvas.
    Pixel {
        /// Which frame.
        frame: usize,
        /// From the left.
        x: i32,
        /// From the top.
        y: i32,
    },
    /// A triangle of a scene.
    Triangle(usize),
    /// A stored point of a scene's curves.
    Point(usize),
    /// A position in a sound.
    Sample(usize),
    /// A byte of the node.
    Offset(u64),
}

pub struct Trace {
    pub spot: Spot,
    pub trail: Trail,
    pub also: Vec<(&'static str, Trail)>,
    pub values: Vec<(&'static str, String)>,
    pub whereabouts: Whereabouts,
}

impl Node {
    pub fn trace(&self, element: Element, settings: &Settings, progress: &Progress) -> Result<Trace> {
        let asset = || Ok::<_, Error>(self.document(settings, progress)?.asset.clone());
        let absent = |what: String| Error::usage(format!("{} has no {what}", self.address()));
        let origin = match element {
            Element::Offset(start) => {
                return self.trace_fragment(
                    &Fragment::Bytes { start, len: 1, layer: None },
                    settings,
                    progress,
                );
            }
            Element::Pixel { frame, x, y } => pixel_origin(&asset()?, frame, IVec2::new(x, y), absent)?,
            Element::Triangle(index) => match asset()? {
                Asset::Scene(scene) => scene.triangle_origin(index),
                _ => None,
            }
            .ok_or_else(|| absent(format!("triangle {index}")))?,
            Element::Point(index) => match asset()? {
                Asset::Scene(scene) => scene.point_origin(index),
                _ => None,
            }
            .ok_or_else(|| absent(format!("point {index}")))?,
            Element::Sample(index) => {
                let origin =
                    asset()?.sound().filter(|it| index < it.len).and_then(|it| it.source.origin(index));
                origin.ok_or_else(|| absent(format!("sample {index}")))?
            }
        };
        let spot = self.spot_of(&origin, settings, progress)?;
        let also = origin.also.into_iter().map(|(name, region)| (name, Trail::new(region))).collect();
        let trail = Trail::new(origin.bytes);
        Ok(Trace {
            whereabouts: Whereabouts::of(&trail, Some(&origin.focus)),
            spot,
            trail,
            also,
            values: origin.values,
        })
    }

    /// The bytes behind a field or an offset.
    pub fn trace_fragment(
        &self,
        fragment: &Fragment,
        settings: &Settings,
        progress: &Progress,
    ) -> Result<Trace> {
        let spot = self.spot(Some(fragment), settings, progress)?;
        let bytes: Option<Region> = spot.bytes.clone();
        let bytes = bytes.ok_or_else(|| Error::usage(format!("{} has no bytes", spot.address())))?;
        let field = spot.field.as_ref().and_then(|path| spot.document.fields.get(path));
        let mut values: Vec<_> = field.map(|field| ("value", field.summary())).into_iter().collect();
        let trail = Trail::new(bytes);
        let whereabouts = Whereabouts::of(&trail, None);
        if let Fragment::Bytes { start, layer, .. } = fragment {
            // The trail of a compressed byte has others too, and may start far before it.
            let asked = self.span_at(*start, 1, layer.as_deref(), settings, progress)?;
            let duty =
                whereabouts.duties_in(&asked.layer).into_iter().find(|(_, ranges)| ranges.contains(*start));
            values.extend(
                duty.map(|(duty, _)| ("offset", format!("{start:#X} is among the {}", duty.plural()))),
            );
        }
        Ok(Trace { spot, trail, whereabouts, also: Vec::new(), values })
    }
}

fn pixel_origin(
    asset: &Asset,
    frame: usize,
    point: IVec2,
    absent: impl Fn(String) -> Error,
) -> Result<Origin> {
    let raster = asset.raster().ok_or_else(|| absent("pixels".to_owned()))?;
    let count = raster.frames.len();
    let frame = raster.frames.get(frame).ok_or_else(|| absent(format!("frame {frame}: it has {count}")))?;
    let (IVec2 { x, y }, canvas) = (point, raster.canvas);
    if point.min_element() < 0 || point.as_uvec2().cmpge(canvas).any() {
        return Err(absent(format!("pixel {x},{y}: its canvas is {}x{}", canvas.x, canvas.y)));
    }
    raster.origin(frame, point)?.ok_or_else(|| absent(format!("bytes behind pixel {x},{y}")))
}
