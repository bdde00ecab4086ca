//! The differential runner catches a planted wrong operator, in each stage and through each kind of input and output.
//!
//! A probe's `@` is `+` in the original and `-` in the faulty copy. Its right side reads the input, so the two differ
//! only if data reaches that input and the output is observed. A probe in `undefined/` has no one right result, and
//! the runner must say so. One in `open/` has none where it differs, and one in `beside/` has a fault next to such a number.

use anyhow::{Result, anyhow};

use crate::conform::context::Context;
use crate::conform::runner::{Data, Reference};
use crate::conform::suite::{Fault, Group, Outcome, Suite, Verdict, miss};
use crate::conform::worker::job::Stage;

pub(super) const SUITE: Suite = Suite {
    name: "runner",
    run,
    groups: &[
        Group::new("vertex/", 1),
        Group::new("fragment/", 1),
        Group::new("compute/", 1),
        Group::new("undefined/", 1),
        Group::new("open/", 5),
        Group::new("beside/", 5),
    ],
};

const HEADER: &str = "#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
";

/// A name, a declaration, and a float read from it. Each is tried in every stage.
#[rustfmt::skip]
const RESOURCES: &[(&str, &str, &str)] = &[
    ("uniform-buffer", "layout(set = 2, binding = 5, row_major) uniform U { int n; mat3x2 m[2]; };", "m[1][2].y * n"),
    ("storage-buffer", "layout(binding = 1) buffer B { float16_t h; uint8_t b; double d[]; };", "float(h * b * d[9])"),
    ("push-constants", "layout(push_constant) uniform P { layout(offset = 100) float f; };", "f"),
    ("device-address", "layout(buffer_reference) buffer R; layout(buffer_reference) buffer R { R next; float f; }; layout(push_constant) uniform P { R r; };", "r.next.f"),
    ("specialization", "layout(constant_id = 3) const int N = 0;", "N"),
    ("buffer-array", "layout(binding = 1) uniform U { float f; } u[3];", "(u[2].f - u[1].f)"),
    ("runtime-array", "layout(binding = 1) uniform sampler2D s[]; layout(push_constant) uniform P { uint i; };", "texture(s[i], vec2(0.3)).x"),
    ("separate-sampler", "layout(binding = 1) uniform texture2D t; layout(binding = 2) uniform sampler s;", "texture(sampler2D(t, s), vec2(0.3)).w"),
    ("1d-array", "layout(binding = 1) uniform isampler1DArray s;", "texture(s, vec2(0.3, 2)).x"),
    ("2d-level", "layout(binding = 1) uniform sampler2D s;", "(textureLod(s, vec2(0.3), 2).x - textureLod(s, vec2(0.3), 1).x)"),
    ("3d", "layout(binding = 1) uniform usampler3D s;", "float(texture(s, vec3(0.7)).z)"),
    ("cube-array", "layout(binding = 1) uniform samplerCubeArray s;", "texture(s, vec4(1, 0.2, 0.3, 2)).y"),
    ("multisampled", "layout(binding = 1) uniform sampler2DMS s;", "(texelFetch(s, ivec2(1), 3).x - texelFetch(s, ivec2(1), 2).x)"),
    ("depth", "layout(binding = 1) uniform sampler2DShadow s; float f(sampler2DShadow p) { return texture(p, vec3(0.3)); }", "f(s)"),
    ("storage-image", "layout(binding = 1, rgba8) uniform image2DArray i;", "imageLoad(i, ivec3(2)).y"),
    ("texel-buffer", "layout(binding = 1) uniform samplerBuffer s;", "texelFetch(s, 7).z"),
    ("sine-and-division", "layout(binding = 1) uniform U { float f; ivec4 n; };", "sin(f) * dot(vec4(12 / n), cos(vec4(f)))"),
];

/// A stage's folder, the declaration of its output, and that output.
const STAGES: [(Stage, &str, &str, &str); 3] = [
    (Stage::Vertex, "vertex", "", "gl_Position.y"),
    (Stage::Fragment, "fragment", "layout(location = 0) out float color;", "color"),
    (Stage::Compute, "compute", "layout(binding = 0) buffer Out { float result; };", "result"),
];

