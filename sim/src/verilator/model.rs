//! A loaded library, and the running models made from it.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::Path;
use std::sync::Arc;

use super::Error;

type Handle = *mut c_void;
/// Null, or the reason for a failure.
type Outcome = *const c_char;

#[repr(C)]
struct RawPort {
    name: *const c_char,
    value: *mut c_void,
    width: u32,
    is_input: u32,
}

/// A compiled design. Clones share it, and each thread can start models of its own.
#[derive(Clone, Debug)]
pub struct Library {
    open: unsafe extern "C" fn(c_int) -> Handle,
    port: unsafe extern "C" fn(Handle, usize) -> RawPort,
    eval: unsafe extern "C" fn(Handle) -> Outcome,
    trace: unsafe extern "C" fn(Handle, *const c_char) -> Outcome,
    coverage: unsafe extern "C" fn(Handle, *const c_char) -> Outcome,
    close: unsafe extern "C" fn(Handle),
    code: Arc<libloading::Library>,
}

impl Library {
    pub(super) fn load(path: &Path) -> Result<Self, Error> {
        // SAFETY: the library was built from shim.cpp, whose functions have these types, and `code` keeps it loaded.
        unsafe {
            let code = libloading::Library::new(path)?;
            Ok(Self {
                open: *code.get("model_open")?,
                port: *code.get("model_port")?,
                eval: *code.get("model_eval")?,
                trace: *code.get("model_trace")?,
                coverage: *code.get("model_coverage")?,
                close: *code.get("model_close")?,
                code: Arc::new(code),
            })
        }
    }

    /// Finds a function that [`Verilator::build_with`](super::Verilator::build_with) added.
    ///
    /// # Safety
    /// `T` must be the function's type.
    pub unsafe fn symbol<T>(&self, name: &str) -> Result<libloading::Symbol<'_, T>, Error> {
        // SAFETY: the caller vouches for the type.
        Ok(unsafe { self.code.get(name) }?)
    }

    /// Powers up a model. Its inputs are low, and its registers and memories hold random values that `seed` decides.
    pub fn start(&self, seed: u64) -> Model {
        // Verilator takes a seed of 0 as a wish for a different one each time.
        let seed = (seed % (c_int::MAX as u64)) as c_int + 1;
        // SAFETY: any positive seed is valid.
        let handle = unsafe { (self.open)(seed) };
        let mut model = Model { handle, library: self.clone(), names: Vec::new(), values: Vec::new() };
        loop {
            // SAFETY: the handle is live, and the shim checks the index.
            let raw = unsafe { (self.port)(handle, model.names.len()) };
            if raw.name.is_null() {
                return model;
            }
            // SAFETY: the name is a C string literal.
            model.names.push(unsafe { CStr::from_ptr(raw.name) }.to_string_lossy().into_owned());
            model.values.push((raw.value, raw.width));
            if raw.is_input != 0 {
                model.set(Port(model.values.len() - 1), 0);
            }
        }
    }
}

/// A port of the top module. It serves every model of one library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Port(usize);

/// A running design.
#[derive(Debug)]
pub struct Model {
    handle: Handle,
    library: Library,
    names: Vec<String>,
    /// Each port's address and width. Verilator stores it in the narrowest of u8, u16, u32 and u64, or in u32 words.
    values: Vec<(*mut c_void, u32)>,
}

impl Model {
    /// Finds a port by its name.
    pub fn port(&self, name: &str) -> Result<Port, Error> {
        self.names.iter().position(|known| known == name).map(Port).ok_or_else(|| Error::NoPort(name.to_owned()))
    }

    /// A port's width in bits.
    pub fn width(&self, port: Port) -> u32 {
        self.values[port.0].1
    }

    /// Reads a port's lowest 64 bits.
    #[inline]
    pub fn get(&self, port: Port) -> u64 {
        let (value, width) = self.values[port.0];
        // SAFETY: the model is live, and stores a port of this width in this type.
        unsafe {
            match width {
                ..=8 => u64::from(*value.cast::<u8>()),
                9..=16 => u64::from(*value.cast::<u16>()),
                17..=32 => u64::from(*value.cast::<u32>()),
                33..=64 => *value.cast::<u64>(),
                _ => u64::from(*value.cast::<u32>()) | u64::from(*value.cast::<u32>().add(1)) << 32,
            }
        }
    }

    /// Whether a port is other than zero, in its lowest 64 bits.
    #[inline]
    pub fn is_high(&self, port: Port) -> bool {
        self.get(port) != 0
    }

