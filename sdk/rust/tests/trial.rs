//! Mistakes in declarations and answers, and the native stand-in for the host.

use std::collections::BTreeMap;

use memrt::serde_json::{Value, json};
use memrt::{Bytes, Json, Maybe, Plugin, Result, Shape, Time, testing::Trial};

#[derive(Clone, Shape)]
struct Ticket {
    owner: Owner,
    count: Maybe<u8>,
}

#[derive(Clone, Shape)]
struct Owner {
    #[memrt(fallback = "team")]
    team: Team,
}

#[derive(Clone, Shape)]
struct Team(String);

#[derive(Shape)]
struct Note {
    #[memrt(text)]
    text: String,
    #[memrt(metadata)]
    metadata: BTreeMap<String, Json>,
}

#[derive(Shape)]
struct Holder<T: Shape> {
    value: T,
}

fn tickets() -> Trial<Vec<Value>> {
    let mut p = Plugin::new("tickets", "1", Vec::new());
    p.on("ticket.opened", |seen, _, ticket: Ticket| {
        seen.push(json!([ticket.owner.team.0, format!("{:?}", ticket.count)]));
        Ok(())
    });
    p.on("*", |seen, event, ()| {
        seen.push(json!(event.event_type));
        Ok(())
    });
    p.on("ticket.*", |seen, _, note: Note| {
        seen.push(json!([note.text, note.metadata.len()]));
        Ok(())
    });
    Trial::new(p)
}

fn event(event_type: &str, payload: Value) -> String {
    json!({"event_type": event_type, "entity_id": "ticket:1", "payload": payload}).to_string()
}

fn echo<T: Shape + 'static>(value: Value) -> Result<Value> {
    let mut p = Plugin::new("echo", "1", ());
    p.query("echo", |(), holder: Holder<T>| Ok(holder.value));
    Trial::new(p).query("echo", &json!({"value": value}).to_string())
}

#[track_caller]
fn assert_fails<T>(outcome: Result<T>, part: &str) {
    let reason = outcome.err().expect("an error").to_string();
    assert!(reason.contains(part), "{reason:?} lacks {part:?}");
}

#[test]
fn routes_and_binds_events() -> Result {
    let mut trial = tickets();
    trial.apply(&event(
        "ticket.opened",
        json!({"owner": {"team": "new"}, "team": "old", "count": 2.0}),
    ))?;
    trial.apply(&event(
        "ticket.opened",
        json!({"team": "old", "count": null}),
    ))?;
    trial.apply(&event("ticket.noted", json!({"text": "hello"})))?;
    trial.apply(&event("ticket.noted", json!({})))?;
    trial.apply(&event("memrt.own", json!({})))?;
    trial.apply(&event("other", json!({})))?;
    assert_eq!(
        json!(trial.state()),
        json!([["new", "Value(2)"], ["old", "Null"], ["hello", 0], "other"])
    );
    Ok(())
}

#[test]
fn a_misfit_is_an_error_and_no_zero_value() {
    let mut trial = tickets();
    assert_fails(
        trial.apply(&event("ticket.opened", json!({"owner": {}}))),
        "payload.owner.team is required",
    );
    assert_fails(
        trial.apply(&event("ticket.opened", json!({"team": null}))),
        "payload.owner.team is null",
    );
    assert_fails(
        trial.apply(&event("ticket.opened", json!({"team": "a", "count": 256}))),
        "out of range",
    );
    assert_fails(trial.apply_file("no/such.jsonl"), "read no/such.jsonl");
    assert!(trial.state().is_empty());
}

#[test]
fn values_come_back_as_json() -> Result {
    assert_eq!(echo::<u64>(json!(u64::MAX))?, u64::MAX);
    assert_eq!(echo::<Box<i64>>(json!(i64::MIN))?, i64::MIN);
    assert_eq!(echo::<f32>(json!(3.4028235e38))?, 3.4028235e38);
    assert_eq!(echo::<Bytes>(json!("AP8="))?, "AP8=");
    assert_eq!(
        echo::<Time>(json!("2024-01-01T01:00:00+01:00"))?,
        "2024-01-01T00:00:00Z"
    );
    assert_eq!(
        echo::<Vec<Value>>(json!([null, {"a": [true]}]))?,
        json!([null, {"a": [true]}])
    );
    let absent_and_null =
        json!([{"owner": {"team": "a"}}, {"owner": {"team": "b"}, "count": null}]);
    assert_eq!(
        echo::<[Ticket; 2]>(absent_and_null.clone())?,
        absent_and_null
    );
    assert_fails(
        echo::<Holder<bool>>(json!({"value": true, "more": 1})),
        "arguments.value.more is not declared",
    );
    assert_fails(echo::<usize>(json!(1u64 << 32)), "out of range");
    Ok(())
}

#[test]
fn a_result_that_json_cannot_hold_is_an_error() {
    let mut p = Plugin::new("mean", "1", ());
    p.query("mean", |(), ()| Ok(f64::NAN));
    assert_fails(
        Trial::new(p).query("mean", "{}"),
        "JSON cannot hold the number NaN",
    );
}

#[test]
fn every_mistake_in_a_declaration_is_named() {
    #[derive(Shape)]
    struct Tree {
        left: Option<Box<Tree>>,
        right: Option<Box<Tree>>,
    }

    let mut p = Plugin::new("wrong", "1", ());
    p.on("tree.grown", |(), _, _: Tree| Ok(()));
    p.on("note.held", |(), _, _: Holder<Note>| Ok(()));
    p.query("near", |(), _: Holder<f64>| Ok(()))
        .example(Holder {
            value: f64::INFINITY,
        });
    let trial = Trial::new(p);
    assert_fails(
        trial.manifest(),
        "tree.grown: a type is nested more than 64 deep",
    );
    assert_fails(
        trial.manifest(),
        "note.held: Note has a metadata, stamp or text field",
    );
    assert_fails(trial.manifest(), r#"an example of "near""#);
}
