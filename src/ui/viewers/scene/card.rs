//! The picked thing's values, and where it leads.

use egui::{Align, Frame, Label, Layout, Rangef, Rect, RichText, ScrollArea, Sense, Ui, UiBuilder, vec2};
use glam::{Vec3, Vec4};

use super::selected::{Selected, count_vertices, name_of, vertex_number};
use super::uvs::UvMap;
use crate::asset::scene::{Blend, Combiner, Filter, Form, Input, MarkerShape, Material, Mesh};
use crate::bytes::Address;
use crate::render::{self, Part, Pick, PreparedScene, View};
use crate::ui::theme::{self, Icon};
use crate::ui::{Action, Cx, widgets};

const WIDTH: f32 = 210.0;
const MARGIN: f32 = 6.0;
/// Kept free around what was picked, for its arrows.
const CLEARANCE: f32 = 60.0;
/// The axes take this much of the top right corner.
const GIZMO_HEIGHT: f32 = 80.0;
const NAME_WIDTH: f32 = 56.0;
const MATERIALS_LISTED: usize = 12;

#[derive(Default)]
pub struct Card {
    is_on_right: bool,
    /// The part of the picture's height that it keeps to.
    heights: Option<Rangef>,
    is_folded: bool,
    uv_map: UvMap,
}

/// The rows of the card in one frame, and what was clicked in them.
struct Rows<'a, 'b> {
    cx: &'a mut Cx<'b>,
    /// `Some(None)` picks nothing.
    chosen: Option<Option<Pick>>,
}

impl Card {
    /// Goes where it does not cover what was picked, which lies at `point` in a picture of this size.
    pub fn keep_clear_of(&mut self, point: egui::Vec2, size: egui::Vec2) {
        let reach = WIDTH + 2.0 * MARGIN + CLEARANCE;
        let from_own_edge = if self.is_on_right { size.x - point.x } else { point.x };
        self.is_on_right ^= from_own_edge < reach.min(size.x / 2.0);
        // In a narrow picture neither side is clear, and the card stays above or below.
        self.heights = match point.x.max(size.x - point.x) < reach {
            false => None,
            true if point.y > size.y / 2.0 => Some(Rangef::new(0.0, point.y - CLEARANCE)),
            true => Some(Rangef::new(point.y + CLEARANCE, size.y)),
        };
    }

