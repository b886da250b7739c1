//! Giving the space of empty panes to the viewer. It holds for one frame, so the stored layout stays the user's.

use egui_tiles::{Container, Linear, LinearDir, Tile, TileId, Tiles};

use super::Pane;

/// How much wider the viewer's column is while a tool stands in it.
const WITH_A_TOOL: f32 = 1.6;
/// How much of its width a column gives up when its fields are gone.
const WITHOUT_FIELDS: f32 = 0.25;

/// What was changed for this frame.
pub struct Room {
    hidden: Vec<TileId>,
    resized: Vec<Resized>,
}

struct Resized {
    split: TileId,
    child: TileId,
    stored: f32,
    shown: f32,
}

fn holds(tiles: &Tiles<Pane>, tile: TileId, is_wanted: &dyn Fn(TileId, Pane) -> bool) -> bool {
    match tiles.get(tile) {
        Some(Tile::Pane(pane)) => is_wanted(tile, *pane),
        Some(Tile::Container(container)) => container.children().any(|child| holds(tiles, *child, is_wanted)),
        None => false,
    }
}

fn split_mut(tiles: &mut Tiles<Pane>, split: TileId) -> Option<&mut Linear> {
    match tiles.get_mut(split)? {
        Tile::Container(Container::Linear(linear)) => Some(linear),
        _ => None,
    }
}

impl Room {
    pub fn share_out(tiles: &mut Tiles<Pane>, is_empty: impl Fn(Pane) -> bool) -> Self {
        // Only whole groups of tabs go, since hiding one tab would bring another to the front for good.
        let is_group = |tile: &TileId| matches!(tiles.get_container(*tile), Some(Container::Tabs(_)));
        let groups = tiles.tile_ids().filter(is_group);
        let hidden: Vec<_> =
            groups.filter(|group| !holds(tiles, *group, &|_, pane| !is_empty(pane))).collect();
        hidden.iter().for_each(|group| tiles.set_visible(*group, false));

        let resized: Vec<_> = tiles.tile_ids().filter_map(|split| resize(tiles, split)).flatten().collect();
        for Resized { split, child, shown, .. } in &resized {
            split_mut(tiles, *split).into_iter().for_each(|it| it.shares.set_share(*child, *shown));
        }
        Self { hidden, resized }
    }

    pub fn restore(self, tiles: &mut Tiles<Pane>) {
        self.hidden.into_iter().for_each(|group| tiles.set_visible(group, true));
        for Resized { split, child, stored, shown } in self.resized {
            if let Some(split) = split_mut(tiles, split).filter(|it| it.children.contains(&child)) {
                // The user may have dragged its edge.
                split.shares.set_share(child, stored * (split.shares[child] / shown));
            }
        }
    }
}

/// Favours the child of a split that the viewer is in. The others then keep their sizes from asset to asset.
fn resize(tiles: &Tiles<Pane>, split: TileId) -> Option<Vec<Resized>> {
    let Container::Linear(Linear { children, shares, dir }) = tiles.get_container(split)? else {
        return None;
    };
    let main = *children.iter().find(|child| holds(tiles, **child, &|_, pane| pane == Pane::Viewer))?;
    let is_hidden = |pane| tiles.parent_of(pane).is_some_and(|group| !tiles.is_visible(group));
    let mut resized = Vec::new();
    let mut gained = 0.0;
    for &child in children.iter().filter(|child| **child != main) {
        let stored = shares[child];
        if !tiles.is_visible_in_layout(child) {
            gained += stored;
        } else if holds(tiles, child, &|tile, pane| pane == Pane::Fields && is_hidden(tile)) {
            gained += stored * WITHOUT_FIELDS;
            resized.push(Resized { split, child, stored, shown: stored * (1.0 - WITHOUT_FIELDS) });
        }
    }
    let has_tool = *dir == LinearDir::Horizontal && holds(tiles, main, &|_, pane| pane.is_optional());
    let shown = shares[main] * if has_tool && gained == 0.0 { WITH_A_TOOL } else { 1.0 } + gained;
    resized.push(Resized { split, child: main, stored: shares[main], shown });
    resized.retain(|it| it.stored > 0.0);
    Some(resized)
}
