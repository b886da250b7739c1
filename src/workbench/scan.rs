//! Looking through bytes for files and compressed blocks of known formats.

use super::{Sink, Skipped};
use crate::asset::Settings;
use crate::bytes::{Error, ErrorKind, Result, Span};
use crate::formats::signatures;
use crate::jobs::Progress;
use crate::library::Node;

const BLOCK_BYTES: u64 = 1 << 20;

pub struct Hit {
    /// What was found, opened. Its parent is the node that was scanned.
    pub node: Node,
    pub span: Span,
    /// For a compressed block, its one member.
    pub unpacked: Option<Node>,
}

/// Which nodes at and below an address have their bytes scanned.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Depth {
    /// Each file as it is stored, even if it is an archive.
    #[default]
    Files,
    /// The members of archives and discs in place of those, down to the ones that hold no others.
    Members,
}

/// Gives the hits of each node by offset. What lies inside a hit is left for a scan of that hit.
pub fn scan(root: &Node, depth: Depth, progress: &Progress, sink: Sink<Hit>) -> Result<Vec<Skipped>> {
    let (mut nodes, mut skipped) = (Vec::new(), Vec::new());
    gather(root, depth, progress, &mut nodes, &mut skipped)?;
    if nodes.is_empty() && skipped.is_empty() && root.bytes().is_none() && !root.is_folder() {
        return Err(Error::usage(format!("{} has no bytes of its own", root.address())));
    }
    for node in &nodes {
        // The sink's error ends the scan, and any other only that of this node.
        let mut sink_error = None;
        let scanned = scan_node(node, progress, &mut |hit| {
            sink(hit).inspect_err(|error| sink_error = Some(error.clone()))
        });
        match (sink_error, scanned) {
            (Some(error), _) => return Err(error),
            (None, Err(error)) => skipped.push(Skipped::unless_cancelled(node, error)?),
            (None, Ok(damage)) => skipped.extend(damage),
        }
    }
    Ok(skipped)
}

fn gather(
    node: &Node,
    depth: Depth,
    progress: &Progress,
    nodes: &mut Vec<Node>,
    skipped: &mut Vec<Skipped>,
) -> Result<()> {
    progress.check()?;
    let is_entered = node.is_folder() || (depth == Depth::Members && node.is_branch());
    let children = match is_entered.then(|| node.children(&progress.inner())).transpose() {
        Ok(children) => children.unwrap_or_default(),
        Err(error) => return Skipped::unless_cancelled(node, error).map(|it| skipped.push(it)),
    };
    let members: Vec<_> = children.iter().filter(|child| child.is_folder() || !child.is_derived()).collect();
    if members.is_empty() && node.bytes().is_some() {
        nodes.push(node.clone());
    }
    members.into_iter().try_for_each(|member| gather(member, depth, progress, nodes, skipped))
}

/// Scans a node's own bytes, and the layers made from those, such as a ROM in its right byte order.
fn scan_node(node: &Node, progress: &Progress, sink: Sink<Hit>) -> Result<Option<Skipped>> {
    let document = node.decode(&Settings::new(), &progress.inner())?;
    progress.expect(document.layers().map(|layer| layer.len().div_ceil(BLOCK_BYTES)).sum());
    for layer in document.layers() {
        // A node that is recognised has been found already.
        let first = u64::from(node.bytes() == Some(layer) && is_known(node));
        scan_span(node, &layer.all().after(first), progress, sink)?;
    }
    Ok(Skipped::if_damaged(node, &document))
}

fn scan_span(node: &Node, span: &Span, progress: &Progress, sink: Sink<Hit>) -> Result<()> {
    let (layer, mut next) = (&span.layer, span.start);
    let known = signatures::Signatures::of(node.library().registry());
    for block in span.blocks(BLOCK_BYTES) {
        progress.check()?;
        progress.advance(1);
        if next >= block.end() {
            continue;
        }
        let bytes = block.sub(0, block.len + signatures::HEAD_BYTES as u64).clipped().read()?;
        while next < block.end() {
            let (head, start) = (&bytes[(next - block.start) as usize..], next);
            next += 1;
            let Some(found) = known.file_at(head, || layer.all().after(start), progress)? else {
                continue;
            };
            // A zip is found by its end, and may turn out to be the node itself.
            if found.start >= span.start
                && let Some(hit) = confirm(node, found)?
            {
                next = next.max(hit.span.end());
                sink(hit)?;
            }
        }
    }
    Ok(())
}

/// The registry has the last word, so that a hit is what its address opens as.
fn confirm(node: &Node, span: Span) -> Result<Option<Hit>> {
    let node = node.open_bytes(&span)?;
    if let Some(refusal) = node.identity().failure().filter(|it| it.kind() == ErrorKind::Limit) {
        return Err(refusal.clone());
    }
    let is_block = matches!(node.type_name(), "MIO0" | "Yay0" | "Yaz0" | "ZLIB" | "GZIP");
    let unpacked = if is_block { node.children(&Progress::default())?.pop() } else { None };
    // Whoever shows the hit asks for its types, and may be a thread that must not read.
    unpacked.iter().for_each(|member| _ = member.kind());
    Ok(is_known(&node).then_some(Hit { node, span, unpacked }))
}

fn is_known(node: &Node) -> bool {
    !matches!(node.type_name(), "unknown" | "TEXT")
}