    /// Gives what the user picked instead, if anything.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        viewport: Rect,
        prepared: &PreparedScene,
        view: &View,
        selected: &Selected,
        cx: &mut Cx,
    ) -> Option<Option<Pick>> {
        let pick = selected.pick()?;
        let heights = self.heights.unwrap_or(Rangef::new(0.0, viewport.height()));
        let top = heights.min.max(if self.is_on_right { GIZMO_HEIGHT } else { 0.0 });
        let room = viewport
            .with_min_y(viewport.top() + top)
            .with_max_y(viewport.top() + heights.max.min(viewport.height()))
            .shrink(MARGIN);
        let room = if self.is_on_right {
            room.with_min_x(room.right() - WIDTH)
        } else {
            room.with_max_x(room.left() + WIDTH)
        };
        let colours = theme::colours(ui);
        let frame = Frame::new().fill(colours.panel).stroke((1.0, colours.line));
        let mut rows = Rows { cx, chosen: None };
        // It senses the pointer so that the picture behind it does not.
        let builder = UiBuilder::new()
            .id_salt("card")
            .accessibility_role(egui::Role::Group)
            .accessibility_label("What is picked")
            .max_rect(room)
            .sense(Sense::CLICK | Sense::DRAG);
        let mut ui = ui.new_child(builder);
        ui.shrink_clip_rect(viewport);
        frame.corner_radius(6).inner_margin(egui::Margin::symmetric(8, 5)).show(&mut ui, |ui| {
            ui.set_width(ui.available_width());
            (ui.spacing_mut().item_spacing, ui.spacing_mut().interact_size.y) = (vec2(6.0, 1.0), 15.0);
            ui.style_mut().override_font_id = Some(egui::FontId::proportional(12.0));
            self.title_ui(ui, &name_of(prepared, pick), &mut rows);
            if !self.is_folded {
                let list = ScrollArea::vertical().auto_shrink([false, true]).min_scrolled_height(0.0).show(
                    ui,
                    |ui| {
                        rows.object_ui(ui, prepared, pick);
                        let values = selected.origin().into_iter().flat_map(|origin| &origin.values);
                        // The title and the corners have these numbers.
                        for (name, value) in values.filter(|(name, _)| !["vertex", "vertices"].contains(name))
                        {
                            rows.value(ui, name, value);
                        }
                        rows.element_ui(ui, prepared, pick, selected);
                        if let (Some(material), Form::Mesh(mesh)) =
                            (pick.material(prepared), &prepared.scene.objects[pick.object].form)
                        {
                            let current = render::at_time(material, view.seconds);
                            rows.material_ui(ui, &current, material.link.as_ref());
                            self.uv_map.ui(ui, mesh, material, &current, pick.part, rows.cx);
                        }
                    },
                );
                if list.content_size.y > list.inner_rect.height() {
                    // egui gives its scroll bar no name.
                    ui.ctx().accesskit_node_builder(list.id.with(1_usize), |bar| {
                        bar.set_label("Scroll the values");
                    });
                }
            }
        });
        rows.chosen
    }

    fn title_ui(&mut self, ui: &mut Ui, title: &str, rows: &mut Rows) {
        ui.horizontal(|ui| {
            widgets::right_to_left(ui, |ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                if widgets::icon_button(ui, Icon::X, "Deselect (Escape)").clicked() {
                    rows.chosen = Some(None);
                }
                let (icon, label) = if self.is_folded {
                    (Icon::ChevronDown, "Show the values")
                } else {
                    (Icon::ChevronUp, "Fold the values away")
                };
                self.is_folded ^= widgets::icon_button(ui, icon, label).clicked();
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(
                        Label::new(RichText::new(title).size(13.5).color(theme::colours(ui).strong))
                            .truncate(),
                    );
                });
            });
        });
    }
}

