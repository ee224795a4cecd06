//! The host's part in native tests: tables in memory, by its rules and limits.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::Result;
use crate::table::MAX_SCAN_ROWS;
use crate::wire::{Encoder, Reader};

const MAX_KEY_BYTES: usize = 4 << 10;
const MAX_ROW_BYTES: usize = 1 << 20;
const MAX_EVENT_BYTES: usize = 16 << 20;
const WRITE_OVERHEAD_BYTES: usize = 64;
const MAX_SCAN_BYTES: usize = 1 << 20;

/// A table, a key, and the entity that owns the row.
type Place = (u32, Vec<u8>, Vec<u8>);

/// The rows of all of a plugin's tables.
pub type Rows = BTreeMap<Place, Vec<u8>>;

/// What a handler or a query may do.
pub struct Access {
    pub table_names: Vec<String>,
    pub writes: bool,
    /// The one entity whose rows it sees, unless it sees all.
    pub owner: Option<Vec<u8>>,
}

struct Call {
    access: Access,
    rows: Rows,
    replaced: Vec<(Place, Option<Vec<u8>>)>,
    written_bytes: usize,
}

/// What ends a call, as a fault does in the sandbox.
struct Fault(String);

thread_local! {
    static CALL: RefCell<Option<Call>> = const { RefCell::new(None) };
}

/// Serves the table calls of a handler or a query. Unless that succeeds, it drops what it wrote.
pub fn run<R>(rows: &mut Rows, access: Access, body: impl FnOnce() -> Result<R>) -> Result<R> {
    CALL.set(Some(Call {
        access,
        rows: std::mem::take(rows),
        replaced: Vec::new(),
        written_bytes: 0,
    }));
    let outcome = catch_unwind(AssertUnwindSafe(body));
    let mut call = CALL.take().ok_or("a trial was run inside another")?;
    if !matches!(outcome, Ok(Ok(_))) {
        while let Some((place, row)) = call.replaced.pop() {
            call.set(place, row);
        }
    }
    *rows = call.rows;
    outcome.unwrap_or_else(|cause| match cause.downcast::<Fault>() {
        Ok(fault) => Err(fault.0.into()),
        Err(panic) => resume_unwind(panic),
    })
}

fn in_call<R>(body: impl FnOnce(&mut Call) -> Result<R>) -> R {
    let outside = "a table is used outside a handler or a query";
    CALL.with_borrow_mut(|call| body(call.as_mut().expect(outside)))
        .unwrap_or_else(|fault| resume_unwind(Box::new(Fault(fault.to_string()))))
}

pub fn get(table: u32, key: &[u8]) -> Option<Vec<u8>> {
    in_call(|call| {
        let name = call.check(table, key)?;
        let after = (table, [key, &[0]].concat(), Vec::new());
        let mut held = call.visible((table, key.into(), Vec::new()), after);
        match (held.next(), held.next()) {
            (first, None) => Ok(first.map(|(_, row)| row.clone())),
            _ => Err(format!(
                "several entities have a row under the key that it asked the table {name} for: \
                 put the entity in the key, or scan for them all"
            )
            .into()),
        }
    })
}

pub fn put(table: u32, key: &[u8], row: &[u8]) {
    in_call(|call| call.write(table, key, Some(row)));
}

pub fn delete(table: u32, key: &[u8]) {
    in_call(|call| call.write(table, key, None));
}

pub fn scan(table: u32, request: &[u8]) -> Vec<u8> {
    in_call(|call| {
        let mut request = Reader(request);
        let (limit, descending) = (request.u32()?.min(MAX_SCAN_ROWS), request.u32()? == 1);
        let (from, to) = (request.bytes()?, request.bytes()?);
        call.check(table, from)?;
        call.check(table, to)?;
        let mut from = (table, from.to_vec(), Vec::new());
        let mut to = (table + u32::from(to.is_empty()), to.to_vec(), Vec::new());
        // A cursor is the place of the last row of the page before.
        let mut cursor = Reader(request.bytes()?);
        if !cursor.0.is_empty() {
            let (key, owner) = (cursor.bytes()?.to_vec(), cursor.bytes()?);
            if descending {
                to = (table, key, owner.into());
            } else {
                from = (table, key, [owner, &[0]].concat());
            }
        }
        let held = call.visible(from, to);
        Ok(if descending {
            page(held.rev(), limit)
        } else {
            page(held, limit)
        })
    })
}

fn page<'a>(held: impl Iterator<Item = (&'a Place, &'a Vec<u8>)>, limit: u32) -> Vec<u8> {
    let [mut page, mut cursor, mut rows] = <[Encoder; 3]>::default();
    for (((_, key, owner), row), count) in held.zip(1..) {
        rows.bytes(key);
        rows.bytes(row);
        if count == limit || rows.0.len() >= MAX_SCAN_BYTES {
            cursor.bytes(key);
            cursor.bytes(owner);
            break;
        }
    }
    page.bytes(&cursor.0);
    [page.0, rows.0].concat()
}

impl Call {
    /// Returns the table's name.
    fn check(&self, table: u32, key: &[u8]) -> Result<&str> {
        let name = self.access.table_names.get(table as usize);
        let name = name.ok_or("it used a table of another plugin")?;
        within(&format!("a key of the table {name}"), key, MAX_KEY_BYTES)?;
        Ok(name)
    }

    fn visible(
        &self,
        from: Place,
        to: Place,
    ) -> impl DoubleEndedIterator<Item = (&Place, &Vec<u8>)> {
        let owner = self.access.owner.as_ref();
        self.rows
            .range(from..to)
            .filter(move |(place, _)| owner.is_none_or(|owner| place.2 == *owner))
    }

    fn write(&mut self, table: u32, key: &[u8], row: Option<&[u8]>) -> Result {
        let (name, bytes) = (self.check(table, key)?, row.unwrap_or_default());
        if !self.access.writes {
            return Err(format!(
                "a query cannot write, but it wrote to the table {name}: write in a handler"
            )
            .into());
        }
        within(&format!("a row of the table {name}"), bytes, MAX_ROW_BYTES)?;
        self.written_bytes += key.len() + bytes.len() + WRITE_OVERHEAD_BYTES;
        if self.written_bytes > MAX_EVENT_BYTES {
            let limit = MAX_EVENT_BYTES >> 20;
            return Err(
                format!("it wrote more than {limit} MiB to its tables for one event").into(),
            );
        }
        let owner = self.access.owner.clone().unwrap_or_default();
        let place = (table, key.to_vec(), owner);
        let old = self.set(place.clone(), row.map(Vec::from));
        self.replaced.push((place, old));
        Ok(())
    }

    fn set(&mut self, place: Place, row: Option<Vec<u8>>) -> Option<Vec<u8>> {
        match row {
            Some(row) => self.rows.insert(place, row),
            None => self.rows.remove(&place),
        }
    }
}

fn within(what: &str, bytes: &[u8], limit: usize) -> Result {
    match bytes.len() {
        size if size > limit => {
            Err(format!("{what} is {size} bytes, and the limit is {limit}").into())
        }
        _ => Ok(()),
    }
}
