package confine

import (
	"encoding/binary"
	"testing"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

func TestFilterVerdicts(t *testing.T) {
	const own, pid, x32 = unix.AUDIT_ARCH_X86_64, 4321, 0x40000000
	vm, err := bpf.NewVM(filter(own, pid))
	if err != nil {
		t.Fatal(err)
	}
	verdict := func(arch, number uint32, args ...uint32) uint32 {
		// The kernel loads words in host order, this interpreter in network order.
		data := make([]byte, 64)
		binary.BigEndian.PutUint32(data[offsetNumber:], number)
		binary.BigEndian.PutUint32(data[offsetArch:], arch)
		for i, arg := range args {
			binary.BigEndian.PutUint32(data[offsetArgs+8*i:], arg)
		}
		got, err := vm.Run(data)
		if err != nil {
			t.Fatal(err)
		}
		return uint32(got)
	}
	for name, c := range map[string]struct{ got, want uint32 }{
		"read":                  {verdict(own, unix.SYS_READ), allow},
		"read as another arch":  {verdict(unix.AUDIT_ARCH_I386, unix.SYS_READ), deny},
		"read as x32":           {verdict(own, x32|unix.SYS_READ), deny},
		"openat":                {verdict(own, unix.SYS_OPENAT), deny},
		"io_uring":              {verdict(own, unix.SYS_IO_URING_SETUP), deny},
		"new thread":            {verdict(own, unix.SYS_CLONE, unix.CLONE_VM|unix.CLONE_THREAD), allow},
		"new process":           {verdict(own, unix.SYS_CLONE, uint32(unix.SIGCHLD)), deny},
		"thread in a namespace": {verdict(own, unix.SYS_CLONE, unix.CLONE_THREAD|unix.CLONE_NEWNET), deny},
		"clone3":                {verdict(own, unix.SYS_CLONE3), unsupported},
		"signal to itself":      {verdict(own, unix.SYS_TGKILL, pid), allow},
		"signal to another":     {verdict(own, unix.SYS_TGKILL, pid+1), deny},
		"data mapping":          {verdict(own, unix.SYS_MMAP, 0, 0, unix.PROT_READ|unix.PROT_WRITE), allow},
		"code mapping":          {verdict(own, unix.SYS_MMAP, 0, 0, unix.PROT_READ|unix.PROT_EXEC), deny},
		"data made code":        {verdict(own, unix.SYS_MPROTECT, 0, 0, unix.PROT_EXEC), deny},
		"descriptor flags":      {verdict(own, unix.SYS_FCNTL, 0, unix.F_SETFL), allow},
		"descriptor owner":      {verdict(own, unix.SYS_FCNTL, 0, unix.F_SETOWN), deny},
	} {
		if c.got != c.want {
			t.Errorf("%s: verdict %#x, want %#x", name, c.got, c.want)
		}
	}
}
