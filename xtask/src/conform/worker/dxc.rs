//! What is asked of DXC.

#[path = "../../../../bench/src/dxc.rs"]
mod library;

use anyhow::Result;
pub(crate) use library::{Dxc, FILE};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

pub(super) const SOURCES: &[&str] = &[include_str!("dxc.rs"), include_str!("../../../../bench/src/dxc.rs")];

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Request {
    pub(crate) source: String,
    /// Separated by spaces.
    pub(crate) arguments: String,
    /// Whether to give the disassembly in place of the container.
    pub(crate) disassemble: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Task {
    Compile(Request),
    Validate(ByteBuf),
    Disassemble(ByteBuf),
}

pub(super) fn answer(dxc: &Dxc, task: &Task) -> Result<ByteBuf> {
    Ok(ByteBuf::from(match task {
        Task::Compile(request) => {
            let container = dxc.compile(&request.source, &request.arguments)?;
            if request.disassemble { dxc.disassemble(&container)? } else { container }
        }
        Task::Validate(container) => dxc.validate(container).map(|()| Vec::new())?,
        Task::Disassemble(container) => dxc.disassemble(container)?,
    }))
}
