//! Moves each resource up one descriptor set and drops the names: `cargo run --example edit IN.spv OUT.spv`

use std::error::Error;
use std::{env, fs};

use spirula_binary::Binary;
use spirula_binary::owned::{Decoration, Instruction, Module};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, input, output] = &env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: edit IN.spv OUT.spv".into());
    };
    let mut module = Module::parse(&Binary::from_bytes(&fs::read(input)?)?)?;

    module.names.clear();
    for instruction in &mut module.annotations {
        if let Instruction::Decorate { decoration: Decoration::DescriptorSet { descriptor_set }, .. } = instruction {
            *descriptor_set = descriptor_set.checked_add(1).ok_or("a set's number is too high")?;
        }
    }
    Ok(fs::write(output, bytemuck::cast_slice(&module.to_words()?))?)
}
