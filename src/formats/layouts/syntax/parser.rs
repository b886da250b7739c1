//! Tokens to a tree, by precedence climbing.

use smol_str::SmolStr;

use super::lexer::{Lexer, Token};
use super::{COMPARISON, Call, Form, Mistake, NOT, OPERATORS, Syntax, TypeName, Unary};
use crate::formats::layouts::limits;

type Parsed<T> = Result<T, Mistake>;

pub fn parse(text: &str) -> Parsed<Syntax> {
    Parser::whole(text, Parser::expression)
}

pub fn parse_call(text: &str) -> Parsed<Call> {
    Parser::whole(text, |parser| {
        let name = parser.type_name()?;
        let arguments = if parser.eat("(") { parser.items(")")? } else { Vec::new() };
        Ok(Call { name, arguments })
    })
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    /// The levels above what is being parsed, and the height of the tallest tree that was made at this one.
    depth: u64,
    height: u64,
}

impl<'a> Parser<'a> {
    fn whole<T>(text: &'a str, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let mut parser = Self { lexer: Lexer { text, offset: 0 }, depth: 0, height: 0 };
        let parsed = parse(&mut parser)?;
        if parser.peek()? == Token::End { Ok(parsed) } else { parser.unexpected("the end of the expression") }
    }

    fn offset(&mut self) -> usize {
        self.lexer.skip_space();
        self.lexer.offset
    }

