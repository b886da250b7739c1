//! `-table`

use super::Maker;
use crate::asset::{Row, Table};
use crate::bytes::Value;
use crate::formats::layouts::datum::{Datum, StructId};
use crate::formats::layouts::program::{EnumId, TableKey, Ty};
use crate::formats::layouts::run::{Machine, Outcome, Scope};
use crate::formats::layouts::{fields, limits};

/// How far into structs inside a row's struct its columns are looked for.
const DEEPEST: usize = 3;

fn cell(machine: &mut Machine, datum: &Datum, labels: Option<EnumId>) -> Outcome<Value> {
    Ok(match (datum, labels.and_then(|id| machine.label(id, datum))) {
        (_, Some(label)) => Value::Text(label.clone()),
        (&Datum::Float(number), _) if f64::from(number as f32) == number => Value::Float(number as f32),
        (Datum::Bytes(_) | Datum::Struct(_) | Datum::Array(_) | Datum::List(_), _) => {
            machine.show(datum)?.into()
        }
        _ => fields::value(datum),
    })
}

/// Every plain field of a struct, by its path.
fn plain_cells(
    machine: &mut Machine,
    id: StructId,
    prefix: &str,
    cells: &mut Vec<(String, Value)>,
) -> Outcome<()> {
    let ty = machine.type_of(id);
    for (number, member) in ty.members.iter().enumerate().skip(ty.parameter_count) {
        let (name, is_seq) = (format!("{prefix}{}", member.name), number < ty.first_instance);
        match machine.slot(id, number).item().map(|item| item.datum.clone()).unwrap_or_default() {
            Datum::Struct(inner) if is_seq && prefix.matches('.').count() < DEEPEST => {
                plain_cells(machine, inner, &format!("{name}."), cells)?;
            }
            datum if datum.is_container() || datum.is_absent() => {}
            datum => cells.push((name, cell(machine, &datum, member.labels)?)),
        }
    }
    Ok(())
}

fn named_cells(machine: &mut Machine, key: &TableKey, scope: &Scope) -> Outcome<Vec<(String, Value)>> {
    let mut cells = Vec::new();
    for (name, id) in &key.columns {
        let labels =
            if let Ty::Enum(labels) = machine.program.expressions[*id].ty { Some(labels) } else { None };
        let datum = machine.evaluate(*id, scope)?;
        cells.push((name.to_string(), cell(machine, &datum, labels)?));
    }
    match scope.locals.last().map(|item| &item.datum).filter(|_| key.columns.is_empty()) {
        Some(Datum::Struct(id)) => plain_cells(machine, *id, "", &mut cells)?,
        Some(datum) => cells.push(("value".to_owned(), cell(machine, datum, None)?)),
        None => {}
    }
    Ok(cells)
}

impl Maker<'_> {
    /// Rows may differ in the fields that they have, so a column is added when its first cell is met.
    pub(super) fn table(&mut self, machine: &mut Machine, key: &TableKey, this: StructId) -> Table {
        let mut table = Table::default();
        let outcome = machine.for_each(&key.each, this, &mut |machine, scope, _| {
            let mut cells = vec![Value::None; table.columns.len()];
            for (name, value) in named_cells(machine, key, scope)? {
                machine.spend(table.columns.len() as u64 / 16)?;
                match table.columns.iter().position(|column| *column == name) {
                    Some(column) => cells[column] = value,
                    None => {
                        table.columns.push(name);
                        cells.push(value);
                    }
                }
            }
            limits::CELLS.check((table.rows.len() as u64 + 1) * (cells.len() as u64).max(4))?;
            let extent = scope.locals.iter().rev().map(|item| item.extent).find(|extent| extent.len > 0);
            table.rows.push(Row {
                cells,
                span: extent.map(|it| self.view.span(machine, it)),
                ..Row::default()
            });
            Ok(())
        });
        self.keep(outcome);
        table.rows.iter_mut().for_each(|row| row.cells.resize(table.columns.len(), Value::None));
        table
    }
}
