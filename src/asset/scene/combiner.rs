//! A formula that mixes a surface's textures, its vertex colour and two constant colours.

use glam::{Vec3, Vec4};

use crate::bytes::Address;

/// Two cycles in a row. The result of the second is clamped to 0..=1.
#[derive(Clone, Debug, PartialEq)]
pub struct Combiner {
    pub cycles: [Cycle; 2],
    pub primitive: Vec4,
    pub environment: Vec4,
    /// The field that stores it. `None` if the game's code sets it.
    pub link: Option<Address>,
}

/// Each half holds the `a`, `b`, `c` and `d` of `(a - b) * c + d`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cycle {
    pub colour: [Operand; 4],
    /// Here every operand stands for its input's alpha.
    pub alpha: [Operand; 4],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Colour(Input),
    /// The input's alpha, in all three channels.
    Alpha(Input),
}

/// The surface shader numbers them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// The result of the first cycle, which itself sees zero.
    Previous,
    /// White if the material has no such texture.
    FirstTexture,
    SecondTexture,
    Vertex,
    Primitive,
    Environment,
    One,
    Zero,
}

impl Operand {
    pub const ZERO: Self = Self::Colour(Input::Zero);

    pub fn input(self) -> Input {
        let (Self::Colour(input) | Self::Alpha(input)) = self;
        input
    }
}

impl Cycle {
    /// Gives the colour of one input and the alpha of another, unchanged.
    pub fn passing(colour: Input, alpha: Input) -> Self {
        let only = |input| [Operand::ZERO, Operand::ZERO, Operand::ZERO, Operand::Colour(input)];
        Self { colour: only(colour), alpha: only(alpha) }
    }
}

impl Combiner {
    pub fn evaluate(&self, textures: [Vec4; 2], vertex: Vec4) -> Vec4 {
        let run = |previous: Vec4, cycle: &Cycle| {
            let value = |input: Input| match input {
                Input::Previous => previous,
                Input::FirstTexture => textures[0],
                Input::SecondTexture => textures[1],
                Input::Vertex => vertex,
                Input::Primitive => self.primitive,
                Input::Environment => self.environment,
                Input::One => Vec4::ONE,
                Input::Zero => Vec4::ZERO,
            };
            let [a, b, c, d] = std::array::from_fn(|slot| {
                let colour = match cycle.colour[slot] {
                    Operand::Colour(input) => value(input).truncate(),
                    Operand::Alpha(input) => Vec3::splat(value(input).w),
                };
                colour.extend(value(cycle.alpha[slot].input()).w)
            });
            (a - b) * c + d
        };
        self.cycles.iter().fold(Vec4::ZERO, run).saturate()
    }

    /// What it computes for the colour and for the alpha, without the terms that change nothing.
    pub fn formulas(&self) -> [String; 2] {
        let run = |[colour, alpha]: [Term; 2], cycle: &Cycle| {
            let term = |operand: Operand| match operand {
                Operand::Colour(Input::Previous) => colour.clone(),
                Operand::Alpha(Input::Previous) => alpha.clone(),
                other => Term::of(other),
            };
            let alphas = cycle.alpha.map(|operand| Operand::Alpha(operand.input()));
            [cycle.colour, alphas].map(|operands| Term::combined(operands.map(term)))
        };
        self.cycles.iter().fold([Term::Zero, Term::Zero], run).map(|term| term.text())
    }
}

/// A part of a formula, which knows whether it needs brackets.
#[derive(Clone, PartialEq)]
enum Term {
    Zero,
    One,
    Product(String),
    Sum(String),
}

impl Term {
    fn of(operand: Operand) -> Self {
        let name = match operand.input() {
            Input::Zero | Input::Previous => return Self::Zero,
            Input::One => return Self::One,
            Input::FirstTexture => "texel",
            Input::SecondTexture => "texel2",
            Input::Vertex => "vertex",
            Input::Primitive => "primitive",
            Input::Environment => "environment",
        };
        Self::Product(if matches!(operand, Operand::Alpha(_)) {
            format!("{name}.a")
        } else {
            name.to_owned()
        })
    }

    fn combined([a, b, c, d]: [Self; 4]) -> Self {
        let difference = match b {
            _ if a == b => Self::Zero,
            Self::Zero => a,
            _ => Self::Sum(format!("{} − {}", a.text(), b.bracketed())),
        };
        let product = match (difference, c) {
            (Self::Zero, _) | (_, Self::Zero) => Self::Zero,
            (Self::One, only) | (only, Self::One) => only,
            (left, right) => Self::Product(format!("{} × {}", left.bracketed(), right.bracketed())),
        };
        match (product, d) {
            (Self::Zero, only) | (only, Self::Zero) => only,
            (left, right) => Self::Sum(format!("{} + {}", left.text(), right.text())),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Zero => "0".to_owned(),
            Self::One => "1".to_owned(),
            Self::Product(text) | Self::Sum(text) => text.clone(),
        }
    }

    fn bracketed(&self) -> String {
        if matches!(self, Self::Sum(_)) { format!("({})", self.text()) } else { self.text() }
    }
}
