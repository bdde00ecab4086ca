//! The extensions that the output asks for.

use smallvec::SmallVec;

use super::Printer;
use crate::text::Text;

pub(super) const BUFFER_REFERENCE: &str = "GL_EXT_buffer_reference";
pub(super) const MEMORY_SCOPES: &str = "GL_KHR_memory_scope_semantics";
pub(super) const NON_UNIFORM: &str = "GL_EXT_nonuniform_qualifier";
pub(super) const RAY_QUERY: &str = "GL_EXT_ray_query";
pub(super) const SUBGROUP_BASIC: &str = "GL_KHR_shader_subgroup_basic";
pub(super) const SUBGROUP_BALLOT: &str = "GL_KHR_shader_subgroup_ballot";
pub(super) const BARYCENTRIC: &str = "GL_EXT_fragment_shader_barycentric";
pub(super) const INTERLOCK: &str = "GL_ARB_fragment_shader_interlock";
pub(super) const DEMOTE: &str = "GL_EXT_demote_to_helper_invocation";

#[derive(Default)]
pub(super) struct Extensions(SmallVec<[&'static str; 16]>);

impl Extensions {
    pub(super) fn write(&mut self, out: &mut Text) {
        self.0.sort_unstable();
        for name in &self.0 {
            out.put("#extension ");
            out.put(name);
            out.put(" : require\n");
        }
    }
}

impl Printer<'_> {
    /// Asks for an extension. The empty name stands for none.
    #[inline]
    pub(super) fn require(&mut self, extension: &'static str) {
        let known = &mut self.state.extensions.0;
        if !extension.is_empty()
            && !known.iter().any(|&name| std::ptr::eq(name, extension))
            && !known.contains(&extension)
        {
            known.push(extension);
        }
    }
}
