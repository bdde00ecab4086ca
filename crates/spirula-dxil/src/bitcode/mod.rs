//! Writes the bitcode of LLVM 3.7, as far as a shader needs it.

mod function;
mod metadata;
mod stream;

pub(crate) use metadata::{Meta, Metadata};
use rustc_hash::FxHashMap;
use stream::{Stream, signed};

use crate::code::{Code, Definition, Dx, Effect, Id, Op, Space, Ty};

const MODULE_BLOCK: u32 = 8;
const ATTRIBUTES_BLOCK: u32 = 9;
const ATTRIBUTE_GROUPS_BLOCK: u32 = 10;
const CONSTANTS_BLOCK: u32 = 11;
const SYMBOLS_BLOCK: u32 = 14;
const TYPES_BLOCK: u32 = 17;

const TRIPLE: &[u8] = b"dxil-ms-dx";
/// Without native 16-bit types, they take a word.
const LAYOUTS: [&[u8]; 2] = [
    b"e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64",
    b"e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64",
];

/// What the module says besides its code and metadata.
pub(crate) struct Settings {
    pub(crate) has_16_bits: bool,
    /// The value of the attribute `fp32-denorm-mode`.
    pub(crate) denormals: Option<&'static str>,
}

/// An intrinsic's function.
struct Declaration {
    dx: Dx,
    overload: Ty,
    ty: Ty,
}

/// The bitcode's numbering: globals, `main`, the intrinsics, constants, and then the values of instructions.
struct Numbers {
    /// By node. A label has the number of its block.
    values: Vec<u32>,
    globals: Vec<Id>,
    main: u32,
    main_type: Ty,
    main_pointer: Ty,
    declarations: Vec<Declaration>,
    /// For each call in order, the index of its declaration.
    callees: Vec<u32>,
    constants: Vec<Id>,
    blocks: u32,
}

impl Numbers {
    fn new(code: &mut Code, is_live: &[bool]) -> Self {
        let main_type = code.types.intern(Definition::Function(vec![Ty::VOID]));
        let main_pointer = code.types.pointer(main_type, Space::Thread);
        let (mut globals, mut constants) = (Vec::new(), Vec::with_capacity(96));
        for id in code.ids().filter(|id| is_live[id.index()]) {
            match code.node(id).op {
                Op::Global { .. } => globals.push(id),
                Op::Constant(_) | Op::Undefined | Op::Aggregate => constants.push(id),
                _ => {}
            }
        }
        // Each change of type takes a record. An aggregate's type comes after those of its parts.
        constants.sort_by_key(|&id| code.node(id).ty.0);
        let (declarations, callees) = declare(code);
        let (mut values, main) = (vec![0; code.nodes.len()], globals.len() as u32);
        globals.iter().zip(0..).for_each(|(id, number)| values[id.index()] = number);
        let (mut next, mut blocks) = (main + 1 + declarations.len() as u32, 0);
        for &id in constants.iter().chain(&code.order) {
            let node = code.node(id);
            let counter = if node.op == Op::Label { &mut blocks } else { &mut next };
            values[id.index()] = *counter;
            *counter += u32::from(node.op == Op::Label || node.ty != Ty::VOID);
        }
        Self { values, globals, main, main_type, main_pointer, declarations, callees, constants, blocks }
    }

    /// An instruction with no value has the number that the next value will have.
    #[inline]
    fn of(&self, id: Id) -> u32 {
        self.values[id.index()]
    }
}

/// The functions that are called, and for each call its own.
fn declare(code: &mut Code) -> (Vec<Declaration>, Vec<u32>) {
    let (mut declarations, mut callees) = (Vec::<Declaration>::new(), Vec::with_capacity(code.order.len() / 2));
    let mut known = FxHashMap::with_capacity_and_hasher(24, Default::default());
    for position in 0..code.order.len() {
        let id = code.order[position];
        let Op::Call(dx, overload) = code.node(id).op else { continue };
        callees.push(*known.entry((dx, overload)).or_insert_with(|| {
            let shared =
                declarations.iter().position(|it| it.overload == overload && it.dx.function() == dx.function());
            shared.unwrap_or_else(|| {
                let types = [id].iter().chain(code.operands(id)).map(|&it| code.node(it).ty).collect();
                let ty = code.types.intern(Definition::Function(types));
                code.types.pointer(ty, Space::Thread);
                declarations.push(Declaration { dx, overload, ty });
                declarations.len() - 1
            }) as u32
        }));
    }
    (declarations, callees)
}

