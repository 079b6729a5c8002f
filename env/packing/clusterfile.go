package packing

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	clusterFormat = "dagym.cluster/1"
	maxQueues     = 1000
	// shareRounding lets shares such as three of 0.334 pass.
	shareRounding = 0.005
)

// parseCluster reads {"hosts": [{"count": 2, "rack": 0, "capacity": {...}}, ...], "queues": [...]}.
func parseCluster(contents []byte) ([]host, []Queue, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), contents)
	if err != nil {
		return nil, nil, err
	}
	p := clusterParser{tokens: tokens{json.NewDecoder(bytes.NewReader(text))}, racks: map[string]int32{}}
	err = p.object([]string{"hosts", "queues", "format"}, p.topField)
	if err == nil {
		if _, end := p.Token(); !errors.Is(end, io.EOF) {
			err = errors.New("there is more after the closing brace")
		}
	}
	if err != nil {
		return nil, nil, fmt.Errorf("line %d: %w", 1+bytes.Count(text[:p.InputOffset()], []byte("\n")), err)
	}
	if len(p.hosts) == 0 {
		return nil, nil, errors.New("the cluster has no hosts")
	}
	return p.hosts, p.queues, nil
}

type clusterParser struct {
	tokens
	hosts  []host
	queues []Queue
	// racks numbers the racks that have names from -1 down, apart from those that have numbers.
	racks      map[string]int32
	guaranteed float64
}

func (p *clusterParser) topField(key string) error {
	if key == "format" {
		return p.expect(clusterFormat, `"`+clusterFormat+`"`)
	}
	if err := p.expect(json.Delim('['), "a list"); err != nil {
		return err
	}
	item := p.host
	if key == "queues" {
		item = p.queue
	}
	for p.More() {
		if err := item(); err != nil {
			return err
		}
	}
	return p.expect(json.Delim(']'), "the end of the list")
}

// host reads one entry, which stands for count like hosts.
func (p *clusterParser) host() error {
	h, count := host{capacity: defaultCapacity()}, 1
	err := p.object([]string{"rack", "capacity", "count"}, func(key string) (err error) {
		switch key {
		case "rack":
			h.rack, err = p.rack()
		case "count":
			count, err = p.count()
		default:
			err = p.capacity(&h.capacity)
		}
		return err
	})
	switch {
	case err != nil:
		return fmt.Errorf("host %d: %w", len(p.hosts), err)
	case len(p.hosts)+count > maxHosts:
		return fmt.Errorf("there are more than the limit of %d", maxHosts)
	}
	for range count {
		p.hosts = append(p.hosts, h)
	}
	return nil
}

func (p *clusterParser) count() (int, error) {
	number, err := p.number()
	count, ok := whole(number, maxHosts+1)
	if err == nil && (!ok || count == 0) {
		return 0, fmt.Errorf("%g is not a whole number from 1 to %d", number, maxHosts)
	}
	return count, err
}

// rack reads a number or a name. A number in quotes is that number.
func (p *clusterParser) rack() (int32, error) {
	token, err := p.token()
	switch given := token.(type) {
	case float64:
		if rack, ok := whole(given, math.MaxInt32); ok {
			return int32(rack), nil
		}
		return 0, fmt.Errorf("%g is not a whole number from 0 to %d", given, math.MaxInt32-1)
	case string:
		if rack, err := strconv.ParseUint(given, 10, 31); err == nil {
			return int32(rack), nil
		}
		if _, known := p.racks[given]; !known {
			p.racks[given] = int32(-1 - len(p.racks))
		}
		return p.racks[given], nil
	}
	return 0, cmp.Or(err, unexpected(token, "a number or a name"))
}

func (p *clusterParser) queue() error {
	q := Queue{Guaranteed: -1, Maximum: 1}
	err := p.object([]string{"name", "guaranteed", "maximum"}, func(key string) (err error) {
		switch key {
		case "name":
			q.Name, err = p.text()
		case "guaranteed":
			q.Guaranteed, err = p.share()
		default:
			q.Maximum, err = p.share()
		}
		return err
	})
	p.guaranteed += q.Guaranteed
	if err = cmp.Or(err, p.checkQueue(q)); err != nil {
		return fmt.Errorf("queue %d: %w", len(p.queues), err)
	}
	p.queues = append(p.queues, q)
	return nil
}

func (p *clusterParser) checkQueue(q Queue) error {
	switch {
	case q.Name == "" || q.Guaranteed < 0:
		return errors.New("needs a name and a guaranteed share")
	case len(p.queues) == maxQueues:
		return fmt.Errorf("there are more than the limit of %d", maxQueues)
	case slices.ContainsFunc(p.queues, func(other Queue) bool { return other.Name == q.Name }):
		return fmt.Errorf("%.40q is listed twice", q.Name)
	case q.Maximum == 0 || q.Maximum < q.Guaranteed:
		return fmt.Errorf("maximum is %g; it must be above 0 and at least the guaranteed %g", q.Maximum, q.Guaranteed)
	case p.guaranteed > 1+shareRounding:
		return fmt.Errorf("the guaranteed shares add up to %.6g, which is more than the cluster", p.guaranteed)
	}
	return nil
}

func (p *clusterParser) share() (float64, error) {
	share, err := p.number()
	if !(share >= 0 && share <= 1) {
		return 0, fmt.Errorf("%g is not a share from 0 to 1; write 70%% as 0.7", share)
	}
	return share, err
}

func (p *clusterParser) capacity(capacity *amounts) error {
	return p.object(resourceNames[:], func(name string) error {
		units, err := p.number()
		if err != nil {
			return err
		}
		amount, err := thousandths(units)
		if err != nil || amount == 0 || float64(amount)/perUnit != units {
			return fmt.Errorf("%g must be above 0 and at most %g, with up to three decimals", units, maxAmount)
		}
		capacity[slices.Index(resourceNames[:], name)] = amount
		return nil
	})
}
