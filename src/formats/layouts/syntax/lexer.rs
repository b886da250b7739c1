//! An expression's text as tokens.

use super::Mistake;

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    Integer(i128),
    Float(f64),
    Text(String),
    /// `f"`. The parser reads the rest, since expressions lie inside it.
    TemplateStart,
    /// A name, a keyword or a sign.
    Word(&'a str),
    End,
}

const SIGNS: [&str; 9] = ["==", "!=", "<=", ">=", "<<", ">>", "::", "&&", "||"];

#[derive(Clone)]
pub struct Lexer<'a> {
    pub text: &'a str,
    pub offset: usize,
}

/// A whole number in any of Kaitai's notations, with a sign or without.
pub fn integer(text: &str) -> Option<i128> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let (radix, digits) = match digits.get(..2) {
        Some("0x" | "0X") => (16, &digits[2..]),
        Some("0o" | "0O") => (8, &digits[2..]),
        Some("0b" | "0B") => (2, &digits[2..]),
        _ if digits.starts_with('_') => return None,
        _ => (10, digits),
    };
    let magnitude = u64::from_str_radix(&digits.replace('_', ""), radix).ok()?;
    Some(sign * i128::from(magnitude))
}

fn is_word_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

impl<'a> Lexer<'a> {
    pub fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    fn take(&mut self, len: usize) -> &'a str {
        self.offset += len;
        &self.text[self.offset - len..self.offset]
    }

    fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest().find(|letter| !is_wanted(letter)).unwrap_or(self.rest().len()))
    }

    fn letter(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|letter| self.offset += letter.len_utf8())
    }

    pub fn skip_space(&mut self) {
        self.take_while(char::is_whitespace);
    }

    pub fn next(&mut self) -> Result<Token<'a>, Mistake> {
        self.skip_space();
        let (start, rest) = (self.offset, self.rest());
        Ok(match rest.as_bytes() {
            [] => Token::End,
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number()?,
            [b'f', b'"', ..] => {
                self.take(2);
                Token::TemplateStart
            }
            [b'"', ..] => {
                self.take(1);
                Token::Text(self.quoted(&['"'])?.0)
            }
            [b'\'', ..] => {
                let unclosed = || (start, "this text has no closing '".to_owned());
                let text = self.take(rest[1..].find('\'').ok_or_else(unclosed)? + 2);
                Token::Text(text[1..text.len() - 1].to_owned())
            }
            _ if rest.starts_with(is_word_letter) => Token::Word(self.take_while(is_word_letter)),
            _ if SIGNS.iter().any(|sign| rest.starts_with(sign)) => Token::Word(self.take(2)),
            _ => Token::Word(self.take(rest.ceil_char_boundary(1))),
        })
    }

    fn number(&mut self) -> Result<Token<'a>, Mistake> {
        let start = self.offset;
        let whole = self.take_while(is_word_letter);
        let is_decimal = !whole.contains(['x', 'X']);
        // In `1.to_s` the dot starts a method.
        let after_dot = self.rest().strip_prefix('.');
        if is_decimal && after_dot.is_some_and(|it| !it.starts_with(|c: char| c.is_alphabetic() || c == '_'))
        {
            self.take(1);
            self.take_while(is_word_letter);
        }
        if is_decimal && self.text[..self.offset].ends_with(['e', 'E']) && self.rest().starts_with(['+', '-'])
        {
            self.take(1);
            self.take_while(is_word_letter);
        }
        let text = &self.text[start..self.offset];
        let is_float = is_decimal && text.contains(['.', 'e', 'E']);
        let token =
            if is_float { text.parse().ok().map(Token::Float) } else { integer(text).map(Token::Integer) };
        token.ok_or_else(|| (start, format!("`{text}` is not a number that fits 64 bits")))
    }

    /// Text with escapes up to one of `ends`, and which of them it was.
    pub fn quoted(&mut self, ends: &[char]) -> Result<(String, char), Mistake> {
        let (start, mut text) = (self.offset, String::new());
        loop {
            match self.letter() {
                None => return Err((start.saturating_sub(1), "this text has no closing \"".to_owned())),
                Some('\\') => {
                    let unknown = (self.offset - 1, "this is not an escape that the language has".to_owned());
                    text.push(self.escape().ok_or(unknown)?);
                }
                Some(letter) if ends.contains(&letter) => return Ok((text, letter)),
                Some(letter) => text.push(letter),
            }
        }
    }

    fn escape(&mut self) -> Option<char> {
        let octal = self.take_while(|letter| letter.is_digit(8));
        if !octal.is_empty() {
            return char::from_u32(u32::from_str_radix(octal, 8).ok()?);
        }
        Some(match self.letter()? {
            'a' => '\x07',
            'b' => '\x08',
            't' => '\t',
            'n' => '\n',
            'v' => '\x0B',
            'f' => '\x0C',
            'r' => '\r',
            'e' => '\x1B',
            'u' => {
                let code = u32::from_str_radix(self.rest().get(..4)?, 16).ok()?;
                self.take(4);
                char::from_u32(code)?
            }
            letter @ ('\'' | '"' | '\\') => letter,
            _ => return None,
        })
    }
}
