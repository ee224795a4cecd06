//! The conformance plugin with segments. Its twin is in ../../go-kept/main.go.

use memrt::{Plugin, Shape};

#[derive(Shape)]
struct Word {
    word: String,
}

memrt::export!(plugin);

fn plugin() -> Plugin<Vec<u8>> {
    let mut p = Plugin::new("segments", "1.0.0", Vec::new());
    p.on("word", |offsets: &mut Vec<u8>, event, _: Word| {
        offsets.push(event.offset as u8);
        Ok(())
    });
    p.segments(Vec::clone, |offsets, segment| {
        if segment == b"reject" {
            return Err("that word is refused".into());
        }
        offsets.extend(segment);
        Ok(())
    });
    p.query("count", |offsets, ()| Ok(offsets.len()));
    p.query_as_of("offsets", |offsets, (), as_of| {
        let all = offsets.iter().map(|&offset| u64::from(offset));
        Ok(all.filter(|&offset| offset <= as_of).collect::<Vec<_>>())
    });
    p
}
