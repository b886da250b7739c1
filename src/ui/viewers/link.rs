//! Keeping two viewers at the same camera and frame.

use glam::Vec2;

use super::Viewer;
use crate::render::Camera;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Position {
    Scene {
        camera: Camera,
        seconds: f32,
    },
    /// With no zoom and centre, the picture is fitted to its pane.
    Raster {
        frame: usize,
        zoom: Option<(f32, Vec2)>,
    },
}

/// Where each of the two viewers was when they last agreed.
#[derive(Default)]
pub struct Link([Option<Position>; 2]);

impl Link {
    /// Takes the viewer that stood still to the one that moved. If both moved, the first leads.
    pub fn follow(&mut self, ctx: &egui::Context, first: &mut dyn Viewer, second: &mut dyn Viewer) {
        match [first.position(), second.position()] {
            now if now == self.0 => return,
            [Some(position), Some(_)] if self.0[0] != Some(position) || self.0[1].is_none() => {
                second.set_position(position);
            }
            [Some(_), Some(position)] => first.set_position(position),
            _ => {}
        }
        self.0 = [first.position(), second.position()];
        ctx.request_repaint();
    }
}
