//go:build unix

package server

import (
	"os"
	"path/filepath"
	"syscall"
)

// lockFolder marks a folder as in use until unlock is called or the process ends, however it ends.
func lockFolder(path string) (unlock func(), err error) {
	folder, err := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		_ = folder.Close()
		return nil, err
	}
	return func() { _ = folder.Close() }, nil
}

// removeAbandoned removes the folders that killed servers have left. A server locks its folder
// before it puts the socket there, so a socket in a folder that is not locked has no server.
func removeAbandoned(parent string) {
	sockets, _ := filepath.Glob(filepath.Join(parent, folderPrefix+"*", socketName))
	for _, socket := range sockets {
		info, err := os.Lstat(socket)
		if err != nil || info.Mode().Type() != os.ModeSocket {
			continue
		}
		if unlock, err := lockFolder(filepath.Dir(socket)); err == nil {
			_ = os.Remove(socket)
			_ = os.Remove(filepath.Dir(socket))
			unlock()
		}
	}
}
