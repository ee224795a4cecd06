//! The conformance plugin. Its twin is ../go/main.go.

use std::collections::BTreeMap;

use memrt::{Bytes, Event, Hit, Json, Maybe, Plugin, Result, Shape, Time};

#[derive(Clone, Shape)]
struct Scalars {
    flag: bool,
    small: i8,
    byte: u8,
    signed: i64,
    unsigned: u64,
    single: f32,
    double: f64,
    /// Any text.
    text: String,
    blob: Bytes,
    at: Time,
    level: Level,
    raw: Json,
}

#[derive(Clone, Shape)]
enum Level {
    Low,
    VeryHigh,
}

#[derive(Clone, Shape)]
struct Nested {
    #[memrt(rename = "é")]
    accented: String,
    points: Vec<Point>,
    pair: [i32; 2],
    groups: BTreeMap<String, Vec<Option<String>>>,
    #[memrt(rename = "Z")]
    upper: String,
}

#[derive(Clone, Shape)]
struct Point {
    y: i32,
    x: i32,
}

#[derive(Shape)]
struct Presence {
    #[memrt(default)]
    defaulted: String,
    nullable: Option<String>,
    #[memrt(rare = "few writers send it")]
    either: Maybe<String>,
}

#[derive(Shape)]
struct Parts {
    #[memrt(text)]
    body: Option<String>,
    owner: Owner,
    #[memrt(metadata)]
    origin: Origin,
    #[memrt(stamp)]
    stamp: Stamp,
}

#[derive(Shape)]
struct Stamp {
    standing: String,
    #[memrt(default)]
    source: String,
    #[memrt(default)]
    writer: String,
    #[memrt(default)]
    route: String,
}

#[derive(Shape)]
struct Owner {
    #[memrt(fallback = "legacy.team")]
    team: String,
}

#[derive(Shape)]
struct Origin {
    #[memrt(default, fallback = "from")]
    source: String,
}

#[derive(Shape)]
struct Word {
    word: String,
}

#[derive(Shape)]
struct Offsets {
    offsets: Vec<u64>,
}

#[derive(Shape)]
struct Search {
    query: String,
    limit: u16,
}

#[derive(Clone, Shape)]
struct Envelope {
    id: String,
    r#type: String,
    entity: String,
    offset: u64,
    timestamp: Time,
    recorded_at: Time,
}

#[derive(Default)]
struct State {
    scalars: Vec<Scalars>,
    nested: Vec<Nested>,
    envelopes: Vec<Envelope>,
    notes: Vec<(u64, String)>,
}

impl State {
    fn note(&mut self, event: &Event, note: String) -> Result {
        self.notes.push((event.offset, note));
        Ok(())
    }

    fn envelope(&mut self, event: &Event, (): ()) -> Result {
        self.envelopes.push(Envelope {
            id: event.id.into(),
            r#type: event.event_type.into(),
            entity: event.entity_id.into(),
            offset: event.offset,
            timestamp: event.timestamp,
            recorded_at: event.recorded_at,
        });
        Ok(())
    }

    fn presence(&mut self, event: &Event, p: Presence) -> Result {
        let either = match &p.either {
            Maybe::Absent => "absent",
            Maybe::Null => "null",
            Maybe::Value(value) => value,
        };
        self.note(
            event,
            format!(
                "{}|{}|{either}",
                p.defaulted,
                p.nullable.as_deref().unwrap_or("none")
            ),
        )
    }

    fn parts(&mut self, event: &Event, p: Parts) -> Result {
        self.note(
            event,
            format!(
                "{}|{}|{}|{}",
                p.origin.source,
                p.owner.team,
                p.body.as_deref().unwrap_or("none"),
                p.stamp.standing + &p.stamp.source + &p.stamp.writer + &p.stamp.route
            ),
        )
    }

    fn word(&mut self, event: &Event, Word { word }: Word) -> Result {
        if word == "reject" {
            return Err("that word is refused".into());
        }
        memrt::log!("folding {word}");
        self.note(event, word.clone())?;
        assert!(word != "panic", "the word at {} is too much", event.offset);
        Ok(())
    }
}

memrt::export!(plugin);

fn plugin() -> Plugin<State> {
    let mut p = Plugin::new("conformance", "1.0.0", State::default());
    p.doc("Reports what it was given.").halt_on_fault();
    declare_reads(&mut p);
    declare_queries(&mut p);
    p
}

fn declare_reads(p: &mut Plugin<State>) {
    p.on("word", State::word);
    p.on("scalars", |s, _, scalars| {
        s.scalars.push(scalars);
        Ok(())
    });
    p.on("nested", |s, _, nested| {
        s.nested.push(nested);
        Ok(())
    });
    p.on("presence", State::presence);
    p.on("parts", State::parts);
    p.on("raw", |s, e, payload: Json| s.note(e, payload.to_string()))
        .rare("it is only for debugging");
    p.on("*", State::envelope);
    p.on("wild.*", |s, e, ()| s.note(e, "wild.*".into()));
    p.on("wild.deep.exact", |s, e, ()| {
        s.note(e, "wild.deep.exact".into())
    });
    p.on("wild.deep.*", |s, e, w: Word| {
        s.note(e, format!("wild.deep.* {}", w.word))
    });
}

fn declare_queries(p: &mut Plugin<State>) {
    p.query("notes", |s, ()| {
        Ok(s.notes.iter().map(|n| n.1.clone()).collect::<Vec<_>>())
    })
    .doc("What was noted, in order.");
    p.query("scalars", |s, ()| Ok(s.scalars.clone()));
    p.query("nested", |s, ()| Ok(s.nested.clone()));
    p.query("envelopes", |s, ()| Ok(s.envelopes.clone()));
    p.query("echo", |_, Word { word }| match word.as_str() {
        "reject" => Err("that word is refused".into()),
        "panic" => panic!("the question is too much"),
        _ => Ok(word),
    })
    .example(Word { word: "one".into() })
    .example(Word { word: "two".into() });
    p.query_within("allowed", |_, Offsets { mut offsets }, allow| {
        offsets.retain(|&offset| allow.contains(offset));
        Ok(offsets)
    });
    p.arm("search", |s, search: Search, allow| {
        let found = s
            .notes
            .iter()
            .filter(|n| n.1 == search.query && allow.contains(n.0));
        Ok(found
            .take(search.limit.into())
            .map(|n| Hit {
                offset: n.0,
                score: 0.5,
            })
            .collect())
    });
}
