package packing

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// tokens reads JSON token by token, so that every error has a place and no key counts twice.
type tokens struct{ *json.Decoder }

// object calls field to read the value of each key.
func (p tokens) object(known []string, field func(key string) error) error {
	if err := p.expect(json.Delim('{'), "an object"); err != nil {
		return err
	}
	var seen []string
	for p.More() {
		token, err := p.token()
		if err != nil {
			return err
		}
		written, _ := token.(string)
		key := strings.ToLower(written)
		switch {
		case !slices.Contains(known, key):
			return fmt.Errorf("unknown key %.40q: the known ones are %s", written, strings.Join(known, ", "))
		case slices.Contains(seen, key):
			return fmt.Errorf("%s is given twice", key)
		}
		seen = append(seen, key)
		if err := field(key); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	return p.expect(json.Delim('}'), "the end of the object")
}

func (p tokens) number() (float64, error) {
	token, err := p.token()
	if number, ok := token.(float64); ok {
		return number, nil
	}
	return 0, cmp.Or(err, unexpected(token, "a number"))
}

func (p tokens) expect(want json.Token, name string) error {
	token, err := p.token()
	if err == nil && token != want {
		return unexpected(token, name)
	}
	return err
}

func (p tokens) token() (json.Token, error) {
	token, err := p.Token()
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the file ends too early")
	case err != nil:
		return nil, fmt.Errorf("not valid JSON: %w", err)
	}
	return token, nil
}

func unexpected(token json.Token, want string) error {
	switch token := token.(type) {
	case nil:
		return fmt.Errorf("expected %s, not null", want)
	case string:
		return fmt.Errorf("expected %s, not the text %.40q", want, token)
	}
	return fmt.Errorf("expected %s, not %v", want, token)
}

func (p tokens) text() (string, error) {
	token, err := p.token()
	if text, ok := token.(string); ok {
		return text, nil
	}
	return "", cmp.Or(err, unexpected(token, "text"))
}
