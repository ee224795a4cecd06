//! Tables, segments and as-of queries, natively.

use std::cell::Cell;
use std::rc::Rc;

use memrt::serde_json::json;
use memrt::testing::Trial;
use memrt::{Plugin, Result, Table};

type Step = Box<dyn FnOnce(Table<String>) -> Result>;

/// Runs any function as a handler or as a query of a plugin with one table.
struct Scripted(Trial<()>, Rc<Cell<Option<Step>>>);

impl Scripted {
    fn new(per_entity: bool) -> Self {
        let mut p = Plugin::new("scripted", "1", ());
        if per_entity {
            p.per_entity();
        }
        let (table, step) = (p.table("rows"), Rc::<Cell<Option<Step>>>::default());
        let (handled, asked) = (step.clone(), step.clone());
        p.on("step", move |(), _, ()| handled.take().unwrap()(table));
        p.query("step", move |(), ()| asked.take().unwrap()(table));
        Self(Trial::new(p), step)
    }

    fn handle(
        &mut self,
        entity: &str,
        step: impl FnOnce(Table<String>) -> Result + 'static,
    ) -> Result {
        self.1.set(Some(Box::new(step)));
        self.0
            .apply(&json!({"event_type": "step", "entity_id": entity}).to_string())
    }

    fn write(&mut self, entity: &str, step: impl FnOnce(Table<String>) + 'static) -> Result {
        self.handle(entity, |table| {
            step(table);
            Ok(())
        })
    }

    fn ask(&self, step: impl FnOnce(Table<String>) + 'static) -> Result {
        self.1.set(Some(Box::new(|table| {
            step(table);
            Ok(())
        })));
        self.0.query("step", "{}").map(drop)
    }
}

fn keys(scan: impl Iterator<Item = (String, String)>) -> String {
    scan.map(|(key, _)| key).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_fault(outcome: Result, part: &str) {
    let reason = outcome.unwrap_err().to_string();
    assert!(reason.contains(part), "{reason}");
}

#[test]
fn scans_keep_to_their_bounds_across_pages() -> Result {
    let mut s = Scripted::new(false);
    s.write("a", |t| {
        (0..100).for_each(|n| t.put(&format!("{n:02}"), &n.to_string()));
        t.put("é", &String::new());
        t.delete("11");
    })?;
    s.ask(|t| {
        assert_eq!((t.get("07"), t.get("11")), (Some("7".into()), None));
        let mut all: Vec<_> = t.all().descending().collect();
        all.reverse();
        assert_eq!((all.len(), &all), (100, &t.prefix("").collect()));
        assert_eq!(
            keys(t.prefix("1").descending()),
            "19 18 17 16 15 14 13 12 10"
        );
        assert_eq!(keys(t.range("09".."12")), "09 10");
        assert_eq!(keys(t.range(..="01")), "00 01");
        assert_eq!(keys(t.range("99"..)), "99 é");
        assert_eq!(keys(t.range(.."").chain(t.range("5".."4"))), "");
    })
}

#[test]
fn a_handler_sees_only_its_entity() -> Result {
    let mut s = Scripted::new(true);
    for n in 0..20 {
        s.write(&format!("entity{}", n % 10), |t| {
            t.put("shared", &(t.get("shared").unwrap_or_default() + "x"));
            assert_eq!(keys(t.all()), "shared");
        })?;
    }
    s.ask(|t| assert_eq!(t.all().filter(|(_, row)| row == "xx").count(), 10))?;
    assert_fault(s.ask(|t| drop(t.get("shared"))), "several entities");
    Ok(())
}

#[test]
fn a_fault_is_named_and_drops_the_events_writes() -> Result {
    let mut s = Scripted::new(false);
    s.write("a", |t| t.put("kept", &"old".into()))?;
    type Misstep = fn(Table<String>);
    let steps: [(&str, Misstep); 4] = [
        ("a key of the table rows is 4097 bytes", |t| {
            t.delete(&"x".repeat(4097))
        }),
        ("a row of the table rows is 1048577 bytes", |t| {
            t.put("k", &"x".repeat((1 << 20) - 4))
        }),
        ("more than 16 MiB", |t| {
            (0..16).for_each(|_| t.put("k", &"x".repeat((1 << 20) - 5)))
        }),
        ("refused", |_| {}),
    ];
    for (reason, step) in steps {
        let outcome = s.handle("a", move |t| {
            t.put("kept", &"new".into());
            t.put("added", &"new".into());
            step(t);
            Err("refused".into())
        });
        assert_fault(outcome, reason);
    }
    assert_fault(s.ask(|t| t.delete("kept")), "a query cannot write");
    s.ask(|t| assert!(t.all().eq([("kept".into(), "old".into())])))
}

fn offsets() -> Trial<Vec<u8>> {
    let mut p = Plugin::new("offsets", "1", Vec::new());
    p.on("*", |seen: &mut Vec<u8>, event, ()| {
        seen.push(event.offset.try_into()?);
        Ok(())
    });
    p.segments(Vec::clone, |seen, segment| {
        seen.extend(segment);
        Ok(())
    });
    p.query("count", |seen, ()| Ok(seen.len()));
    p.query_as_of("seen", |seen, (), as_of| {
        Ok(seen[..seen.partition_point(|&offset| u64::from(offset) <= as_of)].to_vec())
    });
    Trial::new(p)
}

#[test]
fn a_segment_loads_and_the_past_can_be_asked() -> Result {
    let (mut range, mut live) = (offsets(), offsets());
    range.apply(r#"{"event_type": "t", "entity_id": "a", "offset": 3}"#)?;
    live.load(&range.seal()?)?;
    live.apply(r#"{"event_type": "t", "entity_id": "a", "offset": 5}"#)?;
    assert_eq!(live.query("seen", "{}")?, json!([3, 5]));
    assert_eq!(live.query_as_of("seen", "{}", 4)?, json!([3]));
    assert_fault(
        live.query_as_of("count", "{}", 4).map(drop),
        "cannot answer about the past",
    );
    assert_fault(
        Scripted::new(false).0.load(&[]),
        "does not declare segments",
    );
    Ok(())
}
