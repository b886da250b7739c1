//! A million records through a layout.

use std::fs;
use std::path::Path;

use assetscope::internals::Window;
use egui::{Event, Key, Modifiers};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use crate::keystroke::{run_until, settle};
use crate::measure::{address, assetscope, best, peak_megabytes, time, time_command, time_peer};
use crate::report::Target::{Faster, Within};
use crate::{Result, report};

const TYPED_ON_BYTES: usize = 10_000_000;
const KEYSTROKES: usize = 15;

/// The layout lies beside the file, under its stem.
pub fn records(file: &Path, peer: Option<&str>) -> Result {
    let (layout, name) = (file.with_extension("ksy"), file.file_name().unwrap_or_default().display());
    let arguments = ["check", address(file)?, "--layout", address(&layout)?];
    let (ours, work) =
        (|| time_command(&mut assetscope(&arguments)), format!("`check` of {name} with a layout"));
    match peer {
        Some(peer) => {
            let [ours, theirs] = best([&ours, &|| time_peer(peer, file)])?;
            report::seconds(&work, ours, ("Kaitai's JavaScript", theirs), Faster(10.0));
        }
        None => report::alone(&work, best([&ours])?[0]),
    }
    report::megabytes(
        &format!("{work}, peak memory"),
        peak_megabytes(&assetscope(&arguments))?,
        ("limit", 150.0),
        Within(1.0),
    );
    let work = format!("A keystroke in the layout of 10 MB of {name}");
    report::seconds(&work, keystroke(file, &layout)?, ("limit", 0.1), Within(1.0));
    Ok(())
}

/// The median time from a key to the frame that has the new fields. Each key has the whole file read again.
fn keystroke(file: &Path, layout: &Path) -> Result<f64> {
    let (home, mut bytes) = (tempfile::tempdir()?, fs::read(file)?);
    bytes.truncate(TYPED_ON_BYTES);
    let data = home.path().join("typed.on");
    fs::write(&data, bytes)?;
    fs::create_dir(home.path().join("layouts"))?;
    fs::write(
        home.path().join("layouts/typed.ksy"),
        fs::read_to_string(layout)? + "-match: {name: typed.on}\n# ",
    )?;
    let data = address(&data)?;
    let mut harness = Harness::builder()
        .with_size([1440.0, 860.0])
        .build_eframe(|it| Window::new(&it.egui_ctx, home.path().to_owned(), data));
    for label in ["Tools", "Layouts", "Layout text"] {
        settle(&mut harness)?;
        harness.query_all_by_label(label).next_back().ok_or(label)?.click();
    }
    settle(&mut harness)?;
    harness.key_press_modifiers(Modifiers::CTRL, Key::End);
    let mut times = Vec::new();
    for _ in 0..KEYSTROKES {
        settle(&mut harness)?;
        let before = harness.state().shown_revision();
        harness.event(Event::Text("x".to_owned()));
        times.push(time(|| run_until(&mut harness, |it| it.state().shown_revision() != before))?);
    }
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() / 2])
}
