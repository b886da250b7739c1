//! The nodes that a layout makes: the one that it reads, and those that it lists.

use std::sync::Arc;

use super::assets::Maker;
use super::cursor::Cursor;
use super::datum::{Blob, Datum};
use super::program::{Parameter, Program, ROOT, Source, Ty, TypeId};
use super::run::{Parse, Route};
use super::view::{Reading, View};
use super::{fields, files, survey};
use crate::asset::{Asset, Choice, Kind, Settings};
use crate::bytes::limits::PROBLEMS_KEPT;
use crate::bytes::{Apart, Error, FieldTree, Layer, Patches, Problem, Read, Reader, Result, Span};
use crate::codec::catalogue::{Colours, Lent};
use crate::formats::kit::Tree;
use crate::formats::{Content, Context, Entry, Identity, Place};
use crate::jobs::Progress;

fn identity(program: &Program, ty: TypeId, content: impl Content) -> Identity {
    let ty = &program.types[ty];
    let without_asset = if ty.files.is_some() { Kind::Container } else { Kind::Data };
    Identity::new(ty.asset.as_ref().map_or(without_asset, |key| key.kind()), ty.name.to_string(), content)
}

/// The values that a root's parameters start at.
pub fn zeros(program: &Program) -> Vec<Datum> {
    let zero = |parameter: &Parameter| match parameter.ty {
        Ty::Bool => Datum::Bool(false),
        Ty::Integer => Datum::Integer(0),
        Ty::Float => Datum::Float(0.0),
        Ty::Text => Datum::Text("".into()),
        Ty::Bytes => Datum::Bytes(Blob::Made([].into())),
        Ty::Array(_) => Datum::List([].into()),
        _ => Datum::Absent,
    };
    let members = program.types[ROOT].members.iter();
    members
        .filter_map(
            |it| if let Source::Parameter(parameter) = &it.source { Some(zero(parameter)) } else { None },
        )
        .collect()
}

/// A root's parameters are its options.
pub fn arguments(program: &Program, cx: &mut Context) -> Result<Vec<Datum>> {
    let mut arguments = zeros(program);
    for (member, argument) in program.types[ROOT].members.iter().zip(&mut arguments) {
        let Source::Parameter(Parameter { range, .. }) = &member.source else { continue };
        let (key, label) = (&*member.name, member.doc.lines().next().unwrap_or(&member.name));
        *argument =
            match (&*argument, member.labels.map(|id| &program.enums[id].labels).filter(|it| !it.is_empty()))
            {
                (Datum::Integer(_), Some(labels)) => {
                    let choices = labels.iter().map(|(number, name)| Choice::new(number, &**name)).collect();
                    let chosen =
                        cx.choice(key, label, choices, labels.keys().position(|it| *it == 0).unwrap_or(0))?;
                    labels.keys().nth(chosen).map_or(Datum::Absent, |number| Datum::Integer(*number))
                }
                (Datum::Integer(_), None) => Datum::Integer(cx.number(key, label, range.clone(), 0)?.into()),
                (Datum::Float(_), _) => Datum::Float(cx.number(key, label, range.clone(), 0)? as f64),
                (Datum::Bool(_), _) => Datum::Bool(cx.switch(key, label, false)?),
                _ => continue,
            };
    }
    Ok(arguments)
}

/// The fields, problems and asset of the struct at the end of `route`.
pub fn read(view: &Arc<View>, route: &[usize], home: &dyn Place, progress: &Progress) -> (Read, Asset) {
    view.reading.prepare_links(home);
    let mut problems: Vec<Problem> =
        view.parse().failure.iter().filter(|_| route.is_empty()).cloned().collect();
    let (fields, asset) = view.parse().with(progress, |machine| {
        let this = match machine.follow(route).and_then(|datum| datum.as_struct()) {
            Ok(this) => this,
            Err(failure) => {
                problems.push(failure.into_problem());
                return Default::default();
            }
        };
        let mut cursor = Cursor::at(machine, this);
        let survey = survey::survey(view, machine, this, &cursor);
        cursor.share = survey.share;
        let (files, failures) = files::list(view, machine, this);
        for problem in survey
            .problems
            .into_iter()
            .chain(failures.into_iter().take(PROBLEMS_KEPT).map(|it| it.into_problem()))
        {
            if !problems.contains(&problem) {
                problems.push(problem);
            }
        }
        let apart =
            Apart { fields: survey.apart, members: files.into_iter().map(|file| file.bytes).collect() };
        machine.forgive_steps();
        let fields = FieldTree::new(fields::of_struct(view, machine, this, &cursor), apart);
        (
            fields,
            Maker { view, home, problems: &mut problems, palette_of, lent: Default::default() }
                .asset(machine, this),
        )
    });
    for problem in &mut problems {
        problem.span = problem.span.take().map(|span| view.in_node(span));
    }
    (Read { fields, problems, references: Vec::new(), inputs: Vec::new() }, asset)
}

