//! From a triangle or a point to its bytes and back, by running its expressions again and noting what they read.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use glam::Vec3;

use crate::asset::{Coordinate, Handle, Origin, Provenance};
use crate::bytes::{Layer, Ranges, Region, Span, Trail};
use crate::formats::layouts::datum::{Stretch, StructId};
use crate::formats::layouts::program::{AssetKey, Code, ExprId, Loop};
use crate::formats::layouts::run::{Machine, Route, Scope, Use};
use crate::formats::layouts::view::View;
use crate::jobs::Progress;

/// The rounds of a key's loop that made something: a mesh's corners, or a path's points.
pub struct Rounds {
    view: Arc<View>,
    owner: Route,
    /// For each round, its index in each array.
    indices: Vec<usize>,
    depth: usize,
    /// What every round seems to read, such as a scale.
    shared: OnceLock<Vec<Stretch>>,
}

/// The first of some bytes, with those that lie next to it.
pub fn adjacent(mut all: impl Iterator<Item = Stretch>) -> Option<Stretch> {
    let first = all.next()?;
    Some(all.fold(first, |run, next| {
        let (start, end) = (run.start.min(next.start), run.end().max(next.end()));
        if next.layer == run.layer && end - start <= run.len + next.len {
            Stretch { start, len: end - start, ..run }
        } else {
            run
        }
    }))
}

/// Dragging can change a coordinate that is a stored number as it stands.
pub fn handle(view: &View, machine: &mut Machine, axes: &[ExprId], scope: &Scope) -> Option<Handle> {
    let mut fields = Vec::new();
    for (id, axis) in axes.iter().zip(Vec3::AXES) {
        let Code::Member { owner, member, .. } = machine.program.expressions[*id].code else { continue };
        let uses = machine.trace(|machine| drop(machine.evaluate(*id, scope)));
        let own = uses.last().filter(|_| machine.program.types[owner].members[member].stored().is_some());
        fields.extend(own.map(|it| (view.span(machine, it.bytes), axis)));
    }
    let base = &fields.first()?.0;
    let near = fields.iter().filter(|(field, _)| field.layer == base.layer);
    Some(Handle::new(
        base,
        near.map(|(field, axis)| Coordinate::new(field.start as i64 - base.start as i64, *axis)),
    ))
}

/// The loop of a key, the expressions of a position, and the others.
fn expressions(key: &AssetKey) -> Option<(&Loop, &[ExprId], Vec<ExprId>)> {
    match key {
        AssetKey::Mesh(mesh) => {
            let others = mesh.uv.iter().flatten().chain(mesh.normal.iter().flatten()).chain(&mesh.colour);
            Some((&mesh.each, &mesh.position, others.copied().collect()))
        }
        AssetKey::Path(path) => Some((&path.each, &path.position, path.time.into_iter().collect())),
        _ => None,
    }
}

impl Rounds {
    pub fn new(view: &Arc<View>, machine: &Machine, owner: StructId, each: &Loop) -> Self {
        let (view, owner, depth) = (view.clone(), machine.route_of(owner), each.arrays.len());
        Self { view, owner, indices: Vec::new(), depth, shared: OnceLock::new() }
    }

    pub fn push(&mut self, indices: &[usize]) {
        self.indices.extend(indices);
    }

    pub fn len(&self) -> usize {
        self.indices.len() / self.depth.max(1)
    }

    /// What a round reads, with its position's own bytes first.
    fn uses(&self, machine: &mut Machine, round: usize) -> Vec<Stretch> {
        machine.forgive_steps();
        let Ok(owner) = machine.follow(&self.owner).and_then(|it| it.as_struct()) else { return Vec::new() };
        let Some((each, position, others)) = machine.type_of(owner).asset.as_ref().and_then(expressions)
        else {
            return Vec::new();
        };
        let mut own = Vec::new();
        let of_loop = machine.trace(|machine| {
            let _ = machine.round(
                each,
                owner,
                &self.indices[round * self.depth..][..self.depth],
                |machine, scope| {
                    own = machine.trace(|machine| {
                        position.iter().chain(&others).for_each(|it| drop(machine.evaluate(*it, scope)))
                    });
                    Ok(())
                },
            );
        });
        own.sort_by_key(|it| it.is_indirect);
        own.into_iter().chain(of_loop).map(|Use { bytes, .. }| bytes).collect()
    }

