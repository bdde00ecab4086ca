//! Our JSON says of each valid module what `spirv-cross --reflect` says of its first entry point.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::{Value, json};
use spirula::binary::{Binary, HEADER_WORDS};
use spirula::grammar::Code;
use spirula::reflect::Options;

use super::reflect::{json_of, reflect};
use super::words::bytes_of;
use crate::conform::context::Context;
use crate::conform::corpus::Module;
use crate::conform::suite::{Group, Outcome, Suite, Verdict, miss};

pub(super) const SUITE: Suite = Suite { name: "reflect-cross", run, groups: &[Group::new("", 1546)] };

/// Its lists, each with the kind of what is in it, and the kind of a texel buffer in it.
const LISTS: [(&str, &str, &str); 8] = [
    ("ubos", "uniform_buffer", ""),
    ("ssbos", "storage_buffer", ""),
    ("textures", "combined_image_sampler", "uniform_texel_buffer"),
    ("separate_images", "sampled_image", "uniform_texel_buffer"),
    ("images", "storage_image", "storage_texel_buffer"),
    ("separate_samplers", "sampler", ""),
    ("subpass_inputs", "input_attachment", ""),
    ("acceleration_structures", "acceleration_structure", ""),
];

type Agreement = Result<(), String>;

fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let mut modules = context.modules()?;
    modules.retain(|module| module.valid);
    context.check_modules(&modules, |module| check(context, module))
}

fn check(context: &Context<'_>, module: &Module) -> Verdict {
    let theirs = context.checkers.reflect_with_spirv_cross(&without_cooperative_matrices(&module.bytes)?)?;
    let theirs = theirs.map_err(|message| miss("SPIRV-Cross fails", message.lines().last().unwrap_or_default()))?;
    let theirs: Value = serde_json::from_slice(&theirs).map_err(|error| miss("SPIRV-Cross writes bad JSON", error))?;
    let ours = json_of(&[("", &reflect(&module.bytes, &Options::default())?)])?;
    let both = Both { theirs: &theirs, ours: &ours, entry: &ours["entry_points"][0] };
    both.resources().map_err(|detail| miss("resources differ", detail))?;
    both.push_constants().map_err(|detail| miss("push constants differ", detail))?;
    both.locations().map_err(|detail| miss("locations differ", detail))?;
    both.constants().map_err(|detail| miss("constants differ", detail))
}

/// Debian's SPIRV-Cross is older than these types, which no interface can hold. Older ones stand in for them.
fn without_cooperative_matrices(module: &[u8]) -> Result<Vec<u8>> {
    let binary = Binary::from_bytes(module)?;
    let mut words = binary.words()[..HEADER_WORDS].to_vec();
    for instruction in binary.instructions() {
        match (instruction.code(), instruction.operand_words()) {
            (Code::TypeCooperativeMatrixKHR, &[id, component, _, rows, ..]) => {
                words.extend([4 << 16 | u32::from(Code::TypeArray.0), id, component, rows]);
            }
            (Code::TypeTensorLayoutNV | Code::TypeTensorViewNV, &[id, ..]) => {
                words.extend([2 << 16 | u32::from(Code::TypeBool.0), id]);
            }
            _ => words.extend(instruction.words()),
        }
    }
    Ok(bytes_of(&words))
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn same(what: &str, theirs: &Value, ours: &Value) -> Agreement {
    if theirs == ours { Ok(()) } else { Err(format!("{what} is {ours} here and {theirs} there")) }
}

struct Both<'a> {
    theirs: &'a Value,
    ours: &'a Value,
    entry: &'a Value,
}

