//! Holding a saved copy to the edited source, before the copy gets its name.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::apply::{field_at, span_at};
use super::{Change, Edit, Edits, Input};
use crate::asset::{Kind, Settings};
use crate::bytes::{
    Children, Code, Error, Field, Fragment, Layer, Ranges, Region, Result, Role, Severity, Trail, differences,
};
use crate::jobs::Progress;
use crate::library::{Filter, Node, check};

const BLOCK_BYTES: u64 = 1 << 20;
/// The words in the names of the fields that saving may change.
const BOOKKEEPING: [&str; 11] =
    ["size", "length", "offset", "start", "end", "checksum", "crc", "crc32", "adler32", "edc", "ecc"];

fn failure(node: &Node, what: impl std::fmt::Display) -> Error {
    let message = format!("nothing was saved, since the copy of {} {what}", node.address());
    Error::damaged("edit.verification", message)
}

/// With `is_one_file`, the copy is one file in the source's own container.
pub fn verify(
    source: &Node,
    copy: &Node,
    edits: &Edits,
    is_one_file: bool,
    progress: &Progress,
) -> Result<()> {
    let compared = || {
        edits.iter().filter(|it| it.is_on).try_for_each(|edit| reads_back(edit, source, copy, progress))?;
        if is_one_file { compare(source, copy, progress) } else { compare_members(source, copy, progress) }
    };
    // Without edits of ours, the comparison has shown that the copy is what the user gave, errors and all.
    if edits.iter().all(|edit| !edit.is_on || matches!(edit.change, Change::Patch(_))) {
        return compared();
    }
    let (compared, errors) = rayon::join(compared, || errors_in(copy, progress));
    let (errors, ()) = (errors?, compared?);
    if errors.is_empty() {
        return Ok(());
    }
    let known: BTreeSet<_> = errors_in(source, progress)?.into_iter().map(|(place, _)| place).collect();
    match errors.into_iter().find(|(place, _)| !known.contains(place)) {
        Some(((address, _), message)) => {
            Err(failure(source, format_args!("has a new error in {address:?}: {message}")))
        }
        None => Ok(()),
    }
}

/// Each error's address below `top`, its code and its message.
fn errors_in(top: &Node, progress: &Progress) -> Result<Vec<((String, Code), String)>> {
    let everything = Filter::new(Vec::new(), Vec::new(), &[])?;
    let outcome = check::check(std::slice::from_ref(top), &everything, &Settings::new(), progress)?;
    let mut errors = Vec::new();
    for checked in &outcome.kept {
        let address = checked.node.address().below(top.address()).unwrap_or_default();
        let own = checked.problems.iter().filter(|problem| problem.severity == Severity::Error);
        errors.extend(own.map(|problem| ((address.to_owned(), problem.code), problem.to_string())));
    }
    Ok(errors)
}

/// Pictures and whole members are read back by [`compare`].
fn reads_back(edit: &Edit, source: &Node, copy: &Node, progress: &Progress) -> Result<()> {
    let read = |top: &Node| -> Result<Option<String>> {
        let (node, part) =
            top.library().resolve(edit.address.moved(source.address(), top.address()).as_str())?;
        Ok(match (&edit.change, &part) {
            (Change::Value(_), Some(Fragment::Field(path))) => {
                let field = field_at(&*node.described(&edit.options, progress)?, path)?;
                Some(Input::of(&field).map_or_else(|| field.summary(), |input| input.text))
            }
            (Change::Bytes(bytes), _) => {
                let span = span_at(&node, part.as_ref(), &edit.options, progress)?.sub(0, bytes.len() as u64);
                // Where a layer inside has changed, the bytes around it may have moved.
                (!span.layer.has_inner_edits()).then(|| span.read().map(hex::encode_upper)).transpose()?
            }
            _ => None,
        })
    };
    // A later edit may have done away with the field, and a converted image has other layers.
    let is_converted = source.type_name() != copy.type_name() && edit.address.as_str().contains('@');
    let (Ok(Some(meant)), false) = (read(source), is_converted) else { return Ok(()) };
    match read(copy) {
        Ok(Some(found)) if found != meant => {
            Err(failure(source, format_args!("has {found} at {}, not {meant}", edit.address)))
        }
        Err(_) if matches!(edit.change, Change::Value(_)) => {
            Err(failure(source, format_args!("lacks {}", edit.address)))
        }
        _ => Ok(()),
    }
}

