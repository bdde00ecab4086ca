//! Builds a compute shader that doubles each float in a buffer: `cargo run --example build OUT.spv`

use std::error::Error;
use std::{env, fs};

use spirula_binary::owned::{Builder, Decoration, ExecutionMode, Instruction as I};
use spirula_grammar::{AddressingModel, BuiltIn, ExecutionModel, MemoryModel, StorageClass, Version};

fn main() -> Result<(), Box<dyn Error>> {
    let output = env::args_os().nth(1).ok_or("usage: build OUT.spv")?;
    let mut b = Builder::new(Version::new(1, 3));
    b.push(I::MemoryModel { addressing_model: AddressingModel::Logical, memory_model: MemoryModel::GLSL450 });
    let (void, uint, float) = (b.type_void(), b.type_int(32, false), b.type_float(32));

    let floats = b.define(|result_id| I::TypeRuntimeArray { result_id, element_type: float });
    b.decorate(floats, Decoration::ArrayStride { array_stride: 4 });
    let block = b.type_struct(&[floats]);
    b.decorate(block, Decoration::Block);
    b.decorate_member(block, 0, Decoration::Offset { byte_offset: 0 });
    let base = b.variable(StorageClass::StorageBuffer, block);
    b.decorate(base, Decoration::DescriptorSet { descriptor_set: 0 });
    b.decorate(base, Decoration::Binding { binding_point: 0 });

    let uvec3 = b.type_vector(uint, 3);
    let invocation = b.variable(StorageClass::Input, uvec3);
    b.decorate(invocation, Decoration::BuiltIn { built_in: BuiltIn::GlobalInvocationId });

    let (main, _) = b.begin_function(void, &[]);
    b.define(|result_id| I::Label { result_id });
    let composite =
        b.define(|result_id| I::Load { result_type: uvec3, result_id, pointer: invocation, memory_access: None });
    let x =
        b.define(|result_id| I::CompositeExtract { result_type: uint, result_id, composite, indexes: vec![0].into() });
    let (result_type, first) = (b.type_pointer(StorageClass::StorageBuffer, float), b.constant(uint, 0));
    let pointer = b.define(|result_id| I::AccessChain { result_type, result_id, base, indexes: vec![first, x].into() });
    let old = b.define(|result_id| I::Load { result_type: float, result_id, pointer, memory_access: None });
    let object = b.define(|result_id| I::FAdd { result_type: float, result_id, operand_1: old, operand_2: old });
    b.push(I::Store { pointer, object, memory_access: None });
    b.push(I::Return);
    b.push(I::FunctionEnd);

    b.entry_point(ExecutionModel::GLCompute, main, "main", &[invocation]);
    b.push(I::ExecutionMode { entry_point: main, mode: ExecutionMode::LocalSize { x_size: 64, y_size: 1, z_size: 1 } });
    Ok(fs::write(output, bytemuck::cast_slice(&b.finish_with_requirements()?))?)
}
