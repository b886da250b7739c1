//! `show`

use std::num::NonZeroUsize;
use std::process::ExitCode;

use super::args::{SetArgs, address, open};
use super::output::{Stdout, plain, warn, with_progress};
use crate::asset::{Control, OptionSpec};
use crate::bytes::{Children, Field, Layer, Result, Role};
use crate::export::fields::Report;
use crate::library::{Detail, Spot};
use crate::workbench::notes::{Placed, Store, TypeNames};

const USUAL_DEPTH: usize = 3;
const USUAL_ELEMENTS: usize = 8;
const LONGEST_VALUE: usize = 100;

/// Print a node's summary, options, problems and fields
#[derive(clap::Args)]
#[command(after_help = "Examples:
  assetscope show demo:/kohan/unit.tgr
  assetscope show 'demo:/kohan/unit.tgr#frames[3].rows[12]'
  assetscope show demo:/kohan/base.tgw#0x1024 --json")]
pub struct Show {
    /// A node, a field or an offset
    #[arg(value_parser = address(), value_hint = clap::ValueHint::AnyPath)]
    address: String,
    /// How many levels of fields to print [default: 3, or all with --all or --json]
    #[arg(short, long, value_name = "N")]
    depth: Option<NonZeroUsize>,
    /// Print every element of long arrays
    #[arg(short, long)]
    all: bool,
    #[command(flatten)]
    set: SetArgs,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Show {
    pub fn run(self) -> Result<ExitCode> {
        let (node, fragment) = open(&self.address, Detail::Fields)?;
        let spot = with_progress("Decoding", |it| node.spot(fragment.as_ref(), &self.set.settings(), it))?;
        let document = &spot.document;
        self.set.check(&spot.node, document)?;
        let usual_depth = if self.all || self.json { usize::MAX } else { USUAL_DEPTH };
        let depth = self.depth.map_or(usual_depth, NonZeroUsize::get);
        let only = spot.field_text().zip(spot.field.as_ref().and_then(|path| document.fields.get(path)));
        let mut out = Stdout::new();
        out.fail_if(!spot.node.failures(document).is_empty());
        if self.json {
            let mut report = Report::new(&spot.node, document);
            (report.only, report.depth) = (only, depth);
            out.json(&report)?;
        } else {
            let names = Names::of(&spot);
            print_summary(&spot, &names, &mut out)?;
            let elements = if self.all { usize::MAX } else { USUAL_ELEMENTS };
            let mut tree =
                Tree { out: &mut out, names: &names, layer: document.bytes.clone(), depth, elements };
            match only {
                Some((path, field)) => tree.heading().and_then(|()| tree.field(&path, &path, &field, 0))?,
                None if document.fields.roots().len() == 0 => {}
                None => tree.heading().and_then(|()| tree.fields("", &document.fields.roots(), 0))?,
            }
        }
        out.finish(false)
    }
}

/// What the user has called the node and its parts.
#[derive(Default)]
struct Names {
    own: Vec<Placed>,
    of_type: TypeNames,
}

impl Names {
    fn of(Spot { node, .. }: &Spot) -> Self {
        let Ok(store) = Store::of_user() else { return Self::default() };
        let found = store.load().and_then(|notes| {
            let mut own = notes.on(node, &crate::jobs::Progress::default())?;
            own.retain(|placed| !placed.note.name.is_empty() && !placed.is_adrift);
            Ok(Self { own, of_type: notes.names_for(node.type_name()) })
        });
        found
            .inspect_err(|error| warn(format_args!("names from notes are not shown: {error}")))
            .unwrap_or_default()
    }

    fn of_field(&self, path: &str) -> Option<&str> {
        let own =
            self.own.iter().find(|it| it.field.is_some() && it.note.place.field.as_deref() == Some(path));
        own.map(|it| &it.note)
            .or_else(|| self.of_type.get(path))
            .map(|note| note.name.as_str())
            .filter(|name| !name.is_empty())
    }

