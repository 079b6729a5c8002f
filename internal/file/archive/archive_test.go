package archive

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFilesReadInAnyOrderAndAtOnce(t *testing.T) {
	const files = 30
	contents := func(i int) string { return strings.Repeat(fmt.Sprint(i, " "), 10_000) }
	var data bytes.Buffer
	writer := tar.NewWriter(&data)
	for i := range files {
		require.NoError(t, writer.WriteHeader(&tar.Header{Name: fmt.Sprint("../in/", i), Size: int64(len(contents(i)))}))
		_, err := writer.Write([]byte(contents(i)))
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	folder, err := Open(bytes.NewReader(data.Bytes()), int64(data.Len()))
	require.NoError(t, err)
	defer folder.Close()
	var readers sync.WaitGroup
	for n := range 2 * files {
		readers.Go(func() {
			i := n * 7 % files
			got, err := fs.ReadFile(folder, fmt.Sprint("in/", i))
			assert.NoError(t, err)
			assert.True(t, string(got) == contents(i), i)
		})
	}
	readers.Wait()
}
