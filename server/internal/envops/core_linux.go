package envops

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// thisCore is the number of the core that the caller runs on.
func thisCore() int32 {
	var core int32
	_, _, _ = unix.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&core)), 0, 0)
	return core
}
