//! From the IR's one function to scalar instructions, in one walk.
//!
//! A value becomes the list of its scalars, in order. A pointer becomes a [`Place`](memory::Place),
//! which only exists while lowering.

mod arithmetic;
mod atomics;
mod buffers;
mod built_ins;
mod composites;
mod doubles;
mod flow;
mod functions;
mod images;
mod interface;
mod matrices;
mod memory;
mod packing;
mod rays;
mod shapes;
mod varyings;
mod waves;

use std::fmt::Display;

pub(crate) use interface::Interface;
use rustc_hash::FxHashMap;
use shapes::{Scalar, Shapes};
use smallvec::SmallVec;
use spirula_bindings::SuppliedBuiltIn;
use spirula_directx::shader::{Assignment, HlslOptions};
use spirula_grammar::limits;
use spirula_grammar::{Class, Code as C, Decoration, StorageClass};
use spirula_ir::{Body, Constant, ConstantKind, Error, Flags as IrFlags, Local, Module, Op, Operand, Structure};
use spirula_ir::{Type, TypeKind, View};

use crate::code::{Builder, Code, Id, Val};
use crate::flags::Flags;
use crate::modes::Modes;
use crate::resources::{self, Declared};
use crate::{Stage, refusal};

/// From this shader model on, a handle carries its resource's type.
const ANNOTATED_HANDLES: u8 = 66;

pub(crate) struct Task<'a> {
    pub(crate) module: &'a Module,
    pub(crate) options: &'a HlslOptions,
    pub(crate) stage: Stage,
    pub(crate) modes: &'a Modes,
    pub(crate) assignment: &'a Assignment,
    pub(crate) interface: &'a Interface,
    /// The module's size before its calls were inlined.
    pub(crate) size: usize,
}

pub(crate) struct Lowered {
    pub(crate) code: Code,
    pub(crate) resources: Vec<Declared>,
    /// What some instructions ask of the device, beyond what their operation tells.
    pub(crate) noted: Vec<(Id, Flags)>,
    /// The shader model, times ten.
    pub(crate) model: u8,
    pub(crate) supplied: Vec<SuppliedBuiltIn>,
    pub(crate) warnings: Vec<&'static str>,
}

pub(crate) fn lower(task: &Task<'_>) -> Result<Lowered, Error> {
    let least = task.interface.model.max(if task.modes.denormals.is_some() { 62 } else { 60 });
    let model =
        crate::require(task.options, task.options.shader_model.map_or(60, |it| it.0), least, "a mode for denormals")?;
    let lowered = attempt(task, model)?;
    // Only now is it known which kind of handle the shader has.
    if (model..=lowered.model).skip(1).any(|it| it == ANNOTATED_HANDLES) {
        attempt(task, lowered.model)
    } else {
        Ok(lowered)
    }
}

fn attempt(task: &Task<'_>, model: u8) -> Result<Lowered, Error> {
    let module = task.module;
    let body = &module.functions[module.entry_points[0].function].body;
    let builder = Builder::new(4 * body.order.len() + 64);
    let mut lowering = Lowering {
        task,
        module,
        body,
        structure: Structure::new(body),
        b: &builder,
        shapes: Shapes::new(module),
        locals: vec![Value::None; body.local_count()],
        constants: vec![None; module.constants.len()],
        scalars: Vec::with_capacity(4 * body.order.len()),
        memory: memory::Memory::new(module),
        flow: flow::Flow::default(),
        leaves: FxHashMap::default(),
        outputs: vec![[None; 4]; task.interface.signatures.outputs.len()],
        resources: resources::declare(task.assignment)?,
        handles: vec![None; task.assignment.declarations.len() + 1],
        last_row: None,
        annotates: model >= ANNOTATED_HANDLES,
        model,
        noted: Vec::new(),
        supplied: Vec::new(),
        warnings: Vec::new(),
        work: 0,
    };
    lowering.run()?;
    let Lowering { resources, noted, model, supplied, warnings, .. } = { lowering };
    Ok(Lowered { code: builder.finish(), resources, noted, model, supplied, warnings })
}

