//! Missions, an island's fixtures and paths, each in its setting.

use std::sync::Arc;

use glam::Mat4;

use crate::asset::scene::{Form, Object, Purpose};
use crate::asset::{Asset, Choice};
use crate::bytes::{Reader, Result, Severity};
use crate::formats::Context;
use crate::formats::games::pilotwings::game::Subject;
use crate::formats::games::pilotwings::gameplay::island::Fixtures;
use crate::formats::games::pilotwings::gameplay::mission::{Mission, one_line};
use crate::formats::games::pilotwings::gameplay::name_of;
use crate::formats::games::pilotwings::gameplay::path::Path;
use crate::formats::games::pilotwings::gameplay::spline::{
    SKI_LIFT_USER_FILE, Spline, TANGENTS, TRACKS, Tangents,
};
use crate::formats::games::pilotwings::gameplay::text::Strings;
use crate::formats::games::pilotwings::retail::{ISLANDS, Island, Release, WEATHERS};
use crate::formats::games::pilotwings::scenes::Assembler;

pub fn island(r: &mut Reader, cx: &mut Context, subject: &Subject) -> Result<Asset> {
    let fixtures = subject.parse::<Fixtures>(r)?;
    let mut assembler = Assembler::new(subject);
    fixtures.0.show(r, cx, &mut assembler.scene)?;
    let island = subject.index().and_then(|index| ISLANDS.get(index));
    assembler.choose_land(cx, island, None)?;
    Ok(assembler.finish(r))
}

pub fn mission(r: &mut Reader, cx: &mut Context, subject: &Subject) -> Result<Asset> {
    let mission = subject.parse::<Mission>(r)?;
    cx.fact("Identifier", one_line(&mission.id));
    if let Ok(strings) = subject.game.load::<Strings>(0usize) {
        for (label, suffix) in [("Title", "_N"), ("Briefing", "_M")] {
            strings
                .get(&format!("{}{suffix}", mission.id))
                .into_iter()
                .for_each(|text| cx.fact(label, one_line(text)));
        }
    }
    cx.fact("Test", mission.conditions.test);
    cx.fact("Weather", name_of(&WEATHERS, mission.conditions.weather));
    let mut assembler = Assembler::new(subject);
    mission.objects.show(r, cx, &mut assembler.scene)?;
    assembler.choose_land(cx, mission.island(), Some(&mission))?;
    Ok(assembler.finish(r))
}

pub fn spline(r: &mut Reader, cx: &mut Context, subject: &Subject) -> Result<Asset> {
    let spline = Spline::read(r, &subject.own.stored)?;
    if spline.0[..3].iter().all(Option::is_none) {
        return Err(subject.own.stored.lacks(TRACKS[0]));
    }
    let counts = TRACKS
        .iter()
        .enumerate()
        .map(|(index, tag)| format!("{} {}", char::from(tag[3]), spline.track(index).len()));
    cx.fact("Keys", counts.collect::<Vec<_>>().join(", "));

    let is_ski_lift =
        subject.game.release() == Some(Release::America) && subject.user_index == Some(SKI_LIFT_USER_FILE);
    let likely =
        if is_ski_lift && spline.suits(Tangents::Chord) { Tangents::Chord } else { spline.likely_tangents() };
    let choices = TANGENTS.map(|(value, label, _)| Choice::new(value, label)).into();
    let default = TANGENTS.iter().position(|(.., tangents)| *tangents == likely).unwrap_or(0);
    let (name, _, mut tangents) = TANGENTS[cx.choice("tangents", "Tangents", choices, default)?];
    cx.mark_guess();
    if !spline.suits(tangents) {
        r.report(
            "pw64.spline.tangents",
            Severity::Warning,
            None,
            format!("{name} tangents need tracks with the same key times, so eased ones are drawn"),
        );
        tangents = Tangents::Eased;
    }
    show_path(r, cx, subject, spline.path(tangents), None)
}

/// A path alone or over an island, with the models of the `mission` that it flies.
pub fn show_path(
    r: &mut Reader,
    cx: &mut Context,
    subject: &Subject,
    path: Path,
    mission: Option<&Mission>,
) -> Result<Asset> {
    let curve = path.into_curve();
    let mut assembler = Assembler::new(subject);
    let group = assembler.scene.group("Path", Purpose::Content);
    if !curve.line.is_empty() {
        assembler.scene.add(Object::new(
            subject.own.name(),
            group,
            Mat4::IDENTITY,
            Form::Curve(Arc::new(curve)),
        ))?;
    }
    let by_code = || Island::of_user_file(subject.game.release(), subject.user_index);
    assembler.choose_land(cx, mission.and_then(Mission::island).or_else(by_code), mission)?;
    Ok(assembler.finish(r))
}
