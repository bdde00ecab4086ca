//! Image operations.

use spirula_grammar::{Code as C, Dim, ImageOperands as I, StorageClass};

use super::Check;
use super::signatures::Rule;
use crate::{Error, ImageType, Type, TypeKind};

impl ImageType {
    /// The number of coordinates within one layer.
    pub fn dimensions(&self) -> u32 {
        match self.dim {
            Dim::Dim1D | Dim::Buffer => 1,
            Dim::Dim3D | Dim::Cube => 3,
            _ => 2,
        }
    }

    /// The number of coordinates of a sample or, if not `sampling`, of a texel, whose cube face is part of its layer.
    pub fn coordinates(&self, sampling: bool) -> u32 {
        self.dimensions() + u32::from(self.arrayed && (sampling || self.dim != Dim::Cube))
    }

    /// The number of components of its size, layers included.
    pub fn size_components(&self) -> u32 {
        self.coordinates(true) - u32::from(self.dim == Dim::Cube)
    }

    fn has_levels(&self) -> bool {
        matches!(self.dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::Cube)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Method {
    ImplicitLod,
    ExplicitLod,
    Gather,
    Fetch,
    Read,
    Write,
}

/// An operation that reads or writes texels.
#[derive(Clone, Copy)]
pub(super) struct Access {
    method: Method,
    compares: bool,
    projects: bool,
    pub(super) sparse: bool,
}

impl Access {
    pub(super) fn of(code: C) -> Option<Self> {
        let sparse = code >= C::ImageSparseSampleImplicitLod;
        let plain = |method, compares| Some(Self { method, compares, projects: false, sparse });
        match code {
            C::ImageGather | C::ImageSparseGather => plain(Method::Gather, false),
            C::ImageDrefGather | C::ImageSparseDrefGather => plain(Method::Gather, true),
            C::ImageFetch | C::ImageSparseFetch => plain(Method::Fetch, false),
            C::ImageRead | C::ImageSparseRead => plain(Method::Read, false),
            C::ImageWrite => plain(Method::Write, false),
            _ => {
                // The eight ways to sample count through explicit, comparing and projecting as three bits.
                let first = if sparse { C::ImageSparseSampleImplicitLod } else { C::ImageSampleImplicitLod };
                let bits = code.0.checked_sub(first.0).filter(|&bits| bits < 8)?;
                let method = if bits & 1 == 0 { Method::ImplicitLod } else { Method::ExplicitLod };
                Some(Self { method, compares: bits & 2 != 0, projects: bits & 4 != 0, sparse })
            }
        }
    }

    fn samples(self) -> bool {
        matches!(self.method, Method::ImplicitLod | Method::ExplicitLod | Method::Gather)
    }

    /// Whether it gives one number rather than four.
    pub(super) fn is_scalar(self) -> bool {
        self.compares && self.method != Method::Gather
    }

    fn suits(self, image: ImageType) -> bool {
        let is_flat = matches!(image.dim, Dim::Dim2D | Dim::Rect);
        match self.method {
            Method::Read => image.storage,
            Method::Write => image.storage && image.dim != Dim::SubpassData,
            _ if image.storage => false,
            Method::Fetch => image.dim != Dim::Cube,
            _ if image.multisampled => false,
            Method::Gather => is_flat || image.dim == Dim::Cube,
            _ if self.projects => !image.arrayed && (is_flat || matches!(image.dim, Dim::Dim1D | Dim::Dim3D)),
            _ => is_flat || image.has_levels(),
        }
    }
}

impl Check<'_> {
    pub(super) fn image(&self) -> Option<Result<(), Error>> {
        Some(match self.op.code() {
            C::ImageQueryLod => self.level_of_detail(),
            C::ImageQuerySizeLod | C::ImageQuerySize | C::ImageQueryLevels | C::ImageQuerySamples => self.query(),
            C::SampledImage => self.combine(),
            C::Image => {
                let fits = self.module.kind(self.ty(0)) == TypeKind::SampledImage(self.result);
                self.require(0, fits, "the result's type combined with a sampler")
            }
            C::ImageTexelPointer => self.texel_pointer(),
            code => self.texel_access(Access::of(code)?),
        })
    }

    fn image_operand(&self, sampled: bool) -> Result<ImageType, Error> {
        let is_sampled = matches!(self.module.kind(self.ty(0)), TypeKind::SampledImage(_));
        let image = self.module.as_image(self.ty(0)).filter(|_| is_sampled == sampled);
        image.ok_or_else(|| self.wrong_operand(0, if sampled { "a sampled image" } else { "an image" }))
    }

    fn coordinate(&self, lanes: u32, is_float: bool) -> Result<(), Error> {
        let found = self.module.lanes(self.ty(1));
        let (rule, what) = if is_float { (Rule::Floats(found), "floats") } else { (Rule::Ints(found), "integers") };
        if found >= lanes && self.fits(self.ty(1), rule) {
            return Ok(());
        }
        Err(self.wrong_operand(1, &format!("a coordinate of at least {lanes} {what}")))
    }

    fn texel_access(&self, access: Access) -> Result<(), Error> {
        let (module, image) = (self.module, self.image_operand(access.samples())?);
        self.require(0, access.suits(image), "a kind of image that this operation works on")?;
        self.coordinate(image.coordinates(access.samples()) + u32::from(access.projects), access.samples())?;
        let is_texel = |ty: Type| {
            let is_plain = matches!(module.kind(ty), TypeKind::Vector { count: ..=4, .. }) || module.is_scalar(ty);
            is_plain && module.component_type(ty) == image.texel
        };
        match access.method {
            Method::Write => self.require(2, is_texel(self.ty(2)), "up to four of the image's texel type")?,
            _ if access.compares => self.require_rule(2, Rule::FloatScalar)?,
            Method::Gather => self.require_rule(2, Rule::IntScalar)?,
            _ => {}
        }
        let has_third = access.compares || matches!(access.method, Method::Gather | Method::Write);
        self.image_operands(access, image, 2 + usize::from(has_third))?;
        let texel = match module.members(self.result) {
            _ if !access.sparse => self.result,
            [status, texel] if self.is_int_scalar(status.ty) => texel.ty,
            _ => return Err(self.wrong_result("a struct of a status and a texel")),
        };
        match access.method {
            Method::Write => Ok(()),
            Method::Read => self.require_result(is_texel(texel), "up to four of the image's texel type"),
            _ if access.is_scalar() => self.require_result(texel == image.texel, "the image's texel type"),
            _ => self.require_result(is_texel(texel) && module.lanes(texel) == 4, "four of the image's texel type"),
        }
    }

    /// The mask at `index`, if there is one, and its parameters.
    fn image_operands(&self, access: Access, image: ImageType, mut index: usize) -> Result<(), Error> {
        let mask = I(self.operands.get(index).and_then(|mask| mask.literal()).unwrap_or(0));
        let refuse = |rule: &str| Err(Error::invalid(format!("{} {rule}", self.op)));
        let is_explicit = access.method == Method::ExplicitLod;
        if is_explicit && mask.contains(I::Lod) == mask.contains(I::Grad) {
            return refuse("needs either Lod or Grad");
        }
        if image.multisampled != mask.contains(I::Sample) {
            return refuse("takes Sample if its image is multisampled, and only then");
        }
        if (mask.0 & (I::ConstOffset | I::Offset | I::ConstOffsets | I::Offsets).0).count_ones() > 1 {
            return refuse("takes only one kind of offset");
        }
        let (is_implicit, gathers) = (access.method == Method::ImplicitLod, access.method == Method::Gather);
        for entry in I::KIND.parts(mask.0).flatten() {
            let (allowed, rule) = match I(entry.value()) {
                I::Bias => (image.has_levels() && (is_implicit || gathers), Rule::FloatScalar),
                I::Lod if access.samples() => (image.has_levels() && !is_implicit, Rule::FloatScalar),
                I::Lod => (image.has_levels() && !image.multisampled, Rule::IntScalar),
                I::Grad => (is_explicit, Rule::Floats(image.dimensions())),
                I::ConstOffset | I::Offset => (image.dim != Dim::Cube, Rule::Ints(image.dimensions())),
                I::ConstOffsets | I::Offsets => (gathers && image.dim != Dim::Cube, Rule::FourOffsets),
                I::MinLod => (is_implicit || mask.contains(I::Grad), Rule::FloatScalar),
                _ => (true, Rule::IntScalar),
            };
            if !allowed {
                return refuse(&format!("of {} cannot take {}", self.module.type_name(self.ty(0)), entry.name()));
            }
            for _ in entry.operands() {
                index += 1;
                self.require_rule(index, rule)?;
            }
            if I(entry.value()).intersects(I::ConstOffset | I::ConstOffsets) {
                self.require(index, self.operands[index].constant().is_some(), "a constant")?;
            }
        }
        Ok(())
    }

    fn level_of_detail(&self) -> Result<(), Error> {
        let image = self.image_operand(true)?;
        self.require(0, image.has_levels(), "a kind of image that has levels")?;
        self.coordinate(image.dimensions(), true)?;
        self.require_result(self.fits(self.result, Rule::Floats(2)), "a vector of 2 floats")
    }

    fn query(&self) -> Result<(), Error> {
        let image = self.image_operand(false)?;
        let (suits, lanes) = match self.op.code() {
            C::ImageQueryLevels => (image.has_levels(), 1),
            C::ImageQuerySamples => (image.multisampled, 1),
            C::ImageQuerySizeLod => (image.has_levels() && !image.multisampled, image.size_components()),
            _ => (!matches!(image.dim, Dim::SubpassData | Dim::TileImageDataEXT), image.size_components()),
        };
        self.require(0, suits, "a kind of image that this query applies to")?;
        self.require(1, self.operands.len() < 2 || self.is_int_scalar(self.ty(1)), "an integer")?;
        self.require_result(self.fits(self.result, Rule::Ints(lanes)), "one integer for each number that it gives")
    }

    fn combine(&self) -> Result<(), Error> {
        let image = self.image_operand(false)?;
        self.require(0, !image.storage, "an image that can be sampled")?;
        self.require(1, self.module.kind(self.ty(1)) == TypeKind::Sampler, "a sampler")?;
        let is_combined = matches!(self.module.kind(self.result), TypeKind::SampledImage(_));
        let combined = self.module.as_image(self.result).filter(|_| is_combined);
        let fits = combined.is_some_and(|combined| ImageType { depth: image.depth, ..combined } == image);
        self.require_result(fits, "the image's type combined with a sampler")
    }

    fn texel_pointer(&self) -> Result<(), Error> {
        let module = self.module;
        let Some(TypeKind::Image(image)) = module.pointee(self.ty(0)).map(|image| module.kind(image)) else {
            return Err(self.wrong_operand(0, "a pointer to an image"));
        };
        self.coordinate(image.coordinates(false), false)?;
        self.require_rule(2, Rule::IntScalar)?;
        // Atomics on vectors of halves go through an image of floats.
        let is_texel = |ty| ty == image.texel || module.lanes(ty) > 1;
        let fits = module.storage_class(self.result) == Some(StorageClass::Image);
        self.require_result(fits && module.pointee(self.result).is_none_or(is_texel), "a pointer to the image's texel")
    }
}