type Vals<'b> = SmallVec<[Val<'b>; 4]>;

/// A run of the lowering's scalars.
#[derive(Clone, Copy)]
struct Span {
    start: u32,
    length: u32,
}

#[derive(Clone, Copy)]
enum Value {
    None,
    Scalars(Span),
    /// An index among the places.
    Place(u32),
}

/// The instruction that is being lowered.
#[derive(Clone, Copy)]
struct Inst<'b> {
    local: Local,
    op: Op,
    ty: Type,
    operands: &'b [Operand],
}

struct Lowering<'b> {
    task: &'b Task<'b>,
    module: &'b Module,
    body: &'b Body,
    structure: Structure,
    b: &'b Builder,
    shapes: Shapes,
    locals: Vec<Value>,
    constants: Vec<Option<Span>>,
    scalars: Vec<Val<'b>>,
    memory: memory::Memory<'b>,
    flow: flow::Flow<'b>,
    /// By input or output and the index of a scalar in it, its link and its lane in that.
    leaves: FxHashMap<(spirula_ir::Global, u32), (usize, u32)>,
    /// By element and column, what the next return gives.
    outputs: Vec<[Option<Val<'b>>; 4]>,
    resources: Vec<Declared>,
    /// For each resource that is not an array.
    handles: Vec<Option<Val<'b>>>,
    last_row: Option<(buffers::Row<'b>, Val<'b>)>,
    annotates: bool,
    model: u8,
    noted: Vec<(Id, Flags)>,
    supplied: Vec<SuppliedBuiltIn>,
    warnings: Vec<&'static str>,
    /// The scalars that have been moved about.
    work: usize,
}

impl<'b> Lowering<'b> {
    fn run(&mut self) -> Result<(), Error> {
        let entry = self.module.entry_points[0].offset;
        self.link_leaves();
        self.clear_shared_memory().map_err(|error| error.at(entry))?;
        self.open_function();
        let mut position = 0;
        while let Some(&local) = self.body.order.get(position) {
            position = self.step(position, local).map_err(|error| error.at(self.body.notes(local).offset).at(entry))?;
        }
        self.close_function().map_err(|error| error.at(entry))
    }

    /// Returns the next position.
    fn step(&mut self, position: usize, local: Local) -> Result<usize, Error> {
        let data = self.body[local];
        let inst = Inst { local, op: data.op, ty: data.ty, operands: self.body.operands(local) };
        match inst.op {
            Op::If | Op::Switch | Op::Loop if !self.b.is_reachable() => return Ok(self.structure.end(position) + 1),
            Op::Core(_) | Op::Std(_) | Op::Exit(..) if !self.b.is_reachable() => {}
            Op::Core(_) | Op::Std(_) => {
                let is_precise = data.flags.contains(IrFlags::NO_CONTRACTION)
                    || self.module.has_decoration(self.body.notes(local).decorations, Decoration::FPFastMathMode);
                self.b.set_precise(is_precise || self.task.modes.is_precise);
                self.operation(inst)?;
            }
            _ => self.control(position, inst)?,
        }
        self.afford(0).map(|()| position + 1)
    }

