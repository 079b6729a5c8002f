package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/dagym/dagym/internal/file/text"
)

const (
	maxConfigSize  = 1 << 20
	maxConfigNodes = 10_000
)

// readYAML returns a file's one document with its aliases resolved, or nil if it is empty.
func readYAML(path string) (*yaml.Node, error) {
	file, err := text.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, maxConfigSize+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxConfigSize {
		return nil, fmt.Errorf("larger than the limit of %d MB", maxConfigSize>>20)
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, nil
		case errors.Is(err, io.EOF):
			return root, new(expansion).resolve(root)
		case err != nil:
			return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
		case isEmpty(document.Content[0]):
		case root != nil:
			return nil, at(&document, "a second document starts here; a config file has one")
		default:
			root = document.Content[0]
		}
	}
}

// expansion measures a document as its aliases unfold, which also ends one that holds itself.
type expansion struct{ nodes, bytes int }

func (e *expansion) resolve(node *yaml.Node) error {
	for i, child := range node.Content {
		if child.Kind == yaml.AliasNode {
			child = child.Alias
			node.Content[i] = child
		}
		e.nodes, e.bytes = e.nodes+1, e.bytes+len(child.Value)
		if e.nodes > maxConfigNodes || e.bytes > maxConfigSize {
			return at(child, "with its aliases expanded, the file is past the limit of %d values or %d MB", maxConfigNodes, maxConfigSize>>20)
		}
		if err := e.resolve(child); err != nil {
			return err
		}
	}
	return nil
}

func isEmpty(node *yaml.Node) bool { return node.Tag == "!!null" }

func pairs(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; i+1 < len(mapping.Content) && yield(mapping.Content[i], mapping.Content[i+1]); i += 2 {
		}
	}
}
