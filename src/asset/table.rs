//! Rows and columns.

use crate::bytes::cache::Weigh;
use crate::bytes::{Address, Span, Value};

#[derive(Clone, Default)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
    /// A last row that stays put when the others are sorted.
    pub totals: Option<Vec<Value>>,
    /// Whether each row shows a thumbnail of the node that it links to.
    pub has_thumbnails: bool,
    /// Whether the other columns are also drawn as curves over the first.
    pub has_curves: bool,
}

#[derive(Clone, Default)]
pub struct Row {
    pub cells: Vec<Value>,
    /// The bytes that the row stands for.
    pub span: Option<Span>,
    /// Places that the row leads to, by name. The first is its own node.
    pub links: Vec<(&'static str, Address)>,
    /// Whether the row failed a check.
    pub is_flagged: bool,
}

impl Table {
    pub fn new(columns: &[&str], rows: impl IntoIterator<Item = Row>) -> Self {
        let columns = columns.iter().map(|name| (*name).to_owned()).collect();
        Self { columns, rows: rows.into_iter().collect(), ..Self::default() }
    }
}

impl Weigh for Table {
    fn weight(&self) -> usize {
        self.rows.len() * (size_of::<Row>() + self.columns.len() * size_of::<Value>())
    }
}
