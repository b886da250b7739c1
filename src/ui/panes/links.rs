//! What the inspected node refers to, and what refers to it.

use egui::{Align2, Ui, vec2};

use crate::bytes::Address;
use crate::library::{Backlinks, Node};
use crate::ui::task::Derived;
use crate::ui::theme::{self, Icon};
use crate::ui::widgets::{self, Rows};
use crate::ui::{Action, Cx};

#[derive(Default)]
pub struct Links {
    backlinks: Derived<Node, Backlinks>,
    list: Rows,
}

impl Links {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let Some((node, document)) = cx.session.inspected() else {
            return widgets::placeholder(ui, Icon::Link, "Nothing is open.");
        };
        let archive = node.archive().clone();
        let scope = archive.clone();
        let backlinks = self
            .backlinks
            .get(ui.ctx(), archive.clone(), || move |progress| Backlinks::within(&scope, progress));
        let failure = backlinks.and_then(|it| it.as_ref().err()).cloned();
        let mut used_by: Vec<Address> =
            backlinks.iter().copied().flatten().flat_map(|it| it.to(node)).cloned().collect();
        let mut uses: Vec<&Address> = document.references.iter().map(|reference| &reference.target).collect();
        used_by.sort_by(|left, right| natord::compare(left.as_str(), right.as_str()));
        uses.sort_by(|left, right| natord::compare(left.as_str(), right.as_str()));
        uses.dedup();
        if let Some(progress) = self.backlinks.progress() {
            widgets::toolbar(ui, |ui| widgets::progress_ui(ui, "Looking for references", progress));
        } else if let Some(failure) = failure {
            widgets::toolbar(ui, |ui| ui.weak(format!("What uses it is not known: {failure}")));
        } else if used_by.is_empty() && uses.is_empty() {
            let text = match archive == *node {
                true => "This refers to nothing.".to_owned(),
                false => format!(
                    "{} refers to nothing, and nothing in {} refers to it.",
                    node.title(),
                    archive.name()
                ),
            };
            return widgets::placeholder(ui, Icon::Link, &text);
        }

        let rows: Vec<_> =
            used_by.iter().map(|it| ("used by", it)).chain(uses.into_iter().map(|it| ("uses", it))).collect();
        let (visible, colours) =
            (self.list.show(ui, "Links", rows.len() as u64, theme::ROW_HEIGHT), theme::colours(ui));
        for index in visible.range.clone() {
            let (relation, address) = rows[index as usize];
            let text = relative_to(&archive, address);
            let rect =
                visible.begin_row(ui, index, false, || format!("{relation} {text}")).shrink2(vec2(8.0, 0.0));
            let (left, right) = rect.split_left_right_at_x(rect.left() + 52.0);
            widgets::paint_text(
                &visible.painter,
                left,
                Align2::LEFT_CENTER,
                relation,
                theme::SMALL,
                colours.weak,
            );
            widgets::paint_text(
                &visible.painter,
                right,
                Align2::LEFT_CENTER,
                text,
                theme::BODY,
                colours.accent,
            );
            if visible.hovered() == Some(index)
                && visible.response.clone().on_hover_text_at_pointer(text).clicked()
            {
                cx.act(Action::Go(address.clone()));
            }
        }
    }
}

fn relative_to<'a>(archive: &Node, address: &'a Address) -> &'a str {
    let inside =
        address.as_str().strip_prefix(archive.address().as_str()).and_then(|rest| rest.strip_prefix('/'));
    inside.unwrap_or(address.as_str())
}
