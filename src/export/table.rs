//! Tables as CSV.

use super::encoding_failed;
use crate::asset::{Table, Timeline};
use crate::bytes::{Result, Value};

/// Text that a spreadsheet would run as a formula gets a leading apostrophe.
pub fn csv_cell(value: &Value) -> String {
    match value {
        Value::Text(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{text}"),
        Value::Text(text) if text.starts_with(['\t', '\r']) => format!("'{text}"),
        Value::Bytes(bytes) => bytes.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(" "),
        _ => value.to_string(),
    }
}

pub fn csv(
    columns: &[impl AsRef<str>],
    rows: impl IntoIterator<Item = impl AsRef<[Value]>>,
) -> Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    writer
        .write_record(columns.iter().map(|name| csv_cell(&name.as_ref().into())))
        .map_err(encoding_failed)?;
    for row in rows {
        writer.write_record(row.as_ref().iter().map(csv_cell)).map_err(encoding_failed)?;
    }
    writer.into_inner().map_err(encoding_failed)
}

/// The totals are left out, so that the columns can be summed.
pub fn of_table(table: &Table) -> Result<Vec<u8>> {
    csv(&table.columns, table.rows.iter().map(|row| &row.cells))
}

/// Its table; failing that, the lane of each slot.
pub fn of_timeline(timeline: &Timeline) -> Result<Vec<u8>> {
    if !timeline.table.columns.is_empty() {
        return of_table(&timeline.table);
    }
    let lane =
        |index: u16| timeline.lanes.get(usize::from(index)).map_or(Value::None, |it| it.name.as_str().into());
    csv(
        &[timeline.unit, "lane"],
        timeline.slots.iter().enumerate().map(|(slot, it)| [slot.into(), lane(*it)]),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_stay_text_and_numbers_stay_numbers() {
        let row: [Value; 4] = ["=1+1".into(), (-3).into(), "a,\"b\"".into(), " @x".into()];
        let written = String::from_utf8(csv(&["-a", "b", "c", "d"], [row]).unwrap()).unwrap();
        assert_eq!(written, "'-a,b,c,d\n'=1+1,-3,\"a,\"\"b\"\"\",' @x\n");
    }
}
