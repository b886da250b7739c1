//! What the tree, the gallery and quick open share about lists of nodes.

use std::collections::BTreeMap;

use egui::{Color32, Modifiers, Ui};

use crate::bytes::{Address, Result};
use crate::jobs::Progress;
use crate::library::Node;
use crate::ui::task::Stream;
use crate::ui::theme::{self, Icon};
use crate::ui::workbench::Workbench;
use crate::ui::{Action, Cx};

/// A node's icon, without waiting for its file to be read.
pub fn node_icon(ui: &Ui, node: &Node) -> (Icon, Color32) {
    let colours = theme::colours(ui);
    match node.is_recognised().then(|| node.kind()) {
        None => (Icon::File, colours.weak),
        Some(kind) if node.is_folder() => (Icon::Folder, colours.of_kind(kind)),
        Some(kind) => (theme::kind_icon(kind), colours.of_kind(kind)),
    }
}

/// Walks everything below `roots` in the background, keeping what `keep` gives.
pub fn search<T: Send + 'static>(
    ctx: &egui::Context,
    roots: Vec<Node>,
    mut keep: impl FnMut(&Node, &Progress) -> Result<Option<T>> + Send + 'static,
) -> Stream<T> {
    Stream::spawn(ctx, move |progress, emit| {
        let mut visit = |node: &Node, _| keep(node, progress).map(|kept| kept.into_iter().for_each(emit));
        roots.iter().try_for_each(|root| root.walk(progress, &mut visit))
    })
}

/// Nodes chosen with Ctrl and Shift, for acting on several at once.
#[derive(Default)]
pub struct Chosen {
    nodes: BTreeMap<Address, Node>,
    anchor: usize,
}

impl Chosen {
    pub fn contains(&self, node: &Node) -> bool {
        self.nodes.contains_key(node.address())
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn to_vec(&self) -> Vec<Node> {
        self.nodes.values().cloned().collect()
    }

    pub fn set<'a>(&mut self, nodes: impl IntoIterator<Item = &'a Node>) {
        self.nodes = nodes.into_iter().map(|node| (node.address().clone(), node.clone())).collect();
    }

    /// Follows a click on item `index` of a list.
    pub fn click<'a>(
        &mut self,
        index: usize,
        modifiers: Modifiers,
        item: impl Fn(usize) -> Option<&'a Node>,
    ) {
        if modifiers.shift {
            return self.set((self.anchor.min(index)..=self.anchor.max(index)).filter_map(item));
        }
        self.anchor = index;
        match item(index) {
            Some(node) if modifiers.command => {
                if self.nodes.remove(node.address()).is_none() {
                    self.nodes.insert(node.address().clone(), node.clone());
                }
            }
            node => self.set(node),
        }
    }

    pub fn menu_ui(&self, ui: &mut Ui, workbench: &mut Workbench, cx: &mut Cx) {
        let nodes = self.to_vec();
        let label =
            if nodes.len() > 1 { format!("Export {} items…", nodes.len()) } else { "Export…".to_owned() };
        if ui.button(label).clicked() {
            cx.act(Action::Export(nodes.clone()));
        }
        if ui.button("Copy address").clicked() {
            let addresses: Vec<&str> = self.nodes.keys().map(Address::as_str).collect();
            cx.copy(ui, "the address", addresses.join("\n"));
        }
        if let [file] = &nodes[..]
            && file.is_file()
        {
            crate::ui::bars::open_as_ui(ui, Some(file), cx);
        }
        workbench.nodes_menu_ui(ui, &nodes, cx);
        let roots: Vec<&Node> = nodes.iter().filter(|node| cx.session.roots.contains(node)).collect();
        if !roots.is_empty() && ui.button("Close").clicked() {
            roots.into_iter().for_each(|root| cx.act(Action::Close(root.address().clone())));
        }
    }
}
