//! The models that the game's code draws for the records of an island and of a mission.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Mat4, Vec2, Vec3};

use super::{Actor, seconds_per_turn};
use crate::formats::games::pilotwings::game::Game;
use crate::formats::games::pilotwings::gameplay::island::Fixtures;
use crate::formats::games::pilotwings::gameplay::mission::Mission;
use crate::formats::games::pilotwings::gameplay::objects::{Placed, Prop, Ring, Turn};

/// Only missions store a wind. An island by itself gets this one, so that its turbines turn.
const BREEZE: Vec2 = Vec2::new(1.0, 0.0);
/// How far a mission's landing pad may be from the site that it takes.
const PAD_REACH: f32 = 100.0;

pub fn of_island(game: &Game, island: usize, mission: Option<&Mission>) -> Vec<Actor> {
    let Ok(fixtures) = game.load::<Fixtures>(island) else { return Vec::new() };
    // The game blows against the stored vector (`env_802E14E8` and `env_802E15F0` in `environment.c`).
    let wind = mission.map_or(BREEZE, |mission| -mission.conditions.wind.truncate());
    let wind = if wind.is_finite() { wind } else { Vec2::ZERO };
    let (sites, others): (Vec<_>, Vec<_>) =
        fixtures.0.placed().partition(|placed| matches!(placed.thing.prop, Some(Prop::PadSite)));
    pads(sites, mission).chain(others.into_iter().filter_map(|placed| actor(placed, wind))).collect()
}

pub fn of_mission(mission: &Mission) -> Vec<Actor> {
    mission.objects.placed().filter_map(|placed| actor(placed, Vec2::ZERO)).collect()
}

fn standing(placed: Placed, layer: &'static str, model: u16, note: &'static str) -> Actor {
    let actor = Actor::new(placed.name, layer, model, note).at(placed.thing.placement());
    Actor { origin: Some(placed.origin), ..actor }
}

/// Every site has a plain pad, unless one of the mission's pads takes it as the nearest that is free.
fn pads<'a>(sites: Vec<Placed<'a>>, mission: Option<&Mission>) -> impl Iterator<Item = Actor> + use<'a> {
    const PLAIN: u16 = 0xD4;
    const FIRST_TARGET: u16 = 0x102;
    let mut models = vec![PLAIN; sites.len()];
    for pad in mission.into_iter().flat_map(|mission| mission.objects.placed()) {
        let Some(Prop::LandingPad { variant }) = pad.thing.prop else { continue };
        let distances = sites.iter().map(|site| site.thing.position.distance(pad.thing.position));
        let free =
            distances.zip(&mut models).filter(|(distance, model)| *distance < PAD_REACH && **model == PLAIN);
        if let Some((_, model)) = free.min_by(|a, b| a.0.total_cmp(&b.0)) {
            *model = FIRST_TARGET + u16::from(variant.min(2));
        }
    }
    sites
        .into_iter()
        .zip(models)
        .map(|(site, model)| standing(site, "Pad models", model, "Its model (pads.c)"))
}

fn actor(placed: Placed, wind: Vec2) -> Option<Actor> {
    let placement = placed.thing.placement();
    let scaled = |actor: Actor, size: Vec3| actor.at(placement * Mat4::from_scale(size));
    let spinning = |actor: Actor, size: Vec3, radians_per_second: f32| {
        actor.moving(seconds_per_turn(radians_per_second), move |seconds| {
            placement * Mat4::from_rotation_z(radians_per_second * seconds) * Mat4::from_scale(size)
        })
    };
    Some(match placed.thing.prop? {
        Prop::PadSite | Prop::LandingPad { .. } => return None,
        Prop::Windsock { is_jointed } => {
            let sock =
                standing(placed, "Windsocks and turbines", 0x40, "Its model and pose (wind_objects.c)");
            if is_jointed { windsock(sock, wind) } else { sock }
        }
        Prop::Turbine => turbine(
            standing(placed, "Windsocks and turbines", 0x53, "Its model and motion (wind_objects.c)"),
            wind,
        ),
        Prop::Star => {
            spinning(standing(placed, "Star models", 0xF2, "Its model and spin (bonus.c)"), Vec3::ONE, TAU)
        }
        Prop::Ring(stored) => ring(
            standing(placed, "Ring models", ring_model(stored)?, "Its model (rings.c)"),
            stored,
            placement,
        ),
        Prop::Balloon { colour, scale } => {
            let model = 0xF4 + if colour < 3 { colour.into() } else { 0 };
            scaled(standing(placed, "Balloon models", model, "Its model (balls.c)"), Vec3::splat(scale))
        }
        Prop::MissileTarget { variant } => {
            let model = *[0xF9, 0xF8, 0xF7].get(usize::from(variant))?;
            let target = standing(placed, "Target models", model, "Its model and any spin (targets.c)");
            spinning(target, Vec3::ONE, if variant == 0 { PI } else { 0.0 })
        }
        Prop::CannonTarget { variant } => {
            standing(placed, "Target models", 0x106 + u16::from(variant.min(2)), "Its model (pads.c)")
        }
        Prop::HoverPad { is_large } => standing(
            placed,
            "Hover pad models",
            if is_large { 0xFC } else { 0xFB },
            "Its model (hover_pads.c)",
        ),
        Prop::Thermal { size, radians_per_second } => spinning(
            standing(placed, "Thermal models", 0x101, "Its model (thermals.c)"),
            size,
            radians_per_second,
        ),
        Prop::BallGoal { size } => {
            scaled(standing(placed, "Goal models", 0xF3, "Its model (ball_target.c)"), size)
        }
        Prop::HopperGoal { size } => {
            scaled(standing(placed, "Goal models", 0x109, "Its model (code_82520.c)"), size)
        }
    })
}

