//! The clock: moving objects and materials, and travel along a path.

use std::ops::RangeInclusive;
use std::sync::Arc;

use egui::{ComboBox, Key, Slider, Ui};
use glam::{Mat4, Quat, Vec3};

use super::card::rounded;
use super::plot::Profile;
use crate::asset::scene::{Curve, Form, is_placeable, looped};
use crate::render::{Camera, Part, Pick, PreparedScene, View};
use crate::ui::theme::Icon;
use crate::ui::{playback, widgets};

const SPEEDS: [f32; 6] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0];
/// How long the scrubber is for textures that scroll for ever.
const SCROLL_SECONDS: f32 = 60.0;
const STEP_SECONDS: f32 = 1.0 / 30.0;
const RIDE_FOV_DEGREES: f32 = 65.0;

pub struct Player {
    /// How long the scene's own animation is, if it has any.
    animation_seconds: Option<f32>,
    /// The objects that can be travelled along.
    paths: Vec<usize>,
    journey: Option<Journey>,
    is_playing: bool,
    is_looping: bool,
    speed: f32,
    has_plot: bool,
    /// While riding along, the camera to return to.
    before_ride: Option<Camera>,
    returning_to: Option<Camera>,
}

/// Travel along one path.
struct Journey {
    object: usize,
    curve: Arc<Curve>,
    world_from_curve: Mat4,
    times: RangeInclusive<f32>,
    time: f32,
    profile: Profile,
    /// How far behind the traveller the camera rides.
    following_distance: f32,
}

impl Journey {
    fn along(prepared: &PreparedScene, index: usize) -> Option<Self> {
        let object = prepared.scene.objects.get(index)?;
        let Form::Curve(curve) = &object.form else { return None };
        let times = curve.times()?;
        let profile = Profile::of(curve, object.world_from_object, prepared.scene.up)?;
        Some(Self {
            object: index,
            curve: curve.clone(),
            world_from_curve: object.world_from_object,
            time: *times.start(),
            times,
            following_distance: profile.length / 60.0,
            profile,
        })
    }

    fn pose(&self, prepared: &PreparedScene) -> Option<(Vec3, Quat)> {
        let (position, rotation) = self.curve.travel(self.time, prepared.scene.up)?;
        let placed = self.world_from_curve * Mat4::from_rotation_translation(rotation, position);
        let (_, rotation, position) =
            placed.determinant().is_normal().then(|| placed.to_scale_rotation_translation())?;
        is_placeable(position).then(|| (position, rotation.normalize()))
    }

    /// The time of the next stored point in this direction.
    fn point_time(&self, is_forward: bool) -> Option<f32> {
        let times = self.curve.points.iter().filter(|it| it.handle_of.is_none()).map(|it| it.pose.time);
        match is_forward {
            true => times.filter(|time| *time > self.time).reduce(f32::min),
            false => times.filter(|time| *time < self.time).reduce(f32::max),
        }
    }

    fn go_to(&mut self, time: f32) {
        self.time = time.max(*self.times.start()).min(*self.times.end());
    }
}

impl Player {
    pub fn new(prepared: &PreparedScene) -> Self {
        let scene = &prepared.scene;
        let materials = prepared.meshes.iter().flat_map(|mesh| &mesh.batches).map(|batch| &batch.material);
        let changing: Vec<_> = materials.filter(|material| material.changes()).collect();
        let loops = changing.iter().filter_map(|it| it.animation.as_ref()).map(|it| it.seconds);
        let longest =
            loops.chain(scene.motions.iter().map(|it| it.seconds)).filter(|it| it.is_normal() && *it > 0.0);
        let animation_seconds = longest.reduce(f32::max).or((!changing.is_empty()).then_some(SCROLL_SECONDS));
        let can_travel = |form: &Form| matches!(form, Form::Curve(curve) if curve.times().is_some());
        let paths: Vec<_> =
            prepared.objects().filter(|(_, it)| can_travel(&it.form)).map(|(index, _)| index).collect();
        let is_about_paths = !prepared.has_own_meshes();
        let first = paths.first().filter(|_| is_about_paths || animation_seconds.is_none());
        Self {
            journey: first.and_then(|path| Journey::along(prepared, *path)),
            animation_seconds,
            paths,
            is_playing: false,
            is_looping: true,
            speed: 1.0,
            has_plot: is_about_paths,
            before_ride: None,
            returning_to: None,
        }
    }