    fn peek(&self) -> Parsed<Token<'a>> {
        self.lexer.clone().next()
    }

    fn eat(&mut self, word: &str) -> bool {
        let mut ahead = self.lexer.clone();
        let is_there = ahead.next() == Ok(Token::Word(word));
        if is_there {
            self.lexer = ahead;
        }
        is_there
    }

    fn expect(&mut self, word: &str) -> Parsed<()> {
        if self.eat(word) { Ok(()) } else { self.unexpected(&format!("`{word}`")) }
    }

    fn unexpected<T>(&mut self, wanted: &str) -> Parsed<T> {
        let offset = self.offset();
        let message = match self.peek()? {
            Token::Word("&&") => "write `and`, not `&&`".to_owned(),
            Token::Word("||") => "write `or`, not `||`".to_owned(),
            Token::Word("!") => "write `not`, not `!`".to_owned(),
            Token::Word("=") => "write `==` to compare".to_owned(),
            Token::End => format!("the expression ends where {wanted} should follow"),
            _ => format!("expected {wanted}, found `{:.16}`", self.lexer.rest().trim_end()),
        };
        Err((offset, message))
    }

    /// Notes that the tree so far has become a child of a new node.
    fn grow(&mut self) -> Parsed<()> {
        self.height += 1;
        let within = limits::EXPRESSION_DEPTH.check(self.depth + self.height);
        within.map_err(|error| (self.lexer.offset, error.to_string()))
    }

    /// Parses a part that lies one level further down.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let beside = std::mem::take(&mut self.height);
        self.grow()?;
        (self.depth, self.height) = (self.depth + 1, 0);
        let parsed = parse(self);
        (self.depth, self.height) = (self.depth - 1, beside.max(self.height + 1));
        parsed
    }

    fn expression(&mut self) -> Parsed<Syntax> {
        let condition = self.binary(0)?;
        let offset = self.offset();
        if !self.eat("?") {
            return Ok(condition);
        }
        self.grow()?;
        let then = self.nested(Self::expression)?;
        self.expect(":")?;
        let otherwise = self.nested(Self::expression)?;
        Ok(Syntax { offset, form: Form::Choice(Box::new([condition, then, otherwise])) })
    }

    /// Operators that bind tighter than `looser`.
    fn binary(&mut self, looser: u8) -> Parsed<Syntax> {
        let offset = self.offset();
        let mut left = if looser < NOT && self.eat("not") {
            let operand = self.nested(|parser| parser.binary(NOT - 1))?;
            Syntax { offset, form: Form::Unary(Unary::Not, operand.into()) }
        } else {
            self.unary()?
        };
        let mut was_comparison = false;
        loop {
            let (offset, token) = (self.offset(), self.peek()?);
            let found =
                OPERATORS.iter().find(|(word, _, level)| token == Token::Word(word) && *level > looser);
            let Some(&(word, operator, level)) = found else { return Ok(left) };
            if std::mem::replace(&mut was_comparison, level == COMPARISON) && level == COMPARISON {
                return Err((offset, "comparisons do not chain; join two with `and`".to_owned()));
            }
            self.expect(word)?;
            self.grow()?;
            let right = self.nested(|parser| parser.binary(level))?;
            left = Syntax { offset, form: Form::Binary(operator, left.into(), right.into()) };
        }
    }

    fn unary(&mut self) -> Parsed<Syntax> {
        let offset = self.offset();
        for (sign, operator) in [("-", Unary::Negate), ("~", Unary::Invert)] {
            if self.eat(sign) {
                return Ok(Syntax { offset, form: Form::Unary(operator, self.nested(Self::unary)?.into()) });
            }
        }
        self.eat("+");
        let mut syntax = Syntax { offset, form: self.atom()? };
        loop {
            let offset = self.offset();
            let form = if self.eat("[") {
                let index = self.nested(Self::expression)?;
                self.expect("]")?;
                Form::Element(syntax.into(), index.into())
            } else if self.eat(".") {
                self.attribute(syntax)?
            } else {
                return Ok(syntax);
            };
            self.grow()?;
            syntax = Syntax { offset: offset + 1, form };
        }
    }

    fn attribute(&mut self, of: Syntax) -> Parsed<Form> {
        let name = self.name()?;
        if name == "as" && self.eat("<") {
            return Ok(Form::Cast(of.into(), self.bracketed_type()?));
        }
        let arguments = if self.eat("(") { self.items(")")? } else { Vec::new() };
        Ok(Form::Attribute(of.into(), name, arguments))
    }

    fn atom(&mut self) -> Parsed<Form> {
        let before = self.lexer.clone();
        Ok(match self.lexer.next()? {
            Token::Integer(number) => Form::Integer(number),
            Token::Float(number) => Form::Float(number),
            Token::Text(mut text) => {
                while let Token::Text(more) = self.peek()? {
                    self.lexer.next()?;
                    text += &more;
                }
                Form::Text(text.into())
            }
            Token::TemplateStart => self.template()?,
            Token::Word("true") => Form::Bool(true),
            Token::Word("false") => Form::Bool(false),
            Token::Word("[") => Form::List(self.items("]")?),
            Token::Word("(") => {
                let inner = self.nested(Self::expression)?;
                self.expect(")")?;
                inner.form
            }
            Token::Word(word @ ("sizeof" | "bitsizeof")) if self.eat("<") => {
                Form::SizeOf { name: self.bracketed_type()?, in_bits: word == "bitsizeof" }
            }
            Token::Word(word) if is_name(word) || word == "::" => {
                self.lexer = before;
                match self.path()? {
                    path if path.len() == 1 => Form::Name(word.into()),
                    path => Form::Label(path),
                }
            }
            _ => {
                self.lexer = before;
                return self.unexpected("a value");
            }
        })
    }

    fn template(&mut self) -> Parsed<Form> {
        let mut parts = Vec::new();
        loop {
            let offset = self.lexer.offset;
            let (text, end) = self.lexer.quoted(&['"', '{'])?;
            parts.push(Syntax { offset, form: Form::Text(text.into()) });
            if end == '"' {
                return Ok(Form::Template(parts));
            }
            parts.push(self.nested(Self::expression)?);
            self.expect("}")?;
        }
    }

    fn items(&mut self, end: &str) -> Parsed<Vec<Syntax>> {
        let mut items = Vec::new();
        while !self.eat(end) {
            items.push(self.nested(Self::expression)?);
            if !self.eat(",") {
                return self.expect(end).map(|()| items);
            }
        }
        Ok(items)
    }

    fn name(&mut self) -> Parsed<SmolStr> {
        match self.peek()? {
            Token::Word(word) if is_name(word) => self.expect(word).map(|()| word.into()),
            _ => self.unexpected("a name"),
        }
    }

    fn path(&mut self) -> Parsed<Vec<SmolStr>> {
        self.eat("::");
        let mut path = vec![self.name()?];
        while self.eat("::") {
            path.push(self.name()?);
        }
        Ok(path)
    }

    fn type_name(&mut self) -> Parsed<TypeName> {
        let (path, is_array) = (self.path()?, self.eat("["));
        if is_array {
            self.expect("]")?;
        }
        Ok(TypeName { path, is_array })
    }

    fn bracketed_type(&mut self) -> Parsed<TypeName> {
        let name = self.type_name()?;
        // The lexer would take the bracket in `x.as<u4>>1` for half of a shift.
        self.lexer.skip_space();
        if !self.lexer.rest().starts_with('>') {
            return self.unexpected("`>`");
        }
        self.lexer.offset += 1;
        Ok(name)
    }
}

fn is_name(word: &str) -> bool {
    word.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_')
}