    fn operation(&mut self, inst: Inst<'b>) -> Result<(), Error> {
        let code = inst.op.code();
        if self.memory_operation(inst)? || self.composite_operation(inst)? {
            return Ok(());
        }
        let values = match (code, inst.op.entry().and_then(|it| it.class())) {
            _ if let Op::Std(op) = inst.op => self.function(inst, op.get())?,
            (C::Return | C::Unreachable | C::Kill | C::TerminateInvocation | C::DemoteToHelperInvocation, _) => {
                return self.leave(code);
            }
            (C::ControlBarrier | C::MemoryBarrier, _) => return self.barrier(inst),
            // Every UAV of such a shader is ordered.
            (C::BeginInvocationInterlockEXT | C::EndInvocationInterlockEXT, _) => return Ok(()),
            (C::IsHelperInvocationEXT, _) => Vals::from_elem(self.is_helper()?, 1),
            (C::FunctionCall, _) => return Err(self.call_refusal(inst)),
            (C::UntypedAccessChainKHR, _) => return Err(refusal("descriptor heaps and other untyped pointers")),
            (C::ExtInst, _) if let Some(&Operand::Text(set)) = inst.operands.first() => {
                return Err(refusal(format_args!("the instructions of {}", self.module.string(set).escape_debug())));
            }
            (_, Some(Class::Image)) => self.image_operation(inst)?,
            (_, Some(Class::Atomic)) => Vals::from_elem(self.atomic(inst)?, 1),
            _ if waves::is_known(code) => self.wave_operation(inst)?,
            _ if let Some(values) = self.ray_operation(inst)? => values,
            _ => self.arithmetic(inst)?,
        };
        // Lifting does not check the widths of every function, nor much of a vendor's operations.
        let scalar = Scalar::of(self.module.kind(self.module.component_type(inst.ty)));
        let has_other_type = scalar.zip(values.first()).is_some_and(|(scalar, value)| scalar.held() != value.ty);
        if has_other_type || self.shapes.leaves(inst.ty) as usize != values.len() {
            return Err(refusal(format_args!("{} that gives {}", inst.op, self.module.type_name(inst.ty))));
        }
        self.define(inst.local, &values);
        Ok(())
    }

    #[cold]
    fn call_refusal(&self, inst: Inst<'b>) -> Error {
        match inst.operands.first() {
            Some(&Operand::Function(callee)) if self.module.functions[callee].is_imported() => {
                refusal("an imported function").with_help("link the module first")
            }
            _ => refusal(
                "a call that cannot be inlined: one that is nested too deeply, returns a pointer early, \
                 or discards between two rounds of a loop",
            ),
        }
    }

    /// Accounts for `amount` of work that is about to be done.
    #[inline]
    fn afford(&mut self, amount: usize) -> Result<(), Error> {
        self.work = self.work.saturating_add(amount);
        let limit = limits::dxil::scalars(self.task.size);
        if self.work.saturating_add(self.b.size()) > limit {
            return Err(Error::limit(format!(
                "the DXIL would have more than the limit of {limit} scalars and operands for a module of this size"
            )));
        }
        Ok(())
    }

    /// Notes that the shader needs this shader model, times ten.
    fn require(&mut self, model: u8, feature: impl Display) -> Result<(), Error> {
        self.model = crate::require(self.task.options, self.model, model, feature)?;
        Ok(())
    }

    fn require_stage(&self, stage: Stage, feature: impl Display) -> Result<(), Error> {
        if self.task.stage == stage { Ok(()) } else { Err(refusal(format_args!("{feature} in this stage"))) }
    }

    fn require_derivatives(&mut self) -> Result<(), Error> {
        match self.task.stage {
            Stage::Compute if self.task.modes.has_quads => self.require(66, "derivatives in a compute shader"),
            Stage::Compute => Err(refusal("derivatives in a workgroup of this shape")),
            _ => self.require_stage(Stage::Pixel, "derivatives"),
        }
    }

    fn warn(&mut self, warning: &'static str) {
        self.warnings.extend((!self.warnings.contains(&warning)).then_some(warning));
    }

    #[inline]
    fn type_of(&self, operand: Operand) -> Type {
        View { module: self.module, body: self.body }.type_of(operand)
    }