/// Appends the module. `is_live` is what sweeping the code gave.
pub(crate) fn write(mut metadata: Metadata, mut is_live: Vec<bool>, settings: &Settings, bytes: &mut Vec<u8>) {
    let one = metadata.word(1);
    let precise = metadata.node(&[one]);
    is_live.resize(metadata.code.nodes.len(), true);
    let numbers = Numbers::new(&mut metadata.code, &is_live);
    let code = &metadata.code;
    Stream::new(bytes).block(MODULE_BLOCK, |stream| {
        const VERSION: u32 = 1;
        const TARGET: u32 = 2;
        const LAYOUT: u32 = 3;
        stream.record(VERSION, &[1]);
        stream.allow_text();
        attributes(stream, settings);
        stream.block(TYPES_BLOCK, |stream| types(stream, code));
        stream.text(TARGET, &[TRIPLE]);
        stream.text(LAYOUT, &[LAYOUTS[usize::from(settings.has_16_bits)]]);
        declarations(stream, code, &numbers, settings);
        stream.block(CONSTANTS_BLOCK, |stream| constants(stream, code, &numbers));
        metadata.write(stream, &numbers);
        stream.block(SYMBOLS_BLOCK, |stream| symbols(stream, &numbers));
        function::write(stream, code, &numbers, precise);
    });
}

/// The number of the attributes of `main`, if it has any. Each [`Effect`] has one before it.
const MAIN_ATTRIBUTES: u32 = 5;

fn attributes(stream: &mut Stream<'_>, settings: &Settings) {
    const LIST: u32 = 2;
    const GROUP: u32 = 3;
    const FUNCTION: u32 = u32::MAX;
    const KEY_AND_VALUE: u32 = 4;
    let [no_duplicate, no_unwind, read_none, read_only] = [12, 18, 20, 21];
    let id = |effect| effect as u32 + 1;
    stream.block(ATTRIBUTE_GROUPS_BLOCK, |stream| {
        stream.record(GROUP, &[id(Effect::Nothing), FUNCTION, 0, no_unwind, 0, read_none]);
        stream.record(GROUP, &[id(Effect::Reads), FUNCTION, 0, no_unwind, 0, read_only]);
        stream.record(GROUP, &[id(Effect::Anything), FUNCTION, 0, no_unwind]);
        stream.record(GROUP, &[id(Effect::Barrier), FUNCTION, 0, no_duplicate, 0, no_unwind]);
        if let Some(mode) = settings.denormals {
            let pieces = [b"fp32-denorm-mode\0", mode.as_bytes(), b"\0"];
            stream.mixed(GROUP, &[MAIN_ATTRIBUTES, FUNCTION, KEY_AND_VALUE], &pieces);
        }
    });
    let end = MAIN_ATTRIBUTES + u32::from(settings.denormals.is_some());
    stream.block(ATTRIBUTES_BLOCK, |stream| (1..end).for_each(|group| stream.record(LIST, &[group])));
}

fn types(stream: &mut Stream<'_>, code: &Code) {
    let [count, void, float, double, integer, pointer, half, array, vector] = [1, 2, 3, 4, 7, 8, 10, 11, 12];
    let [literal_struct, struct_name, named_struct, function] = [18, 19, 20, 21];
    // The first operand says that it is not packed, or takes no further arguments.
    let list = |stream: &mut Stream<'_>, code, parts: &[Ty]| {
        stream.open(code, 1 + parts.len());
        [Ty(0)].iter().chain(parts).for_each(|it| stream.operand(it.0));
    };
    stream.allow_text();
    stream.record(count, &[code.types.all.len() as u32]);
    for (definition, ty) in code.types.all.iter().zip((0..).map(Ty)) {
        match definition {
            Definition::Primitive => match ty {
                Ty::VOID => stream.record(void, &[]),
                Ty::F16 => stream.record(half, &[]),
                Ty::F32 => stream.record(float, &[]),
                Ty::F64 => stream.record(double, &[]),
                _ => stream.record(integer, &[ty.bits()]),
            },
            Definition::Pointer(pointee, space) => stream.record(pointer, &[pointee.0, *space as u32]),
            Definition::Array(length, element) => stream.record(array, &[*length, element.0]),
            Definition::Vector(length, element) => stream.record(vector, &[*length, element.0]),
            Definition::Struct(name, members) if name.is_empty() => list(stream, literal_struct, members),
            Definition::Struct(name, members) => {
                stream.text(struct_name, &[name.as_bytes()]);
                list(stream, named_struct, members);
            }
            Definition::Function(parts) => list(stream, function, parts),
        }
    }
}

