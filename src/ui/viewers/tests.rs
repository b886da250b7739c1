//! What holds for every viewer.

use std::sync::Arc;

use egui::accesskit::{Action as Ability, Role};
use egui::{Event, Key, Modifiers, Shape};
use egui_kittest::kittest::{NodeT, Queryable};
use glam::UVec2;
use tempfile::TempDir;

use crate::asset::{Asset, Frame, Palette, Picture, Raster, Samples, Sound, Table, Text, Untraced};
use crate::bytes::{Error, Layer, Result};
use crate::library::Document;
use crate::testing::{folder_of, in_repository};
use crate::ui::Action;
use crate::ui::testing::Window;

/// Opens a file of 1,002 bytes, for [`Window::show`] to stand an asset in for.
pub fn on_a_blank_file(open: fn(std::path::PathBuf) -> Window) -> (Window, Layer, TempDir) {
    let folder = folder_of(&[("blank", &[b'.'; 1002])]);
    let window = open(folder.path().join("blank"));
    let file = window.app().session.view.as_ref().unwrap().document.bytes.clone().unwrap();
    (window, file, folder)
}

impl Window {
    pub fn show(&mut self, asset: Asset) {
        let view = self.harness.state_mut().session.view.as_mut().unwrap();
        let document = view.node.decode(&view.settings, &Default::default()).unwrap();
        (view.document, view.serial) = (Arc::new(Document { asset, ..document }), view.serial + (1 << 32));
        self.settle();
    }

    /// The viewer's controls that lack a name or a tooltip. Pictures and lists explain themselves in the status bar.
    fn unexplained_in_viewer(&self) -> Vec<String> {
        let viewer = self.harness.get_by_label("Asset viewer");
        let nodes = viewer.children_recursive().map(|node| node.accesskit_node());
        let is_control = |data: &egui::accesskit::Node| {
            data.supports_action(Ability::Click) || data.supports_action(Ability::Focus)
        };
        let controls: Vec<_> = nodes.filter(|node| is_control(node.data())).collect();
        assert!(!controls.is_empty());
        let unexplained = controls.iter().filter(|node| {
            let is_named = node.label().is_some_and(|name| name.contains(char::is_alphanumeric));
            let is_surface = matches!(
                node.role(),
                Role::Canvas | Role::Group | Role::List | Role::ScrollBar | Role::Splitter
            );
            !is_named || !is_surface && node.description().is_none()
        });
        unexplained
            .map(|node| format!("{:?} {:?} at {:?}", node.role(), node.label(), node.raw_bounds()))
            .collect()
    }

    fn letters_without_a_glyph(&self) -> String {
        let texts = self.harness.output().shapes.iter().filter_map(|clipped| match &clipped.shape {
            Shape::Text(text) => Some(text.galley.text()),
            _ => None,
        });
        let family = egui::FontFamily::Proportional;
        let known = self.harness.ctx.fonts_mut(|fonts| fonts.characters(&family).clone());
        texts.flat_map(str::chars).filter(|it| !it.is_whitespace() && !known.contains_key(it)).collect()
    }

    /// Presses these buttons, clicks in the middle of `surface`, and checks all that is then on show.
    #[track_caller]
    fn assert_finished(&mut self, buttons: &[&str], surface: &str) {
        buttons.iter().for_each(|button| self.click(button));
        self.click(surface);
        assert!(self.app().session.selection.is_some(), "a click selects");
        assert_eq!(self.unexplained_in_viewer(), [""; 0]);
        assert_eq!(self.letters_without_a_glyph(), "");

        // Long enough for a tooltip to appear, and for fades to end.
        self.harness.run_steps(90);
        self.settle();
        assert!(!self.harness.ctx.has_requested_repaint(), "{:?}", self.harness.ctx.repaint_causes());

        self.harness.event(Event::PointerMoved(self.rect_of(surface).center()));
        self.key(Modifiers::NONE, Key::Escape);
        assert!(self.app().session.selection.is_none(), "Escape deselects");
    }
}