impl Rows<'_, '_> {
    fn row<R>(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui) -> R) -> R {
        let row = ui.horizontal_top(|ui| {
            let label = ui.add(Label::new(RichText::new(name).font(theme::SMALL).weak()).truncate());
            ui.add_space((NAME_WIDTH - label.rect.width()).max(0.0));
            contents(ui)
        });
        row.inner
    }

    fn value(&self, ui: &mut Ui, name: &str, value: &str) {
        Self::row(ui, name, |ui| ui.add(Label::new(value).wrap()));
    }

    /// `hint` is its tooltip, and holds the whole text in case that is cut short.
    fn link(ui: &mut Ui, text: &str, hint: &str) -> bool {
        let label = Label::new(RichText::new(text).color(theme::colours(ui).accent)).truncate();
        let response = ui.add(label.show_tooltip_when_elided(false).sense(Sense::click()));
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Link, true, text));
        if response.hovered() || response.has_focus() {
            ui.painter().hline(
                response.rect.x_range(),
                response.rect.bottom(),
                (1.0, theme::colours(ui).accent),
            );
        }
        response.on_hover_cursor(egui::CursorIcon::PointingHand).on_hover_text(hint).clicked()
    }

    fn pick_link(&mut self, ui: &mut Ui, text: &str, object: usize, part: Part) {
        if Self::link(ui, text, &format!("Pick {text}")) {
            self.chosen = Some(Some(Pick { object, part }));
        }
    }

    fn address_row(&mut self, ui: &mut Ui, name: &str, text: &str, address: &Address) {
        let text = format!("{} {text}", Icon::ArrowUpRight.unicode());
        if Self::row(ui, name, |ui| Self::link(ui, &text, &format!("Open {address}"))) {
            self.cx.act(Action::Go(address.clone()));
        }
    }

    fn object_ui(&mut self, ui: &mut Ui, prepared: &PreparedScene, pick: Pick) {
        let objects = &prepared.scene.objects;
        let (name, steps) = if pick.part == Part::Whole { ("part of", 1) } else { ("object", 0) };
        if let Some(above) = prepared.lineage(pick.object).nth(steps) {
            Self::row(ui, name, |ui| self.pick_link(ui, &objects[above].name, above, Part::Whole));
        }
        // A part leads to wherever the nearest object around it does.
        let mut lineage = prepared.lineage(pick.object).map(|it| &objects[it].links);
        for (name, address) in lineage.find(|links| !links.is_empty()).into_iter().flatten() {
            self.address_row(ui, name, short(address), address);
        }
        if let Some(note) = prepared.lineage(pick.object).find_map(|it| objects[it].note) {
            self.value(ui, "from code", note);
        }
    }

    fn element_ui(
        &mut self,
        ui: &mut Ui,
        prepared: &PreparedScene,
        Pick { object: index, part }: Pick,
        selected: &Selected,
    ) {
        let object = &prepared.scene.objects[index];
        let is_described = selected.origin().is_some_and(|origin| !origin.values.is_empty());
        let placed = |position| triple(object.world_from_object.transform_point3(position));
        match (&object.form, part) {
            (Form::Mesh(mesh), Part::Triangle(triangle)) => Self::row(ui, "corners", |ui| {
                for vertex in mesh.triangles.get(triangle).into_iter().flatten() {
                    self.pick_link(
                        ui,
                        &vertex_number(mesh, *vertex as usize),
                        index,
                        Part::Vertex(*vertex as usize),
                    );
                }
            }),
            (Form::Mesh(mesh), Part::Vertex(vertex)) => {
                let Some(vertex) = mesh.vertices.get(vertex) else { return };
                self.value(ui, "in scene", &placed(vertex.position));
                if !is_described {
                    self.value(ui, "normal", &triple(vertex.normal));
                    self.value(ui, "uv", &format!("{}, {}", rounded(vertex.uv.x), rounded(vertex.uv.y)));
                    self.value(ui, "colour", &format!("#{}", hex::encode_upper(vertex.colour)));
                }
            }
            (Form::Curve(curve), Part::Point(point)) => {
                let Some(stored) = curve.points.get(point) else { return };
                self.value(ui, "in scene", &placed(stored.pose.position));
                if let Some(knot) = stored.handle_of {
                    Self::row(ui, "handle of", |ui| {
                        self.pick_link(ui, &format!("point {knot}"), index, Part::Point(knot));
                    });
                }
            }
            (form, _) => {
                self.value(ui, "in scene", &placed(Vec3::ZERO));
                match form {
                    Form::Mesh(mesh) => self.mesh_ui(ui, index, mesh, prepared),
                    Form::Curve(curve) => {
                        self.value(ui, "holds", &widgets::count(curve.points.len() as u64, "point"));
                    }
                    Form::Marker(marker) => {
                        measures(&marker.shape).iter().for_each(|(name, value)| self.value(ui, name, value));
                    }
                    Form::Empty => {}
                }
            }
        }
    }

    fn mesh_ui(&mut self, ui: &mut Ui, object: usize, mesh: &Mesh, prepared: &PreparedScene) {
        if let Some(bounds) = prepared.measures[object].bounds {
            let (scale, ..) =
                prepared.scene.objects[object].world_from_object.to_scale_rotation_translation();
            self.value(ui, "size", &triple(bounds.size() * scale.abs()));
        }
        self.value(ui, "holds", &widgets::count(mesh.triangles.len() as u64, "triangle"));
        self.value(ui, "", &count_vertices(mesh.vertices.len() as u64));
        let mut seen = std::collections::HashSet::new();
        let firsts =
            mesh.batches.iter().filter(|it| !it.triangles.is_empty() && seen.insert(&it.material.name));
        for (row, batch) in firsts.take(MATERIALS_LISTED).enumerate() {
            let part = Part::Triangle(batch.triangles.start);
            Self::row(ui, if row == 0 { "materials" } else { "" }, |ui| {
                self.pick_link(ui, &batch.material.name, object, part);
            });
        }
    }

    fn material_ui(&mut self, ui: &mut Ui, material: &Material, link: Option<&Address>) {
        match link {
            Some(link) => self.address_row(ui, "material", &material.name, link),
            None => self.value(ui, "material", &material.name),
        }
        let blend = match material.blend {
            Blend::Opaque => None,
            Blend::CutOut => Some("cut-out"),
            Blend::Alpha => Some("blended"),
            Blend::Glow => Some("glowing"),
        };
        let is_blocky = material.textures.iter().any(|texture| texture.filter == Filter::Point);
        let traits = [
            blend,
            is_blocky.then_some("point filtered"),
            material.is_decal.then_some("decal"),
            material.is_hidden.then_some("hidden"),
        ];
        let traits: Vec<_> = traits.into_iter().flatten().collect();
        if !traits.is_empty() {
            self.value(ui, "", &traits.join(", "));
        }
        let textures = material.textures.iter().map(|it| ("texture", it));
        for (name, texture) in textures.chain(material.reflection.iter().map(|it| ("reflection", it))) {
            if let Some(link) = &texture.link {
                self.address_row(ui, name, short(link), link);
            }
        }
        material.combiner.iter().for_each(|combiner| self.combiner_ui(ui, combiner));
    }

    fn combiner_ui(&mut self, ui: &mut Ui, combiner: &Combiner) {
        match &combiner.link {
            Some(link) => self.address_row(ui, "combiner", "its bytes", link),
            None => self.value(ui, "combiner", "set by the game's code"),
        }
        for (name, formula) in ["colour", "alpha"].into_iter().zip(combiner.formulas()) {
            self.value(ui, name, &formula);
        }
        let operands = combiner.cycles.iter().flat_map(|cycle| cycle.colour.iter().chain(&cycle.alpha));
        let constants = [
            ("primitive", Input::Primitive, combiner.primitive),
            ("environment", Input::Environment, combiner.environment),
        ];
        for (name, input, colour) in constants {
            if operands.clone().any(|operand| operand.input() == input) {
                self.value(ui, name, &hex_colour(colour));
            }
        }
    }
}

