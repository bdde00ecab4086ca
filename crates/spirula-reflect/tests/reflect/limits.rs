//! Large and damaged modules. Tests run on stacks of 2 MiB.

use spirula_binary::Binary;
use spirula_reflect::{Access, Options, Reflection, to_json, to_rust, to_table};

use crate::{SCENE, Shader, assemble, bound, handle, output, reflect};

fn repeated(count: u32, part: impl Fn(u32, u32) -> String) -> String {
    (1..=count).map(|n| part(n, n - 1) + "\n").collect()
}

fn print_all(reflection: &Reflection) -> usize {
    [to_table, to_json, to_rust].iter().map(|print| print(&[("", reflection)]).len()).sum()
}

/// A buffer that holds `%s{depth}`, which `level` declares in terms of the one before.
fn nested(depth: u32, level: impl Fn(u32, u32) -> String) -> Reflection {
    let levels = repeated(depth, level);
    let buffer = bound("tree", 0, "StorageBuffer", &format!("%s{depth}"));
    let globals = format!("OpMemberDecorate %s0 0 Offset 0 %s0 = OpTypeStruct %uint {levels} {buffer}");
    Shader { globals: &globals, ..Shader::default() }.reflect()
}

#[test]
fn structs_that_share_members_are_visited_once() {
    let reflection = nested(29, |n, before| {
        let second = 2_u32 << n;
        format!(
            "OpMemberDecorate %s{n} 0 Offset 0 OpMemberDecorate %s{n} 1 Offset {second} %s{n} = OpTypeStruct %s{before} %s{before}"
        )
    });
    assert_eq!((reflection.types.len(), reflection.types[30].size), (31, Some(1 << 31)));
    assert!(print_all(&reflection) < 100_000);
}

#[test]
fn deep_types_overflow_no_stack() {
    let level = |n, before| format!("OpMemberDecorate %s{n} 0 Offset 0 %s{n} = OpTypeStruct %s{before}");
    assert_eq!(nested(20_000, level).types[20_001].size, Some(4));
    assert_eq!(output::complaints(&to_rust(&[("", &nested(254, level))])), "");

    let arrays = nested(20_000, |n, before| match n {
        20_000 => level(n, before),
        _ => format!("OpDecorate %s{n} ArrayStride 4 %s{n} = OpTypeArray %s{before} %c1"),
    });
    assert!(print_all(&arrays) < 20_000 * 200);
}

#[test]
fn a_size_past_64_bits_is_unknown() {
    let reflection = nested(2, |n, _| match n {
        1 => "%long = OpTypeInt 64 0 %huge = OpConstant %long 0x8000000000000000
            OpDecorate %s1 ArrayStride 4 %s1 = OpTypeArray %s0 %huge"
            .to_owned(),
        _ => "OpMemberDecorate %s2 0 Offset 0 %s2 = OpTypeStruct %s1".to_owned(),
    });
    assert_eq!(reflection.types[reflection.resources[0].ty].size, None);
}

#[test]
fn a_use_is_found_below_a_long_chain_of_doubled_calls() {
    let function = |n, body: &str| {
        format!(
            "%f{n} = OpFunction %void None %signature %x{n} = OpFunctionParameter %p_image %l{n} = OpLabel {body} OpReturn OpFunctionEnd"
        )
    };
    let chain = repeated(20_000, |n, before| {
        function(
            n,
            &format!("%a{n} = OpFunctionCall %void %f{before} %x{n} %b{n} = OpFunctionCall %void %f{before} %x{n}"),
        )
    });
    let functions = chain + &function(0, "%1 = OpLoad %image %x0 %2 = OpImageFetch %vec4 %1 %at");
    let (globals, body) = (&handle("map", 0, "%image"), "%3 = OpFunctionCall %void %f20000 %map");
    let reflection = Shader { globals, body, functions: &functions, ..Shader::default() }.reflect();
    assert_eq!(reflection.entry_points[0].bindings[0].access, Access::USE | Access::READ);
}

#[test]
fn many_elements_make_no_wide_table() {
    let constants = repeated(20_000, |n, _| format!("%k{n} = OpConstant %uint {n}"));
    let globals = format!("{constants} %images = OpTypeRuntimeArray %image {}", handle("maps", 0, "%images"));
    let body = repeated(20_000, |n, _| {
        format!(
            "%p{n} = OpAccessChain %p_image %maps %k{n} %i{n} = OpLoad %image %p{n} %t{n} = OpImageFetch %vec4 %i{n} %at"
        )
    });
    let reflection = Shader { globals: &globals, body: &body, ..Shader::default() }.reflect();
    assert_eq!(reflection.entry_points[0].uses[0].elements.len(), 20_000);
    assert!(to_table(&[("", &reflection)]).contains("15 16 ...\n"));
}

#[test]
fn a_result_of_quadratic_size_is_refused() {
    let globals =
        repeated(2000, |n, _| format!("OpEntryPoint Vertex %main \"e{n}\" {}", handle(&format!("v{n}"), n, "%image")));
    let text = Shader { globals: &globals, ..Shader::default() }.text();
    assert!(reflect(&text, &Options::default()).unwrap_err().to_string().contains("past the limit"));
    assert_eq!(reflect(&text, &Options::default().entry_point("e7")).unwrap().entry_points[0].bindings.len(), 2000);
}

#[test]
fn a_type_that_holds_itself_is_refused() {
    for ty in ["%ty = OpTypeStruct %ty", "%ty = OpTypeArray %ty %c1"] {
        let globals = format!("{ty} {}", bound("it", 0, "Uniform", "%ty"));
        let error =
            reflect(&Shader { globals: &globals, ..Shader::default() }.text(), &Options::default()).unwrap_err();
        assert!(error.to_string().contains("not declared before it") && error.offset().is_some(), "{error}");
    }
}

#[test]
fn damage_gives_a_result_or_an_error() {
    let (original, mut random) = (assemble(SCENE), fastrand::Rng::with_seed(1));
    let starts: Vec<_> = Binary::from_words(&original).unwrap().instructions().map(|it| it.offset()).collect();
    let (mut results, mut errors) = (0, 0);
    for _ in 0..3000 {
        let mut words = original.clone();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(5..words.len());
            words[at] = match random.u8(..8) {
                _ if starts.contains(&at) => {
                    words[at] & !0xffff | original[random.choice(&starts).copied().unwrap()] & 0xffff
                }
                0 => u32::MAX - random.u32(..5),
                1 => 1 << random.u32(..32),
                _ => random.u32(..original[3]),
            };
        }
        match spirula_reflect::reflect(&Binary::from_words(&words).unwrap(), &Options::default()) {
            Ok(reflection) => results += usize::from(print_all(&reflection) > 0),
            Err(_) => errors += 1,
        }
    }
    assert!(results > 1000 && errors > 100, "{results} results and {errors} errors");
}
