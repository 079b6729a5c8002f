package server

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

// maxSocketPath is the longest path of a Unix socket that every system takes.
const maxSocketPath = 103

// listen opens an address. The caller calls cleanUp when done.
func listen(address string, hasToken bool) (listener net.Listener, cleanUp func(), err error) {
	network, place, _ := strings.Cut(address, ":")
	switch {
	case address == "" && runtime.GOOS == "windows":
		listener, err = listenTCP("127.0.0.1:0", hasToken)
	case address == "":
		return listenInNewFolder()
	case network == "unix" && place != "":
		listener, err = listenUnix(place)
	case network == "tcp":
		listener, err = listenTCP(place, hasToken)
	default:
		err = badOptions("an address is unix:PATH or tcp:HOST:PORT")
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", address, err)
	}
	return listener, func() { _ = listener.Close() }, nil
}

// The default socket has this name, in a new folder whose name has this beginning.
const folderPrefix, socketName = "dagym-server-", "socket"

func listenInNewFolder() (net.Listener, func(), error) {
	parent := os.TempDir()
	if len(filepath.Join(parent, folderPrefix+"0123456789", socketName)) > maxSocketPath {
		parent = "/tmp"
	}
	removeAbandoned(parent)
	folder, err := os.MkdirTemp(parent, folderPrefix)
	if err != nil {
		return nil, nil, err
	}
	// Where folders cannot be locked, no other server can take this one for abandoned either.
	unlock, err := lockFolder(folder)
	if err != nil {
		unlock = func() {}
	}
	remove := func() { _ = os.Remove(folder); unlock() }
	listener, err := listenUnix(filepath.Join(folder, socketName))
	if err != nil {
		remove()
		return nil, nil, err
	}
	return listener, func() { _ = listener.Close(); remove() }, nil
}

func listenUnix(path string) (net.Listener, error) {
	switch {
	case len(path) > maxSocketPath:
		return nil, badOptions("the path has %d bytes; a socket's can have %d", len(path), maxSocketPath)
	case path[0] == '@':
		return nil, badOptions("an abstract socket is open to every user: give a path")
	}
	removeIfStale(path)
	return listenPrivately(path)
}

// removeIfStale removes a socket that a killed server left behind, and nothing else.
func removeIfStale(path string) {
	if info, err := os.Lstat(path); err != nil || info.Mode().Type() != fs.ModeSocket {
		return
	}
	probe, err := net.Dial("unix", path)
	if err == nil {
		_ = probe.Close()
	} else if errors.Is(err, syscall.ECONNREFUSED) {
		_ = os.Remove(path)
	}
}

func listenTCP(place string, hasToken bool) (net.Listener, error) {
	address, err := vetTCP(place, hasToken)
	if err != nil {
		return nil, err
	}
	return net.ListenTCP("tcp", address)
}

// vetTCP resolves the address once, so that the one checked is the one opened.
func vetTCP(place string, hasToken bool) (*net.TCPAddr, error) {
	_, port, err := net.SplitHostPort(place)
	if err != nil {
		return nil, badOptions("%w; an address is tcp:HOST:PORT, with an IPv6 host in brackets", err)
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return nil, badOptions("the port is %q; it must be a number up to 65535, or 0 for any free one", port)
	}
	address, err := net.ResolveTCPAddr("tcp", place)
	if err == nil && !hasToken && !address.IP.IsLoopback() {
		return nil, badOptions("other machines could reach this address, so it needs a token (--token-file)")
	}
	return address, err
}
