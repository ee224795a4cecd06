//! Declaring a plugin.

use std::marker::PhantomData;

use serde_json::{Value, json};

use crate::arm::Ranking;
use crate::derived::{Depth, Reader, Schema, Writer};
use crate::{Allow, Hits, Result, Shape, Table, Time};

/// An event's envelope.
#[derive(Clone, Copy, Debug, Default)]
pub struct Event<'a> {
    /// Unique in the tenant.
    pub id: &'a str,
    /// The exact type, which a wildcard's handler needs.
    pub event_type: &'a str,
    /// What the event is about.
    pub entity_id: &'a str,
    /// Its place in the log. Offsets rise, with gaps.
    pub offset: u64,
    /// When it happened.
    pub timestamp: Time,
    /// When the log took it.
    pub recorded_at: Time,
}

type Handler<S> = Box<dyn Fn(&mut S, &Event<'_>, &mut Reader<'_>) -> Result>;
type Answer<S> = Box<dyn Fn(&S, &mut Reader<'_>, &Allow<'_>, u64) -> Result<Vec<u8>>>;

pub(crate) struct Segments<S> {
    pub seal: Seal<S>,
    pub load: Load<S>,
}

type Seal<S> = Box<dyn Fn(&S) -> Vec<u8>>;
type Load<S> = Box<dyn Fn(&mut S, &[u8]) -> Result>;

/// A state of type `S`, with what folds it and what may be asked of it.
///
/// The host keeps one for each tenant, and checkpoints its memory unless it has tables or
/// segments. A mistake in a declaration is reported when the plugin is tested or installed.
pub struct Plugin<S> {
    pub(crate) state: S,
    pub(crate) handlers: Vec<Handler<S>>,
    pub(crate) answers: Vec<(String, Answer<S>)>,
    pub(crate) segments: Option<Segments<S>>,
    header: Value,
    tables: Vec<Value>,
    reads: Vec<Value>,
    pub(crate) queries: Vec<Value>,
    mistakes: Vec<String>,
}

impl<S> Plugin<S> {
    /// Starts a plugin from the state of an empty log.
    pub fn new(name: &str, version: &str, state: S) -> Self {
        Self {
            state,
            handlers: Vec::new(),
            answers: Vec::new(),
            header: json!({"name": name, "version": version}),
            segments: None,
            tables: Vec::new(),
            reads: Vec::new(),
            queries: Vec::new(),
            mistakes: Vec::new(),
        }
    }

    /// Describes the plugin for people and agents.
    pub fn doc(&mut self, description: &str) -> &mut Self {
        self.header["description"] = description.into();
        self
    }

    /// Stops the projection at a dead letter, where the default skips it and says so.
    pub fn halt_on_fault(&mut self) -> &mut Self {
        self.header["on_fault"] = "halt".into();
        self
    }

    /// Offers the plugin for one of the host's jobs, such as [`role::MEANING`](crate::role::MEANING).
    /// Once installed, it is asked in place of the plugin that had the role.
    pub fn role(&mut self, role: &str) -> &mut Self {
        match &mut self.header["roles"] {
            Value::Array(roles) => roles.push(role.into()),
            none => *none = json!([role]),
        }
        self
    }

    /// Declares a table, whose rows the host keeps on disk. The plugin must then keep all of its
    /// state in tables.
    pub fn table<T: Shape>(&mut self, name: &str) -> Table<T> {
        let row = self.checked(name, T::schema(Depth::default()));
        self.tables.push(json!({"name": name, "row": row}));
        Table::new(self.tables.len() - 1)
    }

    /// Gives each row to the entity whose event wrote it. A handler sees only the rows of its
    /// event's entity, and a query sees all. Forgetting an event then folds that entity again, and
    /// no other.
    ///
    /// Two entities may each hold a row with one key. A query's scan yields both, and its
    /// [`Table::get`] of that key is a fault, so begin keys with the entity's id.
    pub fn per_entity(&mut self) -> &mut Self {
        self.header["per_entity"] = true.into();
        self
    }

