//! The scene's layers and objects as a tree, with their triangle counts and visibility.

use std::collections::BTreeSet;

use egui::{Align2, Key, Rect, Ui, pos2, vec2};
use thousands::Separable;

use super::{Shown, set_member, toggle};
use crate::asset::scene::{Form, Purpose};
use crate::render::{Part, Pick, PreparedScene, Visibility};
use crate::ui::Cx;
use crate::ui::theme::{self, Icon};
use crate::ui::viewers::remark::remark_ui;
use crate::ui::widgets::{self, Rows, VisibleRows};

const INDENT: f32 = 11.0;
const DEEPEST_INDENT: usize = 8;
const EYE_WIDTH: f32 = 22.0;
const COUNT_WIDTH: f32 = 46.0;
/// Layers start unfolded in a scene with no more objects than this.
const FEW_OBJECTS: usize = 24;

/// Items are numbered with the objects first, and the groups after them.
pub struct Outliner {
    items: Vec<Item>,
    object_count: usize,
    unfolded: BTreeSet<usize>,
    filter: String,
    /// The listed items with their depths; `None` once that has changed.
    listed: Option<Vec<(usize, usize)>>,
    revealing: Option<usize>,
    rows: Rows,
    totals: String,
}

#[derive(Clone, Default)]
struct Item {
    parent: Option<usize>,
    children: Vec<usize>,
    /// With those of its descendants.
    triangles: u64,
}

impl Outliner {
    pub fn new(prepared: &PreparedScene) -> Self {
        let (scene, object_count) = (&prepared.scene, prepared.scene.objects.len());
        let mut items = vec![Item::default(); object_count + scene.groups.len()];
        let (mut triangles, mut points) = (0, 0);
        for (index, object) in scene.objects.iter().enumerate().rev() {
            let is_content = u64::from(scene.purpose(object).is_content());
            match &object.form {
                Form::Mesh(mesh) => {
                    items[index].triangles += mesh.triangles.len() as u64;
                    triangles += mesh.triangles.len() as u64 * is_content;
                }
                Form::Curve(curve) => points += curve.points.len() as u64 * is_content,
                Form::Marker(_) | Form::Empty => {}
            }
            let parent = object.parent.filter(|it| *it < index && scene.objects[*it].group == object.group);
            let (parent, below) = (parent.unwrap_or(object_count + object.group), items[index].triangles);
            if let Some(item) = items.get_mut(parent) {
                item.children.push(index);
                item.triangles += below;
                items[index].parent = Some(parent);
            }
        }
        items.iter_mut().for_each(|item| item.children.reverse());
        let totals = [(triangles, "triangle"), (points, "point"), (object_count as u64, "object")];
        let totals: Vec<_> = totals
            .into_iter()
            .filter(|it| it.0 > 0)
            .map(|(count, noun)| widgets::count(count, noun))
            .collect();
        Self {
            unfolded: (0..items.len()).take_while(|_| object_count <= FEW_OBJECTS).collect(),
            items,
            object_count,
            filter: String::new(),
            listed: None,
            revealing: None,
            rows: Rows::default(),
            totals: totals.join(" · "),
        }
    }

    /// Takes over the folding and scrolling of an outliner of as many objects.
    pub fn continue_from(&mut self, before: Self) {
        (self.unfolded, self.filter, self.rows) = (before.unfolded, before.filter, before.rows);
    }

    pub fn totals(&self) -> &str {
        &self.totals
    }

    pub fn has_members(&self, group: usize) -> bool {
        !self.items[self.object_count + group].children.is_empty()
    }

    pub fn reveal(&mut self, object: usize) {
        self.unfolded
            .extend(std::iter::successors(self.items[object].parent, |item| self.items[*item].parent));
        (self.listed, self.revealing) = (None, Some(object));
    }

