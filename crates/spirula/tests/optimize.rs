//! The optimizer's options and permutations, and the shapes that could make it grow or recurse.

use std::fmt::Write;

use spirula::ErrorKind;
use spirula::grammar::{Code, TargetEnv, Version};
use spirula::opt::{Goal, Options, Shader, optimize};

const FOG: &[u8] = br#"spir 1
spirv_version 1.3
capability Int64
entry Fragment "lit" = @lit uses @unused_input
entry Fragment "flat" = @flat
const @use_fog: bool = spec true [SpecId(0)]
const @density: f32 = spec 0.5 [SpecId(1)]
const @lights: i32 = spec 2 [SpecId(2)]
const @spare: u32 = spec 7 [SpecId(3)]
const @next: u32 = spec IAdd @spare, 1u
struct $Lights [Block] { all: array<f32,@lights,stride=16> [Offset(0)] }
var @light: ptr<Uniform,$Lights> [DescriptorSet(0), Binding(0)]
var @noise: ptr<UniformConstant,sampler> [DescriptorSet(1), Binding(0)]
var @unused_input: ptr<Input,f32> [Location(0)]
var @color: ptr<Output,f32> [Location(0)]
fn @lit() {
  mode OriginUpperLeft
  %1: ptr<Uniform,f32> = AccessChain @light, 0, 0
  %2: f32 = Load %1
  %dead: u32 = IMul @next, 2u
  %3: f32 = if @use_fog {
    %4: f32 = std.Pow %2, @density
    yield %4
  } else { yield %2 }
  Store @color, %3
  Return
}
fn @flat() {
  mode OriginUpperLeft
  Store @color, 1.0
  Return
}
"#;

fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::new(Goal::Speed);
    change(&mut options);
    options
}

fn text(bytes: &[u8]) -> String {
    spirula::ir::Module::lift(bytes).unwrap().to_string()
}

fn optimized(change: impl FnOnce(&mut Options)) -> String {
    text(&optimize(FOG, &options(change)).unwrap())
}

fn names(shader: &Shader, entry_point: &str) -> Vec<String> {
    shader.constants(Some(entry_point)).unwrap().iter().map(|constant| constant.name.to_owned()).collect()
}

#[test]
fn what_is_unused_goes_unless_it_is_preserved() {
    let unused = ["@noise", "@unused_input", "@spare"];
    let kept = |text: String| unused.map(|name| text.contains(name));
    assert_eq!(kept(optimized(|_| {})), [false; 3]);
    assert_eq!(kept(optimized(|it| it.preserve_bindings = true)), [true, false, false]);
    assert_eq!(kept(optimized(|it| it.preserve_interface = true)), [false, true, false]);
    assert_eq!(kept(optimized(|it| it.preserve_spec_constants = true)), [false, false, true]);
    assert_eq!(kept(optimized(|it| it.goal = None)), [true; 3]);
}

#[test]
fn ids_have_no_gaps_and_capabilities_are_trimmed() {
    let bytes = optimize(FOG, &options(|_| {})).unwrap();
    let binary = spirula::read(&bytes).unwrap();
    assert_eq!(binary.instructions().filter_map(|it| it.result_id()).count() + 1, binary.header().bound as usize);
    assert_eq!(binary.instructions().filter(|it| it.code() == Code::Capability).count(), 1);
}

#[test]
fn one_entry_point_takes_only_its_own_resources() {
    let flat = optimized(|it| it.entry_point = Some("flat".into()));
    assert!(flat.contains("@flat") && !flat.contains("@lit") && !flat.contains("@light"), "{flat}");
}

#[test]
fn only_a_later_version_is_converted() {
    let version = |env| {
        let bytes = optimize(FOG, &options(|it| it.target_env = TargetEnv::from_name(env))).unwrap();
        spirula::read(&bytes).unwrap().header().version
    };
    assert_eq!([version("vulkan1.0"), version("vulkan1.3")], [Version::new(1, 0), Version::new(1, 3)]);
}

#[test]
fn sets_swap_but_two_resources_never_come_to_share_a_binding() {
    let swapped = optimized(|it| {
        it.preserve_bindings = true;
        it.move_set(0, 1);
        it.move_set(1, 0);
    });
    assert!(swapped.contains("$Lights> [DescriptorSet(1), Binding(0)]"), "{swapped}");
    assert!(swapped.contains("sampler> [DescriptorSet(0), Binding(0)]"), "{swapped}");
    assert!(optimized(|it| it.move_binding((0, 0), (3, 5))).contains("[DescriptorSet(3), Binding(5)]"));
    let error = optimize(FOG, &options(|it| it.move_set(1, 0))).unwrap_err();
    assert_eq!((error.kind(), error.message()), (ErrorKind::Usage, "the bindings 0.0 and 1.0 would both become 0.0"));
}

#[test]
fn a_fixed_constant_is_folded_with_no_goal() {
    let fixed = optimized(|it| {
        it.goal = None;
        it.specializations = vec![("use_fog".into(), "false".into()), ("2".into(), "5".into())];
    });
    assert!(!fixed.contains("spec") && !fixed.contains("Pow") && fixed.contains("@lights: i32 = 5"), "{fixed}");
}

