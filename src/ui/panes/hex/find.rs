//! Finding the next or previous bytes or text in the layer on show.

use std::ops::Range;

use egui::Ui;
use memchr::memmem;

use crate::bytes::{Error, Layer, Result, Severity};
use crate::jobs::Progress;
use crate::ui::task::Task;
use crate::ui::theme::Icon;
use crate::ui::{Action, Cx, widgets};

const BLOCK_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub struct Finder {
    query: String,
    is_text: bool,
    search: Option<Task<Option<Range<u64>>>>,
}

impl Finder {
    /// Draws from right to left, and gives what was found when a search ends.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        layer: &Layer,
        from: Option<u64>,
        focus: bool,
        cx: &mut Cx,
    ) -> Option<Range<u64>> {
        if let Some(search) = &self.search {
            widgets::progress_ui(ui, "Finding", search.progress());
        }
        widgets::icon_toggle(ui, Icon::Type, "Find text instead of hex", &mut self.is_text);
        let hint = if self.is_text { "Find text" } else { "Find hex" };
        let input = widgets::input(ui, &mut self.query, hint, 90.0)
            .on_hover_text("Enter finds the next, Shift+Enter the previous");
        if focus {
            widgets::focus_and_select_all(&input, &self.query);
        }
        if widgets::submitted(ui, &input) && !self.query.is_empty() {
            input.request_focus();
            let (needle, layer, backwards) =
                (self.needle(), layer.clone(), ui.input(|input| input.modifiers.shift));
            self.search = Some(Task::spawn(ui.ctx(), move |progress| {
                find(&layer, &needle?, from, backwards, progress)
            }));
        }
        let message = match Task::finish(&mut self.search)? {
            Ok(Some(found)) => return Some(found),
            Ok(None) => format!("{} is not in {}.", self.query, layer.name()),
            Err(error) => error.to_string(),
        };
        cx.act(Action::Notify(Severity::Note, message));
        None
    }

    fn needle(&self) -> Result<Vec<u8>> {
        if self.is_text {
            let (bytes, _, has_others) = encoding_rs::WINDOWS_1252.encode(&self.query);
            let refusal = || Error::usage("Only Latin-1 text can be looked for.");
            return (!has_others).then(|| bytes.into_owned()).ok_or_else(refusal);
        }
        let digits: String = self.query.replace("0x", "").split([' ', ',']).collect();
        let refusal = || Error::usage("Type pairs of hex digits, such as 46 4F, or switch to text.");
        hex::decode(digits).ok().filter(|bytes| !bytes.is_empty()).ok_or_else(refusal)
    }
}

/// The nearest match that starts after `from`, or before it, going round at the end.
fn find(
    layer: &Layer,
    needle: &[u8],
    from: Option<u64>,
    backwards: bool,
    progress: &Progress,
) -> Result<Option<Range<u64>>> {
    let (len, overlap) = (needle.len() as u64, needle.len() as u64 - 1);
    let split = from.map_or(0, |from| from + u64::from(!backwards));
    let blocks_of = |starts: Range<u64>| {
        starts.clone().step_by(BLOCK_BYTES as usize).map(move |at| at..starts.end.min(at + BLOCK_BYTES))
    };
    let mut blocks: Vec<Range<u64>> = blocks_of(split..layer.len()).chain(blocks_of(0..split)).collect();
    if backwards {
        blocks.reverse();
    }
    progress.expect(blocks.len() as u64);
    for starts in blocks {
        progress.check()?;
        let bytes = layer.span(starts.start, starts.end - starts.start + overlap).clipped().read()?;
        if let Some(at) = if backwards { memmem::rfind(&bytes, needle) } else { memmem::find(&bytes, needle) }
        {
            return Ok(Some(starts.start + at as u64..starts.start + at as u64 + len));
        }
        progress.advance(1);
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_crosses_blocks_and_goes_round() {
        let mut bytes = vec![0; 2 * BLOCK_BYTES as usize];
        let (first, second) = (10, BLOCK_BYTES - 1);
        [first, second].iter().for_each(|at| bytes[*at as usize..][..3].copy_from_slice(b"abc"));
        let layer = Layer::of_bytes("file", bytes);
        let start = |from, backwards| {
            find(&layer, b"abc", from, backwards, &Progress::default()).unwrap().unwrap().start
        };
        assert_eq!([None, Some(first), Some(second)].map(|from| start(from, false)), [first, second, first]);
        assert_eq!([None, Some(first), Some(second)].map(|from| start(from, true)), [second, second, first]);
    }
}
