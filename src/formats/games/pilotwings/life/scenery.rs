//! Boats, gliders, planes, animals and the rest of what only the game's code puts on each island.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Mat4, Quat, Vec3};

use super::planes::{self, Route, RouteOf};
use super::{Actor, seconds_per_turn, zigzag};
use crate::asset::Origin;
use crate::formats::games::pilotwings::game::{Game, Parse};
use crate::formats::games::pilotwings::gameplay::spline::{SKI_LIFT_USER_FILE, Spline, Tangents};
use crate::formats::games::pilotwings::graphics::animation::Animation;

/// The shuttle and the ski lift move a step each frame, whatever time that took. This rate is a guess.
const FRAMES_PER_SECOND: f32 = 30.0;

/// A level round trip, anticlockwise if its rate is positive.
#[derive(Clone, Copy)]
struct Circle {
    centre: [f32; 3],
    radius: f32,
    degrees_per_second: f32,
    start_degrees: f32,
}

const fn circle(centre: [f32; 3], radius: f32, degrees_per_second: f32) -> Circle {
    Circle { centre, radius, degrees_per_second, start_degrees: 0.0 }
}

/// By island. noclip.website gives the last one a radius of 168, but the decompiled code has 100.
#[rustfmt::skip]
const GLIDERS: [&[Circle]; 4] = [
    &[circle([-66.0, 320.0, 125.0], 80.0, 20.0), circle([-66.0, 320.0, 135.0], 70.0, 18.0), circle([-70.0, 320.0, 155.0], 90.0, 18.0)],
    &[circle([-891.24, 602.16, 450.0], 220.0, 10.0), circle([1100.06, 686.22, 250.0], 70.0, 18.0), circle([1050.06, 686.22, 265.0], 90.0, 18.0)],
    &[circle([1666.32, -1099.06, 100.0], 30.0, 17.0), circle([3293.09, 931.19, 150.0], 60.0, 13.0), circle([-2294.23, -791.48, 150.0], 30.0, 18.0), circle([-2290.23, -791.48, 170.0], 50.0, 18.0)],
    &[circle([80.03, -162.16, 600.0], 250.0, 7.0), circle([745.26, 1107.29, 150.0], 70.0, 17.0), circle([800.26, 1107.29, 170.0], 100.0, 17.0)],
];

/// Each whale's radius and first angle, and how many seconds it is into its rise from the deepest point.
const POD: [(f32, f32, f32); 5] =
    [(195.0, 10.0, 0.0), (220.0, 20.0, 5.0), (230.0, 50.0, 6.25), (180.0, 85.0, 2.5), (210.0, 110.0, 10.0)];

pub fn of_island(game: &Game, island: usize) -> Vec<Actor> {
    let own: Vec<Actor> = match island {
        0 => vec![
            speedboat(circle([-600.0, -600.0, 0.0], 300.0, -4.0)),
            // noclip.website has 10 degrees a second, but the decompiled code has 2.
            boat("sailing boat", 0x01, circle([700.0, -500.0, 0.0], 300.0, 2.0), 15.0),
        ],
        1 => vec![
            speedboat(circle([400.0, -300.0, 0.0], 400.0, -4.0)),
            boat("yacht", 0x29, circle([300.0, -200.0, 0.0], 275.0, 2.0), 0.0),
            whale(game, "whale".to_owned(), circle([750.0, 100.0, 4.5], 75.0, 10.0), |_| 0.0),
            fountain(),
        ],
        2 => {
            let planes =
                [plane(game, "airliner", 0x27, 0x6D, 42.432), plane(game, "light plane", 0x1B, 0x6E, 33.758)];
            [shuttle(), ship(), missi()].into_iter().chain(planes.into_iter().flatten()).collect()
        }
        _ => ski_lift(game).into_iter().flatten().chain(pod(game)).collect(),
    };
    own.into_iter().chain(gliders(GLIDERS[island])).collect()
}

impl Circle {
    fn degrees_at(self, seconds: f32) -> f32 {
        self.start_degrees + self.degrees_per_second * seconds
    }

