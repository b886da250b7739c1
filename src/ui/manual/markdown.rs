//! The parts of Markdown that the manual uses, as plain data.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use crate::library::DEMO;

/// Blocks name their texts by index, so that a link or a search can lead to any paragraph or cell.
#[derive(Default)]
pub struct Markdown {
    pub blocks: Vec<Block>,
    pub texts: Vec<Text>,
}

pub enum Block {
    Heading(HeadingLevel, usize),
    Paragraph(usize),
    /// Of a list, with its number if it has one.
    Item(Option<u64>, usize),
    Code(usize),
    /// The first row holds the headings.
    Table(Vec<Vec<usize>>),
    Picture {
        link: String,
        caption: usize,
    },
}

#[derive(Default)]
pub struct Text {
    pub plain: String,
    pub runs: Vec<Run>,
}

pub struct Run {
    /// In [`Text::plain`].
    pub bytes: Range<usize>,
    pub style: Style,
}

#[derive(Clone, Default, PartialEq)]
pub struct Style {
    pub is_strong: bool,
    pub is_italic: bool,
    pub is_code: bool,
    pub link: Option<String>,
}

impl Text {
    pub fn of(plain: &str) -> Self {
        let mut text = Self::default();
        text.push(plain, &Style::default());
        text
    }

    fn push(&mut self, piece: &str, style: &Style) {
        let start = self.plain.len();
        self.plain += piece;
        match self.runs.last_mut().filter(|last| last.style == *style) {
            Some(last) => last.bytes.end = self.plain.len(),
            None => self.runs.push(Run { bytes: start..self.plain.len(), style: style.clone() }),
        }
    }

    /// The anchor that GitHub gives a heading.
    pub fn anchor(&self) -> String {
        let kept = self.plain.chars().filter(|it| it.is_alphanumeric() || matches!(it, ' ' | '-' | '_'));
        kept.flat_map(char::to_lowercase).map(|it| if it == ' ' { '-' } else { it }).collect()
    }
}

impl Markdown {
    pub fn parse(source: &str) -> Self {
        let mut builder = Builder::default();
        for event in Parser::new_ext(source, Options::ENABLE_TABLES) {
            builder.take(event);
        }
        builder.done
    }

    pub fn headings(&self) -> impl Iterator<Item = (HeadingLevel, usize)> {
        self.blocks.iter().filter_map(|block| match block {
            Block::Heading(level, text) => Some((*level, *text)),
            _ => None,
        })
    }
}

#[derive(Default)]
struct Builder {
    done: Markdown,
    text: Text,
    style: Style,
    /// The number of the next item, in a list that has numbers.
    number: Option<u64>,
    is_in_item: bool,
    picture: String,
    rows: Vec<Vec<usize>>,
}

impl Builder {
    fn take(&mut self, event: Event) {
        match event {
            Event::Text(piece) => self.text.push(&piece, &self.style),
            Event::Code(code) => {
                let address = Some(code.to_string()).filter(|it| is_demo_address(it));
                let link = self.style.link.clone().or(address);
                self.text.push(&code, &Style { is_code: true, link, ..self.style });
            }
            Event::SoftBreak | Event::HardBreak => self.text.push(" ", &self.style),
            Event::InlineHtml(tag) => self.style.is_code = &*tag == "<kbd>",
            Event::Start(Tag::Strong) => self.style.is_strong = true,
            Event::End(TagEnd::Strong) => self.style.is_strong = false,
            Event::Start(Tag::Emphasis) => self.style.is_italic = true,
            Event::End(TagEnd::Emphasis) => self.style.is_italic = false,
            Event::Start(Tag::Link { dest_url, .. }) => self.style.link = Some(dest_url.into_string()),
            Event::End(TagEnd::Link) => self.style.link = None,
            Event::Start(Tag::Image { dest_url, .. }) => self.picture = dest_url.into_string(),
            Event::End(TagEnd::Image) => {
                let link = std::mem::take(&mut self.picture);
                self.end_block(|caption| Block::Picture { link, caption });
            }
            Event::Start(Tag::List(first)) => self.number = first,
            Event::Start(Tag::Item) => self.is_in_item = true,
            Event::End(TagEnd::Item) => {
                let number = self.number;
                (self.number, self.is_in_item) = (number.map(|it| it + 1), false);
                self.end_block(|text| Block::Item(number, text));
            }
            Event::End(TagEnd::Paragraph) if !self.is_in_item && !self.text.plain.is_empty() => {
                self.end_block(Block::Paragraph);
            }
            Event::End(TagEnd::Heading(level)) => self.end_block(|text| Block::Heading(level, text)),
            Event::End(TagEnd::CodeBlock) => {
                let source = std::mem::take(&mut self.text).plain;
                self.text = code_with_links(source.trim_end());
                self.end_block(Block::Code);
            }
            Event::Start(Tag::TableHead | Tag::TableRow) => self.rows.push(Vec::new()),
            Event::End(TagEnd::TableCell) => {
                let cell = self.end_text();
                self.rows.last_mut().into_iter().for_each(|row| row.push(cell));
            }
            Event::End(TagEnd::Table) => self.done.blocks.push(Block::Table(std::mem::take(&mut self.rows))),
            _ => {}
        }
    }

    fn end_text(&mut self) -> usize {
        self.done.texts.push(std::mem::take(&mut self.text));
        self.done.texts.len() - 1
    }

    fn end_block(&mut self, block: impl FnOnce(usize) -> Block) {
        let text = self.end_text();
        self.done.blocks.push(block(text));
    }
}

/// The demo's addresses in an example are links.
fn code_with_links(source: &str) -> Text {
    let mut text = Text::default();
    for piece in source.split_inclusive([' ', '\'', '\n']) {
        let word = piece.trim_end_matches([' ', '\'', '\n']);
        let link = is_demo_address(word).then(|| word.to_owned());
        text.push(word, &Style { link, ..Style::default() });
        text.push(&piece[word.len()..], &Style::default());
    }
    text.runs.retain(|run| !run.bytes.is_empty());
    text
}

pub fn is_demo_address(word: &str) -> bool {
    word.starts_with(DEMO) && !word.contains(' ')
}
