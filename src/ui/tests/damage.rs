//! What the window says of damage, of hashes and of what other open files lend.

use std::fs;

use super::Window;
use crate::asset::{Asset, Kind};
use crate::bytes::{Reader, Result};
use crate::formats::{Content, Context, Entry, Identity};
use crate::testing::{folder_of, in_repository};
use crate::ui::Action;

#[test]
fn a_container_is_unchecked_until_its_contents_are_checked() {
    let [good, bad] = ["terrain", "quirks"]
        .map(|it| fs::read(in_repository(&format!("tests/samples/tgr/synthetic/{it}.tgr"))).unwrap());
    let folder = folder_of(&[("good/a.tgr", &good), ("bad/b.tgr", &bad)]);
    let mut window = Window::at(folder.path().join("good"));
    assert!(window.shows("not checked yet") && !window.shows("No problems found"));
    window.click("Check inside");
    assert!(window.shows("No problems found inside"));

    window.act(Action::Open(vec![folder.path().to_owned()]));
    window.click("Check inside");
    assert!(window.shows("Inside: 3 errors") && window.shows("error: bad/b.tgr: frames[7]"));
    let top = window.app().session.view.as_ref().unwrap().node.clone();
    assert_eq!([&top, &top.at("bad"), &top.at("good")].map(|it| it.has_known_errors()), [true, true, false]);
    window.act(Action::Show(top.at("good")));
    assert!(window.shows("No problems found inside"));
}

#[test]
fn the_summary_gives_hashes_on_request() {
    let folder = folder_of(&[("abc", b"abc")]);
    let mut window = Window::at(folder.path().join("abc"));
    window.click("Summary");
    window.click("Show the hashes");
    assert!(window.shows("352441c2") && window.shows("a9993e364706816aba3e25717850c26c9cd0d89d"));
}

struct CountsRoots;

impl Content for CountsRoots {
    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        r.note("test.roots", format_args!("{} roots are open", cx.place.roots().len()));
        Ok(Asset::None)
    }
}

#[test]
fn a_view_that_looked_among_the_roots_follows_them() {
    let mut window = Window::at(super::UNIT);
    let entry = Entry::derived("borrower", Identity::new(Kind::Data, "borrower", CountsRoots));
    window.act(Action::Show(window.app().session.library.node_of(entry)));
    assert!(window.shows("1 roots are open"));
    window.act(Action::Close(crate::library::DEMO.into()));
    assert!(window.shows("0 roots are open"));
}

#[test]
fn settings_are_kept_when_the_window_ends_without_saving() {
    let folder = folder_of(&[]);
    drop(Window::start(folder.path(), &[super::UNIT.to_owned()], false));
    assert_eq!(Window::start(folder.path(), &[], false).address(), super::UNIT);
}
