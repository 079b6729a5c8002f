//go:build !linux

package wire

import "net"

func awaitHangUp(net.Conn) error { return errCannotWatch }