fn hex_colour(colour: Vec4) -> String {
    format!("#{}", hex::encode_upper(colour.to_array().map(|channel| (channel * 255.0).round() as u8)))
}

fn measures(shape: &MarkerShape) -> Vec<(&'static str, String)> {
    match *shape {
        MarkerShape::Sphere { radius } | MarkerShape::Ring { radius, .. } => {
            vec![("radius", rounded(radius))]
        }
        MarkerShape::Cylinder { top, radius } => {
            vec![("radius", rounded(radius)), ("height", rounded(top.length()))]
        }
        MarkerShape::Box { min, max } => vec![("size", triple(max - min))],
        MarkerShape::Point | MarkerShape::Arrow { .. } | MarkerShape::Lines(_) => Vec::new(),
    }
}

/// The end of an address: its last name, or the last two where that is only a number.
pub fn short(address: &Address) -> &str {
    let text = address.as_str();
    let mut starts = text.rmatch_indices('/').map(|(at, _)| &text[at + 1..]);
    starts.find(|tail| !tail.starts_with(|letter: char| letter.is_ascii_digit())).unwrap_or(text)
}

/// To about four figures, which is what fits.
pub fn rounded(number: f32) -> String {
    let decimals = (3.0 - number.abs().log10().floor()).clamp(0.0, 3.0) as usize;
    let text = format!("{number:.decimals$}");
    match if decimals > 0 { text.trim_end_matches('0').trim_end_matches('.') } else { &text } {
        "-0" => "0".to_owned(),
        trimmed => trimmed.to_owned(),
    }
}

pub fn triple(vector: Vec3) -> String {
    vector.to_array().map(rounded).join(", ")
}
