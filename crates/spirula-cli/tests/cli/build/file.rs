//! Reading `spirula.toml` and binding maps.

use super::{HEAD, project};

/// Asserts wrong usage, with a caret under just `marked`.
#[track_caller]
fn assert_mistake(message: &str, marked: &str) {
    let lines: Vec<_> = message.lines().collect();
    let at = lines.iter().position(|line| line.contains('^')).unwrap_or_else(|| panic!("no caret in:\n{message}"));
    let under: String = lines[at - 1].chars().zip(lines[at].chars()).filter(|it| it.1 == '^').map(|it| it.0).collect();
    assert_eq!(under, marked, "{message}");
}

#[test]
fn a_mistake_gets_a_caret_and_advice_and_changes_no_output() {
    let sandbox = project("targets = 'spv'");
    sandbox.build();
    let before = sandbox.dated_files("out");
    let many = format!("permutations = {{ a = {0:?}, b = {0:?} }}", Vec::from_iter(0..65));
    for (text, marked, advice) in [
        ("targets = ['spv','hsls']", "'hsls'", "write one of: "),
        ("targets = ['spv','hlls']", "'hlls'", "did you mean `hlsl`?"),
        ("target = ['spv']", "['spv']", "list the targets"),
        ("[target.gsll]", "gsll", "did you mean `glsl`?"),
        ("[hlsl]", "hlsl", "did you mean [target.hlsl]?"),
        ("[target.'../up']\nto = 'spv'", "'../up'", "small letters"),
        ("[target.glsl]\nflip_y = true", "flip_y", "did you mean `flip-y`?"),
        ("[target.glsl]\nflip-y = 'yes'", "'yes'", "`true` or `false`"),
        ("[target.glsl]\njobs = 2", "jobs", "above the first [table]"),
        ("[target.glsl]\nrefused = 'ignore'", "'ignore'", r#""warn" or "skip""#),
        ("[target.glsl]\nentry = true", "true", "--entry <NAME>"),
        ("[target.spv]\ntarget-env = 'vulkan13'", "'vulkan13'", "did you mean `vulkan1.3`?"),
        ("[target.hlsl]\nshader-model = 6.10", "6.10", "write 5.1, or 6.0"),
        ("[target.glsl450]\nbind = { '0.1' = 2 }", "'0.1' = 2", "as in 1:0=5"),
        ("targets = ['glsl', 'spv']\nflip-y = true", "flip-y", "`spv` does not take `flip-y`"),
        ("targets = 'hlsl'\ntarget-env = 'vulkan1.1'", "target-env", "[target.NAME]"),
        ("targets = 'hlsl'\nbindings = 'none.json'", "'none.json'", "there is no file"),
        ("targets = 'spv'\ninputs = ['../*.spv']", "'../*.spv'", "set `in-dir`"),
        ("targets = 'spv'\ninputs = ['psot/*']", "'psot/*'", "did you mean `post/*`?"),
        ("targets = 'spv'\ninputs = ['*.{vert,frag}']", "'*.{vert,frag}'", "braces"),
        ("targets = 'spv'\ninputs = ['**.spv']", "'**.spv'", "**/*.spv"),
        ("targets = 'spv'\ninputs = [\"post\\blur\"]", "\"post\\blur\"", "write `/`"),
        ("targets = 'spv'\n[[shaders]]\nmap = true", "[[shaders]]", "say which with `inputs`"),
        ("targets = 'spv'\n[[shaders]]\ninputs = 'sky.frag.spv'", "'sky.frag.spv'", "did you mean `sky.frag.spvasm`?"),
        ("targets = 'spv'\npermutations.usefog = [true]", "usefog", "did you mean `use_fog`?"),
        ("targets = 'spv'\npermutations.steps = [1, 2, 1]", "1", "listed twice"),
        ("targets = 'spv'\npermutations.steps = []", "[]", "one value or more"),
        ("targets = 'spv'\nspec.steps = [1, 2]", "[1, 2]", "`permutations`"),
        ("targets = 'spv'\ntargets = 'ir'", "targets", "duplicate key"),
        ("targets = “spv”", "“spv”", "straight quotes"),
        ("targets\u{a0}= 'spv'", "\u{a0}", "U+00A0"),
        ("targets = 'spv'\nexclude = ''", "''", "is empty"),
        (&many, "b", "the limit is 4096"),
    ] {
        assert_mistake(&sandbox.configure(text).run("build").fails(2, &["--> spirula.toml:", advice]), marked);
    }
    assert_eq!(sandbox.dated_files("out"), before);
}

#[test]
fn what_is_missing_is_named() {
    let sandbox = project("");
    for (text, advice) in [
        ("", "version = 1"),
        ("version = 2\nnovelty = 1", "a later Spirula"),
        ("version = 1", "names no target"),
        ("version = 1\ntargets = 'spv'", "--out-dir"),
        ("version = 1\ntargets = 'spv'\nout-dir = 'out'\nin-dir = 'shader'", "did you mean `shaders`?"),
        ("```toml\nversion = 1\n```", "Markdown's fence"),
    ] {
        sandbox.write("spirula.toml", text).run("build").fails(2, &[advice]);
    }
    sandbox.run("build shaders").fails(1, &["spirula.toml: there is no such file"]);
    sandbox.configure("targets = 'spv'\n[target.hlsl]").run("build").fails(0, &["spirula.toml:5: `hlsl` is not built"]);
}

#[test]
fn files_from_windows_mean_the_same() {
    let sandbox = project("");
    let text = format!("{HEAD}targets = 'glsl450'\ninputs = '.\\post\\*'\nbindings = '.\\slots.json'\n");
    let map = "{\"version\": 1,\n\"resources\": [{\"set\": 0, \"binding\": 0, \"slot\": {\"index\": 13}}]}";
    let forms: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for form in forms {
        sandbox.write("spirula.toml", form(&text)).write("slots.json", form(map)).build();
        assert_eq!(sandbox.code(), ["glsl450/post/blur.frag.glsl"]);
        assert!(sandbox.string("out/glsl450/post/blur.frag.glsl").contains("binding = 13"));
    }
    sandbox.write("spirula.toml", b"version = 1\n# caf\xe9").run("build").fails(2, &["spirula.toml:2:6", "UTF-8"]);
}

#[test]
fn a_mistake_in_a_map_is_not_passed_over() {
    let sandbox = project("targets = 'hlsl'\nbindings = 'slots.json'");
    for (resource, advice) in [
        (r#""set": 0, "binding": 0, "slots": {"index": 1}"#, "did you mean `slot`?"),
        (r#""set": 0, "binding": 0, "slot": {"class": "t", "index": 1, "space": 2}"#, "did you mean `group`?"),
        (r#""set": 0, "binding": 0, "group": 2, "slot": {"class": "t", "index": 1}"#, "wrong object"),
        (r#""set": 0, "set": 1"#, "duplicate field `set`"),
        (r#""set": 0, "binding": 0"#, "no `slot`"),
        (r#""binding": 0, "slot": {"class": "t", "index": 1}"#, "needs `set` and `binding`"),
        (r#""set": -1"#, "a whole number from 0 up"),
        (r#""set": 0,"#, "no comma after a last item"),
        (r#""set": 0, "binding": 0, "slot": {"index": 1}"#, "needs a `class`"),
    ] {
        sandbox.write("slots.json", format!("{{\"version\": 1,\n\"resources\": [{{{resource}}}]}}"));
        sandbox.run("build").fails(2, &["slots.json", advice]);
    }
    let message =
        sandbox.write("slots.json", "{\"version\": 7,\n\"resources\": []}").run("build").fails(2, &["version 7"]);
    assert!(message.contains("slots.json:1:"), "{message}");
    sandbox.write("slots.json", "{\"resources\": [\n{\"set\": 0},\n{}]}").run("build").fails(2, &["slots.json:2:10"]);
    sandbox.write("slots.json", "").run("build").fails(2, &["the file is empty"]);
}

#[test]
fn deep_nesting_is_refused() {
    let sandbox = project(&format!("targets = {}", "[".repeat(100_000)));
    sandbox.run("build").fails(2, &["this is not TOML"]);
}
