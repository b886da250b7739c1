//! The pages that are embedded in the program, and where their links lead.

use std::sync::LazyLock;

use include_dir::{Dir, include_dir};

use super::markdown::{Markdown, is_demo_address};
use crate::formats::layouts::SHIPPED;
use crate::library::Node;

static DOCS: Dir = include_dir!("$CARGO_MANIFEST_DIR/docs");
const FOLDER: &str = "docs/";
pub const FIRST_STEPS: &str = "first-steps.md";
const LAYOUTS: &str = "layouts.md";
/// Bytes that nothing recognises are where the guide to layouts starts.
const UNKNOWN_BYTES: &str = "layouts-guide.md";

/// The order of the contents. A page that is in no part describes formats, and goes into the empty one.
const PARTS: [(&str, &[&str]); 5] = [
    ("Start", &["../README.md", FIRST_STEPS, "window.md", "scenes.md", "command-line.md", "exports.md"]),
    ("Research and modding", &["workbench.md", "guide.md", LAYOUTS, UNKNOWN_BYTES, "editing.md"]),
    ("Games and formats", &[]),
    ("Reference", &["files.md", "reports.md", "limits.md", "performance.md"]),
    ("The code", &["architecture.md", "../CONTRIBUTING.md"]),
];

pub static BOOK: LazyLock<Book> = LazyLock::new(Book::read);

pub struct Book {
    pub pages: Vec<Page>,
}

pub struct Page {
    /// From the top of the repository, which is what its links count on.
    pub path: String,
    /// `None` for a file that pages link to, and the contents leave out.
    pub part: Option<&'static str>,
    pub markdown: Markdown,
}

/// A text on a page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spot {
    pub page: usize,
    pub text: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Target {
    Spot(Spot),
    Demo(String),
    Web(String),
}

/// Where `link` leads from the file at `from`.
fn joined(from: &str, link: &str) -> String {
    let mut names: Vec<&str> = from.split('/').collect();
    names.pop();
    for name in link.split('/') {
        if name == ".." { _ = names.pop() } else { names.push(name) }
    }
    names.join("/")
}

impl Page {
    pub fn title(&self) -> &str {
        self.markdown.texts.first().map_or(&self.path, |heading| &heading.plain)
    }

    /// The file of a picture that it shows.
    pub fn picture(&self, link: &str) -> Option<&'static [u8]> {
        Some(DOCS.get_file(joined(&self.path, link).strip_prefix(FOLDER)?)?.contents())
    }
}

impl Book {
    fn read() -> Self {
        let named = |file: &'static include_dir::File| file.path().to_str().zip(file.contents_utf8());
        let outside = [
            ("../README.md", include_str!("../../../README.md")),
            ("../CONTRIBUTING.md", include_str!("../../../CONTRIBUTING.md")),
        ];
        let mut sources: Vec<_> = DOCS.files().filter_map(named).chain(outside).collect();
        let place = |name: &str| {
            let listed = |(part, (_, names)): (usize, &(&str, &[&str]))| {
                Some((part, names.iter().position(|it| *it == name)?))
            };
            let unlisted = || (PARTS.iter().position(|(_, names)| names.is_empty()).unwrap_or(0), 0);
            PARTS.iter().enumerate().find_map(listed).unwrap_or_else(unlisted)
        };
        sources.sort_by_key(|(name, _)| (place(name), *name));
        let pages = sources.into_iter().map(|(name, source)| Page {
            path: joined(FOLDER, name),
            part: Some(PARTS[place(name).0].0),
            markdown: Markdown::parse(source),
        });
        let layouts = SHIPPED.files().filter_map(named).map(|(name, source)| Page {
            path: format!("assets/layouts/{name}"),
            part: None,
            markdown: Markdown::parse(&format!("# `{name}`\n```\n{source}\n```")),
        });
        Self { pages: pages.chain(layouts).collect() }
    }

    /// A link as the pages in `docs` write it.
    pub fn find(&self, link: &str) -> Option<Spot> {
        self.find_from(FOLDER, link)
    }

    fn find_from(&self, from: &str, link: &str) -> Option<Spot> {
        let (file, anchor) = link.split_once('#').map_or((link, None), |(file, anchor)| (file, Some(anchor)));
        let path = if file.is_empty() { from.to_owned() } else { joined(from, file) };
        let page = self.pages.iter().position(|page| page.path == path)?;
        let markdown = &self.pages[page].markdown;
        let is_named = |text: &usize| anchor.is_none_or(|it| markdown.texts[*text].anchor() == it);
        Some(Spot { page, text: markdown.headings().map(|(_, text)| text).find(is_named)? })
    }

    pub fn follow(&self, from: &Page, link: &str) -> Option<Target> {
        match link {
            _ if is_demo_address(link) => Some(Target::Demo(link.to_owned())),
            _ if link.starts_with("https://") => Some(Target::Web(link.to_owned())),
            _ => self.find_from(&from.path, link).map(Target::Spot),
        }
    }

    /// Where a node is explained. It may have to be recognised first.
    pub fn about(&self, node: &Node) -> Option<Spot> {
        self.find(match node.format() {
            _ if node.has_layout() => LAYOUTS,
            Some(format) => format.page?,
            None if node.is_folder() => FIRST_STEPS,
            None => UNKNOWN_BYTES,
        })
    }
}
