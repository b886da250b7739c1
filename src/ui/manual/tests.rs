use egui::{Key, Modifiers};

use super::book::{BOOK, Target};
use super::markdown::Block;
use super::search::Query;
use super::{page, pictures};
use crate::library::{Detail, Library};
use crate::testing::{folder_of, in_repository, open};
use crate::ui::testing::Window;
use crate::ui::{Action, theme};

const UNIT: &str = "demo:/kohan/unit.tgr";

impl Window {
    /// The path of the page that is open.
    fn page(&self) -> Option<&'static str> {
        let manual = &self.app().manual;
        manual.is_open.then(|| BOOK.pages[manual.current.page].path.as_str())
    }

    fn scrolled(&self) -> f32 {
        self.app().manual.current.scrolled
    }
}

#[test]
fn every_link_anchor_and_picture_resolves() {
    let (library, mut faults, mut count) = (Library::new(Detail::AssetsOnly), Vec::new(), 0);
    let mut unused: Vec<_> =
        in_repository("docs/images").read_dir().unwrap().map(|it| it.unwrap().file_name()).collect();
    for page in &BOOK.pages {
        for link in
            page.markdown.texts.iter().flat_map(|text| &text.runs).filter_map(|run| run.style.link.as_ref())
        {
            let resolves = match BOOK.follow(page, link) {
                Some(Target::Demo(address)) => library.resolve(&address).is_ok(),
                other => other.is_some(),
            };
            faults.extend((!resolves).then(|| format!("{}: {link}", page.path)));
            count += 1;
        }
        for block in &page.markdown.blocks {
            let Block::Picture { link, .. } = block else { continue };
            let decodes = page.picture(link).is_some_and(|file| pictures::decode(file, [8, 8]).is_ok());
            faults.extend((!decodes).then(|| format!("{}: {link}", page.path)));
            unused.retain(|name| !link.ends_with(name.to_str().unwrap()));
        }
    }
    assert_eq!((faults, unused), (Vec::new(), Vec::new()));
    assert!(count > 150);
    assert_eq!([BOOK.find("kohan.md#no-such-heading"), BOOK.find("no-such-page.md")], [None; 2]);
}

#[test]
fn every_page_is_embedded_and_needs_only_what_can_be_drawn() {
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
    let on_disk =
        in_repository("docs").read_dir().unwrap().map(|it| it.unwrap()).filter(|it| it.path().is_file());
    for name in on_disk.map(|it| it.file_name().into_string().unwrap()) {
        assert!(BOOK.find(&name).is_some(), "{name} is new: touch src/ui/manual/book.rs");
    }
    let window = Window::at(UNIT);
    for page in BOOK.pages.iter().filter(|page| page.part.is_some()) {
        let (source, mut lists) = (std::fs::read_to_string(in_repository(&page.path)).unwrap(), 0);
        for event in Parser::new_ext(&source, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::List(_)) => lists += 1,
                Event::End(TagEnd::List(_)) => lists -= 1,
                Event::InlineHtml(tag) => assert!(tag.ends_with("kbd>"), "{}: {tag}", page.path),
                Event::Start(Tag::BlockQuote(_) | Tag::HtmlBlock) | Event::Rule => {
                    panic!("{}: {event:?}", page.path)
                }
                _ => assert!(lists < 2, "{} nests lists", page.path),
            }
        }
        let mut letters = source.chars().filter(|it| !it.is_ascii());
        let lacking =
            window.harness.ctx.fonts_mut(|fonts| letters.find(|it| !fonts.has_glyph(&theme::BODY, *it)));
        assert_eq!(lacking, None, "{}", page.path);
    }
}

#[test]
fn every_format_has_a_page() {
    for format in crate::formats::built_in().formats() {
        assert!(format.page.and_then(|page| BOOK.find(page)).is_some(), "{}", format.id);
    }
}

