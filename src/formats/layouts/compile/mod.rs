//! From YAML to a [`Program`], in three passes.
//!
//! `types` declares every type and enum, then `members` and `keys` read what is in them and leave their
//! expressions pending. `typing` checks those, and `shapes` works out what need not be read.

mod keys;
mod members;
mod methods;
mod names;
mod pending;
mod shapes;
mod types;
mod typing;
mod valid;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use smol_str::SmolStr;

use self::names::Scope;
use self::pending::Pending;
use super::fault::{Checked, Fault};
use super::program::{Program, TypeId};
use super::sources::Sources;
use super::yaml::Node;
use crate::codec::catalogue::PixelFormat;

struct Compiler<'a, 'b> {
    sources: &'a mut Sources<'b>,
    pixel_formats: &'a [PixelFormat],
    program: Program,
    /// By type.
    scopes: Vec<Scope>,
    /// The top type of each file, by its path and by its id.
    files: HashMap<PathBuf, TypeId>,
    tops: HashMap<SmolStr, TypeId>,
    /// Types whose members have yet to be read.
    unread: VecDeque<(TypeId, Node)>,
    /// By expression.
    pending: Vec<Pending>,
    faults: Vec<Fault>,
}

/// The program, unless one of the faults is an error.
pub fn compile(path: &Path, sources: &mut Sources, formats: &[PixelFormat]) -> (Option<Program>, Vec<Fault>) {
    let (program, scopes, files, tops, unread, pending, faults) = Default::default();
    let mut compiler =
        Compiler { sources, pixel_formats: formats, program, scopes, files, tops, unread, pending, faults };
    let declared = compiler.declare_file(path);
    compiler.keep(declared);
    // What follows a fault would mostly be its echoes, so each pass needs those before it to be clean.
    let is_declared = !compiler.faults.iter().any(Fault::is_error);
    while is_declared && let Some((id, node)) = compiler.unread.pop_front() {
        compiler.read_type(id, &node);
    }
    let Compiler { mut program, scopes, tops, pending, mut faults, .. } = compiler;
    if !faults.iter().any(Fault::is_error) {
        faults.extend(typing::check(&mut program, &names::Names { scopes: &scopes, tops: &tops }, &pending));
    }
    program.file = path.to_string_lossy().into();
    faults.sort();
    faults.dedup();
    ((!faults.iter().any(Fault::is_error)).then_some(program), faults)
}

impl Compiler<'_, '_> {
    fn keep<T>(&mut self, result: Checked<T>) -> Option<T> {
        result.map_err(|fault| self.faults.push(fault)).ok()
    }

    fn names(&self) -> names::Names<'_> {
        names::Names { scopes: &self.scopes, tops: &self.tops }
    }
}
