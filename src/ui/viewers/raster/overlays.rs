//! Hotspot, boxes and canvas: drawn over the picture, each tied to its fields.

use std::collections::BTreeSet;

use egui::{Button, Color32, Painter, Pos2, RichText, Stroke, StrokeKind, Ui, vec2};

use super::RasterViewer;
use super::camera::Placement;
use crate::asset::{Area, Handle, Origin, Shape};
use crate::bytes::{Span, Trail};
use crate::ui::context::Hover;
use crate::ui::theme::{self, Icon};
use crate::ui::tint::Tint;
use crate::ui::{Action, Cx};

/// How near the pointer must be, in points.
const REACH: f32 = 4.0;
const ARM: f32 = 14.0;
/// Where there are more overlays than this, they are coloured by name.
const MOST_TINTED: usize = 8;

pub struct Drawn {
    pub name: &'static str,
    shape: Shape,
    fields: Option<Span>,
    pub handles: Vec<Handle>,
    pub colour: Color32,
    /// Whether its fields are selected or under the pointer.
    is_active: bool,
}

/// The colours of the overlays' fields.
#[derive(Clone, Default)]
pub struct Tints {
    stated: Vec<Tint>,
    /// Every frame has the first's.
    frame: Option<Tint>,
    canvas: Option<Tint>,
}

impl RasterViewer {
    fn tints(&mut self, ctx: &egui::Context, cx: &Cx) -> Option<Tints> {
        let (view, raster) = (cx.view?, &self.raster);
        if raster.overlays.len() > MOST_TINTED {
            return None;
        }
        self.tints.get_soon(ctx, view.serial, || {
            let stated: Vec<Span> = raster.overlays.iter().map(|it| it.fields.clone()).collect();
            let frame = raster.frames.iter().find_map(|it| it.area_fields.clone());
            let (canvas, document) = (raster.canvas_fields.clone(), view.document.clone());
            move |_| {
                let tint = |span| Tint::at(&document.fields, &span);
                Ok(Tints {
                    stated: stated.into_iter().map(tint).collect(),
                    frame: frame.map(tint),
                    canvas: canvas.map(tint),
                })
            }
        });
        // Until those of an edited view are known, the last ones keep the colours from flickering.
        self.tints.latest().map(|(_, tints)| tints.clone())
    }

    pub(super) fn overlays(&mut self, frame: usize, ui: &Ui, cx: &Cx) -> Vec<Drawn> {
        let tints = self.tints(ui.ctx(), cx).unwrap_or_default();
        let raster = &self.raster;
        let whole = Area::of_size(raster.canvas);
        let frame = raster
            .frames
            .get(frame)
            .filter(|it| !it.is_empty() && (it.area != whole || it.area_fields.is_some()));
        let stated = raster.overlays.iter().enumerate().map(|(index, it)| {
            (it.name, it.shape, Some(it.fields.clone()), tints.stated.get(index).copied(), it.handles.clone())
        });
        let own = [
            frame.map(|frame| {
                ("Frame", Shape::Box(frame.area), frame.area_fields.clone(), tints.frame, Vec::new())
            }),
            raster
                .canvas_fields
                .clone()
                .map(|fields| ("Canvas", Shape::Box(whole), Some(fields), tints.canvas, Vec::new())),
        ];
        let trails: Vec<&Trail> = cx.selection().map(|it| &*it.trail).into_iter().chain(cx.hovered).collect();
        let colours = theme::colours(ui);
        let drawn = stated.chain(own.into_iter().flatten()).map(|(name, shape, fields, tint, handles)| {
            let is_active =
                fields.as_ref().is_some_and(|span| trails.iter().any(|trail| lies_in(trail, span)));
            Drawn {
                name,
                shape,
                fields,
                colour: colours.nth(tint.map_or(theme::series_of(name), |it| it.0)),
                is_active,
                handles,
            }
        });
        drawn.collect()
    }
}

fn lies_in(trail: &Trail, span: &Span) -> bool {
    let hull = trail
        .steps()
        .iter()
        .find(|step| step.region.layer == span.layer)
        .and_then(|step| step.region.ranges.hull());
    hull.is_some_and(|hull| span.start <= hull.start && hull.end <= span.end())
}

