//! `valid` and `contents`, as expressions about `_`.

use super::Compiler;
use super::members::byte;
use super::pending::{Site, Want, parse};
use crate::bytes::Value as Shown;
use crate::formats::layouts::fault::Checked;
use crate::formats::layouts::program::{Check, ExprId, Test};
use crate::formats::layouts::syntax::{self, Binary, Form, Syntax, TypeName};
use crate::formats::layouts::yaml::{Node, Value};

const COMPARISONS: [(&str, Binary, &str); 3] = [
    ("eq", Binary::Equal, "be"),
    ("min", Binary::AtLeast, "be at least"),
    ("max", Binary::AtMost, "be at most"),
];

impl Compiler<'_, '_> {
    pub(super) fn valid(&mut self, field: &Node, node: &Node, site: &Site) -> Checked<Vec<Check>> {
        if !node.is_map() {
            return Ok(vec![self.comparison(Binary::Equal, "be", node, site)?]);
        }
        node.allow(&[&["eq", "min", "max", "any-of", "in-enum", "expr"]])?;
        let mut checks = Vec::new();
        for (key, operator, words) in COMPARISONS {
            checks.extend(node.read(key, |other| self.comparison(operator, words, other, site))?);
        }
        if let Some(values) = node.read("any-of", Node::list)? {
            let equals = |value| Ok(self.compare(Binary::Equal, parse(value, syntax::parse)?, value, site));
            let test = Test::AnyHolds(values.iter().map(equals).collect::<Checked<_>>()?);
            let texts: Vec<&str> = values.iter().filter_map(|value| value.text().ok()).collect();
            checks.push(Check { test, rule: format!("be one of {}", texts.join(", ")) });
        }
        if let Some(flag) = node.get("in-enum") {
            flag.word(&[("true", ())])?;
            let name = field.get("enum").ok_or_else(|| flag.at.error("`in-enum` needs an `enum`"))?;
            checks.push(Check { test: Test::IsLabelled, rule: format!("have a name in `{}`", name.text()?) });
        }
        if let Some(condition) = node.get("expr") {
            let test = Test::Holds(self.expression(condition, site, Want::BOOL)?);
            checks.push(Check { test, rule: format!("satisfy `{}`", condition.text()?.trim()) });
        }
        Ok(checks)
    }

    /// The size of the contents, and the check for them.
    pub(super) fn contents(&mut self, node: &Node, site: &Site) -> Checked<(ExprId, Check)> {
        let mut bytes = Vec::new();
        for part in node.one_or_more() {
            match &part.value {
                Value::Scalar { text, is_plain: true }
                    if node.list().is_ok() && syntax::integer(text).is_some() =>
                {
                    bytes.push(byte(part)?);
                }
                _ => bytes.extend(part.text()?.bytes()),
            }
        }
        let size = self.add(Form::Integer(bytes.len() as i128).unwritten(), node, site, Want::INTEGER);
        let list = Form::List(bytes.iter().map(|byte| Form::Integer((*byte).into()).unwritten()).collect());
        let typed =
            Form::Cast(list.unwritten().into(), TypeName { path: vec!["bytes".into()], is_array: false });
        let test = Test::Holds(self.compare(Binary::Equal, typed.unwritten(), node, site));
        Ok((size, Check { test, rule: format!("be {}", Shown::Bytes(bytes.into())) }))
    }

    fn comparison(&mut self, operator: Binary, words: &str, other: &Node, site: &Site) -> Checked<Check> {
        let test = Test::Holds(self.compare(operator, parse(other, syntax::parse)?, other, site));
        Ok(Check { test, rule: format!("{words} {}", other.text()?.trim()) })
    }

    fn compare(&mut self, operator: Binary, other: Syntax, node: &Node, site: &Site) -> ExprId {
        let own = Form::Name("_".into()).unwritten();
        self.add(Form::Binary(operator, own.into(), other.into()).unwritten(), node, site, Want::BOOL)
    }
}
