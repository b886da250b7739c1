//! Drawing the panes and their tabs.

use egui::{Color32, Response, Stroke, Ui, Visuals, WidgetText};
use egui_tiles::{Behavior, Container, SimplificationOptions, TabState, Tile, TileId, Tiles};

use super::Pane;
use crate::bytes::Severity;
use crate::ui::Cx;
use crate::ui::focus::Focus;
use crate::ui::panes::Panes;
use crate::ui::theme::Colours;
use crate::ui::workbench::Workbench;

pub(super) struct Docked<'a, 'cx> {
    pub colours: &'static Colours,
    pub panes: &'a mut Panes,
    pub workbench: &'a mut Workbench,
    pub focus: &'a mut Focus,
    pub cx: &'a mut Cx<'cx>,
}

impl Behavior<Pane> for Docked<'_, '_> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, pane: &mut Pane) -> egui_tiles::UiResponse {
        let Self { panes, workbench, focus, cx, .. } = self;
        focus.enter(ui, *pane);
        match *pane {
            Pane::Files => panes.files.ui(ui, workbench, cx),
            Pane::Viewer => panes.viewer_ui(ui, workbench, cx),
            Pane::Pinned => panes.pinned.ui(ui, &mut panes.viewer, workbench, cx),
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
        let problems = self.cx.view.iter().flat_map(|view| &view.document.problems);
        // A note is no fault, and healthy files have them.
        let problems = problems.filter(|problem| problem.severity > Severity::Note).count();
        match pane {
            Pane::Tool(tool) => tool.title().into(),
            Pane::Problems if problems > 0 => format!("Problems ({problems})").into(),
            _ => format!("{pane:?}").into(),
        }
    }

    fn on_tab_button(&mut self, tiles: &mut Tiles<Pane>, tile: TileId, tab: Response) -> Response {
        let Some(&pane) = tiles.get_pane(&tile) else { return tab };
        if tab.clicked() {
            self.focus.give_to(pane);
        }
        if self.focus.pane() == pane {
            let painter = tab.ctx.layer_painter(tab.layer_id).with_clip_rect(tab.interact_rect);
            painter.hline(tab.rect.x_range(), tab.rect.top() + 1.0, (2.0, self.colours.accent));
        }
        tab.on_hover_text(pane.purpose())
    }

    fn is_tab_closable(&self, tiles: &Tiles<Pane>, tile: TileId) -> bool {
        tiles.get_pane(&tile).is_some_and(|pane| pane.is_optional())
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

    fn tab_text_color(&self, _: &Visuals, tiles: &Tiles<Pane>, tile: TileId, state: &TabState) -> Color32 {
        match state.active {
            true if tiles.get_pane(&tile) == Some(&self.focus.pane()) => self.colours.accent,
            true => self.colours.strong,
            false => self.colours.weak,
        }
    }

    fn tab_outline_stroke(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, _: &TabState) -> Stroke {
        Stroke::NONE
    }

    fn tab_bar_hline_stroke(&self, _: &Visuals) -> Stroke {
        Stroke::NONE
    }
}
