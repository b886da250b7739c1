//! Expressions with their names resolved, and the types that they have.

use super::{EnumId, Program, TypeId};
use crate::formats::layouts::datum::{Blob, Datum};
use crate::formats::layouts::encoding::Encoding;
use crate::formats::layouts::syntax::{Binary, Unary};

pub enum Code {
    Constant(Datum),
    /// The struct that the expression belongs to.
    This,
    /// `_`, or a variable of `for`, counted from the outermost.
    Local(usize),
    /// `_index`
    Index,
    Member {
        of: Box<Code>,
        owner: TypeId,
        member: usize,
    },
    Element(Box<Code>, Box<Code>),
    Unary(Unary, Box<Code>),
    Binary(Binary, Box<Code>, Box<Code>),
    Choice(Box<[Code; 3]>),
    List(Vec<Code>),
    Bytes(Vec<Code>),
    /// The parts as text, joined.
    Template(Vec<Code>),
    Method(Method, Box<Code>, Vec<Code>),
}

pub enum Method {
    Parent,
    Root,
    Stream,
    Size,
    Position,
    IsAtEnd,
    First,
    Last,
    Least,
    Greatest,
    Reverse,
    Substring,
    ToInteger,
    ToFloat,
    ToText,
    Decode(Encoding),
    /// The name that an enum has for a number.
    Label(EnumId),
}

impl Code {
    /// Bytes that are constant are made once.
    pub fn bytes(items: Vec<Self>) -> Self {
        let constant = items.iter().map(|item| u8::try_from(item.constant()?).ok()).collect::<Option<_>>();
        constant.map_or(Self::Bytes(items), |bytes| Self::Constant(Datum::Bytes(Blob::Made(bytes))))
    }

    /// The value of an integer that the data has no part in.
    pub fn constant(&self) -> Option<i128> {
        match self {
            Self::Constant(Datum::Integer(number)) => Some(*number),
            Self::Unary(Unary::Negate, operand) => operand.constant()?.checked_neg(),
            Self::Binary(operator, left, right) => operator.of_integers(left.constant()?, right.constant()?),
            _ => None,
        }
    }
}

impl Binary {
    /// `None` for an overflow, a division by zero, or an operator that gives no integer.
    pub fn of_integers(self, left: i128, right: i128) -> Option<i128> {
        // Division rounds down, so the remainder has the divisor's sign.
        let divide = || {
            let (quotient, remainder) = (left.checked_div(right)?, left.checked_rem(right)?);
            let is_above = remainder != 0 && (remainder < 0) != (right < 0);
            Some(if is_above { (quotient - 1, remainder + right) } else { (quotient, remainder) })
        };
        match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => Some(divide()?.0),
            Self::Modulo => Some(divide()?.1),
            Self::BitAnd => Some(left & right),
            Self::BitOr => Some(left | right),
            Self::BitXor => Some(left ^ right),
            Self::ShiftLeft => left.checked_mul(2_i128.checked_pow(right.try_into().ok()?)?),
            Self::ShiftRight => Some(left >> u32::try_from(right).ok()?.min(i128::BITS - 1)),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ty {
    Bool,
    Integer,
    Float,
    Text,
    Bytes,
    Enum(EnumId),
    Struct(TypeId),
    /// A struct of one of several types.
    AnyStruct,
    Stream,
    Array(Box<Ty>),
    /// One of several types. It takes a cast to use it.
    Any,
}

impl Ty {
    pub fn is_number(&self) -> bool {
        matches!(self, Self::Integer | Self::Float)
    }

    pub fn is_struct(&self) -> bool {
        matches!(self, Self::Struct(_) | Self::AnyStruct)
    }

    /// Whether a value of it has no fields or elements.
    pub fn is_plain(&self) -> bool {
        !self.is_struct() && !matches!(self, Self::Array(_) | Self::Any)
    }

    pub fn array(self) -> Self {
        Self::Array(Box::new(self))
    }

    /// The type of a value that is of this one or the other.
    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (left, right) if left == right => left,
            (left, right) if left.is_number() && right.is_number() => Self::Float,
            (left, right) if left.is_struct() && right.is_struct() => Self::AnyStruct,
            (Self::Array(left), Self::Array(right)) => left.or(*right).array(),
            _ => Self::Any,
        }
    }

    /// Whether a value of `given` can stand where this type is wanted.
    pub fn accepts(&self, given: &Self) -> bool {
        match (self, given) {
            (Self::Any, _) | (Self::Float, Self::Integer) => true,
            (Self::AnyStruct, given) => given.is_struct(),
            (Self::Array(wanted), Self::Array(given)) => wanted.accepts(given),
            (Self::Array(wanted), Self::Bytes) => wanted.is_number(),
            _ => self == given,
        }
    }

    pub fn describe(&self, program: &Program) -> String {
        match self {
            Self::Bool => "a boolean".to_owned(),
            Self::Integer => "an integer".to_owned(),
            Self::Float => "a float".to_owned(),
            Self::Text => "text".to_owned(),
            Self::Bytes => "bytes".to_owned(),
            Self::Enum(id) => format!("the enum `{}`", program.enums[*id].name),
            Self::Struct(id) => format!("the type `{}`", program.types[*id].name),
            Self::AnyStruct => "a struct whose type is not known here".to_owned(),
            Self::Stream => "a stream".to_owned(),
            Self::Array(element) => format!("an array, each element {}", element.describe(program)),
            Self::Any => "a value of one of several types".to_owned(),
        }
    }
}
