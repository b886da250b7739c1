//! A name file as fields and as a table.

use std::ops::Range;

use super::names::{Line, Listing, Named, hash};
use super::scope::Scope;
use crate::asset::{Asset, Row, Table};
use crate::bytes::{Layer, Reader, Result, Storage, Value};
use crate::formats::{Content, Context};

/// Reads the lines as fields, and lists them with the records that they name.
pub fn table(r: &mut Reader, file: &Layer, scope: &Scope) -> Result<Table> {
    let mut table = Table::new(&["Name", "Id", "Type"], []);
    r.open(&file.all(), |r| {
        let listing = Listing::new(r.peek());
        r.skip("byte_order_mark", listing.mark_len)?;
        r.group("names", |r| {
            listing.lines().enumerate().try_for_each(|(index, line)| {
                table.rows.extend(r.group(index, |r| read_line(r, &listing, line, scope))?);
                Ok(())
            })
        })?;
        r.rest("padding");
        Ok(())
    })?;
    Ok(table)
}

fn read_line(r: &mut Reader, listing: &Listing, line: Line, scope: &Scope) -> Result<Option<Row>> {
    let len = |units: Range<usize>| units.len() * listing.unit_len;
    let Some(Named { id, name, number, quoted }) = line.entry else {
        let is_blank = listing.units[line.range.clone()].trim_ascii().is_empty();
        r.skip(if is_blank { "padding" } else { "unknown" }, len(line.range))?;
        if !is_blank {
            r.note("chum.names.line", "this line is not a number and a quoted name, and is passed over");
        }
        return Ok(None);
    };
    let start = r.offset();
    r.decoded("id", len(number.clone()), Storage::Custom("decimal"), Value::Hex(id.into()))?;
    r.skip("padding", len(number.end..quoted.start))?;
    r.decoded("name", len(quoted.clone()), Storage::ParsedText, &*name)?;
    if hash(&name) != id {
        r.note(
            "chum.names.hash",
            format_args!("the name hashes to {:08X}, but is listed as {id:08X}", hash(&name)),
        );
    }
    let target = scope.find_at_home(id);
    if let Some(target) = &target {
        r.last().link(|| target.address.clone());
    }
    r.skip("padding_line_end", len(quoted.end..line.range.end))?;
    let type_name = target.as_ref().map_or(Value::None, |it| it.record.type_name().as_ref().into());
    Ok(Some(Row {
        cells: vec![(*name).into(), Value::Hex(id.into()), type_name],
        span: Some(r.since(start)),
        links: target.map(|it| ("record", it.address)).into_iter().collect(),
        ..Row::default()
    }))
}

/// A name file with no data file beside it.
pub struct Orphan(pub Layer);

impl Content for Orphan {
    fn decode(&self, r: &mut Reader, _: &mut Context) -> Result<Asset> {
        r.warn("chum.names.no_data", "this file holds only names: the assets are in a .DGC or .DPS file of the same name, which is missing");
        table(r, &self.0, &Scope::silent()).map(Asset::Table)
    }
}
