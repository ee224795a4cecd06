//! Rows that the host keeps on disk.

use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

use crate::Shape;
#[cfg(target_family = "wasm")]
use crate::guest::tables as host;
#[cfg(not(target_family = "wasm"))]
use crate::stand_in as host;
use crate::wire::{Encoder, Reader};

pub(crate) const MAX_SCAN_ROWS: u32 = 1024;
/// A scan's first page is small, since many loops want only a row or two.
const FIRST_PAGE_ROWS: u32 = 8;
const PAGE_GROWTH: u32 = 4;

/// Rows of type `T` by key, from [`Plugin::table`](crate::Plugin::table). Handlers read and write
/// it, and queries read it. It is only a handle, so a `move` closure copies it.
///
/// A plugin with a table must keep all of its state in tables: its own value may go back to the
/// first after any event. If a handler returns an error or panics, the host drops what it wrote.
///
/// A write in a query stops the plugin with a fault that names the cause. So does a key past 4 KiB,
/// a row past 1 MiB, or more than 16 MiB of writes for one event.
///
/// ```
/// use memrt::{Plugin, testing::Trial};
///
/// let mut p = Plugin::new("visits", "1.0.0", ());
/// let visits = p.per_entity().table::<u64>("visits");
/// p.on("page.seen", move |(), event, ()| {
///     visits.put(event.entity_id, &(visits.get(event.entity_id).unwrap_or(0) + 1));
///     Ok(())
/// });
/// p.query("all", move |(), ()| Ok(visits.all().map(|(_, count)| count).sum::<u64>()));
///
/// let mut trial = Trial::new(p);
/// trial.apply(r#"{"event_type": "page.seen", "entity_id": "page:1"}"#).unwrap();
/// assert_eq!(trial.query("all", "{}").unwrap(), 1);
/// ```
pub struct Table<T> {
    index: u32,
    row: PhantomData<fn(T) -> T>,
}

impl<T> Clone for Table<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Table<T> {}

impl<T: Shape> Table<T> {
    pub(crate) fn new(index: usize) -> Self {
        Self {
            index: index as u32,
            row: PhantomData,
        }
    }

    /// Returns a copy of the row with a key.
    pub fn get(&self, key: &str) -> Option<T> {
        host::get(self.index, key.as_bytes()).map(|row| decode(&row))
    }

    /// Stores a row under a key, in place of any that is there.
    ///
    /// # Panics
    ///
    /// If the row holds a number that is not finite. The event is then a dead letter.
    pub fn put(&self, key: &str, row: &T) {
        let mut to = Encoder(Vec::with_capacity(128));
        if let Err(cause) = row.store(&mut to) {
            panic!("a row cannot be stored: {cause}");
        }
        host::put(self.index, key.as_bytes(), &to.0);
    }

    /// Removes the row with a key, if there is one.
    pub fn delete(&self, key: &str) {
        host::delete(self.index, key.as_bytes());
    }

    /// Scans every row.
    pub fn all(&self) -> Scan<T> {
        self.range(..)
    }

    /// Scans the rows whose keys begin with `prefix`.
    pub fn prefix(&self, prefix: &str) -> Scan<T> {
        let mut after = prefix.as_bytes().to_vec();
        // No byte of UTF-8 is 0xff.
        let to = after.pop().map(|last| [after, vec![last + 1]].concat());
        Scan::new(*self, prefix.into(), to)
    }

    /// Scans the rows whose keys are in a range, such as `"a".."n"` or `"n"..`.
    pub fn range<'k>(&self, keys: impl RangeBounds<&'k str>) -> Scan<T> {
        let successor = |key: &str| [key.as_bytes(), &[0]].concat();
        let from = match keys.start_bound() {
            Bound::Included(&key) => key.into(),
            Bound::Excluded(key) => successor(key),
            Bound::Unbounded => Vec::new(),
        };
        let to = match keys.end_bound() {
            Bound::Included(key) => Some(successor(key)),
            Bound::Excluded(&key) => Some(key.into()),
            Bound::Unbounded => None,
        };
        Scan::new(*self, from, to)
    }
}

fn decode<T: Shape>(row: &[u8]) -> T {
    T::decode(&mut Reader(row)).unwrap_or_else(|cause| panic!("a row cannot be read: {cause}"))
}

/// Keys and rows in the order of the keys' bytes, which it asks the host for a page at a time.
///
/// A loop over it may write the table. It may or may not then meet its own changes to the keys
/// that it has yet to reach.
#[must_use = "a scan reads nothing until it is iterated"]
pub struct Scan<T> {
    table: Table<T>,
    from: Vec<u8>,
    to: Vec<u8>,
    descending: bool,
    page_rows: u32,
    /// Where the next page starts, or none after the last.
    cursor: Option<Vec<u8>>,
    page: Vec<u8>,
    unread_bytes: usize,
}

impl<T> Scan<T> {
    fn new(table: Table<T>, from: Vec<u8>, to: Option<Vec<u8>>) -> Self {
        Self {
            table,
            cursor: to.as_ref().is_none_or(|to| from < *to).then(Vec::new),
            from,
            to: to.unwrap_or_default(),
            descending: false,
            page_rows: FIRST_PAGE_ROWS,
            page: Vec::new(),
            unread_bytes: 0,
        }
    }

    /// Goes from the last key to the first.
    ///
    /// # Panics
    ///
    /// If the scan has begun.
    pub fn descending(mut self) -> Self {
        assert!(self.page.is_empty(), "a scan cannot turn once it has begun");
        self.descending = true;
        self
    }

    fn turn_page(&mut self) -> Option<()> {
        let mut request = Encoder::default();
        request.0.extend(self.page_rows.to_le_bytes());
        request.0.extend(u32::from(self.descending).to_le_bytes());
        for key in [&self.from, &self.to, &self.cursor.take()?] {
            request.bytes(key);
        }
        self.page = host::scan(self.table.index, &request.0);
        self.page_rows = MAX_SCAN_ROWS.min(self.page_rows * PAGE_GROWTH);
        let mut page = Reader(&self.page);
        let cursor = page.bytes().expect(BAD_PAGE);
        self.cursor = (!cursor.is_empty()).then(|| cursor.to_vec());
        self.unread_bytes = page.0.len();
        Some(())
    }
}

const BAD_PAGE: &str = "the host's page of rows is malformed";

impl<T: Shape> Iterator for Scan<T> {
    type Item = (String, T);

    fn next(&mut self) -> Option<Self::Item> {
        while self.unread_bytes == 0 {
            self.turn_page()?;
        }
        let mut rest = Reader(&self.page[self.page.len() - self.unread_bytes..]);
        let key = rest.string().expect(BAD_PAGE).to_owned();
        let row = decode(rest.bytes().expect(BAD_PAGE));
        self.unread_bytes = rest.0.len();
        Some((key, row))
    }
}
