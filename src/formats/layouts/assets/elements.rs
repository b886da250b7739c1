//! From a triangle or a point to its bytes and back, by running its expressions again and noting what they read.
//!
//! That is done once for a whole mesh, because the viewer asks at every move of the pointer and cannot wait.

use std::sync::Arc;

use foldhash::HashMap;
use glam::Vec3;

use crate::asset::{Coordinate, Handle, Origin, Provenance};
use crate::bytes::{Layer, Ranges, Region, Span, Trail};
use crate::formats::layouts::datum::{Stretch, StructId};
use crate::formats::layouts::program::{AssetKey, Code, ExprId, Loop};
use crate::formats::layouts::run::{Machine, Route, Scope};
use crate::formats::layouts::view::View;

/// Of a round that reads more places than this, only the first are kept.
const MOST_PIECES: usize = 12;

/// The first of some bytes, with those that lie next to it.
pub fn adjacent(mut all: impl Iterator<Item = Stretch>) -> Option<Stretch> {
    let first = all.next()?;
    Some(all.fold(first, |run, next| joined(run, next).unwrap_or(run)))
}

fn joined(left: Stretch, right: Stretch) -> Option<Stretch> {
    let (start, end) = (left.start.min(right.start), left.end().max(right.end()));
    (left.layer == right.layer && end - start <= left.len + right.len).then_some(Stretch {
        start,
        len: end - start,
        ..left
    })
}

/// The field of a coordinate that is a stored number as it stands, and so can be dragged.
pub fn field_of(machine: &mut Machine, id: ExprId, scope: &Scope) -> Option<Stretch> {
    let Code::Member { owner, member, .. } = machine.program.expressions[id].code else { return None };
    machine.program.types[owner].members[member].stored()?;
    Some(machine.trace(|machine| drop(machine.evaluate(id, scope))).last()?.bytes)
}

/// Takes the fields of X, Y and Z.
pub fn handle(fields: impl IntoIterator<Item = Option<Span>>) -> Option<Handle> {
    let fields: Vec<(Span, Vec3)> =
        fields.into_iter().zip(Vec3::AXES).filter_map(|(it, axis)| Some((it?, axis))).collect();
    let base = &fields.first()?.0;
    let near = fields.iter().filter(|(field, _)| field.layer == base.layer);
    Some(Handle::new(
        base,
        near.map(|(field, axis)| Coordinate::new(field.start as i64 - base.start as i64, *axis)),
    ))
}

/// The loop of a key, the expressions of a position, and the others.
fn expressions(key: &AssetKey) -> Option<(&Loop, [ExprId; 3], Vec<ExprId>)> {
    match key {
        AssetKey::Mesh(mesh) => {
            let others = mesh.uv.iter().flatten().chain(mesh.normal.iter().flatten()).chain(&mesh.colour);
            Some((&mesh.each, mesh.position, others.copied().collect()))
        }
        AssetKey::Path(path) => Some((&path.each, path.position, path.time.into_iter().collect())),
        _ => None,
    }
}

/// The rounds of a key's loop that made something: a mesh's corners, or a path's points.
pub struct Rounds {
    owner: Route,
    /// For each round, its index in each array.
    indices: Vec<usize>,
    depth: usize,
}

impl Rounds {
    pub fn new(machine: &Machine, owner: StructId, each: &Loop) -> Self {
        Self { owner: machine.route_of(owner), indices: Vec::new(), depth: each.arrays.len().max(1) }
    }

    pub fn push(&mut self, indices: &[usize]) {
        self.indices.extend(indices);
    }

    /// What each round reads. With `can_drag`, the fields of its coordinates are noted too.
    pub fn trace(&self, view: &View, machine: &mut Machine, can_drag: bool) -> Arc<Reads> {
        // Corners share vertices, so among a few rounds any bytes could happen to be common.
        const SAMPLES: usize = 9;
        let (mut reads, count) = (Reads::default(), self.indices.len() / self.depth);
        let Ok(owner) = machine.follow(&self.owner).and_then(|it| it.as_struct()) else {
            return reads.into();
        };
        let Some((each, position, others)) = machine.type_of(owner).asset.as_ref().and_then(expressions)
        else {
            return reads.into();
        };
        let indices = |round: usize| &self.indices[round * self.depth..][..self.depth];
        let uses_of = |machine: &mut Machine, round: usize| {
            let mut own = Vec::new();
            let of_loop = machine.trace(|machine| {
                _ = machine.round(each, owner, indices(round), |machine, scope| {
                    own = machine.trace(|it| {
                        position.iter().chain(&others).for_each(|id| drop(it.evaluate(*id, scope)));
                    });
                    Ok(())
                });
            });
            // The position's own bytes come before whatever chose them.
            own.sort_by_key(|it| it.is_indirect);
            own.into_iter().chain(of_loop).map(|it| it.bytes).collect::<Vec<_>>()
        };
        machine.forgive_steps();
        let samples = (0..SAMPLES)
            .filter(|_| count > 1)
            .map(|sample| uses_of(machine, (count - 1) * sample / (SAMPLES - 1)));
        let common = |left: Vec<Stretch>, right: Vec<Stretch>| {
            left.into_iter().filter(|it| right.contains(it)).take(64).collect()
        };
        let shared = samples.reduce(common).unwrap_or_default();
        reads.shared = shared.iter().map(|it| view.span(machine, *it)).collect();
        let shared: Vec<Span> = shared.into_iter().map(|it| machine.span(it)).collect();
        _ = machine.repeat(count, |machine, round| {
            let mut pieces: Vec<Stretch> = Vec::new();
            for bytes in uses_of(machine, round) {
                let is_shared = shared.iter().any(|it| it.start == bytes.start && *it == machine.span(bytes));
                match pieces.iter_mut().find_map(|piece| Some((joined(*piece, bytes)?, piece))) {
                    _ if is_shared => {}
                    Some((both, piece)) => *piece = both,
                    None => pieces.extend((pieces.len() < MOST_PIECES).then_some(bytes)),
                }
            }
            for bytes in pieces {
                let piece = reads.piece(view.span(machine, bytes));
                reads.pieces.push(piece);
            }
            reads.ends.push(reads.pieces.len());
            if can_drag {
                let fields = machine.round(each, owner, indices(round), |it, scope| {
                    Ok(position.map(|id| field_of(it, id, scope)))
                })?;
                let fields = fields.map(|field| Some(reads.piece(view.span(machine, field?))));
                reads.coordinates.push(fields);
            }
            Ok(())
        });
        reads.into()
    }
}

