//! Parameters, the fields of `seq`, and instances.

use smol_str::SmolStr;

use super::Compiler;
use super::names::{self, ByteOrder, identifier};
use super::pending::{Site, Want, parse};
use super::types::doc;
use crate::bytes::Role;
use crate::codec::catalogue::Compression;
use crate::formats::layouts::fault::{Checked, Position, suggestion};
use crate::formats::layouts::program::{
    Bounds, Form, Interest, Member, Parameter, Parent, Process, Repeat, Size, Source, Stored, Switch, Ty,
    TypeId,
};
use crate::formats::layouts::syntax::{self, Call};
use crate::formats::layouts::yaml::{Entry, Node};

const COMMON_KEYS: &[&str] = &["doc", "doc-ref", "enum"];
const STORED_KEYS: &[&str] = &[
    "type",
    "if",
    "size",
    "size-eos",
    "contents",
    "valid",
    "repeat",
    "repeat-expr",
    "repeat-until",
    "encoding",
    "terminator",
    "consume",
    "include",
    "eos-error",
    "pad-right",
    "process",
    "parent",
];

const ROLES: [(&str, Role); 4] =
    [("guess", Role::Guess), ("unknown", Role::Unknown), ("padding", Role::Padding), ("junk", Role::Junk)];

impl Compiler<'_, '_> {
    pub(super) fn parameter(&mut self, owner: TypeId, node: &Node) -> Checked<Member> {
        node.allow(&[&["id", "type"], COMMON_KEYS])?;
        let id = node.require("id")?;
        let ty = node.read("type", |name| {
            let call = parse(name, syntax::parse_call)?;
            self.names().ty(&call.name, owner).map_err(|message| name.at.error(message))
        })?;
        let word = node.read("type", Node::text)?.unwrap_or_default();
        let bits = names::number(word)
            .map(|(scalar, _)| 8 * scalar.size() as u32)
            .or(names::bits(word).map(|it| it.0));
        let spare = i64::BITS - bits.unwrap_or(i64::BITS).clamp(1, i64::BITS);
        let range = match word.starts_with(['u', 'b']) {
            true => 0..=i64::try_from(u64::MAX >> spare).unwrap_or(i64::MAX),
            false => i64::MIN >> spare..=i64::MAX >> spare,
        };
        let source = Source::Parameter(Parameter { ty: ty.unwrap_or(Ty::Bytes), range });
        self.member(owner, 0, identifier(id.text()?, &id.at)?, &id.at, node, source)
    }

    pub(super) fn field(
        &mut self,
        owner: TypeId,
        index: usize,
        number: usize,
        node: &Node,
    ) -> Checked<Member> {
        node.allow(&[&["id"], STORED_KEYS, COMMON_KEYS])?;
        let name = node.read("id", |id| identifier(id.text()?, &id.at))?;
        let source = Source::Stored(self.stored(owner, index, node)?.into());
        let at = &node.get("id").unwrap_or(node).at;
        self.member(
            owner,
            index,
            name.unwrap_or_else(|| format!("_unnamed{number}").into()),
            at,
            node,
            source,
        )
    }

    pub(super) fn instance(&mut self, owner: TypeId, index: usize, entry: &Entry) -> Checked<Member> {
        let (name, node) = (identifier(&entry.key, &entry.at)?, &entry.node);
        let source = if let Some(value) = node.get("value") {
            node.allow(&[&["value", "if"], COMMON_KEYS])?;
            let want = if node.get("enum").is_some() { Want::INTEGER } else { Want::Anything };
            Source::Value(self.expression(value, &Site::of(owner), want)?)
        } else {
            node.allow(&[&["value", "pos", "io"], STORED_KEYS, COMMON_KEYS])?;
            Source::Stored(self.stored(owner, index, node)?.into())
        };
        self.member(owner, index, name, &entry.at, node, source)
    }

    fn member(
        &mut self,
        owner: TypeId,
        index: usize,
        name: SmolStr,
        at: &Position,
        node: &Node,
        source: Source,
    ) -> Checked<Member> {
        let site = Site::of(owner);
        let labels = node.read("enum", |name| {
            let path = parse(name, syntax::parse_call)?.name.path;
            self.names().find_enum(&path, owner).map_err(|message| name.at.error(message))
        })?;
        let by_name = ROLES[1..].iter().find(|(word, _)| name.starts_with(word)).map(|(_, role)| *role);
        let target = Want::OneOf("text or a struct", |ty| *ty == Ty::Text || ty.is_struct());
        Ok(Member {
            doc: doc(node),
            role: node.read("-role", |role| role.word(&ROLES))?.or(by_name).unwrap_or_default(),
            at: at.clone(),
            condition: self.optional(node, "if", &site, Want::BOOL)?,
            link: self.optional(node, "-link", &site.about(index), target)?,
            name: name.into(),
            labels,
            source,
            follows_bits: false,
            skippable: None,
            interest: Interest::Nothing,
        })
    }

