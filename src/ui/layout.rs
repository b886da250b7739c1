//! Which panes there are, and how they are docked.

use egui::{Color32, Response, Stroke, Ui, Visuals, WidgetText};
use egui_tiles::{
    Behavior, Container, Linear, LinearDir, SimplificationOptions, TabState, Tile, TileId, Tiles, Tree,
};

use super::Cx;
use super::panes::Panes;
use super::theme::{self, Colours};
use super::workbench::{Tool, Workbench};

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
            Self::Tool(tool) => tool.purpose(),
        }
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

    /// Brings a pane to the front. A tool that is not open becomes a tab beside the viewer.
    pub fn reveal(&mut self, pane: Pane) {
        let tiles = &mut self.0.tiles;
        if tiles.find_pane(&pane).is_none() {
            let home = tiles.find_pane(&Pane::Viewer).and_then(|viewer| tiles.parent_of(viewer));
            let added = tiles.insert_pane(pane);
            if let Some(Tile::Container(container)) = home.and_then(|home| tiles.get_mut(home)) {
                container.add_child(added);
            }
        }
        self.0.make_active(|_, tile| matches!(tile, Tile::Pane(found) if *found == pane));
    }

    pub fn ui(&mut self, ui: &mut Ui, panes: &mut Panes, workbench: &mut Workbench, cx: &mut Cx) {
        self.0.ui(&mut Docked { colours: theme::colours(ui), panes, workbench, cx }, ui);
    }
}

struct Docked<'a, 'cx> {
    colours: &'static Colours,
    panes: &'a mut Panes,
    workbench: &'a mut Workbench,
    cx: &'a mut Cx<'cx>,
}

impl Behavior<Pane> for Docked<'_, '_> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, pane: &mut Pane) -> egui_tiles::UiResponse {
        let Self { panes, workbench, cx, .. } = self;
        match *pane {
            Pane::Files => panes.files.ui(ui, workbench, cx),
            Pane::Viewer => panes.viewer.ui(ui, workbench, cx),
            Pane::Fields => panes.fields.ui(ui, workbench, cx),
            Pane::Problems => panes.problems.ui(ui, cx),
            Pane::Summary => panes.summary.ui(ui, cx),
            Pane::Links => panes.links.ui(ui, cx),
            Pane::Hex => panes.hex.ui(ui, workbench, cx),
            Pane::Value => panes.value.ui(ui, cx),
            Pane::Tool(tool) => workbench.tool_ui(tool, ui, cx),
        }
        egui_tiles::UiResponse::None
    }

    fn tab_title_for_pane(&mut self, pane: &Pane) -> WidgetText {
        let problems = self.cx.session.view.as_ref().map_or(0, |view| view.document.problems.len());
        match pane {
            Pane::Tool(tool) => tool.title().into(),
            Pane::Problems if problems > 0 => format!("Problems ({problems})").into(),
            _ => format!("{pane:?}").into(),
        }
    }

    fn on_tab_button(&mut self, tiles: &mut Tiles<Pane>, tile: TileId, tab: Response) -> Response {
        match tiles.get_pane(&tile) {
            Some(pane) => tab.on_hover_text(pane.purpose()),
            None => tab,
        }
    }

    fn is_tab_closable(&self, tiles: &Tiles<Pane>, tile: TileId) -> bool {
        matches!(tiles.get_pane(&tile), Some(Pane::Tool(_)))
    }

    fn tab_title_for_tile(&mut self, tiles: &Tiles<Pane>, tile: TileId) -> WidgetText {
        match tiles.get(tile) {
            Some(Tile::Pane(pane)) => self.tab_title_for_pane(pane),
            Some(Tile::Container(Container::Tabs(_))) => "Tabs".into(),
            _ => "Split".into(),
        }
    }

    fn simplification_options(&self) -> SimplificationOptions {
        SimplificationOptions { all_panes_must_have_tabs: true, ..Default::default() }
    }

    fn gap_width(&self, _: &egui::Style) -> f32 {
        2.0
    }

    fn min_size(&self) -> f32 {
        80.0
    }

    fn tab_bar_color(&self, _: &Visuals) -> Color32 {
        self.colours.chrome
    }

    fn tab_bg_color(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, state: &TabState) -> Color32 {
        if state.active { self.colours.panel } else { Color32::TRANSPARENT }
    }

    fn tab_text_color(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, state: &TabState) -> Color32 {
        if state.active { self.colours.strong } else { self.colours.weak }
    }

    fn tab_outline_stroke(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, _: &TabState) -> Stroke {
        Stroke::NONE
    }

    fn tab_bar_hline_stroke(&self, _: &Visuals) -> Stroke {
        Stroke::NONE
    }
}
