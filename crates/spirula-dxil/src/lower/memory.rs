//! Pointers, and the variables that stay in memory.
//!
//! DXIL's arrays have one dimension and hold numbers. So a variable becomes an array for each type of number in it, and
//! a place in it is a position in each of those.

use spirula_grammar::{Code as C, StorageClass};
use spirula_ir::{ConstantKind, Error, Flags, Global, Module, Operand, Stride, Type, TypeKind};

use super::buffers::Constants;
use super::shapes::{BANKS, Counts, Scalar};
use super::{Inst, Lowering, Vals, Value};
use crate::code::{Binary, Dx, Op, Space, Ty, Val};
use crate::{Stage, refusal};

/// What a pointer stands for.
#[derive(Clone, Copy)]
pub(super) enum Place<'b> {
    /// By the index of its arrays.
    Variable(u32, Path),
    /// An input or output.
    Varying(Global, Path),
    /// A resource, or some of an array of them.
    Resources(Resources<'b>),
    Constants(Constants<'b>),
    /// The index of a raw buffer's declaration, its handle, and an offset.
    Bytes(usize, Val<'b>, Val<'b>),
    /// The index of an image's declaration, its handle, and a coordinate.
    Texel(usize, Val<'b>, [Val<'b>; 3]),
    Query(Val<'b>),
}

#[derive(Clone, Copy)]
pub(super) struct Resources<'b> {
    pub(super) declaration: usize,
    pub(super) ty: Type,
    /// Counted in parts of type `ty`.
    pub(super) index: Val<'b>,
    pub(super) is_non_uniform: bool,
}

/// The way to a part of a variable.
#[derive(Clone, Copy)]
pub(super) struct Path {
    pub(super) ty: Type,
    /// The scalars that constant indices pass over.
    pub(super) before: Counts,
    /// The last of the other indices.
    step: Option<u32>,
}

/// An index that is not constant.
#[derive(Clone, Copy)]
pub(super) struct Step<'b> {
    pub(super) index: Val<'b>,
    pub(super) count: u32,
    pub(super) stride: Counts,
    previous: Option<u32>,
}

pub(super) struct Memory<'b> {
    places: Vec<Place<'b>>,
    steps: Vec<Step<'b>>,
    arrays: Vec<[Option<Val<'b>>; 6]>,
    globals: Vec<Option<Place<'b>>>,
}

impl<'b> Memory<'b> {
    pub(super) fn new(module: &Module) -> Self {
        Self {
            places: Vec::with_capacity(32),
            steps: Vec::new(),
            arrays: Vec::new(),
            globals: vec![None; module.globals.len()],
        }
    }

    pub(super) fn steps(&self, path: Path) -> impl Iterator<Item = Step<'b>> {
        let step = |index: Option<u32>| index.map(|it| self.steps[it as usize]);
        std::iter::successors(step(path.step), move |it| step(it.previous))
    }
}

fn is_from_constant_buffer(value: Val<'_>) -> bool {
    let value = if matches!(value.op(), Op::Cast(_)) { value.operand(0) } else { value };
    matches!(value.op(), Op::Extract(_)) && matches!(value.operand(0).op(), Op::Call(Dx::LoadRow, _))
}

impl Path {
    fn whole(ty: Type) -> Self {
        Self { ty, before: Counts::default(), step: None }
    }
}

impl<'b> Lowering<'b> {
    /// Returns whether the operation is one of these.
    #[inline]
    pub(super) fn memory_operation(&mut self, inst: Inst<'b>) -> Result<bool, Error> {
        let place = match (inst.op.code(), inst.operands) {
            (C::Load, &[pointer, ..]) => {
                let values = self.place(pointer).and_then(|place| self.load(place, inst.ty))?;
                self.define(inst.local, &values);
                return Ok(true);
            }
            (C::Store, &[pointer, value, ..]) => {
                self.check_plain(self.type_of(value))?;
                let (place, values) = (self.place(pointer)?, self.values(value)?);
                return self.store(place, &values).map(|()| true);
            }
            (C::AccessChain | C::InBoundsAccessChain, &[base, ref indices @ ..]) => {
                let mut place = self.place(base)?;
                if let Place::Resources(resources) = &mut place {
                    resources.is_non_uniform |= self.body[inst.local].flags.contains(Flags::NON_UNIFORM);
                }
                indices
                    .iter()
                    .try_fold(place, |place, &index| self.index(index).and_then(|it| self.descend(place, it)))?
            }
            (C::UntypedAccessChainKHR, &[Operand::Type(bytes), buffer, offset])
                if matches!(self.module.kind(bytes), TypeKind::Array { stride: Stride::Bytes(1), .. }) =>
            {
                let (declaration, handle) = self.raw_buffer(buffer)?;
                Place::Bytes(declaration, handle, self.index(offset)?)
            }
            (C::ImageTexelPointer, &[image, coordinate, _]) => self.texel_place(image, coordinate)?,
            (C::Variable, &[_, ref initializer @ ..]) => {
                let ty = self.module.pointee(inst.ty).ok_or_else(|| self.type_refusal(inst.ty))?;
                // Only in a loop does it start anew.
                let (once, each_time) =
                    if self.flow.is_in_loop() { (None, initializer.first()) } else { (initializer.first(), None) };
                let place = self.variable(ty, Space::Thread, once.copied())?;
                each_time.map(|&it| self.values(it).and_then(|values| self.store(place, &values))).transpose()?;
                place
            }
            (C::CopyObject, &[Operand::Global(global)]) => self.global(global)?,
            _ => return Ok(false),
        };
        self.locals[inst.local.index()] = Value::Place(self.memory.places.len() as u32);
        self.memory.places.push(place);
        Ok(true)
    }

