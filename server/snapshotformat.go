package server

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
)

// A snapshot is the magic, the version, the fingerprint, the seed, the settings with their length
// in front, the history, and the SHA-256 of all that. Version 1 has no settings.
const (
	snapshotMagic   = "dagym.snapshot/"
	snapshotVersion = '2'
	snapshotHead    = len(snapshotMagic) + 1 + sha256.Size + 8
)

// saved is what a snapshot holds.
type saved struct {
	version     byte
	fingerprint digest
	seed        uint64
	settings    string
	log         history
	checksum    digest
}

// encode writes the present version, whatever the version and checksum in s.
func (s saved) encode() (data []byte, checksum digest) {
	data = make([]byte, 0, snapshotHead+binary.MaxVarintLen32+len(s.settings)+len(s.log)+sha256.Size)
	data = append(append(data, snapshotMagic...), snapshotVersion)
	data = binary.LittleEndian.AppendUint64(append(data, s.fingerprint[:]...), s.seed)
	data = append(binary.AppendUvarint(data, uint64(len(s.settings))), s.settings...)
	data = append(data, s.log...)
	checksum = sha256.Sum256(data)
	return append(data, checksum[:]...), checksum
}

func decodeSnapshot(data []byte) (saved, error) {
	switch {
	case !bytes.HasPrefix(data, []byte(snapshotMagic)):
		return saved{}, errors.New("is not a dagym snapshot")
	case len(data) < snapshotHead+sha256.Size:
		return saved{}, errors.New("is cut off")
	}
	body := data[:len(data)-sha256.Size]
	s := saved{
		version: body[len(snapshotMagic)], fingerprint: digest(body[len(snapshotMagic)+1:]),
		seed: binary.LittleEndian.Uint64(body[snapshotHead-8:]), log: body[snapshotHead:], checksum: digest(data[len(body):]),
	}
	switch {
	case s.version != '1' && s.version != snapshotVersion:
		return saved{}, fmt.Errorf("has version %q, and this server reads up to %q", s.version, snapshotVersion)
	case sha256.Sum256(body) != s.checksum:
		return saved{}, errors.New("is damaged or cut off: its checksum does not match")
	case s.version == '1':
		return s, nil
	}
	length, size := binary.Uvarint(s.log)
	if size <= 0 || length > uint64(len(s.log)-size) {
		return saved{}, errors.New("is damaged: its settings are cut off")
	}
	s.settings, s.log = string(s.log[size:size+int(length)]), s.log[size+int(length):]
	return s, nil
}
