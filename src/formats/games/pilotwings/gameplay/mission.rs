//! `UPWT`: one test, with its weather, its scoring and its objects.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use glam::Vec3;

use super::objects::{self, Objects};
use super::{name_of, read_named};
use crate::bytes::cache::{Weigh, key};
use crate::bytes::{Reader, Result, guess};
use crate::formats::games::pilotwings::container::form;
use crate::formats::games::pilotwings::container::form::{Stored, Tag};
use crate::formats::games::pilotwings::game::{Game, Handle, Parse};
use crate::formats::games::pilotwings::retail::{ISLANDS, Island, WEATHERS};

pub const CLASSES: [&str; 4] = ["Beginner", "Class A", "Class B", "Pilot"];
pub const VEHICLES: [&str; 7] =
    ["hang glider", "rocket belt", "gyrocopter", "cannonball", "sky diving", "jumble hopper", "birdman"];
const SCORING_BYTES: usize = 0x3CC;
const SCORE_TABLE_BYTES: usize = 0x54;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Test {
    pub class: i32,
    pub vehicle: i32,
    pub number: i32,
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (class, vehicle) = (name_of(&CLASSES, self.class), name_of(&VEHICLES, self.vehicle));
        write!(f, "{class} {vehicle}, test {}", i64::from(self.number) + 1)
    }
}

pub struct Mission {
    pub id: String,
    pub conditions: Conditions,
    pub objects: Objects,
}

#[derive(Clone, Copy)]
pub struct Conditions {
    pub test: Test,
    pub level: u8,
    pub weather: u8,
    pub wind: Vec3,
}

impl Mission {
    pub fn island(&self) -> Option<&'static Island> {
        ISLANDS.get(usize::from(self.conditions.level))
    }
}

fn read_conditions(r: &mut Reader, game: &Game, objects: &mut Objects) -> Result<Conditions> {
    let class = read_named(r, ("class", "In a bonus game, its level."), &CLASSES)?.into();
    let vehicle = read_named(r, "vehicle", &VEHICLES)?.into();
    let test = Test { class, vehicle, number: r.u8(("test", "From 0."))?.into() };
    let level = read_named(r, "level", &ISLANDS.each_ref().map(|island| island.name))?;
    game.link(r, *b"UPWL", level);
    r.skip("unknown_0x04", 4)?;
    let weather = read_named(r, "weather", &WEATHERS)?;
    r.u8("snowing")?;
    r.skip("unknown_0x0a", 6)?;
    let wind = r.value::<Vec3>("wind")?;
    r.value::<[f32; 4]>(guess("wind_variation", "How the wind changes."))?;
    r.value::<Vec3>("unknown_0x2c")?;
    r.value::<Vec3>("unknown_0x38")?;
    r.skip("unknown_0x44", 4)?;
    r.lazy("scoring", SCORING_BYTES, read_scoring)?;
    r.skip("unknown_0x414", 8)?;
    objects.read_counts(r)?;
    Ok(Conditions { test, level, weather, wind })
}

/// How many tables there are is not known, so they are read for as long as they look like tables.
fn read_scoring(r: &mut Reader) -> Result<()> {
    const ROWS: usize = 10;
    let looks_like_table =
        |bytes: &&[u8]| matches!(bytes, [0, 0, 0, count, ..] if (1..=ROWS).contains(&usize::from(*count)));
    let count = r.peek().chunks_exact(SCORE_TABLE_BYTES).take_while(looks_like_table).count();
    r.lazy_array(guess("tables", "Each turns some measure into points."), count, SCORE_TABLE_BYTES, |r| {
        r.i32("row_count")?;
        r.lazy_array("rows", ROWS, 8, |r| r.f32("measure").and_then(|_| r.f32("points")))
    })?;
    Ok(())
}

impl Parse for Mission {
    const TYPE: Tag = *b"UPWT";

    fn parse(r: &mut Reader, own: &Handle, game: &Game) -> Result<Self> {
        let (mut id, mut conditions) = (String::new(), None);
        let mut objects = Objects::new(&objects::mission::SORTS, own);
        let result = own.stored.read(r, |r, tag| {
            match tag {
                b"JPTX" => id = form::read_text(r)?,
                b"NAME" | b"INFO" => drop(form::read_text(r)?),
                b"COMM" => conditions = Some(read_conditions(r, game, &mut objects)?),
                _ => objects.read_chunk(r, tag)?,
            }
            Ok(())
        });
        let Some(conditions) = conditions else { return result.and(Err(own.stored.lacks(b"COMM"))) };
        if r.recover(result).is_some() {
            objects.check_counts(r);
        }
        Ok(Self { id, conditions, objects })
    }
}

impl Weigh for Mission {
    fn weight(&self) -> usize {
        self.id.len() + self.objects.weight()
    }
}

/// The first mission that is this test, and its index.
pub fn find(game: &Game, test: Test) -> Option<(usize, Arc<Mission>)> {
    let tests = game.shared(TestOfEachMission, || {
        let test_of = |index: usize| Some((game.load::<Mission>(index).ok()?.conditions.test, index));
        Ok(game.indices(Mission::TYPE).filter_map(test_of).collect::<Vec<_>>())
    });
    let &(_, index) = tests.ok()?.iter().find(|(it, _)| *it == test)?;
    Some((index, game.load(index).ok()?))
}

/// The identifier, and the title that the player sees or else the developers' name for it.
pub fn caption(stored: &Stored, titles: &HashMap<String, String>) -> Option<String> {
    let text = |tag: &Tag| form::text_of(&stored.plain(tag)?).filter(|text| !text.trim().is_empty());
    let id = text(b"JPTX");
    let title = id.as_ref().and_then(|id| titles.get(id).cloned()).or_else(|| text(b"NAME"));
    let parts: Vec<String> = id.into_iter().chain(title).map(|part| one_line(&part)).collect();
    (!parts.is_empty()).then(|| parts.join(" · "))
}

pub fn one_line(text: &str) -> String {
    let words =
        text.split(|letter: char| letter.is_control() || letter == ' ').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

key!(struct TestOfEachMission => Vec<(Test, usize)>);
