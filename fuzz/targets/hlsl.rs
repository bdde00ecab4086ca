#![no_main]

use spirula_stress::parts;

spirula_fuzz::target!(parts::hlsl);
