//! Builds a textured fragment shader and a compute shader from nothing, and prints both for several targets.

mod shaders;

use spirula::{Error, Options, Target};

fn main() -> Result<(), Error> {
    for (name, module) in [("textured", shaders::textured()?), ("collatz", shaders::collatz()?)] {
        for target in [Target::Glsl, Target::Essl310, Target::Ir, Target::Spirv] {
            let output = module.translate(&Options::new(target))?;
            println!("// {name}, as {}", target.name());
            match output.text() {
                Some(text) => println!("{text}"),
                None => println!("{} bytes\n", output.bytes().len()),
            }
        }
    }
    Ok(())
}
