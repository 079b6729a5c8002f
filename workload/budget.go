package workload

import (
	"reflect"

	"github.com/dagym/dagym/internal/file/text"
)

// budget counts the memory that a file's jobs take, and holds it to the file's limit.
type budget struct {
	source *text.File
	// finished is the bytes of the jobs that have been read, and current those of the job in hand.
	finished, current int64
}

func sizeOf[T any]() int { return int(reflect.TypeFor[T]().Size()) }

func (b *budget) take(bytes int) error {
	b.current += int64(bytes)
	return b.source.Afford(b.finished + text.Growth*b.current)
}

func (b *budget) finishJob() error {
	b.finished, b.current = b.finished+b.current+int64(sizeOf[Job]()), 0
	return b.source.Afford(b.finished)
}
