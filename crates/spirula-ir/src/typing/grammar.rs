//! The number and kinds of operands, by the grammar. What the lift reads has these right already.

use spirula_grammar::{Category, Class, Code, Entry, ExtSet, OperandKind as K, OperandSpec, Quantifier};

use crate::{Error, Module, Op, Operand};

const IDS: &[OperandSpec] = &[OperandSpec { kind: K::IdRef, quantifier: Quantifier::Any }];

/// Whether the instruction's first operands are an extended set and a number in it.
pub(crate) fn is_extended(code: Code) -> bool {
    matches!(code, Code::ExtInst | Code::ExtInstWithForwardRefsKHR)
}

impl Module {
    /// Checks that an instruction's operands, less its result type and result, are laid out as the grammar says.
    pub fn check_grammar(&self, op: Op, operands: &[Operand]) -> Result<(), Error> {
        let entry = op.entry().ok_or_else(|| Error::invalid(format!("unknown operation {op}")))?;
        if !is_extended(op.code()) {
            return check_parameters(entry, operands);
        }
        let &[Operand::Text(set), Operand::Literal(number), ..] = operands else {
            return Err(Error::invalid(format!("{op} must start with the name of a set and a number")));
        };
        let set = ExtSet::from_name(self.string(set));
        let known = set.and_then(|set| set.table().by_value(number));
        let mut walk = Walk { name: known.unwrap_or(entry).name(), operands, next: 2 };
        walk.list(known.map_or(IDS, Entry::operands))?;
        // A later version of a non-semantic set may add operands.
        walk.list(if set.is_some_and(ExtSet::is_non_semantic) { IDS } else { &[] })?;
        walk.finish()
    }

    /// Checks that `op` is an operation that can stand in a function, and its operands against the grammar.
    pub fn check_instruction_form(&self, op: Op, operands: &[Operand]) -> Result<(), Error> {
        self.check_grammar(op, operands)?;
        let has_own_form = match (op.code(), op.entry().and_then(Entry::class)) {
            (Code::ExtInst | Code::ExtInstWithForwardRefsKHR, _) => {
                matches!(operands[0], Operand::Text(set) if self.string(set) == ExtSet::GlslStd450.name())
            }
            (Code::Undef | Code::Function | Code::FunctionParameter | Code::FunctionEnd, _) => true,
            (_, Some(Class::Debug | Class::Annotation | Class::Extension | Class::ModeSetting)) => true,
            (_, Some(Class::TypeDeclaration | Class::ConstantCreation)) => true,
            (code, _) => (Code::Phi..=Code::Switch).contains(&code),
        };
        if has_own_form { Err(Error::invalid(format!("the IR has a form of its own for this {op}"))) } else { Ok(()) }
    }
}

/// Checks the parameters of a decoration or a mode, or the operands of an instruction.
pub(crate) fn check_parameters(entry: &Entry, operands: &[Operand]) -> Result<(), Error> {
    let mut walk = Walk { name: entry.name(), operands, next: 0 };
    walk.list(entry.operands())?;
    walk.finish()
}

/// Checks that the operands of `name` are one mask of this kind, with its parameters.
pub(crate) fn check_mask(name: &'static str, kind: K, operands: &[Operand]) -> Result<(), Error> {
    let mut walk = Walk { name, operands, next: 0 };
    walk.operand(kind)?;
    walk.finish()
}

struct Walk<'a> {
    name: &'static str,
    operands: &'a [Operand],
    next: usize,
}

impl Walk<'_> {
    /// Recursion is as deep as the grammar nests.
    fn list(&mut self, specs: &[OperandSpec]) -> Result<(), Error> {
        for spec in specs {
            if spec.quantifier == Quantifier::One {
                self.operand(spec.kind)?;
                continue;
            }
            while self.next < self.operands.len() {
                self.operand(spec.kind)?;
                if spec.quantifier == Quantifier::Optional {
                    break;
                }
            }
        }
        Ok(())
    }

    fn operand(&mut self, kind: K) -> Result<(), Error> {
        let (first, second) = match kind {
            K::IdResultType | K::IdResult => return Ok(()),
            K::PairIdRefIdRef => (K::IdRef, K::IdRef),
            K::PairIdRefLiteralInteger => (K::IdRef, K::LiteralInteger),
            K::PairLiteralIntegerIdRef => (K::LiteralInteger, K::IdRef),
            _ => return self.single(kind),
        };
        self.single(first).and_then(|()| self.single(second))
    }

    fn single(&mut self, kind: K) -> Result<(), Error> {
        let (name, found) = (self.name, self.operands.get(self.next));
        self.next += 1;
        let number = self.next;
        let wrong = |expected| Err(Error::invalid(format!("operand {number} of {name} must be {expected}")));
        match (kind.category(), found) {
            (_, None) => Err(Error::invalid(format!("{name} has too few operands: operand {number} is missing"))),
            (Category::Id, Some(Operand::Literal(_) | Operand::Text(_))) => wrong("a value, not a literal"),
            (Category::Id, _) => Ok(()),
            (_, Some(Operand::Text(_))) if kind == K::LiteralString => Ok(()),
            _ if kind == K::LiteralString => wrong("a string"),
            (Category::Literal, Some(Operand::Literal(_))) => {
                if kind == K::LiteralContextDependentNumber {
                    self.next += self.operands[self.next..].iter().map_while(|it| it.literal()).count();
                }
                Ok(())
            }
            (Category::Literal, _) => wrong("a literal number"),
            (_, Some(&Operand::Literal(value))) => kind.parts(value).try_for_each(|part| match part {
                Ok(entry) => self.list(entry.operands()),
                Err(part) => Err(Error::invalid(format!("{name} has an unknown {}: {part}", kind.name()))),
            }),
            _ => wrong(&format!("a literal {}", kind.name())),
        }
    }

    fn finish(&self) -> Result<(), Error> {
        match self.operands.len() {
            given if given == self.next => Ok(()),
            given => Err(Error::invalid(format!("{} takes {} operands here, but has {given}", self.name, self.next))),
        }
    }
}