#[test]
fn a_value_that_breaks_the_module_is_refused() {
    let error = optimize(FOG, &options(|it| it.specializations = vec![("lights".into(), "0".into())])).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Usage);
    assert!(error.message().contains("length must be a positive integer"), "{error}");
}

#[test]
fn each_entry_point_and_permutation_has_its_own_constants() {
    let shader = Shader::new(FOG, &options(|it| it.strip_debug = true)).unwrap();
    assert_eq!(names(&shader, "lit"), ["use_fog", "density", "lights"]);
    assert_eq!(names(&shader, "flat"), [""; 0]);
    assert_eq!(names(&shader.specialize([("use_fog", false)]).unwrap(), "lit"), ["lights"]);
    assert_eq!(shader.constants(None).unwrap_err().kind(), ErrorKind::Usage);
    assert!(!text(&shader.to_bytes().unwrap()).contains("use_fog"));
}

#[test]
fn permutations_that_differ_only_in_other_constants_are_equal() {
    let shader = Shader::new(FOG, &options(|_| {})).unwrap();
    let bytes =
        |density, spare| shader.specialize([("density", density), ("spare", spare)]).unwrap().to_bytes().unwrap();
    assert_eq!(bytes(2, 1), bytes(2, 0));
    assert_ne!(bytes(2, 1), bytes(3, 1));
}

/// Optimizes a compute shader on a stack of 2 MiB, and counts its functions and its bytes.
fn grown(functions: String, main: &str) -> (usize, usize) {
    let text = format!(
        "spir 1\nentry GLCompute \"main\" = @main\nvar @io: ptr<Workgroup,u32>\n{functions}\nfn @main() {{\n\
         mode LocalSize(1, 1, 1)\n%x: u32 = Load @io\n{main}\nStore @io, %y\nReturn\n}}"
    );
    let run = move || optimize(text.as_bytes(), &options(|it| it.strip_debug = true)).unwrap();
    let bytes = std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
    (spirula::read(&bytes).unwrap().instructions().filter(|it| it.code() == Code::Function).count(), bytes.len())
}

/// Functions up to `@f{count}`, in whose bodies `CALLEE` is the one before.
fn chain(count: usize, body: &str) -> (usize, usize) {
    let mut text = "fn @f0(%x: u32) -> u32 {\n%y: u32 = IMul %x, %x\nReturnValue %y\n}\n".to_owned();
    for index in 1..=count {
        let body = body.replace("CALLEE", &format!("FunctionCall @f{}", index - 1));
        writeln!(text, "fn @f{index}(%x: u32) -> u32 {{\n{body}\nReturnValue %y\n}}").unwrap();
    }
    grown(text, &format!("%y: u32 = FunctionCall @f{count}, %x"))
}

#[test]
fn a_long_chain_of_calls_becomes_one_function() {
    assert_eq!(chain(20_000, "%1: u32 = CALLEE, %x\n%y: u32 = IMul %1, %1").0, 1);
}

#[test]
fn each_of_many_functions_is_optimized() {
    let with = |other: &str| {
        let mut text = "fn @f0(%x: u32) -> u32 {\nReturnValue %x\n}\n".to_owned();
        for index in 1..=700 {
            let call = format!("%1: u32 = FunctionCall @f{}, %x", index - 1);
            let body = format!("{call}\n%2: u32 = IMul %1, %1\n%3: u32 = IMul %1, %1\n%4: u32 = IAdd %2, {other}");
            writeln!(text, "fn @f{index}(%x: u32) -> u32 [control(DontInline)] {{\n{body}\nReturnValue %4\n}}")
                .unwrap();
        }
        grown(text, "%y: u32 = FunctionCall @f700, %x")
    };
    let merged = with("%3");
    assert_eq!((merged.0, merged), (701, with("%2")));
}

#[test]
fn a_tree_of_calls_does_not_explode() {
    let (_, bytes) = chain(200, "%1: u32 = CALLEE, %x\n%y: u32 = CALLEE, %1");
    assert!(bytes < 200 * 500, "{bytes} bytes");
}

#[test]
fn inlining_stays_within_the_limit_on_nesting() {
    let body = "%c: bool = UGreaterThan %x, 1u\n%y: u32 = if %c {\n%1: u32 = UDiv 9u, %x\n%2: u32 = CALLEE, %1\n\
                yield %2\n} else { yield %x }";
    assert_eq!(chain(2000, body).0, 4);
}

#[test]
fn a_loop_that_is_too_long_to_unroll_stays() {
    let main = "%y: u32 = loop (%i: u32 = 0, %v: u32 = %x) [control(Unroll)] {\n%c: bool = IEqual %i, 4000000000u\n\
                break %v if %c\ncontinue\n} continuing {\n%1: u32 = IAdd %i, 1u\n%2: u32 = IMul %v, %v\nrepeat %1, %2\n}";
    assert!(grown(String::new(), main).1 < 1000);
}
