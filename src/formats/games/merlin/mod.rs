//! The animations of Merlin's Apprentice and its sister titles.
//!
//! The index, the channels and the sound were measured on a real disc. The layout of descriptors, video and
//! backgrounds is inferred, so each is tested before it is believed.
//!
//! Sources:
//! - vs-sr-dev's measurements of the disc: <https://github.com/vs-sr-dev/cdi-merlinsapprentice-doc>
//! - beholdnec's ScummVM engine for the PC release: <https://github.com/beholdnec/scummvm-funhouse>

mod animation;
mod descriptor;
mod film;
mod framing;
mod guesses;
mod survey;
mod toc;
mod toc_index;
mod toc_table;
mod widths;

use std::ops::Range;

use self::animation::Animation;
use self::descriptor::DescriptorSector;
use self::film::Film;
use self::survey::Survey;
use crate::asset::{Kind, Mark, Stretch, Timeline};
use crate::bytes::Span;
use crate::formats::platforms::cd::census::Census;
use crate::formats::platforms::cd::sector::{FORM_2_BYTES, StreamId, Subheader, Type};
use crate::formats::platforms::cdi::real_time::picture::StreamPicture;
use crate::formats::platforms::cdi::real_time::title::Title;
use crate::formats::{Entry, Guesses, Identity, Place, Registry};

const FILM_CHANNEL: u8 = 15;
const BACKGROUND_CHANNEL: u8 = 16;
const DESCRIPTOR_CHANNEL: u8 = 31;
/// The folder of a file's animations, where no index lists them.
const ANIMATIONS: &str = "animations";

pub fn register(registry: &mut Registry) {
    registry.add("merlin-toc", "Merlin's Apprentice animation index", toc::probe).described_in("cd-i.md");
    registry.extend(Guesses(guesses::GUESSES));
    registry.extend(Title {
        fits: is_animated,
        ends_records: is_descriptor,
        split,
        identify,
        entries,
        annotate,
    });
}

fn is_descriptor(subheader: Subheader) -> bool {
    subheader.channel == DESCRIPTOR_CHANNEL && subheader.has(Subheader::END_OF_RECORD)
}

/// Whether channel 31 is made of one-sector records, among a film's sectors.
pub fn is_animated(census: &Census) -> bool {
    let on = |channel: u8| census.iter().filter(move |it| it.subheader.channel == channel && !it.is_empty());
    let descriptors = on(DESCRIPTOR_CHANNEL).filter(|sector| is_descriptor(sector.subheader)).count();
    2 * descriptors > on(DESCRIPTOR_CHANNEL).count() && on(FILM_CHANNEL).next().is_some()
}

/// From each descriptor to the next.
fn stretches(census: &Census) -> Vec<Range<usize>> {
    let starts = census.positions(|sector| is_descriptor(sector.subheader));
    let ends = starts.iter().skip(1).copied().chain([census.len()]);
    starts.iter().zip(ends).map(|(start, end)| *start..end).collect()
}

/// What a file of animations holds besides its streams.
fn entries(census: &Census, place: &dyn Place) -> Vec<Entry> {
    let survey =
        Entry::derived("survey", Identity::new(Kind::Table, "survey", Survey(census.sectors.clone())));
    let survey = Entry { caption: Some("tests of the inferred formats".to_owned()), ..survey };
    let widths = Identity::new(Kind::Table, "RL7 widths", widths::Widths(census.sectors.clone()));
    let caption = Some("how well the video reads at each width".to_owned());
    let widths = Entry { caption, ..Entry::derived("rl7-widths", widths) };
    if toc::entries_for(place).is_some() {
        return vec![survey, widths];
    }
    let animations = stretches(census).into_iter().enumerate();
    let animations = animations.map(|(index, range)| Animation::entry(index, &census.sectors, place, range));
    vec![Entry::folder(ANIMATIONS, animations.collect()), survey, widths]
}

/// Each animation of a file, with its name and its node if it has one.
fn named_stretches(census: &Census, file: &dyn Place) -> Vec<Stretch> {
    let listed = toc::entries_for(file);
    let named = stretches(census).into_iter().enumerate().map(|(index, slots)| {
        let (number, folder) = match &listed {
            Some((toc, entries)) => {
                (entries.iter().find(|it| it.1 == slots.start).map(|it| it.0), toc.clone())
            }
            None => (Some(index), file.address().join(ANIMATIONS)),
        };
        let name = number.map_or("not in the TOC".to_owned(), |number| number.to_string());
        Stretch { name, slots, link: number.map(|number| folder.join(number)), row: None }
    });
    named.collect()
}

/// Marks the animations on their file's timeline.
fn annotate(timeline: &mut Timeline, census: &Census, file: &dyn Place) {
    let entries = toc::entries_for(file).into_iter().flat_map(|(_, entries)| entries);
    let marks = entries.filter(|(_, slot)| *slot < census.len()).map(|(_, slot)| Mark { name: "TOC", slot });
    timeline.marks.extend(marks);
    timeline.marks.sort_by_key(|mark| mark.slot);
    if is_animated(census) {
        timeline.stretches = named_stretches(census, file);
    }
}

/// One animation's share of a stream that is labelled as video.
fn identify(id: StreamId, census: &Census, sectors: &[usize], bytes: &Span) -> Identity {
    match id.channel {
        DESCRIPTOR_CHANNEL => DescriptorSector::identity(bytes),
        FILM_CHANNEL => Identity::new(Kind::Data, "video", Film::new(census, sectors, bytes)),
        _ => StreamPicture::identity(bytes, None, None),
    }
}

fn split(id: StreamId, record: Span) -> Vec<Span> {
    if id.channel == BACKGROUND_CHANNEL { backgrounds(&record) } else { vec![record] }
}

/// Cuts one animation's channel 16 into screens, if that is what it is made of.
pub fn backgrounds(stream: &Span) -> Vec<Span> {
    const SCREEN_BYTES: u64 = 40 * FORM_2_BYTES as u64;
    let screens = (0..stream.len / SCREEN_BYTES).map(|index| stream.sub(index * SCREEN_BYTES, SCREEN_BYTES));
    let is_screens = stream.len > SCREEN_BYTES
        && stream.len.is_multiple_of(SCREEN_BYTES)
        && screens.clone().all(|screen| StreamPicture::infer(&screen, None).is_screen());
    if is_screens { screens.collect() } else { vec![stream.clone()] }
}

fn sectors_of(census: &Census, channel: u8, holds: Type) -> Vec<usize> {
    census.positions(|sector| sector.subheader.channel == channel && sector.stream().holds == holds)
}
