//! Writing a layout in the window.

use std::path::PathBuf;

use egui::{Key, Modifiers};
use tempfile::TempDir;

use crate::asset::Kind;
use crate::testing::folder_of;
use crate::ui::context::Action;
use crate::ui::testing::Window;
use crate::ui::workbench::Tool;

const LAYOUT: &str = "meta: {id: pic}
-match: {name: '*.pic'}
seq:
  - {id: width, type: u1}
  - {id: pixels, size-eos: true}
-picture: {data: pixels, format: grey8, width: width}
";

/// A width of 4, and 24 pixels.
fn files() -> TempDir {
    let bytes: Vec<u8> = [4].into_iter().chain(0..24).collect();
    folder_of(&[("a.pic", &bytes), ("b.pic", &bytes), ("home/layouts/pic.ksy", LAYOUT.as_bytes())])
}

fn editing(files: &TempDir) -> (Window, PathBuf) {
    let mut window =
        Window::start(&files.path().join("home"), &[files.path().join("a.pic").display().to_string()], false);
    window.act(Action::OpenTool(Tool::Layouts));
    (window, files.path().join("home/layouts/pic.ksy"))
}

fn retype(window: &mut Window, text: &str) {
    window.click("Layout text");
    window.key(Modifiers::COMMAND, Key::A);
    window.type_text(text);
}

fn canvas(window: &Window) -> Option<[u32; 2]> {
    Some(window.app().session.view.as_ref()?.document.asset.raster()?.canvas.into())
}

#[test]
fn the_picture_follows_the_text_and_stays_while_that_is_broken() {
    let files = files();
    let (mut window, path) = editing(&files);
    assert_eq!((canvas(&window), window.unexplained_controls()), (Some([4, 6]), vec![]));
    retype(&mut window, &LAYOUT.replace("width: width", "width: width * 2"));
    assert_eq!(canvas(&window), Some([8, 3]));
    let broken = LAYOUT.replace("width: width", "width: widht");
    retype(&mut window, &broken);
    assert!(canvas(&window) == Some([8, 3]) && window.shows("Line 6: the type `pic` has no field `widht`"));
    assert_eq!(std::fs::read_to_string(&path).unwrap(), broken);
    retype(&mut window, &LAYOUT.replace("size-eos: true", "size: 99"));
    assert!(window.shows("Line 5: pixels at 0x1"));
}

#[test]
fn a_file_that_another_editor_saves_is_read_again() {
    let files = files();
    let (mut window, path) = editing(&files);
    std::fs::write(&path, LAYOUT.replace("width: width", "width: 12").replace('\n', "\r\n")).unwrap();
    window.wait_until(|window| canvas(window) == Some([12, 2]));
    retype(&mut window, LAYOUT);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), LAYOUT.replace('\n', "\r\n"));
}

#[test]
fn neither_text_is_lost_when_two_editors_write() {
    let files = files();
    let (mut window, path) = editing(&files);
    window.click("Layout text");
    std::fs::write(&path, "theirs").unwrap();
    window.harness.event(egui::Event::Text("# mine".to_owned()));
    window.harness.step();
    drop(window);
    assert!(std::fs::read_to_string(&path).unwrap().contains("# mine"));
    assert_eq!(std::fs::read_to_string(path.with_added_extension("bak")).unwrap(), "theirs");
}

#[test]
fn a_new_line_is_indented_like_the_last_however_fast_it_is_typed() {
    let files = files();
    let (mut window, path) = editing(&files);
    retype(&mut window, "meta: {id: pic}\n");
    let enter = egui::Event::Key {
        key: Key::Enter,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: Modifiers::NONE,
    };
    let text = |text: &str| egui::Event::Text(text.to_owned());
    window.harness.input_mut().events.extend([text("seq:"), enter.clone(), text("- a"), enter, text("- b")]);
    window.settle();
    assert_eq!(std::fs::read_to_string(path).unwrap(), "meta: {id: pic}\nseq:\n  - a\n  - b");
}

#[test]
fn a_line_leads_to_its_field() {
    let files = files();
    let (mut window, _) = editing(&files);
    let lines = window.rect_of("Line numbers");
    let row = window.harness.ctx.fonts_mut(|fonts| fonts.row_height(&crate::ui::theme::MONO));
    window.click_at(lines.center_top() + egui::vec2(0.0, 4.0 + 4.5 * row));
    assert!(window.address().ends_with("a.pic#pixels"));
}

#[test]
fn a_field_leads_to_its_line_in_the_file_that_has_it() {
    let files = files();
    let base = format!("{}{LAYOUT}", "# far down\n".repeat(200));
    std::fs::write(files.path().join("home/layouts/base.ksy"), base.replace("*.pic", "none")).unwrap();
    std::fs::write(files.path().join("home/layouts/pic.ksy"), "-extends: base\n-match: {name: '*.pic'}")
        .unwrap();
    let (mut window, _) = editing(&files);
    assert!(!window.paints("205"));
    window.act(Action::Go(format!("{}#pixels", window.address()).into()));
    let mut frames = 0..60;
    window.wait_until(|_| frames.next().is_none());
    assert!(window.paints("205") && window.paints("far down"));
}

#[test]
fn what_view_as_shows_is_kept_for_many_files_and_for_the_next_run() {
    let files = files();
    let (home, at) = (files.path().join("other"), |name| [files.path().join(name).display().to_string()]);
    let mut window = Window::start(&home, &at("a.pic"), false);
    window.act(Action::OpenTool(Tool::ViewAs));
    for label in ["Sound", "Keep…", "For every *.pic", "Keep"] {
        window.click(label);
    }
    assert_eq!(window.app().session.view.as_ref().unwrap().node.kind(), Kind::Sound);
    drop(window);
    let window = Window::start(&home, &at("b.pic"), false);
    assert_eq!(window.app().session.view.as_ref().unwrap().document.asset.sound().unwrap().len, 12);
}

#[test]
fn the_layout_of_the_guide_reads_every_byte_of_both_files() {
    let guide = include_str!("../../../docs/layouts-guide.md");
    let folder = folder_of(&[(
        "layouts/dawn.ksy",
        guide.split("```yaml").nth(1).unwrap().split("```").next().unwrap().as_bytes(),
    )]);
    for (name, size) in [("dawn", [160, 120]), ("dusk", [128, 96])] {
        let window = Window::start(folder.path(), &[format!("demo:/unknown/{name}.pic")], false);
        let view = window.app().session.view.as_ref().unwrap();
        let own = crate::library::Coverage::of(&view.node, &view.document).by_layouts;
        assert_eq!((canvas(&window), Some(own)), (Some(size), view.node.size()));
    }
}

#[test]
fn the_mesh_of_the_guide_has_every_triangle_that_its_header_counts() {
    let guide = include_str!("../../../docs/layouts-guide.md");
    let layout = guide.split("```yaml").nth(2).unwrap().split("```").next().unwrap();
    let folder = folder_of(&[("layouts/beacon.ksy", layout.as_bytes())]);
    let window = Window::start(folder.path(), &["demo:/unknown/beacon.msh".to_owned()], false);
    let document = window.app().session.view.as_ref().unwrap().document.clone();
    assert_eq!(document.problems, []);
    let crate::asset::Asset::Scene(scene) = &document.asset else { panic!("no scene") };
    assert_eq!(document.field("num_triangles").value, 612.into());
    assert!(scene.triangle_origin(611).is_some() && scene.triangle_origin(612).is_none());
}
