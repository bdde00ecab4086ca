//! `spirula graph`

use crate::modules::{BLUR, KERNEL, compute, function};
use crate::support::Sandbox;

fn draw(module: &str, flags: &str) -> String {
    Sandbox::new().write("in", module).run(&format!("graph in {flags}")).text()
}

fn arrows(dot: &str) -> Vec<&str> {
    dot.lines().filter(|line| line.contains(" -> ")).map(str::trim).collect()
}

fn numbers(text: &str) -> Vec<f64> {
    text.split(|it: char| !it.is_ascii_digit() && it != '-').filter_map(|number| number.parse().ok()).collect()
}

/// Asserts that boxes lie apart and within the picture, and that no arrow crosses one. Gives their number.
#[track_caller]
fn assert_tidy(svg: &str) -> usize {
    let document = roxmltree::Document::parse(svg).unwrap();
    let number = |node: roxmltree::Node<'_, '_>, name| node.attribute(name).unwrap().parse::<f64>().unwrap();
    let corners = |it| {
        let [x, y, width, height] = ["x", "y", "width", "height"].map(|name| number(it, name));
        [x, y, x + width, y + height]
    };
    let boxes: Vec<_> = document.descendants().filter(|it| it.has_tag_name("rect")).map(corners).collect();
    let crossed = |[left, top, right, bottom]: [f64; 4]| {
        boxes.iter().filter(|it| left < it[2] && it[0] < right && top < it[3] && it[1] < bottom).count()
    };
    let [width, height] = ["width", "height"].map(|name| number(document.root_element(), name));
    for &it in &boxes {
        assert!(it[0] >= 0.0 && it[2] <= width && it[3] <= height && crossed(it) == 1, "{it:?} in\n{svg}");
    }
    for path in document.descendants().filter_map(|it| it.attribute("d")).filter(|path| path.contains('C')) {
        let [x0, y0, y1, _, _, _, _, x1, y2, y3] = numbers(path)[..] else { panic!("{path}") };
        let span = |(x0, y0): (f64, f64), (x1, y1): (f64, f64)| [x0.min(x1), y0.min(y1), x0.max(x1), y0.max(y1)];
        let parts = [span((x0, y0), (x0, y1)), span((x0, y1), (x1, y2)), span((x1, y2), (x1, y3))];
        assert_eq!(parts.map(crossed), [0; 3], "{path} in\n{svg}");
    }
    boxes.len()
}

#[test]
fn each_branch_merge_and_case_is_an_arrow() {
    let body = "OpBranch %head
        %head = OpLabel  OpLoopMerge %end %next None  OpBranchConditional %true %body %end
        %body = OpLabel  OpSelectionMerge %join None  OpSwitch %one %join -1 %case 7 %case
        %case = OpLabel  OpBranch %join
        %join = OpLabel  OpBranch %next
        %next = OpLabel  OpBranch %head
        %end = OpLabel";
    let module = compute("", "", body, "");
    let expected = [
        "n0 -> n1;",
        "n1 -> n6 [style=dashed, color=steelblue];",
        "n1 -> n5 [style=dotted, color=seagreen];",
        "n1 -> n2 [label=\"true\"];",
        "n1 -> n6 [label=\"false\"];",
        "n5 -> n6 [style=invis];",
        "n2 -> n4 [style=dashed, color=steelblue];",
        "n2 -> n4 [label=\"default\"];",
        "n2 -> n3 [label=\"-1, 7\"];",
        "n3 -> n4;",
        "n4 -> n5;",
        "n5 -> n1;",
    ];
    assert_eq!(arrows(&draw(&module, "")), expected);
    assert!(draw(&module, "").contains("OpSwitch %int_1") && !draw(&module, "--brief").contains("OpSwitch"));
    assert_eq!(assert_tidy(&draw(&module, "--format svg")), 7);
}

#[test]
fn the_extension_chooses_the_format() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.write("in", BLUR).run("graph in -o flow.SVG").text(), "");
    assert_eq!(sandbox.read("flow.SVG"), draw(BLUR, "--format svg").as_bytes());
    sandbox.run("graph in -o flow.png").fails(2, &["dot -Tpng"]);
    assert!(draw(KERNEL, "").contains("label=\"kernel\""));
}

