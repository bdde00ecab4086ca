//! The enumerations, with DXIL's numbers.

macro_rules! numbered {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $number:literal, $text:literal;)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = $text] $variant = $number,)*
        }

        impl $name {
            /// Every value, by number.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The value with this number.
            pub fn from_number(number: u32) -> Option<Self> {
                Self::ALL.get(number as usize).copied()
            }
        }
    };
}

numbered! {
    /// Which kind of view a resource needs. Each class has registers of its own.
    Class {
        Srv = 0, "A shader resource view, which is only read.";
        Uav = 1, "An unordered access view, which can be written.";
        CBuffer = 2, "A constant buffer view.";
        Sampler = 3, "A sampler.";
    }
}

numbered! {
    /// The shape of a resource, which LLVM also calls its dimension.
    Kind {
        Invalid = 0, "No resource.";
        Texture1D = 1, "`Texture1D`";
        Texture2D = 2, "`Texture2D`";
        Texture2DMS = 3, "`Texture2DMS`";
        Texture3D = 4, "`Texture3D`";
        TextureCube = 5, "`TextureCube`";
        Texture1DArray = 6, "`Texture1DArray`";
        Texture2DArray = 7, "`Texture2DArray`";
        Texture2DMSArray = 8, "`Texture2DMSArray`";
        TextureCubeArray = 9, "`TextureCubeArray`";
        TypedBuffer = 10, "`Buffer`";
        RawBuffer = 11, "`ByteAddressBuffer`";
        StructuredBuffer = 12, "`StructuredBuffer`";
        CBuffer = 13, "`ConstantBuffer`";
        Sampler = 14, "`SamplerState`";
        TBuffer = 15, "`TextureBuffer`";
        RTAccelerationStructure = 16, "`RaytracingAccelerationStructure`";
        FeedbackTexture2D = 17, "`FeedbackTexture2D`";
        FeedbackTexture2DArray = 18, "`FeedbackTexture2DArray`";
    }
}

numbered! {
    /// The type of a texel's components.
    ElementType {
        Invalid = 0, "None.";
        I1 = 1, "`bool`";
        I16 = 2, "`int16_t`";
        U16 = 3, "`uint16_t`";
        I32 = 4, "`int`";
        U32 = 5, "`uint`";
        I64 = 6, "`int64_t`";
        U64 = 7, "`uint64_t`";
        F16 = 8, "`float16_t`";
        F32 = 9, "`float`";
        F64 = 10, "`double`";
        SNormF16 = 11, "`snorm float16_t`";
        UNormF16 = 12, "`unorm float16_t`";
        SNormF32 = 13, "`snorm float`";
        UNormF32 = 14, "`unorm float`";
        SNormF64 = 15, "`snorm double`";
        UNormF64 = 16, "`unorm double`";
        PackedS8x32 = 17, "`int8_t4_packed`";
        PackedU8x32 = 18, "`uint8_t4_packed`";
    }
}

numbered! {
    /// What a sampler does.
    SamplerType {
        Default = 0, "It filters.";
        Comparison = 1, "It compares with a reference.";
        Mono = 2, "It reads textures of one bit. HLSL cannot declare one.";
    }
}

numbered! {
    /// What a feedback texture records.
    FeedbackType {
        MinMip = 0, "The finest level that was asked for.";
        MipRegionUsed = 1, "Each region of each level that was asked for.";
    }
}

impl Class {
    /// The letter of its registers.
    pub fn letter(self) -> char {
        ['t', 'u', 'b', 's'][self as usize]
    }

    /// Its usual abbreviation.
    pub fn name(self) -> &'static str {
        ["SRV", "UAV", "CBV", "Sampler"][self as usize]
    }
}

impl Kind {
    /// Its type in HLSL, for reading and without parameters.
    pub(crate) fn hlsl(self) -> &'static str {
        #[rustfmt::skip]
        const NAMES: [&str; Kind::ALL.len()] = [
            "Invalid", "Texture1D", "Texture2D", "Texture2DMS", "Texture3D", "TextureCube", "Texture1DArray",
            "Texture2DArray", "Texture2DMSArray", "TextureCubeArray", "Buffer", "ByteAddressBuffer", "StructuredBuffer",
            "ConstantBuffer", "SamplerState", "TextureBuffer", "RaytracingAccelerationStructure", "FeedbackTexture2D",
            "FeedbackTexture2DArray",
        ];
        NAMES[self as usize]
    }

    /// Whether a texel has several samples.
    pub fn is_multisampled(self) -> bool {
        matches!(self, Self::Texture2DMS | Self::Texture2DMSArray)
    }

    /// The number of a texel's coordinates without the layer, and with it.
    #[doc(hidden)]
    pub fn axes(self) -> (u32, u32) {
        match self {
            Self::Texture1D | Self::TypedBuffer => (1, 1),
            Self::Texture1DArray => (1, 2),
            Self::Texture2D | Self::Texture2DMS => (2, 2),
            Self::Texture2DArray | Self::Texture2DMSArray => (2, 3),
            Self::TextureCubeArray => (3, 4),
            _ => (3, 3),
        }
    }

    /// Whether it has six faces.
    pub fn is_cube(self) -> bool {
        matches!(self, Self::TextureCube | Self::TextureCubeArray)
    }

    /// Whether it holds texels, as a texture or a typed buffer does.
    pub fn is_typed(self) -> bool {
        (Self::Texture1D..=Self::TypedBuffer).contains(&self)
    }
}
