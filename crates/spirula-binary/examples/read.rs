//! Lists a module's entry points, bindings and requirements: `cargo run --example read IN.spv`

use std::error::Error;
use std::{env, fs};

use spirula_binary::{Binary, Module, Requirements, Section, view};
use spirula_grammar::Decoration;

fn main() -> Result<(), Box<dyn Error>> {
    let bytes = fs::read(env::args_os().nth(1).ok_or("usage: read IN.spv")?)?;
    let binary = Binary::from_bytes(&bytes)?;
    let module = Module::new(&binary);

    for entry_point in module.section(Section::EntryPoints).views() {
        let view::EntryPoint { execution_model, name, .. } = entry_point?;
        println!("{execution_model} entry point {name:?}");
    }
    for variable in module.section(Section::Globals).views() {
        let view::Variable { result_id: id, storage_class, .. } = variable?;
        if let Some([set]) = module.decoration(id.0, Decoration::DescriptorSet)
            && let Some([binding]) = module.decoration(id.0, Decoration::Binding)
        {
            println!("set {set}, binding {binding}: {storage_class} {id} {:?}", module.name(id.0));
        }
    }
    let Requirements { version, capabilities, extensions, .. } = Requirements::of(&binary)?;
    println!("needs SPIR-V {version}, {capabilities:?} and {extensions:?}");
    Ok(())
}