/// A layout's own nodes lend none, since they could be waiting for this one.
fn palette_of(place: &dyn Place) -> Option<Colours> {
    let (settings, progress) = (Settings::new(), Progress::default());
    let mut reader = Reader::silent(place.bytes().filter(|_| place.content::<Part>().is_none())?);
    let asset =
        place.identity().content.decode(&mut reader, &mut Context::new(place, &settings, &progress)).ok()?;
    let palette =
        if let Asset::Palette(palette) = asset { palette } else { asset.raster()?.palette.clone()? };
    Some(Colours::Lent(Lent { owner: place.address().clone(), palette: palette.into() }))
}

fn children(view: &View, route: &[usize], cx: &mut Context) -> Result<Vec<Entry>> {
    let listed = view.parse().with(cx.progress, |machine| {
        machine
            .follow(route)
            .and_then(|datum| datum.as_struct())
            .map(|this| files::list(view, machine, this).0)
    });
    cx.progress.check()?;
    view.parse().shrink();
    let mut tree = Tree::default();
    for file in listed.map_err(|failure| Error::of_problem(&failure.into_problem()))? {
        let bytes = file.bytes.to_layer(file.path.rsplit('/').next().unwrap_or_default());
        let identity = file.part.map(|(route, ty, own)| {
            let view = Arc::new(View { reading: view.reading.clone(), part: Some((own, bytes.clone())) });
            identity(&view.reading.parse.program.clone(), ty, Part { view, route, ty })
        });
        tree.insert_path(Entry { identity, ..Entry::file(file.path, bytes) });
    }
    Ok(tree.into_entries())
}

/// A node that a layout reads from its first byte.
pub struct Whole {
    program: Arc<Program>,
    bytes: Span,
    /// What the program itself would have taken it for, if it is a built-in game's asset.
    built_in: Option<Identity>,
}

impl Whole {
    pub fn identity(program: &Arc<Program>, bytes: &Layer, built_in: Option<&Identity>) -> Identity {
        let own = identity(
            program,
            ROOT,
            Self { program: program.clone(), bytes: bytes.all(), built_in: built_in.cloned() },
        );
        // Filters and notes go by the game's word for it.
        Identity { type_name: built_in.unwrap_or(&own).type_name.clone(), ..own }
    }

    fn view(&self, arguments: Vec<Datum>, cx: &Context) -> Arc<View> {
        let parse = Parse::new(&self.program, &self.bytes, arguments, cx.progress);
        Arc::new(View { reading: Reading::new(parse, cx.place, ""), part: None })
    }
}

impl Content for Whole {
    fn is_branch(&self) -> bool {
        self.program.types[ROOT].files.is_some()
    }

    fn unpacked(&self) -> Result<Option<Layer>> {
        self.built_in.as_ref().map_or(Ok(None), |it| it.content.unpacked())
    }

    fn repacked(&self, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
        self.built_in.as_ref().map_or(Ok(None), |it| it.content.repacked(bytes))
    }

    fn write_back(&self, cx: &mut Context, patches: &mut Patches) -> Result<()> {
        self.built_in.as_ref().map_or(Ok(()), |it| it.content.write_back(cx, patches))
    }

    fn children(&self, cx: &mut Context) -> Result<Vec<Entry>> {
        children(&self.view(zeros(&self.program), cx), &[], cx)
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let view = self.view(arguments(&self.program, cx)?, cx);
        cx.fact("Layout", &*self.program.file);
        self.program.title.iter().for_each(|title| cx.fact("Format", title));
        let (mut read, asset) = read(&view, &[], cx.place, cx.progress);
        // Compressed data counts where it has been unpacked.
        if let Some(own) = cx.place.bytes().filter(|own| **own != self.bytes.layer) {
            let (fields, mut apart) = read.fields.into_parts();
            apart.members.push(own.all());
            read.fields = FieldTree::new(fields, apart);
        }
        r.adopt(read);
        Ok(asset)
    }
}

/// A struct that `-files` lists.
struct Part {
    view: Arc<View>,
    route: Route,
    ty: TypeId,
}

impl Content for Part {
    fn is_branch(&self) -> bool {
        self.view.parse().program.types[self.ty].files.is_some()
    }

    fn children(&self, cx: &mut Context) -> Result<Vec<Entry>> {
        children(&self.view, &self.route, cx)
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let mut outwards = std::iter::successors(Some(cx.place), |place| place.outer());
        let home = outwards
            .find(|place| place.bytes().is_some() && place.content::<Self>().is_none())
            .unwrap_or(cx.place);
        cx.fact("Layout", &*self.view.parse().program.file);
        let (read, asset) = read(&self.view, &self.route, home, cx.progress);
        r.adopt(read);
        Ok(asset)
    }
}
