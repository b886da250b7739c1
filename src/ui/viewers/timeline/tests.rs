use std::ops::Range;
use std::sync::Arc;

use egui::{Key, Modifiers, Pos2, pos2};
use glam::UVec2;

use crate::asset::{Asset, Frame, Lane, Mark, Picture, Raster, Row, Stretch, Strided, Table, Timeline};
use crate::bytes::Layer;
use crate::ui::Action;
use crate::ui::testing::Window;
use crate::ui::viewers::tests::on_a_blank_file;

/// 100 slots of 10 bytes, in two stretches whose rows stand for the file's last two bytes.
fn timeline(file: &Layer) -> Timeline {
    let row = |index: u64| Row {
        cells: vec![format!("part {index}").into()],
        span: Some(file.span(1000 + index, 1)),
        ..Row::default()
    };
    let stretch = |row, slots| Stretch { name: String::new(), slots, link: None, row: Some(row) };
    Timeline {
        unit: "sector",
        slots_per_second: 100.0,
        lanes: ["even", "odd"].map(|name| Lane { name: name.to_owned(), link: None }).into(),
        slots: (0..100).map(|slot| slot % 2).collect(),
        marks: vec![Mark { name: "end", slot: 70 }, Mark { name: "end", slot: 30 }],
        stretches: vec![stretch(0, 0..60), stretch(1, 60..64)],
        source: Arc::new(Strided { span: file.span(0, 1000), stride: 10 }),
        table: Table::new(&["name"], [row(0), row(1)]),
        raster: None,
        sound: None,
    }
}

/// Ten frames of one pixel, whose bytes are those of every tenth slot.
fn animation(file: &Layer) -> Timeline {
    let frame = |index: u64| {
        let source = Arc::new(Strided { span: file.span(100 * index, 10), stride: 10 });
        Frame::of(Picture { size: UVec2::ONE, pixels: vec![[255; 4]].into(), source })
    };
    let raster = Raster { canvas: UVec2::ONE, frames: (0..10).map(frame).collect(), ..Raster::default() };
    Timeline { raster: Some(raster), ..timeline(file) }
}

fn with_window(make: fn(&Layer) -> Timeline, test: impl FnOnce(Window, Layer)) {
    let (mut window, file, _folder) = on_a_blank_file(Window::at);
    window.show(Asset::Timeline(make(&file)));
    test(window, file);
}

fn within(window: &Window, label: &str, x: f32, y: f32) -> Pos2 {
    let rect = window.rect_of(label);
    pos2(rect.left() + x * rect.width(), rect.top() + y * rect.height())
}

fn selected(window: &Window) -> Range<u64> {
    window.selection().trail.start().ranges.hull().unwrap()
}

#[test]
fn a_mark_keeps_its_symbol_whatever_other_marks_there_are() {
    fn marked(file: &Layer, names: &[&'static str]) -> Timeline {
        Timeline { marks: names.iter().map(|&name| Mark { name, slot: 30 }).collect(), ..timeline(file) }
    }
    with_window(|file| marked(file, &["EOF"]), |window, _| assert!(window.paints("◆EOF")));
    with_window(
        |file| marked(file, &["trigger", "EOR", "EOF"]),
        |window, _| assert!(window.paints("◆EOF") && window.paints("▼EOR")),
    );
}

#[test]
fn slots_are_reached_by_click_by_key_and_by_mark() {
    with_window(timeline, |mut window, _| {
        window.click_at(within(&window, "Lanes", 0.415, 0.95));
        assert_eq!(selected(&window), 410..420);
        window.key(Modifiers::NONE, Key::Period);
        assert_eq!(selected(&window), 420..430);
        window.click("Next end");
        assert_eq!(selected(&window), 700..710);
    });
}

#[test]
fn selected_bytes_are_zoomed_to_down_to_one_slot() {
    with_window(timeline, |mut window, file| {
        window.act(Action::SelectBytes(file.span(333, 1).into()));
        (0..4).for_each(|_| window.click("Zoom in"));
        window.click_at(within(&window, "Lanes", 0.5, 0.95));
        assert_eq!(selected(&window), 330..340);
    });
}

#[test]
fn rows_and_stretches_choose_each_other() {
    with_window(timeline, |mut window, _| {
        window.click_at(within(&window, "Lanes", 0.3, 0.1));
        assert_eq!(selected(&window), 1000..1001);
        window.click("part 1");
        assert_eq!(selected(&window), 1001..1002);
        window.click_at(within(&window, "Lanes", 0.525, 0.6));
        assert_eq!(selected(&window), 620..630, "the row's stretch is in the middle");
    });
}

#[test]
fn selected_bytes_take_the_player_to_their_frame_and_it_plays_on_from_there() {
    with_window(animation, |mut window, file| {
        window.act(Action::SelectBytes(file.span(803, 1).into()));
        assert!(window.shows("frame  8 of 10") && window.shows("0:00.80 /"));
        window.key(Modifiers::NONE, Key::Space);
        window.wait_until(|window| window.shows("frame  9 of 10") && window.shows("Play (Space)"));
    });
}

#[test]
fn a_pixel_of_the_frame_that_was_scrubbed_and_stepped_to_selects_its_bytes() {
    with_window(animation, |mut window, _| {
        window.click_at(within(&window, "Ruler", 0.45, 0.5));
        window.key(Modifiers::NONE, Key::Period);
        window.click("Picture");
        assert_eq!(selected(&window), 500..510);
    });
}