/// A span, in half the memory.
#[derive(Clone, Copy)]
struct Piece {
    start: u64,
    len: u32,
    layer: u32,
}

#[derive(Default)]
pub struct Reads {
    layers: Vec<Layer>,
    layer_numbers: HashMap<Layer, u32>,
    /// Those of every round, the most telling first, and where each round's end.
    pieces: Vec<Piece>,
    ends: Vec<usize>,
    coordinates: Vec<[Option<Piece>; 3]>,
    /// What every round seems to read, such as a scale.
    shared: Vec<Span>,
}

impl Reads {
    fn piece(&mut self, Span { layer, start, len }: Span) -> Piece {
        let add = |layer: &Layer| {
            self.layers.push(layer.clone());
            self.layers.len() as u32 - 1
        };
        Piece {
            start,
            len: len.try_into().unwrap_or(u32::MAX),
            layer: *self.layer_numbers.entry(layer).or_insert_with_key(add),
        }
    }

    fn span(&self, piece: &Piece) -> Span {
        self.layers[piece.layer as usize].span(piece.start, piece.len.into())
    }

    fn of_round(&self, round: u32) -> &[Piece] {
        let start = round.checked_sub(1).map_or(Some(&0), |before| self.ends.get(before as usize));
        start.zip(self.ends.get(round as usize)).map_or(&[], |(start, end)| &self.pieces[*start..*end])
    }
}

fn regions(spans: &[Span]) -> impl Iterator<Item = Region> {
    let firsts = spans
        .iter()
        .enumerate()
        .filter(|(index, span)| spans[..*index].iter().all(|it| it.layer != span.layer));
    firsts.map(|(_, first)| {
        Region::new(&first.layer, spans.iter().filter(|it| it.layer == first.layer).map(Span::range))
    })
}

/// Elements that are each made of `N` rounds.
pub struct Elements<const N: usize> {
    pub reads: Arc<Reads>,
    pub made_of: Vec<[u32; N]>,
}

impl Elements<1> {
    pub fn one_each(reads: Arc<Reads>) -> Self {
        Self { made_of: (0..reads.ends.len() as u32).map(|round| [round]).collect(), reads }
    }
}

impl<const N: usize> Provenance for Elements<N> {
    fn origin(&self, element: usize) -> Option<Origin> {
        let (reads, rounds) = (&self.reads, self.made_of.get(element)?);
        let own: Vec<Span> =
            rounds.iter().flat_map(|round| reads.of_round(*round)).map(|it| reads.span(it)).collect();
        let mut origin = Origin::new(own.first().or(reads.shared.first())?.clone());
        let mut own = regions(&own);
        origin.bytes = own.next().unwrap_or(origin.bytes);
        origin.also =
            own.map(|it| ("also reads", it)).chain(regions(&reads.shared).map(|it| ("shared", it))).collect();
        let coordinates = reads.coordinates.get(element).into_iter().flatten();
        origin.handle = handle(coordinates.map(|piece| Some(reads.span(piece.as_ref()?)))).map(Arc::new);
        Some(origin)
    }

    fn elements(&self, selected: &Trail) -> Ranges {
        if self.reads.shared.iter().any(|span| selected.seen_from(&span.layer).overlaps(span.range())) {
            return (0..self.made_of.len() as u64).into();
        }
        let by_layer: Vec<Ranges> = self.reads.layers.iter().map(|layer| selected.seen_from(layer)).collect();
        let is_selected =
            |it: &Piece| by_layer[it.layer as usize].overlaps(it.start..it.start + u64::from(it.len));
        let is_touched =
            |rounds: &[u32; N]| rounds.iter().flat_map(|it| self.reads.of_round(*it)).any(is_selected);
        (0..)
            .zip(&self.made_of)
            .filter(|(_, rounds)| is_touched(rounds))
            .map(|(element, _)| element..element + 1)
            .collect()
    }
}
