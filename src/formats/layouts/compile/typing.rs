//! Gives every expression a type, and resolves its names.

use foldhash::HashMap;
use smol_str::SmolStr;

use super::names::Names;
use super::pending::{Local, Pending, Site, Want};
use crate::formats::layouts::datum::Datum;
use crate::formats::layouts::fault::{Fault, suggestion};
use crate::formats::layouts::limits;
use crate::formats::layouts::program::{self, Code, ExprId, Expression, Method, Program, Source, Ty, TypeId};
use crate::formats::layouts::syntax::{Binary, Form, Syntax, TypeName, Unary};

/// Where in the expression and why it has no type. Without a reason, the fault lies in one that it uses.
pub type Untyped = Option<(usize, String)>;
pub type Typing<T> = Result<T, Untyped>;
pub type Typed = (Code, Ty);

pub fn mistake<T>(syntax: &Syntax, message: impl Into<String>) -> Typing<T> {
    Err(Some((syntax.offset, message.into())))
}

#[derive(Default)]
enum State {
    #[default]
    Waiting,
    Busy,
    Done(Typed),
    Failed,
}

pub struct Checker<'a> {
    pub program: &'a Program,
    pub names: &'a Names<'a>,
    pending: &'a [Pending],
    states: Vec<State>,
    /// For each type, its members by name, and the fields that read it.
    pub members: Vec<HashMap<&'a str, usize>>,
    pub users: Vec<Vec<(TypeId, &'a program::Stored)>>,
    pub parents: HashMap<TypeId, Ty>,
    pub shapes: HashMap<TypeId, Option<Shape>>,
    pub depth: u64,
    faults: Vec<Fault>,
}

/// What is known of something whose size never varies.
#[derive(Clone, Copy)]
pub struct Shape {
    pub bits: u64,
    /// Whether reading it can do nothing but take that many bits.
    pub is_plain: bool,
    pub is_dense: bool,
}

/// Completes the program, and gives its faults.
pub fn check(program: &mut Program, names: &Names, pending: &[Pending]) -> Vec<Fault> {
    let mut checker = Checker::new(program, names, pending);
    for id in 0..pending.len() {
        let _ = checker.type_of(id);
    }
    let notes = checker.member_notes();
    let Checker { states, faults, .. } = checker;
    let expression = |(state, pending): (State, &Pending)| {
        let (code, ty) =
            if let State::Done(typed) = state { typed } else { (Code::Constant(Datum::Absent), Ty::Any) };
        Expression { code, ty, at: pending.text.at.clone() }
    };
    program.expressions = states.into_iter().zip(pending).map(expression).collect();
    notes.apply(program);
    faults
}

impl<'a> Checker<'a> {
    fn new(program: &'a Program, names: &'a Names<'a>, pending: &'a [Pending]) -> Self {
        let (mut users, mut faults) = (vec![Vec::new(); program.types.len()], Vec::new());
        for (owner, ty) in program.types.iter().enumerate() {
            for (member, stored) in ty.members.iter().filter_map(|it| Some((it, it.stored()?))) {
                for form in stored.form.options() {
                    let program::Form::Struct { id, arguments } = form else { continue };
                    users[*id].push((owner, stored));
                    if arguments.is_empty() && program.types[*id].parameter_count > 0 {
                        faults.push(member.at.error(wrong_count(&program.types[*id], 0)));
                    }
                }
            }
        }
        let by_name =
            |ty: &'a program::Type| ty.members.iter().map(|member| &*member.name).zip(0..).collect();
        Self {
            program,
            names,
            pending,
            states: pending.iter().map(|_| State::Waiting).collect(),
            members: program.types.iter().map(by_name).collect(),
            users,
            parents: HashMap::default(),
            shapes: HashMap::default(),
            depth: 0,
            faults,
        }
    }

    pub fn describe(&self, ty: &Ty) -> String {
        ty.describe(self.program)
    }

    pub fn type_of(&mut self, id: ExprId) -> Typing<Ty> {
        let Pending { syntax, text, site, want } = &self.pending[id];
        match (&self.states[id], &syntax.form) {
            (State::Done((_, ty)), _) => return Ok(ty.clone()),
            (State::Failed, _) => return Err(None),
            (State::Busy, Form::Cast(_, name)) => return self.names.ty(name, site.owner).map_err(|_| None),
            (State::Busy, _) => {
                let advice = "this value depends on itself; give its type, as in `(…).as<u4>`";
                self.faults.push(text.at.error(advice));
                return Err(None);
            }
            (State::Waiting, _) => self.states[id] = State::Busy,
        }
        let typed = self.expression(syntax, site).and_then(|typed| self.satisfy(typed, want, syntax));
        let ty = typed.as_ref().map(|(_, ty)| ty.clone()).map_err(|_| None);
        self.states[id] = typed.map(State::Done).unwrap_or_else(|reason| {
            let reason = reason.filter(|_| !matches!(want, Want::Nothing));
            self.faults.extend(reason.map(|reason| text.fault(reason)));
            State::Failed
        });
        ty
    }

