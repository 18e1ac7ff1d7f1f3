//! Hints to Linux's scheduler. Elsewhere, or if one is refused, nothing changes.

pub use system::*;

#[cfg(target_os = "linux")]
mod system {
    use std::mem::zeroed;

    /// Four times the usual, so that a thread finds its data still in the cache.
    const LONG_TURN_NANOSECONDS: u64 = 12_000_000;

    /// For a thread that only crunches, and the processes that it starts. Its share stays, but it interrupts nobody.
    pub fn take_long_turns() {
        // SAFETY: the attributes are plain numbers, and the calls get their true size.
        unsafe {
            let mut attributes: libc::sched_attr = zeroed();
            let outcome = libc::syscall(libc::SYS_sched_getattr, 0, &raw mut attributes, size_of_val(&attributes), 0);
            // Any other policy is the user's choice.
            if outcome == 0 && attributes.sched_policy == libc::SCHED_OTHER as u32 {
                (attributes.sched_policy, attributes.sched_runtime) = (libc::SCHED_BATCH as u32, LONG_TURN_NANOSECONDS);
                libc::syscall(libc::SYS_sched_setattr, 0, &raw const attributes, 0);
            }
        }
    }

    pub fn current_core() -> Option<usize> {
        // SAFETY: it takes no argument.
        usize::try_from(unsafe { libc::sched_getcpu() }).ok().filter(|core| *core < libc::CPU_SETSIZE as usize)
    }

    /// A new thread may be left to share its parent's core for longer than a search takes.
    pub fn leave_core(core: Option<usize>) {
        let Some(core) = core.filter(|_| current_core() == core) else { return };
        // SAFETY: zeros are an empty set, the calls get its true size, and the core fits in it.
        unsafe {
            let (mut allowed, size) = (zeroed(), size_of::<libc::cpu_set_t>());
            if libc::sched_getaffinity(0, size, &mut allowed) == 0 {
                let mut others = allowed;
                libc::CPU_CLR(core, &mut others);
                libc::sched_setaffinity(0, size, &others);
                libc::sched_setaffinity(0, size, &allowed);
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    pub fn take_long_turns() {}

    pub fn current_core() -> Option<usize> {
        None
    }

    pub fn leave_core(_: Option<usize>) {}
}
