#![no_main]

use spirula_stress::parts;

spirula_fuzz::target!(|input, choices| parts::convert(input, choices, spirula::Target::Wgsl));
