package wire

import (
	"io"
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

// awaitHangUp returns when the peer has closed its side, or at the read deadline, without reading.
func awaitHangUp(socket net.Conn) error {
	conn, ok := socket.(syscall.Conn)
	if !ok {
		return errCannotWatch
	}
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	err = raw.Read(func(fd uintptr) bool {
		ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLRDHUP}}, 0)
		return ready > 0
	})
	if err != nil {
		return err
	}
	return io.EOF
}
