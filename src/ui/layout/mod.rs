//! Which panes there are, and how they are docked.

mod docked;
mod room;

use egui::Ui;
use egui_tiles::{Container, Linear, LinearDir, Tile, TileId, Tiles, Tree};

use self::docked::Docked;
use self::room::Room;
use super::focus::Focus;
use super::panes::Panes;
use super::workbench::{Tool, Workbench};
use super::{Cx, theme};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Pane {
    Files,
    Viewer,
    Fields,
    Problems,
    Summary,
    Links,
    Hex,
    Value,
    /// A second viewer, which stays on one asset.
    Pinned,
    Tool(Tool),
}

impl Pane {
    const FIXED: [Self; 8] = [
        Self::Files,
        Self::Viewer,
        Self::Fields,
        Self::Problems,
        Self::Summary,
        Self::Links,
        Self::Hex,
        Self::Value,
    ];

    fn purpose(self) -> &'static str {
        match self {
            Self::Files => "Everything that is open",
            Self::Viewer => "The asset itself",
            Self::Fields => "The fields that were read, with their values and offsets",
            Self::Problems => "Checks that passed, and what was found wrong",
            Self::Summary => "The asset's figures",
            Self::Links => "What it uses, and what uses it",
            Self::Hex => "The bytes, tinted by their fields",
            Self::Value => "The selected bytes as every kind of number",
            Self::Pinned => "An asset that stays while you look at others",
            Self::Tool(tool) => tool.purpose(),
        }
    }

    /// Whether it is opened beside the viewer when it is wanted, and can be closed.
    fn is_optional(self) -> bool {
        matches!(self, Self::Pinned | Self::Tool(_))
    }
}

#[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(transparent)]
pub struct Layout(Tree<Pane>);

impl Default for Layout {
    fn default() -> Self {
        let mut tiles = Tiles::default();
        let mut tabs = |panes: &[Pane]| {
            let panes = panes.iter().map(|pane| tiles.insert_pane(*pane)).collect();
            tiles.insert_tab_tile(panes)
        };
        let [files, viewer, fields, hex] =
            [Pane::Files, Pane::Viewer, Pane::Fields, Pane::Hex].map(|it| tabs(&[it]));
        let details = tabs(&[Pane::Problems, Pane::Value, Pane::Summary, Pane::Links]);
        let mut split = |dir, pair, share| tiles.insert_container(Linear::new_binary(dir, pair, share));
        let middle = split(LinearDir::Vertical, [viewer, hex], 0.70);
        let right = split(LinearDir::Vertical, [fields, details], 0.60);
        let mut columns = Linear::new(LinearDir::Horizontal, vec![files, middle, right]);
        for (column, share) in [(files, 0.17), (middle, 0.535), (right, 0.295)] {
            columns.shares.set_share(column, share * 3.0);
        }
        let root = tiles.insert_container(columns);
        Self(Tree::new(egui::Id::unique("layout"), root, tiles))
    }
}

impl Layout {
    pub fn has_every_pane(&self) -> bool {
        self.0.root().is_some() && Pane::FIXED.iter().all(|pane| self.0.tiles.find_pane(pane).is_some())
    }

    /// Brings a pane to the front. An optional one opens beside the viewer, so that both can be seen.
    pub fn reveal(&mut self, pane: Pane) {
        if pane.is_optional() {
            let covering = self.0.tiles.find_pane(&pane).filter(|tile| self.shares_tabs_with_viewer(*tile));
            covering.into_iter().for_each(|tile| _ = self.0.remove_recursively(tile));
            if self.0.tiles.find_pane(&pane).is_none() {
                self.open_beside_viewer(pane);
            }
        }
        self.0.make_active(|_, tile| matches!(tile, Tile::Pane(found) if *found == pane));
    }

    /// Settings of version 1 have their tools as tabs over the viewer.
    pub fn move_tools_beside_viewer(&mut self) {
        for tool in Tool::ALL.iter().map(|tool| Pane::Tool(*tool)) {
            if self.0.tiles.find_pane(&tool).is_some_and(|tile| self.shares_tabs_with_viewer(tile)) {
                self.reveal(tool);
                self.reveal(Pane::Viewer);
            }
        }
    }

    fn viewer_tabs(&self) -> Option<TileId> {
        self.0.tiles.parent_of(self.0.tiles.find_pane(&Pane::Viewer)?)
    }

    fn shares_tabs_with_viewer(&self, tile: TileId) -> bool {
        self.0.tiles.parent_of(tile) == self.viewer_tabs()
    }

    /// Optional panes are tabs of one group, since a second split would leave no room for any.
    fn open_beside_viewer(&mut self, pane: Pane) -> Option<()> {
        let viewer = self.viewer_tabs()?;
        let tiles = &mut self.0.tiles;
        let optional =
            tiles.tile_ids().filter(|tile| tiles.get_pane(tile).is_some_and(|it| it.is_optional()));
        let groups = optional.filter_map(|tile| tiles.parent_of(tile)).filter(|group| *group != viewer);
        let group = groups.min_by_key(|group| group.0);
        let added = tiles.insert_pane(pane);
        if let Some(Tile::Container(group)) = group.and_then(|group| tiles.get_mut(group)) {
            group.add_child(added);
        } else {
            // The split takes over the id of the viewer's tabs, and with it their place and size.
            let moved = tiles.remove(viewer)?;
            let pair = [tiles.insert_new(moved), tiles.insert_tab_tile(vec![added])];
            let share = if pane == Pane::Pinned { 0.5 } else { 0.45 };
            let split = Linear::new_binary(LinearDir::Horizontal, pair, share);
            tiles.insert(viewer, Tile::Container(Container::Linear(split)));
        }
        Some(())
    }

    pub fn ui(
        &mut self,
        ui: &mut Ui,
        panes: &mut Panes,
        workbench: &mut Workbench,
        focus: &mut Focus,
        cx: &mut Cx,
    ) {
        let room = Room::share_out(&mut self.0.tiles, |pane| panes.is_empty(pane, cx));
        focus.begin_frame(ui.ctx());
        self.0.ui(&mut Docked { colours: theme::colours(ui), panes, workbench, focus, cx }, ui);
        focus.end_frame(ui.ctx());
        room.restore(&mut self.0.tiles);
    }
}