    /// Drives an input. Bits past its width are dropped.
    #[inline]
    pub fn set(&mut self, port: Port, bits: u64) {
        let (value, width) = self.values[port.0];
        let bits = bits & (u64::MAX >> 64u32.saturating_sub(width));
        // SAFETY: the model is live, and stores a port of this width in this type.
        unsafe {
            match width {
                ..=8 => *value.cast() = bits as u8,
                9..=16 => *value.cast() = bits as u16,
                17..=32 => *value.cast() = bits as u32,
                33..=64 => *value.cast() = bits,
                _ => self.set_words(port, &[bits as u32, (bits >> 32) as u32]),
            }
        }
    }

    /// Appends a port of any width to `words`, lowest word first.
    pub fn get_words(&self, port: Port, words: &mut Vec<u32>) {
        let (value, width) = self.values[port.0];
        let count = width.div_ceil(32) as usize;
        if width <= 64 {
            let bits = self.get(port);
            words.extend(&[bits as u32, (bits >> 32) as u32][..count]);
        } else {
            // SAFETY: the model is live, and stores a wide port in this many words.
            words.extend_from_slice(unsafe { std::slice::from_raw_parts(value.cast(), count) });
        }
    }

    /// Drives an input of any width, lowest word first. Missing words are zero, and bits past its width are dropped.
    pub fn set_words(&mut self, port: Port, words: &[u32]) {
        let (value, width) = self.values[port.0];
        let word = |index: usize| words.get(index).copied().unwrap_or(0);
        if width <= 64 {
            return self.set(port, u64::from(word(0)) | u64::from(word(1)) << 32);
        }
        // SAFETY: the model is live and borrowed exclusively, and stores a wide port in this many words.
        let stored = unsafe { std::slice::from_raw_parts_mut(value.cast::<u32>(), width.div_ceil(32) as usize) };
        stored.iter_mut().enumerate().for_each(|(index, stored)| *stored = word(index));
        stored[stored.len() - 1] &= u32::MAX >> (width.next_multiple_of(32) - width);
    }

    /// Settles the logic after inputs have changed. A trace advances by 5 ns.
    #[inline]
    pub fn eval(&mut self) -> Result<(), Error> {
        // SAFETY: the handle is live.
        check(unsafe { (self.library.eval)(self.handle) })
    }

    /// Lowers `clock` and settles, so that outputs show what the next rising edge will sample.
    #[inline]
    pub(crate) fn fall(&mut self, clock: Port) -> Result<(), Error> {
        self.set(clock, 0);
        self.eval()
    }

    /// Raises `clock` and settles.
    #[inline]
    pub(crate) fn rise(&mut self, clock: Port) -> Result<(), Error> {
        self.set(clock, 1);
        self.eval()
    }

    /// One whole cycle of `clock`.
    #[inline]
    pub fn tick(&mut self, clock: Port) -> Result<(), Error> {
        self.fall(clock)?;
        self.rise(clock)
    }

    /// Writes every signal to a VCD file from now on. The design must have been built with `trace`.
    pub fn trace(&mut self, path: &Path) -> Result<(), Error> {
        let path = c_path(path)?;
        // SAFETY: the handle is live, and the path outlives the call.
        check(unsafe { (self.library.trace)(self.handle, path.as_ptr()) })
    }

    /// Flushes and closes the trace, if there is one. Dropping the model does too, but cannot report a failure.
    pub fn end_trace(&mut self) -> Result<(), Error> {
        // SAFETY: the handle is live, and the shim takes a null path.
        check(unsafe { (self.library.trace)(self.handle, std::ptr::null()) })
    }

    /// Writes the counts that `verilator_coverage` reads. The design must have been built with `coverage`.
    pub fn write_coverage(&mut self, path: &Path) -> Result<(), Error> {
        let path = c_path(path)?;
        // SAFETY: the handle is live, and the path outlives the call.
        check(unsafe { (self.library.coverage)(self.handle, path.as_ptr()) })
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe { (self.library.close)(self.handle) }
    }
}

#[inline]
fn check(outcome: Outcome) -> Result<(), Error> {
    if outcome.is_null() {
        return Ok(());
    }
    // SAFETY: the shim returns a C string that lasts until the model's next call.
    Err(Error::Stopped(unsafe { CStr::from_ptr(outcome) }.to_string_lossy().into_owned()))
}

fn c_path(path: &Path) -> Result<CString, Error> {
    CString::new(path.as_os_str().as_encoded_bytes()).map_err(|_| Error::Stopped("a path holds a zero byte".into()))
}
