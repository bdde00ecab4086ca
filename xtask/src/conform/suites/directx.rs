//! For each kind of resource, DXC gives our HLSL declaration our properties and our record, and LLVM takes our type.

use anyhow::Result;
use spirula::directx::{Access, Binding, Contents, Family, Handle, Kind, Normalization, Resource, SamplerType};

use crate::conform::context::Context;
use crate::conform::suite::{Group, Outcome, Suite, Verdict, miss};
use crate::conform::worker::dxc::Request;

pub(super) const SUITE: Suite =
    Suite { name: "directx", run, groups: &[Group::new("dxc/", 54), Group::new("llvm/", 56)] };

/// A struct in HLSL and in LLVM.
const ELEMENT: (&str, &str) = ("struct Element { float3 a; float b; double c; };", "{ <3 x float>, float, double }");

fn resources() -> Result<Vec<Resource>> {
    let accesses = [Access::Read, Access::Write, Access::Ordered];
    let typed = |kind, texel, is_signed, access| Handle::typed(kind, texel, is_signed, access).ok().map(Resource::new);
    let mut all = Vec::new();
    for (&kind, access) in Kind::ALL.iter().flat_map(|kind| accesses.map(|access| (kind, access))) {
        all.extend(typed(kind, Contents::Float(32).times(4), false, access));
    }
    for (bits, lanes, is_signed) in
        [(16, 4, true), (16, 1, false), (32, 3, true), (32, 1, false), (64, 1, true), (64, 1, false)]
    {
        all.extend(typed(Kind::Texture2D, Contents::Int(bits).times(lanes), is_signed, Access::Write));
    }
    for (bits, normalization) in [
        (16, None),
        (64, None),
        (16, Some(Normalization::Snorm)),
        (32, Some(Normalization::Snorm)),
        (32, Some(Normalization::Unorm)),
    ] {
        all.extend(typed(Kind::TypedBuffer, Contents::Float(bits).times(2), false, Access::Write));
        all.last_mut().into_iter().for_each(|it| it.normalization = normalization);
    }
    let mut handles = vec![
        Handle::constants(24),
        Handle::acceleration_structure(),
        Handle::sampler(SamplerType::Default),
        Handle::sampler(SamplerType::Comparison),
    ];
    handles.extend(accesses.map(Handle::bytes));
    handles.push(Handle::new(Family::MsTexture, Some(Contents::Float(32)), &[0, 8, 0, Kind::Texture2DMS as u32])?);
    for integers in [[0, 17], [1, 17], [0, 18], [1, 18]] {
        handles.push(Handle::new(Family::FeedbackTexture, None, &integers)?);
    }
    for integers in ["0, 0", "1, 1", "1, 0"] {
        handles.push(format!("target(\"dx.RawBuffer\", {}, {integers})", ELEMENT.1).parse()?);
    }
    all.extend(handles.into_iter().map(Resource::new));
    for flags in [(true, false), (false, true)] {
        let mut resource = all[all.len() - 1].clone();
        (resource.is_coherent, resource.has_counter) = flags;
        all.push(resource);
    }
    for mut resource in [all[1].clone(), Resource::new(Handle::bytes(Access::Write))] {
        resource.is_coherent = true;
        all.push(resource);
    }
    Ok(all)
}

fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let mut bindings: Vec<_> = resources()?.into_iter().map(|resource| Binding::new("r", resource, 7, 3)).collect();
    for count in [Some(5), None] {
        bindings.push(bindings[0].clone());
        bindings.last_mut().into_iter().for_each(|it| it.count = count);
    }
    context.check_each(&bindings, |binding, items| {
        let name = format!(
            "{}{}{}",
            binding.resource.hlsl("Element"),
            dimension(binding),
            if binding.resource.has_counter { " with a counter" } else { "" }
        );
        items.check(format!("dxc/{name}"), || check_with_dxc(context, binding))?;
        items.check(format!("llvm/{name}"), || {
            let handle = &binding.resource.handle;
            if handle.to_string().parse().as_ref() != Ok(handle) {
                return Err(miss("differs", "the spelling does not parse to the same type"));
            }
            let text = format!(
                "%holder = type {{ {handle} }}\n@r = external global %holder\n!dx.resources = !{{!0}}\n!0 = {}\n",
                binding.record(0)
            );
            context.checkers.assemble_llvm(&text)?.map(drop).map_err(|log| miss("rejected", log))
        })
    })
}