    fn handle(&self, machine: &mut Machine, round: usize) -> Option<Handle> {
        let owner = machine.follow(&self.owner).and_then(|it| it.as_struct()).ok()?;
        let (each, position, _) = expressions(machine.type_of(owner).asset.as_ref()?)?;
        let indices = &self.indices[round * self.depth..][..self.depth];
        machine
            .round(each, owner, indices, |machine, scope| Ok(handle(&self.view, machine, position, scope)))
            .ok()?
    }

    fn shared(&self, machine: &mut Machine) -> &[Stretch] {
        // Corners share vertices, so among a few rounds any bytes could happen to be common.
        const SAMPLES: usize = 9;
        self.shared.get_or_init(|| {
            let rounds = (0..SAMPLES)
                .filter(|_| self.len() > 1)
                .map(|sample| (self.len() - 1) * sample / (SAMPLES - 1));
            let common = |left: Vec<Stretch>, right: Vec<Stretch>| {
                left.into_iter().filter(|it| right.contains(it)).collect()
            };
            rounds.map(|round| self.uses(machine, round)).reduce(common).unwrap_or_default()
        })
    }

    fn origin(&self, rounds: &[u32]) -> Option<Origin> {
        self.view.parse().with(&Progress::default(), |machine| {
            let shared = self.shared(machine);
            let uses: Vec<Vec<Stretch>> =
                rounds.iter().map(|round| self.uses(machine, *round as usize)).collect();
            let own =
                |uses: &[Stretch]| uses.iter().copied().filter(|it| !shared.contains(it)).collect::<Vec<_>>();
            let focus = adjacent(own(uses.first()?).into_iter()).or_else(|| shared.first().copied())?;
            let spans =
                |all: &[Stretch]| all.iter().map(|it| self.view.span(machine, *it)).collect::<Vec<_>>();
            let mut origin = Origin::new(self.view.span(machine, focus));
            for region in regions(&spans(&own(&uses.concat()))) {
                if region.layer == origin.focus.layer {
                    origin.bytes = region
                } else {
                    origin.also.push(("also reads", region))
                }
            }
            origin.also.extend(regions(&spans(shared)).into_iter().map(|region| ("shared", region)));
            if let [round] = rounds {
                origin.handle = self.handle(machine, *round as usize).map(Arc::new);
            }
            Some(origin)
        })
    }

    /// For each round, whether it reads any of the selected bytes.
    fn touched(&self, selected: &Trail) -> Vec<bool> {
        let (mut touched, mut by_layer) = (Vec::new(), HashMap::<Layer, Ranges>::default());
        let mut is_selected = |span: Span| {
            by_layer
                .entry(span.layer.clone())
                .or_insert_with(|| selected.seen_from(&span.layer))
                .overlaps(span.range())
        };
        // The parse is let go of in between, so that its fields can be browsed meanwhile.
        const AT_ONCE: usize = 1024;
        for first in (0..self.len()).step_by(AT_ONCE) {
            self.view.parse().with(&Progress::default(), |machine| {
                for round in first..self.len().min(first + AT_ONCE) {
                    touched.push(
                        self.uses(machine, round)
                            .into_iter()
                            .any(|it| is_selected(self.view.span(machine, it))),
                    );
                }
            });
        }
        touched
    }
}

fn regions(spans: &[Span]) -> Vec<Region> {
    let mut layers: Vec<&Layer> = Vec::new();
    for span in spans {
        if !layers.contains(&&span.layer) {
            layers.push(&span.layer);
        }
    }
    let ranges_in =
        |layer: &Layer| Region::new(layer, spans.iter().filter(|it| it.layer == *layer).map(Span::range));
    layers.into_iter().map(ranges_in).collect()
}

/// Elements that are each made of `N` rounds.
pub struct Elements<const N: usize> {
    pub rounds: Arc<Rounds>,
    pub made_of: Vec<[u32; N]>,
}

impl Elements<1> {
    pub fn one_each(rounds: Arc<Rounds>) -> Self {
        Self { made_of: (0..rounds.len() as u32).map(|round| [round]).collect(), rounds }
    }
}

impl<const N: usize> Provenance for Elements<N> {
    fn origin(&self, element: usize) -> Option<Origin> {
        self.rounds.origin(self.made_of.get(element)?)
    }

    fn elements(&self, selected: &Trail) -> Ranges {
        let touched = self.rounds.touched(selected);
        let elements =
            (0..).zip(&self.made_of).filter(|(_, rounds)| rounds.iter().any(|it| touched[*it as usize]));
        elements.map(|(element, _)| element..element + 1).collect()
    }
}
