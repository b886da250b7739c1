//! A layout once it has been checked: names are resolved, and every expression has a type.

mod code;
mod keys;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use code::{Code, Method, Ty};
use foldhash::HashMap;
pub use keys::{
    AssetKey, Claim, FilesKey, Loop, MeshKey, PaletteKey, PathKey, PictureKey, SoundKey, TableKey, Topology,
};
use smol_str::SmolStr;

use super::encoding::Encoding;
use super::fault::Position;
use crate::bytes::{Endian, Role, Scalar};
use crate::codec::catalogue::Compression;

/// Indices into a [`Program`]'s lists.
pub type TypeId = usize;
pub type EnumId = usize;
pub type ExprId = usize;

/// The type that reads a whole file.
pub const ROOT: TypeId = 0;

#[derive(Default)]
pub struct Program {
    /// The path of its first file.
    pub file: Arc<str>,
    pub title: Option<String>,
    /// In lower case.
    pub extensions: Vec<String>,
    pub claim: Option<Claim>,
    pub types: Vec<Type>,
    pub enums: Vec<Enum>,
    pub expressions: Vec<Expression>,
}

pub struct Expression {
    pub code: Code,
    pub ty: Ty,
    pub at: Position,
}

pub struct Enum {
    pub name: SmolStr,
    pub labels: BTreeMap<i128, Arc<str>>,
    pub numbers: HashMap<SmolStr, i128>,
    /// The same, as an editor offers them.
    pub choices: Arc<[(i64, SmolStr)]>,
}

#[derive(Default)]
pub struct Type {
    pub name: SmolStr,
    pub doc: SmolStr,
    /// The top type of its file, which `_root` stands for.
    pub top: TypeId,
    /// A byte order that depends on the data. The types inside this one inherit it.
    pub endian: Option<Switch<Endian>>,
    /// The parameters, then `seq`, then the instances.
    pub members: Vec<Member>,
    pub parameter_count: usize,
    pub first_instance: usize,
    pub opening: Opening,
    pub summary: Option<ExprId>,
    pub asset: Option<AssetKey>,
    pub files: Option<FilesKey>,
}

/// The first fields of `seq`, as far as they are whole bytes that can be [passed over](Member::skippable).
pub struct Opening {
    /// In bits.
    pub starts: Vec<u64>,
    pub all: Fixed,
}

impl Default for Opening {
    fn default() -> Self {
        Self { starts: Vec::new(), all: Fixed { bits: 0, is_dense: true } }
    }
}

impl Type {
    pub fn seq(&self) -> &[Member] {
        &self.members[self.parameter_count..self.first_instance]
    }
}

pub struct Member {
    pub name: Arc<str>,
    pub doc: SmolStr,
    pub role: Role,
    pub at: Position,
    pub condition: Option<ExprId>,
    pub link: Option<ExprId>,
    /// The enum that names its value, or its elements' values.
    pub labels: Option<EnumId>,
    pub source: Source,
    /// Whether it is the first field after bit fields, and so starts at a whole byte.
    pub follows_bits: bool,
    /// Set for a field of `seq` that cannot fail. It is passed over, and read when it is wanted.
    pub skippable: Option<Fixed>,
    /// What a walk can find inside it that reading it does not.
    pub interest: Interest,
}

impl Member {
    pub fn is_bits(&self) -> bool {
        self.stored().is_some_and(|stored| matches!(stored.form.only(), Some(Form::Bits { .. })))
    }

    pub fn stored(&self) -> Option<&Stored> {
        if let Source::Stored(stored) = &self.source { Some(stored) } else { None }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Interest {
    #[default]
    Nothing,
    /// Text or computed values, which can fail.
    Values,
    /// Other bytes: instances with a position or with children, and processed fields.
    Places,
}

pub enum Source {
    Parameter(Parameter),
    Value(ExprId),
    Stored(Box<Stored>),
}

pub struct Parameter {
    pub ty: Ty,
    /// The values that it takes as an option.
    pub range: std::ops::RangeInclusive<i64>,
}

/// A field that is read from a stream.
pub struct Stored {
    pub stream: Option<ExprId>,
    pub position: Option<ExprId>,
    pub repeat: Option<Repeat>,
    pub bounds: Bounds,
    pub process: Option<Process>,
    pub form: Switch<Form>,
    pub parent: Parent,
    pub checks: Vec<Check>,
    /// Set where one element can be passed over without being read.
    pub fixed: Option<Fixed>,
}

#[derive(Clone, Copy, Debug)]
pub struct Fixed {
    pub bits: u64,
    /// Whether every byte belongs to a field whose meaning is known.
    pub is_dense: bool,
}

#[derive(Clone, Copy)]
pub enum Repeat {
    ToEnd,
    Count(ExprId),
    Until(ExprId),
}

/// Where bytes, text or a substream end.
pub struct Bounds {
    pub size: Option<Size>,
    pub terminator: Option<Vec<u8>>,
    pub includes_terminator: bool,
    pub consumes_terminator: bool,
    pub needs_terminator: bool,
    pub padding: Option<u8>,
}

impl Bounds {
    pub fn is_set(&self) -> bool {
        self.size.is_some() || self.terminator.is_some()
    }
}

#[derive(Clone, Copy)]
pub enum Size {
    Of(ExprId),
    Rest,
}

/// One of several things, chosen by the data. Without `on` it is always the first.
pub struct Switch<T> {
    pub on: Option<ExprId>,
    /// The default has no value, and comes last.
    pub cases: Vec<(Option<ExprId>, T)>,
}

impl<T> Switch<T> {
    pub fn always(only: T) -> Self {
        Self { on: None, cases: vec![(None, only)] }
    }

    pub fn only(&self) -> Option<&T> {
        self.options().next().filter(|_| self.on.is_none())
    }

    pub fn options(&self) -> impl Iterator<Item = &T> {
        self.cases.iter().map(|(_, option)| option)
    }
}

pub enum Form {
    /// Without a byte order of its own, it takes that of its struct.
    Number {
        scalar: Scalar,
        has_endian: bool,
    },
    Bits {
        count: u32,
        endian: Endian,
        is_flag: bool,
    },
    Bytes,
    Text {
        encoding: Encoding,
        ends_at_zero: bool,
    },
    Struct {
        id: TypeId,
        arguments: Vec<ExprId>,
    },
}

#[derive(Clone, Copy)]
pub enum Parent {
    Owner,
    Nothing,
    Of(ExprId),
}

pub enum Process {
    Xor(ExprId),
    Rotate {
        bits: ExprId,
        is_left: bool,
    },
    /// The argument, if any, is the unpacked size.
    Unpack(Compression, Option<ExprId>),
    /// Size, window bits and length bits.
    Lzss([ExprId; 3]),
}

/// One rule of `valid` or `contents`.
pub struct Check {
    pub test: Test,
    /// The rule in words, to follow "must".
    pub rule: String,
}

pub enum Test {
    Holds(ExprId),
    AnyHolds(Vec<ExprId>),
    IsLabelled,
}
