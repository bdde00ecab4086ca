use crate::support::{Case, shader};

const KIND: &str = "extended.operand-kind";
const POSITION: &str = "debug-info.position";

/// Spells `%id = Name operands` as an instruction of the set.
fn spelled(lines: &str) -> String {
    lines.replace("= Debug", "= OpExtInst %void %set Debug")
}

/// The source has two lines, of 2 and 1 characters; its second string goes on with the first line.
fn shader_set(version: u32) -> Case {
    let case = shader("spv1.6", "GLCompute").import("%set", &format!("NonSemantic.Shader.DebugInfo.{version}"));
    let case = case.annotate("%name = OpString \"n\"  %start = OpString \"a\"  %rest = OpString \"b\r\nc\n\"");
    case.declare("%uint_6 = OpConstant %uint 6  %uint_32 = OpConstant %uint 32  %late = OpSpecConstant %uint 2")
        .declare(&spelled(
            "%source = DebugSource %name %start  %continued = DebugSourceContinued %rest  %textless = DebugSource %name
        %unit = DebugCompilationUnit %uint_1 %uint_4 %source %uint_2
        %basic = DebugTypeBasic %name %uint_32 %uint_6 %uint_0
        %signature = DebugTypeFunction %uint_0 %void
        %function = DebugFunction %name %signature %source %uint_1 %uint_1 %unit %name %uint_0 %uint_1
        %local = DebugLocalVariable %name %basic %source %uint_1 %uint_1 %function %uint_0
        %expression = DebugExpression",
        ))
}

fn declare(case: &Case, text: &str) -> Case {
    case.declare(&spelled(&format!("%it = {text}")))
}

fn in_main(case: &Case, text: &str) -> Case {
    case.body(&spelled(&format!("%it = {text}")))
}

#[test]
fn operands_are_of_their_kinds() {
    let case = shader_set(100);
    for (good, bad) in [
        ("DebugTypePointer %basic %uint_0 %uint_0", "DebugTypePointer %float %uint_0 %uint_0"),
        ("DebugTypeQualifier %basic %uint_0", "DebugTypeQualifier %basic %int_0"),
        ("DebugTypeArray %basic %uint_0 %late %local", "DebugTypeArray %basic %uint_2 %float_1"),
        ("DebugTypeFunction %uint_0 %basic %basic", "DebugTypeFunction %uint_0 %basic %void"),
        ("DebugLexicalBlock %source %uint_1 %uint_1 %function", "DebugLexicalBlock %source %uint_1 %uint_1 %basic"),
        ("DebugSource %name %name", "DebugSource %name %uint_1"),
    ] {
        declare(&case, good).valid();
        declare(&case, bad).refused(KIND);
    }
    in_main(&case, "DebugValue %local %uint_1 %expression %int_1 %local").valid();
    in_main(&case, "DebugValue %local %uint_1 %expression %float_1").refused(KIND);
    in_main(&case, "DebugDeclare %local %uint_1 %expression").refused(KIND);
    case.declare("%it = OpExtInst %uint %set DebugInfoNone").refused("extended.result-type");
}

#[test]
fn a_vector_has_up_to_four_components_unless_it_is_of_the_later_kind() {
    declare(&shader_set(100), "DebugTypeVector %basic %uint_4").valid();
    declare(&shader_set(100), "DebugTypeVector %basic %uint_6").refused("debug-info.value");
    declare(&shader_set(101), "DebugTypeVectorIdEXT %basic %late").valid();
    declare(&shader_set(100), "DebugTypeVectorIdEXT %basic %late").refused("extended.version");
}

#[test]
fn positions_lie_in_the_text() {
    let case = shader_set(100);
    let block = |place: &str| declare(&case, &format!("DebugLexicalBlock {place} %unit"));
    for place in
        ["%source %uint_1 %uint_3", "%source %uint_2 %uint_2", "%source %uint_0 %uint_6", "%textless %uint_6 %uint_6"]
    {
        block(place).valid();
    }
    for place in ["%source %uint_1 %uint_4", "%source %uint_2 %uint_3", "%source %uint_3 %uint_0"] {
        block(place).refused(POSITION);
    }
}

#[test]
fn a_line_range_runs_forward() {
    let line = |numbers: [u32; 4]| {
        in_main(&shader_set(100), &format!("DebugLine %source{}", numbers.map(|it| format!(" %uint_{it}")).concat()))
    };
    line([1, 2, 3, 1]).valid();
    line([1, 2, 4, 1]).refused(POSITION);
    line([1, 3, 1, 1]).refused(POSITION);
    for numbers in [[0, 1, 0, 0], [2, 1, 0, 0], [1, 1, 2, 1]] {
        line(numbers).refused("debug-info.range");
    }
}

#[test]
fn a_definition_opens_its_own_function() {
    let (case, text) = (shader_set(100), "DebugFunctionDefinition %function %main");
    in_main(&case, text).valid();
    in_main(&case.body("OpBranch %next  %next = OpLabel"), text).refused("debug-info.definition");
    let other = format!("%f = OpFunction %void None %main_type  %l = OpLabel  %it = {text}  OpReturn OpFunctionEnd");
    case.function(&spelled(&other)).refused("debug-info.definition");
}

#[test]
fn the_opencl_set_spells_numbers_as_literals() {
    let case = shader("spv1.3", "GLCompute").import("%set", "OpenCL.DebugInfo.100").annotate("%name = OpString \"n\"");
    let case = case.declare(&spelled(
        "%source = DebugSource %name %name  %unit = DebugCompilationUnit 1 4 %source GLSL
        %basic = DebugTypeBasic %name %uint_4 Float
        %class = DebugTypeComposite %name Class %source 1 1 %unit %name %uint_4 None
        %union = DebugTypeComposite %name Union %source 1 1 %unit %name %uint_4 None",
    ));
    for (good, bad, code) in [
        ("DebugTypeVector %basic 4", "DebugTypeVector %basic 5", "debug-info.value"),
        ("DebugTypeArray %basic %uint_1", "DebugTypeArray %basic %uint_0", KIND),
        ("DebugLexicalBlock %source 1 2 %unit", "DebugLexicalBlock %source 2 1 %unit", POSITION),
        (
            "DebugTypeInheritance %class %class %uint_0 %uint_4 None",
            "DebugTypeInheritance %class %union %uint_0 %uint_4 None",
            "debug-info.value",
        ),
        (
            "DebugTypeEnum %name %basic %source 1 1 %unit %uint_4 None %uint_0 %name",
            "DebugTypeEnum %name %basic %source 1 1 %unit %uint_0 None",
            "debug-info.value",
        ),
    ] {
        declare(&case, good).valid();
        declare(&case, bad).refused(code);
    }
}

#[test]
fn the_last_enumerator_may_lack_its_name() {
    // No assembler writes it, so its first word and its number are given raw, after an instruction that ends.
    let raw = "!0x000E000C %void %it %set !9 %name %basic %source %uint_1 %uint_1 %unit %uint_32 %uint_0 %late";
    shader_set(100).declare("%before = OpUndef %uint").declare(raw).valid();
}
