//! Which stretches of a layer are understood, and the way from one gap to the next.

use std::collections::HashMap;
use std::ops::Range;

use crate::asset::Settings;
use crate::bytes::{Field, Layer, Likeness, Result, Role, Span, Trail};
use crate::jobs::Progress;
use crate::library::{Document, Node};

/// The headings of [`Coverage`](crate::library::Coverage).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Decoded,
    Unknown,
    Padding,
    Unread,
}

impl Class {
    pub const ALL: [Self; 4] = [Self::Decoded, Self::Unknown, Self::Padding, Self::Unread];

    pub fn label(self) -> &'static str {
        match self {
            Self::Decoded => "decoded",
            Self::Unknown => "unknown",
            Self::Padding => "padding or junk",
            Self::Unread => "never read",
        }
    }

    pub fn is_gap(self) -> bool {
        matches!(self, Self::Unknown | Self::Unread)
    }

    /// A member's bytes are classed where they are decoded.
    fn of(role: Role) -> Option<Self> {
        match role {
            Role::Known | Role::Guess => Some(Self::Decoded),
            Role::Unknown => Some(Self::Unknown),
            Role::Padding | Role::Junk => Some(Self::Padding),
            Role::Member => None,
        }
    }
}

type Visit<'a> = &'a mut dyn FnMut(Range<u64>, Class);

/// Visits the longest stretches of one class in `layer`, by offset.
pub fn visit(document: &Document, layer: &Layer, visit: Visit) {
    let mut open: Option<(Range<u64>, Class)> = None;
    let all = layer.all();
    let tips = document.fields.tips(&all).map(|(_, field)| field);
    visit_fields(all.range(), tips, &mut |range, class| match &mut open {
        Some((run, same)) if *same == class && run.end == range.start => run.end = range.end,
        _ => open.replace((range, class)).into_iter().for_each(|(run, class)| visit(run, class)),
    });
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

/// Where fields overlap, the one that starts first counts.
fn visit_fields<'a>(bounds: Range<u64>, by_offset: impl Iterator<Item = &'a Field>, visit: Visit) {
    let mut reached = bounds.start;
    for field in by_offset {
        let fresh = field.span.start.max(reached)..field.span.end().min(bounds.end);
        if fresh.is_empty() {
            continue;
        }
        if reached < fresh.start {
            visit(reached..fresh.start, Class::Unread);
        }
        reached = fresh.end;
        visit_field(fresh, field, visit);
    }
    if reached < bounds.end {
        visit(reached..bounds.end, Class::Unread);
    }
}

fn visit_field(bounds: Range<u64>, field: &Field, visit: Visit) {
    if field.is_leaf() || matches!(field.likeness, Likeness::Dense) {
        return Class::of(field.role).into_iter().for_each(|class| visit(bounds.clone(), class));
    }
    let children = field.children();
    let key_of = |index: usize| if let Likeness::ByKey(key_of) = &field.likeness { key_of(index) } else { 0 };
    if !matches!(field.likeness, Likeness::Varied) && bounds == field.span.range() {
        // One element of each layout is made, and stands for the others.
        let mut layouts: HashMap<u32, Vec<(Range<u64>, Class)>> = HashMap::new();
        let stride = field.span.len / children.len().max(1) as u64;
        for index in 0..children.len() {
            let start = field.span.start + index as u64 * stride;
            let layout = layouts.entry(key_of(index)).or_insert_with(|| {
                let mut layout = Vec::new();
                let mut keep = |it: Range<u64>, class| layout.push((it.start - start..it.end - start, class));
                children.get(index).inspect(|it| visit_field(start..start + stride, it, &mut keep));
                layout
            });
            layout.iter().for_each(|(range, class)| visit(start + range.start..start + range.end, *class));
        }
    } else if field.type_name == "array" {
        for (_, element) in children.overlapping(bounds.clone()) {
            let inside = element.span.start.max(bounds.start)..element.span.end().min(bounds.end);
            visit_field(inside, &element, visit);
        }
    } else {
        let mut children: Vec<Field> =
            children.iter().filter(|it| it.span.layer == field.span.layer).collect();
        children.sort_by_key(|child| child.span.start);
        visit_fields(bounds, children.iter(), visit);
    }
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
