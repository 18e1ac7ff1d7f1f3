//! Takes from a child everything but memory, threads and the sockets that it already has.

use std::io;

use rustix::process::{Resource, Rlimit, setrlimit};

/// Files that the parent's own parent left open to it.
pub(super) fn close_inherited_files() {
    #[cfg(target_os = "linux")]
    // SAFETY: this runs first in `main`, when nothing in the process owns a descriptor above 2.
    unsafe {
        libc::syscall(libc::SYS_close_range, 3, libc::c_uint::MAX, 0);
    }
}

pub(super) fn confine() -> io::Result<()> {
    // An interrupt is the parent's to handle: a child that died of it would cost a sound document its text.
    for signal in [libc::SIGINT, libc::SIGTERM] {
        // SAFETY: ignoring a signal installs no code.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
    // No core file, which would hold mail and passwords. The others are the defence where there is no seccomp.
    for (resource, limit) in [(Resource::Core, 0), (Resource::Fsize, 0), (Resource::Nofile, 1)] {
        setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) })?;
    }
    #[cfg(target_os = "linux")]
    // SAFETY: the name is a C string of at most 16 bytes.
    unsafe {
        libc::prctl(libc::PR_SET_NAME, c"mailkeep-reader".as_ptr());
    }
    match forbid_system_calls() {
        Err(error) if matches!(error.kind(), io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput) => Ok(()),
        outcome => outcome,
    }
}

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
pub fn forbid_system_calls() -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// From now on this thread, and those that it starts, get `EPERM` from all but a few system calls.
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub fn forbid_system_calls() -> io::Result<()> {
    use libc::*;

    const ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") { 0xC000_003E } else { 0xC000_00B7 };
    // Offsets in `seccomp_data`.
    const NUMBER: u32 = 0;
    const ARCH: u32 = 4;
    const FIRST_ARGUMENT: u32 = 16;
    #[rustfmt::skip]
    const ALLOWED: &[c_long] = &[
        SYS_futex, SYS_recvfrom, SYS_writev, SYS_ppoll, SYS_pread64, SYS_read, SYS_readv, SYS_write, SYS_sendto,
        SYS_sendmsg, SYS_close, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_brk,
        SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall, SYS_rseq,
        SYS_set_robust_list, SYS_sched_yield, SYS_sched_getaffinity, SYS_getcpu, SYS_getpid, SYS_gettid,
        SYS_getrandom, SYS_getrusage, SYS_clock_gettime, SYS_clock_nanosleep, SYS_exit, SYS_exit_group,
    ];

    let step = |code: u32, k: u32, jt: u8, jf: u8| sock_filter { code: code as u16, jt, jf, k };
    let load = |offset| step(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0);
    let unless = |test: u32, value: u32, skip| step(BPF_JMP | test | BPF_K, value, 0, skip);
    let answer = |verdict| step(BPF_RET | BPF_K, verdict, 0, 0);
    let (allow, refuse) = (answer(SECCOMP_RET_ALLOW), answer(SECCOMP_RET_ERRNO | EPERM as u32));

    let mut program = vec![load(ARCH), step(BPF_JMP | BPF_JEQ | BPF_K, ARCHITECTURE, 1, 0), refuse, load(NUMBER)];
    program.extend(ALLOWED.iter().flat_map(|&call| [unless(BPF_JEQ, call as u32, 1), allow]));
    // A filter cannot see the flags of clone3. Told that it does not exist, the C library uses clone.
    program.extend([unless(BPF_JEQ, SYS_clone3 as u32, 1), answer(SECCOMP_RET_ERRNO | ENOSYS as u32)]);
    // Threads but no processes, and signals only to itself, as `abort` needs.
    for (call, test, value) in [(SYS_clone, BPF_JSET, CLONE_THREAD as u32), (SYS_tgkill, BPF_JEQ, std::process::id())] {
        program.extend([unless(BPF_JEQ, call as u32, 4), load(FIRST_ARGUMENT), unless(test, value, 1), allow, refuse]);
    }
    program.push(refuse);

    let filter = sock_fprog { len: program.len() as u16, filter: program.as_mut_ptr() };
    let (on, unused): (c_ulong, c_ulong) = (1, 0);
    // SAFETY: `filter` points at `program`, which outlives the call; the kernel copies it.
    let is_installed = unsafe {
        prctl(PR_SET_NO_NEW_PRIVS, on, unused, unused, unused) == 0
            && prctl(PR_SET_SECCOMP, c_ulong::from(SECCOMP_MODE_FILTER), &raw const filter) == 0
    };
    if is_installed { Ok(()) } else { Err(io::Error::last_os_error()) }
}
