//! The kinds of memory and resources that later versions took away.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula_grammar::{Code, Decoration, Dim, StorageClass};

use super::for_each_body;
use crate::{
    Body, Constant, ConstantKind, Decorations, Error, Local, Member, Module, Op, Operand, Stride, Struct, Type,
    TypeKind, View,
};

/// From 1.4 on, a storage buffer is a `Block` in `StorageBuffer` memory, not a `BufferBlock` in `Uniform` memory.
pub(super) fn replace_buffer_blocks(module: &mut Module) -> Result<(), Error> {
    let mut moved = FxHashSet::default();
    for global in module.globals.keys() {
        let block = module.as_struct(module.innermost_element(module.contents(global)));
        let is_buffer = block.is_some_and(|block| module.has_decoration(block.decorations, Decoration::BufferBlock));
        if is_buffer && module.global_class(global) == StorageClass::Uniform {
            let ty = in_storage_buffer(module, module.globals[global].ty);
            module.retype_global(global, ty);
            moved.insert(Operand::Global(global));
        }
    }
    for id in module.structs.keys() {
        let mut decorations = module.decorations(module.structs[id].decorations).to_vec();
        if let Some(decorated) = decorations.iter_mut().find(|it| it.kind == Decoration::BufferBlock) {
            decorated.kind = Decoration::Block;
            module.structs[id].decorations = module.add_decorations(&decorations);
        }
    }
    for_each_body(module, |module, body| {
        let mut derived = vec![false; body.local_count()];
        for position in 0..body.order.len() {
            let local = body.order[position];
            let is_moved = |it: &Operand| it.local().map_or_else(|| moved.contains(it), |it| derived[it.index()]);
            if !body.operands(local).iter().any(is_moved) {
                continue;
            }
            let op = body[local].op;
            if !matches!(op, Op::Core(_) | Op::Std(_))
                || matches!(op.code(), Code::FunctionCall | Code::Select | Code::ReturnValue)
            {
                let message = format!("SPIR-V 1.4 has no BufferBlock, and {op} passes a pointer into one");
                return Err(Error::unsupported(message).at(body.notes(local).offset));
            }
            if module.storage_class(body[local].ty) == Some(StorageClass::Uniform) && op.code() != Code::Load {
                body[local].ty = in_storage_buffer(module, body[local].ty);
                derived[local.index()] = true;
            }
        }
        Ok(())
    })
}

fn in_storage_buffer(module: &mut Module, pointer: Type) -> Type {
    let TypeKind::Pointer { pointee, stride, .. } = module.kind(pointer) else { return pointer };
    module.intern_type(TypeKind::Pointer { class: StorageClass::StorageBuffer, pointee, stride })
}

/// For each type, the one that takes its place.
struct TypeMap(Vec<Type>);

impl TypeMap {
    /// `replace` sees the replacements of a type's parts.
    fn new(module: &mut Module, mut replace: impl FnMut(&mut Module, &Self, Type) -> Type) -> Self {
        let mut map = Self(module.all_types().collect());
        for index in 0..module.declarations().len() {
            if let Operand::Type(ty) = module.declarations()[index] {
                map.0[ty.index()] = replace(module, &map, ty);
            }
        }
        map
    }

    fn get(&self, ty: Type) -> Type {
        self.0.get(ty.index()).copied().unwrap_or(ty)
    }

    /// Gives every global, function and instruction its new type.
    fn apply(&self, module: &mut Module) {
        module.globals.keys().for_each(|global| module.retype_global(global, self.get(module.globals[global].ty)));
        for function in module.functions.values_mut() {
            function.parameters.iter_mut().chain([&mut function.result]).for_each(|ty| *ty = self.get(*ty));
            for position in 0..function.body.order.len() {
                let local = function.body.order[position];
                function.body[local].ty = self.get(function.body[local].ty);
            }
        }
    }
}

/// From 1.6 on, a texel buffer is an image that is never combined with a sampler. Its descriptor is the same.
pub(super) fn separate_texel_buffers(module: &mut Module) {
    let map = TypeMap::new(module, |module, map, ty| match module.kind(ty) {
        TypeKind::SampledImage(image) if module.as_image(image).is_some_and(|it| it.dim == Dim::Buffer) => image,
        TypeKind::Array { element, length, stride } => {
            module.intern_type(TypeKind::Array { element: map.get(element), length, stride })
        }
        TypeKind::Pointer { class, pointee, stride } => {
            module.intern_type(TypeKind::Pointer { class, pointee: pointee.map(|it| map.get(it)), stride })
        }
        _ => ty,
    });
    map.apply(module);
    for function in module.functions.keys() {
        let mut body = std::mem::take(&mut module.functions[function].body);
        for position in 0..body.order.len() {
            let local = body.order[position];
            let is_buffer = module.as_image(body[local].ty).is_some_and(|image| image.dim == Dim::Buffer);
            if is_buffer && matches!(body[local].op.code(), Code::Image | Code::SampledImage) {
                let image = body.operands(local)[0];
                body.replace(local, Code::CopyObject, &[image]);
            }
        }
        module.functions[function].body = body;
    }
}