    fn list(&self, prepared: &PreparedScene) -> Vec<(usize, usize)> {
        if !self.filter.is_empty() {
            let wanted = self.filter.to_lowercase();
            let found = prepared.objects().filter(|(_, object)| object.name.to_lowercase().contains(&wanted));
            return found.map(|(index, _)| (index, 0)).collect();
        }
        let groups =
            (self.object_count..self.items.len()).filter(|group| !self.items[*group].children.is_empty());
        let mut pending: Vec<_> = groups.rev().map(|group| (group, 0)).collect();
        let mut listed = Vec::new();
        while let Some((item, depth)) = pending.pop() {
            listed.push((item, depth));
            if self.unfolded.contains(&item) {
                pending.extend(self.items[item].children.iter().rev().map(|child| (*child, depth + 1)));
            }
        }
        listed
    }

    /// The set that hides an item, and its number there.
    fn switch<'a>(&self, visibility: &'a mut Visibility, item: usize) -> (&'a mut BTreeSet<usize>, usize) {
        match item.checked_sub(self.object_count) {
            Some(group) => (&mut visibility.hidden_groups, group),
            None => (&mut visibility.hidden_objects, item),
        }
    }

    fn look<'a>(&self, prepared: &'a PreparedScene, item: usize) -> (Icon, &'a str) {
        let Some(object) = prepared.scene.objects.get(item) else {
            let group = &prepared.scene.groups[item - self.object_count];
            return (
                if group.purpose == Purpose::Backdrop { Icon::Cloud } else { Icon::Layers },
                &group.name,
            );
        };
        let icon = match object.form {
            Form::Empty => Icon::Axis3d,
            Form::Mesh(_) => Icon::Box,
            Form::Curve(_) => Icon::Spline,
            Form::Marker(_) => Icon::MapPin,
        };
        (icon, &object.name)
    }

    /// Says whether the row itself was clicked, rather than its arrow or its eye.
    fn row_ui(
        &mut self,
        ui: &Ui,
        rows: &VisibleRows,
        rect: Rect,
        (item, depth): (usize, usize),
        prepared: &PreparedScene,
        visibility: &mut Visibility,
    ) -> bool {
        let (colours, (icon, name)) = (theme::colours(ui), self.look(prepared, item));
        let mut is_hidden = |item| {
            let (hidden, number) = self.switch(visibility, item);
            hidden.contains(&number)
        };
        let is_off = is_hidden(item);
        let is_unseen = std::iter::successors(Some(item), |it| self.items[*it].parent).any(is_hidden);
        let ink = if is_unseen { colours.weak.gamma_multiply(0.7) } else { colours.text };
        let left = rect.left() + 2.0 + depth.min(DEEPEST_INDENT) as f32 * INDENT;
        let (rest, eye) = rect.split_left_right_at_x(rect.right() - EYE_WIDTH);
        let at = |x: f32| pos2(left + x, rect.center().y);
        let can_fold = !self.items[item].children.is_empty() && self.filter.is_empty();
        if can_fold {
            let arrow = if self.unfolded.contains(&item) { Icon::ChevronDown } else { Icon::ChevronRight };
            widgets::paint_icon(&rows.painter, at(7.0), arrow, colours.weak);
        }
        widgets::paint_icon(&rows.painter, at(22.0), icon, colours.weak);
        let mut text = rest.with_min_x(left + 33.0);
        if self.items[item].triangles > 0 {
            let count = self.items[item].triangles.separate_with_commas();
            let room = rest.with_min_x(rest.right() - COUNT_WIDTH);
            text.max.x = widgets::paint_text(
                &rows.painter,
                room,
                Align2::RIGHT_CENTER,
                &count,
                theme::SMALL,
                colours.weak,
            )
            .left()
                - 4.0;
        }
        widgets::paint_text(&rows.painter, text, Align2::LEFT_CENTER, name, theme::BODY, ink);
        let eye_ink = if is_off { colours.text } else { colours.weak.gamma_multiply(0.7) };
        widgets::paint_icon(
            &rows.painter,
            eye.center() + vec2(1.0, 0.0),
            if is_off { Icon::EyeOff } else { Icon::Eye },
            eye_ink,
        );
        rows.name_item(ui, u64::MAX - item as u64, eye, !is_off, || format!("Show {name}"));
        if let Some(pointer) = rows.response.hover_pos().filter(|it| rect.contains(*it)) {
            let hint = match (eye.contains(pointer), self.items[item].triangles) {
                (true, _) => format!("{} {name}", if is_off { "Show" } else { "Hide" }),
                (false, 0) => name.to_owned(),
                (false, triangles) => format!("{name} · {}", widgets::count(triangles, "triangle")),
            };
            rows.response.clone().on_hover_text_at_pointer(hint);
        }

        let click =
            rows.response.interact_pointer_pos().filter(|it| rows.response.clicked() && rect.contains(*it));
        match click {
            Some(pointer) if eye.contains(pointer) => {
                let (hidden, number) = self.switch(visibility, item);
                toggle(hidden, number);
            }
            Some(pointer) if can_fold && (item >= self.object_count || pointer.x < left + 14.0) => {
                toggle(&mut self.unfolded, item);
                self.listed = None;
            }
            Some(_) => return true,
            None => {}
        }
        false
    }
}