impl Drawn {
    fn describe(&self) -> String {
        match self.shape {
            Shape::Point(point) => format!("{} {}, {}", self.name, point.x, point.y),
            Shape::Box(Area { at, size }) => {
                format!("{} {}×{} at {}, {}", self.name, size.x, size.y, at.x, at.y)
            }
        }
    }

    pub fn area(&self) -> Area {
        match self.shape {
            Shape::Point(at) => Area { at, size: glam::UVec2::ONE },
            Shape::Box(area) => area,
        }
    }

    pub fn origin(&self) -> Option<Origin> {
        self.fields.clone().map(Origin::new)
    }

    /// Shows it in the status bar, and selects its fields if it was clicked.
    pub fn point_at(&self, is_clicked: bool, cx: &mut Cx) {
        let origin = self.origin();
        cx.hover = Some(Hover::new(self.describe(), origin.as_ref()));
        cx.actions.extend(origin.filter(|_| is_clicked).map(Action::Pick));
    }

    /// Only the parts outside its own pixels count, so that every pixel can still be picked.
    pub fn is_under(&self, placement: &Placement, pointer: Pos2) -> bool {
        let rect = placement.rect(self.area());
        match self.shape {
            Shape::Point(_) => {
                let offset = (pointer - rect.center()).abs();
                offset.min_elem() <= 2.0
                    && offset.max_elem() <= ARM + rect.width() / 2.0
                    && !rect.contains(pointer)
            }
            Shape::Box(_) => rect.expand(REACH).contains(pointer) && !rect.contains(pointer),
        }
    }

    pub fn paint(&self, painter: &Painter, placement: &Placement) {
        let rect = placement.rect(self.area());
        let stroke = Stroke::new(if self.is_active { 3.0 } else { 1.0 }, self.colour);
        if let Shape::Point(_) = self.shape {
            for stroke in [
                Stroke::new(stroke.width + 2.5, Color32::from_black_alpha(150)),
                Stroke { width: stroke.width + 0.5, ..stroke },
            ] {
                for direction in [vec2(1.0, 0.0), vec2(-1.0, 0.0), vec2(0.0, 1.0), vec2(0.0, -1.0)] {
                    let start = rect.center() + direction * rect.width() / 2.0;
                    painter.line_segment([start, start + direction * ARM], stroke);
                }
            }
        }
        painter.rect_stroke(rect, 0.0, stroke, StrokeKind::Outside);
    }
}

/// For each kind of overlay, an eye that hides it and its name, which selects its fields.
pub fn toggles_ui(ui: &mut Ui, overlays: &[Drawn], hidden: &mut BTreeSet<&'static str>, cx: &mut Cx) {
    let mut seen = BTreeSet::new();
    for overlay in overlays.iter().filter(|overlay| seen.insert(overlay.name)) {
        let (name, is_hidden) = (overlay.name, hidden.contains(overlay.name));
        // An eye stays on one line with its name.
        if ui.available_size_before_wrap().x < crate::ui::widgets::text_width(ui, name, theme::BODY) + 24.0 {
            ui.end_row();
        }
        let eye =
            RichText::new(if is_hidden { Icon::EyeOff } else { Icon::Eye }.unicode()).color(overlay.colour);
        let label = format!("{} the {}", if is_hidden { "Show" } else { "Hide" }, name.to_lowercase());
        if ui.add(Button::new(eye).frame(false)).accessible_name(&label).on_hover_text(&label).clicked()
            && !hidden.remove(name)
        {
            hidden.insert(name);
        }
        let text = RichText::new(name).color(if overlay.is_active {
            theme::colours(ui).strong
        } else {
            theme::colours(ui).weak
        });
        let response = ui
            .add(Button::new(text).frame(false))
            .on_hover_text(format!("{}. Click for its fields.", overlay.describe()));
        if response.hovered() || response.clicked() {
            overlay.point_at(response.clicked(), cx);
        }
        ui.add_space(5.0);
    }
}
