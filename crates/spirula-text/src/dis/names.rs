//! Friendly names. An id keeps the first name that the module suggests for it, made unique with a suffix.

use hashbrown::{DefaultHashBuilder, HashTable};
use spirula_binary::{Binary, IdMap, LiteralString, RawInstruction};
use spirula_grammar::{BuiltIn, Code, Decoration, OperandKind};

use super::survey::Definitions;
use crate::number::{Class, NumberType, push_word};
use crate::syntax::hash_name;

/// A longer suggestion gives way to the id's number. Names made of other names could double with each instruction.
const LONGEST: usize = 256;

/// Past this many bytes of names in all, the remaining ids keep their numbers.
const TOTAL_LIMIT: usize = 1 << 30;

/// Short names are copied in one block of this size.
pub(super) const BLOCK: usize = 32;

/// Where ` %name` stands in the text. Empty for an id without a name.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    length: u32,
}

pub(super) struct Names {
    spans: IdMap<Span>,
    /// Ends with a block of padding.
    text: Vec<u8>,
}

impl Names {
    /// The id's ` %name` and its length, if it has a name that fits a block.
    #[inline(always)]
    pub(super) fn block(&self, id: u32) -> Option<(&[u8; BLOCK], usize)> {
        let Span { start, length } = *self.spans.get(id);
        let block = self.text.get(start as usize..start as usize + BLOCK)?.as_array()?;
        (1..=BLOCK as u32).contains(&length).then_some((block, length as usize))
    }

    /// Writes the name without its `%`.
    pub(super) fn push_bare(&self, out: &mut Vec<u8>, id: u32) {
        match self.spans.get(id).bare(&self.text) {
            [] => push_word(out, id),
            name => out.extend_from_slice(name),
        }
    }
}

impl Span {
    fn bare(self, text: &[u8]) -> &[u8] {
        text[self.start as usize..][..self.length as usize].get(2..).unwrap_or_default()
    }
}

pub(super) struct Namer {
    names: Names,
    /// The names in use, each with the next suffix to try. An id's own number is in use without being here.
    taken: HashTable<(Span, u32)>,
    hasher: DefaultHashBuilder,
    /// Whether a suggested name could be some id's number.
    has_numeric: bool,
    candidate: Vec<u8>,
}

impl Namer {
    pub(super) fn new(binary: &Binary<'_>) -> Self {
        let words = binary.words().len();
        Self {
            names: Names { spans: IdMap::new(binary), text: Vec::with_capacity(3 * words + BLOCK) },
            taken: HashTable::with_capacity((words / 12).min(1024)),
            hasher: DefaultHashBuilder::default(),
            has_numeric: false,
            candidate: Vec::with_capacity(128),
        }
    }

    pub(super) fn finish(mut self) -> Names {
        self.names.text.extend([0; BLOCK]);
        self.names
    }

    /// Names the id after its number, unless it has a name.
    #[inline(always)]
    pub(super) fn number(&mut self, id: u32) {
        let span = self.names.spans.get_mut(id);
        if span.length != 0 {
            return;
        }
        if self.has_numeric {
            self.candidate.clear();
            push_word(&mut self.candidate, id);
            return self.claim(id);
        }
        let text = &mut self.names.text;
        let start = text.len();
        if start < TOTAL_LIMIT {
            text.extend_from_slice(b" %");
            push_word(text, id);
            *span = Span { start: start as u32, length: (text.len() - start) as u32 };
        }
    }

    /// Takes the name that this instruction suggests, if it suggests one.
    #[inline(always)]
    pub(super) fn suggest(&mut self, instruction: RawInstruction<'_>, definitions: &Definitions) {
        let (code, operands) = (instruction.code(), instruction.operand_words());
        let (id, rest) = match (code, operands) {
            (Code::Constant | Code::ConstantTrue | Code::ConstantFalse, [_, id, ..]) => (*id, operands),
            _ if code.has_result_type() => return,
            (Code::Name | Code::Decorate, [id, rest @ ..]) => (*id, rest),
            (_, [id, rest @ ..]) if code.has_result() && code != Code::Label => (*id, rest),
            _ => return,
        };
        if id == 0 || self.names.spans.get(id).length != 0 || self.names.text.len() > TOTAL_LIMIT {
            return;
        }
        self.candidate.clear();
        if self.compose(code, id, rest, definitions).is_some() {
            if self.candidate.len() > LONGEST {
                self.candidate.clear();
                push_word(&mut self.candidate, id);
            }
            self.claim(id);
        }
    }

