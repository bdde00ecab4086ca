//! What stands in square brackets: decorations, and what the IR keeps in fields of its own.

use spirula_grammar::{Decoration, OperandKind};

use super::Parser;
use super::lexer::Token;
use super::operands::Run;
use crate::text::FLAGS;
use crate::{Decorated, Decorations, Error, Flags, Line, LineId, MatrixLayout, Operand, Symbol, Type};

/// What the attributes belong to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Struct,
    Member,
    Constant,
    Global,
    Function,
    Instruction,
    /// The start of a construct, whose control mask is of this kind.
    Construct(OperandKind),
}

pub(super) struct Attributes {
    pub(super) name: Symbol,
    pub(super) decorations: Decorations,
    pub(super) flags: Flags,
    /// The mask and its parameters.
    pub(super) control: Vec<Operand>,
    pub(super) offset: Option<u32>,
    pub(super) matrix: Option<MatrixLayout>,
    pub(super) contents: Option<Type>,
    pub(super) is_distinct: bool,
}

impl Place {
    fn keywords(self) -> &'static [&'static str] {
        match self {
            Self::Struct => &["name"],
            Self::Member => &["Offset", "MatrixStride", "RowMajor", "ColMajor"],
            Self::Constant => &["name", "distinct"],
            Self::Global => &["name", "contents"],
            Self::Function => &["name", "control"],
            Self::Instruction => &["name", "line", "no_line"],
            Self::Construct(_) => &["control", "line", "no_line"],
        }
    }
}

impl<'a> Parser<'a> {
    /// Reads the attributes, if there are any. Unless they give a name, `label` does.
    pub(super) fn attributes(&mut self, place: Place, label: Option<Token<'a>>) -> Result<Attributes, Error> {
        let has_control = matches!(place, Place::Function | Place::Construct(_));
        let mut attributes = Attributes {
            name: label.map_or(Ok(Symbol::EMPTY), |label| self.name_of(label))?,
            decorations: Decorations::NONE,
            flags: Flags::empty(),
            control: if has_control { vec![Operand::Literal(0)] } else { Vec::new() },
            offset: None,
            matrix: None,
            contents: None,
            is_distinct: false,
        };
        if !self.eat("[") {
            return Ok(attributes);
        }
        let (mut decorations, mut seen) = (Vec::new(), Vec::<Token<'a>>::new());
        self.list("]", |parser| {
            let keyword = parser.token;
            if !place.keywords().contains(&keyword.text) {
                return parser.decoration(place, &mut attributes.flags, &mut decorations);
            }
            let topic = |keyword: Token<'a>| keyword.text.trim_start_matches("no_").replace("Row", "Col");
            if let Some(earlier) = seen.iter().find(|earlier| topic(**earlier) == topic(keyword)) {
                return Err(keyword.error(format!("{} is stated already", earlier.shown())));
            }
            seen.push(parser.bump());
            parser.attribute(place, keyword.text, &mut attributes)
        })?;
        if let Some(keyword) = seen.iter().find(|keyword| keyword.text == "RowMajor") {
            attributes.matrix.as_mut().ok_or_else(|| keyword.error("`RowMajor` needs a `MatrixStride`"))?.row_major =
                true;
        }
        attributes.decorations = self.module.add_decorations(&decorations);
        Ok(attributes)
    }

    fn decoration(&mut self, place: Place, flags: &mut Flags, decorations: &mut Vec<Decorated>) -> Result<(), Error> {
        let (kind, operands) = self.enumerant_with(OperandKind::Decoration, place.keywords())?;
        match FLAGS.into_iter().find(|flag| flag.1.0 == kind) {
            Some((flag, _)) if matches!(place, Place::Instruction | Place::Construct(_)) => *flags |= flag,
            _ => decorations.push(Decorated { kind: Decoration(kind), operands }),
        }
        Ok(())
    }

    fn attribute(&mut self, place: Place, keyword: &str, attributes: &mut Attributes) -> Result<(), Error> {
        match keyword {
            "name" => attributes.name = self.parenthesized(Self::string)?,
            "distinct" => attributes.is_distinct = true,
            "contents" => attributes.contents = Some(self.parenthesized(Self::storable_type)?),
            "Offset" => attributes.offset = Some(self.parenthesized(Self::word)?),
            "MatrixStride" => {
                attributes.matrix = Some(MatrixLayout { stride: self.parenthesized(Self::word)?, row_major: false });
            }
            "control" => {
                let kind = if let Place::Construct(kind) = place { kind } else { OperandKind::FunctionControl };
                let mut run = Run::default();
                self.parenthesized(|parser| parser.mask(kind, &mut run))?;
                attributes.control = run.operands;
            }
            "line" => self.function.line = self.parenthesized(Self::line)?,
            "no_line" => self.function.line = LineId::NONE,
            _ => {}
        }
        Ok(())
    }

    fn line(&mut self) -> Result<LineId, Error> {
        let line = self.word()?;
        let column = if self.eat(":") { self.word()? } else { 0 };
        if self.eat(",") {
            self.function.file = Some(self.string()?);
        }
        let file = self.function.file.ok_or_else(|| self.expected("`,` and a file, on a function's first line"))?;
        Ok(self.module.lines.push(Line { file, line, column }))
    }
}
