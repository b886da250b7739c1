//! Layouts that explain single fields of a built-in format.

use std::sync::Arc;

use super::content::{arguments, read};
use super::datum::Datum;
use super::layout::Layout;
use super::limits;
use super::run::Parse;
use super::view::{Reading, View};
use crate::asset::Asset;
use crate::bytes::glob::Step;
use crate::bytes::{
    Apart, Children, Definition, Detail, Field, FieldPath, FieldTree, Label, Name, Problem, Reader, Result,
    Role, Storage, Value,
};
use crate::formats::{Content, Context};

#[derive(Default)]
pub struct Refinements(Vec<Arc<Layout>>);

impl Refinements {
    /// The layout's `if` is about each field, so only its names are asked here.
    pub(super) fn add(&mut self, layout: &Arc<Layout>, node: &str) {
        if layout
            .claim()
            .is_some_and(|it| it.names.is_empty() || it.names.iter().any(|glob| glob.is_match(node)))
        {
            self.0.push(layout.clone());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Decodes `content`, and gives children to the fields that the layouts name.
    pub fn decode(&self, content: &dyn Content, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        // Fields are found by their names, whatever else the caller wants of them.
        let mut described = Reader::new(r.layer(), Detail::Fields);
        let asset = content.decode(&mut described, cx);
        let mut whole = described.finish();
        for layout in &self.0 {
            let (Some(program), Some(steps)) =
                (&layout.program, layout.claim().and_then(|it| it.field.as_ref()))
            else {
                continue;
            };
            let (arguments, siblings) = (arguments(program, cx)?, whole.fields.roots());
            let (roots, apart) = std::mem::take(&mut whole.fields).into_parts();
            let (path, text) = Default::default();
            let mut walk = Walk {
                layout,
                arguments,
                cx,
                apart,
                problems: &mut whole.problems,
                path,
                text,
                visited: 0,
                refined: 0,
            };
            let refined = walk.children(&siblings, &[Cursor { steps, is_floating: true }]);
            let Walk { apart, refined: count, .. } = walk;
            whole.fields = FieldTree::new(r.recover(refined).flatten().unwrap_or(roots), apart);
            if count > 0 {
                cx.fact("Layout", &*program.file);
            }
        }
        r.adopt(whole);
        asset
    }
}

/// How far the glob has matched.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    steps: &'a [Step],
    /// Whether its first name may still lie deeper, as in a query.
    is_floating: bool,
}

/// The steps that are left if `name` matches the first.
fn advance<'a>(steps: &'a [Step], name: &Name) -> Option<&'a [Step]> {
    let (step, rest) = steps.split_first()?;
    let matches = match (step, name.text()) {
        (Step::AnyDepth, _) if !rest.is_empty() => return advance(rest, name),
        (Step::AnyDepth, _) | (Step::Each, None) => true,
        (Step::Index(index), _) => *name == Name::Index(*index),
        (Step::Name(glob), Some(text)) => glob.is_match(text),
        (Step::EachNamed(glob), Some(text)) => glob.is_match(text.split('~').next().unwrap_or(text)),
        _ => false,
    };
    matches.then_some(rest)
}

struct Walk<'a, 'b> {
    layout: &'a Layout,
    arguments: Vec<Datum>,
    cx: &'a mut Context<'b>,
    apart: Apart,
    problems: &'a mut Vec<Problem>,
    path: FieldPath,
    text: String,
    visited: u64,
    refined: u64,
}

impl Walk<'_, '_> {
    /// The same fields with some refined, or `None` if there is none to refine.
    fn children(&mut self, children: &Children, cursors: &[Cursor]) -> Result<Option<Vec<Field>>> {
        self.cx.progress.check()?;
        self.visited += children.len() as u64;
        limits::SEARCHED_FIELDS.check(self.visited)?;
        let names = || (0..children.len()).filter_map(|index| children.segment(index));
        let floats = |it: &Cursor| {
            it.is_floating && !names().any(|name| name.text().is_some() && advance(it.steps, &name).is_some())
        };
        let cursors: Vec<Cursor> =
            cursors.iter().map(|it| Cursor { is_floating: floats(it), ..*it }).collect();
        let mut changed = Vec::new();
        for (index, name) in names().enumerate() {
            let goes_on = |it: &&Cursor| it.is_floating || matches!(it.steps, [Step::AnyDepth, _, ..]);
            let advanced = cursors
                .iter()
                .filter_map(|it| Some(Cursor { steps: advance(it.steps, &name)?, is_floating: false }));
            let mut inner: Vec<Cursor> = cursors.iter().filter(goes_on).copied().chain(advanced).collect();
            inner.sort_by_key(|it| (it.steps.len(), it.is_floating));
            inner.dedup_by_key(|it| (it.steps.len(), it.is_floating));
            let Some(field) = inner.first().and_then(|_| children.get(index)) else { continue };
            let outer_text = self.text.len();
            name.append_to(&mut self.text);
            self.path.push(index as u32);
            changed.extend(self.field(field, &inner)?.map(|field| (index, field)));
            self.path.pop();
            self.text.truncate(outer_text);
        }
        Ok((!changed.is_empty()).then(|| {
            let mut all: Vec<Field> = children.iter().collect();
            changed.into_iter().for_each(|(index, field)| all[index] = field);
            all
        }))
    }

    fn field(&mut self, field: Field, cursors: &[Cursor]) -> Result<Option<Field>> {
        if cursors.iter().any(|cursor| cursor.steps.is_empty()) {
            return self.refine(field);
        }
        if field.is_leaf() {
            return Ok(None);
        }
        let children = self.children(&field.children(), cursors)?;
        Ok(children.map(|children| field.with_children(children)))
    }

    fn refine(&mut self, field: Field) -> Result<Option<Field>> {
        let Some(program) = &self.layout.program else { return Ok(None) };
        let parse = Parse::new(program, &field.span, self.arguments.clone(), self.cx.progress);
        if field.span.len == 0 || !self.layout.holds_for(&parse) {
            return Ok(None);
        }
        self.refined += 1;
        limits::REFINED_FIELDS.check(self.refined)?;
        let view = Arc::new(View { reading: Reading::new(parse, self.cx.place, &self.text), part: None });
        let (found, _) = read(&view, &[], self.cx.place, self.cx.progress);
        let place = |inner: &str| [self.text.as_str(), inner].join(".").trim_end_matches('.').to_owned();
        let problems =
            found.problems.into_iter().map(|problem| Problem { place: place(&problem.place), ..problem });
        self.problems.extend(problems);
        let (children, apart) = found.fields.into_parts();
        for (path, inner) in apart.fields {
            self.apart.fields.push((self.path.iter().copied().chain(path).collect(), inner));
        }
        let label = Label { name: field.name, doc: field.doc, role: Role::Known };
        let mut refined = Field::new(label, field.span, Storage::Group, Value::None).with_children(children);
        refined.definition =
            Some(Arc::new(Definition { file: program.file.clone(), line: 1, content: None }));
        Ok(Some(refined))
    }
}