    fn stored(&mut self, owner: TypeId, index: usize, node: &Node) -> Checked<Stored> {
        let whole = Site::of(owner);
        let each = Site { has_index: node.get("repeat").is_some(), ..whole.clone() };
        let mut bounds = self.bounds(node, &each)?;
        let mut checks =
            node.read("valid", |valid| self.valid(node, valid, &each.about(index)))?.unwrap_or_default();
        if let Some(contents) = node.get("contents") {
            let (size, check) = self.contents(contents, &each.about(index))?;
            bounds.size = Some(Size::Of(size));
            checks.push(check);
        }
        let mut form = match node.get("type") {
            Some(ty) => self.switch(ty, &each, |this, name| this.form(name, node, &each))?,
            None => Switch::always(Form::Bytes),
        };
        // What no case knows is kept as bytes, if its size is known.
        if bounds.size.is_some() && form.cases.iter().all(|(value, _)| value.is_some()) {
            form.cases.push((None, Form::Bytes));
        }
        let stored = Stored {
            stream: self.optional(node, "io", &whole, Want::Is(Ty::Stream))?,
            position: self.optional(node, "pos", &whole, Want::INTEGER)?,
            repeat: self.repeat(node, &whole, &each.about(index))?,
            process: node.read("process", |process| self.process(process, &each))?,
            parent: match node.get("parent") {
                None => Parent::Owner,
                Some(parent) if parent.flag() == Ok(false) => Parent::Nothing,
                Some(parent) => Parent::Of(self.expression(parent, &each, Want::Is(Ty::AnyStruct))?),
            },
            bounds,
            form,
            checks,
            fixed: None,
        };
        stored.form.options().try_for_each(|form| check_keys_agree(node, &stored, form))?;
        Ok(stored)
    }

    fn bounds(&mut self, node: &Node, site: &Site) -> Checked<Bounds> {
        let flag = |key: &str, default: bool| Ok(node.read(key, Node::flag)?.unwrap_or(default));
        let size = match (node.get("size"), flag("size-eos", false)?) {
            (Some(size), true) => return Err(size.at.error("give `size` or `size-eos`, not both")),
            (Some(size), false) => Some(Size::Of(self.expression(size, site, Want::INTEGER)?)),
            (None, is_rest) => is_rest.then_some(Size::Rest),
        };
        let terminator = node.read("terminator", |bytes| bytes.one_or_more().iter().map(byte).collect())?;
        Ok(Bounds {
            size,
            terminator: terminator.filter(|bytes: &Vec<u8>| !bytes.is_empty()),
            includes_terminator: flag("include", false)?,
            consumes_terminator: flag("consume", true)?,
            needs_terminator: flag("eos-error", true)?,
            padding: node.read("pad-right", byte)?,
        })
    }

    fn repeat(&mut self, node: &Node, whole: &Site, each: &Site) -> Checked<Option<Repeat>> {
        let word =
            node.read("repeat", |it| it.word(&[("eos", "eos"), ("expr", "expr"), ("until", "until")]))?;
        for (key, kind) in [("repeat-expr", "expr"), ("repeat-until", "until")] {
            if let Some(stray) = node.entry(key).filter(|_| word != Some(kind)) {
                return Err(stray.at.error(format!("`{key}` needs `repeat: {kind}`")));
            }
        }
        Ok(match word {
            None => None,
            Some("eos") => Some(Repeat::ToEnd),
            Some("expr") => {
                Some(Repeat::Count(self.expression(node.require("repeat-expr")?, whole, Want::INTEGER)?))
            }
            Some(_) => {
                Some(Repeat::Until(self.expression(node.require("repeat-until")?, each, Want::BOOL)?))
            }
        })
    }