impl<'a> Both<'a> {
    fn resources(&self) -> Agreement {
        let mut unmatched: Vec<_> = items(&self.ours["resources"]).iter().enumerate().collect();
        for (list, kind, texel_kind) in LISTS {
            for theirs in items(&self.theirs[list]).iter().filter(|it| it["binding"].is_u64()) {
                let kind =
                    if theirs["type"].as_str().is_some_and(|ty| ty.ends_with("Buffer")) { texel_kind } else { kind };
                let place = [theirs.get("set").unwrap_or(&json!(0)).clone(), theirs["binding"].clone()];
                let mut why = format!("nothing is at set {}, binding {}", place[0], place[1]);
                // The used ones come first, so that an unused twin is what stays over.
                unmatched.sort_by_key(|&(resource, _)| !self.is_used(resource));
                let mut is_match = |ours: &Value| {
                    [&ours["set"], &ours["binding"]] == [&place[0], &place[1]]
                        && self.resource(theirs, kind, ours).map_err(|detail| why = detail).is_ok()
                };
                let found = unmatched.iter().position(|(_, ours)| is_match(ours));
                unmatched.remove(found.ok_or_else(|| format!("{}: {why}", theirs["name"]))?);
            }
        }
        // From version 1.4 on it leaves out what the entry point does not list.
        let lists_all = self.ours["modules"][0]["spirv_version"].as_str() < Some("1.4");
        let extra = unmatched.iter().find(|&&(resource, _)| lists_all || self.is_used(resource));
        extra.map_or(Ok(()), |(_, ours)| Err(format!("it lacks the {} {}", ours["kind"], ours["name"])))
    }

    fn is_used(&self, resource: usize) -> bool {
        let mut uses = items(&self.entry["bindings"]).iter().flat_map(|binding| items(&binding["uses"]));
        uses.any(|it| it["resource"] == resource && it["used"] == true)
    }

    fn resource(&self, theirs: &Value, kind: &str, ours: &Value) -> Agreement {
        let our_kind = ours["kind"].as_str().unwrap_or_default().trim_end_matches("_khr").trim_end_matches("_nv");
        same("the kind", &kind.into(), &our_kind.into())?;
        if let Some(count) = self.lengths(theirs).into_iter().product::<Option<u64>>() {
            same("the count", &count.into(), &ours["count"])?;
        }
        same("the attachment", &theirs["input_attachment_index"], &ours["input_attachment_index"])?;
        if let Some(size) = theirs.get("block_size") {
            self.layout(&theirs["type"], &ours["type"])?;
            same("the size", size, &ours["size"])?;
        }
        Ok(())
    }

    /// Its array lengths, outermost first. It does not give one that is computed.
    fn lengths(&self, theirs: &Value) -> Vec<Option<u64>> {
        let default = |id| items(&self.theirs["specialization_constants"]).iter().find(|it| it["variable_id"] == id);
        let length = |(length, is_literal): (&Value, &Value)| match is_literal == true {
            true => length.as_u64(),
            false => default(length.as_u64()?)?["default_value"].as_u64(),
        };
        items(&theirs["array"]).iter().zip(items(&theirs["array_size_is_literal"])).rev().map(length).collect()
    }

