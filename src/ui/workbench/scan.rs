//! Looking through a file's bytes for known formats.

use egui::{RichText, Ui};

use super::listing::{Listing, optional};
use super::search::{Freshness, Search, file_of, short_address};
use crate::bytes::Value;
use crate::library::Node;
use crate::ui::theme::{self, Icon};
use crate::ui::{Action, Cx, widgets};
use crate::workbench::scan;
use crate::workbench::scan::{Depth, Hit};

#[derive(Default)]
pub struct Scan {
    /// It stays while its hits are being looked at.
    subject: Option<Node>,
    enters_archives: bool,
    search: Option<Search<Hit>>,
    hits: Listing,
    freshness: Freshness,
}

impl Scan {
    pub fn look_in(&mut self, node: &Node) {
        (self.subject, self.search) = (Some(node.clone()), None);
    }

    pub fn ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let Some(subject) = self.subject.clone().or_else(|| cx.node().map(scannable).cloned()) else {
            return widgets::placeholder(ui, Icon::ScanSearch, "Nothing is open.");
        };
        let has_lapsed = self.freshness.has_lapsed(cx);
        self.search.take_if(|_| has_lapsed);
        let search = self.search.get_or_insert_with(|| {
            (self.subject, self.hits) = (Some(subject.clone()), Listing::default());
            let (node, depth) =
                (subject.clone(), if self.enters_archives { Depth::Members } else { Depth::Files });
            let library = cx.session.library.clone();
            Search::spawn(ui.ctx(), move |progress, sink| {
                scan::scan(&library.current(&node)?, depth, progress, sink)
            })
        });
        let (mut is_changed, mut chosen) = (false, None);
        widgets::toolbar(ui, |ui| {
            ui.label(RichText::new(short_address(&subject)).color(theme::colours(ui).strong))
                .on_hover_text(subject.address().as_str());
            let viewed = cx.node().map(scannable).filter(|viewed| viewed.id() != subject.id());
            let button = |ui: &mut Ui| widgets::icon_button(ui, Icon::File, "Scan what is being viewed");
            if ui.add_enabled_ui(viewed.is_some(), button).inner.clicked() {
                chosen = viewed.cloned();
            }
            let label = "Scan the members of archives and discs";
            is_changed =
                widgets::icon_toggle(ui, Icon::FolderTree, label, &mut self.enters_archives).changed();
            search.status_ui(ui, "Scanning");
        });
        if search.poll(ui.ctx()).is_empty() {
            search.empty_ui(ui, Icon::SearchX, "No known format or compressed block was found.");
        } else if let Some(hit) = self.hits.ui(ui, &HEADINGS, search.items(), cells) {
            cx.act(Action::Go(hit.unpacked.as_ref().unwrap_or(&hit.node).address().clone()));
        }
        if is_changed || chosen.is_some() {
            self.look_in(chosen.as_ref().unwrap_or(&subject));
            ui.ctx().request_repaint();
        }
    }
}

const HEADINGS: [&str; 6] = ["in", "offset", "type", "size", "holds", "unpacked size"];

fn cells(Hit { node, span, unpacked }: &Hit) -> Vec<Value> {
    vec![
        optional(node.parent().map(short_address).as_deref()),
        Value::Hex(span.start),
        node.type_name().into(),
        span.len.into(),
        optional(unpacked.as_ref().map(Node::type_name)),
        unpacked.as_ref().and_then(Node::size).map_or(Value::None, Value::from),
    ]
}

/// A level has no bytes of its own, and stands for the file that it is made from.
fn scannable(node: &Node) -> &Node {
    if node.bytes().is_some() { node } else { file_of(node) }
}