    /// The value of an expression that the data has no part in.
    pub fn constant(&mut self, id: ExprId) -> Option<u64> {
        if matches!(self.states[id], State::Waiting) {
            self.type_of(id).ok()?;
        }
        self.code(id)?.constant()?.try_into().ok()
    }

    pub fn code(&self, id: ExprId) -> Option<&Code> {
        if let State::Done((code, _)) = &self.states[id] { Some(code) } else { None }
    }

    fn satisfy(&mut self, (code, ty): Typed, want: &Want, syntax: &Syntax) -> Typing<Typed> {
        let expected = match want {
            Want::Is(wanted) if !wanted.accepts(&ty) => self.describe(wanted),
            Want::OneOf(words, admits) if !admits(&ty) => (*words).to_owned(),
            Want::ComparableWith(other) => {
                let other = self.type_of(*other)?;
                return self.comparable(Binary::Equal, &other, &ty, syntax).map(|()| (code, ty));
            }
            &Want::Argument { of, index, count } => {
                let callee = &self.program.types[of];
                if count != callee.parameter_count {
                    return if index == 0 { Err(Some((0, wrong_count(callee, count)))) } else { Err(None) };
                }
                let wanted = self.member_type(of, index)?;
                if wanted.accepts(&ty) {
                    return Ok((widened((code, ty), &wanted), wanted));
                }
                format!("{} for `{}`", self.describe(&wanted), callee.members[index].name)
            }
            _ => return Ok((code, ty)),
        };
        Err(Some((0, format!("expected {expected}, found {}", self.describe(&ty)))))
    }

    /// The type of one value of a member, which for a repeated one is an element's.
    fn item_type(&mut self, owner: TypeId, index: usize) -> Typing<Ty> {
        let member = &self.program.types[owner].members[index];
        let of_form = |form: &program::Form| match form {
            program::Form::Number { scalar, .. } if scalar.is_float() => Ty::Float,
            program::Form::Bits { is_flag: true, .. } => Ty::Bool,
            program::Form::Number { .. } | program::Form::Bits { .. } => Ty::Integer,
            program::Form::Bytes => Ty::Bytes,
            program::Form::Text { .. } => Ty::Text,
            program::Form::Struct { id, .. } => Ty::Struct(*id),
        };
        Ok(match (&member.source, member.labels) {
            (Source::Parameter(parameter), Some(labels)) if !parameter.ty.is_plain() => {
                Ty::Enum(labels).array()
            }
            (_, Some(labels)) => Ty::Enum(labels),
            (Source::Parameter(parameter), _) => parameter.ty.clone(),
            (Source::Value(value), _) => self.type_of(*value)?,
            (Source::Stored(stored), _) => {
                stored.form.options().map(of_form).reduce(Ty::or).unwrap_or(Ty::Any)
            }
        })
    }

    pub fn member_type(&mut self, owner: TypeId, index: usize) -> Typing<Ty> {
        let is_repeated =
            self.program.types[owner].members[index].stored().is_some_and(|it| it.repeat.is_some());
        self.item_type(owner, index).map(|ty| if is_repeated { ty.array() } else { ty })
    }

    pub fn expression(&mut self, syntax: &Syntax, site: &Site) -> Typing<Typed> {
        limits::DEPTH.check(self.depth).or_else(|error| mistake(syntax, error.to_string()))?;
        self.depth += 1;
        let typed = self.form(syntax, site);
        self.depth -= 1;
        typed
    }

