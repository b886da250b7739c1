//! What the window does when its graphics device fails. Left alone, wgpu would panic.

use std::sync::Arc;

use egui::{Align2, Ui, ViewportCommand};
use parking_lot::Mutex;

use crate::bytes::Error;

#[derive(Default)]
struct Faults {
    /// The first that has not been dismissed. Those after it are mostly its consequences.
    error: Option<String>,
    loss: Option<String>,
}

#[derive(Clone, Default)]
pub struct GraphicsFaults(Arc<Mutex<Faults>>);

impl GraphicsFaults {
    /// From now on, errors are shown in the window. Nothing can be shown on a lost device, so then it closes.
    pub fn watch(&self, ctx: &egui::Context, device: &wgpu::Device) {
        let (faults, window) = (self.clone(), ctx.clone());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            // An error in every frame must not keep the window painting.
            let is_first = faults.0.lock().error.is_none();
            if is_first {
                faults.0.lock().error = Some(error.to_string());
                window.request_repaint();
            }
        }));
        let (faults, window) = (self.clone(), ctx.clone());
        device.set_device_lost_callback(move |_, cause| {
            faults.0.lock().loss = Some(cause);
            window.send_viewport_cmd(ViewportCommand::Close);
        });
    }

    /// Why the window had to end, if a fault of the device may be the reason.
    pub fn explain(&self, has_panicked: bool) -> Option<Error> {
        let Faults { error, loss } = &*self.0.lock();
        let cause = loss.as_ref().or(error.as_ref().filter(|_| has_panicked))?;
        let advice = "Your settings and notes are saved. Start assetscope again to go on.";
        Some(Error::io("the graphics adapter stopped working", format!("{}. {advice}", cause.trim())))
    }

    pub fn ui(&self, ui: &Ui) {
        let Some(error) = self.0.lock().error.clone() else { return };
        let title = "The graphics adapter reported an error";
        let dialog = egui::Window::new(title).collapsible(false).resizable(false);
        dialog.anchor(Align2::CENTER_TOP, [0.0, 48.0]).show(ui.ctx(), |ui| {
            ui.label(error.trim());
            ui.weak("Pictures may be wrong until assetscope is started again. Your files are not affected.");
            if ui.button("Dismiss").clicked() {
                self.0.lock().error = None;
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use egui_kittest::Harness;
    use egui_kittest::kittest::Queryable;

    use super::*;

    #[test]
    fn an_error_is_shown_and_a_lost_device_is_explained() {
        let adapter =
            pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
        let (device, _queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
        let faults = GraphicsFaults::default();
        let mut harness = Harness::new_ui(|ui| faults.ui(ui));
        faults.watch(&harness.ctx, &device);

        let usage = wgpu::BufferUsages::VERTEX;
        let _refused = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::MAX,
            usage,
            mapped_at_creation: false,
        });
        harness.run();
        assert!(faults.explain(false).is_none() && faults.explain(true).is_some());
        harness.get_by_label("Dismiss").click();
        harness.run();
        assert!(harness.query_by_label("Dismiss").is_none());

        device.destroy();
        let _ = device.poll(wgpu::PollType::wait_indefinitely());
        assert!(faults.explain(false).unwrap().to_string().contains("settings and notes are saved"));
    }
}