/// The logarithm of a number's size, plus one.
fn alignment(ty: Ty) -> u32 {
    (ty.bits() / 8).max(1).ilog2() + 1
}

fn declarations(stream: &mut Stream<'_>, code: &Code, numbers: &Numbers, settings: &Settings) {
    const GLOBAL: u32 = 7;
    const FUNCTION: u32 = 8;
    const HAS_CONTENTS_TYPE: u32 = 2;
    let [external, internal] = [0, 3];
    for &id in &numbers.globals {
        let (node, initializer) = (code.node(id), code.operands(id).first());
        let (array, is_constant) = (code.types.part(node.ty, 0), node.op == Op::Global { is_written: false });
        let kind = u32::from(is_constant) | HAS_CONTENTS_TYPE | (code.types.space(node.ty) as u32) << 2;
        let (value, linkage) = initializer.map_or((0, external), |&it| (numbers.of(it) + 1, internal));
        stream.record(GLOBAL, &[array.0, kind, value, linkage, alignment(code.types.part(array, 0)), 0]);
    }
    let mut function = |ty: Ty, is_declaration: bool, attributes| {
        stream.record(FUNCTION, &[ty.0, 0, is_declaration.into(), external, attributes, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    };
    function(numbers.main_type, false, settings.denormals.map_or(0, |_| MAIN_ATTRIBUTES));
    numbers.declarations.iter().for_each(|it| function(it.ty, true, it.dx.effect() as u32 + 1));
}

fn constants(stream: &mut Stream<'_>, code: &Code, numbers: &Numbers) {
    let [set_type, null, undefined, integer, float, aggregate, data] = [1, 2, 3, 4, 6, 7, 22];
    let mut current = Ty::VOID;
    for &id in &numbers.constants {
        let (node, parts) = (code.node(id), code.operands(id));
        if std::mem::replace(&mut current, node.ty) != node.ty {
            stream.record(set_type, &[node.ty.0]);
        }
        match node.op {
            Op::Constant(0) => stream.record(null, &[]),
            Op::Constant(bits) => {
                stream.open(if node.ty.is_float() { float } else { integer }, 1);
                stream.operand(if node.ty.is_float() { bits } else { signed(node.ty.extend(bits)) });
            }
            Op::Undefined => stream.record(undefined, &[]),
            // This version of LLVM has no flat form for an array of halves.
            _ if matches!(code.types.all[node.ty.0 as usize], Definition::Array(_, element) if element != Ty::F16) => {
                stream.open(data, parts.len());
                parts.iter().for_each(|&part| stream.operand(code.bits(part).unwrap_or(0)));
            }
            _ => {
                stream.open(aggregate, parts.len());
                parts.iter().for_each(|&part| stream.operand(numbers.of(part)));
            }
        }
    }
}

fn symbols(stream: &mut Stream<'_>, numbers: &Numbers) {
    const ENTRY: u32 = 1;
    stream.allow_text();
    let mut name = |number: u32, pieces: [&[u8]; 3]| match u8::try_from(number) {
        Ok(byte) => stream.text(ENTRY, &[&[byte], pieces[0], pieces[1], pieces[2]]),
        Err(_) => stream.mixed(ENTRY, &[number], &pieces),
    };
    (0..numbers.main).for_each(|number| name(number, [b"array", number.to_string().as_bytes(), b""]));
    name(numbers.main, [b"main", b"", b""]);
    for (it, number) in numbers.declarations.iter().zip(numbers.main + 1..) {
        name(number, [b"dx.op.", it.dx.function().as_bytes(), it.overload.suffix().as_bytes()]);
    }
}