#[test]
fn the_flat_viewers_explain_their_controls_and_come_to_rest() {
    let library = in_repository("tests/samples/cdi/boltlib0.blt");
    Window::at(in_repository("tests/samples/tgr/synthetic/unit_8bit.tgr"))
        .assert_finished(&["Show the palette"], "Picture");
    Window::at(library.join("01/0109")).assert_finished(&[], "Waveform");
    Window::at(library.join("members")).assert_finished(&["Sort by id"], "Table");
    Window::at(in_repository("tests/samples/chum/loose/WELCOME_C355667F_.TXT")).assert_finished(&[], "Text");
    Window::at("demo:/cdi/disc.chd/tcanim.toc/4").assert_finished(&[], "Lanes");
    Window::at("demo:/cdi/disc.chd/tcanim.toc").assert_finished(&[], "Lanes");

    let (mut window, file, _folder) = on_a_blank_file(Window::at);
    let source = Arc::new(crate::asset::Strided { span: file.all(), stride: 1 });
    window.show(Asset::Palette(Palette { colours: vec![[9; 4]], source }));
    window.assert_finished(&[], "Palette");
}

#[test]
fn the_scene_viewer_explains_its_controls_and_comes_to_rest() {
    let mut window = Window::rendered_at("demo:/chum/COVE.DGC/level");
    window.assert_finished(&["Outliner (O)"], "Scene");
    window.act(Action::Go("demo:/chum/COVE.DGC/LEVELS/LVL_COVE/3DNODEGEOMETRY/GULL_LOOP.TSPLINE".into()));
    assert!(window.shows("Height and speed over time"));
    assert_eq!(window.unexplained_in_viewer(), [""; 0]);
}

#[test]
fn empty_assets_say_so() {
    let (mut window, _, _folder) = on_a_blank_file(Window::at);
    let source = || Arc::new(Untraced);
    let silence =
        Sound { rate: 1, channels: 1, len: 0, samples: Arc::new(vec![]), loop_range: None, source: source() };
    for (asset, message) in [
        (Asset::Sprite(Raster::default()), "no frames"),
        (Asset::Palette(Palette { colours: Vec::new(), source: source() }), "no colours"),
        (Asset::Sound(silence), "no samples"),
        (Asset::Table(Table::default()), "no rows"),
        (Asset::Text(Text { text: String::new(), source: source() }), "is empty"),
    ] {
        window.show(asset);
        assert!(window.shows(message), "{message}");
    }
}

#[test]
fn a_picture_too_large_for_the_adapter_gives_a_message_and_the_next_frame_shows() {
    let (mut window, _, _folder) = on_a_blank_file(Window::rendered_at);
    let canvas = UVec2::new(window.harness.ctx.input(|input| input.max_texture_side) as u32 + 1, 1);
    let frames = [canvas, UVec2::ONE].map(|size| Frame::of(Picture::blank(size).unwrap()));
    window.show(Asset::Sprite(Raster { canvas, frames: frames.into(), ..Raster::default() }));
    assert!(window.shows("larger than this graphics adapter can show"));
    window.harness.render().unwrap();
    window.key(Modifiers::NONE, Key::Period);
    assert!(window.shows("frame 1 of 2") && !window.shows("larger than"));
}

#[test]
fn a_sound_that_breaks_off_says_why() {
    struct Torn;
    impl Samples for Torn {
        fn decode(&self, sink: &mut dyn FnMut(&[i16]) -> Result<()>) -> Result<()> {
            sink(&[7; 500])?;
            Err(Error::limit("test.torn", "the tape is torn"))
        }
    }
    let (mut window, _, _folder) = on_a_blank_file(Window::at);
    window.show(Asset::Sound(crate::ui::playback::excerpt::tests::sound(1, 1000, Torn)));
    assert!(window.shows("the tape is torn"));
}

#[test]
fn a_sprite_zooms_to_the_selection_and_plays_once_without_the_loop() {
    let mut window = Window::at("demo:/kohan/unit.tgr#frames[0].rows[4].runs[2]");
    let fitted = window.rect_of("Picture");
    window.key(Modifiers::NONE, Key::C);
    assert!(window.rect_of("Picture").width() > 2.0 * fitted.width());
    window.key(Modifiers::NONE, Key::F);
    assert_eq!(window.rect_of("Picture"), fitted);

    window.key(Modifiers::NONE, Key::L);
    window.key(Modifiers::NONE, Key::Space);
    window.wait_until(|window| window.shows("frame 3 of 88") && window.shows("Play (Space)"));
}
