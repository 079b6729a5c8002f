package wire

import (
	"errors"
	"net"
	"syscall"
	"time"
)

// poll returns once the socket has something to read, or at the deadline, without sleeping.
// It yields the processor between tries, in case the peer is waiting for it.
func poll(socket net.Conn, deadline time.Time) {
	conn, ok := socket.(syscall.Conn)
	if !ok {
		return
	}
	raw, err := conn.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Control(func(fd uintptr) {
		var first [1]byte
		for time.Now().Before(deadline) {
			if _, _, err := syscall.Recvfrom(int(fd), first[:], syscall.MSG_PEEK|syscall.MSG_DONTWAIT); !errors.Is(err, syscall.EAGAIN) {
				return
			}
			_, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0)
		}
	})
}