    /// A line for each name that stands for no whole field.
    fn listed(&self) -> Vec<String> {
        let others = self.own.iter().filter(|placed| placed.field.is_none()).map(|placed| &placed.note);
        others
            .map(|note| match note.place.label() {
                place if place.is_empty() => format!("  {}", note.name),
                place => format!("  {}: {place}", note.name),
            })
            .collect()
    }
}

fn print_summary(Spot { node, document, .. }: &Spot, names: &Names, out: &mut Stdout) -> Result<()> {
    let caption = node.caption().map(|caption| format!(" ({caption})")).unwrap_or_default();
    let size = node.size().map(|size| format!(", {size} bytes")).unwrap_or_default();
    let mut lines = vec![format!("{}{caption}: {}, {}{size}", node.address(), node.kind(), node.type_name())];
    let facts = &document.remarks.facts;
    let width = facts.iter().map(|fact| fact.label.chars().count()).max().unwrap_or(0);
    lines.extend(facts.iter().map(|fact| {
        let outcome = fact.passed.map_or("", |passed| if passed { " (passed)" } else { " (FAILED)" });
        format!("  {:width$}  {}{outcome}", fact.label, fact.value)
    }));
    let options = document.remarks.options.iter().map(describe_option).collect();
    let problems =
        document.problems.iter().map(|it| format!("  {}: {}", it.severity, it.with_code())).collect();
    for (title, section) in
        [("Your names", names.listed()), ("Options (--set)", options), ("Problems", problems)]
    {
        let section: Vec<String> = section;
        if !section.is_empty() {
            lines.extend([String::new(), title.to_owned()].into_iter().chain(section));
        }
    }
    if node.is_branch() {
        lines.extend([
            String::new(),
            "What it holds has not been checked; `assetscope check` does that.".to_owned(),
        ]);
    }
    lines.iter().try_for_each(|line| writeln!(out, "{}", plain(line)))
}

fn describe_option(option: &OptionSpec) -> String {
    let values = match &option.control {
        Control::Switch => "on, off".to_owned(),
        Control::Number(range) => format!("{} to {}", range.start(), range.end()),
        Control::Choice(choices) => {
            let choices = choices.iter().map(|it| match it.label.eq_ignore_ascii_case(&it.value) {
                true => it.value.clone(),
                false => format!("{} ({})", it.value, it.label),
            });
            choices.collect::<Vec<_>>().join(", ")
        }
    };
    let guess = if option.is_guess { ", a guess" } else { "" };
    format!("  {}={}  {}{guess}: {values}", option.key, option.value, option.label)
}

struct Tree<'a> {
    out: &'a mut Stdout,
    names: &'a Names,
    /// The one that the last offset counted in.
    layer: Option<Layer>,
    depth: usize,
    elements: usize,
}

impl Tree<'_> {
    fn heading(&mut self) -> Result<()> {
        writeln!(self.out, "\n{:>10} {:>9}  {:7} field", "offset", "size", "type")
    }

    fn fields(&mut self, parent: &str, fields: &Children, level: usize) -> Result<()> {
        for (index, field) in fields.iter().enumerate() {
            if index >= self.elements && field.name.text().is_none() && index + 1 < fields.len() {
                return self.remark(level, &format!("… {} more (--all prints them)", fields.len() - index));
            }
            let name = fields.segment(index).unwrap_or_else(|| field.name.clone());
            let mut path = parent.to_owned();
            name.append_to(&mut path);
            self.field(&path, &name.to_string(), &field, level)?;
        }
        Ok(())
    }

    fn field(&mut self, path: &str, name: &str, field: &Field, level: usize) -> Result<()> {
        let Field { span, storage, .. } = field;
        if span.len > 0 && self.layer.replace(span.layer.clone()).as_ref() != Some(&span.layer) {
            self.remark(level, &format!("(offsets in {})", span.layer.name()))?;
        }
        let is_open = level + 1 < self.depth;
        let mut line = format!("{:1$}{name}", "", level * 2);
        line.extend(self.names.of_field(path).map(|given| format!(" {given:?}")));
        match field.summary() {
            value if value.is_empty() => line += if field.has_children() && !is_open { " …" } else { "" },
            value if value.chars().count() > LONGEST_VALUE => line += &format!(" = {value:.LONGEST_VALUE$}…"),
            value => line += &format!(" = {value}"),
        }
        line += if field.role == Role::Guess { "  (guess)" } else { "" };
        line.extend(field.link.iter().map(|link| format!("  → {link}")));
        writeln!(self.out, "{:>#10X} {:>9}  {storage:7} {}", span.start, span.len, plain(&line))?;
        if is_open { self.fields(path, &field.children(), level + 1) } else { Ok(()) }
    }

    fn remark(&mut self, level: usize, text: &str) -> Result<()> {
        writeln!(self.out, "{:1$}{text}", "", 30 + level * 2, text = plain(text))
    }
}
