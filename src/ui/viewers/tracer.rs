//! Asks an asset's provenance in the background, since an answer may take replaying a long stream.

use std::ops::Range;
use std::sync::Arc;

use crate::asset::{Origin, Traced};
use crate::bytes::{Ranges, Region, Trail};
use crate::ui::context::Hover;
use crate::ui::task::{Derived, Task};
use crate::ui::{Action, Cx};

/// The elements that the selection has a part in.
#[derive(Default)]
pub struct Lit {
    /// They stay until those of the next selection are known.
    pub elements: Arc<Ranges>,
    /// By the selection's serial.
    found: Derived<u64, Arc<Ranges>>,
    followed: Option<u64>,
}

impl Lit {
    /// Keeps up with the selection, and says whether the elements have just become another selection's.
    pub fn follow<F>(&mut self, ctx: &egui::Context, cx: &Cx, prepare: impl FnOnce() -> F) -> bool
    where
        F: FnOnce(&Trail) -> Ranges + Send + 'static,
    {
        let serial = cx.selection().map(|selection| selection.serial);
        let found = cx.selection().map(|selection| {
            self.found.get(ctx, selection.serial, || {
                let (find, trail) = (prepare(), selection.trail.clone());
                move |_| Ok(Arc::new(find(&trail)))
            })
        });
        self.elements = match found {
            Some(None) => return false,
            Some(Some(Ok(elements))) => elements.clone(),
            _ => Arc::default(),
        };
        std::mem::replace(&mut self.followed, serial) != serial
    }
}

pub struct Tracer {
    source: Traced,
    lit: Lit,
    hovered: Derived<usize, Option<Origin>>,
    picking: Option<Task<Option<Origin>>>,
    /// The bytes that were picked here last.
    picked: Option<Region>,
}

impl Tracer {
    pub fn new(source: Traced) -> Self {
        Self { source, lit: Lit::default(), hovered: Derived::default(), picking: None, picked: None }
    }

    pub fn lit(&self) -> &Ranges {
        &self.lit.elements
    }

    /// Call it every frame. Says whether a selection that was made elsewhere has just arrived.
    pub fn follow(&mut self, ctx: &egui::Context, cx: &mut Cx) -> bool {
        self.follow_with(ctx, cx, |source, _| move |trail| source.elements(trail))
    }

    /// [`Tracer::follow`], where `prepare` gives the search for the elements to light.
    pub fn follow_with<F>(
        &mut self,
        ctx: &egui::Context,
        cx: &mut Cx,
        prepare: impl FnOnce(Traced, &Cx) -> F,
    ) -> bool
    where
        F: FnOnce(&Trail) -> Ranges + Send + 'static,
    {
        if let Some(Ok(Some(origin))) = Task::finish(&mut self.picking) {
            self.picked = Some(origin.bytes.clone());
            cx.act(Action::Pick(origin));
        }
        let is_new = self.lit.follow(ctx, cx, || prepare(self.source.clone(), cx));
        is_new && !self.is_own(cx)
    }

    /// Whether the selection was picked here.
    pub fn is_own(&self, cx: &Cx) -> bool {
        cx.selection().is_some_and(|selection| self.picked.as_ref() == Some(selection.trail.start()))
    }

    /// Describes an element in the status bar.
    pub fn hover(&mut self, ctx: &egui::Context, cx: &mut Cx, element: usize, what: String) {
        self.hovered.follow(ctx, element, || {
            let source = self.source.clone();
            move |_| Ok(source.origin(element))
        });
        // The last element's values stand in for a frame or two, or the bar would flicker.
        cx.hover = Some(Hover::new(what, self.hovered.latest().and_then(|(_, origin)| origin.as_ref())));
    }

    /// Selects the bytes of one element, or all bytes from the first element's to the last's.
    pub fn pick(&mut self, ctx: &egui::Context, elements: Range<usize>) {
        let source = self.source.clone();
        self.picking = Some(Task::spawn(ctx, move |_| {
            let Some(first) = source.origin(elements.start) else { return Ok(None) };
            let last = elements.skip(1).next_back().and_then(|last| source.origin(last));
            let Some(last) = last.filter(|last| last.focus.layer == first.focus.layer) else {
                return Ok(Some(first));
            };
            let (start, end) =
                (first.focus.start.min(last.focus.start), first.focus.end().max(last.focus.end()));
            Ok(Some(Origin { owner: first.owner, ..Origin::new(first.focus.layer.span(start, end - start)) }))
        }));
    }
}