    fn form(&mut self, syntax: &Syntax, site: &Site) -> Typing<Typed> {
        match &syntax.form {
            Form::Integer(number) => Ok((Code::Constant(Datum::Integer(*number)), Ty::Integer)),
            Form::Float(number) => Ok((Code::Constant(Datum::Float(*number)), Ty::Float)),
            Form::Bool(flag) => Ok((Code::Constant(Datum::Bool(*flag)), Ty::Bool)),
            Form::Text(text) => Ok((Code::Constant(Datum::Text(text.clone())), Ty::Text)),
            Form::Template(parts) => self.template(parts, site),
            Form::List(items) => self.list(items, site, true),
            Form::Name(name) => self.name(name, syntax, site),
            Form::Label(path) => self.label(path, syntax, site),
            Form::Attribute(of, name, arguments) => self.attribute(of, name, arguments, syntax, site),
            Form::Element(of, index) => self.element(of, index, site),
            Form::Cast(of, name) => self.cast(of, name, syntax, site),
            Form::SizeOf { name, in_bits } => self.size_of_name(name, *in_bits, syntax, site),
            Form::Unary(operator, operand) => self.unary(*operator, operand, site),
            Form::Binary(operator, left, right) => self.binary(*operator, [left, right], syntax, site),
            Form::Choice(parts) => self.choice(parts, site),
        }
    }

    pub fn typed_as(&mut self, wanted: &Ty, syntax: &Syntax, site: &Site) -> Typing<Code> {
        let (code, ty) = self.expression(syntax, site)?;
        let wrong =
            || mistake(syntax, format!("expected {}, found {}", self.describe(wanted), self.describe(&ty)));
        if wanted.accepts(&ty) { Ok(code) } else { wrong() }
    }

    fn template(&mut self, parts: &[Syntax], site: &Site) -> Typing<Typed> {
        let part = |syntax| match self.expression(syntax, site)? {
            (code, Ty::Enum(id)) => Ok(Code::Method(Method::Label(id), code.into(), Vec::new())),
            (code, _) => Ok(code),
        };
        Ok((Code::Template(parts.iter().map(part).collect::<Typing<_>>()?), Ty::Text))
    }

    /// A list of nothing but small literal numbers is bytes.
    fn list(&mut self, items: &[Syntax], site: &Site, may_be_bytes: bool) -> Typing<Typed> {
        let is_byte = |item: &Syntax| matches!(item.form, Form::Integer(0..=255));
        let typed: Vec<Typed> =
            items.iter().map(|item| self.expression(item, site)).collect::<Typing<_>>()?;
        let ty = typed.iter().map(|(_, ty)| ty.clone()).reduce(Ty::or).unwrap_or(Ty::Any);
        let codes = typed.into_iter().map(|item| widened(item, &ty)).collect();
        let is_bytes = may_be_bytes && items.iter().all(is_byte);
        Ok(if is_bytes { (Code::bytes(codes), Ty::Bytes) } else { (Code::List(codes), ty.array()) })
    }

    fn name(&mut self, name: &SmolStr, syntax: &Syntax, site: &Site) -> Typing<Typed> {
        if let Some(position) = site.locals.iter().rposition(|(local, _)| local == name) {
            let ty = match site.locals[position].1 {
                Local::Item(member) => self.item_type(site.owner, member)?,
                Local::ElementOf(array) => element_type(self.type_of(array)?).ok_or(None)?,
            };
            return Ok((Code::Local(position), ty));
        }
        match name.as_str() {
            "_index" if site.has_index => Ok((Code::Index, Ty::Integer)),
            "_index" => mistake(syntax, "`_index` is known only in a `repeat` or a `for`"),
            "_" => mistake(syntax, "`_` is known only in `repeat-until`, `valid` and `-link`"),
            _ => self.inside_struct((Code::This, Ty::Struct(site.owner)), name, syntax),
        }
    }

    fn label(&self, path: &[SmolStr], syntax: &Syntax, site: &Site) -> Typing<Typed> {
        let (name, path) = path.split_last().ok_or(None)?;
        let id = self.names.find_enum(path, site.owner).or_else(|message| mistake(syntax, message))?;
        let program::Enum { name: own, numbers, .. } = &self.program.enums[id];
        let Some(number) = numbers.get(name) else {
            let hint = suggestion(name, numbers.keys().map(SmolStr::as_str));
            return mistake(syntax, format!("the enum `{own}` has no `{name}`{hint}"));
        };
        Ok((Code::Constant(Datum::Integer(*number)), Ty::Enum(id)))
    }

    fn element(&mut self, of: &Syntax, index: &Syntax, site: &Site) -> Typing<Typed> {
        let (code, ty) = self.expression(of, site)?;
        let Some(element) = element_type(ty.clone()) else {
            return mistake(of, format!("{} has no elements", self.describe(&ty)));
        };
        Ok((Code::Element(code.into(), self.typed_as(&Ty::Integer, index, site)?.into()), element))
    }

