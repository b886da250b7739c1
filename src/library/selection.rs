//! Any bytes of a node as a file of their own, at an address like `game.z64/@0x1A40+300`.
//!
//! After the `@` comes what would follow a `#`. With no length, the file ends where its format says, or else
//! where the bytes do.

use crate::asset::Settings;
use crate::bytes::{Error, Fragment, Layer, Result, Span};
use crate::formats::{Entry, Registry, signatures};
use crate::jobs::Progress;
use crate::library::{Detail, Document, Node};

const MARK: char = '@';

impl Node {
    /// The bytes as a file below this node. They lie in its own layer, or in one that its fields lie in.
    pub fn open_bytes(&self, span: &Span) -> Result<Self> {
        let name = self.name_for_bytes(span.start, Some(span.len), &span.layer);
        self.unlisted_child(&name, || Ok(Entry::file(&name, span.to_layer(&name))))
    }

    /// The last segment of the address of [`Node::open_bytes`].
    pub fn name_for_bytes(&self, start: u64, len: Option<u64>, layer: &Layer) -> String {
        let len = len.map(|len| format!("+{len}")).unwrap_or_default();
        let layer =
            if self.bytes() == Some(layer) { String::new() } else { format!("{MARK}{}", layer.name()) };
        format!("{MARK}{start:#X}{len}{layer}")
    }

    /// The file that `name` stands for, if it has the form of such a name.
    pub fn open_named_bytes(&self, name: &str) -> Result<Option<Self>> {
        let Some(Fragment::Bytes { start, len, layer }) = name.strip_prefix(MARK).map(Fragment::parse) else {
            return Ok(None);
        };
        let progress = Progress::default();
        let found = match &layer {
            // Only fields tell which layers there are, whatever the library is otherwise asked to record.
            Some(name) => {
                let document = Document::decode(self, Detail::Fields, &Settings::new(), &progress)?;
                document.fields.layers().find(|it| it.name() == name).cloned()
            }
            None => self.bytes().cloned(),
        };
        let rest = self.span_in(found, layer.as_deref(), start, u64::MAX)?;
        let has_len = name[1..].split(MARK).next().is_some_and(|range| range.contains('+'));
        if has_len && len > rest.len {
            let message =
                format!("{} has only {} bytes from {start:#X} on, not {len}", self.address(), rest.len);
            return Err(Error::usage(message));
        }
        let span =
            if has_len { rest.sub(0, len) } else { measured(rest, self.library().registry(), &progress)? };
        self.open_bytes(&span).map(Some)
    }
}

fn measured(rest: Span, registry: &Registry, progress: &Progress) -> Result<Span> {
    let head = rest.sub(0, rest.len.min(signatures::HEAD_BYTES as u64)).read()?;
    let found = signatures::Signatures::of(registry).file_at(&head, || rest.clone(), progress)?;
    Ok(found.filter(|span| span.start == rest.start).unwrap_or(rest))
}