    fn form(&mut self, name: &Node, field: &Node, site: &Site) -> Checked<Form> {
        let (word, defaults) = (name.text()?.trim(), self.scopes[site.owner].defaults.clone());
        if let Some((scalar, has_endian)) = names::number(word) {
            return match defaults.order {
                _ if has_endian => Ok(Form::Number { scalar, has_endian }),
                ByteOrder::FromData => Ok(Form::Number { scalar, has_endian }),
                ByteOrder::Fixed(endian) => {
                    Ok(Form::Number { scalar: scalar.with_endian(endian), has_endian: true })
                }
                ByteOrder::Unset => {
                    Err(name.at.error(format!("write `{word}le` or `{word}be`, or give `meta` an `endian`")))
                }
            };
        }
        if let Some((count, endian)) = names::bits(word) {
            let (endian, is_flag) =
                (endian.unwrap_or(defaults.bit_endian), count == 1 && field.get("enum").is_none());
            let bits = (1..=u64::BITS).contains(&count).then_some(Form::Bits { count, endian, is_flag });
            return bits.ok_or_else(|| name.at.error("a bit field has 1 to 64 bits"));
        }
        if let "str" | "strz" = word {
            let encoding = field.read("encoding", |node| self.encoding(node))?.or(defaults.encoding);
            let missing = || name.at.error("text needs an `encoding`, here or in `meta`");
            return Ok(Form::Text { encoding: encoding.ok_or_else(missing)?, ends_at_zero: word == "strz" });
        }
        let Call { name: called, arguments } = parse(name, syntax::parse_call)?;
        if called.is_array {
            return Err(name.at.error("an array is made with `repeat`"));
        }
        let (of, count) = (self.find_type(&called.path, site.owner, &name.at)?, arguments.len());
        let add = |(index, argument)| self.add(argument, name, site, Want::Argument { of, index, count });
        Ok(Form::Struct { id: of, arguments: arguments.into_iter().enumerate().map(add).collect() })
    }

    fn process(&mut self, node: &Node, site: &Site) -> Checked<Process> {
        let custom = |_| node.at.error("a `process` that is a class of your own cannot be run");
        let call = parse(node, syntax::parse_call);
        let Call { name, arguments } = if node.text()?.contains('.') { call.map_err(custom)? } else { call? };
        let name = name.path.join("::");
        let key = Want::OneOf("an integer or bytes", |ty| matches!(ty, Ty::Integer | Ty::Bytes));
        let want = if name == "xor" { key } else { Want::INTEGER };
        let arguments: Vec<_> =
            arguments.into_iter().map(|it| self.add(it, node, site, want.clone())).collect();
        let compression = Compression::ALL.into_iter().find(|it| it.id() == name);
        let takes = |what: &str| Err(node.at.error(format!("`{name}` takes {what}")));
        match (name.as_str(), compression, arguments.as_slice()) {
            ("xor", _, &[key]) => Ok(Process::Xor(key)),
            ("rol" | "ror", _, &[bits]) => Ok(Process::Rotate { bits, is_left: name == "rol" }),
            ("xor" | "rol" | "ror", ..) => takes("one argument"),
            ("lzss", _, &[size, window, length]) => Ok(Process::Lzss([size, window, length])),
            ("lzss", ..) => takes("the unpacked size, the bits of an offset and the bits of a length"),
            (_, Some(compression), [] | [_]) => Ok(Process::Unpack(compression, arguments.first().copied())),
            (_, Some(_), _) => takes("the unpacked size, or nothing"),
            (_, None, _) => {
                let known =
                    [&["xor", "rol", "ror", "lzss"][..], &Compression::ALL.map(Compression::id)].concat();
                let hint = Some(suggestion(&name, known.iter().copied())).filter(|hint| !hint.is_empty());
                let hint = hint.unwrap_or_else(|| format!("; there are {}", known.join(", ")));
                Err(node.at.error(format!("there is no process `{name}`{hint}")))
            }
        }
    }
}

pub fn byte(node: &Node) -> Checked<u8> {
    let number = syntax::integer(node.text()?).and_then(|number| number.try_into().ok());
    number.ok_or_else(|| node.at.error("expected an integer from 0 to 255"))
}

fn check_keys_agree(node: &Node, stored: &Stored, form: &Form) -> Checked<()> {
    let refuse = |key: &str, message: &str| node.entry(key).map_or(Ok(()), |it| Err(it.at.error(message)));
    let is_integer = match form {
        Form::Number { scalar, .. } => !scalar.is_float(),
        _ => matches!(form, Form::Bits { .. }),
    };
    if !is_integer {
        refuse("enum", "only an integer can have an `enum`")?;
    }
    if node.get("type").is_some() {
        refuse("contents", "`contents` is bytes, and takes no `type`")?;
    }
    match form {
        Form::Number { .. } | Form::Bits { .. } if stored.form.on.is_none() => {
            ["size", "size-eos", "process"].into_iter().try_for_each(|key| {
                refuse(key, &format!("a number takes no `{key}`; `repeat` makes several"))
            })
        }
        Form::Bytes if !stored.bounds.is_set() => {
            Err(node.at.error("a field needs a `type`, a `size` or `contents`"))
        }
        Form::Text { ends_at_zero: false, .. } if !stored.bounds.is_set() => {
            Err(node.at.error("`str` needs a `size`, `size-eos` or `terminator`; `strz` ends at a zero"))
        }
        Form::Struct { .. } if !stored.bounds.is_set() => {
            refuse("process", "`process` needs a `size` or `size-eos`")
        }
        _ => Ok(()),
    }
}
