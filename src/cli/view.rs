//! The flags that say how to look at a scene.

use glam::Vec3;

use crate::asset::Rgba;
use crate::render::{Aid, Camera, Shading, Side, ViewFlags};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Scenes")]
pub struct ViewArgs {
    /// Where the camera stands, in the game's coordinates
    #[arg(long, value_name = "X,Y,Z", value_parser = position, allow_hyphen_values = true)]
    eye: Option<Vec3>,
    /// What the camera looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = position, allow_hyphen_values = true)]
    target: Option<Vec3>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = |text: &str| number(text, Camera::FOVS))]
    fov: Option<f32>,
    /// Draw without perspective
    #[arg(long)]
    ortho: bool,
    /// Look along an axis, without perspective
    #[arg(long = "view", value_name = "SIDE", conflicts_with_all = ["eye", "viewpoint"])]
    side: Option<Side>,
    /// Look through one of the scene's own cameras
    #[arg(long, value_name = "NAME")]
    viewpoint: Option<String>,
    /// How surfaces are coloured [default: textured]
    #[arg(long, value_name = "MODE")]
    shading: Option<Shading>,
    /// What to draw over the scene, separated by commas
    #[arg(long, value_name = "AID", value_delimiter = ',')]
    draw: Vec<Aid>,
    /// Show a layer that starts hidden
    #[arg(long, value_name = "LAYER")]
    show: Vec<String>,
    /// Hide a layer
    #[arg(long, value_name = "LAYER")]
    hide: Vec<String>,
    /// Hide objects by number, separated by commas
    #[arg(long, value_name = "N", value_delimiter = ',')]
    hide_object: Vec<usize>,
    /// The time of moving objects and materials
    #[arg(long, value_name = "SECONDS", value_parser = |text: &str| number(text, 0.0..=1e9))]
    time: Option<f32>,
    /// The colour behind a scene that has none of its own
    #[arg(long, value_name = "RRGGBB", value_parser = colour)]
    background: Option<Rgba>,
    /// How large lines and letters are [default: 1]
    #[arg(long, value_name = "FACTOR", value_parser = |text: &str| number(text, 0.2..=8.0))]
    line_scale: Option<f32>,
}

impl From<ViewArgs> for ViewFlags {
    fn from(args: ViewArgs) -> Self {
        let ViewArgs {
            eye,
            target,
            fov,
            ortho,
            side,
            viewpoint,
            shading,
            draw,
            show,
            hide,
            hide_object,
            time,
            background,
            line_scale,
        } = args;
        Self {
            eye,
            target,
            fov,
            ortho,
            side,
            viewpoint,
            shading,
            draw,
            show,
            hide,
            hide_object,
            time,
            background,
            line_scale,
        }
    }
}

fn number(text: &str, range: std::ops::RangeInclusive<f32>) -> Result<f32, String> {
    let number = text.parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
}

fn position(text: &str) -> Result<Vec3, &'static str> {
    let numbers: Option<Vec<f32>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    let position = numbers.and_then(|it| it.try_into().ok()).map(Vec3::from_array);
    position.filter(|it| it.is_finite()).ok_or("expected three numbers, such as 120,-40,35.5")
}

fn colour(text: &str) -> Result<Rgba, &'static str> {
    let mut colour = [0xFF; 4];
    hex::decode_to_slice(text.trim_start_matches('#'), &mut colour[..3])
        .map_err(|_| "expected six hexadecimal digits, such as F0F2F5")?;
    Ok(colour)
}
