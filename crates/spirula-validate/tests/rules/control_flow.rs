use crate::support::{Case, kernel, shader};

/// Blocks in short: `a: if m, b c` is a header with the merge block `m` and the targets `b` and `c`, and
/// `a: loop m k, b` one with the continue target `k`. `switch m, default b c` has a default, and no target returns.
/// The first block is `a`, and an empty block `end` comes last.
fn blocks(case: &Case, text: &str) -> Case {
    let mut body = "OpBranch %a".to_owned();
    for block in text.split(';') {
        let (label, rest) = block.split_once(':').unwrap();
        let (merge, targets) = rest.split_once(',').unwrap_or(("", rest));
        let (merge, targets) = (Vec::from_iter(merge.split_whitespace()), Vec::from_iter(targets.split_whitespace()));
        body += &format!("\n%{} = OpLabel ", label.trim());
        body += &match merge[..] {
            ["loop", merge, target] => format!("OpLoopMerge %{merge} %{target} None "),
            ["if" | "switch", merge] => format!("OpSelectionMerge %{merge} None "),
            _ => String::new(),
        };
        body += &match targets[..] {
            [default, ref cases @ ..] if merge.first() == Some(&"switch") => {
                let cases = cases.iter().enumerate().map(|(value, case)| format!(" {value} %{case}"));
                format!("OpSwitch %uint_0 %{default}{}", String::from_iter(cases))
            }
            [target] => format!("OpBranch %{target}"),
            [yes, no] => format!("OpBranchConditional %true %{yes} %{no}"),
            _ => "OpReturn".into(),
        };
    }
    case.body(&format!("{body} %end = OpLabel"))
}

fn flow(text: &str) -> Case {
    blocks(&shader("spv1.3", "Vertex"), text)
}

#[test]
fn every_structured_exit_is_valid() {
    flow("a: if end, b c; b: end; c: end").valid();
    flow("a: loop end a, a end").valid();
    flow("a: loop end k, b; b: c end; c: d k; d: if m, e f; e: end; f: k; m: k; k: a end").valid();
    flow("a: loop end k, b; b: switch m, c d e; c: end; d: if n, f m; f: k; n: e; e: m; m: k; k: a").valid();
    flow("a: loop end k, k; k: if m, b m; b: m; m: a").valid();
    flow("a: switch end, b c d; c: b; b: d; d: end").valid();
}

#[test]
fn other_exits_and_entries_are_refused() {
    for text in [
        "a: if end, b end; b: if m, c m; c: end; m: end",
        "a: loop end k, b; b: loop m j, c; c: end j; j: b; m: k; k: a",
        "a: switch end, b; b: switch m, c; c: end; m: end",
        "a: switch end, b c; b: d; c: d; d: end",
        "a: loop end k, k; k: end j; j: a",
    ] {
        assert_ne!(flow(text).faults(), [], "{text}");
    }
    flow("a: switch end, b c; b: d; c: d; d: end").refused("cfg.unstructured-branch");
    flow("a: if end, b end; b: if m, c m; c: end; m: end").refused("cfg.unstructured-branch");
    flow("a: loop end k, k; k: if m, b m; b: ; m: a").refused("cfg.continue-construct");
    flow("a: loop end a, b; b: a").refused("cfg.continue-construct");
    flow("a: if end, b m; b: if m, c m; c: m; m: end").refused("cfg.header-dominance");
    flow("a: if end, b end; b: if end, c end; c: end").refused("cfg.shared-merge");
}

#[test]
fn a_loop_has_one_back_edge_and_nothing_else_has_any() {
    flow("a: b; b: a").refused("cfg.back-edge");
    flow("a: loop end k, k; k: end").refused("cfg.back-edge");
    flow("a: loop end k, b; b: a k; k: a").refused("cfg.back-edge");
    flow("a: end; b: b").refused("cfg.back-edge");
}

#[test]
fn only_shaders_must_be_structured() {
    let text = "a: b c; b: c end; c: b";
    blocks(&kernel("spv1.3"), text).valid();
    flow("a: b c; b: end; c: end").refused("cfg.missing-merge");
    shader("spv1.3", "Vertex").body("OpSwitch %uint_0 %end  %end = OpLabel").refused("cfg.missing-merge");
}

#[test]
fn a_case_falls_only_to_the_next() {
    flow("a: switch end, end b c; b: c; c: end").valid();
    flow("a: switch end, end c b; b: c; c: end").refused("cfg.fallthrough");
    flow("a: switch end, end b c d; b: d; c: d; d: end").refused("cfg.fallthrough");
    flow("a: switch end, end b c d; b: c d; c: end; d: end").refused("cfg.fallthrough");
}

