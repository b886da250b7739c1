//! The real program in a real window, on a display of the test's own.
#![cfg(test)]
#![cfg(all(feature = "window", target_os = "linux"))]

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// Ends its process with the test, however that ends.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Display {
    name: String,
    _server: Running,
}

impl Display {
    fn start() -> Self {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1440x900x24"]);
        let mut server = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map(Running)
            .expect("Xvfb is installed");
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        Self { name: format!(":{}", number.trim()), _server: server }
    }

    fn xdotool(&self, arguments: &[&str]) -> bool {
        let output = Command::new("xdotool").args(arguments).env("DISPLAY", &self.name).output();
        output.expect("xdotool is installed").status.success()
    }
}

fn assetscope(home: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_assetscope"));
    command.env("ASSETSCOPE_HOME", home).current_dir(home);
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    command
}

fn eventually(what: &str, mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(180), "{what} never happened");
        std::thread::sleep(Duration::from_millis(300));
    }
}

#[test]
fn the_demo_opens_takes_a_click_and_is_remembered() {
    click_the_demo_and_quit("vulkan");
}

#[test]
fn scenes_are_drawn_where_there_is_only_opengl() {
    click_the_demo_and_quit("gl");
}

fn click_the_demo_and_quit(backend: &str) {
    let (display, home) = (Display::start(), TempDir::new().unwrap());
    let environment = [("DISPLAY", display.name.as_str()), ("WGPU_BACKEND", backend)];
    let mut program = assetscope(home.path()).envs(environment).spawn().map(Running).unwrap();
    let window = ["search", "--name", "^UVLV/1 - assetscope$"];
    eventually("the demo's opening", || display.xdotool(&window));

    let settings = || std::fs::read_to_string(home.path().join("settings.json")).unwrap_or_default();
    eventually("a click on the island", || {
        display.xdotool(
            &[&window[..], &["windowfocus", "mousemove", "--window", "%1", "640", "320", "click", "1"]]
                .concat(),
        );
        settings().contains("\"has_picked\": true")
    });
    display.xdotool(&["key", "ctrl+q"]);
    eventually("quitting", || program.0.try_wait().unwrap().is_some());

    assert!(program.0.wait().unwrap().success());
    assert!(settings().contains("demo:/pilotwings/island.z64/UVLV/1"));
}

fn assert_fails_with_advice(command: &mut Command, advice: &str) {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        message.contains(advice) && message.contains("--help") && !message.contains("panicked"),
        "{message}"
    );
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn without_a_display_it_says_what_works_instead() {
    assert_fails_with_advice(&mut assetscope(TempDir::new().unwrap().path()), "No display");
}

#[test]
fn without_an_adapter_it_says_what_to_install() {
    let (display, home) = (Display::start(), TempDir::new().unwrap());
    let environment = [("DISPLAY", display.name.as_str()), ("WGPU_BACKEND", "dx12")];
    assert_fails_with_advice(assetscope(home.path()).envs(environment), "mesa-vulkan-drivers");
}