    /// Writes the suggestion into `candidate`, in the characters that an id may have.
    #[inline(never)]
    fn compose(&mut self, code: Code, id: u32, operands: &[u32], definitions: &Definitions) -> Option<()> {
        use Part::{Id, Name, Number, Text};
        let storage = |class| Name(OperandKind::StorageClass, class);
        match (code, operands) {
            (Code::Name, _) => self.sanitized(operands),
            (Code::Decorate, &[decoration, value]) if decoration == Decoration::BuiltIn.0 => {
                let (prefix, name) = built_in_name(BuiltIn(value))?;
                self.join([Text(prefix), Text(name)])
            }
            (Code::Constant, [type_id, _, value @ ..]) => self.constant(*type_id, definitions.number(*type_id)?, value),
            (Code::TypeInt | Code::TypeFloat, _) => self.scalar(definitions.number(id)?),
            (Code::TypeVector, &[element, count]) => self.join([Text("v"), Number(count), Id(element)]),
            (Code::TypeMatrix, &[column, count]) => self.join([Text("mat"), Number(count), Id(column)]),
            (Code::TypeArray, &[element, length]) => self.join([Text("_arr_"), Id(element), Text("_"), Id(length)]),
            (Code::TypeRuntimeArray, &[element]) => self.join([Text("_runtimearr_"), Id(element)]),
            (Code::TypeNodePayloadArrayAMDX, &[element]) => self.join([Text("_payloadarr_"), Id(element)]),
            (Code::TypePointer, &[class, pointee]) => {
                self.join([Text("_ptr_"), storage(class), Text("_"), Id(pointee)])
            }
            (Code::TypeUntypedPointerKHR, &[class]) => self.join([Text("_ptr_"), storage(class)]),
            (Code::TypeStruct, _) => self.join([Text("_struct_"), Number(id)]),
            (Code::TypePipe, &[access]) => self.join([Text("Pipe"), Name(OperandKind::AccessQualifier, access)]),
            (Code::TypeOpaque, _) => self.join([Text("Opaque_")]).and_then(|()| self.sanitized(operands)),
            (Code::TypeVoid, _) => self.join([Text("void")]),
            (Code::TypeBool, _) => self.join([Text("bool")]),
            (Code::ConstantTrue, _) => self.join([Text("true")]),
            (Code::ConstantFalse, _) => self.join([Text("false")]),
            (Code::TypeEvent | Code::TypeDeviceEvent | Code::TypeReserveId | Code::TypeQueue, _)
            | (Code::TypePipeStorage | Code::TypeNamedBarrier, _) => {
                self.join([Text(code.name()?.strip_prefix("OpType")?)])
            }
            _ => None,
        }
    }

    #[inline]
    fn join<const N: usize>(&mut self, parts: [Part; N]) -> Option<()> {
        for part in parts {
            match part {
                Part::Text(text) => self.candidate.extend_from_slice(text.as_bytes()),
                Part::Number(number) => push_word(&mut self.candidate, number),
                Part::Id(id) => self.names.push_bare(&mut self.candidate, id),
                Part::Name(kind, value) => {
                    self.candidate.extend_from_slice(kind.table().by_value(value)?.name().as_bytes());
                }
            }
        }
        Some(())
    }

    fn sanitized(&mut self, words: &[u32]) -> Option<()> {
        let bytes = LiteralString::split(words)?.0.bytes();
        self.candidate.extend(bytes.iter().map(|&byte| if byte.is_ascii_alphanumeric() { byte } else { b'_' }));
        self.candidate.extend(bytes.is_empty().then_some(b'_'));
        Some(())
    }

    fn scalar(&mut self, number: NumberType) -> Option<()> {
        use Part::{Number, Text};
        let sign = Text(if number.class == Class::Unsigned { "u" } else { "" });
        match (number.is_integer(), number.width) {
            _ if let Some((_, name)) = number.encoding() => self.join([Text(name)]),
            (true, 8) => self.join([sign, Text("char")]),
            (true, 16) => self.join([sign, Text("short")]),
            (true, 32) => self.join([sign, Text("int")]),
            (true, 64) => self.join([sign, Text("long")]),
            (true, width) => self.join([Text(if number.class == Class::Unsigned { "u" } else { "i" }), Number(width)]),
            (false, 16) => self.join([Text("half")]),
            (false, 32) => self.join([Text("float")]),
            (false, 64) => self.join([Text("double")]),
            (false, width) => self.join([Text("fp"), Number(width)]),
        }
    }

    fn constant(&mut self, type_id: u32, number: NumberType, value: &[u32]) -> Option<()> {
        self.join([Part::Id(type_id), Part::Text("_")]).filter(|()| number.has_literals())?;
        let start = self.candidate.len();
        number.print(&mut self.candidate, value);
        for byte in &mut self.candidate[start..] {
            match byte {
                b'-' => *byte = b'n',
                b'.' | b'+' => *byte = b'_',
                _ => {}
            }
        }
        Some(())
    }

