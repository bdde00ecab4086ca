//! The IR's builder, through the public interface.

mod flow;
#[cfg(feature = "link")]
mod libraries;
mod manual;
mod misuse;
mod operations;
mod places;
mod types;

use spirula::Error;
use spirula::grammar::ExecutionModel;
use spirula::ir::{Builder, Module};

type Outcome<T = ()> = Result<T, Error>;

/// A builder inside the `main` of a shader.
fn inside(stage: ExecutionModel) -> Builder {
    let mut b = Builder::new();
    let main = b.entry_point("main", stage).unwrap();
    if stage == ExecutionModel::GLCompute {
        b.workgroup_size(main, [1, 1, 1]).unwrap();
    }
    b.begin(main).unwrap();
    b
}

fn compute() -> Builder {
    inside(ExecutionModel::GLCompute)
}

/// Closes the function, and returns the module's text, which has to parse back.
fn text(mut b: Builder) -> Outcome<String> {
    b.end()?;
    let text = b.finish()?.to_string();
    assert_eq!(Module::parse(&text)?.to_string(), text);
    Ok(text)
}

#[track_caller]
fn refused<T: std::fmt::Debug>(outcome: Outcome<T>, message: &str) {
    let error = outcome.unwrap_err();
    assert!(error.message().contains(message), "{error}");
}