    fn keep(&mut self, values: &[Val<'b>]) -> Span {
        self.scalars.extend_from_slice(values);
        self.work += values.len();
        Span { start: (self.scalars.len() - values.len()) as u32, length: values.len() as u32 }
    }

    fn define(&mut self, local: Local, values: &[Val<'b>]) {
        self.locals[local.index()] = Value::Scalars(self.keep(values));
    }

    #[inline]
    fn span(&mut self, operand: Operand) -> Result<Span, Error> {
        match operand {
            Operand::Local(local) if let Value::Scalars(span) = self.locals[local.index()] => Ok(span),
            Operand::Constant(constant) => self.constants[constant.index()].map_or_else(|| self.constant(constant), Ok),
            _ => Err(self.type_refusal(self.type_of(operand))),
        }
    }

    #[inline]
    fn values(&mut self, operand: Operand) -> Result<Vals<'b>, Error> {
        let Span { start, length } = self.span(operand)?;
        if length > 4 {
            self.afford(length as usize)?;
        }
        Ok(Vals::from_slice(&self.scalars[start as usize..][..length as usize]))
    }

    /// The first scalar of a value.
    #[inline]
    fn scalar(&mut self, operand: Operand) -> Result<Val<'b>, Error> {
        match self.span(operand)? {
            Span { length: 0, .. } => Err(self.type_refusal(self.type_of(operand))),
            Span { start, .. } => Ok(self.scalars[start as usize]),
        }
    }

    /// Any value will do for an undefined one but LLVM's own, which the validator does not let anything read.
    fn constant(&mut self, constant: Constant) -> Result<Span, Error> {
        let (data, mut values) = (self.module.constants[constant], Vals::new());
        match data.kind {
            ConstantKind::Scalar(bits) => values.push(self.b.constant(self.scalar_type(data.ty)?.held(), bits)),
            ConstantKind::Null | ConstantKind::Undefined => values = self.zeros(data.ty)?,
            ConstantKind::Composite(parts) => {
                self.check_plain(data.ty)?;
                for &part in self.module.list(parts) {
                    values.extend(self.values(part)?);
                }
            }
            _ => return Err(refusal("a constant whose value is not known").at(data.offset)),
        }
        let span = self.keep(&values);
        Ok(*self.constants[constant.index()].insert(span))
    }

    fn zeros(&mut self, ty: Type) -> Result<Vals<'b>, Error> {
        Ok(self.layout(ty)?.into_iter().map(|it| self.b.constant(it.held(), 0)).collect())
    }

    /// The type of each scalar of a value.
    fn layout(&mut self, ty: Type) -> Result<SmallVec<[Scalar; 16]>, Error> {
        self.check_plain(ty)?;
        self.afford(self.shapes.leaves(ty) as usize)?;
        Ok(self.shapes.layout(self.module, ty))
    }

    /// Refuses a type that is not made of numbers and Booleans alone.
    #[inline]
    fn check_plain(&self, ty: Type) -> Result<(), Error> {
        self.shapes.obstacle(ty).map_or(Ok(()), |part| Err(self.type_refusal(part)))
    }

    /// The type of the components of a scalar, vector or matrix.
    #[inline]
    fn scalar_type(&self, ty: Type) -> Result<Scalar, Error> {
        self.check_plain(ty)?;
        Scalar::of(self.module.kind(self.module.component_type(ty))).ok_or_else(|| self.type_refusal(ty))
    }

    #[cold]
    fn type_refusal(&self, ty: Type) -> Error {
        match self.module.kind(ty) {
            TypeKind::Pointer { class: StorageClass::PhysicalStorageBuffer, .. } => refusal("device addresses"),
            TypeKind::Pointer { pointee: None, .. } => refusal("descriptor heaps and other untyped pointers"),
            TypeKind::Pointer { .. } => refusal("variable pointers"),
            TypeKind::CooperativeMatrix { .. } => refusal("cooperative matrices"),
            _ if self.module.is_handle(ty) => refusal("a resource that is chosen at run time, other than by an index"),
            TypeKind::Array { .. } => refusal("an array whose length is not a known, positive number"),
            _ => refusal(format_args!("the type {}", self.module.type_name(ty))),
        }
    }
}
