//! Starting the window, or saying why that is not possible here.

use std::cell::Cell;
use std::io::{self, IsTerminal};
use std::panic;
use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui_wgpu::{WgpuError, WgpuSetup};
use parking_lot::Mutex;

use super::app::App;
use crate::bytes::{Error, Result};
use crate::formats::layouts::Layouts;
use crate::jobs::{Interrupted, contain_panic};
use crate::library::{self, Selector};
use crate::render::Gpu;

const WITHOUT_A_WINDOW: &str = "The commands in `assetscope --help` work without a window.";

/// Opens the window at `addresses`, with some files read as the given formats, and returns when it is closed.
pub fn run(addresses: &[String], formats: &[(Selector, &str)], layouts: &Layouts) -> Result<()> {
    run_wrapped(library::data_folder(), addresses, formats, Some(layouts), |app| app).inspect_err(|error| {
        // After a double-click there is no terminal to read the error in.
        if cfg!(any(windows, target_os = "macos")) && !io::stderr().is_terminal() {
            let dialog = rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error);
            dialog.set_title("assetscope").set_description(error.to_string()).show();
        }
    })
}

/// `wrap` lets a benchmark watch the very window that users get.
pub(super) fn run_wrapped<A: eframe::App>(
    data_folder: Option<PathBuf>,
    addresses: &[String],
    formats: &[(Selector, &str)],
    layouts: Option<&Layouts>,
    wrap: impl FnOnce(App) -> A,
) -> Result<()> {
    let icon = eframe::icon_data::from_png_bytes(include_bytes!("../../assets/icon.png")).unwrap_or_default();
    let viewport = egui::ViewportBuilder::default()
        .with_app_id("assetscope")
        .with_icon(icon)
        .with_inner_size([1440.0, 860.0])
        .with_min_inner_size([800.0, 500.0]);
    let persistence_path = data_folder.as_ref().map(|folder| folder.join("window.ron"));
    // Dithering is for gradients. Here it would only add noise to a game's exact colours.
    let options =
        eframe::NativeOptions { viewport, persistence_path, dithering: false, ..Default::default() };
    // The addresses are read while the window and its graphics adapter are made.
    let ctx = egui::Context::default();
    let app = App::with_formats(&ctx, data_folder, addresses, formats, layouts);
    let faults = app.graphics_faults.clone();
    let app = wrap(app);

    // A missing system library is a panic inside the windowing crates, which becomes advice below.
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| ()));
    let unopened = Cell::new(Some((app, usual_hook)));
    let create = |created: &eframe::CreationContext| {
        let (app, usual_hook) = unopened.take().ok_or("the window was opened twice")?;
        let known = faults.clone();
        // egui panics when it finds its device gone. That is no fault of the program, and is explained below.
        panic::set_hook(Box::new(move |info| {
            if known.explain(false).is_none() {
                usual_hook(info);
            }
        }));
        created.wgpu_render_state.iter().for_each(|state| faults.watch(&created.egui_ctx, &state.device));
        maximise_if_too_tall(created);
        Ok(Box::new(app) as Box<dyn eframe::App>)
    };
    let outcome = contain_panic(|| {
        on_a_working_backend(options, |options| {
            eframe::run_native_ext("assetscope", options, Some(ctx.clone()), Box::new(&create))
        })
    });
    let has_opened = unopened.take().is_none();
    if let Some(error) = faults.explain(outcome.is_err()) {
        return Err(error);
    }
    let cause = match outcome {
        Ok(Ok(())) => return Ok(()),
        Ok(Err(error)) => error.to_string(),
        Err(fault) if has_opened => return Err(fault.into()),
        Err(Interrupted::Panicked(message)) => message,
        Err(other) => other.to_string(),
    };
    Err(Error::io(
        "cannot open the window",
        format!("{}. {} {WITHOUT_A_WINDOW}", cause.trim_end_matches('.'), advice(&cause)),
    ))
}

/// An adapter can be listed and still give no device, as Wine's Direct3D does. Then the other backends are tried.
fn on_a_working_backend(
    mut options: eframe::NativeOptions,
    run: impl Fn(eframe::NativeOptions) -> eframe::Result,
) -> eframe::Result {
    let WgpuSetup::CreateNew(setup) = &mut options.wgpu_options.wgpu_setup else { return run(options) };
    let chosen = Arc::new(Mutex::new(None));
    let asked = chosen.clone();
    setup.device_descriptor = Arc::new(move |adapter| {
        *asked.lock() = Some(adapter.get_info().backend);
        // On OpenGL, eframe would ask for no more than a browser has, which is too little for scenes.
        Gpu::wanted_of(adapter)
    });
    loop {
        let outcome = run(options.clone());
        match (&outcome, chosen.lock().take(), &mut options.wgpu_options.wgpu_setup) {
            (
                Err(eframe::Error::Wgpu(WgpuError::RequestDeviceError(_))),
                Some(failed),
                WgpuSetup::CreateNew(setup),
            ) => {
                setup.instance_descriptor.backends.remove(failed.into());
            }
            _ => return outcome,
        }
    }
}

/// eframe shrinks the window to the screen, but leaves no room for its title bar or a taskbar.
fn maximise_if_too_tall(created: &eframe::CreationContext) {
    if let Some(window) = created.winit_window().filter(|window| window.fullscreen().is_none())
        && window.current_monitor().is_some_and(|screen| window.outer_size().height >= screen.size().height)
    {
        window.set_maximized(true);
    }
}

fn advice(cause: &str) -> &'static str {
    let cause = cause.to_lowercase();
    if cfg!(any(windows, target_os = "macos")) {
        "It needs a desktop, and a graphics driver that has Direct3D 12, Metal, Vulkan or OpenGL."
    } else if cause.contains("wgpu") {
        "No graphics adapter was found. Install a Vulkan driver; on Debian or Ubuntu, `apt install \
         mesa-vulkan-drivers libvulkan1` gives one that needs no GPU."
    } else if cause.contains(".so") || cause.contains("librar") {
        "A system library is missing. On Debian or Ubuntu: `apt install libxkbcommon-x11-0 libxcursor1 libxi6 \
         libx11-xcb1`."
    } else {
        "No display was found. Run it on a desktop, or with DISPLAY or WAYLAND_DISPLAY set."
    }
}
