//! The tree as text again, in block style.

use std::fmt;

use super::{Node, Value};

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}

impl Node {
    fn is_block(&self) -> bool {
        self.list().is_ok_and(|items| !items.is_empty()) || self.entries().is_ok_and(|it| !it.is_empty())
    }

    /// The first line is indented already.
    fn write(&self, f: &mut fmt::Formatter<'_>, indent: usize) -> fmt::Result {
        let margin = |index: usize| if index == 0 { 0 } else { indent };
        match &self.value {
            Value::List(items) if self.is_block() => {
                items.iter().enumerate().try_for_each(|(index, item)| {
                    write!(f, "{:1$}- ", "", margin(index))?;
                    item.write(f, indent + 2)
                })
            }
            Value::Map(entries) if self.is_block() => {
                entries.iter().enumerate().try_for_each(|(index, it)| {
                    let is_word =
                        it.key.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
                    write!(
                        f,
                        "{:1$}{key}:",
                        "",
                        margin(index),
                        key = scalar(&it.key, is_word && it.key != "null")
                    )?;
                    if it.node.is_block() { write!(f, "\n{:1$}", "", indent + 2) } else { f.write_str(" ") }?;
                    it.node.write(f, indent + 2)
                })
            }
            Value::List(_) => f.write_str("[]\n"),
            Value::Map(_) => f.write_str("{}\n"),
            Value::Null => f.write_str("null\n"),
            Value::Scalar { text, is_plain } => writeln!(f, "{}", scalar(text, *is_plain)),
        }
    }
}

/// A JSON string is a YAML string too.
fn scalar(text: &str, is_plain: bool) -> String {
    let is_safe = is_plain && !matches!(text, "" | "-" | "?") && !text.contains('\n') && !text.ends_with(':');
    if is_safe { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}
