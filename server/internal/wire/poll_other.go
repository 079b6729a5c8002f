//go:build !linux

package wire

import (
	"net"
	"time"
)

func poll(net.Conn, time.Time) {}
