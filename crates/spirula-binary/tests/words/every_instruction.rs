//! Random instances of every instruction keep their words through views, the enum and text.

use fastrand::Rng;
use spirula_binary::owned::{self, Instruction};
use spirula_binary::view::AnyView;
use spirula_binary::{Binary, Constants, Definitions, LiteralString, Module, Requirements};
use spirula_grammar::{Category, Code, Entry, ExtSet, FPEncoding, OperandKind as K, OperandSpec, Quantifier};

use crate::{assemble, disassemble};

const INSTANCES: u64 = 24;

/// Gives literals their widths and extended instructions their sets.
const PRELUDE: &str = r#"
    %1 = OpExtInstImport "GLSL.std.450"  %2 = OpExtInstImport "OpenCL.std"  %3 = OpExtInstImport "OpenCL.DebugInfo.100"
    %4 = OpTypeInt 32 1  %5 = OpTypeInt 64 0  %6 = OpUndef %4  %7 = OpUndef %5"#;
const SETS: [ExtSet; 3] = [ExtSet::GlslStd450, ExtSet::OpenClStd, ExtSet::OpenClDebugInfo100];
const RESULT: u32 = 8;
const BOUND: u32 = 100;

struct Generator {
    rng: Rng,
    /// 1 or 2: the width of this instance's literals.
    width: u32,
    words: Vec<u32>,
    ids: Vec<u32>,
}

impl Generator {
    fn id(&mut self, id: u32) {
        self.words.push(id);
        self.ids.push(id);
    }

    fn instruction(&mut self, code: Code, specs: &[OperandSpec]) {
        match code {
            Code::Switch => {
                self.id(5 + self.width);
                self.list(&specs[1..]);
            }
            Code::ExtInst | Code::ExtInstWithForwardRefsKHR => {
                self.list(&specs[..2]);
                let set = self.rng.usize(..SETS.len());
                self.id(1 + set as u32);
                self.one_of(SETS[set].table().entries());
            }
            Code::ExtInstImport => {
                self.id(RESULT);
                LiteralString::encode(self.rng.choice(SETS).unwrap().name().as_bytes(), &mut self.words);
            }
            // An encoding fixes the width.
            Code::TypeFloat => {
                self.id(RESULT);
                let forms: [&[u32]; 3] = [&[64], &[16, FPEncoding::BFloat16KHR.0], &[8, FPEncoding::Float8E5M2EXT.0]];
                self.words.extend(self.rng.choice(forms).unwrap());
            }
            _ => self.list(specs),
        }
    }

    fn list(&mut self, specs: &[OperandSpec]) {
        for spec in specs {
            let count = match spec.quantifier {
                Quantifier::One => 1,
                Quantifier::Optional => self.rng.usize(..3).min(1),
                Quantifier::Any => self.rng.usize(..4),
            };
            if count == 0 {
                return;
            }
            (0..count).for_each(|_| self.operand(spec.kind));
        }
    }

    fn one_of(&mut self, entries: &[Entry]) {
        let entry = self.rng.choice(entries).unwrap();
        self.words.push(entry.value());
        self.list(entry.operands());
    }

    fn operand(&mut self, kind: K) {
        let any_id = self.rng.u32(RESULT + 1..BOUND);
        match (kind, kind.category()) {
            (K::IdResult, _) => self.id(RESULT),
            (K::IdResultType, _) => self.id(3 + self.width),
            (_, Category::Id) => self.id(any_id),
            (K::LiteralString, _) => {
                let letters =
                    (0..self.rng.usize(..10)).filter_map(|_| self.rng.choice(['a', 'Z', ' ', '"', '\\', 'é', '語']));
                LiteralString::encode(letters.collect::<String>().as_bytes(), &mut self.words);
            }
            (K::LiteralContextDependentNumber, _) => self.words.extend((0..self.width).map(|_| self.rng.u32(..))),
            (K::LiteralSpecConstantOpInteger, _) => {
                let code =
                    self.rng.choice([Code::IAdd, Code::Select, Code::VectorShuffle, Code::CompositeInsert]).unwrap();
                self.words.push(code.0.into());
                self.list(&code.entry().unwrap().operands()[2..]);
            }
            (_, Category::Literal) => self.words.push(self.rng.u32(..)),
            (K::PairLiteralIntegerIdRef, _) => {
                [K::LiteralContextDependentNumber, K::IdRef].into_iter().for_each(|it| self.operand(it));
            }
            (K::PairIdRefLiteralInteger, _) => {
                [K::IdRef, K::LiteralInteger].into_iter().for_each(|it| self.operand(it));
            }
            (_, Category::Composite) => (0..2).for_each(|_| self.operand(K::IdRef)),
            (_, Category::ValueEnum) => self.one_of(kind.table().entries()),
            (_, Category::BitEnum) => {
                let bits: Vec<_> = kind.table().entries().iter().filter(|_| self.rng.u8(..3) == 0).collect();
                self.words.push(bits.iter().map(|bit| bit.value()).sum());
                bits.iter().for_each(|bit| self.list(bit.operands()));
            }
        }
    }
}

