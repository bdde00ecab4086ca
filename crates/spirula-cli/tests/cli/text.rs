//! `spirula as` and `spirula dis`.

use spirula::text::{DisassembleOptions, disassemble};

use crate::support::{Sandbox, bytes_of};

const SOURCE: &str = "OpName %5 \"nothing\"\n%5 = OpTypeVoid\n";
const HEADER: [u32; 3] = [0x0723_0203, 0x0001_0600, 0];
const NAME: [u32; 2] = [0x6874_6f6e, 0x0067_6e69];

fn module(id: u32) -> Vec<u32> {
    [&HEADER[..], &[id + 1, 0, 0x0004_0005, id], &NAME, &[0x0002_0013, id]].concat()
}

#[test]
fn as_writes_out_spv_unless_told_otherwise() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.write("a.spvasm", SOURCE).run("as a.spvasm").bytes(), b"");
    assert_eq!(sandbox.read("out.spv"), bytes_of(&module(1)));
    assert_eq!(sandbox.pipe(SOURCE.as_bytes(), "as --preserve-numeric-ids - -o -").bytes(), bytes_of(&module(5)));
}

#[test]
fn the_target_environment_overrides_the_version_comment() {
    let sandbox = Sandbox::new();
    let minor = |flags: &str| sandbox.pipe(b"; Version: 1.2\nOpNop", &format!("as -o - {flags}")).bytes()[5];
    assert_eq!([minor(""), minor("--target-env vulkan1.2"), minor("--target-env=vulkan1.1spv1.4")], [2, 5, 4]);
    sandbox.run("as --target-env vulkan9").fails(2, &["vulkan1.0 to vulkan1.4"]);
}

#[test]
fn an_assembly_error_shows_its_line_and_leaves_the_output_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("a.spvasm", "OpNop\r\nOpCapability Shadre\r\n").write("a.spv", "old");
    let phrases = ["a.spvasm:2:14", "2 | OpCapability Shadre\n", "  |              ^^^^^^", "did you mean `Shader`?"];
    sandbox.run("as a.spvasm -o a.spv").fails(1, &phrases);
    assert_eq!(sandbox.read("a.spv"), b"old");
}

#[test]
fn dis_reads_binaries_and_hex_streams() {
    let sandbox = Sandbox::new();
    let hex: String = module(5).iter().map(|word| format!("{word:#x}, ")).collect();
    let swapped: Vec<_> = module(5).iter().map(|word| word.swap_bytes()).collect();
    let utf16 = format!("\u{feff}{hex}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in [bytes_of(&module(5)), bytes_of(&swapped), hex.into_bytes(), utf16] {
        assert_eq!(sandbox.pipe(&input, "dis --no-header --no-indent --raw-id").text(), SOURCE);
    }
    sandbox.pipe(b"0x07230203 0x10000 zz", "dis").fails(1, &["hex stream is malformed at byte 19"]);
}

#[test]
fn the_last_colour_flag_wins_and_a_file_gets_none() {
    let sandbox = Sandbox::new();
    sandbox.write("a.spv", bytes_of(&module(1)));
    let is_colored = |flags: &str| sandbox.run(&format!("dis a.spv {flags}")).text().contains("\x1b[33m%nothing");
    let flags = ["", "--color", "--color --no-color", "--no-color --color", "--color --color -o -"];
    assert_eq!(flags.map(is_colored), [false, true, false, true, true]);
    assert_eq!(sandbox.run("dis a.spv --color -o a.txt").bytes(), b"");
    assert_eq!(sandbox.read("a.txt"), sandbox.run("dis a.spv").bytes());
}

#[test]
fn an_unknown_opcode_names_the_flag_that_prints_it() {
    let sandbox = Sandbox::new();
    sandbox.write("a.spv", bytes_of(&[&module(1)[..], &[0x0002_270f, 7]].concat()));
    sandbox.run("dis a.spv").fails(1, &["a.spv", "word 11", "OpUnknown(9999, 2) 7", "--handle-unknown-opcodes"]);
    assert!(sandbox.run("dis a.spv --handle-unknown-opcodes").text().contains("OpUnknown(9999, 2) 7  ; note"));
}

#[test]
fn each_flag_of_dis_sets_its_own_option() {
    let source = "%v = OpTypeVoid %f = OpFunction %v None %t
        %a = OpLabel OpBranch %c  %b = OpLabel OpReturn  %c = OpLabel OpBranch %b  OpFunctionEnd";
    let binary = spirula::read(source.as_bytes()).unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("a.spv", bytes_of(binary.words()));
    let check = |flag: &str, set: fn(&mut DisassembleOptions)| {
        let mut options = DisassembleOptions::default();
        let plain = disassemble(&binary, &options).unwrap();
        set(&mut options);
        let expected = disassemble(&binary, &options).unwrap();
        assert_ne!(expected, plain, "{flag}");
        assert_eq!(sandbox.run(&format!("dis a.spv {flag}")).text(), expected, "{flag}");
    };
    check("--color", |options| options.color = true);
    check("--no-indent", |options| options.indent = false);
    check("--no-header", |options| options.header = false);
    check("--raw-id", |options| options.friendly_names = false);
    check("--nested-indent", |options| options.nested_indent = true);
    check("--reorder-blocks", |options| options.reorder_blocks = true);
    check("--offsets", |options| options.offsets = true);
    check("--comment", |options| options.comments = true);
}

#[test]
fn a_folder_goes_to_text_and_back() {
    let sandbox = Sandbox::new();
    sandbox.write("in/sub/a.spv", bytes_of(&module(1)));
    assert_eq!(sandbox.run("dis in --out-dir text --color").bytes(), b"");
    assert_eq!(sandbox.read("text/sub/a.spvasm"), sandbox.run("dis in/sub/a.spv").bytes());
    assert_eq!(sandbox.run("as text --out-dir back").bytes(), b"");
    assert_eq!(sandbox.read("back/sub/a.spv"), sandbox.read("in/sub/a.spv"));
    sandbox.run("dis in").fails(2, &["--out-dir"]);
    sandbox.run("as in/sub/a.spv").fails(1, &["binary already", "spirula dis"]);
}
