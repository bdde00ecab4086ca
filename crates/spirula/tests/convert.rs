//! Errors from `convert`, and the places that they name.

#![cfg(all(feature = "glsl", feature = "text"))]

use spirula::grammar::Code;
use spirula::{Error, ErrorKind, Options, Target};

const FAULT: &str = "%bad = OpFNegate %float %undefined";

/// The error from a function with this body, in a module with these debug instructions.
fn error(debug: &str, globals: &str, body: &str) -> Error {
    let assembly = format!(
        r#"OpCapability Shader
        OpExtension "SPV_KHR_non_semantic_info"
        %set = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
        OpMemoryModel Logical GLSL450
        OpEntryPoint Vertex %main "main"
        %file = OpString "a.vert"
        {debug}
        %void = OpTypeVoid
        %float = OpTypeFloat 32
        %uint = OpTypeInt 32 0
        %two = OpConstant %uint 2
        %three = OpConstant %uint 3
        %signature = OpTypeFunction %void
        {globals}
        %main = OpFunction %void None %signature
        %start = OpLabel
        {body}
        OpReturn
        OpFunctionEnd"#
    );
    let error = spirula::convert(assembly.as_bytes(), &Options::new(Target::Glsl)).unwrap_err();
    let binary = spirula::read(assembly.as_bytes()).unwrap();
    assert_eq!(binary.instruction_at(error.offset().unwrap()).unwrap().code(), Code::FNegate, "{error}");
    error
}

/// Its source line as `file:line:column:text`, with nothing for an unknown part.
fn place(error: &Error) -> Option<String> {
    let source = error.source_line()?.clone();
    let column = source.column.map(|column| column.to_string());
    let [file, column, text] = [source.file, column, source.text].map(Option::unwrap_or_default);
    Some(format!("{file}:{}:{column}:{text}", source.line))
}

#[test]
fn an_error_names_the_instruction() {
    let error = error("", "", FAULT);
    assert_eq!((error.kind(), place(&error)), (ErrorKind::Invalid, None));
    assert!(error.instruction().unwrap().contains(" = OpFNegate %"));
    assert_eq!(error.to_string(), format!("word {}: {}", error.offset().unwrap(), error.message()));
}

#[test]
fn a_line_lasts_until_another_or_the_end_of_its_block() {
    for (before, after, expected) in [
        ("OpLine %file 7 0", "", Some("a.vert:7::")),
        ("OpLine %file 7 0 OpLine %file 8 4", "OpLine %file 9 0", Some("a.vert:8:4:")),
        ("OpLine %file 7 0 OpNoLine", "", None),
        ("OpLine %file 0 0", "", None),
        ("OpLine %file 7 0 OpBranch %next %next = OpLabel", "", None),
    ] {
        assert_eq!(place(&error("", "", &format!("{before} {FAULT} {after}"))).as_deref(), expected, "{before}");
    }
    assert_eq!(place(&error("", "OpLine %file 7 0", FAULT)).as_deref(), Some("a.vert:7::"));
}

#[test]
fn embedded_source_is_numbered_as_the_compiler_numbered_it() {
    for (source, expected) in [
        ("\"one\r\ntwo\r\nthree\"", "two"),
        ("\"one\nt\" OpSourceContinued \"wo\"", "two"),
        ("\"// added\n// added\n#line 1\none\ntwo\"", "two"),
        ("\"#line 2 \\\"a.vert\\\"\ntwo\n#line 2 \\\"b.h\\\"\nother\"", "two"),
        ("\"one\"", ""),
    ] {
        let error = error(&format!("OpSource GLSL 450 %file {source}"), "", &format!("OpLine %file 2 0 {FAULT}"));
        assert_eq!(place(&error), Some(format!("a.vert:2::{expected}")), "{source}");
    }
}

#[test]
fn non_semantic_lines_are_read_too() {
    let strings = "%head = OpString \"one\nt\" %tail = OpString \"wo\nthree\"";
    let source = "%source = OpExtInst %void %set DebugSource %file %head
                  %more = OpExtInst %void %set DebugSourceContinued %tail";
    let line = "%line = OpExtInst %void %set DebugLine %source %two %two %three %three";
    assert_eq!(place(&error(strings, source, &format!("{line} {FAULT}"))).as_deref(), Some("a.vert:2:3:two"));
    let ended = format!("{line} %none = OpExtInst %void %set DebugNoLine {FAULT}");
    assert_eq!(place(&error(strings, source, &ended)), None);
}

#[test]
fn words_that_are_no_whole_instructions_get_the_readers_message() {
    let assembly = r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Vertex %main "main"
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %main = OpFunction %void None %signature
        %start = OpLabel
        OpReturn
        OpFunctionEnd"#;
    let words = spirula::read(assembly.as_bytes()).unwrap().words().to_vec();
    let convert = |words: &[u32]| {
        let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        [spirula::convert(&bytes, &Options::new(Target::Glsl)).err(), spirula::read(&bytes).err()]
            .map(|error| error.map(|it| it.to_string()))
    };
    assert_eq!(convert(&words), [None, None]);
    // In the declarations, in a function, and after all that a translation needs.
    for (end, tail) in [(7, 0), (7, 9 << 16), (words.len() - 1, 0), (words.len(), 0), (words.len(), 9 << 16)] {
        let [converted, read] = convert(&[&words[..end], &[tail]].concat());
        assert!(read.is_some() && converted == read, "{converted:?} at word {end}");
    }
}
