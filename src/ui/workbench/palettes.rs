//! Choosing a picture's colours, from among the palettes that are open.

use egui::{Popup, ScrollArea, Sense, Ui, vec2};

use super::Subject;
use crate::asset::{Asset, Kind, Palette, Settings};
use crate::bytes::{Error, Result};
use crate::codec::catalogue::{Colours, Lent, PaletteCoding};
use crate::jobs::Progress;
use crate::library::Node;
use crate::ui::context::Cx;
use crate::ui::task::Stream;
use crate::ui::theme::{self, Icon};
use crate::ui::widgets;
use crate::workbench::view_as::Reading;

/// A search ends after so many palettes, or after decoding so many pictures for theirs.
const MOST_PALETTES: usize = 200;
const MOST_PICTURES: usize = 1000;
/// A file of this size that nothing recognises is most likely 256 colours of three bytes.
const BARE_PALETTE_BYTES: u64 = 768;
const LIST_HEIGHT: f32 = 260.0;
const STRIP: egui::Vec2 = vec2(96.0, 12.0);

struct Found {
    node: Node,
    colours: Colours,
    palette: Palette,
}

#[derive(Default)]
pub struct Palettes {
    /// With the session's revision that they were looked for in.
    found: Option<(u64, Stream<Found>)>,
}

fn palette_of(node: &Node, progress: &Progress) -> Option<Found> {
    let colours = match node.bytes().filter(|bytes| bytes.len() == BARE_PALETTE_BYTES && !node.is_built_in())
    {
        Some(bytes) => {
            Colours::Stored(bytes.all(), PaletteCoding::all().find(|coding| coding.id() == "r8g8b8")?)
        }
        // A layout can borrow only what a built-in format decodes.
        None if node.kind() != node.built_in_identity().kind => return None,
        None => {
            let asset = node.decode(&Settings::new(), progress).ok()?.asset;
            let palette = if let Asset::Palette(palette) = asset {
                palette
            } else {
                asset.raster()?.palette.clone()?
            };
            Colours::Lent(Lent { owner: node.address().clone(), palette: palette.into() })
        }
    };
    Some(Found { node: node.clone(), palette: colours.palette(256).ok()?, colours })
}

/// Looks near `near` first. Of equal palettes, only the first is given.
fn search(near: &Node, roots: &[Node], progress: &Progress, give: &dyn Fn(Found)) -> Result<()> {
    let (mut seen, mut tried, mut pictures) = (Vec::new(), std::collections::HashSet::new(), 0);
    let mut visit = |node: &Node, _: Option<Error>| {
        let is_picture = matches!(node.kind(), Kind::Image | Kind::Sprite) && pictures < MOST_PICTURES;
        if seen.len() < MOST_PALETTES
            && (is_picture || node.kind() == Kind::Palette || node.size() == Some(BARE_PALETTE_BYTES))
            && tried.insert(node.id())
        {
            pictures += usize::from(is_picture);
            if let Some(found) = palette_of(node, progress).filter(|it| !seen.contains(&it.palette.colours)) {
                seen.push(found.palette.colours.clone());
                give(found);
            }
        }
        Ok(())
    };
    near.parent().into_iter().chain(roots).try_for_each(|node| node.walk(progress, &mut visit))
}

fn strip_ui(ui: &mut Ui, palette: &Palette) {
    let (rect, step) =
        (ui.allocate_exact_size(STRIP, Sense::hover()).0, palette.colours.len().div_ceil(32).max(1));
    let width = STRIP.x / palette.colours.len().div_ceil(step).max(1) as f32;
    for (index, [red, green, blue, _]) in palette.colours.iter().step_by(step).enumerate() {
        let cell =
            egui::Rect::from_min_size(rect.min + vec2(index as f32 * width, 0.0), vec2(width + 0.5, STRIP.y));
        ui.painter().rect_filled(cell, 0.0, theme::from_rgba([*red, *green, *blue, 255]));
    }
}

impl Palettes {
    pub fn ui(&mut self, ui: &mut Ui, reading: &mut Reading, near: &Node, cx: &Cx) {
        let label = match (&reading.picture.colours, &reading.palette_node) {
            (Colours::Grey, _) => "Greys".to_owned(),
            (Colours::False, _) => "False colours".to_owned(),
            (_, Some(node)) if node.id() != near.id() => node.title(),
            (Colours::Stored(span, coding), _) => format!("{coding} at {:#X}", span.start),
            (Colours::Lent(_), _) => "Its own".to_owned(),
        };
        let button = ui.button(widgets::with_icon(Icon::Palette, label)).accessible_name("Palette");
        Popup::menu(&button.on_hover_text("The colours that the indices stand for")).show(|ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            ui.selectable_value(&mut reading.picture.colours, Colours::Grey, "Greys");
            ui.selectable_value(&mut reading.picture.colours, Colours::False, "False colours");
            selection_ui(ui, reading, cx);
            ui.separator();
            self.open_ones_ui(ui, reading, near, cx);
        });
    }

    fn open_ones_ui(&mut self, ui: &mut Ui, reading: &mut Reading, near: &Node, cx: &Cx) {
        self.found.take_if(|(revision, _)| *revision != cx.session.revision);
        let (_, found) = self.found.get_or_insert_with(|| {
            let (near, roots) = (near.clone(), cx.session.roots.clone());
            (
                cx.session.revision,
                Stream::spawn(ui.ctx(), move |progress, give| search(&near, &roots, progress, give)),
            )
        });
        found.poll(ui.ctx());
        ui.weak(match (found.progress(), found.items.is_empty()) {
            (Some(_), _) => "Looking for palettes…",
            (None, true) => "Nothing that is open has a palette.",
            (None, false) => "From what is open:",
        });
        ScrollArea::vertical().min_scrolled_height(LIST_HEIGHT).max_height(LIST_HEIGHT).show(ui, |ui| {
            for Found { node, colours, palette } in &found.items {
                ui.horizontal(|ui| {
                    strip_ui(ui, palette);
                    let entry = ui.selectable_label(reading.picture.colours == *colours, node.title());
                    if entry.on_hover_text(node.address().as_str()).clicked() {
                        (reading.picture.colours, reading.palette_node) =
                            (colours.clone(), Some(node.clone()));
                    }
                });
            }
        });
    }
}

fn selection_ui(ui: &mut Ui, reading: &mut Reading, cx: &Cx) {
    let Some(selected) = Subject::of_selection(cx) else {
        return drop(ui.weak("Select a palette's first byte to use it."));
    };
    ui.menu_button(format!("From the selection, at {:#X}", selected.span.start), |ui| {
        for coding in PaletteCoding::all() {
            let colours = Colours::Stored(selected.span.layer.all().after(selected.span.start), coding);
            if ui.selectable_value(&mut reading.picture.colours, colours, coding.to_string()).clicked() {
                reading.palette_node = Some(selected.node.clone());
            }
        }
    });
}