/// From 1.5 on, Vulkan allows no offsets or strides in `Function` and `Private` memory. Values keep their types, and
/// are converted as they are loaded and stored.
pub(super) fn strip_private_layouts(module: &mut Module) -> Result<(), Error> {
    let plain = TypeMap::new(module, without_layout);
    let pointers = TypeMap::new(module, |module, _, ty| match module.kind(ty) {
        TypeKind::Pointer {
            class: class @ (StorageClass::Function | StorageClass::Private),
            pointee: Some(it),
            ..
        } => module.pointer_type(class, plain.get(it)),
        _ => ty,
    });
    pointers.apply(module);
    let mut stripper = Stripper { plain, constants: FxHashMap::default() };
    for global in module.globals.keys() {
        if let (Some(Operand::Constant(value)), StorageClass::Private) =
            (module.globals[global].initializer, module.global_class(global))
        {
            let value = stripper.constant(module, value).map_err(|error| error.at(module.globals[global].offset))?;
            module.globals[global].initializer = Some(value.into());
        }
    }
    for_each_body(module, |module, body| {
        for local in std::mem::take(&mut body.order) {
            stripper.instruction(module, body, local).map_err(|error| error.at(body.notes(local).offset))?;
            body.order.push(local);
        }
        Ok(())
    })
}

fn without_layout(module: &mut Module, plain: &TypeMap, ty: Type) -> Type {
    match module.kind(ty) {
        TypeKind::Array { element, length, .. } => {
            module.intern_type(TypeKind::Array { element: plain.get(element), length, stride: Stride::Implicit })
        }
        TypeKind::Struct(id) => {
            let Struct { name, decorations, members } = &module.structs[id];
            let is_plain = |it: &Member| it.offset.is_none() && it.matrix.is_none() && plain.get(it.ty) == it.ty;
            if members.iter().all(is_plain) && !module.has_decoration(*decorations, Decoration::Block) {
                return ty;
            }
            let members = members.iter().map(|member| Member::new(member.name, plain.get(member.ty))).collect();
            module.add_struct(Struct { name: *name, decorations: Decorations::NONE, members })
        }
        _ => ty,
    }
}

struct Stripper {
    plain: TypeMap,
    constants: FxHashMap<Constant, Constant>,
}

impl Stripper {
    /// The same value in the type without a layout. The recursion follows types, whose depth is limited.
    fn constant(&mut self, module: &mut Module, constant: Constant) -> Result<Constant, Error> {
        let data = module.constants[constant];
        let ty = self.plain.get(data.ty);
        if let Some(known) = self.constants.get(&constant).copied().or((ty == data.ty).then_some(constant)) {
            return Ok(known);
        }
        let mut parts = module.list(data.kind.operands()).to_vec();
        for part in &mut parts {
            if let (Operand::Constant(part), false) = (part, matches!(data.kind, ConstantKind::Operation(..))) {
                *part = self.constant(module, *part)?;
            }
        }
        let kind = match data.kind {
            ConstantKind::Null | ConstantKind::Undefined => data.kind,
            ConstantKind::Composite(_) => ConstantKind::Composite(module.intern_list(&parts)),
            ConstantKind::Instruction(code @ Code::ConstantCompositeReplicateEXT, _) => {
                ConstantKind::Instruction(code, module.intern_list(&parts))
            }
            _ => return Err(laid_out("an OpSpecConstantOp initializes it")),
        };
        let stripped = module.intern_constant(ty, kind);
        self.constants.insert(constant, stripped);
        Ok(stripped)
    }

    fn instruction(&mut self, module: &mut Module, body: &mut Body, local: Local) -> Result<(), Error> {
        let (code, ty, notes) = (body[local].op.code(), body[local].ty, *body.notes(local));
        if !matches!(code, Code::Variable | Code::Load | Code::Store | Code::CopyMemory) {
            return Ok(());
        }
        let operands = body.operands(local).to_vec();
        let view = View { module, body };
        let [first, second] = [0, 1].map(|index| operands.get(index).map_or(Type::VOID, |&it| view.type_of(it)));
        let memory = module.pointee(if code == Code::Variable { ty } else { first });
        let mut emit =
            |code: Code, ty, operands: &[Operand]| body.append(code.into(), ty, operands, notes.place()).into();
        match (code, memory, &operands[..]) {
            (Code::Variable, _, &[_, Operand::Constant(value)]) => {
                body.operands_mut(local)[1] = self.constant(module, value)?.into();
            }
            (Code::Variable | Code::Store, Some(memory), &[_, value, ..]) if memory != second => {
                let value = emit(Code::CopyLogical, memory, &[value]);
                body.operands_mut(local)[1] = value;
            }
            (Code::Load, Some(memory), _) if memory != ty => {
                let value = emit(Code::Load, memory, &operands);
                body.replace(local, Code::CopyLogical, &[value]);
            }
            (Code::CopyMemory, Some(memory), _) => match (module.pointee(second), &operands[..]) {
                (Some(source), &[to, from]) if source != memory => {
                    let value = emit(Code::Load, source, &[from]);
                    let value = emit(Code::CopyLogical, memory, &[value]);
                    body.replace(local, Code::Store, &[to, value]);
                }
                (Some(source), _) if source != memory => return Err(laid_out("an OpCopyMemory with operands uses it")),
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }
}

fn laid_out(obstacle: &str) -> Error {
    Error::unsupported(format!("from SPIR-V 1.5 on, a private variable's type cannot have a layout, but {obstacle}"))
}
