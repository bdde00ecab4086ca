//! Exports and imports, and linking what the builder wrote.

#[path = "../../examples/link_libraries/modules.rs"]
mod modules;

use spirula::grammar::StorageClass;
use spirula::ir::{Builder, Module, Type};
use spirula::link::{self, Input};
use spirula::{Options, Target};

use crate::{Outcome, refused};

fn spirv(module: &Module) -> Outcome<Vec<u8>> {
    Ok(module.translate(&Options::new(Target::Spirv))?.into_bytes())
}

#[test]
fn a_shader_and_its_libraries_link_to_a_whole_module() -> Outcome {
    let built = [modules::shader()?, modules::geometry()?, modules::arithmetic()?];
    let mut files = Vec::new();
    for module in &built {
        files.push(spirv(module)?);
        assert_eq!(Module::parse(&module.to_string())?.to_string(), module.to_string());
    }
    let inputs = files.iter().map(|bytes| Input::new("module", bytes)).collect::<Outcome<Vec<_>>>()?;
    let linked = link::modules(&inputs, &link::Options::default().bind("measure", "norm"))?;
    let whole = Module::lift(&linked)?;
    assert_eq!((whole.verify(), whole.globals().len()), (Vec::new(), 3));

    let glsl = whole.translate(&Options::new(Target::Glsl))?;
    let glsl = glsl.text().unwrap();
    assert!(glsl.contains("uint norm(Pair ") && glsl.contains("uint square(") && !glsl.contains("widen"), "{glsl}");
    Ok(())
}

#[test]
fn a_shader_that_still_has_imports_is_not_translated() -> Outcome {
    refused(modules::shader()?.translate(&Options::new(Target::Glsl)), "import");
    Ok(())
}

#[test]
fn only_exports_have_code_and_only_whole_globals_are_symbols() -> Outcome {
    let mut b = Builder::new();
    let import = b.import("theirs", &[Type::U32], Type::VOID)?;
    refused(b.begin(import), "in another module");
    let pair = b.vector(Type::U32, 2)?;
    let global = b.global("pair", StorageClass::Private, pair)?;
    refused(b.export_global("x", &global.swizzle("x")), "whole global");
    b.export("ours", &[], Type::VOID)?;
    refused(b.finish().and_then(|module| spirv(&module)), "no code");
    Ok(())
}
