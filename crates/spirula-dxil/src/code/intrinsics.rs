//! The `dx.op` functions: each operation's number, the function that it shares with others, and its effects.

/// What a function may do, as its attributes say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Nothing,
    Reads,
    Anything,
    /// Anything, and a call may not be copied either.
    Barrier,
}

macro_rules! intrinsics {
    ($($function:literal $effect:ident { $($name:ident = $number:literal)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum Dx {
            $($($name = $number,)*)*
        }

        impl Dx {
            /// The name of its function, after `dx.op.` and before the overload.
            pub(crate) fn function(self) -> &'static str {
                match self {
                    $($(Self::$name)|* => $function,)*
                }
            }

            #[inline]
            pub(crate) fn effect(self) -> Effect {
                match self {
                    $($(Self::$name)|* => Effect::$effect,)*
                }
            }
        }
    };
}

intrinsics! {
    "loadInput" Nothing { LoadInput = 4 }
    "storeOutput" Anything { StoreOutput = 5 }
    "unary" Nothing {
        Abs = 6 Saturate = 7 Cos = 12 Sin = 13 Tan = 14 Acos = 15 Asin = 16 Atan = 17 Cosh = 18 Sinh = 19 Tanh = 20
        Exp2 = 21 Fract = 22 Log2 = 23 Sqrt = 24 InverseSqrt = 25 RoundEven = 26 Floor = 27 Ceil = 28 Trunc = 29
        ReverseBits = 30 CoarseX = 83 CoarseY = 84 FineX = 85 FineY = 86
    }
    "isSpecialFloat" Nothing { IsNan = 8 IsInf = 9 }
    "unaryBits" Nothing { CountBits = 31 FirstBitLow = 32 FirstBitHigh = 33 FirstBitSignedHigh = 34 }
    "binary" Nothing { FMax = 35 FMin = 36 SMax = 37 SMin = 38 UMax = 39 UMin = 40 }
    "tertiary" Nothing { Mad = 46 Fma = 47 }
    "dot2" Nothing { Dot2 = 54 }
    "dot3" Nothing { Dot3 = 55 }
    "dot4" Nothing { Dot4 = 56 }
    "createHandle" Reads { CreateHandle = 57 }
    "cbufferLoadLegacy" Reads { LoadRow = 59 }
    "sample" Reads { Sample = 60 }
    "sampleBias" Reads { SampleBias = 61 }
    "sampleLevel" Reads { SampleLevel = 62 }
    "sampleGrad" Reads { SampleGrad = 63 }
    "sampleCmp" Reads { SampleCmp = 64 }
    "sampleCmpLevelZero" Reads { SampleCmpLevelZero = 65 }
    "textureLoad" Reads { TextureLoad = 66 }
    "textureStore" Anything { TextureStore = 67 }
    "bufferLoad" Reads { BufferLoad = 68 }
    "bufferStore" Anything { BufferStore = 69 }
    "checkAccessFullyMapped" Reads { IsMapped = 71 }
    "getDimensions" Reads { Dimensions = 72 }
    "textureGather" Reads { Gather = 73 }
    "textureGatherCmp" Reads { GatherCmp = 74 }
    "renderTargetGetSamplePosition" Reads { SamplePosition = 76 }
    "atomicBinOp" Anything { Atomic = 78 }
    "atomicCompareExchange" Anything { CompareExchange = 79 }
    "barrier" Barrier { Barrier = 80 }
    "calculateLOD" Reads { LevelOfDetail = 81 }
    "discard" Anything { Discard = 82 }
    "evalSnapped" Nothing { AtOffset = 87 }
    "evalSampleIndex" Nothing { AtSample = 88 }
    "evalCentroid" Nothing { AtCentroid = 89 }
    "sampleIndex" Nothing { SampleIndex = 90 }
    "coverage" Nothing { Coverage = 91 }
    "threadId" Nothing { ThreadId = 93 }
    "groupId" Nothing { GroupId = 94 }
    "threadIdInGroup" Nothing { ThreadIdInGroup = 95 }
    "flattenedThreadIdInGroup" Nothing { ThreadIndex = 96 }
    "makeDouble" Nothing { MakeDouble = 101 }
    "splitDouble" Nothing { SplitDouble = 102 }
    "waveIsFirstLane" Anything { IsFirstLane = 110 }
    "waveGetLaneIndex" Reads { LaneIndex = 111 }
    "waveGetLaneCount" Nothing { LaneCount = 112 }
    "waveAnyTrue" Anything { AnyTrue = 113 }
    "waveAllTrue" Anything { AllTrue = 114 }
    "waveActiveAllEqual" Anything { AllEqual = 115 }
    "waveActiveBallot" Anything { Ballot = 116 }
    "waveReadLaneAt" Anything { ReadLane = 117 }
    "waveReadLaneFirst" Anything { ReadFirstLane = 118 }
    "waveActiveOp" Anything { Reduce = 119 }
    "waveActiveBit" Anything { ReduceBits = 120 }
    "wavePrefixOp" Anything { Prefix = 121 }
    "quadReadLaneAt" Anything { ReadQuadLane = 122 }
    "quadOp" Anything { ReadAcrossQuad = 123 }
    "legacyF32ToF16" Nothing { ToHalfBits = 130 }
    "legacyF16ToF32" Nothing { FromHalfBits = 131 }
    "attributeAtVertex" Nothing { AtVertex = 137 }
    "viewID" Nothing { ViewId = 138 }
    "rawBufferLoad" Reads { RawLoad = 139 }
    "rawBufferStore" Anything { RawStore = 140 }
    "dot4AddPacked" Nothing { SignedPackedDot = 163 UnsignedPackedDot = 164 }
    "allocateRayQuery" Anything { NewQuery = 178 }
    "rayQuery_TraceRayInline" Anything { Trace = 179 }
    "rayQuery_Proceed" Anything { Proceed = 180 }
    "rayQuery_Abort" Anything { Abort = 181 }
    "rayQuery_CommitNonOpaqueTriangleHit" Anything { CommitTriangle = 182 }
    "rayQuery_CommitProceduralPrimitiveHit" Anything { CommitProcedural = 183 }
    "rayQuery_StateScalar" Reads {
        CommittedType = 184 CandidateType = 185 CandidateNonOpaque = 190 CandidateFrontFace = 191
        CommittedFrontFace = 192 RayFlags = 195 RayTMin = 198 CandidateT = 199 CommittedT = 200
        CandidateInstanceIndex = 201 CandidateInstanceId = 202 CandidateGeometry = 203 CandidatePrimitive = 204
        CommittedInstanceIndex = 207 CommittedInstanceId = 208 CommittedGeometry = 209 CommittedPrimitive = 210
        CandidateHitGroup = 214 CommittedHitGroup = 215
    }
    "rayQuery_StateMatrix" Reads {
        CandidateToWorld = 186 CandidateToObject = 187 CommittedToWorld = 188 CommittedToObject = 189
    }
    "rayQuery_StateVector" Reads {
        CandidateBarycentrics = 193 CommittedBarycentrics = 194 RayOrigin = 196 RayDirection = 197
        CandidateOrigin = 205 CandidateDirection = 206 CommittedOrigin = 211 CommittedDirection = 212
    }
    "annotateHandle" Nothing { AnnotateHandle = 216 }
    "createHandleFromBinding" Nothing { HandleFromBinding = 217 }
    "isHelperLane" Reads { IsHelperLane = 221 }
    "sampleCmpLevel" Reads { SampleCmpLevel = 224 }
    "textureStoreSample" Anything { StoreSample = 225 }
    "sampleCmpGrad" Reads { SampleCmpGrad = 254 }
    "sampleCmpBias" Reads { SampleCmpBias = 255 }
}

impl Dx {
    /// Whether a call gives what an earlier one with its operands gave.
    #[inline]
    pub(crate) fn is_repeatable(self) -> bool {
        self.effect() == Effect::Nothing || matches!(self, Self::CreateHandle | Self::LoadRow | Self::Dimensions)
    }

    pub(crate) fn is_of_waves(self) -> bool {
        (Self::IsFirstLane..=Self::ReadAcrossQuad).contains(&self)
    }
}
