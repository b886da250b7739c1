//! What the user has set up in the panes. It is saved with the settings.

use std::collections::{BTreeMap, BTreeSet};

use super::viewers::table::Order;
use crate::asset::Settings;
use crate::bytes::Address;
use crate::render::Camera;

#[derive(Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Memory {
    /// The unfolded rows of the tree.
    pub open_folders: BTreeSet<Address>,
    /// How each asset's table is sorted and filtered.
    pub tables: BTreeMap<Address, Order>,
    /// What was last typed into each tool's inputs.
    pub queries: BTreeMap<String, String>,
    /// The bookmarked cameras of each scene.
    pub cameras: BTreeMap<Address, Vec<Bookmark>>,
    /// The other scenes that are shown in each scene.
    pub companions: BTreeMap<Address, Vec<Address>>,
    pub pin: Option<Pin>,
    /// The least width of a gallery's tiles, in points.
    pub tile_width: Option<f32>,
    /// In the hex pane. With none, a row is as long as fits.
    pub bytes_per_row: Option<u64>,
}

/// What the second viewer shows.
#[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Pin {
    pub address: Address,
    pub options: Settings,
    /// Whether its camera and frame move with those of the first viewer.
    pub is_linked: bool,
}

#[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Bookmark {
    pub name: String,
    eye: [f32; 3],
    target: [f32; 3],
    fov: f32,
    ortho: bool,
}

impl Bookmark {
    pub fn new(name: String, camera: Camera) -> Self {
        let (eye, target) = (camera.eye.into(), camera.target.into());
        Self { name, eye, target, fov: camera.vertical_fov_degrees, ortho: camera.is_orthographic }
    }

    pub fn camera(&self) -> Camera {
        Camera {
            eye: self.eye.into(),
            target: self.target.into(),
            vertical_fov_degrees: self.fov.clamp(*Camera::FOVS.start(), *Camera::FOVS.end()),
            is_orthographic: self.ortho,
        }
    }
}

impl Memory {
    /// Keeps an input's text. With `is_restoring`, the input takes the text that was kept instead.
    pub fn keep_query(&mut self, name: &str, text: &mut String, is_restoring: bool) {
        let kept = self.queries.get(name).map_or("", String::as_str);
        if is_restoring {
            kept.clone_into(text);
        } else if kept != text {
            self.queries.insert(name.to_owned(), text.clone());
        }
    }
}
