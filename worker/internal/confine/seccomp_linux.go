package confine

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// Offsets in struct seccomp_data. Both architectures are little-endian, so an argument begins with
// its low half, which is all that the kernel heeds of those tested here.
const (
	offsetNumber = 0
	offsetArch   = 4
	offsetArgs   = 16
)

const (
	allow       = unix.SECCOMP_RET_ALLOW
	deny        = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)
	unsupported = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
)

// plainCalls are allowed with any arguments. None names a path, an address or another process's memory.
func plainCalls() []uint32 {
	return slices.Concat([]uint32{
		// Descriptors that are already open.
		unix.SYS_READ, unix.SYS_WRITE, unix.SYS_WRITEV, unix.SYS_PREAD64, unix.SYS_CLOSE,
		unix.SYS_ACCEPT4, unix.SYS_SHUTDOWN, unix.SYS_GETSOCKNAME, unix.SYS_GETPEERNAME,
		unix.SYS_GETSOCKOPT, unix.SYS_SETSOCKOPT,
		// The network poller, which starts on first use.
		unix.SYS_EPOLL_PWAIT, unix.SYS_EPOLL_CTL, unix.SYS_EPOLL_CREATE1, unix.SYS_EVENTFD2,
		// Scheduler, heap, clocks and signals.
		unix.SYS_FUTEX, unix.SYS_SCHED_YIELD, unix.SYS_SCHED_GETAFFINITY, unix.SYS_GETTID, unix.SYS_GETPID,
		unix.SYS_MUNMAP, unix.SYS_MADVISE, unix.SYS_GETRANDOM,
		unix.SYS_NANOSLEEP, unix.SYS_CLOCK_NANOSLEEP, unix.SYS_CLOCK_GETTIME,
		unix.SYS_RT_SIGACTION, unix.SYS_RT_SIGPROCMASK, unix.SYS_RT_SIGRETURN, unix.SYS_SIGALTSTACK,
		unix.SYS_RESTART_SYSCALL, unix.SYS_EXIT, unix.SYS_EXIT_GROUP,
	}, libcCalls(), raceCalls())
}

// filter is the program for one process. It compares whole call numbers, so x32 calls, which have
// a high bit set, match nothing.
func filter(arch, pid uint32) []bpf.Instruction {
	program := []bpf.Instruction{
		bpf.LoadAbsolute{Off: offsetArch, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: arch, SkipTrue: 1},
		bpf.RetConstant{Val: deny},
		bpf.LoadAbsolute{Off: offsetNumber, Size: 4},
	}
	for _, number := range plainCalls() {
		program = append(program, on(number, bpf.RetConstant{Val: allow})...)
	}
	const (
		whole      = ^uint32(0)
		namespaces = unix.CLONE_NEWNS | unix.CLONE_NEWCGROUP | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC |
			unix.CLONE_NEWUSER | unix.CLONE_NEWPID | unix.CLONE_NEWNET
	)
	return slices.Concat(program,
		on(unix.SYS_MMAP, allowIf(2, unix.PROT_EXEC, 0)...),
		on(unix.SYS_MPROTECT, allowIf(2, unix.PROT_EXEC, 0)...),
		on(unix.SYS_TGKILL, allowIf(0, whole, pid)...),
		on(unix.SYS_CLONE, allowIf(0, unix.CLONE_THREAD|namespaces, unix.CLONE_THREAD)...),
		// What net.FileConn needs. F_SETOWN would let the process aim signals at others.
		on(unix.SYS_FCNTL, allowIf(1, whole, unix.F_GETFL, unix.F_SETFL, unix.F_DUPFD_CLOEXEC)...),
		// A filter cannot read the flags of clone3. ENOSYS makes libc fall back to clone.
		on(unix.SYS_CLONE3, bpf.RetConstant{Val: unsupported}),
		[]bpf.Instruction{bpf.RetConstant{Val: deny}},
	)
}

// on runs verdict, which must return, for one call number.
func on(number uint32, verdict ...bpf.Instruction) []bpf.Instruction {
	skip := bpf.JumpIf{Cond: bpf.JumpEqual, Val: number, SkipFalse: uint8(len(verdict))}
	return append([]bpf.Instruction{skip}, verdict...)
}

// allowIf allows the call if the masked argument has one of the values, and else denies it.
func allowIf(argument, mask uint32, values ...uint32) []bpf.Instruction {
	verdict := []bpf.Instruction{
		bpf.LoadAbsolute{Off: offsetArgs + 8*argument, Size: 4},
		bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: mask},
	}
	for _, value := range values {
		verdict = append(verdict, on(value, bpf.RetConstant{Val: allow})...)
	}
	return append(verdict, bpf.RetConstant{Val: deny})
}

func auditArch() (uint32, error) {
	switch runtime.GOARCH {
	case "amd64":
		return unix.AUDIT_ARCH_X86_64, nil
	case "arm64":
		return unix.AUDIT_ARCH_AARCH64, nil
	}
	return 0, fmt.Errorf("there is no filter for %s", runtime.GOARCH)
}

func applySeccomp() (string, error) {
	arch, err := auditArch()
	if err != nil {
		return "", err
	}
	raw, err := bpf.Assemble(filter(arch, uint32(os.Getpid())))
	if err != nil {
		return "", err
	}
	code := make([]unix.SockFilter, len(raw))
	for i, in := range raw {
		code[i] = unix.SockFilter{Code: in.Op, Jt: in.Jt, Jf: in.Jf, K: in.K}
	}
	return "seccomp allowlist", load(&unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]})
}

// load puts the program on every thread.
func load(program *unix.SockFprog) error {
	// The thread that loads the filter must be the one that gave up privileges.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("setting no_new_privs: %w", err)
	}
	thread, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER,
		unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(program)))
	if errno != 0 {
		return fmt.Errorf("the kernel refused the filter: %w", errno)
	}
	if thread != 0 {
		return fmt.Errorf("thread %d has a filter of its own", thread)
	}
	return nil
}
