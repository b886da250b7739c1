//! A parse as one node shows it.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::datum::{Blob, Datum, Stretch, StructId};
use super::program::{Program, Ty};
use super::run::{Failure, Machine, Outcome, Parse};
use crate::bytes::{Address, Layer, Result, Source, Span};
use crate::formats::Place;

/// What the node that a layout reads shares with the nodes that it lists.
pub struct Reading {
    pub parse: Parse,
    /// The node that the layout reads, and the field there, if it reads only one.
    home: Address,
    field: String,
    /// The nodes that a link can name, by path in lower case.
    targets: OnceLock<HashMap<String, Address>>,
}

impl Reading {
    pub fn new(parse: Parse, home: &dyn Place, field: &str) -> Arc<Self> {
        Arc::new(Self {
            parse,
            home: home.address().clone(),
            field: field.to_owned(),
            targets: OnceLock::new(),
        })
    }

    /// Links are made later and without a place, so what they can name is noted beforehand.
    pub fn prepare_links(&self, home: &dyn Place) {
        fn add(folder: &dyn Place, prefix: &str, is_own: bool, targets: &mut HashMap<String, Address>) {
            for child in folder.inner() {
                let path = format!("{prefix}{}", child.name().to_lowercase());
                if is_own && child.bytes().is_none() {
                    add(&*child, &format!("{path}/"), is_own, targets);
                }
                targets.insert(path, child.address().clone());
            }
        }
        if has_text_links(&self.parse.program) {
            self.targets.get_or_init(|| {
                let mut targets = HashMap::default();
                home.outer().inspect(|outer| add(*outer, "", false, &mut targets));
                add(home, "", true, &mut targets);
                targets
            });
        }
    }

    pub fn address_of(&self, machine: &Machine, id: StructId) -> Address {
        self.home.at_field([self.field.as_str(), &machine.path_of(id)].join(".").trim_matches('.'))
    }

    pub fn target(&self, name: &str) -> Option<Address> {
        self.targets.get()?.get(&name.to_lowercase()).cloned()
    }
}

fn has_text_links(program: &Program) -> bool {
    let mut links = program.types.iter().flat_map(|ty| &ty.members).filter_map(|member| member.link);
    links.any(|link| program.expressions[link].ty == Ty::Text)
}

pub struct View {
    pub reading: Arc<Reading>,
    /// For a node that the layout lists: its bytes in the parse, and the layer that its offsets count in.
    pub part: Option<(Span, Layer)>,
}

impl View {
    pub fn parse(&self) -> &Parse {
        &self.reading.parse
    }

    pub fn span(&self, machine: &Machine, stretch: Stretch) -> Span {
        self.in_node(machine.span(stretch))
    }

    pub fn in_node(&self, span: Span) -> Span {
        match &self.part {
            Some((own, layer)) if own.contains(&span) => layer.span(span.start - own.start, span.len),
            _ => span,
        }
    }

    /// The bytes that a `data` key stands for.
    pub fn data(&self, machine: &Machine, datum: &Datum) -> Outcome<Span> {
        if let Datum::Bytes(Blob::Made(bytes)) = datum {
            let file = machine.span(Stretch::default());
            return Ok(Layer::derive("computed", bytes.len() as u64, [file], Computed(bytes.clone())).all());
        }
        let none =
            || Failure::in_expression(format!("`data` needs stored bytes, and this is {}", datum.describe()));
        Ok(self.span(machine, machine.extent_of(datum).ok_or_else(none)?))
    }
}

/// Bytes that an expression made. They trace to nothing, but count towards the limits of their file.
#[derive(Hash)]
struct Computed(Arc<[u8]>);

impl Source for Computed {
    fn read_into(&self, start: u64, buffer: &mut [u8]) -> Result<()> {
        buffer.copy_from_slice(&self.0[start as usize..][..buffer.len()]);
        Ok(())
    }
}
