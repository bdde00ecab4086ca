//! Reads LLVM's spelling of a handle type.

use std::str::FromStr;

use crate::{Contents, Error, Family, Handle};

/// How deep types may nest.
const MAX_DEPTH: u32 = 64;

impl FromStr for Handle {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut parser = Parser { rest: text, length: text.len() };
        ["target", "(", "\""].into_iter().try_for_each(|token| parser.expect(token))?;
        let name = parser.rest.split('"').next().unwrap_or_default();
        let family = *Family::ALL.iter().find(|it| it.name() == name).ok_or_else(|| parser.error("a DirectX type"))?;
        parser.rest = &parser.rest[name.len()..];
        parser.expect("\"")?;
        let (mut contents, mut integers) = (None, Vec::new());
        while parser.take(",") {
            match parser.number() {
                Err(_) if contents.is_none() && integers.is_empty() => contents = Some(parser.contents(0)?),
                number => integers.push(number?),
            }
        }
        parser.expect(")")?;
        if !parser.rest.trim_start().is_empty() {
            return Err(parser.error("the end"));
        }
        Self::new(family, contents, &integers)
    }
}

struct Parser<'a> {
    rest: &'a str,
    length: usize,
}

impl Parser<'_> {
    fn error(&self, expected: &'static str) -> Error {
        Error::Syntax { expected, offset: self.length - self.rest.len() }
    }

    fn take(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &'static str) -> Result<(), Error> {
        if self.take(token) { Ok(()) } else { Err(self.error(token)) }
    }

    fn number(&mut self) -> Result<u32, Error> {
        self.rest = self.rest.trim_start();
        let (digits, rest) = self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_digit).count());
        let number = digits.parse().map_err(|_| self.error("a number of 32 bits"))?;
        self.rest = rest;
        Ok(number)
    }

    fn contents(&mut self, depth: u32) -> Result<Contents, Error> {
        if depth > MAX_DEPTH {
            return Err(self.error("a type that nests less deep"));
        }
        let floats = [("half", 16), ("float", 32), ("double", 64)];
        Ok(if let Some((_, bits)) = floats.into_iter().find(|it| self.take(it.0)) {
            Contents::Float(bits)
        } else if self.take("i") {
            Contents::Int(self.number()?)
        } else if self.take("{") {
            Contents::Struct(self.members(depth, "}")?)
        } else if self.take("<{") {
            Contents::Packed(self.members(depth, "}>")?)
        } else if self.take("<") {
            self.repeated(depth, ">", Contents::Vector)?
        } else if self.take("[") {
            self.repeated(depth, "]", Contents::Array)?
        } else {
            return Err(self.error("a type"));
        })
    }

    fn repeated(
        &mut self,
        depth: u32,
        end: &'static str,
        make: fn(u32, Box<Contents>) -> Contents,
    ) -> Result<Contents, Error> {
        let count = self.number()?;
        self.expect("x")?;
        let part = self.contents(depth + 1)?;
        self.expect(end).map(|()| make(count, Box::new(part)))
    }

    fn members(&mut self, depth: u32, end: &'static str) -> Result<Vec<Contents>, Error> {
        let mut members = Vec::new();
        while !self.take(end) {
            if !members.is_empty() {
                self.expect(",")?;
            }
            members.push(self.contents(depth + 1)?);
        }
        Ok(members)
    }
}
