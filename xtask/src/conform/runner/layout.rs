//! Where the numbers of a buffer lie, from its type's decorations.

use spirula::grammar::{Code, Decoration};

use super::data::{Content, Field};
use super::interface::{Interface, unsupported};
use crate::conform::suite::Verdict;

/// A buffer ends here whatever its type says; robust access defines what lies beyond. It is also lavapipe's limit for
/// a uniform buffer.
const LARGEST: usize = 1 << 16;
/// A runtime array has this many elements, if they fit.
const RUNTIME_LENGTH: usize = 1021;

#[derive(Default)]
pub(super) struct Layout {
    pub(super) content: Content,
    /// The offset of each device address, with the type that it points to.
    pub(super) pointers: Vec<(usize, u32)>,
}

/// What a struct's member says of the matrices in it.
#[derive(Clone, Copy, Default)]
struct Matrices {
    stride: usize,
    row_major: bool,
}

impl Layout {
    /// Lays a type over what is there: several variables may view one buffer.
    pub(super) fn add(&mut self, interface: &Interface<'_>, ty: u32) -> Verdict {
        self.place(interface, ty, 0, Matrices::default())?;
        self.content.size = self.content.size.max(1).next_multiple_of(16);
        Ok(())
    }

    fn place(&mut self, interface: &Interface<'_>, ty: u32, offset: usize, matrices: Matrices) -> Verdict {
        let size_of = |ty| interface.number(ty).map_or(0, |number| number.size());
        if let Some(number) = interface.number(ty) {
            if self.reserve(offset, number.size()) {
                self.content.fields.push(Field { offset, number });
            }
            return Ok(());
        }
        let stride = interface.decoration(ty, Decoration::ArrayStride).unwrap_or(0) as usize;
        let mut repeat = |element, start: usize, count, stride: usize| {
            let offsets = (0..count).map(|index| start + index * stride).take_while(|&offset| offset < LARGEST);
            offsets.take(LARGEST).try_for_each(|offset| self.place(interface, element, offset, matrices))
        };
        match interface.definition(ty) {
            (Code::TypeVector, &[component, count]) => repeat(component, offset, count as usize, size_of(component)),
            (Code::TypeMatrix, &[column, columns]) => {
                let (component, rows) = (interface.definition(column).1[0], interface.definition(column).1[1]);
                let (lines, length) = if matrices.row_major { (rows, columns) } else { (columns, rows) };
                let mut starts = (0..lines as usize).map(|line| offset + line * matrices.stride);
                starts.try_for_each(|start| repeat(component, start, length as usize, size_of(component)))
            }
            (Code::TypeArray, &[element, length]) => repeat(element, offset, interface.length(length)?, stride),
            (Code::TypeRuntimeArray, &[element]) => repeat(element, offset, RUNTIME_LENGTH, stride),
            (Code::TypeStruct, members) => (0..).zip(members).try_for_each(|(member, &member_type)| {
                let number = |decoration| interface.member_decoration(ty, member, decoration).unwrap_or(0) as usize;
                let row_major = interface.module.member_decoration(ty, member, Decoration::RowMajor).is_some();
                let matrices = Matrices { stride: number(Decoration::MatrixStride), row_major };
                self.place(interface, member_type, offset + number(Decoration::Offset), matrices)
            }),
            (Code::TypePointer, &[_, pointee]) => {
                if self.reserve(offset, 8) {
                    self.pointers.push((offset, pointee));
                }
                Ok(())
            }
            (code, _) => Err(unsupported(format_args!("{code} in a buffer"))),
        }
    }

    /// Grows the buffer to hold these bytes, if it may.
    fn reserve(&mut self, offset: usize, size: usize) -> bool {
        self.content.size = self.content.size.max(offset + size).min(LARGEST);
        offset + size <= LARGEST
    }
}
