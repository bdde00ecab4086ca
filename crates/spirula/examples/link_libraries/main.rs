//! Builds a shader and two libraries, links them, and prints the result as GLSL.

mod modules;

use spirula::link::{self, Input};
use spirula::{Error, Options, Target};

fn main() -> Result<(), Error> {
    let spirv = |module: spirula::ir::Module| module.translate(&Options::new(Target::Spirv)).map(|it| it.into_bytes());
    let (shader, geometry) = (spirv(modules::shader()?)?, spirv(modules::geometry()?)?);
    let arithmetic = spirv(modules::arithmetic()?)?;
    let inputs =
        [Input::new("shader", &shader)?, Input::new("geometry", &geometry)?, Input::new("arithmetic", &arithmetic)?];
    let bytes = link::modules(&inputs, &link::Options::default().bind("measure", "norm"))?;
    print!("{}", spirula::convert(&bytes, &Options::new(Target::Glsl))?.text().unwrap_or_default());
    Ok(())
}