fn dimension(binding: &Binding) -> String {
    binding.count.map_or("[]".to_owned(), |count| if count == 1 { String::new() } else { format!("[{count}]") })
}

/// Statements that use the resource, which is `r`, and leave a number in `x`.
fn usage(resource: &Resource) -> &'static str {
    use Kind as K;
    match resource.handle.dimension() {
        _ if resource.has_counter => "x = r.IncrementCounter();",
        K::Texture1D | K::TypedBuffer | K::RawBuffer => "r.GetDimensions(x);",
        K::Texture1DArray | K::Texture2D | K::TextureCube | K::StructuredBuffer => "r.GetDimensions(x, y);",
        K::Texture2DMSArray => "r.GetDimensions(x, y, z, w);",
        K::CBuffer => "x = r.b;",
        K::Sampler if resource.handle.sampler_type() == Some(SamplerType::Default) => "x = t.Sample(r, p.xy);",
        K::Sampler => "x = t.SampleCmp(r, p.xy, p.z);",
        K::RTAccelerationStructure => "RayQuery<0> q; q.TraceRayInline(r, 0, 1, (RayDesc)0); x = q.Proceed();",
        K::FeedbackTexture2D => "r.WriteSamplerFeedback(t, s, p.xy);",
        K::FeedbackTexture2DArray => "r.WriteSamplerFeedback(a, s, p.xyz);",
        _ => "r.GetDimensions(x, y, z);",
    }
}

fn check_with_dxc(context: &Context<'_>, binding: &Binding) -> Verdict {
    let (resource, dimension) = (&binding.resource, dimension(binding));
    let source = format!(
        "{}\n{} r{dimension} : register({}3, space7);\nTexture2D<float> t; Texture2DArray<float> a; SamplerState s;\n\
         uint main(float4 p : SV_Position) : SV_Target {{ uint x = 0, y, z, w; {} return x; }}",
        ELEMENT.0,
        resource.hlsl("Element"),
        resource.handle.class().letter(),
        usage(resource).replacen("r.Get", if dimension.is_empty() { "r.Get" } else { "r[1].Get" }, 1),
    );
    let request = Request { source, arguments: "-T ps_6_7 -enable-16bit-types".to_owned(), disassemble: true };
    let text = context.checkers.compile_hlsl(&request)?.map_err(|log| miss("does not compile", log))?;
    let text = String::from_utf8_lossy(&text);
    let [first, second] = resource.properties();
    let annotations: Vec<_> = text
        .lines()
        .filter_map(|line| line.split_once("%dx.types.ResourceProperties { ")?.1.split_once(" }"))
        .map(|it| it.0)
        .collect();
    if !annotations.contains(&format!("i32 {first}, i32 {second}").as_str()) {
        return Err(miss("differs", format_args!("the properties {first}, {second} are none of {annotations:?}")));
    }
    let place = "i32 7, i32 3, ";
    let after_name = |record: &str| record.split_once(place).map(|it| it.1.to_owned());
    let theirs = text
        .lines()
        .filter(|line| line.starts_with('!') && line.contains("undef, !\""))
        .find_map(after_name)
        .unwrap_or_default();
    // Their tags are a node of their own.
    let (start, last) = theirs.trim_end_matches('}').rsplit_once(' ').unwrap_or_default();
    let tags = text.lines().find_map(|line| line.strip_prefix(last)?.strip_prefix(" = ")).unwrap_or(last);
    let (ours, theirs) = (after_name(&binding.record(0).to_string()).unwrap_or_default(), format!("{start} {tags}}}"));
    if ours == theirs {
        Ok(())
    } else {
        Err(miss("differs", format_args!("the record ends in {ours}, and DXC's in {theirs}")))
    }
}