    /// Has the host store the state in pieces, each for one range of the log, and not as an image
    /// of the plugin's memory. Forgetting an event then folds only that event's range again.
    ///
    /// The host folds a range in a fresh instance, and calls `seal` for all that it has folded. It
    /// hands the segments to `load` in the order of the log. An error must have changed nothing.
    ///
    /// The plugin promises that loading a segment gives the same answers as folding its range,
    /// after any earlier loads and folds, and that whether it rejects an event does not depend on
    /// earlier events.
    pub fn segments(
        &mut self,
        seal: impl Fn(&S) -> Vec<u8> + 'static,
        load: impl Fn(&mut S, &[u8]) -> Result + 'static,
    ) -> &mut Self {
        if self.segments.is_some() {
            self.mistakes
                .push("a plugin declares its segments once".into());
        }
        self.header["segments"] = true.into();
        self.segments = Some(Segments {
            seal: Box::new(seal),
            load: Box::new(load),
        });
        self
    }

    /// Folds an exact type of event, a prefix such as `ticket.*`, or `*`. The most specific wins.
    ///
    /// An event that does not fit `T` is a dead letter, but a wildcard passes over types that never have. A
    /// handler that returns an error rejects the event, and must have changed nothing but tables,
    /// whose writes the host drops.
    pub fn on<T: Shape>(
        &mut self,
        event_type: &str,
        handler: impl Fn(&mut S, &Event<'_>, T) -> Result + 'static,
    ) -> Read<'_> {
        let schema = self.checked(event_type, T::event_schema(Depth::default()));
        self.handlers.push(Box::new(move |state, event, fields| {
            handler(state, event, T::decode_event(fields)?)
        }));
        Read(push(
            &mut self.reads,
            json!({"event_type": event_type, "schema": schema}),
        ))
    }

    /// Declares a query. An argument that `A` lacks is the caller's error.
    pub fn query<A: Shape, R: Shape>(
        &mut self,
        name: &str,
        answer: impl Fn(&S, A) -> Result<R> + 'static,
    ) -> Query<'_, A> {
        self.declare_query(name, move |state, arguments, _, _| answer(state, arguments))
    }

    /// Declares a query that answers about the past from the present state, so that the host
    /// replays nothing. It promises to answer as if the log ended at the offset that it is given,
    /// which is `u64::MAX` for the present.
    pub fn query_as_of<A: Shape, R: Shape>(
        &mut self,
        name: &str,
        answer: impl Fn(&S, A, u64) -> Result<R> + 'static,
    ) -> Query<'_, A> {
        self.declare_query(name, move |state, arguments, _, as_of| {
            answer(state, arguments, as_of)
        })
        .promise("as_of")
    }

    /// Declares a query that promises to return only the events that it is allowed.
    pub fn query_within<A: Shape, R: Shape>(
        &mut self,
        name: &str,
        answer: impl Fn(&S, A, &Allow<'_>) -> Result<R> + 'static,
    ) -> Query<'_, A> {
        self.declare_query(name, move |state, arguments, allow, _| {
            answer(state, arguments, allow)
        })
        .promise("allow")
    }

    /// Declares a query with the promises of both [`Self::query_within`] and [`Self::query_as_of`].
    pub fn query_within_as_of<A: Shape, R: Shape>(
        &mut self,
        name: &str,
        answer: impl Fn(&S, A, &Allow<'_>, u64) -> Result<R> + 'static,
    ) -> Query<'_, A> {
        self.declare_query(name, answer)
            .promise("allow")
            .promise("as_of")
    }

    /// Offers a search to recall. It returns allowed events, best first.
    ///
    /// `A` has a string `query` and an integer `limit`, and requires nothing else.
    pub fn arm<A: Shape>(
        &mut self,
        name: &str,
        search: impl Fn(&S, A, &Allow<'_>) -> Result<Hits> + 'static,
    ) -> Query<'_, A> {
        self.query_within(name, move |state, arguments, allow| {
            search(state, arguments, allow).map(Ranking::from)
        })
        .promise("arm")
    }

    /// Offers recall a search that also makes the promise of [`Self::query_as_of`].
    pub fn arm_as_of<A: Shape>(
        &mut self,
        name: &str,
        search: impl Fn(&S, A, &Allow<'_>, u64) -> Result<Hits> + 'static,
    ) -> Query<'_, A> {
        self.query_within_as_of(name, move |state, arguments, allow, as_of| {
            search(state, arguments, allow, as_of).map(Ranking::from)
        })
        .promise("arm")
    }

    fn declare_query<A: Shape, R: Shape>(
        &mut self,
        name: &str,
        answer: impl Fn(&S, A, &Allow<'_>, u64) -> Result<R> + 'static,
    ) -> Query<'_, A> {
        let arguments = self.checked(name, A::schema(Depth::default()));
        let result = self.checked(name, R::schema(Depth::default()));
        let answer: Answer<S> = Box::new(move |state, arguments, allow, as_of| {
            Writer::json(&answer(state, A::decode(arguments)?, allow, as_of)?)
        });
        self.answers.push((name.to_owned(), answer));
        Query {
            declaration: push(
                &mut self.queries,
                json!({"name": name, "arguments": arguments, "result": result}),
            ),
            mistakes: &mut self.mistakes,
            arguments: PhantomData,
        }
    }

    fn checked(&mut self, declared: &str, schema: Result<Schema>) -> Value {
        let noted =
            schema.inspect_err(|mistake| self.mistakes.push(format!("{declared}: {mistake}")));
        noted.map_or(Value::Null, |schema| schema.0)
    }

    pub(crate) fn manifest(&self) -> Result<Value> {
        if !self.mistakes.is_empty() {
            return Err(self.mistakes.join("; ").into());
        }
        let mut manifest = self.header.clone();
        manifest["reads"] = self.reads.clone().into();
        manifest["queries"] = self.queries.clone().into();
        if !self.tables.is_empty() {
            manifest["tables"] = self.tables.clone().into();
        }
        Ok(manifest)
    }
}

