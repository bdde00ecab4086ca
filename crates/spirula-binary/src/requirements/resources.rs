//! What images and arrays of descriptors need.

use spirula_grammar::{AccessQualifier, Capability as C, Code, Dim, ImageFormat, ImageOperands, StorageClass as S};

use super::scan::{Facts, Scan, Words};

/// The `Sampled` operand of an image that is read and written without a sampler.
const STORAGE: u32 = 2;

/// For each kind of descriptor, what an index needs: one that is the same for all invocations, and one that is not.
static INDEXING: [[C; 2]; 7] = [
    [C::UniformBufferArrayDynamicIndexing, C::UniformBufferArrayNonUniformIndexing],
    [C::StorageBufferArrayDynamicIndexing, C::StorageBufferArrayNonUniformIndexing],
    [C::SampledImageArrayDynamicIndexing, C::SampledImageArrayNonUniformIndexing],
    [C::StorageImageArrayDynamicIndexing, C::StorageImageArrayNonUniformIndexing],
    [C::InputAttachmentArrayDynamicIndexing, C::InputAttachmentArrayNonUniformIndexing],
    [C::UniformTexelBufferArrayDynamicIndexing, C::UniformTexelBufferArrayNonUniformIndexing],
    [C::StorageTexelBufferArrayDynamicIndexing, C::StorageTexelBufferArrayNonUniformIndexing],
];

/// A row of [`INDEXING`].
#[derive(Clone, Copy)]
enum Descriptor {
    UniformBuffer,
    StorageBuffer,
    SampledImage,
    StorageImage,
    InputAttachment,
    UniformTexelBuffer,
    StorageTexelBuffer,
}

const DESCRIPTOR_SHIFT: u32 = Facts::DESCRIPTORS.bits().trailing_zeros();

impl<'a> Scan<'a, '_> {
    pub(super) fn image_type(&mut self, image: Words<'a>) {
        let (dim, arrayed, multisampled) = (Dim(image.at(3)), image.at(5) == 1, image.at(6) == 1);
        if self.is_kernel() {
            let both = image.from(9) == [AccessQualifier::ReadWrite.0];
            return self.needs.any_of(if both { &[C::ImageReadWrite] } else { &[C::ImageBasic] });
        }
        let storage = image.at(7) == STORAGE && !matches!(dim, Dim::SubpassData | Dim::TileImageDataEXT);
        self.needs.any_of(match dim {
            Dim::Dim1D if storage => &[C::Image1D],
            Dim::Rect if storage => &[C::ImageRect],
            Dim::Buffer if storage => &[C::ImageBuffer],
            Dim::Cube if storage && arrayed => &[C::ImageCubeArray],
            Dim::Cube if arrayed => &[C::SampledCubeArray],
            _ => &[],
        });
        if storage && multisampled {
            self.needs.any_of(&[C::StorageImageMultisample]);
            self.needs.any_of(if arrayed { &[C::ImageMSArray] } else { &[] });
        }
        let texel = self.definition(image.at(2));
        match (texel.code(), texel.at(2)) {
            (Code::TypeInt, 64) => self.needs.any_of(&[C::Int64ImageEXT]),
            (Code::TypeFloat, 16) => self.needs.any_of(&[C::Float16ImageAMD]),
            _ => {}
        }
    }

    pub(super) fn sampled_image_type(&mut self, ty: Words<'a>) {
        if Dim(self.definition(ty.at(2)).at(3)) == Dim::Buffer {
            self.needs.until(5);
        }
    }

    /// A read or write of `image` needs `without_format` if its type names none.
    pub(super) fn texel_access(&mut self, image: u32, without_format: &'static [C]) {
        let ty = self.type_of(image);
        if ImageFormat(ty.at(8)) == ImageFormat::Unknown && Dim(ty.at(3)) != Dim::SubpassData && !self.is_kernel() {
            self.needs.any_of(without_format);
        }
    }

    pub(super) fn image_operands(&mut self, code: Code, mask: u32) {
        if !ImageOperands(mask).intersects(ImageOperands::Lod | ImageOperands::Bias) {
            return;
        }
        match code {
            Code::ImageRead | Code::ImageWrite | Code::ImageSparseRead => {
                self.needs.any_of(if self.is_kernel() { &[C::ImageMipmap] } else { &[C::ImageReadWriteLodAMD] });
            }
            Code::ImageGather | Code::ImageSparseGather => self.needs.any_of(&[C::ImageGatherBiasLodAMD]),
            _ => {}
        }
    }

    pub(super) fn access_chain(&mut self, id: u32, base: u32, base_type: Option<u32>, indices: &[u32]) {
        let pointer = self.type_of(base);
        let base_type = base_type.unwrap_or(pointer.at(3));
        match S(pointer.at(2)) {
            S::Input | S::Output => self.member_access(base_type, indices),
            class @ (S::Uniform | S::UniformConstant | S::StorageBuffer) => {
                self.pass_descriptor(id, base);
                if let Some(descriptor) = self.descriptor_array(class, base_type)
                    && let Some(&index) = indices.first()
                    && !self.is_constant(index)
                {
                    let non_uniform = (self.facts(id) | self.facts(index)).contains(Facts::NON_UNIFORM);
                    let facts = Facts::from_bits_retain(1 << (DESCRIPTOR_SHIFT + descriptor as u32));
                    self.learn(id, facts);
                    self.index_descriptors(facts, non_uniform);
                }
            }
            _ => {}
        }
    }

    /// `id` stands for the same descriptor as `source`, and `NonUniform` may stand on either.
    pub(super) fn pass_descriptor(&mut self, id: u32, source: u32) {
        let descriptors = self.facts(source) & Facts::DESCRIPTORS;
        self.learn(id, descriptors);
        if self.facts(id).contains(Facts::NON_UNIFORM) {
            self.index_descriptors(descriptors, true);
        }
    }

    fn index_descriptors(&mut self, descriptors: Facts, non_uniform: bool) {
        for (row, needed) in INDEXING.iter().enumerate() {
            if descriptors.bits() >> (DESCRIPTOR_SHIFT + row as u32) & 1 != 0 {
                self.needs.any_of(core::slice::from_ref(&needed[usize::from(non_uniform)]));
            }
        }
    }

    /// What the type `id` is an array of, if that is descriptors.
    fn descriptor_array(&self, class: S, id: u32) -> Option<Descriptor> {
        let array =
            Some(self.definition(id)).filter(|ty| matches!(ty.code(), Code::TypeArray | Code::TypeRuntimeArray))?;
        let (element, facts) = (self.definition(array.at(2)), self.facts(id));
        let image = if element.code() == Code::TypeSampledImage { self.definition(element.at(2)) } else { element };
        Some(match (image.code(), Dim(image.at(3)), image.at(7) == STORAGE) {
            (Code::TypeSampler, ..) => Descriptor::SampledImage,
            (Code::TypeImage, Dim::SubpassData, _) => Descriptor::InputAttachment,
            (Code::TypeImage, Dim::Buffer, true) => Descriptor::StorageTexelBuffer,
            (Code::TypeImage, Dim::Buffer, false) => Descriptor::UniformTexelBuffer,
            (Code::TypeImage, _, true) => Descriptor::StorageImage,
            (Code::TypeImage, _, false) => Descriptor::SampledImage,
            _ if class == S::Uniform && facts.contains(Facts::BLOCK) => Descriptor::UniformBuffer,
            _ if facts.intersects(Facts::BLOCK | Facts::BUFFER_BLOCK) => Descriptor::StorageBuffer,
            _ => return None,
        })
    }
}
