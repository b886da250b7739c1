//! Searching all the pages.

use std::cmp::Reverse;
use std::ops::Range;

use super::book::{BOOK, Page, Spot};

/// How much of a long text a result quotes.
const QUOTED_BYTES: usize = 160;
/// Shorter words match only whole words, or they would match everywhere.
const SHORTEST_PREFIX: usize = 3;

/// Words that match in any letter case, at the start of a word.
#[derive(Default, Hash, Debug)]
pub struct Query(Vec<String>);

pub struct Hit {
    pub spot: Spot,
    /// The page, and the section of it.
    pub title: String,
    pub quote: String,
}

fn occurrences<'a>(lower: &'a str, word: &'a str) -> impl Iterator<Item = Range<usize>> {
    let found = lower.match_indices(word).map(|(at, _)| at..at + word.len());
    found.filter(move |found| {
        let is_inside =
            word.starts_with(char::is_alphanumeric) && lower[..found.start].ends_with(char::is_alphanumeric);
        !is_inside
            && (word.len() >= SHORTEST_PREFIX || !lower[found.end..].starts_with(char::is_alphanumeric))
    })
}

impl Query {
    pub fn new(typed: &str) -> Self {
        Self(typed.split_whitespace().map(str::to_ascii_lowercase).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The bytes of `text` that match any of the words.
    pub fn matches(&self, text: &str) -> Vec<Range<usize>> {
        let lower = text.to_ascii_lowercase();
        self.0.iter().flat_map(|word| occurrences(&lower, word)).collect()
    }

    /// How many of the words occur, and whether they do as they were typed.
    fn score(&self, text: &str) -> (usize, bool) {
        let lower = text.to_ascii_lowercase();
        let occurs = |word: &str| occurrences(&lower, word).next().is_some();
        (self.0.iter().filter(|word| occurs(word)).count(), occurs(&self.0.join(" ")))
    }

    /// The sections that hold all the words. Those whose heading does come first, and then those that have
    /// the words closest together.
    pub fn hits(&self) -> Vec<Hit> {
        let mut hits = Vec::new();
        for (index, page) in
            BOOK.pages.iter().enumerate().filter(|(_, page)| page.part.is_some() && !self.is_empty())
        {
            let starts = page.markdown.headings().map(|(_, text)| text);
            let edges: Vec<usize> = starts.chain([page.markdown.texts.len()]).collect();
            hits.extend(
                edges.array_windows().filter_map(|&[start, end]| self.hit_in(index, page, start..end)),
            );
        }
        hits.sort_by_key(|(rank, _)| Reverse(*rank));
        hits.into_iter().map(|(_, hit)| hit).collect()
    }

    fn hit_in(
        &self,
        index: usize,
        page: &Page,
        section: Range<usize>,
    ) -> Option<(impl Ord + Copy + use<>, Hit)> {
        let texts: Vec<&str> =
            page.markdown.texts[section.clone()].iter().map(|text| text.plain.as_str()).collect();
        let title = if section.start == 0 {
            texts[0].to_owned()
        } else {
            format!("{} › {}", page.title(), texts[0])
        };
        let scores = texts.iter().map(|text| self.score(text)).enumerate();
        let (best, closest) = scores.rev().max_by_key(|(_, score)| *score)?;
        if closest.0 == 0 || self.score(&format!("{title} {}", texts.join(" "))).0 < self.0.len() {
            return None;
        }
        // A heading is in the title already, and a cell says little without those after it.
        let quote = self.quote(&texts[best.max(1)..].join(" · "));
        let rank = (self.score(texts[0]).0 == self.0.len(), closest, self.score(&title));
        Some((rank, Hit { spot: Spot { page: index, text: section.start + best }, title, quote }))
    }

    /// Some whole words around the first match.
    fn quote(&self, text: &str) -> String {
        let first = self.matches(text).iter().map(|found| found.start).min().unwrap_or(0);
        let start = text[..first].rmatch_indices(' ').nth(6).map_or(0, |(at, _)| at + 1);
        let mut quote = String::from(if start > 0 { "… " } else { "" });
        for word in text[start..].split_whitespace() {
            if quote.len() > QUOTED_BYTES {
                return quote + "…";
            }
            quote.extend([word, " "]);
        }
        quote
    }
}
