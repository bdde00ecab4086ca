//! Specialization constants, and the numbers that depend on them.

use rustc_hash::FxHashMap;
use spirula_binary::{Binary, Constant, Constants, Module, RawInstruction, Scalar as Bits, ScalarType};
use spirula_grammar::{Code, Decoration};

use crate::error::{Error, Result};
use crate::index::{Index, NAME, NO_MEMBER};
use crate::{Length, Options, Scalar};

/// The most choices that a message lists.
pub(crate) const MOST_CHOICES: usize = 32;

/// A constant that a pipeline can set.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpecConstant {
    /// Its `SpecId`.
    pub id: u32,
    /// Its name, or an empty one.
    pub name: String,
    /// Its type.
    pub scalar: Scalar,
    /// The bits of the value that the module gives it.
    pub default: u64,
    /// The bits of the value that this reflection is for.
    pub value: u64,
}

impl SpecConstant {
    /// Whether `key` is its id or its name.
    pub fn is_called(&self, key: &str) -> bool {
        key.parse().map_or_else(|_| !key.is_empty() && self.name == key, |id: u32| id == self.id)
    }
}

impl Index<'_> {
    /// Lists the constants by id, and makes the options' values count from here on.
    pub(crate) fn specialize(&mut self, options: &Options) -> Result<Vec<SpecConstant>> {
        let mut constants = Vec::with_capacity(self.spec_constants.len());
        for &instruction in &self.spec_constants {
            constants.extend(self.spec_constant(instruction)?);
        }
        constants.sort_by_key(|constant| constant.id);
        for (key, text) in &options.specializations {
            let mut chosen = constants.iter().filter(|constant| constant.is_called(key)).peekable();
            if chosen.peek().is_none() && !options.allow_missing {
                return Err(unknown(key, &constants));
            }
            for constant in chosen {
                let bits = parse(constant.scalar, text).ok_or_else(|| {
                    let message =
                        format!("`{text}` is not a value of type {}, which constant `{key}` has", constant.scalar);
                    Error::usage(message, "write true, false or a number that fits the type".to_owned())
                })?;
                self.given.insert(constant.id, bits);
            }
        }
        for constant in &mut constants {
            constant.value = self.given.get(&constant.id).copied().unwrap_or(constant.default);
        }
        Ok(constants)
    }

    fn spec_constant(&self, instruction: RawInstruction<'_>) -> Result<Option<SpecConstant>> {
        let &[ty, result, ref literal @ ..] = instruction.operand_words() else { return Ok(None) };
        let (mut id, mut name) = (None, &[][..]);
        self.notes(result, |note| match note.kind {
            Decoration::SpecId => id = note.number(),
            NAME => name = note.words,
            _ => {}
        })?;
        let Some(id) = id else { return Ok(None) };
        let scalar = self.scalar_type(ty).ok_or_else(|| self.fault(result, "is not a number or a Boolean"))?;
        let default = match instruction.code() {
            Code::SpecConstant => Bits::new(scalar.bits(), join(literal)).bits(),
            code => (code == Code::SpecConstantTrue).into(),
        };
        Ok(Some(SpecConstant { id, name: self.string(name)?, scalar, default, value: default }))
    }

    pub(crate) fn spec_id(&self, constant: u32) -> Result<Option<u32>> {
        Ok(self.decoration(constant, Decoration::SpecId)?.and_then(|words| words.first().copied()))
    }

    /// The value of an integer or Boolean constant. It is unknown if it is negative or cannot be evaluated.
    pub(crate) fn length(&self, id: u32) -> Result<Length> {
        let Some((code, &[ty, _, ref literal @ ..])) = self.parts(id) else { return Ok(Length::Unknown) };
        let (bits, length): (_, fn(u64) -> Length) = match code {
            Code::Constant => (Some(join(literal)), Length::Fixed),
            Code::ConstantNull | Code::ConstantFalse => (Some(0), Length::Fixed),
            Code::ConstantTrue => (Some(1), Length::Fixed),
            Code::SpecConstant => {
                let given = self.spec_id(id)?.and_then(|spec_id| self.given.get(&spec_id).copied());
                (Some(given.unwrap_or(join(literal))), Length::Specialized)
            }
            _ => (self.folded(id, NO_MEMBER), Length::Specialized),
        };
        let value = self.scalar_type(ty).zip(bits).and_then(|(scalar, bits)| {
            let bits = Bits::new(scalar.bits(), bits);
            (!matches!(scalar, Scalar::Signed(_)) || bits.signed() >= 0).then_some(bits.bits())
        });
        Ok(value.map_or(Length::Unknown, length))
    }

    /// The value of a constant, if it is known and fits.
    pub(crate) fn number(&self, id: u32) -> Result<Option<u32>> {
        Ok(self.length(id)?.value().and_then(|value| value.try_into().ok()))
    }

    /// The bits of a computed constant, or of one of its first three parts.
    ///
    /// The evaluator runs once, and only for a module that needs it.
    pub(crate) fn folded(&self, id: u32, part: u32) -> Option<u64> {
        self.folded.get_or_init(|| self.fold().unwrap_or_default()).get(&(id, part)).copied()
    }

    #[cold]
    fn fold(&self) -> Option<FxHashMap<(u32, u32), u64>> {
        let words = self.constant_declarations();
        let binary = Binary::from_words(&words).ok()?;
        let module = Module::new(&binary);
        let constants = Constants::new(&module, |spec_id| self.given.get(&spec_id).copied());
        let mut folded = FxHashMap::default();
        for instruction in binary.instructions() {
            let (Code::SpecConstantOp | Code::SpecConstantTrue | Code::SpecConstantFalse, &[_, id, ..]) =
                (instruction.code(), instruction.operand_words())
            else {
                continue;
            };
            let entry = |(part, value): (u32, &u32)| Some(((id, part), constants.scalar(*value)?.bits()));
            match constants.get(id) {
                Some(Constant::Composite(parts)) => folded.extend((0..3).zip(parts.iter()).filter_map(entry)),
                _ => folded.extend(entry((NO_MEMBER, &id))),
            }
        }
        Some(folded)
    }

    /// The module less most of what cannot bear on a constant, which the evaluator would only spend time indexing.
    fn constant_declarations(&self) -> Vec<u32> {
        let mut words = Vec::with_capacity(self.functions);
        words.extend(&self.binary.words()[..spirula_binary::HEADER_WORDS]);
        for instruction in self.binary.instructions().take_while(|instruction| instruction.offset() < self.functions) {
            match (instruction.code(), instruction.operand_words()) {
                (Code::Decorate, &[_, kind, ..]) if Decoration(kind) != Decoration::SpecId => {}
                (Code::Name | Code::MemberName | Code::MemberDecorate | Code::String | Code::Source, _) => {}
                _ => words.extend(instruction.words()),
            }
        }
        words
    }
}

fn join(literal: &[u32]) -> u64 {
    literal.iter().take(2).rev().fold(0, |bits, &word| bits << 32 | u64::from(word))
}

fn parse(scalar: Scalar, text: &str) -> Option<u64> {
    let ty = match scalar {
        Scalar::Bool => ScalarType::Bool,
        Scalar::Signed(width) => ScalarType::Signed(width),
        Scalar::Unsigned(width) => ScalarType::Unsigned(width),
        Scalar::Float(width) => ScalarType::Float(width),
        Scalar::EncodedFloat(width, _) => ScalarType::Bits(width),
    };
    ty.parse(text).map(Bits::bits)
}

fn unknown(key: &str, constants: &[SpecConstant]) -> Error {
    let describe = |constant: &SpecConstant| match constant.name.as_str() {
        "" => constant.id.to_string(),
        name => format!("{} ({name})", constant.id),
    };
    let known: Vec<_> = constants.iter().take(MOST_CHOICES).map(describe).collect();
    let help = if known.is_empty() { "it has none".to_owned() } else { format!("it has {}", known.join(", ")) };
    Error::usage(format!("the module has no specialization constant with the id or name `{key}`"), help)
}
