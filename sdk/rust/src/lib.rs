//! Write memrt plugins in Rust.
//!
//! A plugin is a value, handlers that fold events into it, and queries that read it. The types that
//! they take are the plugin's declaration: the host passes those fields and no others.
//!
//! ```
//! use memrt::{Plugin, Shape};
//! use std::collections::BTreeMap;
//!
//! #[derive(Shape)]
//! struct Node {
//!     properties: Properties,
//! }
//!
//! #[derive(Shape)]
//! struct Properties {
//!     #[memrt(default)]
//!     domain: String,
//! }
//!
//! memrt::export!(plugin);
//!
//! fn plugin() -> Plugin<BTreeMap<String, u64>> {
//!     let mut p = Plugin::new("domaincount", "1.0.0", BTreeMap::new());
//!     p.on("prime.node.created", |counts, _, node: Node| {
//!         *counts.entry(node.properties.domain).or_default() += 1;
//!         Ok(())
//!     });
//!     p.query("counts", |counts, ()| Ok(counts.clone()));
//!     p
//! }
//! # fn main() {
//! #     let counts = memrt::testing::Trial::new(plugin()).query("counts", "{}").unwrap();
//! #     assert_eq!(counts.to_string(), "{}");
//! # }
//! ```
//!
//! [`Shape`](trait@Shape) lists the types and attributes of fields, and [`Plugin`] the declarations.
//! State that grows with the number of keys belongs in a [`Table`], on disk.
//! Build a `cdylib` for `wasm32-unknown-unknown`, as `memrt plugin build` does.

#![deny(unsafe_code)]
#![warn(missing_docs)]

mod allow;
mod arm;
mod call;
mod composites;
mod json;
mod plugin;
pub mod role;
mod scalars;
#[allow(missing_docs)]
mod schema;
mod shape;
mod table;
#[allow(missing_docs)]
mod wire;

#[cfg(not(target_family = "wasm"))]
mod bind;
#[cfg(not(target_family = "wasm"))]
mod stand_in;
#[cfg(not(target_family = "wasm"))]
pub mod testing;

#[doc(hidden)]
#[allow(unsafe_code)]
pub mod guest;

/// What `#[derive(Shape)]` expands to. It changes without notice.
#[doc(hidden)]
pub mod derived {
    pub use crate::json::Writer;
    pub use crate::schema::{Depth, Property, Schema};
    pub use crate::wire::{Encoder, Reader};
}

extern crate self as memrt;

pub use allow::Allow;
pub use arm::{Hit, Hits};
pub use composites::Maybe;
pub use json::Json;
pub use memrt_derive::Shape;
pub use plugin::{Event, Plugin, Query, Read};
pub use scalars::{Bytes, Time};
pub use shape::Shape;
pub use table::{Scan, Table};
pub use {chrono, serde_json};

/// What handlers and queries return. The error's text is shown to people.
pub type Result<T = (), E = Box<dyn std::error::Error>> = std::result::Result<T, E>;