#[test]
fn an_asset_leads_to_the_page_of_its_format() {
    let pak = [b"PACK\x0C\0\0\0\x40\0\0\0a".as_slice(), &[0; 63]].concat();
    let folder = folder_of(&[("a.pak", &pak), ("a.ini", b"[a]\nb=1\n")]);
    let in_folder = |name| folder.path().join(name).to_str().unwrap().to_owned();
    for (address, link) in [
        ("demo:/kohan/base.tgw/Art/Test/Opcodes.tgr", "kohan.md"),
        ("demo:/pilotwings/island.z64/UVTX/0", "pilotwings64.md"),
        ("demo:/chum/COVE.DGC/level", "chum-world.md"),
        ("demo:/cdi/disc.chd/tcanim.toc/0", "cd-i.md"),
        ("demo:/cdi/disc.chd/boltlib0.blt/01/0108", "bolt.md"),
        ("demo:/unknown/dawn.pic", "layouts-guide.md"),
        ("demo:/kohan", "first-steps.md"),
        (&in_folder("a.pak"), "layouts.md"),
        (&in_folder("a.ini"), "files.md#ini-files"),
    ] {
        assert_eq!(BOOK.about(&open(address)), Some(BOOK.find(link).unwrap()), "{address}");
    }
}

#[test]
fn f1_opens_the_page_for_the_asset_and_closes_it_again() {
    let mut window = Window::at(UNIT);
    window.key(Modifiers::NONE, Key::F1);
    assert_eq!(window.page(), Some("docs/kohan.md"));
    assert!(window.shows("Sprites and archives of TimeGate's") && window.shows("Picture"));
    window.act(Action::Go("demo:/chum/COVE.DGC".into()));
    window.key(Modifiers::NONE, Key::F1);
    assert_eq!(window.page(), Some("docs/chum-world.md"));
    window.key(Modifiers::NONE, Key::F1);
    assert!(window.page().is_none() && !window.shows("Close the manual"));
}

#[test]
fn a_link_goes_to_its_heading_and_back_returns() {
    let mut window = Window::at("demo:/chum/COVE.DGC");
    window.key(Modifiers::NONE, Key::F1);
    window.click("Fill the window");
    window.click("what is checked");
    let (there, top) = (window.scrolled(), window.rect_of("What is checked").top());
    assert!(there > 1000.0 && (40.0..720.0).contains(&top), "{there}, {top}");
    window.click("Kohan");
    assert_eq!((window.page(), window.scrolled()), (Some("docs/kohan.md"), 0.0));
    window.click("Back in the manual");
    assert_eq!((window.page(), window.scrolled()), (Some("docs/chum-world.md"), there));
    window.click("Forward in the manual");
    window.click("demo:/kohan/unit.tgr#header");
    assert_eq!(window.address(), "demo:/kohan/unit.tgr#header");
    assert!(window.shows("Fill the window"), "the panes are back");
}

#[test]
fn a_search_lists_sections_and_opens_one_at_its_match() {
    let mut window = Window::at(UNIT);
    window.key(Modifiers::NONE, Key::F1);
    window.click("Search the manual");
    window.type_text("ZIP bomb");
    assert_eq!(window.unexplained_controls(), [""; 0]);
    window.click("Limits and bad input › What is refused");
    assert_eq!(window.page(), Some("docs/limits.md"));
    assert!((60.0..200.0).contains(&window.rect_of("A zip bomb").top()));
    window.click("Fill the window");
    assert!((40.0..400.0).contains(&window.rect_of("A zip bomb").top()), "the place is kept");
    window.submit_to("Search the manual", "qzxv");
    assert!(window.shows("No section holds all these words."));
}

#[test]
fn columns_fit_their_table_and_narrow_ones_are_not_wrapped() {
    assert_eq!(page::share_out(&[50.0, 200.0], 400.0), [50.0, 200.0]);
    assert_eq!(page::share_out(&[1600.0, 100.0, 400.0], 400.0), [200.0, 100.0, 100.0]);
}

#[test]
fn words_match_at_the_start_of_a_word_and_a_heading_ranks_first() {
    assert_eq!(Query::new("a LAY").matches("A layout may delay a play"), [0..1, 19..20, 2..5]);
    assert_eq!(Query::new("cue sheets").hits()[0].spot, BOOK.find("cd-i.md#cue-sheets").unwrap());
}
