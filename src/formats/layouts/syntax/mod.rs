//! Kaitai's expression language, as it is written.

mod lexer;
mod parser;

pub use lexer::integer;
pub use parser::{parse, parse_call};
use smol_str::SmolStr;

#[derive(Clone, Debug)]
pub struct Syntax {
    /// Where it stands in the expression's text, in bytes.
    pub offset: usize,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub enum Form {
    Integer(i128),
    Float(f64),
    Bool(bool),
    Text(SmolStr),
    /// `f"…{…}…"`
    Template(Vec<Syntax>),
    List(Vec<Syntax>),
    Name(SmolStr),
    /// `animal::cat`
    Label(Vec<SmolStr>),
    /// `a.b`, or with arguments `a.b(c)`.
    Attribute(Box<Syntax>, SmolStr, Vec<Syntax>),
    Element(Box<Syntax>, Box<Syntax>),
    Cast(Box<Syntax>, TypeName),
    SizeOf {
        name: TypeName,
        in_bits: bool,
    },
    Unary(Unary, Box<Syntax>),
    Binary(Binary, Box<Syntax>, Box<Syntax>),
    /// `a ? b : c`
    Choice(Box<[Syntax; 3]>),
}

#[derive(Clone, Debug)]
pub struct TypeName {
    pub path: Vec<SmolStr>,
    pub is_array: bool,
}

/// What `type` and `process` hold: a name, and perhaps arguments.
pub struct Call {
    pub name: TypeName,
    pub arguments: Vec<Syntax>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Not,
    Negate,
    Invert,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    BitOr,
    BitXor,
    BitAnd,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}

/// How tightly `not` and the comparisons bind.
const NOT: u8 = 3;
const COMPARISON: u8 = 4;

/// Each operator's spelling, and how tightly it binds.
const OPERATORS: [(&str, Binary, u8); 18] = [
    ("or", Binary::Or, 1),
    ("and", Binary::And, 2),
    ("==", Binary::Equal, COMPARISON),
    ("!=", Binary::Unequal, COMPARISON),
    ("<", Binary::Less, COMPARISON),
    ("<=", Binary::AtMost, COMPARISON),
    (">", Binary::Greater, COMPARISON),
    (">=", Binary::AtLeast, COMPARISON),
    ("|", Binary::BitOr, 5),
    ("^", Binary::BitXor, 6),
    ("&", Binary::BitAnd, 7),
    ("<<", Binary::ShiftLeft, 8),
    (">>", Binary::ShiftRight, 8),
    ("+", Binary::Add, 9),
    ("-", Binary::Subtract, 9),
    ("*", Binary::Multiply, 10),
    ("/", Binary::Divide, 10),
    ("%", Binary::Modulo, 10),
];

impl Binary {
    pub fn is_comparison(self) -> bool {
        matches!(
            self,
            Self::Equal | Self::Unequal | Self::Less | Self::AtMost | Self::Greater | Self::AtLeast
        )
    }

    pub fn spelling(self) -> &'static str {
        OPERATORS.iter().find(|(_, operator, _)| *operator == self).map_or("", |(spelling, ..)| spelling)
    }
}

impl Form {
    /// For an expression that no text stands for.
    pub fn unwritten(self) -> Syntax {
        Syntax { offset: 0, form: self }
    }
}

/// An offset in the expression's text, and what is wrong there.
pub type Mistake = (usize, String);