impl Shown {
    pub(super) fn outliner_ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let outliner = &mut self.outliner;
        let filter = widgets::toolbar(ui, |ui| {
            widgets::input(ui, &mut outliner.filter, "Find an object", ui.available_width())
                .on_hover_text("Lists the objects whose names hold these letters")
        });
        let listed = outliner
            .listed
            .take()
            .filter(|_| !filter.changed())
            .unwrap_or_else(|| outliner.list(&self.prepared));
        let row_of =
            |object: usize| listed.iter().position(|(item, _)| *item == object).map(|row| row as u64);
        if let Some(row) = outliner.revealing.take().and_then(row_of) {
            outliner.rows.reveal_centred(row);
        }
        let rows = outliner.rows.show(ui, "Objects", listed.len() as u64, theme::ROW_HEIGHT);
        let picked = self.selected.pick().map(|pick| pick.object);
        let on_screen: Vec<_> = rows.range.clone().map(|row| (row, listed[row as usize])).collect();
        let current = || picked.and_then(row_of);
        let moved = rows.moved(None).and_then(|_| rows.moved(current()));
        let mut chosen = moved.and_then(|row| {
            // The keys step over layers, which cannot be picked.
            let (above, below) = listed.split_at(row as usize);
            let object = |(item, _): &(usize, usize)| Some(*item).filter(|it| *it < outliner.object_count);
            let over = above.iter().chain(below.first()).rev().find_map(object);
            over.filter(|_| Some(row) < current()).or_else(|| below.iter().find_map(object))
        });
        if listed.is_empty() {
            let text =
                if outliner.filter.is_empty() { "There are no objects." } else { "No object matches." };
            remark_ui(ui, rows.response.rect, Align2::CENTER_CENTER, None, text);
        }
        outliner.listed = Some(listed);
        for (key, is_unfolded) in [(Key::ArrowRight, true), (Key::ArrowLeft, false)] {
            if let Some(object) = picked.filter(|_| rows.key(key)) {
                set_member(&mut outliner.unfolded, object, is_unfolded);
                outliner.listed = None;
            }
        }
        for (row, entry @ (item, _)) in on_screen {
            let is_selected =
                self.selected.highlight.get(item).is_some() && picked.is_none_or(|it| it == item);
            let rect =
                rows.begin_row(ui, row, is_selected, || outliner.look(&self.prepared, item).1.to_owned());
            if outliner.row_ui(ui, &rows, rect, entry, &self.prepared, &mut self.view.visibility) {
                chosen = Some(item);
            }
        }
        if let Some(object) = chosen {
            self.choose(ui.ctx(), Some(Pick { object, part: Part::Whole }), cx);
            if rows.response.double_clicked() {
                self.frame_selection();
            }
        }
    }
}
