//! What may follow a dot: the members of structs, and the methods of everything else.

use super::pending::Site;
use super::typing::{Checker, Typed, Typing, element_type, mistake};
use crate::formats::layouts::encoding::Encoding;
use crate::formats::layouts::fault::suggestion;
use crate::formats::layouts::program::{Code, Method, Parent, Ty, TypeId};
use crate::formats::layouts::syntax::{Form, Syntax};

impl Checker<'_> {
    pub fn attribute(
        &mut self,
        of: &Syntax,
        name: &str,
        arguments: &[Syntax],
        syntax: &Syntax,
        site: &Site,
    ) -> Typing<Typed> {
        let (code, ty) = self.expression(of, site)?;
        if let ("_sizeof", Code::Member { owner, member, .. }) = (name, &code) {
            return self.size_of_member(*owner, *member, syntax);
        }
        if ty.is_struct() && arguments.is_empty() {
            return self.inside_struct((code, ty), name, syntax);
        }
        if let (Ty::Bytes, "to_s") = (&ty, name) {
            let [Syntax { form: Form::Text(encoding), .. }] = arguments else {
                return mistake(
                    syntax,
                    "bytes become text with an encoding in quotes, as in `.to_s(\"UTF-8\")`",
                );
            };
            return Ok((
                Code::Method(Method::Decode(Encoding::named(encoding)), code.into(), Vec::new()),
                Ty::Text,
            ));
        }
        let Some((method, result)) = method(&ty, name, arguments.len()) else {
            let hint = if ty == Ty::Any { "; say which it is, as in `.as<my_type>`" } else { "" };
            let takes = if arguments.is_empty() { "" } else { " that takes these arguments" };
            return mistake(syntax, format!("{} has no `{name}`{takes}{hint}", self.describe(&ty)));
        };
        let arguments =
            arguments.iter().map(|it| self.typed_as(&Ty::Integer, it, site)).collect::<Typing<_>>()?;
        Ok((Code::Method(method, code.into(), arguments), result))
    }

    pub fn inside_struct(&mut self, (code, ty): Typed, name: &str, syntax: &Syntax) -> Typing<Typed> {
        let (method, result) = match (name, &ty) {
            ("_io", _) => (Method::Stream, Ty::Stream),
            ("_parent", Ty::Struct(id)) => (Method::Parent, self.parent_type(*id)?),
            ("_root", Ty::Struct(id)) => (Method::Root, Ty::Struct(self.program.types[*id].top)),
            ("_parent", _) => (Method::Parent, Ty::AnyStruct),
            ("_root", _) => (Method::Root, Ty::AnyStruct),
            ("_sizeof", Ty::Struct(id)) => return self.size_of_type(*id, false, syntax),
            (_, &Ty::Struct(owner)) => {
                let Some(&member) = self.members[owner].get(name) else {
                    let hint = suggestion(name, self.members[owner].keys().copied());
                    return mistake(syntax, format!("{} has no field `{name}`{hint}", self.describe(&ty)));
                };

                return Ok((
                    Code::Member { of: code.into(), owner, member },
                    self.member_type(owner, member)?,
                ));
            }
            _ => {
                let advice = "it may be one of several; say which, as in `.as<my_type>`";
                return mistake(syntax, format!("the type that should have `{name}` is not known: {advice}"));
            }
        };
        Ok((Code::Method(method, code.into(), Vec::new()), result))
    }

    /// The one type that reads this one, if there is only one. No parent is passed from file to file.
    fn parent_type(&mut self, id: TypeId) -> Typing<Ty> {
        if let Some(known) = self.parents.get(&id) {
            return Ok(known.clone());
        }
        let (mut parents, types) = (Vec::new(), &self.program.types);
        for (owner, stored) in self.users[id].clone() {
            match stored.parent {
                _ if types[owner].top != types[id].top => {}
                Parent::Owner => parents.push(Ty::Struct(owner)),
                // A type that hands its own parent on to itself adds nothing.
                Parent::Of(parent) if owner != id => parents.push(self.type_of(parent)?),
                Parent::Of(_) | Parent::Nothing => {}
            }
        }
        let ty = parents.into_iter().reduce(Ty::or).unwrap_or(Ty::AnyStruct);
        self.parents.insert(id, ty.clone());
        Ok(ty)
    }
}

fn method(ty: &Ty, name: &str, argument_count: usize) -> Option<(Method, Ty)> {
    let element = || element_type(ty.clone());
    let ordered = || element().filter(|it| it.is_number() || matches!(it, Ty::Text | Ty::Bytes));
    Some(match (ty, name, argument_count) {
        (Ty::Integer, "to_s", 0) => (Method::ToText, Ty::Text),
        (Ty::Integer | Ty::Float | Ty::Bool | Ty::Enum(_), "to_i", 0) | (Ty::Text, "to_i", 0 | 1) => {
            (Method::ToInteger, Ty::Integer)
        }
        (Ty::Text | Ty::Bytes, "length", 0) | (Ty::Bytes | Ty::Array(_) | Ty::Stream, "size", 0) => {
            (Method::Size, Ty::Integer)
        }
        (Ty::Text, "reverse", 0) => (Method::Reverse, Ty::Text),
        (Ty::Text, "substring", 2) => (Method::Substring, Ty::Text),
        (Ty::Stream, "pos", 0) => (Method::Position, Ty::Integer),
        (Ty::Stream, "eof", 0) => (Method::IsAtEnd, Ty::Bool),
        (_, "first", 0) => (Method::First, element()?),
        (_, "last", 0) => (Method::Last, element()?),
        (_, "min", 0) => (Method::Least, ordered()?),
        (_, "max", 0) => (Method::Greatest, ordered()?),
        _ => return None,
    })
}