#[test]
fn targets_are_labels_in_order() {
    flow("a: c; b: end; c: b").refused("cfg.block-order");
    flow("a: entry").refused("cfg.entry-target");
    flow("a: uint_0").refused("cfg.not-a-label");
    let other = "%f = OpFunction %void None %main_type  %there = OpLabel  OpReturn  OpFunctionEnd";
    flow("a: there").function(other).refused("cfg.other-function");
}

#[test]
fn values_dominate_their_uses_and_phis_match_their_edges() {
    let diamond = shader("spv1.3", "Vertex").body(
        "OpSelectionMerge %m None  OpBranchConditional %true %a %m
        %a = OpLabel  %x = OpNot %uint %uint_0  OpBranch %m  %m = OpLabel",
    );
    diamond.body("%p = OpPhi %uint %x %a %uint_0 %entry").valid();
    diamond.body("%y = OpNot %uint %x").refused("cfg.dominance");
    diamond.body("%p = OpPhi %uint %x %a %x %entry").refused("cfg.dominance");
    diamond.body("%p = OpPhi %uint %x %a").refused("phi.parents");
    diamond.body("%p = OpPhi %uint %x %a %x %a").refused("phi.parents");
    diamond.body("%p = OpPhi %uint %x %a %x %m").refused("phi.parents");
    diamond.body("%p = OpPhi %uint %x %a %int_0 %entry").refused("phi.value-type");
    diamond.body("%p = OpPhi %void %x %a %x %entry").refused("phi.result-type");
    diamond.body("OpNop  %p = OpPhi %uint %x %a %uint_0 %entry").refused("cfg.place-in-block");
    let other = "%f = OpFunction %void None %main_type  %l = OpLabel  %y = OpNot %uint %x  OpReturn  OpFunctionEnd";
    diamond.function(other).refused("cfg.other-function");
}

#[test]
fn branches_and_returns_have_fitting_operands() {
    let case = shader("spv1.6", "Vertex");
    let branch =
        |text: &str| case.body(&format!("OpSelectionMerge %m None  {text}  %a = OpLabel  OpBranch %m  %m = OpLabel"));
    branch("OpBranchConditional %true %a %m 1 2").valid();
    branch("OpBranchConditional %true %a %m 1").refused("cfg.branch-weights");
    branch("OpBranchConditional %uint_1 %a %m").refused("cfg.condition");
    branch("OpBranchConditional %true %a %a").refused("cfg.same-targets");
    branch("OpSwitch %float_1 %a").refused("cfg.selector");
    branch("OpBranch %a").refused("cfg.place-in-block");
    branch("OpSwitch %uint_1 %m 1 %a 2 %a")
        .options(|it| it.limits.switch_branches = 1)
        .refused("limit.switch-branches");
    let spin =
        |merge: &str| case.body(&format!("OpBranch %a  %a = OpLabel  OpLoopMerge {merge}  OpBranch %a  %m = OpLabel"));
    spin("%m %a MinIterations|IterationMultiple 0 2").valid();
    spin("%m %a MinIterations|IterationMultiple 2 0").refused("cfg.loop-control");
    spin("%m %a Unroll|DontUnroll").refused("cfg.loop-control");
    spin("%m %m None").refused("cfg.loop-merge");
    case.body("OpReturnValue %uint_0  %a = OpLabel").refused("cfg.return");
    let case = case.declare("%gives = OpTypeFunction %uint");
    let function =
        |end: &str| case.function(&format!("%f = OpFunction %uint None %gives  %l = OpLabel  {end}  OpFunctionEnd"));
    function("OpReturnValue %uint_0").valid();
    function("OpReturnValue %int_0").refused("cfg.return");
    function("OpReturn").refused("cfg.return");
    kernel("spv1.3").body("OpLifetimeStart %uint_0 0").refused("cfg.lifetime");
}

#[test]
fn maximal_reconvergence_allows_no_early_join() {
    let text = "a: if end, b c; b: d; c: d; d: end";
    flow(text).valid();
    let case = shader("spv1.3", "Vertex").extension("SPV_KHR_maximal_reconvergence").mode("MaximallyReconvergesKHR");
    blocks(&case, text).refused("cfg.maximal-reconvergence");
    blocks(&case, "a: if end, b c; b: end; c: end").valid();
}

#[test]
fn nesting_has_a_limit_and_needs_no_stack() {
    let nested = |depth: u32| {
        let headers = (0..depth).map(|it| format!("h{it}: if m{it}, h{} m{it};", it + 1));
        let merges = (1..depth).rev().map(|it| format!("m{it}: m{};", it - 1));
        flow(&format!(
            "a: h0; {} h{depth}: m{}; {} m0: end",
            String::from_iter(headers),
            depth - 1,
            String::from_iter(merges)
        ))
    };
    nested(1023).valid();
    nested(1024).refused("limit.nesting");
    nested(50_000).options(|options| options.limits.control_flow_nesting_depth = u32::MAX).valid();
}
