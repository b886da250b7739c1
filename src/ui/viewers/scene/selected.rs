//! Keeps the picked geometry and the selected bytes in step.

use std::sync::Arc;

use crate::asset::Origin;
use crate::asset::scene::{Form, Mesh};
use crate::bytes::Address;
use crate::render::{Highlight, Part, Pick, PreparedScene};
use crate::ui::task::Task;
use crate::ui::viewers::tools::{recall_pick, remember_pick};
use crate::ui::{Action, Cx, widgets};

#[derive(Default)]
pub struct Selected {
    pub highlight: Highlight,
    picked: Option<(Pick, Option<Origin>)>,
    /// The serial of the selection that was last looked at.
    followed: Option<u64>,
    /// The address of the selection that the pick stands for. Unlike its bytes, that outlasts a change of them.
    picked_at: Option<Address>,
    searching: Option<Task<Highlight>>,
}

impl Selected {
    pub fn pick(&self) -> Option<Pick> {
        self.picked.as_ref().map(|(pick, _)| *pick)
    }

    pub fn origin(&self) -> Option<&Origin> {
        self.picked.as_ref()?.1.as_ref()
    }

    /// Picks something, or nothing, and selects its bytes.
    pub fn set(&mut self, ctx: &egui::Context, prepared: &PreparedScene, pick: Option<Pick>, cx: &mut Cx) {
        self.picked = pick.map(|pick| (pick, pick.origin(prepared)));
        self.highlight = pick.map(|pick| Highlight::of_pick(prepared, pick)).unwrap_or_default();
        self.searching = None;
        if let Some((pick, Some(origin))) = &self.picked {
            remember_pick(ctx, origin, *pick, cx);
        }
        cx.act(self.origin().cloned().map_or(Action::Deselect, Action::Pick));
    }

    /// Picks what was picked in an earlier decoding of the scene, as long as the selection stays where it is.
    pub fn keep(&mut self, prepared: &PreparedScene, before: &Self) {
        if let Some(pick) = before.pick() {
            (self.picked, self.highlight) =
                (Some((pick, pick.origin(prepared))), Highlight::of_pick(prepared, pick));
            self.picked_at = before.picked_at.clone();
        }
    }

    /// Highlights what was selected in another pane. Says whether that has just given a new pick.
    pub fn follow(&mut self, ctx: &egui::Context, prepared: &Arc<PreparedScene>, cx: &Cx) -> bool {
        let selection = cx.selection();
        let serial = selection.map(|it| it.serial);
        let is_own = match selection {
            Some(it) => match &it.origin {
                Some(origin) => {
                    self.origin().is_some_and(|own| (&own.bytes, &own.also) == (&origin.bytes, &origin.also))
                }
                None => self.picked.is_some() && self.picked_at.as_ref() == Some(&it.address),
            },
            None => self.picked.is_some() && self.origin().is_none(),
        };
        self.picked_at = selection.map(|it| it.address.clone());
        if std::mem::replace(&mut self.followed, serial) != serial && !is_own {
            let origin = selection.and_then(|it| it.origin.as_ref());
            let earlier = origin.and_then(|origin| recall_pick::<Pick>(ctx, origin, cx));
            if let Some(pick) = earlier
                .filter(|it| it.origin(prepared).map(|it| it.bytes).as_ref() == origin.map(|it| &it.bytes))
            {
                (self.picked, self.searching) = (Some((pick, origin.cloned())), None);
                self.highlight = Highlight::of_pick(prepared, pick);
                return true;
            }
            (self.picked, self.highlight) = Default::default();
            self.searching = selection.map(|selection| {
                let (prepared, trail) = (prepared.clone(), selection.trail.clone());
                Task::spawn(ctx, move |progress| Highlight::of_bytes(&prepared, &trail, progress))
            });
        }
        let Some(Ok(highlight)) = Task::finish(&mut self.searching) else { return false };
        self.picked = highlight.as_pick(prepared).map(|pick| (pick, pick.origin(prepared)));
        self.highlight = highlight;
        true
    }

    /// What the selected bytes make, when that is more than one thing.
    pub fn summary(&self, prepared: &PreparedScene) -> Option<String> {
        let marked = &self.highlight.marked;
        let (mut triangles, mut vertices, mut points) = (0, 0, 0);
        for (object, marked) in marked {
            triangles += marked.triangles.count();
            match prepared.scene.objects[*object].form {
                Form::Curve(_) => points += marked.points.count(),
                _ => vertices += marked.points.count(),
            }
        }
        let parts = [
            widgets::count(triangles, "triangle"),
            count_vertices(vertices),
            widgets::count(points, "point"),
        ];
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.starts_with('0')).collect();
        let (within, objects) =
            (if parts.is_empty() { "" } else { " in " }, widgets::count(marked.len() as u64, "object"));
        (self.picked.is_none() && !marked.is_empty())
            .then(|| format!("Selected: {}{within}{objects}", parts.join(", ")))
    }
}

pub fn count_vertices(count: u64) -> String {
    widgets::count(count, "vertex").replace("vertexs", "vertices")
}

/// `triangle 12`, or the object's name.
pub fn name_of(prepared: &PreparedScene, pick: Pick) -> String {
    let object = &prepared.scene.objects[pick.object];
    match (pick.part, &object.form) {
        (Part::Whole, _) => object.name.to_string(),
        (Part::Triangle(index), _) => format!("triangle {index}"),
        (Part::Vertex(index), Form::Mesh(mesh)) => format!("vertex {}", vertex_number(mesh, index)),
        (Part::Vertex(index), _) => format!("vertex {index}"),
        (Part::Point(index), Form::Curve(curve))
            if curve.points.get(index).is_some_and(|it| it.handle_of.is_some()) =>
        {
            format!("handle {index}")
        }
        (Part::Point(index), _) => format!("point {index}"),
    }
}

/// A mesh may hold only some of the stored vertices. The user goes by their number in the file.
pub fn vertex_number(mesh: &Mesh, index: usize) -> String {
    let values = mesh.vertex_source.origin(index).into_iter().flat_map(|origin| origin.values);
    values
        .into_iter()
        .find(|(name, _)| *name == "vertex")
        .map_or_else(|| index.to_string(), |(_, number)| number)
}
