//! Variables outside functions, names and decorations.

use std::collections::BTreeSet;

use spirula_grammar::{BuiltIn as B, Decoration, ExecutionMode, ExecutionModel, StorageClass as S};
use spirula_ir::{self as inner, Decorated, Decorations, Flags, List};

use super::{Builder, Layout, Operand, Place, Result, Type, Value, checked, misuse, require};

/// # Globals
impl Builder {
    /// A variable in any memory, such as `Workgroup`, `Private` or `RayPayloadKHR`.
    pub fn global(&mut self, name: &str, class: S, ty: Type) -> Result<Place> {
        let contents = self.own_type(ty)?;
        require(class.entry().is_some() && contents != inner::Type::VOID, "a global needs a storage class and a type")?;
        require(self.module.type_depth(contents) < inner::limits::MAX_TYPE_DEPTH, "types nest too deep")?;
        let data = inner::GlobalData::new(self.symbol(name)?, self.module.pointer_type(class, contents));
        checked(self.module.check_global(&data))?;
        let global = self.module.add_global(data);
        Ok(self.declared(global).into())
    }

    /// An input of the stage. One that holds integers or doubles becomes `Flat` if a fragment shader reads it.
    pub fn input(&mut self, name: &str, location: u32, ty: Type) -> Result<Place> {
        self.numbered(name, S::Input, ty, &[(Decoration::Location, location)])
    }

    /// An output of the stage.
    pub fn output(&mut self, name: &str, location: u32, ty: Type) -> Result<Place> {
        self.numbered(name, S::Output, ty, &[(Decoration::Location, location)])
    }

    /// A built-in of vertex, fragment and compute shaders, with its usual type and direction. Asking again gives the
    /// same variable. For any other, [`decorate`](Self::decorate) a [`global`](Self::global).
    pub fn built_in(&mut self, built_in: B) -> Result<Place> {
        let (class, component, count) = usual_shape(built_in)
            .ok_or_else(|| misuse(format!("the type or direction of {built_in} varies: declare it as a global")))?;
        if let Some(&known) = self.built_ins.get(&built_in) {
            return Ok(known.into());
        }
        let ty = self.module.vector_type(component, count);
        let place = self.numbered("", class, self.hand_out(ty), &[(Decoration::BuiltIn, built_in.0)])?;
        self.built_ins.insert(built_in, place.root());
        Ok(place)
    }

    /// A descriptor, or an array of them: a handle in `UniformConstant`, or a [`block`](Self::block) in `Uniform` or
    /// `StorageBuffer`.
    pub fn binding(&mut self, name: &str, set: u32, binding: u32, class: S, ty: Type) -> Result<Place> {
        let element = self.module.innermost_element(self.own_type(ty)?);
        let is_block = |it: &inner::Struct| self.module.has_decoration(it.decorations, Decoration::Block);
        let fits = match class {
            S::Uniform | S::StorageBuffer => self.module.as_struct(element).is_some_and(is_block),
            S::UniformConstant => {
                self.module.is_handle(element) || matches!(self.module.kind(element), inner::TypeKind::Extension { .. })
            }
            _ => false,
        };
        require(fits, "a descriptor is a handle in UniformConstant, or a block in Uniform or StorageBuffer")?;
        self.numbered(name, class, ty, &[(Decoration::DescriptorSet, set), (Decoration::Binding, binding)])
    }

    /// An image, a sampler or an acceleration structure, or an array of them.
    pub fn resource(&mut self, name: &str, set: u32, binding: u32, ty: Type) -> Result<Place> {
        self.binding(name, set, binding, S::UniformConstant, ty)
    }

    /// A uniform buffer that holds the struct `ty` in std140.
    pub fn uniform_buffer(&mut self, name: &str, set: u32, binding: u32, ty: Type) -> Result<Place> {
        require(!self.module.is_runtime_sized(self.own_type(ty)?), "only a storage buffer can hold a runtime array")?;
        let block = self.block(ty, Layout::STD140)?;
        self.binding(name, set, binding, S::Uniform, block)
    }

    /// A storage buffer that holds the struct `ty` in std430.
    pub fn storage_buffer(&mut self, name: &str, set: u32, binding: u32, ty: Type) -> Result<Place> {
        let block = self.block(ty, Layout::STD430)?;
        self.binding(name, set, binding, S::StorageBuffer, block)
    }

    /// Push constants that hold the struct `ty` in std430.
    pub fn push_constants(&mut self, name: &str, ty: Type) -> Result<Place> {
        require(!self.module.is_runtime_sized(self.own_type(ty)?), "only a storage buffer can hold a runtime array")?;
        let block = self.block(ty, Layout::STD430)?;
        self.global(name, S::PushConstant, block)
    }

    /// A variable that the invocations of a workgroup share.
    pub fn workgroup(&mut self, name: &str, ty: Type) -> Result<Place> {
        self.global(name, S::Workgroup, ty)
    }

    /// Names the result of an operation, a global or a constant. Targets use the name where they can.
    pub fn set_name(&mut self, value: Value, name: &str) -> Result {
        let name = self.symbol(name)?;
        match self.own_value(value)? {
            inner::Operand::Local(local) => self.body.notes_mut(local).name = name,
            inner::Operand::Global(global) => self.module.globals[global].name = name,
            operand => operand.constant().into_iter().for_each(|constant| self.module.constants[constant].name = name),
        }
        Ok(())
    }

