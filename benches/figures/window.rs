//! The processor time of a frame, and the time from the start to the first picture.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use assetscope::internals::Window;
use eframe::App;
use egui::{Event, Modifiers, Pos2, RawInput, Rect, Vec2, pos2, vec2};
use tempfile::TempDir;

use crate::measure::{address, best, child, time, time_command};
use crate::report::Target::Within;
use crate::report::{self};
use crate::{Result, samples};

const SIZE: Vec2 = vec2(1440.0, 860.0);
/// Points of the default layout.
const IN_TREE: Pos2 = pos2(150.0, 400.0);
const IN_HEX: Pos2 = pos2(600.0, 740.0);
const IN_FIELDS: Pos2 = pos2(1200.0, 300.0);
const FRAME_SECONDS: f64 = 1.0 / 60.0;
const SPRITE: &str = "demo:/kohan/unit.tgr";
const PATIENCE: Duration = Duration::from_secs(60);

/// A window that is laid out and tessellated, but never painted.
struct Unseen {
    ctx: egui::Context,
    window: Window,
    frames: u32,
    _data_folder: TempDir,
}

impl Unseen {
    fn at(address: &str) -> Result<Self> {
        let (ctx, data_folder) = (egui::Context::default(), tempfile::tempdir()?);
        let window = Window::new(&ctx, data_folder.path().to_owned(), address);
        let mut unseen = Self { ctx, window, frames: 0, _data_folder: data_folder };
        unseen.settle()?;
        unseen.window.address().ok_or_else(|| format!("{address} did not open"))?;
        Ok(unseen)
    }

    /// Draws until the window asks for no further frame.
    fn settle(&mut self) -> Result {
        let start = Instant::now();
        while start.elapsed() < PATIENCE {
            self.frame(Vec::new())?;
            if !self.window.is_working(&self.ctx) && !self.ctx.has_requested_repaint() {
                return Ok(());
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        Err("the window keeps drawing while idle".into())
    }

    fn frame(&mut self, events: Vec<Event>) -> Result<f64> {
        self.frames += 1;
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, SIZE)),
            time: Some(f64::from(self.frames) * FRAME_SECONDS),
            events,
            ..RawInput::default()
        };
        time(|| {
            let mut output =
                self.ctx.run_ui(input, |ui| self.window.ui(ui, &mut eframe::Frame::_new_kittest()));
            output.textures_delta.clear();
            Ok(self.ctx.tessellate(output.shapes, output.pixels_per_point))
        })
    }

    /// The mean time of a frame while the pane under `pointer` is scrolled down and back.
    fn scroll(&mut self, pointer: Pos2) -> Result<f64> {
        let steps = [[-50.0; 30], [50.0; 30]].concat();
        let frames = steps.iter().map(|step| {
            let (unit, phase) = (egui::MouseWheelUnit::Point, egui::TouchPhase::Move);
            let (delta, source) = (vec2(0.0, *step), egui::MouseWheelSource::Trackpad);
            let wheel = Event::MouseWheel { unit, delta, phase, source, modifiers: Modifiers::NONE };
            self.frame(vec![Event::PointerMoved(pointer), wheel])
        });
        Ok(frames.sum::<Result<f64>>()? / steps.len() as f64)
    }
}

pub fn frames() -> Result {
    let inside = |path: PathBuf, part: String| Ok(format!("{}{part}", address(&path)?));
    compare("4 GiB in the hex pane", IN_HEX, [4 << 30, 16 << 10], |folder, len| {
        inside(samples::zeros(folder, len)?, format!("#{:#X}", len / 2))
    })?;
    compare("200,000 rows in the tree", IN_TREE, [200_000, 500], |folder, rows| {
        inside(samples::zip(folder, rows as usize)?, format!("/{}", rows / 2))
    })?;
    compare("a million fields", IN_FIELDS, [1_000_000, 500], |folder, fields| {
        inside(samples::audio_track(folder, fields)?, format!("/track-01#samples[{}]", fields / 2))
    })
}

