//! Two scenes through one camera, each with what the other lacks marked.

use egui::{Ui, UiBuilder};

use crate::asset::{Asset, Scene};
use crate::render::Highlight;
use crate::ui::session::View;
use crate::ui::viewers::scene::SceneViewer;
use crate::ui::viewers::{Link, Viewer};
use crate::ui::{Cx, widgets};

const NAMES: [&str; 2] = ["Scene A", "Scene B"];

pub struct ScenePair([(View, Scene, Highlight); 2]);

impl ScenePair {
    /// Takes a pass over both scenes, so it belongs in a task.
    pub fn of([left, right]: [View; 2]) -> Option<Self> {
        let (Asset::Scene(a), Asset::Scene(b)) = (&left.document.asset, &right.document.asset) else {
            return None;
        };
        let side = |view: &View, own: &Scene, other| {
            (view.clone(), own.clone(), Highlight::of_difference(own, other))
        };
        Some(Self([side(&left, a, b), side(&right, b, a)]))
    }

    pub fn summary(&self) -> String {
        let [left, right] = self.0.each_ref().map(|(.., marks)| marks.marked.len() as u64);
        format!("{} marked in A, {right} in B", widgets::count(left, "object"))
    }
}

pub struct SceneViewers {
    viewers: [SceneViewer; 2],
    link: Link,
}

impl SceneViewers {
    pub fn new(pair: &ScenePair) -> Self {
        let viewers = [0, 1].map(|side| {
            let (_, scene, marks) = &pair.0[side];
            SceneViewer::compared(NAMES[side], scene.clone(), marks.clone())
        });
        Self { viewers, link: Link::default() }
    }

    /// A is on the left or, in a pane that is not wide enough for that, above.
    pub fn ui(&mut self, ui: &mut Ui, pair: &ScenePair, cx: &mut Cx) {
        let room = ui.available_rect_before_wrap();
        let halves = match room.aspect_ratio() > 1.2 {
            true => room.split_left_right_at_fraction(0.5),
            false => room.split_top_bottom_at_fraction(0.5),
        };
        let sides = NAMES.into_iter().zip([halves.0, halves.1]);
        for ((name, half), (viewer, (view, ..))) in sides.zip(self.viewers.iter_mut().zip(&pair.0)) {
            let mut ui = ui.new_child(UiBuilder::new().id_salt(name).max_rect(half.shrink(1.0)));
            ui.shrink_clip_rect(half);
            cx.with_view(view, |cx| viewer.ui(&mut ui, cx));
        }
        let [left, right] = &mut self.viewers;
        self.link.follow(ui.ctx(), left, right);
    }
}
