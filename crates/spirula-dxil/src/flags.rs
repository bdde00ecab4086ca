//! What a shader asks of the device. The validator works this out too, and takes nothing else.

use spirula_directx::{Class, Kind};

use crate::Stage;
use crate::code::{Binary, Cast, Code, Dx, Id, Op, Ty};
use crate::resources::Declared;
use crate::signature::{Meaning, Signatures};

bitflags::bitflags! {
    /// With the bits of the entry point's metadata.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Flags: u64 {
        const NO_OPTIMIZATION = 1;
        const DOUBLES = 1 << 2;
        const EARLY_TESTS = 1 << 3;
        const RAW_BUFFERS = 1 << 4;
        const LOW_PRECISION = 1 << 5;
        const MORE_DOUBLES = 1 << 6;
        const LAYER_BEFORE_GEOMETRY = 1 << 9;
        const STENCIL = 1 << 11;
        const TILED = 1 << 12;
        const MORE_LOAD_FORMATS = 1 << 13;
        const MANY_UAVS = 1 << 15;
        const UAVS_IN_ANY_STAGE = 1 << 16;
        const ORDERED_VIEWS = 1 << 18;
        const WAVES = 1 << 19;
        const LONG_INTEGERS = 1 << 20;
        const VIEW = 1 << 21;
        const BARYCENTRICS = 1 << 22;
        const NATIVE_16_BITS = 1 << 23;
        const SHADING_RATE = 1 << 24;
        const RAY_QUERIES = 1 << 25;
        const WIDE_TYPED_ATOMICS = 1 << 27;
        const WIDE_SHARED_ATOMICS = 1 << 28;
        const NO_ALIASING = 1 << 33;
        const ADVANCED_TEXTURES = 1 << 34;
        const WRITABLE_SAMPLES = 1 << 35;
        const COMPARISON_GRADIENTS = 1 << 37;
    }
}

/// The bit that each has in the container's part `SFI0`.
const FEATURES: [(Flags, u32); 21] = [
    (Flags::DOUBLES, 0),
    (Flags::UAVS_IN_ANY_STAGE, 2),
    (Flags::MANY_UAVS, 3),
    (Flags::MORE_DOUBLES, 5),
    (Flags::TILED, 8),
    (Flags::STENCIL, 9),
    (Flags::MORE_LOAD_FORMATS, 11),
    (Flags::ORDERED_VIEWS, 12),
    (Flags::LAYER_BEFORE_GEOMETRY, 13),
    (Flags::WAVES, 14),
    (Flags::LONG_INTEGERS, 15),
    (Flags::VIEW, 16),
    (Flags::BARYCENTRICS, 17),
    (Flags::NATIVE_16_BITS, 18),
    (Flags::SHADING_RATE, 19),
    (Flags::RAY_QUERIES, 20),
    (Flags::WIDE_TYPED_ATOMICS, 22),
    (Flags::WIDE_SHARED_ATOMICS, 23),
    (Flags::ADVANCED_TEXTURES, 29),
    (Flags::WRITABLE_SAMPLES, 30),
    (Flags::COMPARISON_GRADIENTS, 31),
];

/// The UAVs that every device has.
const FEW_UAVS: u64 = 8;

impl Flags {
    pub(crate) fn features(self) -> u64 {
        FEATURES.iter().fold(0, |all, &(flag, bit)| all | u64::from(self.contains(flag)) << bit)
    }

    /// From shader model 6.7 on, a shader that uses a UAV may promise that no two views share their memory. We would
    /// rather not, but the validator takes having no flags at all for that promise, and wants it stated.
    pub(crate) fn settled(self, model: u8, has_aliases: bool) -> Self {
        match self == Self::NO_ALIASING && model >= 67 {
            true if has_aliases => Self::NO_OPTIMIZATION,
            true => self,
            false => self - Self::NO_ALIASING,
        }
    }