/// The prelude and one instance, and the ids in that instance.
fn instance(prelude: &[u32], entry: &Entry, seed: u64) -> (Vec<u32>, Vec<u32>) {
    let mut rng = Rng::with_seed(seed << 16 | u64::from(entry.value()));
    let mut generator = Generator { width: rng.u32(1..=2), rng, words: vec![0], ids: Vec::new() };
    generator.instruction(Code(entry.value() as u16), entry.operands());
    generator.words[0] = (generator.words.len() as u32) << 16 | entry.value();
    let mut words = [prelude, &generator.words].concat();
    words[3] = BOUND;
    (words, generator.ids)
}

fn instances() -> impl Iterator<Item = (&'static Entry, Vec<u32>, Vec<u32>)> {
    let prelude = assemble(PRELUDE);
    assert_eq!(Code::table().entries().len(), 876);
    let seeded = Code::table().entries().iter().flat_map(|entry| (0..INSTANCES).map(move |seed| (entry, seed)));
    seeded.map(move |(entry, seed)| {
        let (words, ids) = instance(&prelude, entry, seed);
        (entry, words, ids)
    })
}

/// A value's `Debug` output, less what only tells a view from an owned instruction.
fn fields(debug: &str) -> String {
    let debug = debug.split(" at: word").next().unwrap();
    debug
        .split(|c: char| !c.is_alphanumeric() && c != '%' && c != '_')
        .filter(|it| !it.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn views_and_the_enum_hold_the_same_operands() {
    for (entry, words, ids) in instances() {
        let binary = Binary::from_words(&words).unwrap();
        let (raw, context) = (binary.instructions().last().unwrap(), Definitions::new(&binary));
        let view = raw.any_view().unwrap();
        let mut owned = Instruction::parse(view.raw(), &context).unwrap();
        assert!(!matches!(view, AnyView::Unknown(_)) && !matches!(owned, Instruction::Raw { .. }), "{owned:?}");
        assert_eq!(owned.to_words().unwrap(), raw.words(), "{owned:?}");
        assert_eq!(owned.result_id().map(u32::from), raw.result_id());
        assert_eq!(owned.result_type().map(u32::from), raw.result_type());
        assert_eq!(owned::Module::parse(&binary).unwrap().to_words().unwrap(), words);

        let name = &entry.name()[2..];
        let shown = format!("{view:?}");
        let shown = shown.strip_prefix(&format!("{name}(")).unwrap();
        // These hold wide numbers or lists in forms of their own, and other tests look into them.
        if !["Constant", "SpecConstant", "Switch", "SpecConstantCapabilitiesINTEL"].contains(&name) {
            assert_eq!(fields(shown), fields(&format!("{owned:?}")));
        }

        let mut seen = Vec::new();
        owned.map_ids(&context, |_, id| spirula_binary::Id(id.0 + if id.0 > RESULT { BOUND } else { 0 })).unwrap();
        owned.for_each_id(&context, |_, id| seen.push(id.0)).unwrap();
        let moved: Vec<_> = ids.iter().map(|&id| id + if id > RESULT { BOUND } else { 0 }).collect();
        assert_eq!(seen, moved, "{owned:?}");
    }
}

#[test]
fn text_gives_the_same_words_back() {
    for (_, words, _) in instances() {
        let text = disassemble(&words);
        assert_eq!(assemble(&text)[5..], words[5..], "{text}");
    }
}

#[test]
fn damaged_instructions_are_refused_or_kept() {
    let mut rng = Rng::with_seed(1);
    let (mut kept, mut refused) = (0, 0);
    for (_, mut words, _) in instances().step_by(2) {
        let start = Binary::from_words(&words).unwrap().instructions().last().unwrap().offset();
        words.resize(rng.usize(start + 1..words.len() + 2), 0);
        let place = rng.usize(start..words.len());
        if place > start {
            words[place] = rng.choice([0, 4, 7, RESULT, 0x8000_0000, u32::MAX]).unwrap();
        }
        words[start] = ((words.len() - start) as u32) << 16 | (words[start] & 0xffff);
        let binary = Binary::from_words(&words).unwrap();
        let module = Module::new(&binary);
        let raw = binary.instructions().last().unwrap();
        assert_eq!(Requirements::of(&binary).is_ok(), raw.for_each_operand(&module, |_| {}).is_ok());
        assert!(Constants::new(&module, |_| None).specialize().is_ok());
        match owned::Module::parse(&binary) {
            Ok(owned) => {
                assert_eq!(owned.to_words().unwrap(), words);
                kept += 1;
            }
            Err(error) => {
                assert_eq!(error.offset(), Some(start));
                assert!(raw.any_view().is_err() || raw.code() == Code::Switch);
                refused += 1;
            }
        }
    }
    assert!(kept > 1000 && refused > 1000);
}
