//! The bytes that a tool is working on.

use egui::{RichText, Ui};

use super::search::short_address;
use crate::bytes::{Region, Result, Span};
use crate::library::{Node, NodeId};
use crate::ui::theme::{self, Icon};
use crate::ui::view::same_layer;
use crate::ui::{Cx, widgets};

/// A shorter selection is only a cursor, and the whole asset is taken instead.
const FEWEST_BYTES: u64 = 16;

#[derive(Clone, PartialEq)]
pub struct Subject {
    pub node: Node,
    pub span: Span,
    /// Whether it stands for the whole node, which is then read decompressed.
    is_whole: bool,
}

impl Subject {
    pub fn new(node: Node, span: Span) -> Self {
        Self { node, span, is_whole: false }
    }

    pub fn of_node(node: &Node) -> Option<Self> {
        Some(Self { node: node.clone(), span: node.bytes()?.all(), is_whole: true })
    }

    pub fn of_region(node: &Node, region: &Region) -> Option<Self> {
        let hull = region.ranges.hull()?;
        Some(Self::new(node.clone(), region.layer.span(hull.start, hull.end - hull.start)))
    }

    pub fn of_selection(cx: &Cx) -> Option<Self> {
        let selection = cx.selection()?;
        Self::of_region(&selection.spot.node, selection.trail.start())
    }

    /// May read the file, so it belongs in a task.
    pub fn bytes(&self) -> Result<Span> {
        let unpacked = if self.is_whole { self.node.unpacked_bytes()? } else { None };
        Ok(unpacked.map_or_else(|| self.span.clone(), |layer| layer.all()))
    }
}

/// Keeps a subject while the selection moves within it, and lets go when another asset is viewed.
#[derive(Default)]
pub struct Pinned {
    subject: Option<Subject>,
    viewed: Option<NodeId>,
}

impl Pinned {
    pub fn set(&mut self, subject: Subject, cx: &Cx) {
        (self.subject, self.viewed) = (Some(subject), cx.node().map(Node::id));
    }

    pub fn get(&mut self, cx: &Cx) -> Option<Subject> {
        let viewed = cx.node().map(Node::id);
        if std::mem::replace(&mut self.viewed, viewed) != viewed
            && self.subject.as_ref().map(|it| it.node.id()) != viewed
        {
            self.subject = None;
        }
        // The subject's layer goes on reading the bytes as they were before an edit.
        let viewed = cx.view.map(|view| (&view.node, &view.document));
        for (node, document) in cx.session.inspected().into_iter().chain(viewed) {
            if let Some(old) = self.subject.take_if(|it| it.node.id() == node.id() && it.node != *node) {
                let span = same_layer(&old.span.layer, node, document)
                    .map(|layer| layer.span(old.span.start, old.span.len));
                self.subject = span
                    .filter(|_| !old.is_whole)
                    .map(|span| Subject::new(node.clone(), span))
                    .or_else(|| Subject::of_node(node));
            }
        }
        if self.subject.is_none() {
            let selected = Subject::of_selection(cx).filter(|it| it.span.len >= FEWEST_BYTES);
            self.subject = selected.or_else(|| Subject::of_node(cx.node()?));
        }
        self.subject.clone()
    }

    /// Says what the subject is, and offers others.
    pub fn ui(&mut self, ui: &mut Ui, cx: &Cx) {
        let Some(subject) = self.subject.clone() else { return };
        let span = &subject.span;
        let place = format!("{} at {:#X}", widgets::size(span.len), span.start);
        let text = if subject.is_whole { format!("All {}", widgets::size(span.len)) } else { place };
        ui.label(RichText::new(text).color(theme::colours(ui).strong))
            .on_hover_text(short_address(&subject.node));
        let onwards = Subject::new(subject.node.clone(), span.layer.all().after(span.start));
        let others = [
            (Icon::TextSelect, "Use the selection", Subject::of_selection(cx)),
            (Icon::ArrowRightToLine, "Extend to the end", Some(onwards)),
            (Icon::File, "Use the whole asset", Subject::of_node(&subject.node)),
        ];
        for (icon, label, other) in others {
            let other = other.filter(|other| other.span != *span);
            if ui.add_enabled_ui(other.is_some(), |ui| widgets::icon_button(ui, icon, label)).inner.clicked()
            {
                self.subject = other;
            }
        }
    }
}