fn downwind_heading(wind: Vec2) -> f32 {
    if wind == Vec2::ZERO { 0.0 } else { wind.to_angle() - FRAC_PI_2 }
}

/// It swings with the wind, and lifts from -10 degrees in a calm to 50 in a wind of 3.
fn windsock(actor: Actor, wind: Vec2) -> Actor {
    let lift = (60.0 * (wind.length() / 3.0).min(1.0) - 10.0).to_radians();
    actor.jointed(move |_, _, part, rest| match part {
        1 => rest * Mat4::from_rotation_z(downwind_heading(wind)),
        2 => rest * Mat4::from_rotation_x(lift),
        _ => rest,
    })
}

fn turbine(actor: Actor, wind: Vec2) -> Actor {
    let radians_per_second = 3.0 * wind.length();
    Actor { seconds: seconds_per_turn(radians_per_second), ..actor }.jointed(move |_, seconds, part, rest| {
        match part {
            1 => rest * Mat4::from_rotation_z(downwind_heading(wind) + PI),
            2 => rest * Mat4::from_rotation_y(radians_per_second * seconds),
            _ => rest,
        }
    })
}

const GOAL_RING: u16 = 0xF1;

/// As the ring looks once it is unlocked. Each size has four models: yellow, red, blue and white.
fn ring_model(Ring { kind, size, is_chained, .. }: Ring) -> Option<u16> {
    let size = if size < 5 { size } else { 2 };
    match kind {
        0 | 1 => Some(0xD9 + u16::from(4 * size + 2 * u8::from(is_chained) + kind)),
        2 => None,
        _ => Some(GOAL_RING),
    }
}

fn ring(actor: Actor, Ring { orbit, orbit_distance, spin, is_two_way, .. }: Ring, placement: Mat4) -> Actor {
    let turned = |turn: Option<Turn>, seconds: f32| {
        turn.map_or(Mat4::IDENTITY, |turn| {
            Mat4::from_axis_angle(turn.axis, turn.radians_per_second * seconds)
        })
    };
    let outwards = orbit.map_or(Vec3::ZERO, |orbit| if orbit.axis == Vec3::X { Vec3::Z } else { Vec3::X });
    let rounds = orbit.iter().chain(&spin).filter_map(|turn| seconds_per_turn(turn.radians_per_second));
    let actor = actor.moving(rounds.reduce(f32::max), move |seconds| {
        placement
            * turned(orbit, seconds)
            * Mat4::from_translation(outwards * orbit_distance)
            * turned(spin, seconds)
    });
    if actor.model == GOAL_RING {
        // Its lettering turns back, and so stays upright.
        let spin = spin.filter(|spin| spin.axis == Vec3::Y);
        return actor.jointed(move |_, seconds, part, rest| match (part, spin) {
            (1, Some(_)) => turned(spin, -seconds),
            _ => rest,
        });
    }
    // A model holds a one-way and a two-way ring, each followed by the two hands of its timer.
    Actor { hidden_parts: if is_two_way { &[1, 2, 3, 5, 6] } else { &[2, 3, 4, 5, 6] }, ..actor }
}
