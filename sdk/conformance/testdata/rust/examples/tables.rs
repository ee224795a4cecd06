//! The conformance plugin with tables. Its twin is in ../../go-kept/main.go.

use std::collections::BTreeMap;

use memrt::{Bytes, Json, Maybe, Plugin, Shape, Time};

#[derive(Shape)]
struct Row {
    flag: bool,
    signed: i64,
    unsigned: u64,
    single: f32,
    #[memrt(rename = "Text")]
    text: String,
    blob: Bytes,
    at: Time,
    level: Level,
    raw: Json,
    groups: BTreeMap<String, Vec<Option<String>>>,
    either: Maybe<String>,
}

#[derive(Shape)]
enum Level {
    Low,
    VeryHigh,
}

#[derive(Shape)]
struct Word {
    word: String,
}

#[derive(Shape)]
struct Scan {
    prefix: Option<String>,
    #[memrt(default)]
    from: String,
    #[memrt(default)]
    to: String,
    #[memrt(default)]
    descending: bool,
}

memrt::export!(plugin);

fn plugin() -> Plugin<()> {
    let mut p = Plugin::new("tables", "1.0.0", ());
    p.per_entity();
    let (counts, rows) = (p.table::<u32>("counts"), p.table::<Row>("rows"));
    p.on("word", move |(), _, Word { word }| {
        counts.put(&word, &(counts.get(&word).unwrap_or(0) + 1));
        match word.as_str() {
            "reject" => Err("that word is refused".into()),
            "panic" => panic!("the word is too much"),
            _ => Ok(()),
        }
    });
    p.on("unsaid", move |(), _, Word { word }| {
        counts.delete(&word);
        Ok(())
    });
    p.on("row", move |(), event, row| {
        rows.put(event.id, &row);
        Ok(())
    });
    p.query("count", move |(), Word { word }| {
        Ok(counts.get(&word).unwrap_or(0))
    });
    p.query("write", move |(), Word { word }| {
        counts.put(&word, &1);
        Ok(true)
    });
    p.query("rows", move |(), ()| {
        Ok(rows.all().map(|(_, row)| row).collect::<Vec<_>>())
    });
    p.query("scan", move |(), s: Scan| {
        let scan = match (&s.prefix, s.to.as_str()) {
            (Some(prefix), _) => counts.prefix(prefix),
            (None, "") => counts.range(s.from.as_str()..),
            (None, to) => counts.range(s.from.as_str()..to),
        };
        let scan = if s.descending {
            scan.descending()
        } else {
            scan
        };
        let found: Vec<_> = scan.map(|(key, count)| format!("{key}={count}")).collect();
        Ok(found.join(" "))
    });
    p
}
