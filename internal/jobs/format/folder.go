package format

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/dagym/dagym/internal/file/text"
)

const (
	maxDepth          = 32
	maxFolderWarnings = 10
)

func (o *opener) readFolder(path string, folder fs.FS, depth int) error {
	absolute, _ := filepath.Abs(path)
	name := filepath.Base(absolute)
	if format, isOne := o.wholeFolder(name, folder); isOne {
		found, err := format.ReadFolder(name, folder, o.options)
		return named(path, o.add(path, format, found, err))
	}
	if depth > maxDepth {
		return named(path, fmt.Errorf("folders are nested deeper than the limit of %d", maxDepth))
	}
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return named(path, text.WithoutPath(err))
	}
	for _, entry := range inNaturalOrder(entries) {
		if err := o.readEntry(filepath.Join(path, entry.Name()), folder, entry, depth); err != nil {
			return err
		}
	}
	return nil
}

func (o *opener) readEntry(path string, folder fs.FS, entry fs.DirEntry, depth int) error {
	name := entry.Name()
	if name[0] == '.' {
		o.Skipped["file_hidden"]++
		return nil
	}
	info, err := fs.Stat(folder, name)
	switch {
	case err != nil:
		return named(path, text.WithoutPath(err))
	case info.IsDir():
		inner, err := fs.Sub(folder, name)
		if err != nil {
			return named(path, text.WithoutPath(err))
		}
		// Links could lead in a circle, so none is followed to look for more inputs.
		if _, isOne := o.wholeFolder(name, inner); entry.IsDir() || isOne {
			return o.readFolder(path, inner, depth+1)
		}
		o.passOver(path, "folder_link", errors.New("a link to a folder"))
		return nil
	case !info.Mode().IsRegular():
		o.passOver(path, "file_unknown", errors.New("not a regular file"))
		return nil
	}
	err = o.readFile(path, false, func() (*text.File, error) { return text.OpenIn(folder, name) })
	if errors.As(err, &unknownError{}) {
		o.passOver(path, "file_unknown", err)
		return nil
	}
	return named(path, err)
}

func (o *opener) passOver(path, reason string, cause error) {
	o.Skipped[reason]++
	if o.passedOver++; o.passedOver <= maxFolderWarnings {
		o.Warnings = append(o.Warnings, fmt.Sprintf("skipped %s: %v", path, cause))
	}
}

var digitRuns = regexp.MustCompile(`\d+`)

// inNaturalOrder sorts by name, with 2g before 10g.
func inNaturalOrder(entries []fs.DirEntry) []fs.DirEntry {
	keys := map[string]string{}
	for _, entry := range entries {
		keys[entry.Name()] = digitRuns.ReplaceAllStringFunc(entry.Name(), func(digits string) string {
			return fmt.Sprintf("%020s", digits)
		})
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(keys[a.Name()], keys[b.Name()]) })
	return entries
}
