//! How the game darkens and tints vertices and texels for cloud, dusk and night.
//!
//! The constants are in `app/environment.c` of the decompilation, and the arithmetic in `kernel/code_8170.c`.

use std::sync::Arc;

use glam::Vec3;

use crate::asset::{Picture, Pixels, Rgba};
use crate::codec::n64::TexelFormat;

/// The recolouring that goes with one `UVEN`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Recolouring {
    sky: usize,
}

/// Each amount is multiplied by the asset's tint weight.
#[derive(Clone, Copy)]
enum Step {
    /// Moves each channel this share of the way to a colour.
    Towards(Vec3, f32),
    Multiply(Vec3),
    /// Takes away these shares of the saturation and of the brightness.
    Fade(f32, f32),
}

const OVERCAST: Step = Step::Fade(0.5, 0.2);
const DUSK: Step = Step::Towards(Vec3::new(0.75, 0.4, 0.2), 0.3);
const MOONLIGHT: Step = Step::Multiply(Vec3::new(0.7, 0.7, 1.0));
const POLAR_NIGHT: Step = Step::Multiply(Vec3::new(0.4, 0.4, 1.0));

/// At dusk the fog is warmer towards the sun. These are the camera's heading and the colour there.
#[rustfmt::skip]
const DUSK_FOG: [(f32, [u8; 3]); 9] = [
    (-180.0, [0x63, 0x55, 0x55]), (-170.0, [0x46, 0x52, 0x5D]), (-12.0, [0x46, 0x52, 0x5D]),
    (40.0, [0x7B, 0x62, 0x52]), (65.0, [0x76, 0x5E, 0x4A]), (90.0, [0x7D, 0x6A, 0x55]),
    (105.0, [0x76, 0x5E, 0x4A]), (140.0, [0x7B, 0x62, 0x52]), (180.0, [0x63, 0x55, 0x55]),
];

impl Recolouring {
    pub fn of_sky(sky: usize) -> Option<Self> {
        Some(Self { sky }).filter(|it| !it.steps().is_empty())
    }

    fn steps(self) -> &'static [Step] {
        match self.sky {
            4 | 9 | 10 | 14 | 15 | 20 => &[OVERCAST],
            5 | 16 => &[DUSK, OVERCAST],
            6 => &[MOONLIGHT, Step::Fade(0.5, 0.0)],
            11 => &[MOONLIGHT, Step::Fade(0.5, 0.15)],
            17 => &[MOONLIGHT, OVERCAST],
            21 => &[POLAR_NIGHT, Step::Fade(0.8, 0.2)],
            _ => &[],
        }
    }

    /// The colours that take the place of the stored fog's, by the camera's heading.
    pub fn fog_colours(self) -> Option<&'static [(f32, [u8; 3])]> {
        matches!(self.steps(), [Step::Towards(..), ..]).then_some(&DUSK_FOG)
    }

    /// A vertex whose flag is 0 takes each step three times over, except the loss of saturation.
    pub fn vertex(self, [red, green, blue, alpha]: Rgba, flag: u16, weight: f32) -> Rgba {
        let times = if flag == 0 { 3 } else { 1 };
        let apply = |colour: Vec3, step: &Step| step.weighted(weight, times, 255.0).apply(colour, 255.0);
        let colour = self.steps().iter().fold(Vec3::from([red, green, blue].map(f32::from)), apply);
        [colour.x as u8, colour.y as u8, colour.z as u8, alpha]
    }

    pub fn picture(self, picture: Arc<Picture>, format: TexelFormat, weight: f32) -> Picture {
        let (size, source) = (picture.size, picture.source.clone());
        Picture {
            size,
            source,
            pixels: Pixels::on_demand(move || self.texels(&picture.pixels, format, weight)),
        }
    }

    /// The game changes the stored texels, so each step is rounded down to the format's own depth.
    fn texels(self, pixels: &[Rgba], format: TexelFormat, weight: f32) -> Vec<Rgba> {
        let (bits, is_grey) = match format {
            TexelFormat::Rgba16 => (5, false),
            TexelFormat::Rgba32 => (8, false),
            TexelFormat::Ia4 => (3, true),
            TexelFormat::Ia8 | TexelFormat::I4 => (4, true),
            TexelFormat::Ia16 | TexelFormat::I8 => (8, true),
        };
        let full = f32::from(u8::MAX >> (8 - bits));
        let steps = self.steps().iter().map(|step| if is_grey { step.for_grey() } else { *step });
        let steps: Vec<Weighted> = steps.map(|step| step.weighted(weight, 1, full)).collect();
        let widened: Vec<u8> =
            (0..=full as u8).map(|it| (f32::from(it) * 255.0 / full).round() as u8).collect();
        let changed = |stored: [u8; 3]| {
            let colour =
                steps.iter().fold(Vec3::from(stored.map(f32::from)), |it, step| step.apply(it, full));
            colour.to_array().map(|level| widened[level as usize])
        };
        let greys: Vec<_> = (0..=full as u8).filter(|_| is_grey).map(|level| changed([level; 3])).collect();
        let recolour = |&[red, green, blue, alpha]: &Rgba| {
            let stored = [red, green, blue].map(|it| it >> (8 - bits));
            let [red, green, blue] =
                greys.get(usize::from(stored[0])).copied().unwrap_or_else(|| changed(stored));
            [red, green, blue, if format.is_intensity() { red } else { alpha }]
        };
        pixels.iter().map(recolour).collect()
    }
}

/// A step with its amounts worked out for one asset, as the shares that are kept.
#[derive(Clone, Copy)]
enum Weighted {
    Towards { target: Vec3, kept: f32 },
    Multiply(Vec3),
    Fade { saturation: f32, brightness: f32 },
}

impl Weighted {
    /// Channels are whole numbers up to `full`.
    #[inline]
    fn apply(self, colour: Vec3, full: f32) -> Vec3 {
        let changed = match self {
            Self::Towards { target, kept } => target.lerp(colour, kept),
            Self::Multiply(factors) => colour * factors,
            Self::Fade { saturation, brightness } => {
                let grey = Vec3::splat(colour.max_element());
                (grey + (colour - grey) * saturation) * brightness
            }
        };
        changed.map(|level| (level as u8).min(full as u8).into())
    }
}

impl Step {
    fn weighted(self, weight: f32, times: i32, full: f32) -> Weighted {
        let kept = |amount: f32| (1.0 - amount * weight).powi(times);
        match self {
            Self::Towards(target, amount) => Weighted::Towards { target: target * full, kept: kept(amount) },
            Self::Multiply(factors) => Weighted::Multiply(factors.map(|factor| kept(1.0 - factor))),
            Self::Fade(saturation, brightness) => {
                Weighted::Fade { saturation: 1.0 - saturation * weight, brightness: kept(brightness) }
            }
        }
    }

    /// Grey texels follow the step's strongest channel.
    fn for_grey(self) -> Self {
        match self {
            Self::Towards(target, amount) => Self::Towards(Vec3::splat(target.max_element()), amount),
            Self::Multiply(factors) => Self::Multiply(Vec3::splat(factors.max_element())),
            Self::Fade(..) => self,
        }
    }
}
