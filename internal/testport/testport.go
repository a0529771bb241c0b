// Package testport gives a test a loopback port to hand on: to a program that will listen there, or
// as one that refuses connections. It must never be linked into the binary.
package testport

import (
	"net"
	"strconv"
	"syscall"
	"testing"
)

// The kernel picks ports from 32768 up (on macOS, 49152), so no listener or client gets one of these by chance.
const first, last = 21000, 21999

// Reserve returns a TCP port that nothing listens on, and that no other test gets until this one ends.
func Reserve(t testing.TB) string {
	t.Helper()
	for port := first; port <= last; port++ {
		// The UDP port of the same number is the lock, which other packages' tests see too.
		lock, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
		if err != nil {
			continue
		}
		if isFree(port) {
			t.Cleanup(func() { _ = lock.Close() })
			return strconv.Itoa(port)
		}
		_ = lock.Close()
	}
	t.Fatalf("no port from %d to %d is free", first, last)
	return ""
}

// isFree binds without listening: a child that is being started holds a copy of every socket for a
// moment, and that of a listener would keep the port.
func isFree(port int) bool {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		return false
	}
	defer syscall.Close(fd)
	return syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1) == nil &&
		syscall.Bind(fd, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port}) == nil
}
