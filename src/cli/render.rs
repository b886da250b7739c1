//! `render`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use glam::UVec2;

use super::args::{SetArgs, address, open_one, parse_pair};
use super::output::{Stdout, is_stdout, report, with_progress};
use crate::asset::{Asset, Kind, Picture};
use crate::bytes::{Error, Result, limits};
use crate::export::{self, Look, Sources};
use crate::library::Detail;
use crate::library::writing::write_file;

/// Draw a sprite, image, palette, scene, sound or timeline to a PNG file, without a display
#[derive(clap::Args)]
#[command(after_help = "Examples:
  assetscope render demo:/kohan/unit.tgr -o unit.png --frame 3 --overlays
  assetscope render demo:/kohan/terrain.tgr -o tile.png --size 512x256 --set layout=diamond
  assetscope render demo:/pilotwings/island.z64/UVTR/0 -o island.png --size 640x360")]
pub struct Render {
    /// The asset to draw
    #[arg(value_parser = address(), value_hint = clap::ValueHint::AnyPath)]
    address: String,
    /// The PNG file to write, which is replaced if it exists, or - for standard output
    #[arg(short, long, value_name = "FILE.png", value_hint = clap::ValueHint::FilePath)]
    output: PathBuf,
    /// The picture's size [default: a picture's own, 1280x720 for a scene]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<UVec2>,
    /// Draw the hotspot and boxes, or a scene's grid, axes, labels and path points
    #[arg(long)]
    overlays: bool,
    /// The frame to draw [default: the first that is not empty]
    #[arg(long, value_name = "N")]
    frame: Option<usize>,
    #[command(flatten)]
    set: SetArgs,
    #[cfg(feature = "window")]
    #[command(flatten, next_help_heading = "Scenes")]
    view: super::view::ViewArgs,
}

fn parse_size(text: &str) -> Result<UVec2> {
    let size = parse_pair::<u32>(text, &['x', 'X', '×']).filter(|size| !size.contains(&0));
    let [width, height] = size.ok_or_else(|| Error::usage("expected a size such as 640x480"))?;
    limits::PICTURE_PIXELS.check(u64::from(width) * u64::from(height))?;
    Ok(UVec2::new(width, height))
}

fn is_visual(kind: Kind) -> bool {
    !matches!(kind, Kind::Container | Kind::Table | Kind::Text | Kind::Data)
}

impl Render {
    pub fn run(self) -> Result<ExitCode> {
        let node = open_one(&self.address, Detail::AssetsOnly)?;
        let mut out = if is_stdout(&self.output) { Stdout::for_file()? } else { Stdout::new() };
        let document = with_progress("Decoding", |progress| node.decode(&self.set.settings(), progress))?;
        self.set.check(&node, &document)?;
        let has_failed = report(&node, node.failures(&document));
        out.fail_if(has_failed);
        match self.draw(&document.asset)? {
            Some(picture) if is_stdout(&self.output) => out.write_all(&export::png(&picture)?)?,
            Some(picture) => {
                Sources::of(&node).protect(&self.output)?;
                write_file(&self.output, export::png(&picture)?, true)?;
            }
            None if has_failed => {}
            // It would have a picture if it could be decoded, and its problems say why it cannot.
            None if is_visual(node.kind()) && report(&node, &document.problems) => out.fail_if(true),
            None => {
                return Err(Error::usage(format!("{} has no picture: it is {}", self.address, node.kind())));
            }
        }
        out.finish(false)
    }

    fn draw(&self, asset: &Asset) -> Result<Option<Picture>> {
        let look = Look { frame: self.frame, overlays: self.overlays };
        let size = self.size.unwrap_or_else(|| export::natural_size(asset, &look));
        #[cfg(feature = "window")]
        if let Asset::Scene(scene) = asset {
            let snapshot = crate::render::snapshot(scene, &self.view.clone().into(), self.overlays, size)?;
            snapshot.warnings.iter().for_each(super::output::warn);
            return Ok(Some(snapshot.picture));
        }
        export::preview(asset, size, &look)
    }
}