    pub fn has_anything_to_play(&self) -> bool {
        self.animation_seconds.is_some() || self.journey.is_some()
    }

    /// Takes the traveller to a picked path or point.
    pub fn go_to(&mut self, prepared: &PreparedScene, pick: Pick) {
        if self.journey.as_ref().is_none_or(|journey| journey.object != pick.object) {
            self.journey = Journey::along(prepared, pick.object).or(self.journey.take());
        }
        if let (Some(journey), Part::Point(index)) = (&mut self.journey, pick.part)
            && let Some(point) = journey.curve.points.get(index).filter(|it| it.handle_of.is_none())
            && journey.object == pick.object
        {
            journey.go_to(point.pose.time);
        }
    }

    pub fn traveller(&self, prepared: &PreparedScene, view: &View) -> Option<(Vec3, Quat)> {
        let journey = self.journey.as_ref()?;
        let is_hidden = view.visibility.hidden_groups.contains(&prepared.scene.objects[journey.object].group)
            || view.visibility.hidden_objects.contains(&journey.object);
        journey.pose(prepared).filter(|_| !is_hidden)
    }

    pub fn is_riding(&self) -> bool {
        self.before_ride.is_some()
    }

    /// Leaves the camera where the ride has brought it.
    pub fn dismount(&mut self) {
        self.before_ride = None;
    }

    pub fn zoom_ride(&mut self, factor: f32) {
        if let Some(Journey { following_distance, profile, .. }) = &mut self.journey {
            *following_distance =
                (*following_distance * factor).max(profile.length * 1e-3).min(profile.length);
        }
    }

    /// Where riding along, or the end of that, puts the camera.
    pub fn ride(&mut self, prepared: &PreparedScene) -> Option<Camera> {
        let Some(journey) = self.journey.as_ref().filter(|_| self.is_riding()) else {
            return self.returning_to.take();
        };
        let (up, (position, rotation)) = (prepared.scene.up, journey.pose(prepared)?);
        let (ahead, above) =
            (rotation * up.forward() * journey.following_distance, up.axis() * journey.following_distance);
        Some(Camera {
            eye: position - ahead + above * 0.4,
            target: position + ahead * 0.8,
            vertical_fov_degrees: RIDE_FOV_DEGREES,
            is_orthographic: false,
        })
    }

    pub fn ui(&mut self, ui: &mut Ui, prepared: &PreparedScene, view: &mut View) {
        self.advance(ui, view);
        widgets::toolbar(ui, |ui| {
            self.transport_ui(ui, view);
            self.subject_ui(ui, prepared);
            let combo =
                ComboBox::from_id_salt("speed").selected_text(format!("{}×", self.speed)).show_ui(ui, |ui| {
                    SPEEDS.into_iter().for_each(|speed| {
                        ui.selectable_value(&mut self.speed, speed, format!("{speed}×"));
                    });
                });
            combo.response.accessible_name("Speed").on_hover_text("Speed");
            if self.journey.is_some() {
                let ride = widgets::icon_toggle(ui, Icon::Video, "Ride along (R)", &mut self.is_riding());
                if ride.clicked() || widgets::viewer_key(ui, Key::R) {
                    self.returning_to = self.before_ride.take();
                    self.before_ride = self.returning_to.is_none().then_some(view.camera);
                    if self.is_riding() { self.play(view) } else { self.is_playing = false }
                }
                widgets::icon_toggle(ui, Icon::ChartLine, "Height and speed", &mut self.has_plot);
            }
            self.scrubber_ui(ui, view);
        });
        if let Some(journey) = self.journey.as_mut().filter(|_| self.has_plot)
            && let Some(time) = journey.profile.ui(ui, &journey.times, journey.time)
        {
            journey.go_to(time);
        }
    }

