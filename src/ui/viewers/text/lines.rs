//! Cutting a text into rows, and searching it. Positions count characters.

use std::ops::Range;

const TAB_COLUMNS: usize = 4;
const MOST_MATCHES: usize = 100_000;

/// One row on screen, with its line end if it has one.
#[derive(Debug, PartialEq)]
pub struct Row {
    pub bytes: Range<usize>,
    pub first_character: usize,
    /// Counted from 1.
    pub line: usize,
}

/// Lines end with LF, CR LF or, as on OS-9, CR alone. Long ones break after a space where they can.
pub fn wrap(text: &str, columns: usize) -> Vec<Row> {
    let mut rows = Vec::new();
    let (mut start, mut first_character, mut line) = (0, 0, 1);
    while start < text.len() {
        let rest = &text[start..];
        let (mut width, mut after_space, mut end, mut ends_line) = (0, None, rest.len(), false);
        for (at, character) in rest.char_indices() {
            if matches!(character, '\n' | '\r') {
                (end, ends_line) = (at + if rest[at..].starts_with("\r\n") { 2 } else { 1 }, true);
                break;
            }
            width += if character == '\t' { TAB_COLUMNS } else { 1 };
            if width > columns && at > 0 {
                end = after_space.unwrap_or(at);
                break;
            }
            after_space = if character == ' ' { Some(at + 1) } else { after_space };
        }
        rows.push(Row { bytes: start..start + end, first_character, line });
        first_character += rest[..end].chars().count();
        (start, line) = (start + end, line + usize::from(ends_line));
    }
    rows
}

/// Where `needle` occurs, whatever its letter case.
pub fn find(text: &str, needle: &str) -> Vec<Range<usize>> {
    // One character for one, so that positions carry over.
    let fold = |text: &str| text.chars().map(|it| it.to_lowercase().next().unwrap_or(it)).collect::<String>();
    let (text, needle) = (fold(text), fold(needle));
    let (len, mut byte, mut character) = (needle.chars().count(), 0, 0);
    let matches = text.match_indices(&needle).take(if len == 0 { 0 } else { MOST_MATCHES }).map(|(at, _)| {
        character += text[std::mem::replace(&mut byte, at)..at].chars().count();
        character..character + len
    });
    matches.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_end_at_every_kind_of_line_end_and_wrap_at_spaces() {
        let text = "é\r\nb\rone two\n\nunbroken";
        let rows: Vec<_> =
            wrap(text, 5).into_iter().map(|row| (&text[row.bytes], row.first_character, row.line)).collect();
        let expected = [
            ("é\r\n", 0, 1),
            ("b\r", 3, 2),
            ("one ", 5, 3),
            ("two\n", 9, 3),
            ("\n", 13, 4),
            ("unbro", 14, 5),
            ("ken", 19, 5),
        ];
        assert_eq!(rows, expected);
    }

    #[test]
    fn matches_ignore_case_and_count_characters() {
        assert_eq!(find("Été, ÉTÉ", "été"), [0..3, 5..8]);
        assert!(find("any", "").is_empty());
    }
}
