//! The module's exports and its imports. Only the macros here are for plugins.

pub use crate::call::Calls;

/// Makes the crate a plugin, given a function that returns its [`Plugin`](crate::Plugin).
///
/// The function runs once, when the host starts an instance. In a native build it does not run.
#[macro_export]
macro_rules! export {
    ($plugin:expr) => {
        const _: () = {
            #[allow(dead_code)]
            #[cfg_attr(target_family = "wasm", unsafe(export_name = "_initialize"))]
            extern "C" fn memrt_initialize() {
                $crate::guest::start(|| ::std::boxed::Box::new($plugin()));
            }
        };
    };
}

/// Writes a line to the plugin's log, as `println!` would to a terminal.
///
/// `memrt plugin logs` shows it. In the sandbox, `println!` itself goes nowhere.
#[macro_export]
macro_rules! log {
    ($($format:tt)+) => {
        $crate::guest::log(::std::format_args!($($format)+))
    };
}

#[cfg(target_family = "wasm")]
pub use sandboxed::{log, start};

#[cfg(not(target_family = "wasm"))]
pub fn start(_: fn() -> Box<dyn Calls>) {}

#[cfg(not(target_family = "wasm"))]
pub fn log(line: std::fmt::Arguments<'_>) {
    eprintln!("{line}");
}

#[cfg(target_family = "wasm")]
mod sandboxed {
    use std::cell::RefCell;

    use super::Calls;

    thread_local! {
        static PLUGIN: RefCell<Option<Box<dyn Calls>>> = const { RefCell::new(None) };
        /// It holds each request, and then its reply.
        static MESSAGE: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    }

    #[link(wasm_import_module = "memrt_v1")]
    unsafe extern "C" {
        #[link_name = "log"]
        fn host_log(address: *const u8, length: usize);
    }

    pub fn log(line: std::fmt::Arguments<'_>) {
        let text = format!("{line}\n");
        // SAFETY: the host only reads these bytes, and does so before it returns.
        unsafe { host_log(text.as_ptr(), text.len()) }
    }

    pub fn start(plugin: fn() -> Box<dyn Calls>) {
        std::panic::set_hook(Box::new(|panic| log(format_args!("{panic}"))));
        PLUGIN.set(Some(plugin()));
    }

    fn serve(call: fn(&mut dyn Calls, &[u8]) -> Vec<u8>) -> u64 {
        let reply = PLUGIN.with_borrow_mut(|plugin| match plugin {
            Some(plugin) => call(plugin.as_mut(), &MESSAGE.take()),
            None => crate::wire::section(
                crate::wire::tag::ERROR,
                b"the crate exports no plugin: call memrt::export!",
            ),
        });
        let place = ((reply.as_ptr().expose_provenance() as u64) << 32) | reply.len() as u64;
        MESSAGE.set(reply);
        place
    }

    #[unsafe(no_mangle)]
    extern "C" fn memrt_v1_buffer(size: usize) -> *mut u8 {
        MESSAGE.set(vec![0; size]);
        MESSAGE.with_borrow_mut(Vec::as_mut_ptr)
    }

    #[unsafe(no_mangle)]
    extern "C" fn memrt_v1_describe(_size: usize) -> u64 {
        serve(|plugin, _| plugin.describe())
    }

    #[unsafe(no_mangle)]
    extern "C" fn memrt_v1_apply(_size: usize) -> u64 {
        serve(|plugin, request| plugin.apply(request))
    }

    #[unsafe(no_mangle)]
    extern "C" fn memrt_v1_query(_size: usize) -> u64 {
        serve(|plugin, request| plugin.answer(request))
    }
}

/// The linker keeps these imports only in a plugin that calls them.
#[cfg(target_family = "wasm")]
pub(crate) mod tables {
    #[link(wasm_import_module = "memrt_v1")]
    unsafe extern "C" {
        fn table_get(table: u32, key: *const u8, key_size: usize) -> isize;
        fn table_put(table: u32, key: *const u8, key_size: usize, row: *const u8, row_size: usize);
        fn table_delete(table: u32, key: *const u8, key_size: usize);
        fn table_scan(table: u32, scan: *const u8, scan_size: usize) -> usize;
        fn table_result(address: *mut u8);
    }

    pub fn get(table: u32, key: &[u8]) -> Option<Vec<u8>> {
        // SAFETY: the host only reads the key, and then has a result of the size that it gave.
        unsafe {
            let size = table_get(table, key.as_ptr(), key.len());
            usize::try_from(size).ok().map(|size| pending_result(size))
        }
    }

    pub fn put(table: u32, key: &[u8], row: &[u8]) {
        // SAFETY: the host only reads these bytes, and does so before it returns.
        unsafe { table_put(table, key.as_ptr(), key.len(), row.as_ptr(), row.len()) }
    }

    pub fn delete(table: u32, key: &[u8]) {
        // SAFETY: as for a put.
        unsafe { table_delete(table, key.as_ptr(), key.len()) }
    }

    pub fn scan(table: u32, request: &[u8]) -> Vec<u8> {
        // SAFETY: as for a get.
        unsafe { pending_result(table_scan(table, request.as_ptr(), request.len())) }
    }

    /// `size` must be that of the pending result, since the host writes all of it.
    unsafe fn pending_result(size: usize) -> Vec<u8> {
        let mut result = vec![0; size];
        // SAFETY: the caller vouches for the size.
        unsafe { table_result(result.as_mut_ptr()) };
        result
    }
}