    fn cast(&mut self, of: &Syntax, name: &TypeName, syntax: &Syntax, site: &Site) -> Typing<Typed> {
        let wanted = self.names.ty(name, site.owner).or_else(|message| mistake(syntax, message))?;
        let code = match (&of.form, &wanted) {
            (Form::List(items), Ty::Bytes) => Code::bytes(
                items.iter().map(|it| self.typed_as(&Ty::Integer, it, site)).collect::<Typing<_>>()?,
            ),
            (Form::List(items), _) => self.list(items, site, false)?.0,
            _ => match self.expression(of, site)? {
                (code, Ty::Float) if wanted == Ty::Integer => {
                    Code::Method(Method::ToInteger, code.into(), Vec::new())
                }
                typed => widened(typed, &wanted),
            },
        };
        Ok((code, wanted))
    }

    fn unary(&mut self, operator: Unary, operand: &Syntax, site: &Site) -> Typing<Typed> {
        let (code, ty) = match operator {
            Unary::Not => (self.typed_as(&Ty::Bool, operand, site)?, Ty::Bool),
            Unary::Invert => (self.typed_as(&Ty::Integer, operand, site)?, Ty::Integer),
            Unary::Negate => match self.expression(operand, site)? {
                (_, ty) if !ty.is_number() => return mistake(operand, "only a number can be negative"),
                typed => typed,
            },
        };
        Ok((Code::Unary(operator, code.into()), ty))
    }

    fn binary(
        &mut self,
        operator: Binary,
        sides: [&Syntax; 2],
        syntax: &Syntax,
        site: &Site,
    ) -> Typing<Typed> {
        use Binary::{Add, And, Divide, Modulo, Multiply, Or, Subtract};
        let ((left_code, left), (right_code, right)) =
            (self.expression(sides[0], site)?, self.expression(sides[1], site)?);
        let ty = match (operator, left.clone().or(right.clone())) {
            _ if operator.is_comparison() => {
                self.comparable(operator, &left, &right, syntax).map(|()| Ty::Bool)?
            }
            (And | Or, Ty::Bool) => Ty::Bool,
            (Add | Subtract | Multiply | Divide | Modulo, Ty::Float) => Ty::Float,
            (Add, Ty::Text) => Ty::Text,
            (_, Ty::Integer) if !matches!(operator, And | Or) => Ty::Integer,
            _ => {
                let (sign, left, right) = (operator.spelling(), self.describe(&left), self.describe(&right));
                return mistake(syntax, format!("`{sign}` cannot join {left} and {right}"));
            }
        };
        Ok((Code::Binary(operator, left_code.into(), right_code.into()), ty))
    }

    fn comparable(&self, operator: Binary, left: &Ty, right: &Ty, syntax: &Syntax) -> Typing<()> {
        match left.clone().or(right.clone()) {
            Ty::Integer | Ty::Float | Ty::Text | Ty::Bytes => Ok(()),
            Ty::Bool | Ty::Enum(_) if matches!(operator, Binary::Equal | Binary::Unequal) => Ok(()),
            Ty::Bool | Ty::Enum(_) => {
                mistake(syntax, format!("{} has no order; use `.to_i`", self.describe(left)))
            }
            _ => mistake(
                syntax,
                format!("cannot compare {} with {}", self.describe(left), self.describe(right)),
            ),
        }
    }

    fn choice(&mut self, [condition, then, otherwise]: &[Syntax; 3], site: &Site) -> Typing<Typed> {
        let condition = self.typed_as(&Ty::Bool, condition, site)?;
        let (then, otherwise) = (self.expression(then, site)?, self.expression(otherwise, site)?);
        let ty = then.1.clone().or(otherwise.1.clone());
        Ok((Code::Choice(Box::new([condition, widened(then, &ty), widened(otherwise, &ty)])), ty))
    }
}

/// An integer that stands for a float must divide as one.
fn widened((code, ty): Typed, wanted: &Ty) -> Code {
    let is_narrow = (&ty, wanted) == (&Ty::Integer, &Ty::Float);
    if is_narrow { Code::Method(Method::ToFloat, code.into(), Vec::new()) } else { code }
}

pub fn element_type(ty: Ty) -> Option<Ty> {
    match ty {
        Ty::Array(element) => Some(*element),
        Ty::Bytes => Some(Ty::Integer),
        _ => None,
    }
}

fn wrong_count(ty: &program::Type, given: usize) -> String {
    let names: Vec<&str> = ty.members[..ty.parameter_count].iter().map(|it| &*it.name).collect();
    format!("`{}({})` takes {} arguments, not {given}", ty.name, names.join(", "), names.len())
}