    /// Sends the actor round. `adjust` gives a further matrix for each time.
    fn carry(self, actor: Actor, adjust: impl Fn(f32) -> Mat4 + Send + Sync + 'static) -> Actor {
        actor.moving(seconds_per_turn(self.degrees_per_second.to_radians()), move |seconds| {
            let turn = Quat::from_rotation_z(self.degrees_at(seconds).to_radians());
            Mat4::from_rotation_translation(turn, Vec3::from(self.centre) + turn * Vec3::X * self.radius)
                * adjust(seconds)
        })
    }
}

fn rolled(degrees: f32) -> impl Fn(f32) -> Mat4 {
    move |_| Mat4::from_rotation_y(degrees.to_radians())
}

fn raised(height: f32) -> Mat4 {
    Mat4::from_translation(Vec3::Z * height)
}

/// The other pilots, in the order that they take when the player is Lark.
fn gliders(circles: &[Circle]) -> impl Iterator<Item = Actor> {
    const GOOSE: u16 = 0x10B;
    circles.iter().zip(0..).map(|(circle, index)| {
        let note = "Its model, place and motion (glider_toys.c)";
        circle.carry(Actor::new(format!("glider {index}"), "Gliders", GOOSE + index, note), rolled(-15.0))
    })
}

fn boat(name: &str, model: u16, circle: Circle, roll_degrees: f32) -> Actor {
    circle.carry(
        Actor::new(name, "Boats", model, "Its model, place and motion (boats.c)"),
        rolled(roll_degrees),
    )
}

/// The game makes each hop of the hull a random height. This one repeats the average hop.
fn speedboat(circle: Circle) -> Actor {
    const HULL: usize = 1;
    const HOP_SECONDS: f32 = 0.95;
    const HOP_HEIGHT: f32 = 0.625;
    const DEGREES_PER_HEIGHT: f32 = 10.0 / 1.5;
    boat("speedboat", 0x03, circle, -5.0).jointed(|model, seconds, part, rest| {
        let along = (seconds / HOP_SECONDS).fract();
        let height = HOP_HEIGHT * 4.0 * along * (1.0 - along);
        let pitch = height * DEGREES_PER_HEIGHT * if along < 0.5 { 2.0 } else { 1.0 };
        let hop = Mat4::from_rotation_x(-pitch.to_radians()) * raised(height * model.divisor);
        if part == HULL { rest * hop } else { rest }
    })
}

fn ship() -> Actor {
    let ship = Actor::new("cruise ship", "Boats", 0x52, "Its model, place and motion (ferry.c)");
    circle([1150.0, -2150.0, 8.8], 200.0, 5.0).carry(ship, |_| Mat4::IDENTITY)
}

fn missi() -> Actor {
    let round = Circle { start_degrees: 180.0, ..circle([1725.0, -659.0, 53.0], 20.0, 7.0) };
    round.carry(Actor::new("Missi", "Missi", 0x58, "Its model, place and motion (missi.c)"), move |seconds| {
        raised(2.0 * zigzag(round.degrees_at(seconds) / 30.0 + 1.0)) * Mat4::from_rotation_z(PI)
    })
}

/// It beats its tail with the first animation, and blows in time with that.
fn whale(
    game: &Game,
    name: String,
    round: Circle,
    depth_at: impl Fn(f32) -> f32 + Send + Sync + 'static,
) -> Actor {
    const SPOUT: usize = 1;
    let swimming = game.load::<Animation>(0usize).ok();
    let whale = Actor::new(name, "Whales", 0xD7, "Its model, place and motion (whale.c, whale_pod.c)");
    round.carry(whale, move |seconds| raised(-depth_at(seconds))).jointed(move |_, seconds, part, rest| {
        let beat = zigzag(round.degrees_at(seconds) / 30.0 + 0.5);
        match &swimming {
            // A matrix that flattens to a point could not be taken apart for export.
            _ if part == SPOUT => rest * Mat4::from_scale(Vec3::splat((2.0 * beat).max(0.01))),
            Some(swimming) => swimming.turn(part, (1.0 - beat) * swimming.seconds(), rest),
            None => rest,
        }
    })
}