    /// Gives the id the candidate, or the candidate with the lowest free suffix.
    fn claim(&mut self, id: u32) {
        let base = self.candidate.len();
        let base_hash = hash_name(&self.hasher, &self.candidate);
        let mut hash = base_hash;
        let listed = self.suffix_counter(hash, base).copied();
        if listed.is_some() || self.is_number_in_use() {
            let mut suffix = listed.unwrap_or(0);
            loop {
                self.candidate.truncate(base);
                self.candidate.push(b'_');
                push_word(&mut self.candidate, suffix);
                suffix += 1;
                hash = hash_name(&self.hasher, &self.candidate);
                if self.suffix_counter(hash, self.candidate.len()).is_none() {
                    break;
                }
            }
            if let Some(counter) = self.suffix_counter(base_hash, base) {
                *counter = suffix;
            }
        }
        let text = &mut self.names.text;
        let Ok(end) = u32::try_from(text.len() + 2 + self.candidate.len()) else { return };
        let span = Span { start: text.len() as u32, length: end - text.len() as u32 };
        text.extend_from_slice(b" %");
        text.extend_from_slice(&self.candidate);
        *self.names.spans.get_mut(id) = span;
        self.taken.insert_unique(hash, (span, 0), |known| hash_name(&self.hasher, known.0.bare(text)));
    }

    /// The counter of the name that is the candidate's first `length` bytes, if that name is listed.
    #[inline]
    fn suffix_counter(&mut self, hash: u64, length: usize) -> Option<&mut u32> {
        let name = &self.candidate[..length];
        self.taken.find_mut(hash, |known| known.0.bare(&self.names.text) == name).map(|known| &mut known.1)
    }

    /// Whether an id has the candidate as its number. Such a name is then listed, to get a counter.
    fn is_number_in_use(&mut self) -> bool {
        if !self.candidate.iter().all(u8::is_ascii_digit) {
            return false;
        }
        self.has_numeric = true;
        let number = str::from_utf8(&self.candidate).ok().and_then(|digits| digits.parse().ok());
        let (span, text) = (number.map_or(Span::default(), |id| *self.names.spans.get(id)), &self.names.text);
        let in_use = span.bare(text) == self.candidate;
        if in_use {
            let hash = |known: &(Span, u32)| hash_name(&self.hasher, known.0.bare(text));
            self.taken.insert_unique(hash(&(span, 0)), (span, 0), hash);
        }
        in_use
    }
}

enum Part {
    Text(&'static str),
    Number(u32),
    Id(u32),
    Name(OperandKind, u32),
}

/// The prefix and name of the built-ins that `spirv-dis` names after GLSL or OpenCL.
#[rustfmt::skip]
fn built_in_name(built_in: BuiltIn) -> Option<(&'static str, &'static str)> {
    use BuiltIn as B;
    let name = built_in.entry()?.name();
    Some(match built_in {
        B::VertexId => ("gl_", "VertexID"),
        B::InstanceId => ("gl_", "InstanceID"),
        B::PrimitiveId => ("gl_", "PrimitiveID"),
        B::InvocationId => ("gl_", "InvocationID"),
        B::SampleId => ("gl_", "SampleID"),
        B::NumWorkgroups => ("gl_", "NumWorkGroups"),
        B::WorkgroupSize => ("gl_", "WorkGroupSize"),
        B::WorkgroupId => ("gl_", "WorkGroupID"),
        B::LocalInvocationId => ("gl_", "LocalInvocationID"),
        B::GlobalInvocationId => ("gl_", "GlobalInvocationID"),
        B::Position | B::PointSize | B::ClipDistance | B::CullDistance | B::Layer | B::ViewportIndex
        | B::TessLevelOuter | B::TessLevelInner | B::TessCoord | B::PatchVertices | B::FragCoord | B::PointCoord
        | B::FrontFacing | B::SamplePosition | B::SampleMask | B::FragDepth | B::HelperInvocation
        | B::LocalInvocationIndex | B::VertexIndex | B::InstanceIndex | B::BaseInstance => ("gl_", name),
        B::WorkDim | B::GlobalSize | B::EnqueuedWorkgroupSize | B::GlobalOffset | B::GlobalLinearId
        | B::SubgroupSize | B::SubgroupMaxSize | B::NumSubgroups | B::NumEnqueuedSubgroups | B::SubgroupId
        | B::SubgroupLocalInvocationId => ("", name),
        B::SubgroupEqMask | B::SubgroupGeMask | B::SubgroupGtMask | B::SubgroupLeMask | B::SubgroupLtMask => {
            (name, "KHR")
        }
        _ => return None,
    })
}
