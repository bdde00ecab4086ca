//! `examples/wgpu` draws on lavapipe what its GLSL means under Vulkan, as worked out here with no shader at all.

use std::fs;
use std::io::Cursor;
use std::process::Command;

use anyhow::Result;

use crate::conform::cargo;
use crate::conform::context::Context;
use crate::conform::suite::{Group, Outcome, Suite, Verdict, miss};

pub(super) const SUITE: Suite = Suite { name: "wgpu", run, groups: &[Group::new("", 1)] };

/// What the example sets up, in pixels.
const PICTURE: [usize; 2] = [192, 128];
const IMAGE: [f64; 2] = [128.0, 80.0];
const CORNER: [f64; 2] = [16.0, 8.0];
const STRIDE: [f64; 2] = [1.2, 0.4];
const RADIUS: i32 = 3;
/// In 255ths. A driver may filter with weights of 8 bits.
const TOLERANCE: f64 = 2.0;

fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    context.check(&["blur"], |&name| name.to_owned(), |name| check(context, name))
}

fn check(context: &Context<'_>, name: &str) -> Verdict {
    let png = draw(context)?.map_err(|message| miss("fails", message))?;
    let pixels = decode(&png)?;
    let is_wrong = |&(index, pixel): &(usize, &[u8; 4])| {
        pixel.iter().zip(expected(index)).any(|(&drawn, expected)| (f64::from(drawn) - expected).abs() > TOLERANCE)
    };
    let Some((index, pixel)) = pixels.as_chunks().0.iter().enumerate().find(is_wrong) else { return Ok(()) };
    context.keep(name, "png", &png)?;
    let (x, y) = (index % PICTURE[0], index / PICTURE[0]);
    Err(miss("differs", format_args!("pixel ({x}, {y}) is {pixel:?}, not {:.1?}", expected(index))))
}

/// The example's file, or its complaint.
fn draw(context: &Context<'_>) -> Result<Result<Vec<u8>, String>> {
    // Not `--locked`: its lock file pins wgpu, and has to follow each new dependency of Spirula's.
    let program = cargo::build(&["--manifest-path", "examples/wgpu/Cargo.toml"])?;
    let file = tempfile::NamedTempFile::new()?;
    let driver = context.checkers.prefix.join("share/vulkan/icd.d/lvp_icd.x86_64.json");
    let mut command = Command::new(program);
    command.arg(file.path()).env("VK_ICD_FILENAMES", driver).env("VK_LOADER_LAYERS_DISABLE", "~all~");
    let output = command.output()?;
    let message = String::from_utf8_lossy(&output.stderr).replace('\n', " ");
    Ok(if output.status.success() { Ok(fs::read(file.path())?) } else { Err(message) })
}

fn decode(png: &[u8]) -> Result<Vec<u8>> {
    let mut pixels = vec![0; 4 * PICTURE[0] * PICTURE[1]];
    let frame = png::Decoder::new(Cursor::new(png)).read_info()?.next_frame(&mut pixels)?;
    let shape = ([frame.width, frame.height].map(|it| it as usize), frame.color_type);
    anyhow::ensure!(shape == (PICTURE, png::ColorType::Rgba), "the picture is {shape:?}");
    Ok(pixels)
}

/// The mean of the taps that fall inside the image, or black outside it. In Vulkan, the first row is at Y = -1.
fn expected(index: usize) -> [f64; 4] {
    let pixel = [index % PICTURE[0], index / PICTURE[0]];
    let tap = |step: i32| [0, 1].map(|axis| pixel[axis] as f64 + 0.5 - CORNER[axis] + STRIDE[axis] * f64::from(step));
    let is_inside = |at: &[f64; 2]| (0..2).all(|axis| (0.0..=IMAGE[axis]).contains(&at[axis]));
    if !is_inside(&tap(0)) {
        return [0.0, 0.0, 0.0, 255.0];
    }
    let taps: Vec<_> = (-RADIUS..=RADIUS).map(tap).filter(is_inside).collect();
    std::array::from_fn(|channel| taps.iter().map(|&at| filtered(at, channel)).sum::<f64>() / taps.len() as f64)
}

/// Linear filtering, clamped to the edge.
fn filtered(at: [f64; 2], channel: usize) -> f64 {
    let [columns, rows] = [0, 1].map(|axis| {
        let place = (at[axis] - 0.5).clamp(0.0, IMAGE[axis] - 1.0);
        [(place.floor() as u32, 1.0 - place.fract()), (place.ceil() as u32, place.fract())]
    });
    let texel =
        |x: u32, y: u32| [2 * x, 3 * y, if (x / 16 + y / 16).is_multiple_of(2) { 255 } else { 0 }, 255][channel];
    columns.iter().flat_map(|&(x, across)| rows.map(|(y, down)| across * down * f64::from(texel(x, y)))).sum()
}