fn push(declarations: &mut Vec<Value>, declaration: Value) -> &mut Value {
    let index = declarations.len();
    declarations.push(declaration);
    &mut declarations[index]
}

/// The options of a handler.
pub struct Read<'p>(&'p mut Value);

impl Read<'_> {
    /// Gives the reason why contract tests may find no such event.
    pub fn rare(self, reason: &str) -> Self {
        self.0["rare"] = reason.into();
        self
    }

    /// Makes such events recallable by the strings in some of the handler's fields, which are
    /// named by their paths in the payload, such as `owner.team`.
    pub fn text(self, paths: &[&str]) -> Self {
        self.0["text"] = paths.into();
        self
    }
}

/// The options of a query whose arguments are `A`.
pub struct Query<'p, A> {
    declaration: &'p mut Value,
    mistakes: &'p mut Vec<String>,
    arguments: PhantomData<fn(A)>,
}

impl<A: Shape> Query<'_, A> {
    /// Describes the query for people and agents.
    pub fn doc(self, description: &str) -> Self {
        self.declaration["description"] = description.into();
        self
    }

    /// Lets callers that are bound to projects ask the query.
    ///
    /// `A` has `projects`, a list of strings that the host fills in for such a caller. The query
    /// promises to tell of no other project. An empty name stands for no project.
    pub fn scoped(self) -> Self {
        self.promise("scoped")
    }

    /// Keeps callers that are bound to projects from a query which takes an [`Allow`], and still
    /// tells of events outside it.
    pub fn whole_tenant(self) -> Self {
        self.promise("whole_tenant")
    }

    fn promise(self, member: &str) -> Self {
        self.declaration[member] = true.into();
        self
    }

    /// Adds a question for contract tests to ask. A query with a required argument needs one.
    pub fn example(self, arguments: A) -> Self {
        let example =
            Writer::json(&arguments).and_then(|json| Ok(serde_json::from_slice::<Value>(&json)?));
        match (example, &mut self.declaration["examples"]) {
            (Ok(example), Value::Array(examples)) => examples.push(example),
            (Ok(example), none) => *none = json!([example]),
            (Err(mistake), _) => self.mistakes.push(format!(
                "an example of {}: {mistake}",
                self.declaration["name"]
            )),
        }
        self
    }
}
