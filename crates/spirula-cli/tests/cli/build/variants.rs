//! What is built.

use serde_json::{Value, json};
use spirula::Target;

use super::{CULL, LINKED, NOISE, project};

#[test]
fn each_target_gives_what_convert_gives() {
    let names: Vec<_> = Target::ALL.iter().map(|target| target.name()).collect();
    let sandbox = project(&format!("inputs = 'post'\ntargets = {names:?}\nmap = true\nrefused = 'skip'"));
    let report = sandbox.build();
    assert!(report.refused <= 1 && report.translated + report.refused == names.len(), "{report:?}");
    for variant in sandbox.shader("post")["variants"].as_array().unwrap().iter().filter(|it| it["refused"].is_null()) {
        let [target, file, map] = ["target", "file", "map_file"].map(|field| variant[field].as_str().unwrap());
        let converted = sandbox.run(&format!("convert shaders/post/blur.frag.spvasm --to {target} --map map.json"));
        assert_eq!(converted.bytes(), sandbox.read(format!("out/{file}")), "{target}");
        assert_eq!(sandbox.read("map.json"), sandbox.read(format!("out/{map}")));
        assert_eq!(serde_json::from_slice::<Value>(&sandbox.read("map.json")).unwrap(), variant["map"]);
    }
    assert_eq!(sandbox.shader("post")["reflections"][0]["entry_points"][0]["stage"], "fragment");
}

#[test]
fn every_flag_of_convert_is_a_key() {
    let sandbox = project("");
    let help = sandbox.run("convert --help").text();
    let flags =
        help.lines().filter(|line| line.trim_start().starts_with('-')).filter_map(|line| line.split("--").nth(1));
    let flags: Vec<_> = flags.map(|flag| flag.split([' ', '[', '=']).next().unwrap()).collect();
    assert!(flags.len() > 40 && flags.contains(&"shader-model"), "{flags:?}");
    for flag in flags.into_iter().filter(|flag| !["help", "output", "to", "out-dir", "jobs"].contains(flag)) {
        sandbox.configure(&format!("inputs = 'post'\ntargets = 'ir'\n{flag} = false"));
        assert_eq!(sandbox.build().warnings, [""; 0], "{flag}");
    }
}

#[test]
fn a_flag_is_a_list_or_a_table_and_later_tables_win() {
    let sandbox = project(
        r#"optimize = "size"
        [target.hlsl]
        shader-model = 6.2
        register = { "0:0" = ["t3,space2", "s4"], push = "b1" }
        [target.msl]
        metal-version = 3.0
        metal-slot = { "0:0" = "texture3" }
        argument-buffers = true
        [target.wgsl]
        place = { push = "2:1" }
        [target.old]
        to = "hlsl"
        shader-model = "5.1"
        register = ["0:0=t9"]
        [[shaders]]
        inputs = "post"
        target.old = { optimize = false, register = "push=b2" }"#,
    );
    sandbox.build();
    for (target, flags) in [
        ("hlsl", "--to hlsl -Os --shader-model 6.2 --register 0:0=t3,space2 --register 0:0=s4 --register push=b1"),
        ("msl", "--to msl -Os --metal-version 3.0 --metal-slot 0:0=texture3 --argument-buffers"),
        ("wgsl", "--to wgsl -Os --place push=2:1"),
        ("old", "--to hlsl --shader-model 5.1 --register push=b2"),
    ] {
        let converted = sandbox.run(&format!("convert shaders/post/blur.frag.spvasm {flags}")).text();
        let file = sandbox.code().into_iter().find(|name| name.starts_with(&format!("{target}/post/"))).unwrap();
        assert_eq!(sandbox.string(&format!("out/{file}")), converted);
    }
}

#[test]
fn equal_permutations_share_a_file() {
    let sandbox =
        project("targets = 'hlsl'\noptimize = true\npermutations = { use_fog = [false, true], 1 = [41, 0x2a] }");
    assert_eq!(sandbox.build().translated, 5);
    let names = ["use_fog=false,1=41", "use_fog=false,1=0x2a", "use_fog=true,1=41", "use_fog=true,1=0x2a"];
    assert_eq!(sandbox.column("sky", "name"), names);
    let files = sandbox.column("sky", "file");
    assert_eq!((&files[0], sandbox.code().len()), (&files[1], 4));
    let has = |file: usize, number: &str| sandbox.string(&format!("out/{}", files[file])).contains(number);
    assert!(!has(0, "41") && has(2, "41") && has(3, "42"));
    assert_eq!(sandbox.column("post", "file"), ["hlsl/post/blur.frag.hlsl"]);
}

#[test]
fn reflection_is_for_the_values_of_its_variant() {
    let sandbox =
        project("targets = ['glsl', 'spv']\nspec = ['5=16']\ntarget.spv.permutations.width = [32, 64]\nrust = true");
    sandbox.write("shaders/cull.spvasm", CULL).build();
    let shader = sandbox.shader("cull");
    let width = |variant: &Value| {
        shader["reflections"][variant["reflection"].as_u64().unwrap() as usize]["entry_points"][0]["workgroup_size"][0]
            .clone()
    };
    assert_eq!(Value::from_iter(shader["variants"].as_array().unwrap().iter().map(width)), json!([16, 32, 64]));
    assert_eq!(shader["variants"][1]["values"], json!({"width": "32"}));
    let rust = sandbox.string("out/shaders.rs");
    assert!(rust.split("pub mod ").any(|it| it.starts_with("with_width_64 ") && it.contains("[64, 1, 1]")), "{rust}");
}

