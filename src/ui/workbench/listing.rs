//! A growing list of results, in the table that assets use.

use std::sync::Arc;

use egui::Ui;

use crate::asset::{Row, Table};
use crate::bytes::{Ranges, Value};
use crate::ui::task::PROGRESS_INTERVAL;
use crate::ui::viewers::table::{TableEvent, TableView};

const ROWS_PER_FRAME: usize = 10_000;

#[derive(Default)]
pub struct Listing {
    table: Arc<Table>,
    view: TableView,
}

impl Listing {
    /// Takes the rest of the pane, and gives the item that the user chose.
    pub fn ui<'a, T>(
        &mut self,
        ui: &mut Ui,
        headings: &[&str],
        items: &'a [T],
        cells: impl Fn(&T) -> Vec<Value>,
    ) -> Option<&'a T> {
        if self.table.columns != headings || self.table.rows.len() > items.len() {
            self.table = Arc::new(Table::new(headings, []));
            self.view.refresh();
        }
        let added = &items[self.table.rows.len()..];
        match Arc::get_mut(&mut self.table) {
            _ if added.is_empty() => {}
            Some(table) => {
                let rows = added.iter().map(|item| Row { cells: cells(item), ..Row::default() });
                table.rows.extend(rows.take(ROWS_PER_FRAME));
                ui.ctx().request_repaint();
            }
            // The rows are being sorted.
            None => ui.ctx().request_repaint_after(PROGRESS_INTERVAL),
        }
        match ui.push_id(headings, |ui| self.view.show(ui, &self.table, &Ranges::default(), None)).inner? {
            TableEvent::Select(row) => items.get(row),
            TableEvent::Open(_) | TableEvent::Edit => None,
        }
    }

    /// Makes the rows anew, keeping the order and the filter.
    pub fn refresh(&mut self) {
        self.table = Arc::default();
        self.view.set_cursor(None);
    }

    /// The index of the item that was chosen last.
    pub fn cursor(&self) -> Option<usize> {
        self.view.cursor()
    }
}

/// A cell that may be empty.
pub fn optional(text: Option<&str>) -> Value {
    text.map_or(Value::None, Value::from)
}
