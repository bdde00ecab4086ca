use spirula_grammar::{Code, Version};
use spirula_text::{AssembleOptions, assemble, target_env_version};

use crate::{body, error, module};

#[test]
fn ids_count_up_in_the_order_of_their_words() {
    let words = module("%a = OpUndef %t  %7 = OpCopyObject %t %a  OpName %07 \"\"");
    assert_eq!(words, [0x0723_0203, 0x1_0600, 0, 5, 0, 0x3_0001, 1, 2, 0x4_0053, 1, 3, 2, 0x3_0005, 4, 0]);
}

#[test]
fn a_numeric_name_is_one_id_wherever_it_stands() {
    for name in ["1", "1234567", "12345678", "99999999999"] {
        let text = format!("OpBranch %{name} OpBranch %{name}\tOpBranch %{name};\nOpBranch %{name}");
        assert_eq!(body(&text), [0x2_00f9, 1].repeat(4), "{name}");
    }
}

#[test]
fn preserved_ids_keep_their_numbers_and_names_fill_the_gaps() {
    let options = AssembleOptions::default().with_numeric_ids();
    let text = "OpEntryPoint Vertex %a \"%2\" %5 %b %1 %0x3 %010 %c %8 %4000000000 ; %4";
    let words = assemble(text, &options).unwrap();
    assert_eq!((words[3], words[7], &words[9..]), (4_000_000_001, 2, &[5, 4, 1, 3, 8, 6, 8, 4_000_000_000][..]));
    // `spirv-as` writes a bound that has wrapped around.
    assert!(assemble("OpBranch %4294967295", &options).unwrap_err().message().contains("bound"));
}

#[test]
fn the_version_comes_from_the_option_or_the_leading_comments() {
    let minor = |text| Version::from_word(module(text)[1]).minor;
    assert_eq!(minor("; SPIR-V\n  ; Version: 1.3\nOpNop"), 3);
    assert_eq!(minor("; Version: 1.9\n; Version: 1.2x\r\n"), 2);
    for ignored in ["OpNop\n; Version: 1.3", ";Version: 1.3", "; Version: 1.10", "; a ; Version: 1.2"] {
        assert_eq!(minor(ignored), 6, "{ignored}");
    }
    let options = AssembleOptions::default().with_version(target_env_version("vulkan1.2").unwrap());
    assert_eq!(assemble("; Version: 1.3", &options).unwrap()[1], 0x1_0500);
    assert_eq!(target_env_version("vulkan"), None);
}

#[test]
fn an_opcode_that_only_a_later_version_has_is_refused() {
    let mut options = AssembleOptions::default().with_version(Version::new(1, 0));
    let is_too_new =
        |name: &&str| assemble(name, &options).is_err_and(|error| error.message().contains("needs SPIR-V"));
    let refused: Vec<_> = Code::table().entries().iter().map(|entry| entry.name()).filter(is_too_new).collect();
    assert_eq!(refused, ["OpModuleProcessed", "OpExecutionModeId", "OpCopyLogical", "OpPtrEqual", "OpPtrNotEqual"]);

    let copy = "%a = OpCopyLogical %t %b";
    assert_eq!(error(&format!("; Version: 1.3\n{copy}")).help(), Some("add --target-env spv1.4"));
    options.allow_newer_opcodes = true;
    assert_eq!(assemble(copy, &options).unwrap()[5..], body(&format!("; Version: 1.4\n{copy}")));
}

#[test]
fn mask_parameters_follow_the_order_of_the_bits() {
    assert_eq!(body("OpStore %p %v MakePointerAvailableKHR|None|Aligned 4 %s"), [0x6_003e, 1, 2, 10, 4, 3]);
}

#[test]
fn strings_are_unescaped_and_padded() {
    assert_eq!(body(r#"OpSourceExtension "a;\"\\""#), [0x3_0004, 0x5c22_3b61, 0]);
    assert_eq!(body(r#"OpSourceExtension "\n" OpSourceExtension """#), [0x2_0004, 0x6e, 0x2_0004, 0]);
}

#[test]
fn an_immediate_ends_the_grammar_for_its_instruction() {
    assert_eq!(body("!1 2 -3 1.5 \"a\" %b !0x10 OpNop"), [1, 2, -3_i32 as u32, 0x3fc0_0000, 0x61, 1, 16, 0x1_0000]);
    assert_eq!(body("%r = OpLoad !7 %p"), [0x4_003d, 7, 1, 2]);
    assert_eq!(body("OpCapability !99 2 %x = OpLabel"), [0x3_0011, 99, 2, 0x2_00f8, 1]);
    assert_eq!(body("OpStore %p %v Aligned|MakePointerAvailable !4 OpNop"), [0x5_003e, 1, 2, 10, 4, 0x1_0000]);
    assert_eq!(body("%s = OpTypeStruct %a !9 %a"), [0x5_001e, 1, 2, 9, 2]);
    assert_eq!(body("OpNop !5"), [0x1_0000, 5]);
}

#[test]
fn op_unknown_takes_as_many_words_as_it_says() {
    assert_eq!(body("OpUnknown(9999, 3) %a \"b\" OpUnknown ( 0x10 ,1 )"), [0x3_270f, 1, 0x62, 0x1_0010]);
    assert!(error("OpUnknown(1, 3) 1 OpNop").message().contains("1 short"));
    assert!(error("OpUnknown(1, 0)").message().contains("word count"));
}

#[test]
fn extended_instructions_follow_their_set() {
    let tail = |set: &str, rest: &str| {
        let words = body(&format!("%e = OpExtInstImport \"{set}\" %r = OpExtInst %t %e {rest}"));
        words[(words[0] >> 16) as usize + 4..].to_vec()
    };
    assert_eq!(tail("GLSL.std.450", "Sin %x"), [13, 4]);
    assert_eq!(tail("OpenCL.std", "vstore_half_r %x %x %x RTZ"), [176, 4, 4, 4, 1]);
    assert_eq!(tail("NonSemantic.Mine", "999 %x %y"), [999, 4, 5]);
    assert_eq!(tail("NonSemantic.Shader.DebugInfo.100", "DebugInfoNone %x"), [0, 4]);
}

#[test]
fn an_instruction_may_have_65535_words_and_no_more() {
    let text = |members: usize| format!("%s = OpTypeStruct{}", " %m".repeat(members));
    assert_eq!(body(&text(65533))[0], 0xffff_001e);
    assert!(error(&text(65534)).message().contains("the limit is 65535"));
}