#[test]
fn calls_are_drawn_and_a_function_is_chosen_by_name() {
    let functions = function("a", "%3 = OpFunctionCall %void %b") + &function("b", "%4 = OpFunctionCall %void %gone");
    let calls = "%1 = OpFunctionCall %void %a  %2 = OpFunctionCall %void %a";
    let module = compute("OpName %a \"shade(i1;\" OpName %b \"shade(f1;\"", "", calls, &functions);
    let dot = draw(&module, "--calls");
    assert_eq!(arrows(&dot), ["n0 -> n1;", "n1 -> n2;", "n2 -> n3;"]);
    assert!(dot.contains("n0 [style=bold, label=\"main\\l\"]") && dot.contains("(missing)"), "{dot}");
    for name in ["shade(f1;", "%shade_f1_"] {
        assert!(draw(&module, &format!("--function {name}")).contains("%4 = OpFunctionCall"));
    }
    let sandbox = Sandbox::new();
    sandbox.write("in", module).run("graph in --function shade").fails(2, &["2 functions", "%shade_i1_, %shade_f1_"]);
    sandbox.run("graph in --function light").fails(2, &["no function called `light`"]);
}

#[test]
fn a_name_stays_inside_its_label() {
    let name = "\\\"]; x -> y </text>&amp;\x1b[2J\n\u{ffff}\\\\";
    let module = compute(&format!("OpName %main \"{name}\""), "", "", "");
    assert!(draw(&module, "").contains(r#"label="\"]; x -> y </text>&amp;amp;\\u{1b}[2J\\n�\\";"#));
    for flags in ["--format svg", "--format svg --calls"] {
        let svg = draw(&module, flags);
        let document = roxmltree::Document::parse(&svg).unwrap();
        assert!(document.descendants().any(|it| it.text() == Some(r#""]; x -> y </text>&amp;\u{1b}[2J\n�\"#)));
    }
}

#[test]
fn tangled_graphs_are_tidy() {
    let mut random = fastrand::Rng::with_seed(1);
    for blocks in (1..60).step_by(3) {
        let mut block = |index| {
            let [a, b, c, d] = [0; 4].map(|_| random.usize(..blocks));
            let end = match random.u8(..4) {
                0 => format!("OpBranch %b{a}"),
                1 => format!("OpLoopMerge %b{a} %b{b} None OpBranchConditional %true %b{c} %b{d}"),
                2 => format!("OpSelectionMerge %b{a} None OpSwitch %one %b{b} 1 %b{c} 2 %b{d}"),
                _ => "OpNop OpNop OpReturn".to_owned(),
            };
            format!("%b{index} = OpLabel {end}\n")
        };
        let body: String = (0..blocks).map(&mut block).collect();
        let module = compute("", "", &format!("OpBranch %b0 {body} %last = OpLabel"), "");
        assert_eq!(assert_tidy(&draw(&module, "--format svg")), blocks + 2);
    }
}

#[test]
fn many_exits_share_an_arrow_and_deep_nesting_is_refused() {
    let exits: String = (0..5000).map(|n| format!("OpBranchConditional %true %end %b{n} %b{n} = OpLabel\n")).collect();
    let svg = draw(&compute("", "", &format!("{exits} OpBranch %end %end = OpLabel"), ""), "--format svg");
    assert!(svg.matches("<path").count() < 4 * 5000);

    let open = |n| format!("OpSelectionMerge %m{n} None OpBranchConditional %true %b{n} %m{n} %b{n} = OpLabel\n");
    let close = |n| format!("OpBranch %m{n} %m{n} = OpLabel\n");
    let nest = compute("", "", &(0..400).map(open).chain((0..400).rev().map(close)).collect::<String>(), "");
    Sandbox::new().write("in", &nest).run("graph in --format svg").fails(1, &["limit of 250000", "--format dot"]);
    assert_eq!(arrows(&draw(&nest, "")).len(), 4 * 400);
}
