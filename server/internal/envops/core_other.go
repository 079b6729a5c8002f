//go:build !linux

package envops

// thisCore cannot tell the cores apart here.
func thisCore() int32 { return 0 }
