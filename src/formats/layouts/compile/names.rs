//! What the names of types and enums stand for.

use foldhash::HashMap;
use smol_str::SmolStr;

use crate::bytes::{Endian, Scalar};
use crate::formats::layouts::encoding::Encoding;
use crate::formats::layouts::fault::{Checked, Position, suggestion};
use crate::formats::layouts::program::{EnumId, Ty, TypeId};
use crate::formats::layouts::syntax::TypeName;

/// What a type declares, and the defaults that hold inside it.
#[derive(Default)]
pub struct Scope {
    pub name: SmolStr,
    pub outer: Option<TypeId>,
    pub types: HashMap<SmolStr, TypeId>,
    pub enums: HashMap<SmolStr, EnumId>,
    pub defaults: Defaults,
}

#[derive(Clone, Default)]
pub struct Defaults {
    pub order: ByteOrder,
    pub bit_endian: Endian,
    pub encoding: Option<Encoding>,
}

#[derive(Clone, Copy, Default)]
pub enum ByteOrder {
    #[default]
    Unset,
    Fixed(Endian),
    FromData,
}

pub const ENDIANS: [(&str, Endian); 2] = [("le", Endian::Little), ("be", Endian::Big)];

pub fn identifier(name: &str, at: &Position) -> Checked<SmolStr> {
    let is_allowed = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '_';
    if name.starts_with(|letter: char| letter.is_ascii_lowercase()) && name.chars().all(is_allowed) {
        return Ok(name.into());
    }
    Err(at.error(format!("`{name}` cannot be a name: start with a to z, and go on with those, digits and _")))
}

/// `u2le` as `u2` and its byte order.
fn split_order(name: &str) -> (&str, Option<Endian>) {
    let split = ENDIANS.iter().find_map(|(suffix, endian)| Some((name.strip_suffix(suffix)?, Some(*endian))));
    split.unwrap_or((name, None))
}

/// A built-in number such as `s4be`, and whether its byte order is settled.
pub fn number(name: &str) -> Option<(Scalar, bool)> {
    let (bare, order) = split_order(name);
    let &[letter, digit @ (b'1' | b'2' | b'4' | b'8')] = bare.as_bytes() else { return None };
    let (size, endian) = (usize::from(digit - b'0'), order.unwrap_or_default());
    let scalar = match letter {
        b'u' => Scalar::unsigned(size, endian),
        b's' => Scalar::signed(size, endian),
        b'f' if size >= 4 => Scalar::float(size, endian),
        _ => return None,
    };
    Some((scalar, order.is_some() || size == 1))
}

/// A bit field such as `b3le`.
pub fn bits(name: &str) -> Option<(u32, Option<Endian>)> {
    let (bare, order) = split_order(name);
    Some((bare.strip_prefix('b')?.parse().ok()?, order))
}

pub struct Names<'a> {
    pub scopes: &'a [Scope],
    pub tops: &'a HashMap<SmolStr, TypeId>,
}

impl Names<'_> {
    fn outwards(&self, from: TypeId) -> impl Iterator<Item = TypeId> {
        std::iter::successors(Some(from), |id| self.scopes[*id].outer)
    }

    /// Each name of the path is looked for from the one before it outwards.
    pub fn find_type(&self, path: &[SmolStr], from: TypeId) -> Option<TypeId> {
        path.iter().try_fold(from, |from, name| {
            let near = |id: TypeId| {
                let scope = &self.scopes[id];
                scope.types.get(name).copied().or((scope.name == *name).then_some(id))
            };
            self.outwards(from).find_map(near).or_else(|| self.tops.get(name).copied())
        })
    }

    pub fn no_type(&self, path: &[SmolStr], from: TypeId) -> String {
        let name = path.join("::");
        let known = self.outwards(from).flat_map(|id| self.scopes[id].types.keys()).map(SmolStr::as_str);
        // People who come from C or Rust count bits.
        let in_bytes = name
            .get(1..)
            .and_then(|bits| bits.parse::<u32>().ok())
            .filter(|it| matches!(it, 8 | 16 | 32 | 64));
        let hint = match (name.get(..1), in_bytes) {
            (Some(letter @ ("u" | "s" | "i" | "f")), Some(bits)) => {
                format!("; sizes count bytes, so write `{}{}`", letter.replace('i', "s"), bits / 8)
            }
            _ => suggestion(&name, known.chain(["str", "strz"])),
        };
        format!("there is no type `{name}`{hint}")
    }

    pub fn find_enum(&self, path: &[SmolStr], from: TypeId) -> Result<EnumId, String> {
        let found = path.split_last().and_then(|(name, types)| {
            let inside = |id: TypeId| self.scopes[id].enums.get(name).copied();
            if types.is_empty() {
                self.outwards(from).find_map(inside)
            } else {
                inside(self.find_type(types, from)?)
            }
        });
        found.ok_or_else(|| {
            let name = path.join("::");
            let known = self.outwards(from).flat_map(|id| self.scopes[id].enums.keys()).map(SmolStr::as_str);
            format!("there is no enum `{name}`{}", suggestion(&name, known))
        })
    }

    /// The type that a parameter or a cast names.
    pub fn ty(&self, name: &TypeName, from: TypeId) -> Result<Ty, String> {
        let ty = match name.path.join("::").as_str() {
            "bool" | "b1" => Ty::Bool,
            "str" | "strz" => Ty::Text,
            "bytes" => Ty::Bytes,
            "struct" => Ty::AnyStruct,
            "io" => Ty::Stream,
            "any" => Ty::Any,
            word if word.starts_with('f') && number(word).is_some() => Ty::Float,
            word if number(word).is_some() || bits(word).is_some() => Ty::Integer,
            _ => Ty::Struct(self.find_type(&name.path, from).ok_or_else(|| self.no_type(&name.path, from))?),
        };
        Ok(if name.is_array { ty.array() } else { ty })
    }
}