/// A name, declarations and a body.
#[rustfmt::skip]
const STAGE_PROBES: &[(Stage, &str, &str, &str)] = &[
    (Stage::Vertex, "vertex/matrix-attribute", "layout(location = 2) in mat3 m; layout(location = 7) out vec2 o[2];", "o[0] = vec2(1); o[1] = vec2(1, 1 @ m[2].z);"),
    (Stage::Vertex, "vertex/integer-block", "layout(location = 0) in ivec2 a; layout(location = 1) out B { vec3 v; flat int i; };", "v = vec3(1); i = 9 @ a.y;"),
    (Stage::Vertex, "vertex/component", "layout(location = 1, component = 3) out float o;", "o = 1 @ gl_InstanceIndex;"),
    (Stage::Vertex, "vertex/point-size", "", "gl_PointSize = 99 @ gl_VertexIndex;"),
    (Stage::Vertex, "vertex/clip-distance", "", "gl_ClipDistance[0] = 1; gl_ClipDistance[1] = 99 @ gl_VertexIndex;"),
    (Stage::Fragment, "fragment/varyings", "layout(location = 3) in mat2 m; layout(location = 0) flat in uint u; layout(location = 2) out uvec2 o;", "o = uvec2(1, 99 @ u * uint(m[1].y * 9));"),
    (Stage::Fragment, "fragment/derivative", "layout(location = 0) in float f; layout(location = 0) out float o;", "o = 1 @ dFdy(f);"),
    (Stage::Fragment, "fragment/back-face", "layout(location = 0) out int o;", "o = 1 @ int(!gl_FrontFacing);"),
    (Stage::Fragment, "fragment/front-face", "layout(location = 0) out int o;", "o = 1 @ int(gl_FrontFacing);"),
    (Stage::Fragment, "fragment/discard", "layout(location = 0) out float o;", "if (4 @ gl_FragCoord.x < 2) discard; o = 7;"),
    (Stage::Fragment, "fragment/frag-depth", "", "gl_FragDepth = 0.5 @ gl_FragCoord.z / 4;"),
    (Stage::Fragment, "fragment/second-source", "layout(location = 0) out vec4 a; layout(location = 0, index = 1) out vec4 b;", "a = vec4(1); b = vec4(1 @ 0.5);"),
    (Stage::Fragment, "fragment/input-attachment", "layout(binding = 0, input_attachment_index = 1) uniform subpassInput s; layout(location = 0) out vec4 o;", "o = 1 @ subpassLoad(s);"),
    (Stage::Fragment, "fragment/buffer-store", "layout(binding = 0) buffer B { int n; };", "atomicAdd(n, 3 @ 1);"),
    (Stage::Compute, "compute/one-bit", "layout(binding = 0) buffer B { uint n; };", "n = 0x3f800001u @ 1;"),
    (Stage::Compute, "compute/wide-integers", "layout(binding = 0) buffer B { uint a, b; };", "b = 9 @ (a / 65536);"),
    (Stage::Compute, "compute/shared-memory", "layout(local_size_x = 16) in; shared uint s[16]; layout(binding = 0) buffer B { uint w[]; };", "s[gl_LocalInvocationIndex] = gl_WorkGroupID.y; barrier(); w[gl_GlobalInvocationID.x] = 9 @ s[15];"),
    (Stage::Compute, "compute/image-store", "layout(binding = 0, rg16f) uniform image3D i;", "imageStore(i, ivec3(3), vec4(2, 2 @ 0.125, 0, 0));"),
    (Stage::Compute, "compute/texel-store", "layout(binding = 0, r32i) uniform iimageBuffer i;", "imageAtomicAdd(i, 5, 2 @ 1);"),
    (Stage::Compute, "compute/only-in-a-round-without-zeros", "layout(binding = 0) buffer B { int q, n[32]; };", "int least = 9; for (int i = 0; i < 32; i++) least = min(least, n[i]); q = 12 / least @ int(least > 0);"),
    (Stage::Compute, "undefined/zero-divisor", "layout(binding = 0) buffer B { uint q, n; };", "q = 12 / (n / 65536) @ 1;"),
    (Stage::Fragment, "undefined/magnified-sine", "layout(location = 0) in float f; layout(location = 0) out float o;", "o = fract(sin(f) * 43758.5) @ 1;"),
];

/// A name, a float with no one right value, and what `@` adds to it. `p` is a vector of four floats from 1 to 2, and
/// `n` is 4 or more.
#[rustfmt::skip]
const OPEN: &[(&str, &str, &str)] = &[
    ("unset", "float(unset + n)", "1"),
    ("lane", "(p + 1)[n]", "1"),
    ("nan-extreme", "max(uintBitsToFloat(0x7fc00000 + n), p.x)", "1"),
    ("domain", "float(sqrt(-p.x) > 80)", "1"),
    ("rounding", "clamp(8192 / p.x - 8192 / (p.x + n / 65536), -1, 1)", "0.0001"),
];

struct Probe {
    name: String,
    stage: Stage,
    source: String,
}

fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let probe = |stage, name, declarations: &str, body: &str| Probe {
        name,
        stage,
        source: format!("{HEADER}{declarations}\nvoid main() {{ {body} }}\n"),
    };
    let mut probes: Vec<_> = STAGE_PROBES.iter().map(|it| probe(it.0, it.1.to_owned(), it.2, it.3)).collect();
    for (stage, folder, declaration, output) in STAGES {
        probes.extend(RESOURCES.iter().map(|(name, resource, read)| {
            probe(
                stage,
                format!("{folder}/{name}"),
                &format!("{declaration} {resource}"),
                &format!("{output} = 9 @ {read};"),
            )
        }));
    }
    for (name, open, change) in OPEN {
        let declarations = "layout(binding = 0) buffer B { vec2 o; vec4 given; uint count; }; uint unset;";
        for (folder, other) in [("open", "1"), ("beside", "9 @ 1")] {
            let body =
                format!("vec4 p = 1 + abs(given) / 4; uint n = count + 4; o = vec2({open} @ {change}, {other});");
            probes.push(probe(Stage::Compute, format!("{folder}/{name}"), declarations, &body));
        }
    }
    context.check(&probes, |probe| probe.name.clone(), |probe| check(context, probe))
}

fn check(context: &Context<'_>, probe: &Probe) -> Verdict {
    let compile = |operator| {
        let module = context.checkers.compile_glsl(probe.stage, &probe.source.replace('@', operator))?;
        module.map_err(|log| anyhow!("the probe does not compile: {log}"))
    };
    let data = if probe.name.ends_with("wide-integers") { Data::AnyIntegers } else { Data::Tame };
    let reference = Reference::new(context.checkers, &compile("+")?, data)?;
    // Other code for the same result, so that a runner that always cries wolf fails too.
    reference.compare(&compile("- -")?)?;
    let expected = match probe.name.split('/').next() {
        Some("undefined") => "original undefined",
        Some("open") => "original open in part",
        _ => "differs",
    };
    match reference.compare(&compile("-")?) {
        Err(Fault::Miss(caught)) if caught.kind == expected => Ok(()),
        Ok(()) => Err(miss("not caught", "")),
        other => other,
    }
}