    /// Decorates the result of an operation, a [variable](Place::root) or a specialization constant.
    ///
    /// An index that is `NonUniform` passes that on to the addresses and handles that are made from it.
    pub fn decorate(&mut self, value: Value, decoration: Decoration, parameters: &[Operand<'_>]) -> Result {
        let (target, parameters) = (self.own_value(value)?, self.own_list(parameters)?);
        let flag = match decoration {
            Decoration::NonUniform => Flags::NON_UNIFORM,
            Decoration::NoContraction => Flags::NO_CONTRACTION,
            Decoration::RelaxedPrecision => Flags::RELAXED_PRECISION,
            _ => Flags::empty(),
        };
        match target {
            inner::Operand::Local(local) if !flag.is_empty() => self.body[local].flags |= flag,
            inner::Operand::Local(local) => {
                self.body.notes_mut(local).decorations =
                    self.with_decoration(self.body.notes(local).decorations, decoration, parameters);
            }
            inner::Operand::Global(global) => self.decorate_global(global, decoration, parameters),
            inner::Operand::Constant(constant) if self.module.constants[constant].specialized => {
                self.module.constants[constant].decorations =
                    self.with_decoration(self.module.constants[constant].decorations, decoration, parameters);
            }
            _ => return Err(misuse("a plain constant is shared, so it cannot be decorated")),
        }
        Ok(())
    }

    fn decorate_global(&mut self, global: inner::Global, kind: Decoration, parameters: List) {
        self.module.globals[global].decorations =
            self.with_decoration(self.module.globals[global].decorations, kind, parameters);
    }

    /// `list`, with this in place of any decoration of the same kind.
    pub(super) fn with_decoration(&mut self, list: Decorations, kind: Decoration, operands: List) -> Decorations {
        let others = self.module.decorations(list).iter().copied().filter(|other| other.kind != kind);
        let all: Vec<_> = others.chain([Decorated { kind, operands }]).collect();
        self.module.add_decorations(&all)
    }

    fn numbered(&mut self, name: &str, class: S, ty: Type, numbers: &[(Decoration, u32)]) -> Result<Place> {
        let place = self.global(name, class, ty)?;
        for &(decoration, number) in numbers {
            self.decorate(place.root(), decoration, &[Operand::Literal(number)])?;
        }
        Ok(place)
    }

    /// Vulkan wants a fragment shader to say which inputs it cannot interpolate, and that it writes depth.
    pub(super) fn complete_fragment_shaders(&mut self) {
        let entries = self.module.entry_points.iter().filter(|entry| entry.stage == ExecutionModel::Fragment);
        for function in entries.map(|entry| entry.function).collect::<Vec<_>>() {
            for global in self.globals_of(function) {
                let module = &self.module;
                let scalar = module.component_type(module.innermost_element(module.contents(global)));
                if module.global_class(global) == S::Input && (module.is_integer(scalar) || module.is_64bit(scalar)) {
                    self.decorate_global(global, Decoration::Flat, List::EMPTY);
                } else if module.built_in(module.globals[global].decorations) == Some(B::FragDepth)
                    && module.mode(function, ExecutionMode::DepthReplacing).is_none()
                {
                    self.module.functions[function].modes.push((ExecutionMode::DepthReplacing, List::EMPTY));
                }
            }
        }
    }

    /// The globals that a function and its callees use. Recursion is left for the verifier to report.
    fn globals_of(&self, function: inner::Func) -> BTreeSet<inner::Global> {
        let functions = self.module.call_order([function]).unwrap_or_default();
        let bodies = functions.into_iter().map(|function| &self.module.functions[function].body);
        let operands = bodies.flat_map(|body| body.order.iter().flat_map(|&local| body.operands(local)));
        operands.filter_map(|&it| if let inner::Operand::Global(global) = it { Some(global) } else { None }).collect()
    }
}

#[rustfmt::skip]
fn usual_shape(built_in: B) -> Option<(S, inner::Type, u32)> {
    use inner::Type as T;
    Some(match built_in {
        B::Position => (S::Output, T::F32, 4),
        B::PointSize | B::FragDepth => (S::Output, T::F32, 1),
        B::FragCoord => (S::Input, T::F32, 4),
        B::PointCoord | B::SamplePosition => (S::Input, T::F32, 2),
        B::FrontFacing | B::HelperInvocation => (S::Input, T::BOOL, 1),
        B::VertexIndex | B::InstanceIndex | B::BaseVertex | B::BaseInstance | B::DrawIndex | B::SampleId
        | B::ViewIndex => (S::Input, T::I32, 1),
        B::NumWorkgroups | B::WorkgroupId | B::LocalInvocationId | B::GlobalInvocationId | B::LaunchIdKHR
        | B::LaunchSizeKHR => (S::Input, T::U32, 3),
        B::LocalInvocationIndex | B::SubgroupSize | B::SubgroupLocalInvocationId | B::NumSubgroups | B::SubgroupId => {
            (S::Input, T::U32, 1)
        }
        B::SubgroupEqMask | B::SubgroupGeMask | B::SubgroupGtMask | B::SubgroupLeMask | B::SubgroupLtMask => {
            (S::Input, T::U32, 4)
        }
        _ => return None,
    })
}
