//! Builds a textured fragment shader and a compute shader from nothing, and prints both for each target.

mod shaders;

fn main() -> Result<(), spirula::Error> {
    for module in [shaders::textured()?, shaders::collatz()?] {
        println!("{module}");
    }
    Ok(())
}