    #[inline]
    pub(super) fn place(&mut self, pointer: Operand) -> Result<Place<'b>, Error> {
        match pointer {
            Operand::Global(global) => self.memory.globals[global.index()].map_or_else(|| self.global(global), Ok),
            Operand::Local(local) if let Value::Place(index) = self.locals[local.index()] => {
                Ok(self.memory.places[index as usize])
            }
            _ => Err(self.type_refusal(self.type_of(pointer))),
        }
    }

    fn global(&mut self, global: Global) -> Result<Place<'b>, Error> {
        if let Some(place) = self.memory.globals[global.index()] {
            return Ok(place);
        }
        let (data, class) = (&self.module.globals[global], self.module.global_class(global));
        let ty = self.module.pointee(data.ty).ok_or_else(|| self.type_refusal(data.ty))?;
        let place = match class {
            _ if let Some(declaration) = self.task.assignment.index_of(global) => {
                self.enter(Resources { declaration, ty, index: self.b.word(0), is_non_uniform: false })
            }
            StorageClass::Input | StorageClass::Output => Place::Varying(global, Path::whole(ty)),
            StorageClass::Private => self.variable(ty, Space::Thread, data.initializer)?,
            StorageClass::Workgroup if self.module.is_block(ty) => {
                return Err(refusal("workgroup memory with an explicit layout"));
            }
            StorageClass::Workgroup if self.task.stage == Stage::Compute => self.variable(ty, Space::Group, None)?,
            _ if self.module.built_in(data.decorations).is_some() => {
                return Err(refusal("descriptor heaps and other untyped pointers"));
            }
            _ => return Err(refusal(format_args!("this variable in the storage class {class}"))),
        };
        Ok(*self.memory.globals[global.index()].insert(place))
    }

    fn variable(&mut self, ty: Type, space: Space, initializer: Option<Operand>) -> Result<Place<'b>, Error> {
        if self.module.kind(ty) == TypeKind::RayQuery {
            return self.new_query();
        }
        self.check_plain(ty)?;
        if self.shapes.leaves(ty) > i32::MAX.cast_unsigned() / 8 {
            return Err(Error::limit("a variable has more scalars than 32-bit addresses reach"));
        }
        let mut tables: [Vec<Val<'b>>; 6] = Default::default();
        let is_zero = |it: Operand| {
            it.constant().is_some_and(|it| {
                matches!(self.module.constants[it].kind, ConstantKind::Null | ConstantKind::Undefined)
            })
        };
        if let Some(initializer) = initializer.filter(|&it| !is_zero(it)) {
            for (scalar, value) in self.layout(ty)?.into_iter().zip(self.values(initializer)?) {
                let bits = value.bits().ok_or_else(|| refusal("an initializer that is not a constant"))?;
                tables[scalar.bank()].push(self.b.constant(BANKS[scalar.bank()], bits));
            }
        }
        let counts = self.shapes.counts(ty).0;
        let array =
            |bank: usize| self.b.array(BANKS[bank], counts[bank], space, initializer.map(|_| &tables[bank][..]));
        self.memory.arrays.push(std::array::from_fn(|bank| (counts[bank] > 0).then(|| array(bank))));
        Ok(Place::Variable(self.memory.arrays.len() as u32 - 1, Path::whole(ty)))
    }

    fn descend(&mut self, place: Place<'b>, index: Val<'b>) -> Result<Place<'b>, Error> {
        Ok(match place {
            Place::Variable(arrays, path) => Place::Variable(arrays, self.extend(path, index)?),
            Place::Varying(global, path) => Place::Varying(global, self.extend(path, index)?),
            Place::Constants(constants) => Place::Constants(constants.part(self.module, index)?),
            Place::Resources(all) if let TypeKind::Array { element, .. } = self.module.kind(all.ty) => {
                let index = all.index * self.module.part_count(all.ty).unwrap_or(0) + index;
                self.enter(Resources { ty: element, index, ..all })
            }
            _ => return Err(refusal("an index into this pointer")),
        })
    }

    /// The validator rejects a constant index past the end, even in code that never runs. So that is the last.
    fn extend(&mut self, path: Path, index: Val<'b>) -> Result<Path, Error> {
        let part = self.shapes.part(self.module, path.ty, index.bits().unwrap_or(0) as u32);
        let (ty, before) = part.ok_or_else(|| self.type_refusal(path.ty))?;
        if index.bits().is_some() {
            return Ok(Path { ty, before: path.before.plus(before), ..path });
        }
        let count = self.module.part_count(path.ty).unwrap_or(0);
        self.memory.steps.push(Step { index, count, stride: self.shapes.counts(ty), previous: path.step });
        Ok(Path { ty, step: Some(self.memory.steps.len() as u32 - 1), ..path })
    }

    /// The address of each scalar at a place in a variable.
    pub(super) fn addresses(
        &mut self,
        arrays: u32,
        path: Path,
        for_writing: bool,
    ) -> Result<Vec<(Scalar, Val<'b>)>, Error> {
        let (layout, mut next, mut starts) = (self.layout(path.ty)?, path.before.0, [None; 6]);
        self.afford(8 * layout.len())?;
        let address = |scalar: Scalar| {
            let bank = scalar.bank();
            let start = *starts[bank].get_or_insert_with(|| {
                self.memory.steps(path).fold(self.b.word(0), |sum, step| sum + step.index * step.stride.0[bank])
            });
            let array =
                self.memory.arrays[arrays as usize][bank].expect("a variable has an array for each of its types");
            next[bank] += 1;
            (scalar, self.b.element(array, start + (next[bank] - 1), for_writing))
        };
        Ok(layout.into_iter().map(address).collect())
    }

    fn load(&mut self, place: Place<'b>, ty: Type) -> Result<Vals<'b>, Error> {
        match place {
            Place::Variable(arrays, path) => {
                let addresses = self.addresses(arrays, path, false)?;
                let load = |(scalar, address): (Scalar, _)| {
                    let value = self.b.emit(Op::Load, BANKS[scalar.bank()], &[address]);
                    if scalar == Scalar::Bool { value.is_set() } else { value }
                };
                Ok(addresses.into_iter().map(load).collect())
            }
            Place::Varying(global, path) => self.read_input(global, path, None),
            Place::Constants(constants) => self.load_constants(constants),
            Place::Bytes(_, handle, offset) => self.load_bytes(handle, offset, ty),
            // A handle goes with the index of its declaration.
            Place::Resources(it) if self.module.is_handle(ty) && !self.module.is_aggregate(ty) => {
                Ok(Vals::from_slice(&[self.handle(it), self.b.word(it.declaration as u32)]))
            }
            _ => Err(self.type_refusal(ty)),
        }
    }

    pub(super) fn store(&mut self, place: Place<'b>, values: &[Val<'b>]) -> Result<(), Error> {
        match place {
            Place::Variable(arrays, path) => {
                let mut is_marked = [false; 6];
                for ((scalar, address), value) in self.addresses(arrays, path, true)?.into_iter().zip(values) {
                    // dxil-spirv, which runs Direct3D's shaders on Vulkan, reads a constant buffer in place of an array
                    // that holds nothing else, and gets gaps wrong. A zero that is overwritten at once keeps it from that.
                    if is_from_constant_buffer(*value) && !std::mem::replace(&mut is_marked[scalar.bank()], true) {
                        self.b.emit(Op::Store, Ty::VOID, &[address, self.b.constant(BANKS[scalar.bank()], 0)]);
                    }
                    let value = self.disguised(address, value.resize(BANKS[scalar.bank()], false));
                    self.b.emit(Op::Store, Ty::VOID, &[address, value]);
                }
                Ok(())
            }
            Place::Varying(global, path) => self.set_output(global, path, values),
            Place::Bytes(declaration, handle, offset) => self.store_bytes(declaration, handle, offset, values),
            _ => Err(refusal("a store through this pointer")),
        }
    }

    /// The validator takes it for a race if every thread stores its own id in one shared place, though the module may
    /// not care which of them wins. It does not look through an operation.
    fn disguised(&self, address: Val<'b>, value: Val<'b>) -> Val<'b> {
        let is_id = matches!(value.op(), Op::Call(Dx::ThreadId | Dx::ThreadIdInGroup | Dx::ThreadIndex, _));
        if is_id && address.operand(2).bits().is_some() { value.binary(Binary::Or, value) } else { value }
    }

    /// The threads share out the zeros for the workgroup memory that has an initializer, and wait for each other.
    pub(super) fn clear_shared_memory(&mut self) -> Result<(), Error> {
        let (b, module, mut has_any) = (self.b, self.module, false);
        for &global in &module.entry_points[0].interface {
            if module.global_class(global) == StorageClass::Workgroup
                && module.globals[global].initializer.is_some()
                && let Place::Variable(arrays, path) = self.global(global)?
            {
                let (first, threads) = (self.thread_index(), b.word(self.task.modes.threads.iter().product()));
                for (bank, array) in self.memory.arrays[arrays as usize].into_iter().enumerate() {
                    let Some(array) = array else { continue };
                    b.fold([first, b.word(self.shapes.counts(path.ty).0[bank]), threads], first, |index, same| {
                        b.emit(Op::Store, Ty::VOID, &[b.element(array, index, true), b.constant(BANKS[bank], 0)]);
                        same
                    });
                }
                has_any = true;
            }
        }
        if has_any {
            self.wait_for_group();
        }
        Ok(())
    }
}
