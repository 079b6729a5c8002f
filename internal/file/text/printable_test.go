package text

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPrintable(t *testing.T) {
	assert.Equal(t, `größe 报告 a\b`, Printable(`größe 报告 a\b`))
	assert.Equal(t, `\x1b[2J\r\n\u009b\u202e\uffff`+"\ufffd", Printable("\x1b[2J\r\n\u009b\u202e\uffff\xff"))
	assert.Equal(t, "a\n\tb\\a", PrintableLines("a\n\tb\a"))
	assert.Equal(t, []string{"'=1+1", "' @x", `\t=1`, "a-b", ""}, []string{Cell("=1+1"), Cell(" @x"), Cell("\t=1"), Cell("a-b"), Cell("")})
}
