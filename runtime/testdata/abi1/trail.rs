//! A plugin of ABI 1 in a kilobyte or two, with no SDK, so that a test can load it thousands of
//! times. It hashes the offsets and texts of `trail.noted` events, and keeps the texts in its
//! memory, where a checkpoint holds them. It rejects a text that begins with `!`.
//!
//! trail.wasm is a fixture: never build it again. It was built with
//!
//!   rustc --edition 2024 --crate-type cdylib --target wasm32-unknown-unknown \
//!     -C opt-level=s -C lto -C strip=symbols -C link-arg=-zstack-size=4096 trail.rs
#![no_std]
#![allow(static_mut_refs, unsafe_op_in_unsafe_fn)]

use core::arch::wasm32;

const MANIFEST: &str = r#"{"name":"trail","version":"1.0.0","reads":[{"event_type":"trail.noted","schema":
{"type":"object","required":["payload"],"properties":{"payload":
{"type":"object","required":["text"],"properties":{"text":{"type":"string"}}}}}}],"queries":[{"name":"state"}]}"#;
const PAGE_BYTES: usize = 65536;

static mut COUNT: u32 = 0;
static mut HASH: u32 = 0;
#[unsafe(no_mangle)]
static mut TEXTS: [u8; 16384] = [0; 16384];
static mut TEXT_BYTES: usize = 0;
static mut REPLY: [u8; 512] = [0; 512];
static mut REPLY_BYTES: usize = 0;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    wasm32::unreachable()
}

unsafe fn read(address: usize) -> usize {
    (address as *const usize).read_unaligned()
}

unsafe fn put(bytes: &[u8]) {
    for byte in bytes {
        REPLY[REPLY_BYTES % REPLY.len()] = *byte;
        REPLY_BYTES += 1;
    }
}

/// Adds a section to the reply, and returns the reply so far.
unsafe fn section(tag: u32, content: &[u8]) -> u64 {
    put(&tag.to_le_bytes());
    put(&content.len().to_le_bytes());
    put(content);
    (REPLY.as_ptr() as u64) << 32 | REPLY_BYTES as u64
}

/// A request lies from the second page on.
#[unsafe(no_mangle)]
unsafe extern "C" fn memrt_v1_buffer(size: usize) -> usize {
    REPLY_BYTES = 0;
    wasm32::memory_grow(0, (2 + size / PAGE_BYTES).saturating_sub(wasm32::memory_size(0)));
    PAGE_BYTES
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memrt_v1_describe(_: usize) -> u64 {
    section(1, MANIFEST.as_bytes())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memrt_v1_apply(_: usize) -> u64 {
    let mut events = PAGE_BYTES;
    while read(events) != 2 {
        events += 8 + read(events + 4);
    }
    let (mut record, mut applied) = (events + 8, 0u32);
    while record < events + 8 + read(events + 4) {
        let mut at = record + 40;
        for _id_type_and_entity in 0..3 {
            at += 4 + read(at);
        }
        at += 11; // Two objects of one member each, and the kind of the string.
        let text = core::slice::from_raw_parts((at + 4) as *const u8, read(at));
        if text.first() == Some(&b'!') {
            section(4, b"told to reject");
            break;
        }
        HASH = HASH.wrapping_mul(31).wrapping_add(read(record + 8) as u32);
        for byte in text {
            HASH = HASH.wrapping_mul(31).wrapping_add(*byte as u32);
            TEXTS[TEXT_BYTES % TEXTS.len()] = *byte;
            TEXT_BYTES += 1;
        }
        (COUNT, applied, record) = (COUNT + 1, applied + 1, record + 4 + read(record));
    }
    section(3, &applied.to_le_bytes())
}

/// Answers the count and the hash, as sixteen hexadecimal digits in a string.
#[unsafe(no_mangle)]
unsafe extern "C" fn memrt_v1_query(_: usize) -> u64 {
    let (state, mut json) = ((COUNT as u64) << 32 | HASH as u64, [b'"'; 18]);
    for digit in 0..16 {
        json[16 - digit] = b"0123456789abcdef"[(state >> (4 * digit)) as usize & 15];
    }
    section(8, &json)
}
