package text

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// table reads rows of a name and two numbers.
func table(text string) (string, error) {
	file, err := New(strings.NewReader(text))
	if err != nil {
		return "", err
	}
	var got []string
	for row, err := range file.Rows(3) {
		if err != nil {
			return "", err
		}
		if row.Title {
			continue
		}
		x, xErr := row.Number(1)
		y, yErr := row.Number(2)
		if err := errors.Join(xErr, yErr); err != nil {
			return "", err
		}
		got = append(got, fmt.Sprintf("%s %g %g", row.Fields[0], x, y))
	}
	return strings.Join(got, ", "), nil
}

func TestSavedFormsGiveTheSameRows(t *testing.T) {
	for _, text := range []string{
		"a,1.5,1234\nb,0.125,2",
		"\ufeffa, 1.5 , \"1234\"\r\n\r\n,,\r\nb,0.125,2\r\n",
		"a\t1.5\t1234\nb\t0.125\t2\n",
		"a|1.5|1234\nb|0.125|2\n",
		"a;1,5;1234,0\nb;0,125;2,0\n",
		"a,\"1,5\",1234\nb,\"0,125\",2\n",
		"sep=;\na;1.5;1234\nb;0.125;2\n",
		"Jobs; all of them,,\nExported,today,\n\na,1.5,1234\nb,0.125,2\n",
		"Jobs, all of them\na;1.5;1234\nb;0.125;2\n",
	} {
		got, err := table(text)
		require.NoError(t, err, text)
		assert.Equal(t, "a 1.5 1234, b 0.125 2", got, text)
	}
}

func TestDoubtfulRowsAreRefused(t *testing.T) {
	for text, message := range map[string]string{
		"a;1;2\n\nb;1;1,234":      `line 3, column 3: "1,234" may have grouped thousands`,
		"a;1,5;1 234":             `"1 234" may have`,
		"a,1.5,\"1,234.5\"":       `"1,234.5" may have`,
		"a;1.5;2,5\nb;1.234;1":    `line 2, column 2: "1.234" may have`,
		"a,1,2\nb,\"1,2\nc,1,2\n": "line 2",
		"a,NaN,1":                 "not a number",
		"a;1,2,3;1":               "not a number",
		"a,1,2\nb,1":              "not a number",
	} {
		_, err := table(text)
		assert.ErrorContains(t, err, message, text)
	}
}

func FuzzRows(f *testing.F) {
	f.Add("sep=;\nTitle\na;1,5;\"1.234\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		line := 0
		for row := range HeadRows([]byte(text), 2) {
			require.Greater(t, row.Line, line)
			line = row.Line
			if x, err := row.Number(1); err == nil {
				require.Zero(t, x-x)
			}
		}
	})
}
