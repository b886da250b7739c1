//! The things that a resource puts in a scene.

use std::sync::Arc;

use glam::Mat4;

use crate::asset::scene::{Bounds, Facing, Form, Marker, MarkerShape, Purpose, Skin};
use crate::asset::{Origin, Rgba, Scene};
use crate::bytes::Address;
use crate::formats::games::chum::records::mesh::Mesh;
use crate::formats::games::chum::scope::Target;

/// The group of a scene that a piece goes in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Category {
    Geometry,
    Billboards,
    Splines,
    Sky,
    Triggers,
    Collision,
    Lights,
    Cameras,
    Markers,
    StandIns,
    ControlNet,
    Polyline,
}

impl Category {
    pub fn group_in(self, scene: &mut Scene) -> usize {
        let (name, purpose, visible) = match self {
            Self::Geometry => ("Geometry", Purpose::Content, true),
            Self::Billboards => ("Billboards", Purpose::Content, true),
            Self::Splines => ("Splines", Purpose::Content, true),
            Self::Sky => ("Sky", Purpose::Backdrop, true),
            Self::Triggers => ("Trigger volumes", Purpose::Guide, true),
            Self::Collision => ("Collision shapes", Purpose::Collision, false),
            Self::Lights => ("Lights", Purpose::Guide, false),
            Self::Cameras => ("Cameras", Purpose::Guide, false),
            Self::Markers => ("Other nodes", Purpose::Guide, false),
            Self::StandIns => ("Editor stand-ins", Purpose::Guide, false),
            Self::ControlNet => ("Control net", Purpose::Guide, true),
            Self::Polyline => ("Stored polyline", Purpose::Guide, false),
        };
        let index = scene.group(name, purpose);
        scene.groups[index].visible = visible;
        index
    }

    pub fn colour(self) -> Rgba {
        match self {
            Self::Splines => [255, 64, 160, 255],
            Self::Triggers => [255, 150, 0, 255],
            Self::Collision => [70, 220, 120, 255],
            Self::Lights => [255, 225, 90, 255],
            Self::Cameras | Self::Polyline => [90, 200, 255, 255],
            _ => [235, 235, 235, 255],
        }
    }
}

/// Something to draw wherever its resource is placed.
#[derive(Clone)]
pub struct Piece {
    pub name: String,
    pub category: Category,
    pub form: Form,
    pub transform: Mat4,
    /// Takes only its node's position, not its rotation or scale.
    pub is_in_world_axes: bool,
    pub facing: Facing,
    /// The record that it is made from.
    pub record: Address,
    /// Its own bytes, for a form that does not trace itself.
    pub origin: Option<Origin>,
    /// For a mesh, a box that holds it, known without building it.
    pub bounds: Option<Bounds>,
    /// For a MESH, what a skin is bound to.
    pub stored: Option<Arc<Mesh>>,
    pub skin: Option<Arc<Skin>>,
}

impl Piece {
    pub fn new(of: &Target, category: Category, form: Form) -> Self {
        Self {
            name: of.name().to_owned(),
            category,
            form,
            transform: Mat4::IDENTITY,
            is_in_world_axes: false,
            facing: Facing::Fixed,
            record: of.address.clone(),
            origin: None,
            bounds: None,
            stored: None,
            skin: None,
        }
    }

    pub fn marker(of: &Target, category: Category, shape: MarkerShape) -> Self {
        let is_labelled = matches!(category, Category::Lights | Category::Cameras | Category::Markers);
        Self::new(of, category, Form::Marker(Marker { shape, colour: category.colour(), is_labelled }))
    }
}
