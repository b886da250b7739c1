//! A table whose rows are tied to their bytes.

mod columns;
mod curves;
mod order;
#[cfg(test)]
mod tests;
mod view;

use std::collections::HashMap;
use std::sync::Arc;

use egui::Ui;
pub use order::Order;
pub use view::{TableEvent, TableView};

use super::Viewer;
use super::tracer::Lit;
use crate::asset::{Asset, Table};
use crate::bytes::{Ranges, Trail};
use crate::ui::command::Command;
use crate::ui::context::Hover;
use crate::ui::theme::Icon;
use crate::ui::{Action, Cx, widgets};

pub fn open(asset: &Asset) -> Option<Box<dyn Viewer>> {
    let Asset::Table(table) = asset else { return None };
    Some(Box::new(TableViewer::new(table.clone())))
}

pub struct TableViewer {
    pub table: Arc<Table>,
    pub view: TableView,
    lit: Lit,
    /// Whether the order has been taken from the memory.
    is_restored: bool,
}

impl TableViewer {
    pub fn new(table: Table) -> Self {
        Self { table: Arc::new(table), view: TableView::default(), lit: Lit::default(), is_restored: false }
    }

    fn remember_order(&mut self, cx: &mut Cx) {
        let Some(address) = cx.node().map(|node| node.address()) else { return };
        let (kept, order) = (&mut cx.memory.tables, &mut self.view.order);
        if !std::mem::replace(&mut self.is_restored, true) {
            *order = kept.get(address).cloned().unwrap_or_default();
        } else if *order == Order::default() {
            kept.remove(address);
        } else if kept.get(address) != Some(order) {
            kept.insert(address.clone(), order.clone());
        }
    }

    /// Selects a row's bytes, and says whether it has any.
    pub fn select_bytes(&self, row: usize, cx: &mut Cx) -> bool {
        let span = self.table.rows.get(row).and_then(|row| row.span.clone());
        span.map(|span| cx.act(Action::SelectBytes(span.into()))).is_some()
    }
}

fn rows_of(table: &Table, selected: &Trail) -> Ranges {
    let mut by_layer = HashMap::new();
    let spans = (0..).zip(&table.rows).filter_map(|(index, row)| Some((index, row.span.as_ref()?)));
    let touched = spans.filter(|(_, span)| {
        by_layer
            .entry(span.layer.id())
            .or_insert_with(|| selected.seen_from(&span.layer))
            .overlaps(span.range())
    });
    touched.map(|(index, _)| index..index + 1).collect()
}

impl Viewer for TableViewer {
    fn replace(&mut self, asset: &Asset) -> bool {
        let Asset::Table(table) = asset else { return false };
        (self.table, self.lit) = (Arc::new(table.clone()), Lit::default());
        self.view.refresh();
        true
    }

    fn contents_ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        if self.table.rows.is_empty() {
            return widgets::placeholder(ui, Icon::Table, "This table has no rows.");
        }
        if self.table.has_curves {
            curves::curves_ui(ui, &self.table);
        }
        self.remember_order(cx);
        self.lit.follow(ui.ctx(), cx, || {
            let table = self.table.clone();
            move |trail| rows_of(&table, trail)
        });
        match self.view.show(ui, &self.table, &self.lit.elements, Some(cx.thumbnails)) {
            Some(TableEvent::Select(row)) => _ = self.select_bytes(row, cx),
            Some(TableEvent::Open(address)) => cx.act(Action::Go(address)),
            Some(TableEvent::Edit) => {
                let is_a_value =
                    cx.selection().and_then(|it| it.field.as_ref()).is_some_and(|(field, _)| field.is_leaf());
                cx.actions.extend(is_a_value.then_some(Action::Run(Command::EditValue)));
            }
            None => {}
        }
        if let Some((index, row)) =
            self.view.hovered().and_then(|index| Some((index, self.table.rows.get(index)?)))
        {
            let opens = row.links.first().map(|(name, _)| format!(" · double-click opens the {name}"));
            let text = format!("row {index}{}", opens.unwrap_or_default());
            cx.hover = Some(Hover { text, bytes: row.span.clone().map(Into::into) });
        }
    }
}
