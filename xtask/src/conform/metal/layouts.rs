//! Asserts that each buffer's type, as clang lays it out, has the offsets, strides and size that the module states.
//!
//! The module is read from its words. A struct's members are paired with those of the text by the order of their
//! offsets, so nothing rests on names.

use std::collections::BTreeMap;
use std::fmt::Write;

use spirula::binary::{Binary, Constants, Module, Section};
use spirula::bindings::{BindingMap, Resource, ResourceKind};
use spirula::grammar::{Code, Decoration, StorageClass};

use super::source::{Source, function};
use crate::conform::checkers::Answer;

/// A type of the module where it lies.
#[derive(Clone, Copy)]
struct Part {
    id: u32,
    /// The stride, and whether it is that of rows.
    matrix: (u64, bool),
    /// The bytes before the next member.
    room: u64,
}

struct Writer<'a> {
    source: &'a Source<'a>,
    module: &'a Module<'a>,
    constants: Constants<'a>,
    /// The constant that says whether a struct of the text fits one of the module.
    known: BTreeMap<(&'a str, u32, u64), String>,
    /// What pointers lead to.
    pointees: Vec<(&'a str, u32)>,
    text: String,
}

pub(super) fn assertions(source: &Source<'_>, map: &BindingMap, bytes: &[u8]) -> Answer<String> {
    let binary = Binary::from_bytes(bytes).map_err(|error| error.to_string())?;
    let module = Module::new(&binary);
    let constants = Constants::new(&module, |_| None);
    let mut writer = Writer {
        source,
        module: &module,
        constants,
        known: BTreeMap::new(),
        pointees: Vec::new(),
        text: String::new(),
    };
    let main = function(source.text, &["static void shader_main("]).ok_or("there is no shader_main")?;
    let buffers = [ResourceKind::UniformBuffer, ResourceKind::StorageBuffer, ResourceKind::PushConstants];
    for resource in map.resources.iter().filter(|it| buffers.contains(&it.kind)) {
        let parameter = main.parameters.iter().find(|it| it.name == resource.name);
        let name = parameter.and_then(|it| source.struct_in(it.ty)).ok_or(format!("no struct is {}", resource.name))?;
        // Where several variables view one binding, it is one of them.
        let fits: Vec<_> = writer.blocks(resource).into_iter().map(|id| writer.structure(name, id, u64::MAX)).collect();
        writer.assert(&fits.join(" || "), name);
    }
    let mut next = 0;
    while let Some(&(name, id)) = writer.pointees.get(next) {
        let fits = writer.structure(name, id, u64::MAX);
        writer.assert(&fits, name);
        next += 1;
    }
    Ok(writer.text)
}

impl<'a> Writer<'a> {
    fn assert(&mut self, condition: &str, name: &str) {
        _ = writeln!(self.text, "static_assert({condition}, \"{name} is not laid out as the module says\");");
    }

    /// The opcode that defines a type, and the words after its id.
    fn definition(&self, id: u32) -> (Code, &'a [u32]) {
        self.module.definition(id).map_or((Code::Nop, &[]), |it| (it.code(), &it.words()[2..]))
    }

    fn decoration(&self, id: u32, decoration: Decoration) -> Option<u32> {
        self.module.decoration(id, decoration)?.first().copied()
    }

    fn innermost(&self, mut id: u32) -> u32 {
        while let (Code::TypeArray | Code::TypeRuntimeArray, &[element, ..]) = self.definition(id) {
            id = element;
        }
        id
    }

    fn blocks(&self, resource: &Resource) -> Vec<u32> {
        let block = |operands: &[u32]| {
            let [pointer, id, class] = *operands.first_chunk()?;
            let place =
                (self.decoration(id, Decoration::DescriptorSet).unwrap_or(0), self.decoration(id, Decoration::Binding));
            let is_it = match resource.descriptor {
                Some(it) => place == (it.set, Some(it.binding)),
                None => class == StorageClass::PushConstant.0,
            };
            is_it
                .then(|| self.innermost(self.definition(pointer).1[1]))
                .filter(|&it| self.definition(it).0 == Code::TypeStruct)
        };
        self.module
            .section(Section::Globals)
            .filter(|it| it.code() == Code::Variable)
            .filter_map(|it| block(it.operand_words()))
            .collect()
    }

    /// The members that hold data, each with its offset, in the order of those.
    fn members(&self, id: u32, room: u64) -> Vec<(u64, Part)> {
        let member = |(index, &ty): (u32, &u32)| {
            let find = |decoration| self.module.member_decoration(id, index, decoration);
            let number = |decoration| find(decoration).map_or(0, |it| u64::from(it[0]));
            let matrix = (number(Decoration::MatrixStride), find(Decoration::RowMajor).is_some());
            (number(Decoration::Offset), Part { id: ty, matrix, room })
        };
        let mut members: Vec<_> =
            (0..).zip(self.definition(id).1).map(member).filter(|it| self.size(it.1) > 0).collect();
        members.sort_by_key(|it| it.0);
        let mut end = room;
        for (offset, part) in members.iter_mut().rev() {
            part.room = if end == u64::MAX { end } else { end.saturating_sub(*offset) };
            end = *offset;
        }
        members
    }

    /// The count and the stride of an array's elements, or of a matrix's vectors. A runtime array counts as one.
    fn repetition(&self, part: Part) -> Option<(u64, u64)> {
        let stride = self.decoration(part.id, Decoration::ArrayStride).map(u64::from);
        match self.definition(part.id) {
            (Code::TypeArray, &[_, length]) => self.constants.scalar(length).map(|it| it.bits()).zip(stride),
            (Code::TypeRuntimeArray, _) => Some((1, stride?)),
            (Code::TypeMatrix, &[column, count]) => {
                Some((if part.matrix.1 { self.definition(column).1[1] } else { count }.into(), part.matrix.0))
            }
            _ => None,
        }
    }

    fn size(&self, part: Part) -> u64 {
        match self.definition(part.id) {
            (Code::TypeArray | Code::TypeRuntimeArray, &[id, ..]) if self.size(Part { id, ..part }) == 0 => 0,
            _ if let Some((count, stride)) = self.repetition(part) => count * stride,
            (Code::TypeStruct, _) => self.members(part.id, u64::MAX).last().map_or(0, |it| it.0 + self.size(it.1)),
            (Code::TypeVector, &[id, count]) => self.size(Part { id, ..part }) * u64::from(count),
            (Code::TypeInt | Code::TypeFloat, &[bits, ..]) => u64::from(bits / 8),
            _ => 8,
        }
    }

    fn structure(&mut self, name: &'a str, id: u32, room: u64) -> String {
        if let Some(known) = self.known.get(&(name, id, room)) {
            return known.clone();
        }
        let declared: Vec<_> =
            self.source.structs[name].iter().filter(|it| !it.name.starts_with("spirula_padding")).collect();
        let (members, size) = (self.members(id, room), self.size(Part { id, matrix: (0, false), room }));
        let mut conditions = vec![
            (declared.len() == members.len()).to_string(),
            format!("sizeof({name}) <= ({} + alignof({name}) - 1) / alignof({name}) * alignof({name})", size.max(1)),
        ];
        for (declaration, (offset, part)) in declared.into_iter().zip(members) {
            let (member, inner) = (declaration.name, self.source.struct_in(declaration.ty));
            conditions.push(format!("__builtin_offsetof({name}, {member}) == {offset}"));
            conditions.push(self.fits(&format!("decltype({name}::{member})"), inner, part));
        }
        let constant = format!("spirula_fits{}", self.known.len());
        _ = writeln!(self.text, "constexpr bool {constant} = {};", conditions.join(" && "));
        self.known.insert((name, id, room), constant.clone());
        constant
    }

    /// A condition on the C++ type `ty`, which has the struct `inner` in it.
    fn fits(&mut self, ty: &str, inner: Option<&'a str>, part: Part) -> String {
        let (code, operands) = self.definition(part.id);
        let Some((count, stride)) = self.repetition(part) else {
            return match (code, inner) {
                (Code::TypeStruct, Some(name)) => {
                    format!("__is_same({ty}, {name}) && {}", self.structure(name, part.id, part.room))
                }
                (Code::TypePointer, _) => {
                    let pointee = self.innermost(operands[1]);
                    let pointee = inner.filter(|_| self.definition(pointee).0 == Code::TypeStruct).zip(Some(pointee));
                    self.pointees.extend(pointee.filter(|it| !self.pointees.contains(it)));
                    format!("__is_pointer({ty})")
                }
                (Code::TypeVector, _) => self.vector(ty, operands[0], operands[1]),
                _ => self.scalar(ty, part.id),
            };
        };
        // Where the next member lies in the room after the last element, only the first is declared.
        let is_clipped = count * stride > part.room;
        let element = if is_clipped { ty.to_owned() } else { format!("checker::part<{ty}>") };
        let room = stride.min(part.room.saturating_sub(count.saturating_sub(1) * stride));
        let fits = match (code, self.definition(operands[0]).1) {
            (Code::TypeMatrix, &[scalar, rows]) => {
                self.vector(&element, scalar, if part.matrix.1 { operands[1] } else { rows })
            }
            _ => self.fits(&element, inner, Part { id: operands[0], room, ..part }),
        };
        if is_clipped { fits } else { format!("checker::repeats<{ty}>({count}, {stride}) && {fits}") }
    }

    fn vector(&self, ty: &str, scalar: u32, count: u32) -> String {
        format!(
            "checker::traits<{ty}>::lanes == {count} && {}",
            self.scalar(&format!("checker::traits<{ty}>::scalar"), scalar)
        )
    }

    fn scalar(&self, ty: &str, id: u32) -> String {
        match self.definition(id) {
            (Code::TypeFloat, &[bits]) => format!("checker::is_float<{ty}> && sizeof({ty}) == {}", bits / 8),
            (Code::TypeInt, &[bits, sign]) => {
                format!("checker::is_integer<{ty}> && sizeof({ty}) == {} && __is_signed({ty}) == {sign}", bits / 8)
            }
            _ => "false".to_owned(),
        }
    }
}
