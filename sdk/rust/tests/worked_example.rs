//! Holds the SDK to the bytes in docs/internals/abi.md.

use memrt::guest::Calls;
use memrt::serde_json::{self, Value};
use memrt::{Plugin, Result, Shape, testing::Trial};

#[derive(Debug, Shape)]
struct Sold {
    item: String,
    count: u8,
    tags: Vec<String>,
    note: Option<String>,
}

#[derive(Shape)]
struct Item {
    item: String,
}

fn tally(open: bool) -> Plugin<Vec<(u64, Sold)>> {
    let mut p = Plugin::new("tally", "1.0.0", Vec::new());
    p.on("shop.sold", move |sales, event, sold: Sold| {
        if !open {
            return Err("closed".into());
        }
        assert_eq!(
            format!("{event:?} {sold:?}"),
            r#"Event { id: "e1", event_type: "shop.sold", entity_id: "shop:7", offset: 41, "#
                .to_owned()
                + "timestamp: 2024-05-08T13:56:00Z, recorded_at: 2024-05-08T13:56:01.500Z } "
                + r#"Sold { item: "tea", count: 3, tags: ["hot"], note: None }"#
        );
        sales.push((event.offset, sold));
        Ok(())
    });
    p.query_within("total", |sales, Item { item }, allow| {
        let sold = sales
            .iter()
            .filter(|(offset, sold)| allow.contains(*offset) && sold.item == item);
        Ok(sold.map(|(_, sold)| u64::from(sold.count)).sum::<u64>())
    });
    p
}

fn block(name: &str) -> &'static str {
    let page = include_str!("../../../docs/internals/abi.md");
    let (_, rest) = page.split_once(&format!("```{name}\n")).expect(name);
    rest.split_once("```").expect(name).0
}

fn bytes(name: &str) -> Vec<u8> {
    let words = block(&format!("text {name}"))
        .lines()
        .flat_map(|line| line.split_whitespace().take_while(|word| *word != "#"));
    words
        .map(|hex| u8::from_str_radix(hex, 16).expect(hex))
        .collect()
}

#[test]
fn declares_the_same_read() -> Result {
    let page: Value = serde_json::from_str(block("json manifest"))?;
    assert_eq!(Trial::new(tally(true)).manifest()?["reads"], page["reads"]);
    Ok(())
}

#[test]
fn replies_with_the_same_bytes() {
    let mut p = tally(true);
    assert_eq!(p.apply(&bytes("apply-request")), bytes("apply-reply"));
    assert_eq!(p.answer(&bytes("query-request")), bytes("query-reply"));
    assert_eq!(
        tally(false).apply(&bytes("apply-request")),
        bytes("apply-rejection")
    );
}

#[test]
fn the_allow_bitmap_keeps_its_bytes() {
    let mut p = Plugin::new("tally", "1.0.0", ());
    p.query_within("total", |(), _: Item, allow| {
        Ok(allow.as_bytes().map(<[u8]>::len))
    });
    assert!(p.answer(&bytes("query-request")).ends_with(b"\x0032"));
}

#[test]
fn a_trial_passes_the_same_event() -> Result {
    let mut trial = Trial::new(tally(true));
    trial.apply(block("json event"))?;
    assert_eq!(trial.query("total", r#"{"item": "tea"}"#)?, 3);
    Ok(())
}

#[test]
fn a_damaged_query_never_panics() {
    let (p, request) = (tally(true), bytes("query-request"));
    for at in 0..request.len() {
        for byte in [0, 0x3b, 0xff] {
            let mut damaged = request.clone();
            damaged[at] = byte;
            assert!(
                matches!(p.answer(&damaged)[0], 4 | 8),
                "neither an error nor a result"
            );
        }
    }
}
