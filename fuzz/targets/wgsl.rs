#![no_main]

use spirula_stress::parts;

spirula_fuzz::target!(|input, _| parts::convert(input, spirula::Target::Wgsl));
