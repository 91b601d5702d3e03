//! The application's memory, handed out from front to back and never returned.

use crate::foreign::{self, Out, Text};
use crate::status::{Result, Status, ensure, given, status};
use core::mem::MaybeUninit;

const ALIGNMENT: usize = 8;

#[repr(C)]
pub struct Arena {
    next: *mut u8,
    left: usize,
    culprit: Text,
}

impl Arena {
    /// Runs `make`, and leaves what it made in `out`. After a failure that is null.
    #[inline(always)]
    pub fn create<T>(
        arena: Option<&mut Self>,
        out: Out<Option<&'static T>>,
        make: impl FnOnce(&mut Self) -> Result<&'static T>,
    ) -> Status {
        Self::undo_on_error(arena, |arena| {
            let out = given(out)?.write(None);
            *out = Some(make(arena)?);
            Ok(())
        })
    }

    /// Runs `work`. If that fails, the arena gets back what was taken, so nothing may point there.
    #[inline(always)]
    pub fn undo_on_error(
        arena: Option<&mut Self>,
        work: impl FnOnce(&mut Self) -> Result,
    ) -> Status {
        status(|| {
            let arena = given(arena)?;
            let before = (arena.next, arena.left);
            work(arena).inspect_err(|_| (arena.next, arena.left) = before)
        })
    }

    /// The name of a table's entry, which is the culprit of any failure from here on.
    #[inline(never)]
    pub fn enter(&mut self, name: Text) -> Result<&'static str> {
        if !name.is_null() {
            self.culprit = name;
        }
        let name = name.optional()?;
        ensure(!name.is_empty(), Status::ErrorTable).map(|()| name)
    }

    #[inline(never)]
    fn take(&mut self, size: usize) -> Result<*mut u8> {
        let start = self.next;
        ensure(!start.is_null(), Status::ErrorNull)?;
        ensure(
            start.addr().is_multiple_of(ALIGNMENT),
            Status::ErrorAlignment,
        )?;
        let size = size.saturating_add(ALIGNMENT - 1) & !(ALIGNMENT - 1);
        self.left = self.left.checked_sub(size).ok_or(Status::ErrorSize)?;
        self.next = start.wrapping_add(size);
        Ok(start)
    }

    pub fn bytes(&mut self, size: usize) -> Result<&'static mut [u8]> {
        // SAFETY: `take` gives each byte once.
        unsafe { foreign::buffer(self.take(size)?, size) }
    }

    #[inline(always)]
    pub fn slot<T>(&mut self) -> Result<&'static mut MaybeUninit<T>> {
        const { assert!(align_of::<T>() <= ALIGNMENT) };
        // SAFETY: `take` gives each byte once, and aligned.
        Ok(unsafe { &mut *self.take(size_of::<T>())?.cast() })
    }

    #[inline(always)]
    pub fn put<T>(&mut self, value: T) -> Result<&'static mut T> {
        Ok(self.slot()?.write(value))
    }

    /// An array of `count` values. `make` is given those that it has made so far.
    #[inline(always)]
    pub fn fill<T>(
        &mut self,
        count: usize,
        mut make: impl FnMut(&mut Self, &[T]) -> Result<T>,
    ) -> Result<&'static mut [T]> {
        const { assert!(align_of::<T>() <= ALIGNMENT) };
        // A checked multiplication would link the runtime's long one on small processors.
        ensure(count <= usize::MAX / size_of::<T>(), Status::ErrorSize)?;
        let start = self.take(count * size_of::<T>())?.cast::<T>();
        for made in 0..count {
            // SAFETY: there is room for `count` values, of which the first `made` are written.
            unsafe {
                let value = make(self, core::slice::from_raw_parts(start, made))?;
                start.add(made).write(value);
            }
        }
        // SAFETY: all are written now, and `take` gives each byte once.
        Ok(unsafe { core::slice::from_raw_parts_mut(start, count) })
    }

    /// An array with what `convert` makes of each of `entries`.
    #[inline(always)]
    pub fn convert<E, T>(
        &mut self,
        entries: &'static [E],
        mut convert: impl FnMut(&mut Self, &'static E) -> Result<T>,
    ) -> Result<&'static [T]> {
        let converted = self.fill(entries.len(), |arena, made: &[T]| {
            convert(arena, given(entries.get(made.len()))?)
        });
        Ok(converted?)
    }

    /// Like [`convert`](Self::convert), for entries that each have a `name` of their own.
    #[inline(always)]
    pub fn convert_named<E, T>(
        &mut self,
        entries: &'static [E],
        name: impl Fn(&E) -> Text,
        mut convert: impl FnMut(&mut Self, &'static E, &'static str) -> Result<T>,
    ) -> Result<&'static [T]> {
        self.convert(entries, |arena, entry| {
            let own = arena.enter(name(entry))?;
            for earlier in entries.iter().take_while(|&e| !core::ptr::eq(e, entry)) {
                ensure(!same(name(earlier), own), Status::ErrorTable)?;
            }
            convert(arena, entry, own)
        })
    }
}

#[inline(never)]
fn same(text: Text, other: &str) -> bool {
    text.optional()
        .is_ok_and(|text| text.bytes().eq(other.bytes()))
}