    /// Those of the instructions that are left. `noted` has those that only the lowering knows of some.
    pub(crate) fn of_code(code: &Code, is_live: &[bool], noted: &[(Id, Self)]) -> Self {
        let mut flags: Self = noted.iter().filter(|it| is_live[it.0.index()]).map(|it| it.1).collect();
        for &id in &code.order {
            let (node, operands) = (code.node(id), code.operands(id));
            let types =
                operands.iter().fold(1u32 << node.ty.0.min(31), |all, &it| all | 1 << code.node(it).ty.0.min(31));
            let has = |ty: Ty| types >> ty.0 & 1 == 1;
            let when = |condition, flags| if condition { flags } else { Self::empty() };
            flags |= when(has(Ty::F64), Self::DOUBLES)
                | when(has(Ty::I64), Self::LONG_INTEGERS)
                | when(has(Ty::F16) || has(Ty::I16), Self::LOW_PRECISION | Self::NATIVE_16_BITS);
            flags |= match node.op {
                Op::Binary(Binary::Divide)
                | Op::Call(Dx::Fma, _)
                | Op::Cast(Cast::FloatToSigned | Cast::FloatToUnsigned | Cast::SignedToFloat | Cast::UnsignedToFloat) => {
                    when(has(Ty::F64), Self::MORE_DOUBLES)
                }
                Op::Atomic(_) | Op::CompareExchange => when(has(Ty::I64), Self::WIDE_SHARED_ATOMICS),
                Op::Call(Dx::IsMapped, _) => Self::TILED,
                Op::Call(Dx::ViewId, _) => Self::VIEW,
                Op::Call(Dx::AtVertex, _) => Self::BARYCENTRICS,
                Op::Call(Dx::NewQuery, _) => Self::RAY_QUERIES,
                Op::Call(Dx::SampleCmpLevel, _) => Self::ADVANCED_TEXTURES,
                Op::Call(Dx::StoreSample, _) => Self::WRITABLE_SAMPLES | Self::ADVANCED_TEXTURES,
                Op::Call(Dx::SampleCmpBias | Dx::SampleCmpGrad, _) => Self::COMPARISON_GRADIENTS,
                Op::Call(dx, _) => when(dx.is_of_waves(), Self::WAVES),
                _ => Self::empty(),
            };
        }
        flags
    }

    pub(crate) fn of_signatures(signatures: &Signatures, stage: Stage) -> Self {
        let flag = |meaning| match meaning {
            Meaning::Layer | Meaning::Viewport if stage == Stage::Vertex => Self::LAYER_BEFORE_GEOMETRY,
            Meaning::StencilRef => Self::STENCIL,
            Meaning::ShadingRate => Self::SHADING_RATE,
            Meaning::Barycentrics => Self::BARYCENTRICS,
            _ => Self::empty(),
        };
        signatures.inputs.iter().chain(&signatures.outputs).map(|it| flag(it.meaning)).collect()
    }

    pub(crate) fn of_resources(resources: &[Declared], stage: Stage) -> Self {
        let (mut flags, mut uavs) = (Self::empty(), 0);
        for it in resources {
            let handle = &it.binding.resource.handle;
            let is_uav = handle.class() == Class::Uav;
            uavs += if is_uav { it.binding.count.unwrap_or(u32::MAX).into() } else { 0 };
            let implied = [
                (handle.dimension() == Kind::RawBuffer, Self::RAW_BUFFERS),
                (handle.is_rov(), Self::ORDERED_VIEWS),
                (is_uav && stage == Stage::Vertex, Self::UAVS_IN_ANY_STAGE),
                (it.has_wide_atomics && handle.dimension().is_typed(), Self::WIDE_TYPED_ATOMICS),
                (uavs > FEW_UAVS, Self::MANY_UAVS),
            ];
            flags.extend(implied.into_iter().filter_map(|(holds, flag)| holds.then_some(flag)));
        }
        flags
    }
}
