//! Expressions that have been parsed, and wait for every type to be known.

use smol_str::SmolStr;

use super::Compiler;
use crate::formats::layouts::fault::{Checked, Fault, Position};
use crate::formats::layouts::program::{ExprId, Switch, Ty, TypeId};
use crate::formats::layouts::syntax::{self, Mistake, Syntax};
use crate::formats::layouts::yaml::{Node, Value};

pub struct Pending {
    pub syntax: Syntax,
    pub text: Written,
    pub site: Site,
    pub want: Want,
}

/// An expression's text, and where its first letter stands.
pub struct Written {
    text: SmolStr,
    pub at: Position,
}

impl Written {
    pub fn of(node: &Node) -> Self {
        match &node.value {
            Value::Scalar { text, is_plain } => {
                Self { text: text.clone(), at: node.at.right((!is_plain).into()) }
            }
            _ => Self { text: SmolStr::default(), at: node.at.clone() },
        }
    }

    pub fn fault(&self, (offset, message): Mistake) -> Fault {
        let before = self.text.get(..offset).filter(|before| !before.contains('\n')).unwrap_or_default();
        self.at.right(before.chars().count()).error(message)
    }
}

/// The names that an expression can use.
#[derive(Clone)]
pub struct Site {
    pub owner: TypeId,
    pub locals: Vec<(SmolStr, Local)>,
    pub has_index: bool,
}

#[derive(Clone, Copy)]
pub enum Local {
    /// One value of this member of the owner.
    Item(usize),
    ElementOf(ExprId),
}

impl Site {
    pub fn of(owner: TypeId) -> Self {
        Self { owner, locals: Vec::new(), has_index: false }
    }

    /// With `_` for the value of a member.
    pub fn about(&self, member: usize) -> Self {
        Self { locals: vec![("_".into(), Local::Item(member))], ..self.clone() }
    }
}

/// The type that an expression must have.
#[derive(Clone)]
pub enum Want {
    Anything,
    Is(Ty),
    /// One of these, which the words describe.
    OneOf(&'static str, fn(&Ty) -> bool),
    ComparableWith(ExprId),
    Argument {
        of: TypeId,
        index: usize,
        count: usize,
    },
    /// It is meant for another program, so it is dropped if it has a fault.
    Nothing,
}

impl Want {
    pub const BOOL: Self = Self::Is(Ty::Bool);
    pub const INTEGER: Self = Self::Is(Ty::Integer);
    pub const NUMBER: Self = Self::OneOf("a number", Ty::is_number);
    pub const TEXT: Self = Self::Is(Ty::Text);
}

pub fn parse<T>(node: &Node, parse: fn(&str) -> Result<T, Mistake>) -> Checked<T> {
    if node.list().is_ok() {
        return Err(node.at.error("expected an expression; put one that starts with [ in quotes"));
    }
    parse(node.text()?).map_err(|mistake| Written::of(node).fault(mistake))
}

impl Compiler<'_, '_> {
    pub(super) fn add(&mut self, syntax: Syntax, node: &Node, site: &Site, want: Want) -> ExprId {
        self.pending.push(Pending { syntax, text: Written::of(node), site: site.clone(), want });
        self.pending.len() - 1
    }

    pub(super) fn expression(&mut self, node: &Node, site: &Site, want: Want) -> Checked<ExprId> {
        Ok(self.add(parse(node, syntax::parse)?, node, site, want))
    }

    pub(super) fn optional(
        &mut self,
        map: &Node,
        key: &str,
        site: &Site,
        want: Want,
    ) -> Checked<Option<ExprId>> {
        map.read(key, |node| self.expression(node, site, want))
    }

    /// One option, or `switch-on` and `cases` over several.
    pub(super) fn switch<T>(
        &mut self,
        node: &Node,
        site: &Site,
        mut option: impl FnMut(&mut Self, &Node) -> Checked<T>,
    ) -> Checked<Switch<T>> {
        if !node.is_map() {
            return option(self, node).map(Switch::always);
        }
        node.allow(&[&["switch-on", "cases"]])?;
        let on = self.expression(node.require("switch-on")?, site, Want::Anything)?;
        let mut cases = Vec::new();
        for entry in node.require("cases")?.entries()? {
            let key = Node {
                at: entry.at.clone(),
                value: Value::Scalar { text: entry.key.clone(), is_plain: true },
            };
            let value = (entry.key != "_").then(|| self.expression(&key, site, Want::ComparableWith(on)));
            cases.push((value.transpose()?, option(self, &entry.node)?));
        }
        cases.sort_by_key(|(value, _)| value.is_none());
        Ok(Switch { on: Some(on), cases })
    }
}