fn compare(source: &Node, copy: &Node, progress: &Progress) -> Result<()> {
    progress.check()?;
    let (Some(meant), Some(found)) = (source.bytes(), copy.bytes()) else {
        return compare_members(source, copy, progress);
    };
    if !meant.has_inner_edits() && meant.len() == found.len() {
        let changed = Region { layer: meant.clone(), ranges: differing(meant, found, progress)? };
        if changed.ranges.is_empty() {
            return Ok(());
        }
        let fields = fields_at(source, changed, progress)?;
        if let Some(other) = fields.iter().find(|it| !is_bookkeeping(it) && has_meaning(it)) {
            return Err(failure(source, format_args!("differs in {} at {}", other.name, other.span)));
        } else if !fields.is_empty() && fields.iter().all(is_bookkeeping) {
            return Ok(());
        }
    }
    // A rebuilt container has its members in other places, and is known by them.
    if source.kind() != Kind::Container {
        let [meant, found] = [source, copy].map(|it| it.described(&Settings::new(), progress));
        if let Some(path) = first_difference(&meant?.fields.roots(), &found?.fields.roots()) {
            return Err(failure(source, format_args!("differs in {path}")));
        }
    }
    compare_members(source, copy, progress)
}

fn compare_members(source: &Node, copy: &Node, progress: &Progress) -> Result<()> {
    let [meant, found] = [source, copy].map(|it| it.children(progress).unwrap_or_default());
    if !meant.iter().map(Node::name).eq(found.iter().map(Node::name)) {
        return Err(failure(source, "has other members"));
    }
    meant.par_iter().zip(&found).try_for_each(|(meant, found)| compare(meant, found, progress))
}

/// Bytes that cannot be read on either side count as equal.
fn differing(left: &Layer, right: &Layer, progress: &Progress) -> Result<Ranges> {
    let mut ranges = Vec::new();
    for block in left.all().blocks(BLOCK_BYTES) {
        progress.check()?;
        match (block.read(), right.span(block.start, block.len).read()) {
            (Ok(left), Ok(right)) => {
                let place = |offset: usize| block.start + offset as u64;
                ranges
                    .extend(differences(&left, &right).into_iter().map(|it| place(it.start)..place(it.end)));
            }
            (Err(_), Err(_)) => {}
            _ => ranges.push(block.range()),
        }
    }
    Ok(ranges.into_iter().collect())
}

fn fields_at(node: &Node, region: Region, progress: &Progress) -> Result<Vec<Field>> {
    let (document, trail, mut fields) =
        (node.described(&Settings::new(), progress)?, Trail::new(region), Vec::new());
    for layer in document.fields.layers() {
        for span in (Region { layer: layer.clone(), ranges: trail.seen_from(layer) }).spans() {
            document.fields.visit_leaves(&span, &mut |_, field| fields.push(field.clone()));
        }
    }
    Ok(fields)
}

fn is_bookkeeping(field: &Field) -> bool {
    field.name.text().is_some_and(|name| name.split('_').any(|word| BOOKKEEPING.contains(&word)))
}

/// False for what a child node accounts for, and for filler.
fn has_meaning(field: &Field) -> bool {
    !matches!(field.role, Role::Member | Role::Padding | Role::Junk)
        && field.name.text() != Some("unknown_tail")
}

/// The path of a field that differs.
fn first_difference(left: &Children, right: &Children) -> Option<String> {
    let (mut left, mut right) = (left.iter().filter(has_meaning), right.iter().filter(has_meaning));
    loop {
        let (meant, found) = match (left.next(), right.next()) {
            (Some(meant), Some(found)) => (meant, found),
            (meant, found) => return meant.or(found).map(|extra| extra.name.to_string()),
        };
        let has_same_bytes =
            || meant.span.len == found.span.len && meant.span.read().ok() == found.span.read().ok();
        if meant.name != found.name || meant.is_leaf() && !is_bookkeeping(&meant) && !has_same_bytes() {
            return Some(meant.name.to_string());
        }
        let is_same = meant.is_leaf()
            || !meant.span.layer.has_inner_edits() && meant.has_one_role() && has_same_bytes();
        if !is_same && let Some(inner) = first_difference(&meant.children(), &found.children()) {
            return Some(format!("{}.{inner}", meant.name).replace(".[", "["));
        }
    }
}