    fn advance(&mut self, ui: &Ui, view: &mut View) {
        if !self.is_playing {
            return;
        }
        let seconds = ui.input(|input| input.stable_dt).min(0.25) * self.speed;
        if let Some(length) = self.animation_seconds {
            let left = length - looped(view.seconds, length);
            let stops = self.journey.is_none() && !self.is_looping && seconds >= left;
            view.seconds = if stops { length } else { view.seconds + seconds };
            self.is_playing = !stops;
        }
        if let Some(journey) = &mut self.journey {
            let time = journey.time + seconds * journey.curve.time_per_second;
            let is_over = time > *journey.times.end();
            journey.go_to(if is_over && self.is_looping { f32::MIN } else { time });
            self.is_playing = self.is_looping || !is_over;
        }
        ui.ctx().request_repaint();
    }

    /// Starts over if it has played to the end.
    fn play(&mut self, view: &mut View) {
        self.is_playing = true;
        match &mut self.journey {
            Some(journey) if journey.time == *journey.times.end() => journey.go_to(f32::MIN),
            None if Some(view.seconds) == self.animation_seconds => view.seconds = 0.0,
            _ => {}
        }
    }

    fn transport_ui(&mut self, ui: &mut Ui, view: &mut View) {
        if playback::play_ui(ui, self.is_playing) {
            if self.is_playing { self.is_playing = false } else { self.play(view) }
        }
        if let Some(by) = playback::step_ui(ui, if self.journey.is_some() { "point" } else { "frame" }) {
            self.is_playing = false;
            match &mut self.journey {
                Some(journey) => journey.go_to(journey.point_time(by > 0).unwrap_or(journey.time)),
                None => view.seconds = (view.seconds + by as f32 * STEP_SECONDS).max(0.0),
            }
        }
        playback::loop_ui(ui, &mut self.is_looping);
    }

    /// The choice between the scene's animation and each path.
    fn subject_ui(&mut self, ui: &mut Ui, prepared: &PreparedScene) {
        let subjects =
            self.animation_seconds.map(|_| None).into_iter().chain(self.paths.iter().copied().map(Some));
        let name =
            |subject: Option<usize>| subject.map_or("Animation", |path| &prepared.scene.objects[path].name);
        let before = self.journey.as_ref().map(|journey| journey.object);
        let mut subject = before;
        if subjects.clone().count() > 1 {
            let shortened: String = name(subject).chars().take(18).collect();
            let combo = ComboBox::from_id_salt("subject").selected_text(shortened).show_ui(ui, |ui| {
                subjects.for_each(|choice| _ = ui.selectable_value(&mut subject, choice, name(choice)));
            });
            combo.response.accessible_name("What plays").on_hover_text("What plays");
        }
        if subject != before {
            self.journey = subject.and_then(|path| Journey::along(prepared, path));
            self.before_ride.take_if(|_| subject.is_none());
        }
    }

    fn scrubber_ui(&mut self, ui: &mut Ui, view: &mut View) {
        let length = self.animation_seconds.unwrap_or_default();
        let (mut time, times, unit) = match &self.journey {
            Some(journey) => (journey.time, journey.times.clone(), &*journey.curve.time_unit),
            None => (looped(view.seconds, length), 0.0..=length, "s"),
        };
        let text = format!("{time:.1} / {} {unit}", rounded(*times.end()));
        ui.spacing_mut().slider_width = (ui.available_size_before_wrap().x - 122.0).max(60.0);
        let slider = Slider::new(&mut time, times).show_value(false).smart_aim(false);
        let has_changed = ui.add(slider).accessible_name("Time").on_hover_text("Time").changed();
        ui.add(egui::Label::new(egui::RichText::new(text).weak()).truncate());
        match &mut self.journey {
            Some(journey) if has_changed => journey.go_to(time),
            None if has_changed => view.seconds = time,
            _ => {}
        }
    }
}