fn pod(game: &Game) -> impl Iterator<Item = Actor> {
    const DEEPEST: f32 = 25.0;
    const RISE_SECONDS: f32 = 6.25;
    POD.into_iter().enumerate().map(|(index, (radius, start_degrees, head_start))| {
        let round = Circle { start_degrees, ..circle([1156.66, 1770.82, 0.0], radius, 10.0) };
        let depth_at = move |seconds: f32| DEEPEST * (1.0 - zigzag((seconds + head_start) / RISE_SECONDS));
        whale(game, format!("whale {index}"), round, depth_at)
    })
}

/// At its full height. Its water flows by the scrolling of its texture.
fn fountain() -> Actor {
    let placement =
        Mat4::from_translation(Vec3::new(-288.0, -99.0, 5.75)) * Mat4::from_scale(Vec3::splat(0.7));
    Actor::new("fountain", "Fountain", 0x26, "Its model and place (fountain.c)").at(placement)
}

/// The game launches it once. Here it returns to its pad when it has gone out of sight.
fn shuttle() -> Actor {
    const COUNTDOWN_SECONDS: f32 = 7.0;
    const CEILING: f32 = 2048.0;
    const ACCELERATION: f32 = 0.5 * FRAMES_PER_SECOND;
    let round = COUNTDOWN_SECONDS + (2.0 * CEILING / ACCELERATION).sqrt();
    let shuttle =
        Actor::new("space shuttle", "Space shuttle", 0x56, "Its model, place and launch (shuttle.c)");
    shuttle.moving(Some(round), move |seconds| {
        let flown = (seconds % round - COUNTDOWN_SECONDS).max(0.0);
        let position = Vec3::new(2870.0, -2230.0, 57.51 + ACCELERATION * flown * flown / 2.0);
        Mat4::from_rotation_translation(Quat::from_rotation_z(PI), position)
    })
}

/// The spline that the code loads by this number, and its bytes.
fn path(game: &Game, user_index: usize) -> Option<(Arc<Spline>, Origin)> {
    let index = game.user_file(Spline::TYPE, user_index)?;
    let file = game.handle(Spline::TYPE, index)?;
    Some((game.load(index).ok()?, Origin::new(file.stored.layer.all()).owned_by(file.address)))
}

fn plane(game: &Game, name: &str, model: u16, user_index: usize, runway: f32) -> Option<Actor> {
    let (spline, origin) = path(game, user_index)?;
    let key = RouteOf(origin.focus.layer.content_id(), runway.to_bits());
    let route = game.shared(key, || Ok(Route::along(&spline, runway))).ok()?;
    let plane = Actor::new(name, "Planes", model, "Its model, which path it flies, and how (planes.c)");
    Some(
        Actor { origin: Some(origin), ..plane }
            .moving(Some(planes::ROUND_SECONDS), move |time| route.at(time)),
    )
}

fn ski_lift(game: &Game) -> Option<impl Iterator<Item = Actor>> {
    const CHAIRS: u8 = 20;
    const PERCENT_PER_SECOND: f32 = 0.03 * FRAMES_PER_SECOND;
    let (spline, origin) = path(game, SKI_LIFT_USER_FILE)?;
    let tangents = if spline.suits(Tangents::Chord) { Tangents::Chord } else { Tangents::Eased };
    Some((0..CHAIRS).map(move |index| {
        let (spline, start) = (spline.clone(), 100.0 * f32::from(index) / f32::from(CHAIRS));
        let note = "Its model, which path it follows, and how fast (ski_lift.c)";
        let chair = Actor::new(format!("chair {index}"), "Ski lift", 0xA7, note);
        Actor { origin: Some(origin.clone()), ..chair }.moving(
            Some(100.0 / PERCENT_PER_SECOND),
            move |seconds| {
                let pose = spline.pose((start + seconds * PERCENT_PER_SECOND) % 100.0, tangents);
                Mat4::from_rotation_translation(pose.rotation.unwrap_or_default(), pose.position)
            },
        )
    }))
}
