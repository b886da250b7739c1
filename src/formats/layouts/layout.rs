//! One layout, loaded from its files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::compile::compile;
use super::content::zeros;
use super::datum::Datum;
use super::fault::Fault;
use super::program::{Claim, Form, Program, ROOT};
use super::run::{Failure, Machine, Parse, Scope, Slot};
use super::sources::{self, SHIPPED_FOLDER, Sources};
use crate::bytes::{Bytes, Problem, Span};
use crate::codec::catalogue::PixelFormat;
use crate::formats::Registry;
use crate::jobs::Progress;

/// Where layouts are looked for, and the pixel formats that they can name.
#[derive(Clone)]
pub struct Loader {
    pub folders: Vec<PathBuf>,
    pixel_formats: Arc<[PixelFormat]>,
}

impl Loader {
    pub fn new(registry: &Registry, folders: Vec<PathBuf>) -> Self {
        Self { folders, pixel_formats: PixelFormat::all(registry.extensions().copied()).collect() }
    }

    /// `draft` stands in for the file's own text.
    pub fn load(&self, path: &Path, draft: Option<&str>) -> Layout {
        let mut sources = Sources::new(path, &self.folders, draft);
        let (program, faults) = compile(path, &mut sources, &self.pixel_formats);
        Layout { path: path.to_owned(), files: sources.files, faults, program: program.map(Arc::new) }
    }

    /// An overlay merged with what it extends, as the text of one layout.
    pub fn flatten(&self, path: &Path) -> Result<String, Fault> {
        Ok(Sources::new(path, &self.folders, None).read(path)?.to_string())
    }
}

pub struct Layout {
    pub path: PathBuf,
    /// Every file that it was made from.
    pub files: Vec<PathBuf>,
    pub faults: Vec<Fault>,
    /// None if a fault is an error.
    pub(super) program: Option<Arc<Program>>,
}

impl Layout {
    pub fn is_usable(&self) -> bool {
        self.program.is_some()
    }

    pub fn is_shipped(&self) -> bool {
        self.path.starts_with(SHIPPED_FOLDER)
    }

    pub fn is_at(&self, path: &Path) -> bool {
        self.path == path || sources::identity(&self.path) == sources::identity(path)
    }

    /// Its file's name, without extensions.
    pub fn name(&self) -> String {
        self.path.file_prefix().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// What `--open-as` takes.
    pub fn format_id(&self) -> String {
        format!("layout:{}", self.name())
    }

    pub fn title(&self) -> String {
        self.program.as_ref().and_then(|program| program.title.clone()).unwrap_or_else(|| self.name())
    }

    pub fn has_match(&self) -> bool {
        self.claim().is_some()
    }

    pub(super) fn claim(&self) -> Option<&Claim> {
        self.program.as_ref()?.claim.as_ref()
    }

    /// What it reads without being asked to, in words.
    pub fn reach(&self) -> String {
        let Some(program) = &self.program else { return "nothing, since it has errors".to_owned() };
        let Some(Claim { names, condition, type_name, field, .. }) = &program.claim else {
            return match program.extensions.as_slice() {
                [_, ..] if checked_start(program).is_some() => {
                    format!("*.{} that start right", program.extensions.join(", *."))
                }
                _ => "only what it is chosen for".to_owned(),
            };
        };
        let names: Vec<&str> = names.iter().map(|name| name.glob().glob()).collect();
        let parts = [
            field.as_ref().map(|_| "fields of".to_owned()),
            Some(type_name.as_deref().unwrap_or("files").to_owned()),
            (!names.is_empty()).then(|| format!("called {}", names.join(" or "))),
            condition.map(|_| "by their content".to_owned()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// The line of its own file that a problem names.
    pub fn line_of(&self, problem: &Problem) -> Option<u32> {
        Failure::line_of(problem, &self.path)
    }

    /// Whether it is meant for some bytes of this name. `head` gives the first of them.
    pub(super) fn recognises(&self, name: &str, bytes: &Span, head: &dyn Fn() -> Bytes) -> bool {
        let Some(program) = &self.program else { return false };
        let sample = || Parse::sample(program, bytes, zeros(program), head());
        let Some(claim) = &program.claim else {
            let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
            let start = checked_start(program)
                .filter(|_| extension.is_some_and(|it| program.extensions.contains(&it)));
            return start.is_some_and(|route| {
                sample().with(&Progress::default(), |machine| is_read(machine, &route))
            });
        };
        (claim.names.is_empty() || claim.names.iter().any(|glob| glob.is_match(name)))
            && (claim.condition.is_none() || self.holds_for(&sample()))
    }

    /// Whether the `if` of its `-match`, if it has one, is true.
    pub(super) fn holds_for(&self, parse: &Parse) -> bool {
        let holds = |condition| {
            parse.with(&Progress::default(), |machine| machine.holds(condition, &Scope::of(ROOT)))
        };
        self.claim()
            .and_then(|claim| claim.condition)
            .is_none_or(|condition| holds(condition).unwrap_or(false))
    }
}

/// The route to the first field, if that has `contents` or `valid`.
fn checked_start(program: &Program) -> Option<Vec<usize>> {
    let (mut ty, mut route) = (&program.types[ROOT], Vec::new());
    while route.len() <= program.types.len() {
        let stored = ty.seq().first()?.stored()?;
        route.push(ty.parameter_count);
        match stored.form.only()? {
            _ if !stored.checks.is_empty() => return Some(route),
            Form::Struct { id, .. } if stored.repeat.is_none() => ty = &program.types[*id],
            _ => break,
        }
    }
    None
}

fn is_read(machine: &mut Machine, route: &[usize]) -> bool {
    let Some((last, outer)) = route.split_last() else { return false };
    let Ok(Datum::Struct(owner)) = machine.follow(outer) else { return false };
    matches!(machine.slot(owner, *last), Slot::Read(item) if !item.datum.is_absent())
}
