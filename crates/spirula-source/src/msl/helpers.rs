//! Small functions and types that stand in for what Metal lacks. Most are templates, so each is written once.

use super::Printer;
use crate::print::prelude::*;

/// A name, after `spirula_`, and a definition, in which `@` is the name and `$` starts a template over `T`.
pub(super) type Helper = (&'static str, &'static str);

pub(super) const PADDED: Helper =
    ("padded", "template <typename T, int N>\nstruct @ {\n    T spirula_value;\n    uchar padding[N];\n};");
/// A resource can only lie in a buffer as the member of a struct.
pub(super) const DESCRIPTOR: Helper = ("descriptor", "$struct @ {\n    T spirula_value;\n};");
pub(super) const MODULO: Helper = ("mod", "$T @(T x, T y) { return x - y * floor(x / y); }");
pub(super) const RADIANS: Helper = ("radians", "$T @(T x) { return x * T(0.017453292f); }");
pub(super) const DEGREES: Helper = ("degrees", "$T @(T x) { return x * T(57.29578f); }");
pub(super) const SIGN: Helper = ("sign", "$T @(T x) { return clamp(x, T(-1), T(1)); }");
pub(super) const LOWEST_BIT: Helper = ("lowest_bit", "$T @(T x) { return select(ctz(x), T(-1), x == T(0)); }");
pub(super) const HIGHEST_BIT: Helper = ("highest_bit", "$T @(T x) { return clz(T(0)) - T(1) - clz(x); }");
pub(super) const HIGHEST_SIGNED_BIT: Helper =
    ("highest_signed_bit", "$T @(T x) { return clz(T(0)) - T(1) - clz(select(x, T(~x), x < T(0))); }");
pub(super) const DISTANCE: Helper = ("distance", "$T @(T x, T y) { return abs(x - y); }");
pub(super) const FACE_FORWARD: Helper = ("faceforward", "$T @(T n, T i, T r) { return r * i < T(0) ? n : -n; }");
pub(super) const REFLECT: Helper = ("reflect", "$T @(T i, T n) { return i - T(2) * n * i * n; }");
pub(super) const REFRACT: Helper = (
    "refract",
    "$T @(T i, T n, T eta) {\n    T k = T(1) - eta * eta * (T(1) - n * i * n * i);\n    \
     return k < T(0) ? T(0) : eta * i - (eta * n * i + sqrt(k)) * n;\n}",
);
pub(super) const SUM: Helper = (
    "sum",
    "template <typename T, int N, typename V>\nT @(V x) {\n    T sum = x[0];\n    \
     for (int i = 1; i < N; i++) sum += x[i];\n    return sum;\n}",
);
pub(super) const COMPARE_EXCHANGE: Helper = (
    "compare_exchange",
    "template <typename P, typename T>\nT @(P object, T value, T expected) {\n    T old = expected;\n    \
     while (!atomic_compare_exchange_weak_explicit(object, &old, value, memory_order_relaxed, memory_order_relaxed) \
     && old == expected) {}\n    return old;\n}",
);
pub(super) const TEXEL_EXCHANGE: Helper = (
    "texel_exchange",
    "template <typename I, typename T, typename... C>\nT @(I image, T value, T expected, C... at) {\n    \
     T old = expected;\n    while (!image.atomic_compare_exchange_weak(at..., &old, value) && old.x == expected.x) {}\n    \
     return old;\n}",
);
pub(super) const FENCED: Helper = ("fenced", "$T @(T image) {\n    image.fence();\n    return image;\n}");
pub(super) const LAYER: Helper = ("layer", "inline uint @(float layer) { return uint(max(rint(layer), 0.0f)); }");
pub(super) const SPARSE: Helper = (
    "sparse",
    "template <typename S, typename C, typename T, typename R>\nS @(R color) { return S{C(color.resident()), T(color.value())}; }",
);
pub(super) const BALLOT: Helper = (
    "ballot",
    "inline uint4 @(bool vote) { return uint4(as_type<uint2>(ulong(simd_vote::vote_t(simd_ballot(vote)))), 0u, 0u); }",
);
pub(super) const LANES_BELOW: Helper =
    ("lanes_below", "inline ulong @(uint lane) { return lane < 64u ? (1ul << lane) - 1ul : ~0ul; }");
pub(super) const ALL_EQUAL: Helper =
    ("all_equal", "$bool @(T x) { return simd_all(all(x == simd_broadcast_first(x))); }");

/// Combines the active threads of a cluster of `size` that lie below `end`, one by one.
macro_rules! fold {
    ($name:literal, $combined:literal) => {
        (
            concat!("fold_", $name),
            concat!(
                "$T @(T x, T all, uint lane, uint size, uint end) {
    ulong active = ulong(simd_vote::vote_t(simd_active_threads_mask()));
    for (uint step = 0u; step < size; step++) {
        uint other = (lane & ~(size - 1u)) + step;
        T next = simd_shuffle(x, ushort(other));
        if (other < end && (active >> other & 1ul) != 0ul) all = ",
                $combined,
                ";\n    }\n    return all;\n}"
            ),
        )
    };
}
pub(super) const FOLDS: [Helper; 7] = [
    fold!("sum", "all + next"),
    fold!("product", "T(1u * all * next)"),
    fold!("min", "min(all, next)"),
    fold!("max", "max(all, next)"),
    fold!("and", "all & next"),
    fold!("or", "all | next"),
    fold!("xor", "all ^ next"),
];

pub(super) const RAY_PARAMETERS: Helper = (
    "ray_parameters",
    "inline raytracing::intersection_params @(uint flags) {
    raytracing::intersection_params chosen;
    if (flags & 1u) chosen.force_opacity(raytracing::forced_opacity::opaque);
    if (flags & 2u) chosen.force_opacity(raytracing::forced_opacity::non_opaque);
    if (flags & 4u) chosen.accept_any_intersection(true);
    if (flags & 16u) chosen.set_triangle_cull_mode(raytracing::triangle_cull_mode::back);
    if (flags & 32u) chosen.set_triangle_cull_mode(raytracing::triangle_cull_mode::front);
    if (flags & 64u) chosen.set_opacity_cull_mode(raytracing::opacity_cull_mode::opaque);
    if (flags & 128u) chosen.set_opacity_cull_mode(raytracing::opacity_cull_mode::non_opaque);
    if (flags & 256u) chosen.set_geometry_cull_mode(raytracing::geometry_cull_mode::triangle);
    if (flags & 512u) chosen.set_geometry_cull_mode(raytracing::geometry_cull_mode::bounding_box);
    return chosen;
}",
);
pub(super) const HIT_KIND: Helper = (
    "hit_kind",
    "inline uint @(raytracing::intersection_type kind) {\n    \
     if (kind == raytracing::intersection_type::none) return 0u;\n    \
     return kind == raytracing::intersection_type::triangle ? 1u : 2u;\n}",
);

impl Printer<'_> {
    /// Writes a helper's name, and has it defined.
    pub(super) fn helper(&mut self, helper: Helper) {
        if self.state.helpers.iter().all(|it| it.0 != helper.0) {
            self.state.helpers.push(helper);
        }
        self.put_all(["spirula_", helper.0]);
    }

    pub(super) fn define_helpers(&mut self) {
        for (name, definition) in std::mem::take(&mut self.state.helpers) {
            let (template, definition) =
                definition.strip_prefix('$').map_or(("", definition), |rest| ("template <typename T>\n", rest));
            let (before, after) = definition.split_once('@').unwrap_or_default();
            self.put_all([template, before, "spirula_", name, after, "\n\n"]);
        }
    }
}
