//! From a keystroke in the hex pane to the redrawn island.

use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use assetscope::internals::Window;
use egui::{Event, Key, Modifiers};
use egui_kittest::Harness;

use crate::measure::{address, time};
use crate::report::Target::Within;
use crate::{Result, report};

const PATIENCE: Duration = Duration::from_secs(60);
const KEYSTROKES: u8 = 20;

pub fn run_until(harness: &mut Harness<Window>, is_done: impl Fn(&Harness<Window>) -> bool) -> Result {
    let (start, (wake, wakings)) = (Instant::now(), mpsc::channel());
    harness.ctx.set_request_repaint_callback(move |request| {
        _ = wake.send(Instant::now() + request.delay.min(PATIENCE));
    });
    harness.step();
    while !is_done(harness) {
        if start.elapsed() > PATIENCE {
            return Err("the window never got there".into());
        }
        // A real window sleeps until a frame is due, and so leaves the processor to the work.
        let mut due = start + PATIENCE;
        while Instant::now() < due && harness.state().is_working(&harness.ctx) {
            due = wakings.recv_timeout(Duration::from_micros(200)).map_or(due, |asked| asked.min(due));
        }
        harness.step();
    }
    Ok(())
}

pub fn settle(harness: &mut Harness<Window>) -> Result {
    (0..4).try_for_each(|_| run_until(harness, |it| !it.state().is_working(&it.ctx)))
}

/// Both times end when the scene's drawing has been submitted, since the adapter's part is the same in each.
pub fn island(rom: &Path) -> Result {
    let (rom, data_folder) = (address(&std::path::absolute(rom)?)?.to_owned(), tempfile::tempdir()?);
    let (mut start, mut device) = (Instant::now(), None);
    let mut harness =
        Harness::builder().with_size([1440.0, 860.0]).with_max_steps(1000).wgpu().build_eframe(|created| {
            (start, device) =
                (Instant::now(), created.wgpu_render_state.as_ref().map(|it| it.device.clone()));
            Window::new(&created.egui_ctx, data_folder.path().to_owned(), &format!("{rom}/UVLV/1"))
        });
    run_until(&mut harness, |it| it.state().drawn_revision().is_some())?;
    let opening = start.elapsed().as_secs_f64();

    let (ctx, device) = (harness.ctx.clone(), device.ok_or("there is no graphics adapter")?);
    harness.state_mut().select(&ctx, &format!("{rom}/UVTX/0#COMM.texels"));
    settle(&mut harness)?;
    harness.key_press_modifiers(Modifiers::NONE, Key::F6);
    settle(&mut harness)?;
    let mut times = Vec::new();
    for byte in 0..KEYSTROKES {
        // The opening has no earlier drawing to share the processor with, so neither may a key.
        device.poll(wgpu::PollType::wait_indefinitely())?;
        let before = harness.state().drawn_revision();
        harness.event(Event::Text(format!("{byte:02X}")));
        let is_redrawn =
            |it: &Harness<Window>| it.state().drawn_revision().is_some_and(|now| Some(now) != before);
        times.push(time(|| run_until(&mut harness, is_redrawn))?);
        settle(&mut harness)?;
    }
    times.sort_by(f64::total_cmp);
    let median = times[times.len() / 2];
    report::seconds(
        "A keystroke in a texture, to the redrawn island",
        median,
        ("opening it", opening),
        Within(0.1),
    );
    Ok(())
}
