//! The text in a module: a program's messages and file names, or the names in a symbol module.

use crate::asset::{Asset, Row, Table};
use crate::bytes::{Reader, Result, Severity, Span, Value, latin1};
use crate::formats::{Content, Context};

/// Shorter runs are mostly chance.
const SHORTEST: usize = 4;
const MOST_ROWS: usize = 100_000;

pub struct Strings(pub Span);

impl Content for Strings {
    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        r.depends_on(&self.0);
        let bytes = self.0.read()?;
        let is_text = |byte: &&u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
        let mut rows = memchr::memchr_iter(0, &bytes).filter_map(|end| {
            let start = end - bytes[..end].iter().rev().take_while(is_text).count();
            (end - start >= SHORTEST).then(|| {
                let span = self.0.sub(start as u64, (end - start) as u64);
                let cells = vec![Value::Hex(span.start), latin1(&bytes[start..end]).into()];
                Row { cells, span: Some(span), ..Row::default() }
            })
        });
        let table = Table::new(&["offset", "text"], rows.by_ref().take(MOST_ROWS));
        if let Some(next) = rows.next() {
            r.report(
                "os9.strings.many",
                Severity::Warning,
                next.span,
                format!("only the first {MOST_ROWS} strings are listed"),
            );
        }
        cx.fact("Strings", table.rows.len());
        Ok(Asset::Table(table))
    }
}
