//! The manual shows what the example really does.

#[path = "../../examples/build_shaders/shaders.rs"]
mod shaders;

const MANUAL: &str = include_str!("../../../../docs/ir.md");

fn block(language: &str) -> &'static str {
    MANUAL.split("```").find_map(|part| part.strip_prefix(language)?.strip_prefix('\n')).unwrap()
}

#[test]
fn the_text_is_what_the_example_builds() {
    assert_eq!(block("spir"), shaders::collatz().unwrap().to_string());
}

#[test]
fn the_code_is_the_examples() {
    let indented: String = block("rust").lines().map(|line| format!("    {line}\n")).collect();
    assert!(include_str!("../../examples/build_shaders/shaders.rs").contains(&indented));
}

#[test]
fn the_fragment_shader_has_its_interface() {
    let module = shaders::textured().unwrap();
    let globals: Vec<_> = module.globals().map(|global| format!("{}: {}", global.name, global.ty)).collect();
    assert_eq!(
        globals,
        ["material: Material", "albedo: sampled<texture<f32,2D>>", "uv: vec<f32,2>", "color: vec<f32,4>"]
    );
    assert!(module.entry_points().eq([("main", spirula::grammar::ExecutionModel::Fragment)]));
}
