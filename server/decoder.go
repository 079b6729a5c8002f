package server

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// requestDecoder decodes checked frames into a request that it reuses.
type requestDecoder struct {
	source  bytes.Reader
	decoder *msgpack.Decoder
	request request
}

func (d *requestDecoder) decode(frame []byte) (*request, error) {
	if d.source.Reset(frame); d.decoder == nil {
		d.decoder = msgpack.NewDecoder(&d.source)
		d.decoder.SetCustomStructTag("json")
		d.decoder.DisallowUnknownFields(true)
	}
	r := &d.request
	pairs, err := d.decoder.DecodeMapLen()
	for i := 0; i < pairs && err == nil; i++ {
		err = d.decodePair(r)
	}
	return r, err
}

func (d *requestDecoder) decodePair(r *request) error {
	key, err := d.decoder.DecodeString()
	switch {
	case err != nil:
		return errors.New("a request's keys must be strings")
	case len(r.keys) >= maxKeys:
		return fmt.Errorf("a request has at most %d keys", maxKeys)
	case slices.Contains(r.keys, key):
		return fmt.Errorf("the key %.80q is given twice", key)
	}
	r.keys = append(r.keys, key)
	into, want := r.field(key)
	if next, _ := d.decoder.PeekCode(); into == nil || next == msgpcode.Nil {
		return d.decoder.Skip() // an unknown key is reported with those that the op takes
	}
	err = d.decoder.Decode(into)
	if err != nil && strings.Contains(err.Error(), "unknown field") {
		return fmt.Errorf("%s: %s", key, strings.TrimPrefix(err.Error(), "msgpack: "))
	} else if err != nil {
		return fmt.Errorf("%s must be %s", key, want)
	}
	return nil
}

const (
	maxKeys = 64
	// keptRequestBytes is the largest request whose buffers outlive it.
	keptRequestBytes = 64 << 10
)

// forget lets go of the last request, so that an idle connection holds little.
func (d *requestDecoder) forget() {
	if d.source.Size() > keptRequestBytes {
		*d = requestDecoder{}
	}
	d.request = request{keys: d.request.keys[:0], actions: d.request.actions[:0]}
}