fn compare(
    content: &str,
    pointer: Pos2,
    sizes: [u64; 2],
    make: impl Fn(&Path, u64) -> Result<String>,
) -> Result {
    let open = |size| -> Result<_> {
        let folder = tempfile::tempdir()?;
        Ok((std::cell::RefCell::new(Unseen::at(&make(folder.path(), size)?)?), folder))
    };
    let ((large, _large_file), (small, _small_file)) = (open(sizes[0])?, open(sizes[1])?);
    let [ours, tiny] =
        best([&|| large.borrow_mut().scroll(pointer), &|| small.borrow_mut().scroll(pointer)])?;
    report::seconds(&format!("A frame, scrolling {content}"), ours, ("a tiny file", tiny), Within(1.5));
    Ok(())
}

/// The slowest frame while the down arrow is held in the tree, through every model of the ROM.
pub fn held_key(rom: &Path) -> Result {
    let hold = || {
        let mut unseen = Unseen::at(&format!("{}/UVMD/0", address(rom)?))?;
        let (pos, button, modifiers) = (IN_TREE, egui::PointerButton::Primary, Modifiers::NONE);
        unseen.frame(vec![Event::PointerMoved(pos)])?;
        unseen.frame(
            [true, false].map(|pressed| Event::PointerButton { pos, button, pressed, modifiers }).into(),
        )?;
        unseen.settle()?;
        let (before, mut slowest) = (unseen.window.address(), 0.0_f64);
        for _ in 0..300 {
            let key = egui::Key::ArrowDown;
            let press = Event::Key { key, physical_key: None, pressed: true, repeat: true, modifiers };
            let seconds = unseen.frame(vec![press])?;
            slowest = slowest.max(seconds);
            std::thread::sleep(Duration::from_secs_f64((FRAME_SECONDS - seconds).max(0.0)));
        }
        unseen.settle()?;
        if unseen.window.address() == before { Err("the key moved nothing".into()) } else { Ok(slowest) }
    };
    let work = "The slowest frame with an arrow key held in the tree";
    report::seconds(work, best([&hold])?[0], ("a frame at 60 Hz", FRAME_SECONDS), Within(1.0));
    Ok(())
}

pub fn start() -> Result {
    let [ours, empty] = best([&|| time_command(&mut child(&["--show-in-window", SPRITE])?), &|| {
        time_command(&mut child(&["--show-empty-window"])?)
    }])?;
    report::seconds("Start to the first sprite", ours, ("an empty eframe window", empty), Within(1.5));
    Ok(())
}

/// Opens a real window, and ends the process once it has painted all that `address` shows.
pub fn show(address: Option<&str>) -> Result {
    let data_folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("never-saved");
    if let Some(address) = address {
        let wrap = |window| UntilPainted { window: Some(window), finished_frame: None };
        return Ok(Window::run(data_folder, address, wrap)?);
    }
    let viewport = egui::ViewportBuilder::default().with_inner_size(SIZE);
    let persistence_path = Some(data_folder.join("window.ron"));
    let options = eframe::NativeOptions { viewport, persistence_path, ..Default::default() };
    let create: eframe::AppCreator =
        Box::new(|_| Ok(Box::new(UntilPainted { window: None, finished_frame: None })));
    Ok(eframe::run_native("benchmark", options, create).map_err(|error| error.to_string())?)
}

struct UntilPainted {
    window: Option<Window>,
    /// The frame that left nothing to wait for. It has been painted once the next begins.
    finished_frame: Option<u64>,
}

impl App for UntilPainted {
    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        let ctx = ui.ctx().clone();
        if self.finished_frame.is_some_and(|finished| finished < ctx.cumulative_frame_nr()) {
            std::process::exit(0);
        }
        let is_finished = self.window.as_mut().is_none_or(|window| {
            window.ui(ui, frame);
            !window.is_working(&ctx) && !ctx.has_requested_repaint()
        });
        if is_finished {
            self.finished_frame = Some(ctx.cumulative_frame_nr());
            ctx.request_repaint();
        }
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        self.window.as_ref().map_or([0.0, 0.0, 0.0, 1.0], |window| window.clear_color(visuals))
    }
}
