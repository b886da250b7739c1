//! Typing and pasting over bytes.

use egui::{Event, Key};

use crate::bytes::{Error, Result, Severity, Span};
use crate::edit::{Edit, parse_hex};
use crate::ui::editing::Request;
use crate::ui::widgets::VisibleRows;
use crate::ui::{Action, Cx, focus};

#[derive(Default)]
pub struct Typing {
    /// Whether the text column was clicked last, so that letters stand for themselves.
    pub is_in_text: bool,
    /// The offset and first digit of a byte that is half typed.
    pub half: Option<(u64, u8)>,
}

impl Typing {
    /// Writes what was typed or pasted at the `cursor`, and gives how many bytes that was.
    pub fn follow(&mut self, visible: &VisibleRows, cursor: Span, cx: &mut Cx) -> u64 {
        let ctx = &visible.response.ctx;
        let is_dropped =
            ctx.input(|input| input.key_pressed(Key::Escape) || input.key_pressed(Key::Backspace));
        self.half.take_if(|(offset, _)| *offset != cursor.start || is_dropped || !visible.has_keyboard());
        let Some((node, _)) = cx.session.inspected().filter(|_| visible.has_keyboard()) else { return 0 };
        if self.is_in_text {
            focus::claim_letters(ctx);
        }
        let mut bytes = Vec::new();
        for event in ctx.input(|input| input.events.clone()) {
            let entered = match event {
                Event::Text(text) | Event::Paste(text) if self.is_in_text => encoded(&text),
                Event::Text(text) => Ok(self.pair_up(&text, cursor.start + bytes.len() as u64)),
                Event::Paste(text) => parse_hex(&text),
                _ => continue,
            };
            match entered {
                Ok(entered) => bytes.extend(entered),
                Err(error) => {
                    cx.act(Action::Notify(Severity::Warning, format!("Nothing was changed: {error}")));
                    return 0;
                }
            }
        }
        let (count, node) = (bytes.len() as u64, node.clone());
        if count > 0 {
            cx.act(Action::Edit(Request::add(move |progress| Edit::bytes(&node, &cursor, bytes, progress))));
        }
        count
    }

    /// The bytes that these digits complete. Other letters are left to be commands.
    fn pair_up(&mut self, digits: &str, start: u64) -> Vec<u8> {
        let mut bytes = Vec::new();
        for digit in digits.chars().filter_map(|letter| letter.to_digit(16)) {
            match self.half.take() {
                Some((_, high)) => bytes.push(high << 4 | digit as u8),
                None => self.half = Some((start + bytes.len() as u64, digit as u8)),
            }
        }
        bytes
    }
}

fn encoded(text: &str) -> Result<Vec<u8>> {
    let (bytes, _, has_others) = encoding_rs::WINDOWS_1252.encode(text);
    let refusal = || Error::usage("the text column takes Latin-1. Type other text into its field");
    (!has_others).then(|| bytes.into_owned()).ok_or_else(refusal)
}