#[test]
fn each_entry_point_gets_a_file_in_the_output_folder() {
    let sandbox = project("inputs = 'two.*'\ntargets = ['glsl', 'spv']");
    let two = CULL.replace("OpExecutionMode", r#"OpEntryPoint GLCompute %main "../../x"  OpExecutionMode"#);
    sandbox.write("shaders/two.spvasm", two).build();
    assert_eq!(sandbox.column("two", "entry"), ["main:compute", "../../x:compute", "-"]);
    let code = sandbox.code();
    assert_eq!([&code[0], &code[1][..11], &code[2]], ["glsl/two.main.compute.glsl", "glsl/two.x-", "spv/two.spv"]);
    sandbox.configure("inputs = 'two.*'\ntargets = 'glsl'\nentry = 'main'").build();
    assert_eq!(sandbox.code(), ["glsl/two.glsl"]);
}

#[test]
fn a_library_is_linked_in_and_not_built() {
    let sandbox = project("targets = 'glsl'\nlibraries = 'lib/*'");
    sandbox.write("shaders/water.spvasm", LINKED).write("shaders/lib/noise.spvasm", NOISE).build();
    assert_eq!(sandbox.code(), ["glsl/post/blur.frag.glsl", "glsl/sky.frag.glsl", "glsl/water.glsl"]);
    let report = sandbox.write("shaders/lib/noise.spvasm", NOISE.replace("1234", "4321")).build();
    assert_eq!((report.translated, report.reused), (1, 2));
    assert!(sandbox.string("out/glsl/water.glsl").contains("4321"));
    sandbox.write("shaders/lib/noise.spvasm", NOISE.replace("\"noise", "\"other"));
    sandbox.run("build").fails(1, &["`noise` is imported by water.spvasm", "`libraries`", "2 variants"]);
}

#[test]
fn a_refusal_stops_nothing_else_and_the_file_says_if_it_fails_the_build() {
    let sandbox = project("");
    sandbox.write("shaders/cull.spvasm", CULL);
    let with = |policy: &str| sandbox.configure(&format!("targets = ['essl300', 'spv']\n{policy}"));
    with("").run("build").fails(3, &["cull.spvasm (essl300): ", "5 variants translated", r#"refused = "warn""#]);
    assert_eq!(sandbox.code().len(), 5);
    for _ in 0..2 {
        with("refused = 'warn'")
            .run("build")
            .fails(0, &["cull.spvasm (essl300): left out: ", "5 up to date, 1 left out"]);
    }
    assert_eq!(with("target.essl300.refused = 'skip'").run("build -q").text(), "");
    assert!(sandbox.column("cull", "refused")[0].contains("compute"));
    with("").run("build").fails(3, &["cull.spvasm (essl300): "]);
}

#[test]
fn a_damaged_shader_fails_whatever_the_policy_and_loses_its_outputs() {
    let sandbox = project("targets = ['glsl', 'spv']\nrefused = 'skip'\nvalidate = true");
    sandbox.build();
    sandbox.write("shaders/sky.frag.spvasm", super::SKY.replace("%color %value", "%color %use_fog"));
    let message = sandbox.write("shaders/cut.spv", [3, 2, 35, 7]).run("build").fails(1, &["cut.spv: ", "2 errors"]);
    assert_eq!(message.matches("sky.frag.spvasm (glsl, spv): ").count(), 1, "{message}");
    assert_eq!(sandbox.code(), ["glsl/post/blur.frag.glsl", "spv/post/blur.frag.spv"]);
    assert!(sandbox.shader("cut")["error"].is_string() && !sandbox.path("out/build.stamp").exists());
}

#[test]
fn a_map_that_was_written_can_be_followed() {
    let sandbox = project("");
    for (target, flags) in [
        ("hlsl", "--register 0:0=t7,space1 --register push=b3"),
        ("dxil", "--register 0:0=s5 --register push=b3"),
        ("msl", "--metal-slot 0:0=texture7 --metal-slot 0:0=sampler2 --metal-slot push=buffer9"),
        ("wgsl", "--place 0:0=1:7 --place sampler:0:0=2:3 --place push=3:4"),
        ("glsl450", "--bind 0:0=6"),
    ] {
        let convert = format!("convert shaders/post/blur.frag.spvasm --to {target} {flags} --map slots.json");
        let converted = sandbox.run(&convert).bytes();
        sandbox.configure(&format!("targets = '{target}'\nbindings = 'slots.json'")).build();
        assert_eq!(sandbox.read(format!("out/{}", sandbox.column("post", "file")[0])), converted);
    }
    let slot = || sandbox.shader("post")["variants"][0]["map"]["resources"][1]["slot"]["index"].clone();
    sandbox.write("slots.json", sandbox.string("slots.json").replace("\"index\": 6", "\"index\": 9")).build();
    assert_eq!(slot(), 9);
    sandbox.configure("targets = 'glsl450'\nbindings = 'slots.json'\nbind = '0:0=2'").build();
    assert_eq!(slot(), 2);
}

#[test]
fn a_buffer_that_a_translation_added_may_stay_in_its_map() {
    let sandbox = project("targets = 'msl'\nbindings = 'slots.json'");
    let sizes = r#"{"name": "spirula_sizes", "kind": "buffer_sizes", "slot": {"class": "b", "index": 2}}"#;
    sandbox.write("slots.json", format!(r#"{{"version": 1, "resources": [{sizes}]}}"#));
    assert_eq!(sandbox.build().translated, 2);
}
