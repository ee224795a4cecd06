//! The plugin of ../abi1, with the same answers, but with its state in a table or in segments.
//! Each text is kept whole: in a table it is both in a row's key and the row.
//!
//! For KIND of tables and segments, KIND.wasm is built with
//!
//!   rustc --edition 2024 --crate-type cdylib --target wasm32-unknown-unknown --cfg KIND -o KIND.wasm \
//!     -C opt-level=s -C lto -C strip=symbols -C link-arg=-zstack-size=4096 trail.rs
#![no_std]
#![allow(static_mut_refs, unsafe_op_in_unsafe_fn)]

use core::{arch::wasm32, slice::from_raw_parts};

macro_rules! manifest {
    ($state:literal) => {
        concat!(r#"{"name":"trail","version":"1.0.0","reads":[{"event_type":"trail.noted","schema":
{"type":"object","required":["payload"],"properties":{"payload":
{"type":"object","required":["text"],"properties":{"text":{"type":"string"}}}}}}],"queries":[{"name":"state"}],"#, $state, "}")
    };
}

const PAGE_BYTES: usize = 65536;
/// Room for the state, or for a scan's result, and then for a request.
const ROOM: usize = PAGE_BYTES;
const REQUEST: usize = 5 * PAGE_BYTES;

static mut REPLY: [u8; 512] = [0; 512];
static mut REPLY_BYTES: usize = 0;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    wasm32::unreachable()
}

unsafe fn read(address: usize) -> usize {
    (address as *const usize).read_unaligned()
}

/// Takes the bytes that lie behind their length, and moves past them.
unsafe fn take(at: &mut usize) -> &'static [u8] {
    let bytes = from_raw_parts((*at + 4) as *const u8, read(*at));
    *at += 4 + bytes.len();
    bytes
}

/// Copies some parts to an address, and returns where they end.
unsafe fn write(mut at: usize, parts: &[&[u8]]) -> usize {
    for part in parts {
        core::ptr::copy(part.as_ptr(), at as *mut u8, part.len());
        at += part.len();
    }
    at
}

/// Adds a section to the reply, and returns the reply so far.
unsafe fn section(tag: u32, content: &[u8]) -> u64 {
    let start = REPLY.as_mut_ptr() as usize;
    REPLY_BYTES = write(start + REPLY_BYTES, &[&tag.to_le_bytes(), &content.len().to_le_bytes(), content]) - start;
    (start as u64) << 32 | REPLY_BYTES as u64
}

#[cfg(tables)]
mod state {
    use super::*;

    pub const MANIFEST: &str = manifest!(r#""tables":[{"name":"notes","row":{"type":"string"}}],"per_entity":false"#);

    #[link(wasm_import_module = "memrt_v1")]
    unsafe extern "C" {
        fn table_put(table: u32, key: usize, key_size: usize, row: usize, row_size: usize);
        fn table_scan(table: u32, scan: usize, scan_size: usize) -> usize;
        fn table_result(address: usize);
    }

    pub unsafe fn keep(offset: u32, text: &[u8]) {
        let row = write(ROOM, &[&offset.to_be_bytes(), text]);
        let end = write(row, &[b"\"", text, b"\""]);
        table_put(0, ROOM, row - ROOM, row, end - row);
    }

    pub unsafe fn each(mut visit: impl FnMut(u32, &[u8])) {
        let mut cursor: &[u8] = &[];
        loop {
            let scan = write(REQUEST, &[&100u32.to_le_bytes(), &[0; 12], &cursor.len().to_le_bytes(), cursor]);
            let (mut at, end) = (ROOM, ROOM + table_scan(0, REQUEST, scan - REQUEST));
            table_result(ROOM);
            cursor = take(&mut at);
            while at < end {
                let (key, row) = (take(&mut at), take(&mut at));
                visit(read(key.as_ptr() as usize).swap_bytes() as u32, &row[1..row.len() - 1]);
            }
            if cursor.is_empty() {
                return;
            }
        }
    }
}

#[cfg(segments)]
mod state {
    use super::*;

    pub const MANIFEST: &str = manifest!(r#""segments":true"#);

    /// The notes follow room for the head of a section.
    const NOTES: usize = ROOM + 8;
    static mut END: usize = NOTES;

    pub unsafe fn keep(offset: u32, text: &[u8]) {
        load(&offset.to_le_bytes());
        load(&text.len().to_le_bytes());
        load(text);
    }

    pub unsafe fn load(notes: &[u8]) {
        assert!(END + notes.len() <= REQUEST);
        END = write(END, &[notes]);
    }

    pub unsafe fn seal() -> u64 {
        write(ROOM, &[&10u32.to_le_bytes(), &(END - NOTES).to_le_bytes()]);
        (ROOM as u64) << 32 | (END - ROOM) as u64
    }

    pub unsafe fn each(mut visit: impl FnMut(u32, &[u8])) {
        let mut at = NOTES;
        while at < END {
            let offset = read(at) as u32;
            at += 4;
            visit(offset, take(&mut at));
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memrt_v1_buffer(size: usize) -> usize {
    REPLY_BYTES = 0;
    wasm32::memory_grow(0, (1 + (REQUEST + size) / PAGE_BYTES).saturating_sub(wasm32::memory_size(0)));
    REQUEST
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memrt_v1_describe(_: usize) -> u64 {
    section(1, state::MANIFEST.as_bytes())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memrt_v1_apply(_: usize) -> u64 {
    let (mut next, mut applied) = (REQUEST, 0u32);
    let events = loop {
        let tag = read(next);
        next += 4;
        match (tag, take(&mut next)) {
            (2, events) => break events,
            #[cfg(segments)]
            (9, _) => return state::seal(),
            #[cfg(segments)]
            (10, notes) => {
                state::load(notes);
                break &[];
            }
            _ => {}
        }
    };
    let mut record = events.as_ptr() as usize;
    while record < events.as_ptr() as usize + events.len() {
        let mut at = record + 40;
        for _id_type_and_entity in 0..3 {
            take(&mut at);
        }
        at += 11; // Two objects of one member each, and the kind of the string.
        let text = take(&mut at);
        if text.first() == Some(&b'!') {
            section(4, b"told to reject");
            break;
        }
        state::keep(read(record + 8) as u32, text);
        (applied, record) = (applied + 1, record + 4 + read(record));
    }
    section(3, &applied.to_le_bytes())
}

/// Answers the count and the hash, as sixteen hexadecimal digits in a string.
#[unsafe(no_mangle)]
unsafe extern "C" fn memrt_v1_query(_: usize) -> u64 {
    let (mut count, mut hash) = (0u32, 0u32);
    state::each(|offset, text| {
        count += 1;
        hash = text.iter().fold(hash.wrapping_mul(31).wrapping_add(offset), |hash, byte| hash.wrapping_mul(31).wrapping_add(*byte as u32));
    });
    let (state, mut json) = ((count as u64) << 32 | hash as u64, [b'"'; 18]);
    for digit in 0..16 {
        json[16 - digit] = b"0123456789abcdef"[(state >> (4 * digit)) as usize & 15];
    }
    section(8, &json)
}