    fn our_type(&self, index: &Value) -> &'a Value {
        index.as_u64().map_or(&Value::Null, |index| &self.ours["types"][index as usize])
    }

    /// Compares two structs, and all the structs within them or behind their pointers.
    fn layout(&self, theirs: &Value, ours: &Value) -> Agreement {
        let (mut pending, mut seen) = (vec![(theirs, ours)], BTreeSet::new());
        while let Some((theirs, ours)) = pending.pop() {
            let their_type = |name: &Value| &self.theirs["types"][name.as_str().unwrap_or_default()];
            // An array of pointers names the pointer's type, and that names the struct.
            let their_members = items(&their_type(their_type(theirs).get("type").unwrap_or(theirs))["members"]);
            let our_members = items(&self.our_type(ours)["members"]);
            if !seen.insert((theirs.as_str(), ours.as_u64())) {
                continue;
            }
            same("the number of members", &their_members.len().into(), &our_members.len().into())?;
            for (theirs, ours) in their_members.iter().zip(our_members) {
                let inner = self.member(theirs, ours).map_err(|detail| format!("{}: {detail}", theirs["name"]))?;
                let is_struct = |ty: &Value| self.our_type(ty)["kind"] == "struct";
                let pointee = &self.our_type(inner)["pointee"];
                pending.extend([inner, pointee].into_iter().find(|ty| is_struct(ty)).map(|ty| (&theirs["type"], ty)));
            }
        }
        Ok(())
    }

    /// Gives our type for the member, less its arrays.
    fn member(&self, theirs: &Value, ours: &'a Value) -> Result<&'a Value, String> {
        same("the offset", &theirs["offset"], &ours["offset"])?;
        same("the matrix stride", &theirs["matrix_stride"], &ours["matrix_stride"])?;
        same("row_major", &(theirs["row_major"] == true).into(), &ours["row_major"])?;
        let mut ty = &ours["type"];
        if self.our_type(ty)["kind"] == "array" {
            same("the stride", &theirs["array_stride"], &self.our_type(ty)["stride"])?;
        }
        let mut lengths = self.lengths(theirs).into_iter();
        while self.our_type(ty)["kind"] == "array" {
            if let Some(length) = lengths.next().ok_or("it is no array there")? {
                same("the length", &length.into(), &self.our_type(ty)["length"].as_u64().unwrap_or(0).into())?;
            }
            ty = &self.our_type(ty)["element"];
        }
        // It shows the arrays behind a pointer as the member's own.
        match lengths.next().is_none() || self.our_type(ty)["kind"] == "pointer" {
            true => Ok(ty),
            false => Err("it is no array here".to_owned()),
        }
    }

    fn push_constants(&self) -> Agreement {
        let (theirs, ours) = (items(&self.theirs["push_constants"]), &self.entry["push_constants"]);
        let layouts = theirs.iter().map(|theirs| self.layout(&theirs["type"], &ours["type"]));
        match layouts.reduce(Result::or) {
            None if ours["used"] == true => Err("it has none".to_owned()),
            Some(agreement) if !ours.is_null() || items(&self.ours["entry_points"]).len() == 1 => agreement,
            _ => Ok(()),
        }
    }

    /// It gives a block as a whole, so only its first location is compared.
    fn locations(&self) -> Agreement {
        for list in ["inputs", "outputs"] {
            let locations = |of: &Value| items(&of[list]).iter().filter_map(|it| it["location"].as_u64()).collect();
            let (theirs, ours): (BTreeSet<_>, BTreeSet<_>) = (locations(self.theirs), locations(self.entry));
            let has_struct = items(&self.theirs[list])
                .iter()
                .any(|it| self.theirs["types"].get(it["type"].as_str().unwrap_or_default()).is_some());
            if !(theirs == ours || has_struct && theirs.is_subset(&ours)) {
                return Err(format!("the {list} are at {ours:?} here and {theirs:?} there"));
            }
        }
        Ok(())
    }

    fn constants(&self) -> Agreement {
        let ids = |list: &Value| items(list).iter().filter_map(|it| it["id"].as_u64()).collect::<BTreeSet<_>>();
        let (theirs, ours) = (&self.theirs["specialization_constants"], &self.ours["spec_constants"]);
        same("the list of ids", &json!(ids(theirs)), &json!(ids(ours)))?;
        // It rounds floats, and gives only the low half of a 64-bit number.
        for ours in items(ours).iter().filter(|it| ["i32", "u32", "bool"].iter().any(|scalar| it["scalar"] == *scalar))
        {
            if !items(theirs).iter().any(|it| it["id"] == ours["id"] && it["default_value"] == ours["default"]) {
                return Err(format!("constant {} is {} here only", ours["id"], ours["default"]));
            }
        }
        let entry = &self.theirs["entryPoints"][0];
        let sides = items(&entry["workgroup_size"]).iter().zip(items(&entry["workgroup_size_is_spec_constant_id"]));
        // It gives no number for `LocalSizeId`.
        for (side, (value, is_id)) in sides.enumerate().filter(|_| items(&self.ours["entry_points"]).len() == 1) {
            if is_id == false && value != 0 {
                same("a side of the workgroup", value, &self.entry["workgroup_size"][side])?;
            }
        }
        Ok(())
    }
}
