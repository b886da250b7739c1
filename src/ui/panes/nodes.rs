//! What the tree, the gallery and quick open share about lists of nodes.

use std::collections::BTreeMap;

use egui::{Color32, Modifiers, Ui};

use crate::asset::Kind;
use crate::bytes::{Address, Result};
use crate::jobs::Progress;
use crate::library::Node;
use crate::ui::task::Stream;
use crate::ui::theme::{self, Icon};
use crate::ui::workbench::Workbench;
use crate::ui::{Action, Cx, widgets};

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
        let mut nodes: Vec<Node> = self.nodes.values().cloned().collect();
        nodes.sort_by(|left, right| natord::compare(left.address().as_str(), right.address().as_str()));
        nodes
    }

    pub fn set<'a>(&mut self, nodes: impl IntoIterator<Item = &'a Node>) {
        self.nodes = nodes.into_iter().map(|node| (node.address().clone(), node.clone())).collect();
    }

    /// Takes the newer readings of the chosen nodes.
    pub fn renew<'a>(&mut self, nodes: impl Iterator<Item = &'a Node>) {
        for node in nodes {
            self.nodes.get_mut(node.address()).into_iter().for_each(|known| *known = node.clone());
        }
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
        if widgets::menu_entry(ui, &label, Modifiers::COMMAND, egui::Key::E) {
            cx.act(Action::Export(nodes.clone()));
        }
        if ui.button("Copy address").clicked() {
            let addresses: Vec<&str> = nodes.iter().map(|node| node.address().as_str()).collect();
            cx.copy(ui, "the address", addresses.join("\n"));
        }
        if let [file] = &nodes[..]
            && file.is_file()
        {
            crate::ui::bars::open_as_ui(ui, Some(file), cx);
        }
        if let [node] = &nodes[..]
            && ui.button("Pin in a second viewer").clicked()
        {
            cx.act(Action::Pin(node.clone()));
        }
        one_scene_ui(ui, &nodes, cx);
        if let [node] = &nodes[..] {
            crate::ui::editing::menus::node_menu_ui(ui, node, cx);
        }
        workbench.nodes_menu_ui(ui, &nodes, cx);
        let roots: Vec<&Node> =
            nodes.iter().filter(|node| cx.session.roots.iter().any(|root| root.id() == node.id())).collect();
        if !roots.is_empty() && ui.button("Close").clicked() {
            roots.into_iter().for_each(|root| cx.act(Action::Close(root.address().clone())));
        }
    }
}

/// Offers to show scenes inside another: the first of several, or else the one in the viewer.
fn one_scene_ui(ui: &mut Ui, nodes: &[Node], cx: &mut Cx) {
    let is_scene = |node: &Node| node.is_recognised() && node.kind() == Kind::Scene;
    let (label, base, added) = match (nodes, cx.node()) {
        ([node], Some(viewed)) if node.id() != viewed.id() => {
            (format!("Add to the scene of {}", viewed.title()), viewed, nodes)
        }
        ([first, rest @ ..], _) if !rest.is_empty() => ("Show in one scene".to_owned(), first, rest),
        _ => return,
    };
    if is_scene(base) && added.iter().all(is_scene) && ui.button(label).clicked() {
        let companions = cx.memory.companions.entry(base.address().clone()).or_default();
        companions.retain(|known| added.iter().all(|node| node.address() != known));
        companions.extend(added.iter().map(|node| node.address().clone()));
        cx.act(Action::Show(base.clone()));
    }
}
