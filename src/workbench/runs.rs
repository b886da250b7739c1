//! Which stretches of a layer are understood, and the way from one gap to the next.

use std::collections::HashMap;
use std::ops::Range;

use crate::asset::Settings;
use crate::bytes::{Children, Field, Layer, Result, Span, Trail};
use crate::jobs::Progress;
pub use crate::library::coverage::Class;
use crate::library::coverage::Walk;
use crate::library::{Document, Node};

type Visit<'a> = &'a mut dyn FnMut(Range<u64>, Class);

/// Hands on every stretch, those of alike elements too.
struct Each<'a>(Visit<'a>);

impl Walk for Each<'_> {
    fn stretch(&mut self, range: Range<u64>, class: Class) {
        self.0(range, class);
    }

    fn alike(&mut self, array: &Field, elements: &Children) {
        let mut layouts: HashMap<u32, Vec<(Range<u64>, Class)>> = HashMap::new();
        let stride = array.span.len / elements.len().max(1) as u64;
        for index in 0..elements.len() {
            let start = array.span.start + index as u64 * stride;
            let key = array.layout.key_of(index);
            let layout = layouts.entry(key).or_insert_with(|| {
                let mut layout = Vec::new();
                let mut keep = |it: Range<u64>, class| layout.push((it.start - start..it.end - start, class));
                elements.get(index).inspect(|it| Each(&mut keep).field(start..start + stride, it));
                layout
            });
            layout.iter().for_each(|(range, class)| self.0(start + range.start..start + range.end, *class));
        }
    }
}

/// Visits the longest stretches of one class in `layer`, by offset.
pub fn visit(document: &Document, layer: &Layer, visit: Visit) {
    let mut open: Option<(Range<u64>, Class)> = None;
    let mut join = |range: Range<u64>, class| match &mut open {
        Some((run, same)) if *same == class && run.end == range.start => run.end = range.end,
        _ => open.replace((range, class)).into_iter().for_each(|(run, class)| visit(run, class)),
    };
    Each(&mut join).layer(document, layer);
    open.into_iter().for_each(|(run, class)| visit(run, class));
}

/// The stretches of the node's own layers whose class is `wanted`.
pub fn spans(document: &Document, wanted: impl Fn(Class) -> bool) -> Vec<Span> {
    let mut spans = Vec::new();
    for layer in document.layers() {
        visit(document, layer, &mut |range, class| {
            if wanted(class) {
                spans.push(layer.span(range.start, range.end - range.start));
            }
        });
    }
    spans
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Next,
    Previous,
}

/// The nearest unknown or unread stretch beyond `from`: in `node`, then through the rest of `scope`.
pub fn adjacent_gap(
    scope: &Node,
    node: &Node,
    from: Option<&Span>,
    direction: Direction,
    progress: &Progress,
) -> Result<Option<(Node, Span)>> {
    let mut nodes = scope.descendants(progress)?;
    if direction == Direction::Previous {
        nodes.reverse();
    }
    for candidate in nodes.into_iter().skip_while(|it| it != node).filter(|it| !it.is_derived()) {
        let document = candidate.document(&Settings::new(), &progress.inner())?;
        let layers: Vec<&Layer> = document.layers().collect();
        let place = |span: &Span| Some((layers.iter().position(|it| **it == span.layer)?, span.start));
        let here = from.filter(|_| candidate == *node).and_then(|from| {
            let own = || Some((0, Trail::new(from.clone()).seen_from(layers.first()?).hull()?.start));
            place(from).or_else(own)
        });
        let mut gaps = spans(&document, Class::is_gap).into_iter();
        let found = match direction {
            Direction::Next => gaps.find(|gap| place(gap) > here),
            Direction::Previous => gaps.rfind(|gap| here.is_none() || place(gap) < here),
        };
        if let Some(gap) = found {
            return Ok(Some((candidate, gap)));
        }
    }
    Ok(None)
}
