//go:build !unix

package server

// The default address is a port here, so there are no folders to look after.

func lockFolder(string) (unlock func(), err error) { return func() {}, nil }

func removeAbandoned(string) {}
