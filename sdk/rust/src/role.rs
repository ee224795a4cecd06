//! The jobs that the host gives to one plugin for each tenant. Each fixes the queries that the
//! host asks, which `docs/reference/sdk.md` lists.

/// Says which events are live and in a scope, and what surrounds each.
pub const SCOPE: &str = "scope";
/// Ranks events by the question's words.
pub const KEYWORDS: &str = "keywords";
/// Ranks events by the question's vector, and says which have no embedding yet.
pub const MEANING: &str = "meaning";
/// Keeps the graph, and ranks nodes by their ties to the other arms' best hits.
pub const LINKS: &str = "links";
/// Sums the graph up for a prompt.
pub const OUTLINE: &str = "outline";
/// Gives the console an entity's facts, and the history of each.
pub const CLAIMS: &str = "claims";
/// Finds the decisions that relied on a memory.
pub const RELIANCE: &str = "reliance";
